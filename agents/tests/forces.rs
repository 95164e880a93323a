//! Sheep as forces and the controllers published with them, beside plain transcriptions.

use sheepdog_agents::baseline;
use sheepdog_env::*;

fn game(world: &World, dogs: usize, sheep: usize) -> Field {
    Field::scattered(
        world,
        Configuration::new(Task::Basic, dogs, sheep).unwrap(),
        &mut generator(3, Purpose::Statistics, &[]),
    )
}

fn mean(vectors: impl Iterator<Item = Point>) -> Point {
    Some(Vec::from_iter(vectors))
        .filter(|it| !it.is_empty())
        .map_or(Point::ZERO, |it| Point::mean(&it))
}

/// The offsets from those of `others` that are within `reach`.
fn from(others: &[Point], at: Point, reach: f64) -> impl Iterator<Item = Point> {
    others
        .iter()
        .map(move |&other| at - other)
        .filter(move |it| it.length() > 0.0 && it.length() < reach)
}

fn farthest(sheep: impl Iterator<Item = Point>) -> Option<Point> {
    sheep.max_by(|a, b| a.length().total_cmp(&b.length()))
}

#[test]
fn brownian_sheep_written_as_forces_take_the_same_steps() {
    let lama = World::named("lama")
        .unwrap()
        .with("sheep.start={circle=[20,0,4]}")
        .unwrap()
        .with("dogs.start={circle=[20,0,4]}")
        .unwrap();
    let keys = format!(
        "sheep={{ model = 'forces', noise = {}, forces = [{{ from = 'dogs', strength = 0.225, within = 2.5, taper = 1 }}] }}",
        0.06_f64.sqrt()
    );
    let [mut own, mut written] =
        [lama.clone(), lama.with(&keys).unwrap()].map(|world| game(&world, 6, 30));
    assert!(own.next_sheep() != own.sheep());
    for _ in 0..100 {
        for field in [&mut own, &mut written] {
            field.step(field.dogs().to_vec().as_slice()).unwrap();
        }
        assert!(own.sheep().iter().zip(written.sheep()).all(|(a, b)| a.distance(*b) < 1e-9));
    }
}

#[test]
fn the_kernel_gives_the_plain_rules_bits_for_every_kind_of_force() {
    let forces = "[{ from = 'dogs', strength = 2, decay = 3, nearest = 2 }, { from = 'sheep', strength = 0.1, power = 1.5, within = 9, taper = 2 }, \
                  { from = 'steps', strength = 0.3, combine = 'mean', decay = 7 }, { from = 'headings', strength = 0.05, combine = 'unit' }, \
                  { from = 'sheep', strength = -0.01, power = -1, nearest = 4 }, { from = 'barriers', strength = 1, within = 5 }, { from = [70, 50], strength = -0.02 }]";
    let mut field = game(
        &World::parse(
            "all",
            &format!(
                "sheep = {{ model = 'forces', inertia = 0.5, noise = 0.1, forces = {forces} }}"
            ),
        )
        .unwrap(),
        4,
        21,
    );
    let mut team = baseline("swarm").unwrap().team(0);
    for _ in 0..150 {
        team.play(&mut field).unwrap();
        assert_eq!(field.next_sheep(), field.plain_next_sheep());
    }
}

#[test]
fn a_large_flock_of_forces_takes_the_plain_rules_steps_but_for_rounding() {
    for name in ["kubo", "pasture"] {
        let mut field = game(&World::named(name).unwrap(), 3, 500);
        let mut team = baseline("swarm").unwrap().team(0);
        for _ in 0..20 {
            team.play(&mut field).unwrap();
            assert!(
                field
                    .next_sheep()
                    .iter()
                    .zip(field.plain_next_sheep())
                    .all(|(a, b)| a.distance(b) < 1e-9)
            );
        }
    }
}

#[test]
fn kubos_sheep_and_both_controllers_are_as_published() {
    for name in ["kubo2022", "farthest"] {
        let (mut field, mut team) =
            (game(&World::named("kubo").unwrap(), 4, 20), baseline(name).unwrap().team(0));
        for _ in 0..400 {
            let (dogs, sheep, next) = (field.dogs(), field.sheep(), field.next_sheep());
            for (&at, next) in sheep.iter().zip(next) {
                let near =
                    (0..sheep.len()).filter(|&it| (1e-300..20.0).contains(&sheep[it].distance(at)));
                let headings = near
                    .map(|it| (sheep[it] - field.earlier_sheep()[it]).unit())
                    .filter(|it| *it != Point::ZERO);
                let velocity = mean(from(sheep, at, 20.0).map(|it| it / it.length().powi(2)))
                    * 10.0
                    + mean(headings) * 0.5
                    - mean(from(sheep, at, 20.0).map(Point::unit)) * 2.0
                    + mean(from(dogs, at, 20.0).map(|it| it / it.length().powi(3))) * 5000.0;
                assert!((at + velocity.cut(5.0) * 0.05).distance(*next) < 1e-9);
            }
            let cubed = |least: f64| move |it: Point| it.unit() / it.length().max(least).powi(2);
            let step = |&dog: &Point| match (
                name,
                farthest(next.iter().copied().filter(|it| it.distance(dog) < 60.0)),
            ) {
                ("kubo2022", None) => dog.unit() * -0.8 * 0.05,
                ("kubo2022", Some(it)) => {
                    ((it - dog).unit() * 10.0
                        + cubed(0.0)(dog - it) * 200.0
                        + dog.unit() * 8.0
                        + mean(from(dogs, dog, 60.0).map(cubed(0.0))) * 3000.0)
                        * 0.05
                }
                _ => {
                    let target = farthest(sheep.iter().copied()).unwrap();
                    (target + target.unit() * 2.0 - dog).unit() * 2.5
                        + mean(from(sheep, dog, 60.0).map(cubed(3.0))) * 100.0
                        + dog.unit()
                        + mean(from(dogs, dog, 60.0).map(cubed(3.0))) * 2.0 * dog.length()
                }
            };
            let wanted = Vec::from_iter(dogs.iter().map(|dog| *dog + step(dog).cut(0.5)));
            team.play(&mut field).unwrap();
            assert!(wanted.iter().zip(field.dogs()).all(|(a, b)| a.distance(*b) < 1e-6), "{name}");
        }
    }
}
