//! Fitting sheep to tracks that are made from known numbers, and reading tracks as loggers write them.

use rand::RngExt;
use sheepdog_agents::baseline;
use sheepdog_env::*;
use sheepdog_eval::{Fit, Tracks};

const BOUNDS: [&str; 6] =
    ["[0.5, 0.95]", "[0.02, 0.4]", "[0.05, 1]", "[2, 15]", "[-0.15, -0.005]", "[0.05, 0.7]"];
const KEYS: [&str; 6] = [
    "inertia",
    "noise",
    "forces.0.strength",
    "forces.0.decay",
    "forces.1.strength",
    "forces.2.strength",
];

fn world([inertia, noise, flight, decay, cohesion, alignment]: [String; 6]) -> World {
    let forces = format!(
        "[{{ from = 'dogs', strength = {flight}, decay = {decay} }}, {{ from = 'sheep', strength = {cohesion}, power = -1, combine = 'mean' }}, \
         {{ from = 'steps', strength = {alignment}, combine = 'mean' }}]"
    );
    World::parse("known", &format!("base = 'pasture'\nsheep = {{ inertia = {inertia}, noise = {noise}, forces = {forces} }}")).unwrap()
}

/// Rows of trial, seconds, role, id and position, with 0.1 m of noise and a tenth lost.
fn tracks(
    truth: [f64; 6],
    trials: usize,
    random: &mut Generator,
) -> Vec<(usize, f64, &'static str, usize, Point)> {
    let (world, mut rows) = (world(truth.map(|it| it.to_string())), Vec::new());
    for trial in 0..trials {
        let mut field =
            Field::scattered(&world, Configuration::new(Task::Basic, 1, 10).unwrap(), random);
        let mut team = baseline("snowball").unwrap().team(0);
        for tick in 0..70 {
            let dogs = field.dogs().iter().map(|at| ("dog", at)).enumerate();
            for (id, (role, &at)) in
                dogs.chain(field.sheep().iter().map(|at| ("sheep", at)).enumerate())
            {
                let error = Point::at_angle(random.random_range(0.0..std::f64::consts::TAU))
                    * (-0.02 * random.random::<f64>().ln()).sqrt();
                rows.extend(random.random_bool(0.9).then_some((
                    trial,
                    f64::from(tick) / 2.0,
                    role,
                    id + 1,
                    at + error,
                )));
            }
            team.play(&mut field).unwrap();
        }
    }
    rows
}

fn fit(header: &str, rows: impl Iterator<Item = String>) -> anyhow::Result<Fit> {
    let (file, start) =
        (tempfile::NamedTempFile::new()?, world(BOUNDS.map(|it| format!("{{ between = {it} }}"))));
    std::fs::write(&file, format!("{header}\n{}", Vec::from_iter(rows).join("\n")))?;
    Fit::new(&Tracks::read(&file, &start)?, &start)
}

fn clean(&(trial, seconds, role, id, at): &(usize, f64, &str, usize, Point)) -> String {
    format!("{trial},{seconds},{role},{id},{},{}", at.x, at.y)
}

#[test]
fn known_numbers_are_found_and_lie_within_their_ranges() {
    let (mut all, mut held) = (Vec::new(), 0);
    for seed in 0..10 {
        let random = &mut generator(seed, Purpose::Statistics, &[]);
        let truth =
            [0.75, 0.12, 0.3, 6.0, -0.05, 0.3].map(|it: f64| it * random.random_range(0.85..1.15));
        let fit =
            fit("trial,seconds,role,id,x,y", tracks(truth, 12, random).iter().map(clean)).unwrap();
        let found =
            KEYS.map(|key| fit.numbers.iter().find(|it| it.key == format!("sheep.{key}")).unwrap());
        let errors =
            Vec::from_iter(found.iter().zip(truth).map(|(it, truth)| it.value / truth - 1.0));
        held += usize::from(
            found.iter().zip(truth).all(|(it, truth)| (it.range[0]..=it.range[1]).contains(&truth)),
        );
        all.extend(errors);
        assert!(fit.errors[0] < fit.errors[1].min(fit.errors[2]));
    }
    let beyond = |limit: f64| all.iter().filter(|it| it.abs() > limit).count();
    assert!(beyond(0.15) <= 6 && beyond(0.3) == 0 && held >= 8, "{all:.2?} {held}");
}

#[test]
fn a_loggers_file_gives_the_fit_of_a_clean_one() {
    let rows =
        tracks([0.75, 0.12, 0.3, 6.0, -0.05, 0.3], 4, &mut generator(0, Purpose::Statistics, &[]));
    let anchor = Anchor::new(Point::new(-3.2, 55.9)).unwrap();
    let logged = rows.iter().rev().flat_map(|&(trial, seconds, role, id, at)| {
        let (at, clock) = (anchor.degrees(at), format!("2026-05-31 14:03:{seconds:04.1}"));
        let own = format!("{};{id};3.7;{trial};{clock};{};{}", role.to_uppercase(), at.y, at.x)
            .replace('.', ",");
        [
            own,
            format!("Shepherd;1;;{trial};{clock};1;1"),
            format!("sheep;{id};;{trial};{clock};;NaN"),
        ]
    });
    let [tidy, untidy] = [
        fit("trial,seconds,role,id,x,y", rows.iter().map(clean)),
        fit("Collars, May\n\nRole;ID;Battery;Trial;Time;Latitude;Longitude", logged),
    ]
    .map(Result::unwrap);
    assert!(
        tidy.numbers
            .iter()
            .zip(&untidy.numbers)
            .all(|(a, b)| (a.value / b.value - 1.0).abs() < 0.06),
        "{tidy}{untidy}"
    );
    let collie =
        fit("trial,seconds,role,id,x,y", rows.iter().map(|it| clean(it).replace("dog", "collie")));
    assert!(collie.err().unwrap().to_string().contains("has the role \"collie\""));
    let wrong = fit("trial,seconds,role,id,x,y", ["1,soon,sheep,1,2,3".to_owned()].into_iter())
        .err()
        .unwrap();
    assert!(format!("{wrong:#}").contains("line 2: column `seconds`"), "{wrong:#}");
}
