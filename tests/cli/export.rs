//! Exported dogs, played by independent runtimes. `.ci/run` runs those that need one.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use sheepdog_agents::{LearnedDog, Play};
use sheepdog_env::*;

use crate::Desk;

const HOSTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hosts");
/// Holds the stand-ins for the course simulator's classes.
const SIMULATOR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/agents/src/outside/java");
/// Dogs, sheep and black sheep.
const GAMES: [(usize, usize, Option<usize>); 6] = [
    (1, 30, None),
    (1, 40, Some(12)),
    (3, 120, None),
    (4, 60, Some(30)),
    (12, 20, Some(4)),
    (32, 500, None),
];

/// A process that answers numbers with numbers.
struct Host(Child);

impl Host {
    fn start(command: &mut Command) -> Self {
        Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    fn ask(&mut self, question: impl Iterator<Item = f64>, answers: usize) -> Vec<f64> {
        let bytes: Vec<_> = question.flat_map(f64::to_be_bytes).collect();
        self.0.stdin.as_mut().unwrap().write_all(&bytes).unwrap();
        let mut bytes = vec![0; 8 * answers];
        self.0.stdout.as_mut().unwrap().read_exact(&mut bytes).unwrap();
        bytes.as_chunks().0.iter().copied().map(f64::from_be_bytes).collect()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}

/// The champion, and a barely trained dog of raw moves, whose games are cut short.
fn dogs(desk: &Desk) -> [(&'static str, ActionKind, u32); 2] {
    desk.fetch("checkpoints/champion.safetensors", "spots");
    desk.run("train --config tiny.toml --set env.observation=v1 --set env.action=move --set network.critic_view=global --out moves --no-comparison");
    [("spots", ActionKind::Spot, 5_000), ("moves", ActionKind::Move, 20)]
}

/// Lets `export` play whole games while Rust is shown the same fields, and compares their moves.
fn check_agreement(
    desk: &Desk,
    dog: &str,
    max_ticks: u32,
    mut export: impl FnMut(&Field) -> Vec<Point>,
) {
    let player = LearnedDog::load(desk.path(dog)).unwrap().player(dog, Play::Greedy).unwrap();
    let (mut decisions, mut differences) = (0, 0);
    for (dogs, sheep, black) in GAMES {
        let configuration = Configuration::new(Task::with_black(black), dogs, sheep).unwrap();
        let mut field = Field::scattered(
            &World::default(),
            configuration,
            &mut generator(0, Purpose::Play, &[]),
        );
        let mut team = player.team(0);
        while !field.is_solved() && field.tick() < max_ticks {
            let moves = export(&field);
            let pairs = moves.iter().zip(team.moves(&field).unwrap());
            differences += pairs.filter(|(theirs, ours)| theirs.distance(**ours) > 1e-4).count();
            decisions += dogs;
            assert_eq!(field.step(&moves).unwrap(), 0);
        }
        assert!(field.is_solved() || dog == "moves");
    }
    println!("{dog}: {differences} of {decisions} moves differ");
    assert!(differences * 1000 <= decisions && (decisions >= 10_000 || dog == "moves"));
}

#[test]
#[ignore = "needs a JDK"]
fn the_java_player_moves_as_rust_does() {
    let desk = Desk::new();
    for (dog, _, max_ticks) in dogs(&desk) {
        desk.run(&format!("export {dog} --format java --out player/sheepdog/rex"));
        let sources: Vec<_> = std::fs::read_dir(desk.path("player/sheepdog/rex"))
            .unwrap()
            .map(|file| file.unwrap().path())
            .collect();
        let compile = |to: &str, sources: &[std::path::PathBuf]| {
            let mut javac = Command::new("javac");
            javac.args(["--release", "8", "-encoding", "ascii", "-sourcepath", SIMULATOR, "-d"]);
            assert!(javac.arg(desk.path(to)).args(sources).status().unwrap().success());
        };
        compile("host", &[format!("{HOSTS}/Host.java").into()]);
        compile("classes", &sources);

        let mut host = Host::start(
            Command::new("java")
                .current_dir(desk.path(""))
                .args(["-cp", "host", "Host", "classes"]),
        );
        let mut seconds = Vec::new();
        check_agreement(&desk, dog, max_ticks, |field| {
            let (dogs, sheep) = (field.dogs(), field.sheep());
            let black = if field.task() == Task::Basic {
                -1.0
            } else {
                field.configuration().sheep_to_move() as f64
            };
            let header = [field.tick().into(), black, dogs.len() as f64, sheep.len() as f64];
            let positions = dogs.iter().chain(sheep).flat_map(|at| [at.x, at.y]);
            let answers = host.ask(header.into_iter().chain(positions), 3 * dogs.len());
            seconds
                .extend(answers.chunks(3).map(|answer| answer[2]).filter(|_| sheep.len() == 500));
            answers.chunks(3).map(|answer| Point::new(answer[0], answer[1])).collect()
        });
        println!(
            "{:.2} ms a move with 500 sheep",
            1e3 * seconds.iter().sum::<f64>() / seconds.len() as f64
        );
    }
}

#[test]
#[ignore = "needs Python with onnx and onnxruntime"]
fn onnxruntime_moves_as_rust_does() {
    let desk = Desk::new();
    for (dog, kind, max_ticks) in dogs(&desk) {
        desk.run(&format!("export {dog} --format onnx --out dog.onnx"));
        let mut host = Host::start(
            Command::new("python3").arg(format!("{HOSTS}/onnx_host.py")).arg(desk.path("dog.onnx")),
        );
        let (mut scene, mut viewpoints) = (Scene::default(), Vec::new());
        let (width, parts) = (
            RowShape::new(&*built_in_observation("v1").unwrap(), false).width(),
            if kind == ActionKind::Spot { 3 } else { 2 },
        );
        check_agreement(&desk, dog, max_ticks, |field| {
            let dogs = field.dogs().len();
            if field.tick() == 0 {
                viewpoints = (0..dogs).map(Viewpoint::new).collect();
            }
            scene.survey(field);
            let mut rows = vec![0.0; dogs * width];
            for (viewpoint, row) in viewpoints.iter_mut().zip(rows.chunks_mut(width)) {
                viewpoint.observe(field, &scene, &*built_in_observation("v1").unwrap(), row);
            }
            let answers = host.ask(
                [dogs as f64].into_iter().chain(rows.into_iter().map(f64::from)),
                parts * dogs,
            );
            let actions = answers.chunks(parts).map(|answer| match *answer {
                [dx, dy] => Action::Move { dx: dx as f32, dy: dy as f32 },
                _ => Action::spot([answer[0] as u8, answer[1] as u8, answer[2] as u8]),
            });
            viewpoints
                .iter_mut()
                .zip(actions)
                .map(|(viewpoint, action)| viewpoint.act(field, action).unwrap())
                .collect()
        });
    }
}

#[test]
fn a_runs_dog_is_exported_as_it_is_and_bad_targets_are_refused() {
    let desk = Desk::new();
    desk.run(
        "train --config tiny.toml --set env.observation=v1 --steps 500 --out run --no-comparison",
    );
    desk.run("export run --format safetensors --out dog.safetensors");
    assert!(desk.bytes("dog.safetensors") == desk.bytes("run/best.safetensors"));

    desk.refuses("export snowball --format onnx --out dog.onnx", "has no network");
    for name in ["my-dog", "class", "sim", "9lives", "a;b"] {
        desk.refuses(
            &format!("export run --format java --out {name}"),
            "cannot name the player's Java package",
        );
    }
    desk.run("export run --format java --out rex");
    desk.run("export champion --format java --out rex");
    desk.write("rex/Player.java", "// my own");
    desk.refuses("export run --format java --out rex", "Player.java is not a Java export");
}
