//! Games that cannot be played, settings that are swapped without a word, and figures that mislead.

use serde_json::{Value, json};

use crate::Desk;

const LANE: &str =
    "goal.region = { rectangle = [0, 0, 15, 40] }\ndogs.start = { line = [2, 0, 2, 40] }\n";

fn desk_with(world: &str) -> Desk {
    let desk = Desk::new();
    desk.write("w.toml", world);
    desk
}

fn finish_rate(desk: &Desk, words: &str) -> Value {
    desk.json(&format!("eval {words} --no-baselines --world w.toml --json"))["overall"][0]["finish_rate"].take()
}

fn ticks(desk: &Desk, words: &str) -> Vec<String> {
    desk.command("eval --no-baselines --csv out.csv").args(words.split('|')).output().unwrap();
    let rows = desk.text("out.csv");
    std::fs::remove_file(desk.path("out.csv")).unwrap();
    rows.lines().skip(1).map(|row| row.split(',').nth(3).unwrap().to_owned()).collect()
}

#[test]
fn no_sheep_starts_in_a_pocket_and_a_layout_with_one_there_is_refused() {
    let desk = desk_with("field.obstacles = [{ circle = [90, 90, 10] }]");
    assert_eq!(finish_rate(&desk, "fetch --dogs 10 --sheep 100 --trials 12 --max-ticks 3000"), 1.0);
    desk.write("l.jsonl", r#"{"name":"a","task":"basic","dogs":1,"sheep":[[60,5],[99.5,99.5]]}"#);
    desk.refuses(
        "eval fetch --world w.toml --layouts l.jsonl",
        "sheep 2 at (99.5, 99.5) is shut off",
    );
}

#[test]
fn no_game_is_won_before_it_begins() {
    let desk = desk_with(
        "field.fences = []\ngoal = { region = { circle = [75, 50, 15] }, rule = 'centre' }",
    );
    assert!(
        ticks(&desk, "tree|--world|w.toml|--dogs|1|--sheep|5").iter().all(|ticks| ticks != "0")
    );
    for command in ["eval tree --world w.toml", "train --world w.toml --steps 1", "world w.toml"] {
        desk.refuses(command, "are won before they begin");
    }
}

#[test]
fn fences_may_overlap_and_a_world_may_lie_anywhere() {
    let fences =
        "[{ from = [15, 0], to = [15, 40], gate = 5 }, { from = [15, 10], to = [15, 20.5] }]";
    let desk = desk_with(&format!(
        "{LANE}field = {{ size = [60, 40], fences = {fences} }}\nsheep.start = {{ rectangle = [30, 0, 60, 40] }}"
    ));
    assert_eq!(finish_rate(&desk, "fetch --dogs 1 --sheep 5"), 1.0);
    let around = |radius| format!("{{ circle = [500000, 4649776, {radius}] }}");
    let desk = desk_with(&format!(
        "base = 'lama'\ngoal.region = {}\nsheep.start = {1}\ndogs.start = {1}",
        around(10),
        around(50)
    ));
    assert_eq!(finish_rate(&desk, "champion-lama --dogs 2 --sheep 5 --trials 3"), 1.0);
}

#[test]
fn no_position_is_too_large_for_an_answer() {
    let desk = desk_with(&format!(
        "{LANE}field = {{ size = [90000, 40], fences = [] }}\nsheep.start = {{ rectangle = [30, 0, 90000, 40] }}"
    ));
    desk.run(
        "eval champion champion-farm search:champion --world w.toml --trials 1 --max-ticks 20",
    );
    desk.run("train --config tiny.toml --world w.toml --steps 500 --no-comparison --set world.max_ticks=50");
    desk.run("watch champion-lama --set world.dogs.speed=1e9 --set world.sheep.variance=1e9 --max-ticks 50 --out far.gif");
    for (far, is_played) in
        [(1e6, true), (1e7, true), (1e20, false), (1e300, false), (f64::MAX, false)]
    {
        let sheep = json!([[20, 20], [far, 5]]);
        desk.write(
            "l.jsonl",
            json!({ "name": "a", "task": "basic", "dogs": 1, "sheep": sheep }).to_string(),
        );
        for command in
            ["eval champion-lama --baselines", "watch --out far.gif", "watch --out far.html"]
        {
            let words = format!("{command} --world lama --layouts l.jsonl --max-ticks 20");
            if is_played {
                drop(desk.run(&words))
            } else {
                desk.refuses(&words, "units from the goal")
            }
        }
        let start = json!({ "type": "start", "protocol": 2, "id": 1, "dogs": 1, "sheep": 2, "task": "basic", "world": { "base": "lama" } });
        desk.write(
            "in",
            format!(
                "{start}\n{}\n",
                json!({ "type": "view", "tick": 0, "dogs": [[0, -far]], "sheep": sheep })
            ),
        );
        let played = desk
            .command("play champion-lama")
            .stdin(std::fs::File::open(desk.path("in")).unwrap())
            .output()
            .unwrap();
        let said = String::from_utf8(played.stdout).unwrap();
        assert!(
            played.status.success()
                && said.contains(if is_played { "\"move\":[" } else { "error" }),
            "{far}: {said}"
        );
    }
}

#[test]
fn silence_is_no_sign_where_nobody_cries() {
    let desk = desk_with("minds.buried = 0.2");
    assert_eq!(finish_rate(&desk, "rescuer --dogs 3 --sheep 10 --trials 5"), 1.0);
}

#[test]
fn a_run_gets_the_one_observation_unless_its_first_dog_has_another() {
    let desk = desk_with("dogs.failure = 0.01");
    for (options, wanted) in [
        ("--world w.toml", "v5"),
        ("--world robotarium", "v5"),
        ("--set mix.0.vary=['dogs.sight=20']", "v5"),
        ("--init champion-farm --world flock", "v3"),
        ("--init champion --world evacuation", "v1"),
    ] {
        let config = desk.run(&format!("train --print-config {options}"));
        assert!(config.contains(&format!("observation = \"{wanted}\"")), "{options}");
    }
    desk.run("train --init champion --world evacuation --set env.observation=v4 --steps 1 --set run.evaluation_trials=1 --no-comparison --out run");
    assert!(desk.run("info run").contains("spot, version 2"));
}

#[test]
fn a_run_is_measured_against_a_baseline_that_does_well() {
    let desk = desk_with("sheep.model = 'brownian'");
    let said = desk.run("train --config tiny.toml --world w.toml --steps 500 --no-comparison");
    assert!(
        said.contains("The dog") && said.contains("Train for longer") && !said.contains("lama2024"),
        "{said}"
    );
}

#[test]
fn the_arms_of_a_sweep_differ_only_in_its_grid() {
    let desk = Desk::new();
    desk.run("sweep --grid world.dogs.speed=2,3 --seeds 1 --steps 1 --dogs 1 --sheep 1 --trials 1");
    let [slow, fast] = [2, 3]
        .map(|speed| desk.text(&format!("runs/sweep/world.dogs.speed={speed}/seed-0/config.toml")));
    assert!(fast.starts_with(&slow) && fast.contains("speed = 3"), "{slow}\n{fast}");
}

#[test]
fn a_change_that_reaches_no_dog_names_the_key_to_use() {
    let desk = Desk::new();
    for command in [
        "eval patrol --vary world.dogs.speed=0.5,2,4",
        "eval patrol --set world.dogs.speed=4",
        "watch patrol --set world.dogs.speed=4",
        "train --steps 1 --set world.dogs.speed=4",
        "sweep --steps 1 --grid world.dogs.speed=1,4",
    ] {
        desk.refuses(
            &format!("{command} --world farm --dogs 2 --sheep 10"),
            "world.dogs.kinds.0.speed",
        );
    }
    desk.refuses(
        "eval patrol --world farm --dogs 2 --sheep 10 --set world.dogs.kinds.2.sight=5",
        "none of that kind",
    );
}

#[test]
fn timeouts_alone_give_no_ratio() {
    let results =
        desk_with("max_ticks = 20").json("eval champion --world w.toml --trials 2 --json");
    let champion = &results["overall"][0];
    assert_eq!(
        (&champion["ratio_to_rival"], &champion["ratio_to_2013"]),
        (&Value::Null, &Value::Null)
    );
    assert_eq!(results["world"], "trials");
}

#[test]
fn each_seed_gives_a_layout_other_noise() {
    let desk = Desk::new();
    let line = |name, seed| json!({ "name": name, "task": "basic", "dogs": [[0, 0]], "sheep": [[20, 20], [-20, 9]], "seed": seed });
    desk.write("l.jsonl", format!("{}\n{}", line("a", None), line("b", Some(4))));
    let of = |seed| ticks(&desk, &format!("lama2024|--world|lama|--layouts|l.jsonl|--seed|{seed}"));
    let [first, second, again] = [0, 1, 1].map(of);
    assert!(first[0] != second[0] && first[1] != second[1] && second == again);
}

#[test]
fn a_scripted_foul_is_counted() {
    let desk = Desk::new();
    let moves = json!([[[9, 5]], [[1, 5]], [[1e308, 0]]]);
    desk.write("s.jsonl", json!({ "name": "a", "task": "basic", "dogs": [[0, 5]], "sheep": [[70, 5]], "moves": moves }).to_string());
    assert_eq!(desk.json("simulate s.jsonl")["illegal_moves"], 2);
}

#[cfg(unix)]
#[test]
fn a_dog_plays_alike_through_the_protocol_in_every_world() {
    let desk = Desk::new();
    for (dog, world) in [
        ("champion-lama", "lama"),
        ("champion-farm", "trials"),
        ("champion-evacuation", "strombom"),
        ("patrol", "lama"),
    ] {
        let of = |dog: &str| {
            ticks(
                &desk,
                &format!("{dog}|--world|{world}|--dogs|2|--sheep|5|--trials|2|--max-ticks|3000"),
            )
        };
        assert_eq!(
            of(&format!("exec:'{}' play {dog}", crate::binary())),
            of(dog),
            "{dog} in {world}"
        );
    }
}

#[test]
fn a_base_may_be_a_file_but_not_in_a_circle() {
    let desk = desk_with("base = 'lama'\ndogs.speed = 0.5");
    std::fs::create_dir(desk.path("more")).unwrap();
    desk.write("more/a.toml", "base = '../w.toml'\ndogs.sight = 9");
    let world = desk.run("world more/a.toml");
    assert!(["speed = 0.5", "sight = 9", "brownian\""].iter().all(|line| world.contains(line)));
    desk.write("w.toml", "base = 'more/a.toml'");
    desk.refuses("world w.toml", "in a circle");
}

#[test]
fn an_exported_model_speaks_of_units() {
    let desk = Desk::new();
    desk.run("export champion-lama --format onnx --out dog.onnx");
    assert!(!String::from_utf8_lossy(&desk.bytes("dog.onnx")).contains("metres"));
}
