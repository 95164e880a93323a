//! The contract of the vector environment.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use sheepdog_env::*;

const GATE: Point = Point::new(50.0, 50.0);
const DRIVE: Action = Action::Spot { candidate: 0, angle: 0, distance: 0, request: false };

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn limited_to(max_ticks: u32) -> EnvConfig {
    let mut config = EnvConfig::for_world(&World::default());
    config.max_ticks = max_ticks;
    config
}

/// Fields of both tasks and many sizes, enough for several blocks.
fn mixed(seed: u64) -> VecEnv {
    mixed_with(V5, seed)
}

fn mixed_with(observation: &str, seed: u64) -> VecEnv {
    let spec = |number: usize| {
        FieldSpec::new(&World::default(), 1 + number % 9, 1..=120)
            .unwrap()
            .with_advanced(0.5, 1..=50)
            .unwrap()
    };
    let mut config = limited_to(90);
    (config.with_state, config.observation) = (true, built_in_observation(observation).unwrap());
    VecEnv::new(config, (0..40).map(spec).collect(), seed).unwrap()
}

fn any_action(random: &mut Generator) -> Action {
    let mut below = |count: usize| random.random_range(0..count as u8);
    match below(4) {
        0 => Action::Move { dx: f32::from(below(9)) - 4.0, dy: f32::from(below(9)) - 4.0 },
        _ => Action::spot([
            below(MAX_CANDIDATES),
            below(Action::ANGLES.len()),
            below(Action::DISTANCES.len()),
        ]),
    }
}

/// The bits of every reward and last observation over two whole games of each field.
fn rollout(env: &mut VecEnv) -> Vec<u32> {
    let (mut random, mut bits) = (generator(5, Purpose::Play, &[]), Vec::new());
    for _ in 0..200 {
        let actions: Vec<_> = (0..env.rows()).map(|_| any_action(&mut random)).collect();
        env.step(&actions).unwrap();
        bits.extend(env.rewards().iter().map(|reward| reward.to_bits()));
    }
    bits.extend(env.observations().iter().map(|number| number.to_bits()));
    bits
}

#[test]
fn three_episodes_in_a_row_each_report_three_ticks() {
    let mut env =
        VecEnv::new(limited_to(3), vec![FieldSpec::new(&World::default(), 2, 4..=4).unwrap()], 0)
            .unwrap();
    for step in 1..=9 {
        env.step(&[DRIVE; 2]).unwrap();
        let ended: Vec<_> = env.episodes().map(|game| (game.ticks, game.finished)).collect();
        assert_eq!(ended, if step % 3 == 0 { vec![(3, false)] } else { vec![] });
        assert_eq!(env.truncated().to_vec(), [step % 3 == 0; 2]);
        assert_eq!(env.terminated().to_vec(), [false; 2]);
    }
}

#[test]
fn a_timeout_keeps_the_observation_that_the_game_would_have_had() {
    let after_five = |limit| {
        let mut env = VecEnv::new(
            limited_to(limit),
            vec![FieldSpec::new(&World::default(), 2, 9..=9).unwrap()],
            0,
        )
        .unwrap();
        (0..5).for_each(|_| env.step(&[DRIVE; 2]).unwrap());
        env
    };
    let (cut_off, going_on) = (after_five(5), after_five(6));
    assert_eq!(cut_off.final_observations(), going_on.observations());
    assert_ne!(cut_off.observations(), going_on.observations());
    assert_eq!(cut_off.fields().next().unwrap().tick(), 0);
}

#[test]
fn the_goal_terminates_even_on_the_last_tick_and_the_rewards_add_up() {
    let play = |limit| {
        let mut config = limited_to(limit);
        config.reward = std::sync::Arc::new(TreeReward::default());
        let mut env =
            VecEnv::new(config, vec![FieldSpec::new(&World::default(), 1, 1..=1).unwrap()], 3)
                .unwrap();
        let way = env.fields().next().unwrap().sheep()[0].distance(GATE);
        while env.episodes().next().is_none() {
            env.step(&[DRIVE]).unwrap();
        }
        assert!(env.terminated()[0] && !env.truncated()[0]);
        (env.episodes().next().unwrap(), way)
    };
    let (game, way) = play(1000);
    assert_eq!(play(game.ticks).0, game);
    let weights = TreeReward::default();
    let cost = (weights.tree + weights.distance) * way + weights.stray;
    let expected = weights.scale * (cost - weights.tick * f64::from(game.ticks));
    assert!((game.reward - expected).abs() < 1e-4, "{} against {expected}", game.reward);
}

#[test]
fn without_auto_reset_a_game_ends_once_and_stays_ended() {
    let new = || {
        let mut config = limited_to(3);
        config.auto_reset = false;
        VecEnv::new(config, vec![FieldSpec::new(&World::default(), 2, 4..=4).unwrap()], 0).unwrap()
    };
    let (mut env, mut restored) = (new(), new());
    for step in 1..=5 {
        env.step(&[DRIVE; 2]).unwrap();
        assert_eq!(env.episodes().count(), usize::from(step == 3));
    }
    restored.restore(env.snapshot()).unwrap();
    restored.step(&[DRIVE; 2]).unwrap();
    for env in [env, restored] {
        assert_eq!(env.final_observations(), env.observations());
        assert_eq!((env.fields().next().unwrap().tick(), env.episodes().count()), (3, 0));
        assert!(env.truncated()[0] && env.rewards()[0] == 0.0);
    }
}

/// Each dog's reward for the tick in which the sheep react to them.
fn rewards(dogs: &[[f64; 2]], sheep: [f64; 2], change: fn(&mut TreeReward)) -> Vec<f32> {
    let dogs: Vec<_> = dogs.iter().map(|&at| at.into()).collect();
    let field = Field::new(&World::default(), Task::Basic, dogs, vec![sheep.into()], 0).unwrap();
    let (mut reward, mut scene) = (TreeReward::default(), Scene::default());
    (reward.tick, reward.scale) = (0.0, 1.0);
    change(&mut reward);
    scene.survey(&field);
    let mut rewards = vec![f32::NAN; field.dogs().len()];
    reward.pay(&field, &mut scene, 3.0, &mut rewards);
    rewards
}

#[test]
fn a_team_shares_its_gain_and_the_dog_that_pushes_gets_more_or_less() {
    let paid = |dog, change| rewards(&[dog, [9.0, 9.0]], [70.0, 50.0], change);
    let near = |got: Vec<f32>, own: f32, other: f32| {
        assert!((got[0] - own).abs() < 0.02 && (got[1] - other).abs() < 0.02, "{got:?}");
    };
    near(paid([71.0, 50.0], |it| (it.own, it.haste, it.tick) = (0.0, 0.0, 0.5)), 1.0, 1.0);
    // A metre of tree and of distance.
    near(paid([71.0, 50.0], |it| (it.own, it.haste) = (1.0, 0.0)), 1.2, 0.0);
    near(paid([69.0, 50.0], |it| (it.own, it.haste) = (1.0, 0.0)), -1.2, 0.0);
    let haste = |dog| paid(dog, |it| it.own = 0.0)[0] - 1.5;
    assert!(haste([71.0, 50.0]) > 0.2 && haste([69.0, 50.0]) < -0.2);
}

#[test]
fn a_push_through_the_fence_is_credited_to_the_dog_that_made_it() {
    let paid =
        rewards(&[[49.5, 20.0], [58.0, 20.0]], [50.5, 20.0], |it| (it.own, it.haste) = (1.0, 0.0));
    assert!(paid[0] < 0.0 && paid[1] == 0.0, "{paid:?}");
}

#[test]
fn path_fear_and_approach_change_the_reward_of_dogs_that_see_everything() {
    let total = |change: fn(&mut TreeReward)| {
        let (mut config, mut reward) = (limited_to(90), TreeReward::default());
        change(&mut reward);
        config.reward = std::sync::Arc::new(reward);
        let spec = FieldSpec::new(&World::default(), 2, 20..=20).unwrap();
        let mut env = VecEnv::new(config, vec![spec], 0).unwrap();
        let step = |_| {
            env.step(&[DRIVE; 2]).unwrap();
            env.rewards().iter().sum::<f32>()
        };
        (0..60).map(step).sum::<f32>()
    };
    let usual = total(|_| {});
    assert!(total(|it| it.path = 1.0) < usual && total(|it| it.fear = 1.0) < usual);
    assert!(total(|it| it.approach = 1.0) > usual);
}

#[test]
fn neighbouring_seeds_share_no_layout() {
    let first_sheep = |seed| mixed(seed).fields().map(|field| field.sheep()[0]).collect::<Vec<_>>();
    assert!(first_sheep(0).iter().all(|sheep| !first_sheep(1).contains(sheep)));
}

#[test]
fn whole_episodes_depend_on_the_seed_and_not_on_the_threads() {
    let run = |threads, seed| on_threads(threads, || rollout(&mut mixed(seed)));
    assert!(run(1, 0) == run(3, 0));
    assert!(run(1, 0) != run(1, 1));
}

#[test]
fn reset_and_restore_repeat_what_followed() {
    let mut env = mixed(0);
    let first = rollout(&mut env);
    let saved = serde_json::to_string(&env.snapshot()).unwrap();
    let second = rollout(&mut env);
    env.reset(0);
    assert!(rollout(&mut env) == first);
    let mut other = mixed(9);
    other.restore(serde_json::from_str(&saved).unwrap()).unwrap();
    assert!(rollout(&mut other) == second);
}

#[test]
fn steps_and_automatic_resets_of_v1_allocate_nothing() {
    on_threads(1, || {
        let mut env = mixed_with("v1", 0);
        let actions = vec![DRIVE; env.rows()];
        let before = ALLOCATIONS.get();
        (0..300).for_each(|_| env.step(&actions).unwrap());
        assert!(before > 0);
        assert_eq!(ALLOCATIONS.get(), before);
    });
}

#[test]
fn a_bad_action_is_named_and_plays_nothing() {
    let mut env =
        VecEnv::new(limited_to(9), vec![FieldSpec::new(&World::default(), 2, 4..=4).unwrap()], 0)
            .unwrap();
    let mut refusal = |actions: &[Action]| format!("{:#}", env.step(actions).unwrap_err());
    assert!(refusal(&[DRIVE]).contains("1 actions were given for 2 dogs"));
    assert!(refusal(&[DRIVE, Action::Move { dx: f32::NAN, dy: 0.0 }]).contains("row 1"));
    assert!(refusal(&[Action::spot([0, 99, 0]), DRIVE]).contains("angle"));
    assert_eq!(env.fields().next().unwrap().tick(), 0);
}

fn observe(field: &Field, dog: usize) -> (Viewpoint, Vec<f32>) {
    let (mut scene, mut viewpoint) = (Scene::default(), Viewpoint::new(dog));
    let mut row =
        vec![f32::NAN; RowShape::new(&*built_in_observation("v1").unwrap(), false).width()];
    scene.survey(field);
    viewpoint.observe(field, &scene, &*built_in_observation("v1").unwrap(), &mut row);
    (viewpoint, row)
}

#[test]
fn dogs_on_one_spot_can_tell_themselves_apart() {
    let field =
        Field::new(&World::default(), Task::Basic, vec![GATE; 2], vec![Point::new(80.0, 20.0)], 0)
            .unwrap();
    assert_eq!([observe(&field, 0).1[0], observe(&field, 1).1[0]], [0.25, 0.75]);
}

/// Prim's algorithm over all pairs, with the fence in the way.
fn plain_tree_length(strays: &[Point]) -> f64 {
    let mut left: Vec<_> = strays.iter().map(|&at| (at, at.distance(GATE))).collect();
    let mut length = 0.0;
    while let Some(next) = (0..left.len()).min_by(|&a, &b| left[a].1.total_cmp(&left[b].1)) {
        let (joined, link) = left.swap_remove(next);
        length += link;
        for (at, link) in left.iter_mut().filter(|(at, _)| (at.x < GATE.x) == (joined.x < GATE.x)) {
            *link = link.min(at.distance(joined));
        }
    }
    length
}

/// Animals around a few spots on the field's edges, corners and gate, or all over it.
fn odd_fields(most_sheep: usize) -> impl Strategy<Value = Field> {
    (1..9_usize, 1..most_sheep, any::<u64>()).prop_map(|(dogs, sheep, seed)| {
        let mut random = generator(seed, Purpose::Play, &[]);
        let spread = [0.0, 0.5, 3.0, 20.0, 50.0][random.random_range(0..5)];
        let spots = [0; 3].map(|_| [0; 2].map(|_| 50.0 * f64::from(random.random_range(0..3))));
        let task =
            Task::with_black(random.random_bool(0.5).then(|| random.random_range(0..=sheep)));
        let mut place = |_| {
            let [x, y] = spots[random.random_range(0..3)]
                .map(|at| at + spread * random.random_range(-1.0..1.0));
            Point::new(if x == 50.0 { 50.001 } else { x.clamp(0.0, 100.0) }, y.clamp(0.0, 100.0))
        };
        Field::new(
            &World::default(),
            task,
            (0..dogs).map(&mut place).collect(),
            (0..sheep).map(&mut place).collect(),
            0,
        )
        .unwrap()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::with_cases(150)
    })]

    #[test]
    fn the_spanning_tree_is_the_minimum_one(field in prop_oneof![odd_fields(80), odd_fields(3000)]) {
        let mut scene = Scene::default();
        scene.survey(&field);
        let strays: Vec<_> = scene.strays().iter().map(|&sheep| field.next_sheep()[sheep]).collect();
        let (fast, plain) = (f64::from(scene.work().tree), plain_tree_length(&strays));
        prop_assert!((fast - plain).abs() <= 1e-4 * (1.0 + plain), "{fast} against {plain}");
    }

    #[test]
    fn observations_are_finite_and_every_action_is_legal(mut field in odd_fields(60), seed: u64) {
        let mut random = generator(seed, Purpose::Play, &[]);
        for _ in 0..20 {
            let mut moves = Vec::new();
            for dog in 0..field.dogs().len() {
                let (mut viewpoint, row) = observe(&field, dog);
                prop_assert!(row.iter().all(|number| number.abs() < 10.0));
                moves.push(viewpoint.act(&field, any_action(&mut random)).unwrap());
            }
            prop_assert_eq!(field.step(&moves).unwrap(), 0);
        }
    }

    #[test]
    fn a_dog_gets_anywhere_about_as_soon_as_the_gate_allows(field in odd_fields(2)) {
        let (dog, target) = (field.dogs()[0], field.sheep()[0]);
        let mut field = Field::new(field.world(), Task::Basic, vec![dog], vec![target], 0).unwrap();
        let via_gate = dog.distance(GATE) + GATE.distance(target);
        for _ in 0..(via_gate / 2.0) as usize + 3 {
            field.step(&[field.run_towards(0, target)]).unwrap();
        }
        // The pilot keeps two thousandths of a unit from a fence.
        let kept = (2e-3 - (target.x - GATE.x).abs()).max(0.0);
        prop_assert!(field.dogs()[0].distance(target) < kept + 1e-9);
    }
}
