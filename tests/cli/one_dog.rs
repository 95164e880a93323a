//! One dog and one recipe over random worlds: in the simulator, on robots, and as `dog.py`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use rand::RngExt;
use rand::seq::SliceRandom;
use serde_json::{Value, json};
use sheepdog_agents::{LearnedDog, Play, Player, RobotFrame};
use sheepdog_env::*;
use sheepdog_train::Settings;

use crate::Desk;

/// Keys of a world, each with its number. Those that are `None` belong in the text as they are.
type Keys = Vec<(&'static str, Option<f64>)>;

/// A field of any sheep, in which each sense, body and goal may turn up.
fn random_keys(random: &mut Generator) -> Keys {
    let models: [&[(&str, f64)]; 4] = [
        &[("sheep.model = 'trials'", 0.0), ("sheep.run_speed", 0.4), ("sheep.run_radius", 2.0)],
        &[
            ("sheep.model = 'strombom'", 0.0),
            ("sheep.speed", 0.3),
            ("sheep.fear_radius", 7.0),
            ("sheep.crowd_radius", 1.0),
        ],
        &[
            ("sheep.model = 'brownian'", 0.0),
            ("sheep.fear_radius", 3.0),
            ("sheep.stiffness", 0.1),
            ("sheep.variance", 0.003),
        ],
        &[
            (
                "sheep.model = 'forces'\nsheep.forces = [{ from = 'dogs', strength = 0.3, within = 5, taper = 1 }]",
                0.0,
            ),
            ("sheep.inertia", 0.4),
        ],
    ];
    let options = [
        (
            "field.obstacles = [{ circle = [20, 8, 1.5] }, { polygon = [[14, 15], [18, 16], [15, 19]] }]",
            0.0,
        ),
        ("goal.hold", 20.0),
        ("goal.share", 0.6),
        ("sheep.radius", 0.15),
        ("dogs.radius", 0.2),
        ("dogs.turn", 0.6),
        ("dogs.acceleration", 0.3),
        ("dogs.delay = 2", 0.0),
        ("dogs.sight", 12.0),
        ("dogs.noise", 0.08),
        ("dogs.occluded = true\ndogs.misses = 0.1", 0.0),
        ("field.keep_out = [{ rectangle = [11, 10, 13, 13] }, { circle = [24, 17, 1] }]", 0.0),
        ("field.walkers = { count = 2, speed = 0.2, radius = 0.5 }\nsheep.boldness = 0.5", 0.0),
        ("dogs.failure", 0.004),
        ("dogs.battery", 110.0),
        (
            "dogs.kinds = [{ name = 'big', fear = 1.4, speed = 0.6, most = 1 }, { name = 'drone', flies = true, most = 1 }]",
            0.0,
        ),
    ];
    let grounds = [
        "field.size = [30, 24]\nfield.fences = [{ from = [8, 0], to = [8, 24], gate = 5 }]\ngoal.region = { rectangle = [0, 0, 8, 24] }",
        "field.size = [30, 24]\nfield.fences = []\ngoal.region = { circle = [5, 12, 4] }",
        "field.size = 'open'\nfield.fences = []\ngoal.region = { circle = [3, 12, 5] }",
    ];
    let mut keys =
        vec![(grounds[random.random_range(0..3)], 0.0), ("dogs.speed", 0.9), ("tick_seconds", 0.1)];
    keys.push((
        "sheep.start = { rectangle = [11, 2, 28, 22] }\ndogs.start = { line = [29, 1, 29, 23] }",
        0.0,
    ));
    keys.extend(models[random.random_range(0..4)]);
    keys.extend(options.into_iter().filter(|_| random.random_bool(0.35)));
    let drawn = |(key, usual): (_, f64)| {
        (key, (usual > 0.0).then(|| usual * random.random_range(0.6..1.5)))
    };
    keys.into_iter().map(drawn).collect()
}

fn text_of(keys: &Keys) -> String {
    let line = |(key, number): &(&str, Option<f64>)| {
        number.map_or(format!("{key}\n"), |it| format!("{key} = {it}\n"))
    };
    keys.iter().map(line).collect()
}

/// Every line of a run's config, and the unit and the length of a step that follow from its world.
fn defaults(keys: &Keys, seconds: u32) -> Vec<String> {
    let world = World::parse("random", &text_of(keys)).unwrap();
    let config =
        Settings::new().world(&world).set(format!("seconds={seconds}")).resolved().unwrap();
    let (unit, ticks) = (world.typical().geometry.unit, world.typical().decision_ticks());
    let own = config.lines().take_while(|line| *line != "[world]").map(str::to_owned);
    own.chain([format!("unit = {unit}"), format!("ticks = {ticks}")]).collect()
}

#[test]
fn a_dog_decides_more_often_the_smaller_a_goal_that_must_hold_every_sheep() {
    let ticks = |goal: &str| {
        let world = World::parse("small", &format!("base = 'kubo'\n{goal}")).unwrap();
        world.typical().decision_ticks()
    };
    let [small, wide, vast] =
        [10, 20, 1000].map(|it| ticks(&format!("goal.region.circle = [-1000, 0, {it}]")));
    assert!((wide / small - 2.0).abs() < 1e-9 && wide < vast && vast < 50.0);
    assert_eq!(ticks("goal = { region.circle = [0, 0, 10], rule = 'centre' }"), vast);
}

#[test]
fn dogs_share_more_of_the_reward_the_harder_sheep_draw_each_other() {
    let own = |pull: f64| {
        let forces = format!(
            "[{{ from = 'dogs', strength = 0.3, within = 5, taper = 1 }}, {{ from = 'sheep', strength = {pull}, combine = 'mean' }}]"
        );
        TreeReward::for_world(
            &World::parse("pull", &format!("sheep = {{ model = 'forces', forces = {forces} }}"))
                .unwrap(),
        )
        .own
    };
    assert!(own(0.1) == own(0.0) && own(-0.02) < own(0.0) && own(-0.2) < own(0.0) / 4.0);
}

#[test]
fn a_small_change_to_a_world_moves_no_default_by_much() {
    let tiny = [
        "dogs.radius = 1e-4",
        "sheep.radius = 1e-4",
        "goal.hold = 1",
        "dogs.noise = 1e-4",
        "field.obstacles = [{ polygon = [[20, 20], [20.01, 20], [20, 20.01]] }]",
    ];
    for seed in 0..25 {
        let (keys, seconds) =
            (random_keys(&mut generator(seed, Purpose::Statistics, &[])), seed as u32 % 3 * 5);
        let nudged = (0..keys.len()).filter(|&at| keys[at].1.is_some()).map(|at| {
            let mut changed = keys.clone();
            changed[at].1 = keys[at].1.map(|it| it * 1.001);
            changed
        });
        let is_new = |line: &&str| !text_of(&keys).contains(line.split(' ').next().unwrap());
        let added =
            tiny.into_iter().filter(is_new).map(|line| [&keys[..], &[(line, None)]].concat());
        let usual = defaults(&keys, seconds);
        for changed in nudged.chain(added) {
            let after = defaults(&changed, seconds);
            assert_eq!(usual.len(), after.len());
            for (a, b) in usual.iter().zip(after).filter(|(a, b)| *a != b) {
                let number = |line: &str| line.split(" = ").nth(1)?.parse::<f64>().ok();
                let ratio = number(a).zip(number(&b)).map(|(a, b)| b / a);
                assert!(
                    ratio.is_some_and(|it| (it - 1.0).abs() < 0.03),
                    "{a} became {b} in\n{}",
                    text_of(&changed)
                );
            }
        }
    }
}

fn trained(desk: &Desk, name: &str, options: &str) -> Player {
    desk.run(&format!(
        "train {options} --set run.evaluation_trials=1 --no-comparison --out {name}"
    ));
    LearnedDog::load(desk.path(name)).unwrap().player(name, Play::default()).unwrap()
}

fn people(seen: &Sighting) -> Vec<[f64; 3]> {
    seen.avoid.iter().map(|(at, radius)| [at.x, at.y, *radius]).collect()
}

fn frame<'a>(seen: &'a Sighting, avoid: &'a [[f64; 3]]) -> RobotFrame<'a> {
    RobotFrame { sheep: &seen.sheep, stopped: &seen.stopped, avoid, time: None }
}

/// What a tracker makes of the sheep.
#[derive(Clone, Copy, PartialEq)]
enum Tracker {
    Perfect,
    Shuffled,
    /// It shuffles, and one frame of 20 has a ghost.
    Haunted,
    /// Some of its frames hold anything at all.
    Broken,
}

impl Tracker {
    fn frame(self, field: &Field, owner: usize, random: &mut Generator) -> Sighting {
        let (mut seen, [low, high]) = (Sighting::of(field, owner), field.geometry().bounds);
        let anywhere =
            Point::new(random.random_range(low.x..high.x), random.random_range(low.y..high.y));
        if self == Self::Haunted && field.tick() % 20 == 19 {
            seen.sheep.push(Some(anywhere));
        }
        if self == Self::Broken && field.tick() > 0 && random.random_bool(0.2) {
            let wild =
                [None, Some(anywhere), Some(low), Some(Point::new(1e300, -1e9)), seen.dogs[owner]];
            seen.sheep.resize(random.random_range(0..20), None);
            for at in seen.dogs.iter_mut().chain(&mut seen.sheep) {
                *at = wild.get(random.random_range(0..10)).copied().unwrap_or(*at);
            }
        }
        if self != Self::Perfect {
            seen.sheep.shuffle(random);
        }
        seen
    }
}

#[test]
fn shuffled_and_false_detections_cost_robots_little_time() {
    let (desk, world) = (Desk::new(), World::named("robotarium").unwrap());
    let learned = trained(&desk, "run", "--world robotarium --steps 2e5");
    let released = sheepdog::dogs::learned("champion-robotarium")
        .unwrap()
        .player("champion", Play::default())
        .unwrap();
    for player in [learned, released] {
        let ticks = |tracker: Tracker, seed| {
            let random = &mut generator(seed, Purpose::Statistics, &[]);
            let mut field = Field::scattered(&world, "basic-d3-s5".parse().unwrap(), random);
            let mut robots = player.robots(&world, 3, [None; 2], 0).unwrap();
            while !field.is_solved() {
                let seen = tracker.frame(&field, 0, random);
                let moves = robots.act(&seen.dogs, frame(&seen, &people(&seen))).unwrap();
                assert_eq!(field.step(&Vec::from_iter(moves.into_iter().flatten())).unwrap(), 0);
                assert!(field.tick() < world.max_ticks());
            }
            f64::from(field.settling_tick())
        };
        let [perfect, shuffled, haunted] = [Tracker::Perfect, Tracker::Shuffled, Tracker::Haunted]
            .map(|it| (0..20).map(|seed| ticks(it, seed)).sum::<f64>());
        println!(
            "{}: {:.3} shuffled, {:.3} with ghosts",
            player.name(),
            shuffled / perfect,
            haunted / perfect
        );
        assert!(shuffled < 1.05 * perfect && haunted < 1.1 * perfect);
    }
}

/// The `dog.py` of a folder, in a process of its own.
struct Exported(Child, BufReader<ChildStdout>);

impl Exported {
    fn start(desk: &Desk, options: Value) -> Self {
        let mut python = Command::new(std::env::var("NUMPY_PYTHON").unwrap_or("python3".into()));
        python.args([
            "-B",
            "-W",
            "error",
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hosts/play_file.py"),
            &options.to_string(),
        ]);
        let mut child = python
            .current_dir(desk.path(""))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        Self(child, answers)
    }

    fn call(&mut self, method: &str, dogs: Value, seen: &Sighting) -> Vec<Option<Point>> {
        writeln!(
            self.0.stdin.as_mut().unwrap(),
            "{}",
            json!([method, dogs, seen.sheep, seen.stopped, people(seen)])
        )
        .unwrap();
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("dog.py raised")
    }
}

impl Drop for Exported {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}

/// Plays a game in the simulator, and shows the frames of one robot to the library and to `dog.py`.
///
/// Gives the ticks, those on which the two agreed, and those on which that robot moved as in the simulator.
fn compare(
    desk: &Desk,
    player: &Player,
    mut field: Field,
    tracker: Tracker,
    most_ticks: u32,
) -> [u32; 3] {
    let (world, dogs, random) =
        (field.world().clone(), field.dogs().len(), &mut generator(0, Purpose::Play, &[]));
    let black = (field.task() != Task::Basic).then(|| field.configuration().sheep_to_move());
    let (sheep, owner) = (
        Some(field.sheep().len()).filter(|it| it % 4 > 0 || tracker == Tracker::Perfect),
        dogs - 1,
    );
    let mut file = Exported::start(desk, json!({ "sheep": sheep, "black": black }));
    let (mut robots, mut team, mut counts) =
        (player.robots(&world, dogs, [sheep, black], 0).unwrap(), player.team(0), [0; 3]);
    let drives = tracker != Tracker::Perfect && field.heading(0).is_some();
    let tolerance = 1e-4 * field.speed(0);
    while !field.is_solved() && field.tick() < most_ticks {
        let seen = tracker.frame(&field, owner, random);
        let (ours, theirs) = if drives {
            let pose = |dog: usize| {
                seen.dogs[dog].zip(field.heading(dog)).map(|(at, heading)| [at.x, at.y, heading])
            };
            let poses = Vec::from_iter((0..dogs).map(pose));
            let speeds = robots.drive(&poses, frame(&seen, &people(&seen))).unwrap();
            (
                speeds.into_iter().map(|it| Some(it.into())).collect(),
                file.call("drive", json!(poses), &seen),
            )
        } else {
            (
                robots.act(&seen.dogs, frame(&seen, &people(&seen))).unwrap(),
                file.call("act", json!(seen.dogs), &seen),
            )
        };
        let is_alike = |a: Option<Point>, b: Option<Point>| {
            a.zip(b).map_or(a == b, |(a, b)| a.distance(b) < tolerance)
        };
        let moves = team.moves(&field).unwrap();
        counts[0] += 1;
        counts[1] += u32::from(ours.iter().zip(theirs).all(|(&a, b)| is_alike(a, b)));
        counts[2] +=
            u32::from(is_alike(ours[owner], Some(moves[owner])) || !field.is_at_work(owner));
        field.step(moves).unwrap();
    }
    counts
}

#[test]
#[ignore = "needs Python with NumPy, which NUMPY_PYTHON may name"]
fn the_python_file_moves_as_the_library_does_in_any_world_and_with_any_tracker() {
    let desk = Desk::new();
    let actions = ["spot", "velocity", "move"];
    let players = actions.map(|it| {
        trained(
            &desk,
            it,
            &format!("--world farm --dogs 3 --sheep 9 --steps 6e4 --set env.action={it}"),
        )
    });
    let (mut all, mut perfect) = ([0; 3], [0; 3]);
    for seed in 0..60 {
        let random = &mut generator(seed, Purpose::Statistics, &[]);
        let (text, action) = (text_of(&random_keys(random)), [0, 0, 0, 1, 2][seed as usize % 5]);
        desk.write("w.toml", &text);
        desk.run(&format!(
            "export {} --world w.toml --format python --out dog.py",
            actions[action]
        ));
        let sheep = random.random_range(2..20);
        let task =
            Task::with_black(random.random_bool(0.25).then(|| random.random_range(1..sheep)));
        let configuration = Configuration::new(task, random.random_range(1..5), sheep).unwrap();
        let field =
            Field::scattered(&World::parse("random", &text).unwrap(), configuration, random);
        let tracker = [Tracker::Perfect, Tracker::Perfect, Tracker::Haunted, Tracker::Broken]
            [seed as usize % 4];
        let counts = compare(&desk, &players[action], field, tracker, 150);
        println!("{seed}: {counts:?}");
        (0..3).for_each(|at| all[at] += counts[at]);
        (0..3).filter(|_| tracker == Tracker::Perfect).for_each(|at| perfect[at] += counts[at]);
    }
    println!(
        "{} of {} ticks alike; {} of {} as in the simulator",
        all[1], all[0], perfect[2], perfect[0]
    );
    assert!(
        f64::from(all[1]) >= 0.995 * f64::from(all[0])
            && f64::from(perfect[2]) >= 0.995 * f64::from(perfect[0])
    );
}

#[test]
#[ignore = "needs Python with NumPy, which NUMPY_PYTHON may name"]
fn the_python_file_of_a_released_dog_moves_as_that_does() {
    let desk = Desk::new();
    desk.fetch_tree("examples/worlds", "worlds");
    desk.write("map.geojson", crate::paddocks::MAP);
    desk.run("import map.geojson --goal yard --out map.toml");
    desk.write("pond.toml", "base = 'worlds/pond.toml'\nsheep.run_speed = 1");
    desk.write("drones.toml", "base = 'map.toml'\ndogs.flies = true");
    desk.run("train --world robotarium --set env.action=velocity --set env.observation=plain --steps 2e4 --no-comparison --out velocity");
    let place = |name: &str| {
        Some(desk.path(name))
            .filter(|it| it.exists())
            .map_or(name.to_owned(), |it| it.display().to_string())
    };
    for (dog, world, configuration) in [
        ("champion-robotarium", "robotarium", "basic-d3-s5"),
        ("champion-robotarium", "worlds/turtlebot3.toml", "basic-d2-s4"),
        ("champion-robotarium", "worlds/bodies/barn.toml", "basic-d2-s8"),
        ("champion-robotarium", "worlds/bodies/sheepfold.toml", "basic-d2-s15"),
        ("champion-containment", "worlds/bodies/ring.toml", "basic-d2-s6"),
        ("champion-containment", "pond.toml", "advanced-d2-s6-b3"),
        ("champion-kubo", "kubo", "basic-d2-s10"),
        ("champion-kubo", "drones.toml", "basic-d3-s20"),
        ("velocity", "robotarium", "basic-d3-s5"),
    ] {
        desk.run(&format!("export {dog} --world {world} --format python --out dog.py"));
        let random = &mut generator(1, Purpose::Statistics, &[]);
        let field = Field::scattered(
            &World::named(&place(world)).unwrap(),
            configuration.parse().unwrap(),
            random,
        );
        let player =
            sheepdog::dogs::learned(&place(dog)).unwrap().player(dog, Play::default()).unwrap();
        let counts = compare(&desk, &player, field, Tracker::Perfect, 1_500);
        assert!(
            counts.iter().all(|&it| f64::from(it) >= 0.995 * f64::from(counts[0])),
            "{dog} in {world}: {counts:?}"
        );
    }
}
