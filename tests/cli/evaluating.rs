//! `simulate`, `eval`, `watch` and `bench`.

use serde_json::Value;

use crate::Desk;

#[test]
fn every_trace_of_the_course_simulator_replays_bit_for_bit() {
    let desk = Desk::new();
    desk.fetch("tests/data/traces.jsonl", "traces.jsonl");
    let parse = |text: String| {
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>()
    };
    let (recorded, played) =
        (parse(desk.text("traces.jsonl")), parse(desk.run("simulate traces.jsonl")));
    assert_eq!((recorded.len(), played.len()), (594, 594));
    let bits = |points: &Value| -> Vec<u64> {
        let points: Vec<[f64; 2]> = serde_json::from_value(points.clone()).unwrap();
        points.as_flattened().iter().map(|number| number.to_bits()).collect()
    };
    for (recorded, played) in recorded.iter().zip(&played) {
        assert_eq!(recorded["name"], played["name"]);
        for key in ["final_dogs", "final_sheep"] {
            assert_eq!(bits(&recorded[key]), bits(&played[key]), "{key} of {}", recorded["name"]);
        }
        assert!(recorded.get("goal_tick").is_none_or(|tick| *tick == played["goal_tick"]));
    }
}

#[test]
fn the_csv_lists_dogs_in_the_order_named_whatever_the_threads() {
    let desk = Desk::new();
    let command = "eval tree champion --dogs 2 --sheep 6 --black 3 --trials 2 --sampled";
    assert_eq!(
        desk.run(&format!("{command} --csv 1.csv --threads 1")),
        desk.run(&format!("{command} --csv 2.csv --threads 3"))
    );
    let csv = desk.text("1.csv");
    assert_eq!(csv, desk.text("2.csv"));
    let starts = [
        "trial,player,finished,ticks,score,",
        "advanced-d2-s6-b3/00,tree,true,",
        "advanced-d2-s6-b3/01,tree,true,",
        "advanced-d2-s6-b3/00,champion,true,",
        "advanced-d2-s6-b3/01,champion,true,",
    ];
    assert_eq!(csv.lines().count(), starts.len());
    assert!(csv.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{csv}");
}

#[test]
fn one_dog_or_none_is_shown_beside_the_baselines_within_100_columns() {
    let desk = Desk::new();
    let long_name = "dog".repeat(40);
    desk.fetch("checkpoints/champion.safetensors", &long_name);
    for dog in ["", &long_name] {
        let table = desk.run(&format!("eval {dog} --trials 2 --max-ticks 400"));
        assert!(table.lines().all(|line| line.chars().count() <= 100), "{table}");
        assert!(
            ["strombom", "random", "vs best baseline", "vs 2013", "timeout score"]
                .iter()
                .all(|word| table.contains(word))
        );
        assert_eq!(table.contains("champion"), dog.is_empty());
    }
}

#[test]
fn results_made_elsewhere_are_merged_and_grouped() {
    let desk = Desk::new();
    let suite = "--dogs 1 --sheep 3 --trials 4";
    let played =
        desk.json(&format!("eval --group pair=fetch,tree snowball {suite} --json --csv all.csv"));
    desk.write(
        "theirs.csv",
        desk.text("all.csv").replace("tree", "theirs").replace("fetch", "others"),
    );
    let merged = desk.json(&format!(
        "eval --group pair=others,theirs snowball {suite} --json --merge theirs.csv"
    ));
    assert_eq!(played["overall"], merged["overall"]);
    desk.refuses("eval fetch --merge theirs.csv", "has no result for the trial");
}

#[test]
fn watch_shows_the_game_that_eval_scored() {
    let desk = Desk::new();
    desk.run("eval champion swarm --dogs 2 --sheep 4 --trials 3 --seed 5 --sampled --csv out.csv");
    let said = desk
        .run("watch champion swarm --dogs 2 --sheep 4 --trial 2 --seed 5 --sampled --out out.gif");
    let scored: Vec<_> = desk
        .text("out.csv")
        .lines()
        .filter(|row| row.contains("/02,"))
        .map(str::to_owned)
        .collect();
    assert_eq!(scored.len(), 2);
    for row in scored {
        let cells: Vec<_> = row.split(',').collect();
        assert!(said.contains(&format!("{} finished in {} ticks", cells[1], cells[3])), "{said}");
    }
    assert!(desk.bytes("out.gif").starts_with(b"GIF89a"));
}

#[test]
fn a_replay_of_500_sheep_over_3000_ticks_is_under_10_mb() {
    let desk = Desk::new();
    let said = desk.run("watch random --dogs 30 --sheep 500 --max-ticks 3000");
    assert!(said.contains("after 3000 ticks"), "{said}");
    assert!(desk.bytes("replay.html").len() < 10_000_000);
}

#[test]
fn bench_measures_only_the_parts_asked_for() {
    let figures = Desk::new().json("bench stepping --world kubo --seconds 0.001 --json");
    assert!(figures["stepping"]["observations"].as_f64().unwrap() > 0.0);
    assert!(figures["training"].is_null() && figures["growth"][0].is_null(), "{figures}");
}
