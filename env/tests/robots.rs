//! Kinds of dog, breakdowns, sightings and beliefs.

use sheepdog_env::*;

fn game(world: &str, dogs: &[[f64; 2]], sheep: &[[f64; 2]]) -> Field {
    let points = |all: &[[f64; 2]]| all.iter().map(|&at| at.into()).collect();
    Field::new(&World::parse("test", world).unwrap(), Task::Basic, points(dogs), points(sheep), 3)
        .unwrap()
}

fn kinds(field: &Field) -> Vec<&str> {
    (0..field.dogs().len()).map(|dog| field.kind(dog)).collect()
}

fn look(belief: &mut Belief, field: &Field) {
    belief.update(&Sighting::of(field, 0)).unwrap();
}

const KINDS: &str =
    "dogs.kinds = [{ name = 'fast', speed = 3, most = 2 }, { name = 'big', fear = 2, most = 1 }]";

#[test]
fn kinds_are_dealt_by_id_and_granted_while_they_last() {
    let mut field = game(KINDS, &[[1.0, 1.0]; 5], &[[90.0, 90.0]]);
    assert_eq!(kinds(&field), ["fast", "fast", "big", "standard", "standard"]);
    let asked = [None, Some("big"), Some("big"), Some("cat"), Some("fast")];
    assert_eq!(field.ask_for_kinds(&asked).unwrap(), 2);
    assert_eq!(kinds(&field), ["fast", "big", "standard", "standard", "fast"]);
    assert_eq!(field.step(&[Point::new(3.5, 1.0); 5]).unwrap(), 3);
    assert!(field.ask_for_kinds(&asked).is_err());
}

#[test]
fn sheep_run_from_a_fierce_dog_before_a_closer_mild_one() {
    let field = game(KINDS, &[[78.0, 50.0], [1.0, 1.0], [80.0, 53.5]], &[[80.0, 50.0]]);
    assert_eq!(field.next_sheep(), [Point::new(80.0, 49.0)]);
}

#[test]
fn dogs_break_down_at_their_rate_but_never_the_last() {
    let mut field = game("dogs.failure = 0.01", &[[1.0, 1.0]; 1000], &[[90.0, 90.0]]);
    let mut wait = |ticks| {
        (0..ticks).for_each(|_| assert_eq!(field.step(&[Point::new(1.0, 1.0); 1000]).unwrap(), 0));
        field.dogs_at_work().count()
    };
    // 0.99^100 is 0.366, with a standard deviation of 15 dogs.
    assert!((320..412).contains(&wait(100)));
    assert_eq!(wait(2000), 1);
    assert_eq!(field.step(&[Point::new(2.0, 1.0); 1000]).unwrap(), 0);
    assert_eq!(field.dogs().iter().filter(|at| at.x == 2.0).count(), 1);
}

#[test]
fn a_sighting_has_its_range_and_noise_and_the_filter_averages_that_out() {
    let (dogs, sheep) = ([[60.0, 50.0], [5.0, 5.0]], [[80.0, 50.0], [99.0, 99.0]]);
    let mut field = game("dogs = { sight = 30, noise = 0.5 }", &dogs, &sheep);
    let (mut belief, mut raw, mut filtered) = (Belief::new(&field, 0), 0.0, 0.0);
    for _ in 0..1000 {
        let seen = Sighting::of(&field, 0);
        assert_eq!((&seen.dogs[..], seen.sheep[1]), (&[Some(dogs[0].into()), None][..], None));
        look(&mut belief, &field);
        raw += seen.sheep[0].unwrap().distance(field.sheep()[0]).powi(2) / 2000.0;
        filtered += belief.field().sheep()[0].distance(field.sheep()[0]).powi(2) / 2000.0;
        field.step(&dogs.map(Point::from)).unwrap();
    }
    assert!((f64::sqrt(raw) - 0.5).abs() < 0.03 && f64::sqrt(filtered) < 0.15, "{raw} {filtered}");
}

#[test]
fn a_dog_remembers_a_sheep_until_it_finds_it_gone_and_then_searches() {
    let at = |dog: f64, sheep: [f64; 2]| game("dogs.sight = 15", &[[dog, 50.0]], &[sheep]);
    let mut belief = Belief::new(&at(60.0, [72.0, 50.0]), 0);
    look(&mut belief, &at(60.0, [72.0, 50.0]));
    (0..7).for_each(|_| look(&mut belief, &at(52.0, [95.0, 5.0])));
    let field = belief.field();
    assert_eq!(
        (field.sheep()[0], field.last_seen(0), field.place_to_search()),
        ([72.0, 50.0].into(), Some(7), None)
    );

    let mut truth = at(70.0, [95.0, 5.0]);
    (0..2).for_each(|_| look(&mut belief, &truth));
    assert_eq!(belief.field().last_seen(0), None);
    while let Some(place) = belief.field().place_to_search().filter(|_| truth.tick() < 300) {
        assert_eq!(belief.field().sheep(), [place]);
        truth.step(&[truth.run_towards(0, place)]).unwrap();
        look(&mut belief, &truth);
    }
    assert_eq!((belief.field().sheep(), belief.field().last_seen(0)), (truth.sheep(), Some(0)));
}

#[test]
fn what_a_dog_has_never_seen_is_not_in_its_observation() {
    let mut config = EnvConfig::for_world(&World::default());
    config.observation = built_in_observation("v3").unwrap();
    let rows = |far_dog, far_sheep| {
        let field = game(
            "dogs = { sight = 12, noise = 0.3 }",
            &[[60.0, 10.0], far_dog],
            &[far_sheep, [63.0, 12.0]],
        );
        let spec = FieldSpec::new(field.world(), 2, 2..=2).unwrap();
        let mut env = VecEnv::new(config.clone(), vec![spec], 0).unwrap();
        env.place(vec![field]).unwrap();
        let step = |_| {
            env.step(&[Action::spot([0, 0, 0]); 2]).unwrap();
            env.observations().row(0).to_vec()
        };
        (0..8).map(step).collect::<Vec<_>>()
    };
    assert!(rows([5.0, 95.0], [90.0, 90.0]) == rows([95.0, 70.0], [55.0, 99.0]));
    assert!(rows([5.0, 95.0], [90.0, 90.0]) != rows([5.0, 95.0], [66.0, 12.0]));
}
