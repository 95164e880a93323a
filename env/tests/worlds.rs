//! Properties of random worlds, and the messages for bad ones.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use sheepdog_env::Shape;
use sheepdog_env::*;

/// A playable world of any model and scale, with slanted fences, obstacles and ranges.
fn random_world(random: &mut Generator) -> World {
    loop {
        let scale = [1.0, 1.0 / 32.0, 7.3][random.random_range(0..3)];
        let on_lattice = random.random_bool(0.5);
        let mut any = |low: f64, high: f64| {
            let number = random.random_range(low..high);
            scale * if on_lattice { number.round() } else { number }
        };
        let fences = [0.0, 1.0, 9.0].map(|gate| {
            let [x0, y0, x1, y1] = [0; 4].map(|_| any(-3.0, 33.0));
            format!("{{ from = [{x0}, {y0}], to = [{x1}, {y1}], gate = {} }}", gate * scale)
        });
        let (x, y, side) = (any(0.0, 25.0), any(0.0, 25.0), 30.0 * scale);
        let block =
            format!("{{ rectangle = [{x}, {y}, {}, {}] }}", x + any(1.0, 6.0), y + any(1.0, 6.0));
        let pond =
            format!("{{ circle = [{}, {}, {}] }}", any(0.0, 30.0), any(0.0, 30.0), any(1.0, 5.0));
        let goal =
            format!("{{ circle = [{}, {}, {}] }}", any(3.0, 27.0), any(3.0, 27.0), any(2.0, 6.0));
        let (near, far, step) = (any(1.0, 3.0), any(4.0, 12.0), any(1.0, 2.0));
        let models = [
            format!(
                "run_radius = {near}\nwalk_radius = {far}\nrun_speed = {step}\ncrowd_radius = {near}"
            ),
            format!(
                "run_radius = {near}\nwalk_radius = {far}\nrun_speed = {step}\nflock_radius = {far}\ncohesion = {}\nalignment = {}",
                step / 9.0,
                step / 7.0
            ),
            format!(
                "model = 'strombom'\nfear_radius = {far}\ncrowd_radius = {near}\nspeed = {step}\nneighbour_share = {{ between = [0.01, 1] }}"
            ),
            format!(
                "model = 'strombom'\nfear_radius = {far}\ncrowd_radius = {near}\nspeed = {step}"
            ),
            format!("model = 'brownian'\nfear_radius = {far}\nvariance = {}", step * step / 4.0),
        ];
        let size =
            if random.random_bool(0.7) { format!("[{side}, {side}]") } else { "'open'".into() };
        let flaws = [
            String::new(),
            format!(
                ", kinds = [{{ name = 'big', fear = 1.7, speed = {step}, most = 1 }}, {{ name = 'shy', fear = 0.6, most = 2 }}], failure = 0.02"
            ),
            format!(
                ", sight = {far}, noise = {}, failure = 0.02, kinds = [{{ name = 'keen', sight = inf, most = 1 }}]",
                step / 2.0
            ),
        ];
        let flaws = &flaws[random.random_range(0..flaws.len())];
        let text = format!(
            "goal.region = {goal}\ndogs = {{ start = {{ rectangle = [0, 0, {side}, {side}] }}, speed = {{ between = [{step}, {far}] }}{flaws} }}
             [field]\nsize = {size}\nfences = [{}]\nobstacles = [{block}, {pond}]
             [sheep]\nstart = {{ rectangle = [0, 0, {side}, {side}] }}\n{}",
            fences[..random.random_range(0..=3)].join(", "),
            models[random.random_range(0..models.len())]
        );
        if let Ok(world) = World::parse("random", &text) {
            return world;
        }
    }
}

fn random_game(seed: u64) -> (Field, Generator) {
    let mut random = generator(seed, Purpose::Play, &[]);
    let (dogs, sheep) = (random.random_range(1..6), random.random_range(1..70));
    let task = Task::with_black(random.random_bool(0.3).then(|| random.random_range(1..=sheep)));
    let world = random_world(&mut random);
    (Field::scattered(&world, Configuration::new(task, dogs, sheep).unwrap(), &mut random), random)
}

fn any_action(random: &mut Generator) -> Action {
    let mut below = |count: usize| random.random_range(0..count as u8);
    match below(5) {
        0 => Action::Move { dx: f32::from(below(9)) - 4.0, dy: f32::from(below(9)) - 4.0 },
        _ => Action::spot([below(4), below(15), below(7)]),
    }
}

/// Every dog's row, and the move that a random action becomes.
fn turn(field: &Field, random: &mut Generator) -> (Vec<f32>, Vec<Point>) {
    let (mut scene, width) =
        (Scene::default(), RowShape::new(&*built_in_observation("v3").unwrap(), false).width());
    scene.survey(field);
    let mut rows = vec![f32::NAN; width * field.dogs().len()];
    let moves = rows.chunks_mut(width).enumerate().map(|(dog, row)| {
        let mut viewpoint = Viewpoint::new(dog);
        viewpoint.observe(field, &scene, &*built_in_observation("v3").unwrap(), row);
        viewpoint.act(field, any_action(random)).unwrap()
    });
    let moves = moves.collect();
    (rows, moves)
}

/// Whether two segments cross by more than rounding. This shares nothing with the simulator's test.
fn cross([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
    let side =
        |from: Point, to: Point, at: Point| (to - from).unit().perpendicular().dot(at - from);
    let straddles =
        |first: f64, second: f64| first.min(second) < -1e-10 && first.max(second) > 1e-10;
    straddles(side(a, b, c), side(a, b, d)) && straddles(side(c, d, a), side(c, d, b))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::with_cases(200)
    })]

    #[test]
    fn fast_kernels_equal_plain_ones(seed: u64) {
        let (mut field, mut random) = random_game(seed);
        if seed.is_multiple_of(3) {
            // On a lattice, many neighbours are equally far.
            let snapped = field.sheep().iter().map(|at| *at / field.unit()).map(|at| Point::new(at.x.round(), at.y.round()) * field.unit());
            let placed = Field::new(field.world(), field.task(), field.dogs().to_vec(), snapped.collect(), 0);
            field = placed.unwrap_or(field);
        }
        for _ in 0..12 {
            prop_assert_eq!(field.next_sheep(), field.plain_next_sheep());
            field.step(&turn(&field, &mut random).1).unwrap();
        }
    }

    #[test]
    fn nobody_crosses_a_fence_or_enters_an_obstacle_and_every_action_is_legal(seed: u64) {
        let (mut field, mut random) = random_game(seed);
        let barriers = field.geometry().barriers.clone();
        let rails: Vec<_> = barriers.fences.iter().flat_map(|fence| fence.rails()).collect();
        for tick in 0..60 {
            let (before, (rows, mut moves)) = (field.clone(), turn(&field, &mut random));
            prop_assert!(rows.iter().all(|number| number.abs() < 10.0));
            if tick % 4 == 0 {
                let leap = Point::new(random.random_range(-4.0..4.0), random.random_range(-4.0..4.0));
                moves.iter_mut().for_each(|to| *to += leap * field.unit());
            }
            prop_assert!(field.step(&moves).unwrap() == 0 || tick % 4 == 0);
            let dogs = before.dogs().iter().zip(field.dogs());
            for (&from, &to) in dogs.chain(before.sheep().iter().zip(field.sheep())) {
                prop_assert!(barriers.walls.is_none_or(|walls| Shape::around(walls).contains(to)));
                prop_assert!(!rails.iter().any(|&rail| cross([from, to], rail)));
                let mut path = (0..=16).map(|part| from + (to - from) * (f64::from(part) / 16.0));
                prop_assert!(!path.any(|at| barriers.obstacles.iter().any(|it| it.encloses(at))));
            }
        }
    }

    #[test]
    fn a_dog_reaches_whatever_there_is_a_way_to(seed: u64) {
        let (game, _) = random_game(seed);
        let (dog, target) = (game.dogs()[0], game.sheep()[0]);
        // The last working dog never breaks down.
        let mut field = Field::new(game.world(), Task::Basic, vec![dog], vec![target], game.seeds().next().unwrap()).unwrap();
        prop_assume!(!field.is_solved() && field.check_ways().is_ok());
        for _ in 0..200 {
            field.step(&[field.run_towards(0, target)]).unwrap();
        }
        prop_assert!(field.dogs()[0].distance(target) < 1e-6, "{:?} in {}", field.dogs(), field.world());
    }

    #[test]
    fn a_saved_game_and_a_printed_world_read_back_the_same(seed: u64) {
        let (mut field, mut random) = random_game(seed);
        prop_assert_eq!(&World::parse("again", &field.world().to_string()).unwrap(), field.world());
        (0..5).for_each(|_| drop(field.step(&turn(&field, &mut random).1)));
        let mut restored: Field = serde_json::from_str(&serde_json::to_string(&field).unwrap()).unwrap();
        for _ in 0..10 {
            let moves = turn(&field, &mut random).1;
            field.step(&moves).unwrap();
            restored.step(&moves).unwrap();
            prop_assert_eq!(&restored, &field);
        }
    }

    #[test]
    fn no_observation_or_move_depends_on_noise_yet_to_be_drawn(seed: u64) {
        let (mut field, mut random) = random_game(seed);
        (0..5).for_each(|_| drop(field.step(&turn(&field, &mut random).1)));
        prop_assume!(field.instance().model.is_noisy());
        let mut saved = serde_json::to_string(&field).unwrap();
        // The noise's generator is the last number.
        let digit = saved[..saved.find("\"crew\"").unwrap()].rfind(|letter: char| letter.is_ascii_digit()).unwrap() - 3;
        saved.replace_range(digit..=digit, if &saved[digit..=digit] == "1" { "2" } else { "1" });
        let mut other: Field = serde_json::from_str(&saved).unwrap();
        let (rows, moves) = turn(&field, &mut random.clone());
        prop_assert!((rows, moves.clone()) == turn(&other, &mut random));
        prop_assert_eq!(field.perceived(), other.perceived());
        for _ in 0..100 {
            field.step(&moves).unwrap();
            other.step(&moves).unwrap();
        }
        prop_assert_ne!(field.sheep(), other.sheep());
    }

    #[test]
    fn a_damaged_world_is_read_or_refused_by_line(
        at in any::<prop::sample::Index>(),
        preset in 0..World::presets().count(),
        length in 0..6_usize,
        scrap in prop::sample::select(vec!["", "0", "-", "1e308", "1e-300", "nan", "[", "{", "'", "\n", ".", "é", "inf", "{between=[0,9]}"]),
    ) {
        let mut text = World::named(World::presets().nth(preset).unwrap().0).unwrap().to_toml();
        let digits: Vec<_> = text.match_indices(|it: char| it.is_ascii_digit() || "[{\"".contains(it)).collect();
        let at = at.get(&digits).0;
        text.replace_range(at..text.len().min(at + length), scrap);
        match World::parse("my.toml", &text) {
            Ok(world) => {
                let mut random = generator(0, Purpose::Play, &[]);
                let field = Field::scattered(&world, "basic-d2-s9".parse().unwrap(), &mut random);
                prop_assert_eq!(field.clone().step(&turn(&field, &mut random).1).unwrap(), 0);
            }
            Err(error) => prop_assert!(format!("{error:#}").starts_with("my.toml, line"), "{error:#}"),
        }
    }
}

#[test]
fn fast_kernels_equal_plain_ones_in_flocks_of_any_size() {
    for (name, sheep) in [
        ("flock", 1),
        ("flock", 127),
        ("flock", 129),
        ("flock", 900),
        ("strombom", 128),
        ("farm", 700),
    ] {
        let (world, random) = (World::named(name).unwrap(), &mut generator(0, Purpose::Play, &[]));
        let mut field =
            Field::scattered(&world, format!("basic-d2-s{sheep}").parse().unwrap(), random);
        for _ in 0..5 {
            let misses =
                field.next_sheep().iter().zip(field.plain_next_sheep()).map(|(a, b)| a.distance(b));
            assert!(misses.fold(0.0, f64::max) < 1e-9, "{name} with {sheep} sheep");
            let dogs = field.dogs().to_vec();
            field.step(&dogs).unwrap();
        }
    }
}

#[test]
fn the_spanning_tree_of_a_large_flock_is_the_minimum_one_in_the_open() {
    let (world, random) =
        (World::named("strombom").unwrap(), &mut generator(0, Purpose::Play, &[]));
    let (field, mut scene) =
        (Field::scattered(&world, "basic-d1-s1500".parse().unwrap(), random), Scene::default());
    scene.survey(&field);
    let way = |at: Point| field.geometry().leg(at, false).length(at);
    let (mut outside, mut length) =
        (Vec::from_iter(field.next_sheep().iter().map(|&at| (at, way(at)))), 0.0);
    while let Some(next) = (0..outside.len()).min_by(|&a, &b| outside[a].1.total_cmp(&outside[b].1))
    {
        let (joined, link) = outside.swap_remove(next);
        outside.iter_mut().for_each(|(at, best)| *best = best.min(at.distance(joined)));
        length += link / field.unit();
    }
    assert!((f64::from(scene.work().tree) / length - 1.0).abs() < 1e-4);
}

#[test]
fn threads_and_snapshots_change_nothing() {
    let mut random = generator(0, Purpose::Play, &[]);
    let spec = |at: usize| FieldSpec::new(&random_world(&mut random), 1 + at % 5, 1..=30).unwrap();
    let mut specs: Vec<_> = (0..60).map(spec).collect();
    specs
        .extend(vec![FieldSpec::new(&World::named("evacuation").unwrap(), 3, 20..=60).unwrap(); 4]);
    let play = |threads: usize, saves: bool| {
        let mut config = EnvConfig::for_world(&World::default());
        (config.max_ticks, config.observation) = (25, built_in_observation("v4").unwrap());
        let (mut env, mut random) =
            (VecEnv::new(config, specs.clone(), 1).unwrap(), generator(1, Purpose::Play, &[]));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut rewards = Vec::new();
        for step in 0..60 {
            if saves && step == 41 {
                env.restore(
                    serde_json::from_str(&serde_json::to_string(&env.snapshot()).unwrap()).unwrap(),
                )
                .unwrap();
            }
            let actions: Vec<_> = (0..env.rows())
                .map(|row| match any_action(&mut random) {
                    Action::Spot { candidate, angle, distance, .. } if row % 2 == 0 => {
                        Action::Spot { candidate, angle, distance, request: true }
                    }
                    action => action,
                })
                .collect();
            pool.install(|| env.step(&actions)).unwrap();
            assert!(env.observations().iter().all(|number| number.abs() < 1e3));
            rewards.extend(env.rewards());
        }
        assert!(rewards.iter().all(|reward: &f32| reward.is_finite()));
        (rewards, env.observations().to_owned())
    };
    assert!(play(1, false) == play(3, true));
}

#[test]
fn goals_follow_their_rules() {
    let solved = |changes: &[&str], sheep: &[[f64; 2]]| {
        let world = changes.iter().fold(World::default(), |world, it| world.with(it).unwrap());
        let sheep = sheep.iter().map(|&at| at.into()).collect();
        Field::with_sheep(&world, Task::Basic, 1, sheep, 0).unwrap().is_solved()
    };
    let sheep = [[10.0, 5.0], [10.0, 9.0], [20.0, 5.0], [90.0, 5.0]];
    assert!(!solved(&[], &sheep) && !solved(&["goal.share=0.76"], &sheep));
    assert!(solved(&["goal.share=0.75"], &sheep) && solved(&["goal.rule=centre"], &sheep));
    assert!(!solved(&["goal.rule=centre"], &sheep[2..]));
}

#[test]
fn ranges_are_drawn_for_each_game_and_scattered_obstacles_keep_clear() {
    let text = "field.scattered_obstacles = { count = 12, radius = 4 }\nfield.fences.0.gate = { between = [1, 5] }";
    let (world, mut random) =
        (World::parse("ranged", text).unwrap(), generator(0, Purpose::Play, &[]));
    let gates = (0..50).map(|_| {
        let field = Field::scattered(&world, "basic-d1-s50".parse().unwrap(), &mut random);
        assert_eq!(field.geometry().barriers.obstacles.len(), 12);
        assert!(field.sheep().iter().all(|&sheep| field.geometry().route(sheep, false).is_some()));
        let barriers = &field.geometry().barriers;
        for (&from, &to) in field.sheep().iter().zip(&field.sheep()[1..]) {
            let is_met = barriers.obstacles.iter().any(|it| it.entry(from, to).is_some());
            assert_eq!(barriers.separate(from, to), is_met);
        }
        field.instance().rules.field.fences[0].gate
    });
    let (least, most) =
        gates.fold((9.0_f64, 0.0_f64), |(least, most), it| (least.min(it), most.max(it)));
    assert!((1.0..1.5).contains(&least) && (4.5..5.0).contains(&most), "{least} to {most}");
}

#[test]
fn a_bad_or_unplayable_world_is_named_by_line_and_key() {
    let many = format!("field.fences = [{}]", "{ from = [1, 1], to = [2, 2] },".repeat(1001));
    for (text, message) in [
        ("[dogs]\nsped = 3", "line 2: there is no key `dogs.sped`; did you mean `dogs.speed`?"),
        ("[dogs]\n\nspeed = 0", "line 3: `dogs.speed` must be above 0"),
        ("dogs.speed = { between = [3, 1] }", "line 1: `dogs.speed` must be like { between"),
        ("dogs.speed = 'fast'", "line 1: `dogs.speed` must be a number"),
        ("base = 'lamb'", "line 1: `base`: there is no preset \"lamb\""),
        ("base = 'lama'\nsheep.run_speed = 1", "line 2: there is no key `sheep.run_speed`"),
        ("sheep.model = 'cat'", "line 1: `sheep.model` must be one of \"trials\""),
        ("\nfield.size = [1]", "line 2: `field.size` is not valid"),
        (
            "field.fences = [{ from = [1, 1], to = [9, 9], gat = 1 }]",
            "line 1: `field.fences.0.gat` is not valid",
        ),
        (
            "\nfield.fences.0.gate = 0",
            "line 2: `sheep.start`, which is left as in the preset, has no way to the goal",
        ),
        ("field.fences.0.gate = 200", "line 1: `field.fences.0.gate` must be from 0 to less than"),
        ("goal.region = { rectangle = [9, 9, 1, 1] }", "line 1: `goal.region` is empty"),
        (
            "field.obstacles = [{ circle = [20, 20, 9] }]\ngoal.region = { circle = [20, 20, 2] }",
            "line 2: `goal.region` is inside an obstacle",
        ),
        ("sheep.start = { circle = [500, 500, 3] }", "line 1: `sheep.start` is outside the field"),
        (
            "field.scattered_obstacles = { count = 60, radius = 20 }",
            "line 1: `field.scattered_obstacles` do not fit",
        ),
        ("study.quick = ['big']", "line 1: `study.quick` is not valid"),
        ("dogs.kinds = [{ name = 'a', sped = 3 }]", "line 1: `dogs.kinds.0.sped` is not valid"),
        ("dogs.kinds = [{ name = 'a' },\n{ name = 'a' }]", "line 2: `dogs.kinds.1.name` is taken"),
        (
            "dogs.kinds = [{ name = 'a', start = { circle = [500, 500, 3] } }]",
            "line 1: `dogs.kinds.0.start` is outside",
        ),
        ("dogs.failure = 2", "line 1: `dogs.failure` must be from 0 to 1"),
        ("dogs.sight = 0", "line 1: `dogs.sight` must be above 0"),
        (&many, "line 1: `field.fences` makes more than 1000 fences"),
    ] {
        let error = format!("{:#}", World::parse("my.toml", text).unwrap_err());
        assert!(error.starts_with(&format!("my.toml, {message}")), "{error}");
    }
}
