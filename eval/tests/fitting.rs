//! Fitting sheep to tracks that are made from known numbers, with the flaws of real collars.

mod collars;

use collars::{ALIGNING, Flock, Number, Row, SMALL, error};
use rand::RngExt;
use sheepdog_env::*;
use sheepdog_eval::{Evaluation, Fit, Fitted, Suite, Tracks, write_tracks};

/// What becomes of a fix, if it is logged at all.
type Flaw = fn(Row, &mut Generator) -> Option<Row>;

const FLAWS: [(&str, Flaw); 11] = [
    ("every tick", |row, _| Some(row)),
    ("every 2", |row, _| (row.tick % 2 == 0).then_some(row)),
    ("every 4", |row, _| (row.tick % 4 == 0).then_some(row)),
    ("every 10", |row, _| (row.tick % 10 == 0).then_some(row)),
    ("every 2, at own times", |row, _| ((row.tick + row.id) % 2 == 0).then_some(row)),
    ("every 10, at own times", |row, _| ((row.tick + 3 * row.id) % 10 == 0).then_some(row)),
    ("a sheep's collar dies", |row, _| {
        ((row.role, row.id) != ("sheep", 2) || row.tick < 20).then_some(row)
    }),
    ("the dog's collar dies", |row, _| (row.role != "dog" || row.tick < 40).then_some(row)),
    ("1 in 500 is wild", wild),
    ("0.1 m off, a tenth lost", noisy),
    ("all of those, every 2", |row, random| {
        let is_logged = (row.tick + row.id) % 2 == 0 && (row.id != 2 || row.tick < 20);
        wild(noisy(row, random).filter(|_| is_logged)?, random)
    }),
];

fn wild(row: Row, random: &mut Generator) -> Option<Row> {
    let deviation =
        if random.random_bool(0.002) { 10_f64.powf(random.random_range(0.5..3.0)) } else { 0.0 };
    Some(Row { at: row.at + error(deviation, random), ..row })
}

fn noisy(row: Row, random: &mut Generator) -> Option<Row> {
    random.random_bool(0.9).then(|| Row { at: row.at + error(0.1, random), ..row })
}

/// Counts over the numbers of some fits.
#[derive(Debug, Default)]
struct Tally {
    all: usize,
    held: usize,
    fixed: usize,
    /// Said to be fixed, with a range that misses the truth by over a fifth of that.
    far_off: usize,
    /// The best values over the true ones, less 1.
    errors: Vec<f64>,
    unlike: usize,
}

fn tally(flock: &Flock, flaw: Flaw, seeds: std::ops::Range<u64>, ticks: usize) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds {
        let random = &mut generator(seed, Purpose::Statistics, &[]);
        let (truth, rows) = flock.tracks(12, ticks, random);
        let fit = flock.fit(&Vec::from_iter(rows.into_iter().filter_map(|row| flaw(row, random))));
        tally.unlike += usize::from(!fit.is_alike());
        for (number, truth) in flock.found(&fit).into_iter().zip(truth) {
            let miss = (number.range[0] - truth).max(truth - number.range[1]) / truth.abs();
            assert!(number.is_fixed || number.range == number.bounds, "{fit}");
            tally.all += 1;
            tally.held += usize::from(miss <= 0.0);
            tally.fixed += usize::from(number.is_fixed);
            tally.far_off += usize::from(number.is_fixed && miss > 0.2);
            tally.errors.push(number.value / truth - 1.0);
        }
    }
    tally
}

#[test]
fn known_numbers_are_found_and_lie_within_their_ranges() {
    let tally = tally(&ALIGNING, noisy, 0..10, 70);
    let beyond = |limit: f64| tally.errors.iter().filter(|it| it.abs() > limit).count();
    assert!(
        beyond(0.15) <= 6 && beyond(0.3) == 0 && tally.held >= 58 && tally.fixed >= 50,
        "{tally:.2?}"
    );
}

#[test]
fn no_flaw_of_a_collar_makes_a_range_miss() {
    for (name, flaw) in FLAWS {
        let tally = tally(&SMALL, flaw, 0..2, 100);
        assert!(tally.held >= 7 && tally.far_off == 0, "{name}: {tally:.2?}");
        let is_sparse = name.contains("every") && name != "every tick";
        assert!(is_sparse || (tally.fixed >= 7 && tally.unlike == 0), "{name}: {tally:.2?}");
    }
}

#[test]
#[ignore = "takes minutes, and prints the figures of docs/results.md"]
fn ranges_hold_the_truth_over_ten_seeds() {
    let mut is_good = true;
    for (name, flaw) in FLAWS {
        print!("{name:<24}");
        for flock in [&SMALL, &ALIGNING] {
            let Tally { all, held, fixed, far_off, unlike, .. } = tally(flock, flaw, 200..210, 100);
            print!(" | {held} of {all} held, {fixed} fixed, {far_off} far off, {unlike} unlike");
            is_good &= 10 * held >= 9 * all && far_off == 0;
        }
        println!();
    }
    assert!(is_good);
}

#[test]
fn a_number_that_the_tracks_cannot_fix_keeps_its_bounds() {
    let (_, rows) = SMALL.tracks(8, 60, &mut generator(0, Purpose::Statistics, &[]));
    let far = |row: &Row| Row {
        at: row.at + Point::new(if row.role == "dog" { 500.0 } else { 0.0 }, 0.0),
        ..*row
    };
    let fit = SMALL.fit(&Vec::from_iter(rows.iter().map(far)));
    assert!(SMALL.found(&fit)[2..].iter().all(|it| !it.is_fixed && it.range == it.bounds), "{fit}");
}

#[test]
fn sheep_that_do_worse_than_a_simple_guess_are_called_unlike() {
    let (_, rows) = SMALL.tracks(8, 60, &mut generator(0, Purpose::Statistics, &[]));
    let wrong = Flock {
        text: "inertia = #, noise = 0.05, forces = [{ from = 'dogs', strength = #, decay = 1 }]",
        numbers: &[("inertia", 0.0, [0.0, 0.2]), ("forces.0.strength", 0.0, [0.01, 2.0])],
        ..SMALL
    };
    let (fit, file) = (wrong.fit(&rows), tempfile::NamedTempFile::new().unwrap());
    assert!(
        fit.to_string().starts_with("These sheep are NOT like the real ones.\nAfter 5 s"),
        "{fit}"
    );
    assert!(fit.numbers.iter().all(|it| it.range == it.bounds));
    fit.write(&file).unwrap();
    assert!(std::fs::read_to_string(&file).unwrap().contains("NOT like"));
    assert!(SMALL.fit(&rows).to_string().starts_with("These sheep move like the real ones."));
}

#[test]
fn ranges_hold_for_sheep_that_jump_between_speeds_and_for_those_that_jostle() {
    let models: [(&str, &[Number]); 2] = [
        (
            "trials",
            &[
                ("run_radius", 2.0, [1.0, 4.0]),
                ("walk_radius", 10.0, [5.0, 20.0]),
                ("walk_speed", 0.1, [0.01, 0.5]),
            ],
        ),
        (
            "strombom",
            &[
                ("attraction", 1.05, [0.3, 3.0]),
                ("inertia", 0.5, [0.1, 1.0]),
                ("speed", 1.0, [0.3, 2.0]),
            ],
        ),
    ];
    for (preset, numbers) in models {
        let world = World::named(preset).unwrap();
        let suite =
            Suite::generated(&world, &[Configuration::new(Task::Basic, 1, 8).unwrap()], Some(6), 0)
                .unwrap();
        let (players, evaluation) =
            ([sheepdog_agents::baseline("swarm").unwrap()], Evaluation::for_world(&world));
        let (results, file) = (
            evaluation.run(&players, &suite, || {}).unwrap(),
            tempfile::NamedTempFile::new().unwrap(),
        );
        write_tracks(file.path(), evaluation, &players, &suite, &results).unwrap();
        let start = numbers.iter().fold(world, |it, (key, _, bounds)| {
            it.with(&format!("sheep.{key}={{ between = {bounds:?} }}")).unwrap()
        });
        let fit = Fit::new(&Tracks::read(&file, &start).unwrap(), &start).unwrap();
        let holds =
            |(found, own): (&Fitted, &Number)| (found.range[0]..=found.range[1]).contains(&own.1);
        assert!(fit.is_alike() && fit.numbers.iter().zip(numbers).all(holds), "{fit}");
    }
}
