//! The rules of a tick, against plain references and the traces of the 2013 simulator.

use fearless_simd::Level;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::field::Field;
use crate::geometry::point::Point;
use crate::sheep::{Herd, MAX_SHEEP};
use crate::world::World;
use crate::world::configuration::{MAX_DOGS, Task};

const FIELD_SIZE: f64 = 100.0;
const FENCE_X: f64 = 50.0;
const GATE: std::ops::RangeInclusive<f64> = 49.0..=51.0;

fn on_fence(at: Point) -> bool {
    at.x == FENCE_X && !GATE.contains(&at.y)
}

fn assert_kernels_are_plain(field: &Field) {
    let (mut plain, mut fast) = (field.sheep().to_vec(), field.sheep().to_vec());
    field.instance().model.plain_drifts(field.herd(), &mut plain);
    for level in levels() {
        field.instance().model.drifts(Herd { level, ..field.herd() }, &mut fast);
        assert_eq!(fast, plain);
    }
    assert_eq!(bits(field.next_sheep()), bits(&field.plain_next_sheep()));
}

#[test]
fn every_presets_kernel_equals_its_plain_rule_with_every_instruction_set() {
    for (name, _) in World::presets() {
        let world = World::named(name).unwrap();
        let random = &mut crate::seed::generator(1, crate::seed::Purpose::Play, &[]);
        let mut field = Field::scattered(&world, world.study().watch, random);
        for _ in 0..200 {
            assert_kernels_are_plain(&field);
            let moves =
                (0..field.dogs().len()).map(|dog| field.run_towards(dog, field.sheep()[dog]));
            field.step(&moves.collect::<Vec<_>>()).unwrap();
        }
    }
}

fn field(task: Task, dogs: &[[f64; 2]], sheep: &[[f64; 2]]) -> Field {
    let points = |list: &[[f64; 2]]| list.iter().map(|&point| point.into()).collect();
    Field::new(&World::default(), task, points(dogs), points(sheep), 0).unwrap()
}

#[test]
fn a_dog_cannot_stop_on_the_fence_outside_the_gate() {
    let mut field = field(Task::Basic, &[[49.0, 20.0], [49.0, 51.0]], &[[90.0, 90.0]]);
    let illegal = field.step(&[Point::new(50.0, 20.0), Point::new(50.0, 51.0)]).unwrap();
    assert_eq!(illegal, 1);
    assert_eq!(field.dogs(), [Point::new(49.0, 20.0), Point::new(50.0, 51.0)]);
}

#[test]
fn a_sheep_pushed_onto_the_fence_stays_on_its_own_side() {
    let next = |dog, sheep| field(Task::Basic, &[dog], &[sheep]).next_sheep()[0];
    assert_eq!(next([52.0, 20.0], [51.0, 20.0]), Point::new(FENCE_X.next_up(), 20.0));
    assert_eq!(next([48.0, 20.0], [49.0, 20.0]), Point::new(FENCE_X.next_down(), 20.0));
    assert_eq!(next([50.0, 49.5], [50.0, 50.5]), Point::new(FENCE_X.next_up(), 51.5));
}

#[test]
fn a_layout_with_a_sheep_on_the_fence_is_refused() {
    let error =
        Field::with_sheep(&World::default(), Task::Basic, 1, vec![Point::new(50.0, 20.0)], 0)
            .unwrap_err();
    assert!(error.to_string().contains("on a fence"));
}

#[test]
fn a_sheep_under_every_dog_feels_no_fear() {
    let spot = [70.0, 20.0];
    assert_eq!(field(Task::Basic, &[spot, spot], &[spot]).next_sheep(), [spot.into()]);
}

#[test]
fn moves_that_are_not_finite_are_illegal() {
    let mut field = field(Task::Basic, &[[9.0, 9.0], [9.0, 9.0]], &[[90.0, 90.0]]);
    let moves = [Point::new(f64::NAN, 9.0), Point::new(9.0, f64::INFINITY)];
    assert_eq!(field.step(&moves).unwrap(), 2);
    assert_eq!(field.dogs(), [Point::new(9.0, 9.0); 2]);
}

#[test]
fn the_score_counts_black_sheep_moved_less_white_sheep_moved() {
    let sheep = [[9.0, 9.0], [50.0, 50.0], [70.0, 9.0], [20.0, 9.0], [50.0, 49.0]];
    assert_eq!(field(Task::Advanced { black: 3 }, &[[0.0, 0.0]], &sheep).score(), 1);
    assert_eq!(field(Task::Basic, &[[0.0, 0.0]], &sheep).score(), 4);
    assert!(field(Task::Advanced { black: 0 }, &[[0.0, 0.0]], &[[70.0, 9.0]]).is_solved());
}

#[test]
fn the_largest_field_matches_the_plain_rule() {
    let largest =
        crate::world::configuration::Configuration::new(Task::Basic, MAX_DOGS, MAX_SHEEP).unwrap();
    let field = Field::scattered(
        &World::default(),
        largest,
        &mut crate::seed::generator(1, crate::seed::Purpose::Play, &[]),
    );
    assert_kernels_are_plain(&field);
}

fn bits(points: &[Point]) -> Vec<[u64; 2]> {
    points.iter().map(|point| [point.x.to_bits(), point.y.to_bits()]).collect()
}

/// Every instruction set that this CPU can run.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser = [None];
    lesser.into_iter().flatten().chain([best, Level::baseline()]).collect()
}

/// Dogs and sheep around one spot, often by a fence, from one dense clump to the whole field.
/// Half the cases lie on a lattice, where ties and exact thresholds are common.
fn crowded_fields(most_sheep: usize) -> impl Strategy<Value = Field> {
    let centre = || prop_oneof![Just(0.0), Just(50.0), Just(100.0), 0.0..100.0];
    let spread = prop::sample::select(vec![0.3, 1.5, 4.0, 15.0, 100.0]);
    let offsets = |most| prop::collection::vec((-1.0..1.0, -1.0..1.0), 1..most);
    (centre(), centre(), spread, any::<bool>(), offsets(12), offsets(most_sheep)).prop_map(
        |(x, y, spread, lattice, dogs, sheep)| {
            let snap = |value: f64| if lattice { (value * 5.0).round() / 5.0 } else { value };
            let inside = |value: f64| snap(value).clamp(0.0, FIELD_SIZE) + 0.0;
            let place = |(dx, dy): (f64, f64)| {
                let at = Point::new(inside(x + dx * spread), inside(y + dy * spread));
                if on_fence(at) { Point::new(51.0, at.y) } else { at }
            };
            let all = |offsets: Vec<(f64, f64)>| offsets.into_iter().map(place).collect();
            Field::new(&World::default(), Task::Basic, all(dogs), all(sheep), 0).unwrap()
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(600)
    })]

    #[test]
    fn the_fast_simulator_equals_the_plain_one(
        mut field in prop_oneof![30 => crowded_fields(200), 1 => crowded_fields(1_500)]
    ) {
        let dogs = field.dogs().to_vec();
        for _ in 0..4 {
            assert_kernels_are_plain(&field);
            field.step(&dogs).unwrap();
        }
    }

    #[test]
    fn nothing_crosses_a_fence_or_leaves_the_field(
        mut field in crowded_fields(200),
        steps in prop::collection::vec((-11..11, -11..11), 20),
    ) {
        for (dx, dy) in steps {
            let before = field.clone();
            let step = Point::new(f64::from(dx), f64::from(dy)) / 5.0;
            let moves: Vec<_> = field.dogs().iter().map(|&dog| dog + step).collect();
            field.step(&moves).unwrap();
            let dogs = before.dogs().iter().zip(field.dogs());
            for (&from, &to) in dogs.chain(before.sheep().iter().zip(field.sheep())) {
                prop_assert!([to.x, to.y].iter().all(|at| (0.0..=FIELD_SIZE).contains(at)) && !on_fence(to));
                if (from.x - FENCE_X) * (to.x - FENCE_X) < 0.0 {
                    let crossing = (to.y - from.y) / (to.x - from.x) * (FENCE_X - from.x) + from.y;
                    prop_assert!(GATE.contains(&crossing));
                }
            }
        }
    }
}

/// The command line has this test too. Here it needs no Burn, and so can run on an emulated CPU.
#[test]
fn the_course_simulators_traces_replay_bit_for_bit() {
    #[derive(serde::Deserialize)]
    struct Trace {
        name: String,
        dogs: Vec<Point>,
        sheep: Vec<Point>,
        moves: Vec<Vec<Point>>,
        final_dogs: Vec<Point>,
        final_sheep: Vec<Point>,
    }
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/traces.jsonl");
    let text = std::fs::read_to_string(file).unwrap();
    assert_eq!(text.lines().count(), 594);
    let bits = |points: &[Point]| -> Vec<_> {
        points.iter().map(|at| [at.x.to_bits(), at.y.to_bits()]).collect()
    };
    for line in text.lines() {
        let trace: Trace = serde_json::from_str(line).unwrap();
        let mut field =
            Field::new(&World::default(), Task::Basic, trace.dogs, trace.sheep, 0).unwrap();
        trace.moves.iter().for_each(|moves| _ = field.step(moves).unwrap());
        assert_eq!(bits(field.dogs()), bits(&trace.final_dogs), "{}", trace.name);
        assert_eq!(bits(field.sheep()), bits(&trace.final_sheep), "{}", trace.name);
    }
}
