//! No command replaces a file that it did not write, or one of its inputs.

use std::collections::BTreeSet;
use std::fs;

use crate::Desk;
use crate::runs::TRAIN;

const GAME: &str = "--dogs 1 --sheep 2 --max-ticks 40";
const EVAL: &str = "eval fetch --no-baselines --trials 1 GAME";
const FIT: &str = "fit real.csv --world start.toml";

/// A command, the flag that names its output, that flag's value, and the file that it writes there.
const OUTPUTS: &[(&str, &str, &str, &str)] = &[
    (EVAL, "--csv", "out.csv", ""),
    (EVAL, "--tracks", "out.csv", ""),
    (
        "eval fetch --no-baselines --trials 1 GAME --world paddock.toml",
        "--tracks",
        "out.geojson",
        "",
    ),
    (EVAL, "--table", "out.tex", ""),
    (EVAL, "--table", "out.md", ""),
    (EVAL, "--report", "out.html", ""),
    (
        "eval fetch --no-baselines --trials 1 --dogs 1,2 --sheep 2",
        "--figures",
        "out",
        "/ticks-against-dogs-basic-2-sheep.svg",
    ),
    (
        "eval fetch --no-baselines --trials 1 GAME --vary world.dogs.speed=1,2",
        "--csv",
        "out.csv",
        "",
    ),
    ("export champion", "--format onnx --out", "out.onnx", ""),
    ("export champion", "--format safetensors --out", "out.safetensors", ""),
    ("export champion", "--format java --out", "out", "/Player.java"),
    ("export champion-robotarium", "--format python --out", "out.py", ""),
    ("export champion-robotarium", "--format robotarium --out", "out", "/main.py"),
    (FIT, "--out", "out.toml", ""),
    ("fit real.csv --world start.toml --out other.toml", "--report", "out.html", ""),
    ("import map.geojson --goal yard", "--out", "out.toml", ""),
    ("tournament round-robin fetch tree --max-ticks 5", "--out", "out.sexp", ""),
    ("tournament round-robin fetch tree --max-ticks 5", "--report", "out.html", ""),
    ("watch fetch GAME", "--out", "out.html", ""),
    ("watch fetch GAME", "--out", "out.gif", ""),
    ("world trials", "--out", "out.svg", ""),
    ("world strombom", "--out", "out.html", ""),
];

fn furnished() -> Desk {
    let desk = Desk::new();
    desk.fetch("examples/paddock.geojson", "map.geojson");
    desk.run("import map.geojson --goal yard --out paddock.toml");
    desk.write("start.toml", "tick_seconds = 1\nsheep.run_speed = { between = [0.5, 2] }");
    desk.run("eval fetch --no-baselines --dogs 1 --sheep 3 --trials 3 --set world.tick_seconds=1 --tracks real.csv");
    desk
}

#[test]
fn an_output_replaces_only_its_own_unedited_kind_unless_it_is_forced() {
    let desk = furnished();
    for (command, flag, value, inner) in OUTPUTS {
        let (command, file) =
            (format!("{command} {flag} {value}").replace("GAME", GAME), format!("{value}{inner}"));
        desk.run(&command);
        desk.run(&command);
        let edited = [desk.bytes(&file), b"\n(my own words".to_vec()].concat();
        for contents in [&edited[..], b"a day's recordings"] {
            desk.write(&file, contents);
            assert!(!desk.command(&command).output().unwrap().status.success(), "{command}");
            assert!(desk.bytes(&file) == contents, "{command}");
        }
        // A tournament's --force starts it again, and so is for its own results alone.
        if !file.ends_with(".sexp") {
            desk.run(&format!("{command} --force"));
            assert!(desk.bytes(&file) != b"a day's recordings", "{command}");
        }
        fs::remove_file(desk.path(value))
            .or_else(|_| fs::remove_dir_all(desk.path(value)))
            .unwrap();
    }
}

#[test]
fn the_table_has_every_output_flag() {
    let desk = Desk::new();
    let tested = OUTPUTS.iter().map(|(command, flag, ..)| {
        (command.split(' ').next().unwrap(), flag.rsplit(' ').next().unwrap())
    });
    // Runs have a test of their own, and `watch` reads its tracks.
    let tested: BTreeSet<_> =
        tested.chain([("train", "--out"), ("sweep", "--out"), ("watch", "--tracks")]).collect();
    let help = desk.run("--help");
    let commands = help
        .lines()
        .skip_while(|it| *it != "Commands:")
        .skip(1)
        .map_while(|it| it.split_whitespace().next());
    let mut found = 0;
    for command in commands.filter(|it| *it != "help") {
        let help = desk.run(&format!("{command} --help"));
        for flag in ["--out", "--csv", "--tracks", "--table", "--report", "--figures"] {
            if help.lines().any(|line| line.split_whitespace().take(2).any(|it| it == flag)) {
                assert!(tested.contains(&(command, flag)), "{command} {flag}");
                found += 1;
            }
        }
    }
    assert_eq!(found, tested.len());
}

#[test]
fn one_kind_of_output_does_not_replace_another() {
    let desk = furnished();
    desk.refuses(&format!("{EVAL} --csv real.csv").replace("GAME", GAME), "would be lost");
    desk.refuses(&format!("{FIT} --out paddock.toml"), "would be lost");
}

#[test]
fn not_even_force_replaces_an_input() {
    let desk = furnished();
    desk.write("base.toml", desk.bytes("start.toml"));
    desk.write("st.toml", "base = 'base.toml'");
    desk.fetch("checkpoints/champion.safetensors", "dog.safetensors");
    for (command, input) in [
        ("import map.geojson --goal yard --base st.toml --out", "base.toml"),
        ("import map.geojson --goal yard --base st.toml --out", "st.toml"),
        ("fit real.csv --world st.toml --out", "base.toml"),
        ("fit real.csv --world st.toml --out", "st.toml"),
        ("export dog.safetensors --format safetensors --out", "dog.safetensors"),
    ] {
        let before = desk.bytes(input);
        desk.refuses(&format!("{command} {input} --force"), "is read by this command");
        assert!(desk.bytes(input) == before);
    }
}

#[test]
fn a_run_replaces_no_file_of_the_users() {
    let desk = Desk::new();
    for (command, folder) in [
        (TRAIN, "run"),
        ("sweep --config tiny.toml --seeds 1 --dogs 1 --sheep 1 --trials 1", "sweep/base/seed-0"),
    ] {
        fs::create_dir_all(desk.path(folder)).unwrap();
        let (file, out) = (format!("{folder}/config.toml"), folder.split('/').next().unwrap());
        desk.write(&file, "# mine");
        assert!(
            !desk
                .command(&format!("{command} --steps 500 --out {out}"))
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_eq!(desk.text(&file), "# mine");
    }
    desk.run(&format!("{TRAIN} --steps 500 --out own"));
    desk.refuses("train --config own/config.toml --out own --force", "is read by this command");
    let edited = desk.text("own/config.toml") + "# mine\n";
    desk.write("own/config.toml", &edited);
    desk.run("train --out own --resume --steps 1000 --no-comparison");
    assert_eq!(desk.text("own/config.edited-1.toml"), edited);
}
