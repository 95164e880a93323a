//! Flawed dogs on the command line.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::Desk;
use crate::runs::TRAIN;

#[test]
fn vary_gives_each_value_the_results_of_its_own_eval() {
    let (desk, eval) = (Desk::new(), "eval tree team:tree,swarm --dogs 2 --sheep 6 --trials 3");
    let varied = desk.json(&format!("{eval} --vary world.dogs.sight=20,inf --json --csv all.csv"));
    for (at, value) in ["20", "inf"].into_iter().enumerate() {
        let alone = desk.json(&format!("{eval} --set world.dogs.sight={value} --json"));
        assert_eq!(varied["values"][at]["comparison"], alone);
        let ticks = |figure: &Value| figure["value"].as_f64().unwrap().round();
        assert_eq!(
            ticks(&varied["values"][at]["ticks"][1]),
            ticks(&alone["configurations"][0]["methods"][1]["ticks"])
        );
    }
    assert_eq!(desk.text("all.csv").matches(" at world.dogs.sight=inf,").count(), 6);
    assert!(
        desk.run(&format!("{eval} --vary world.field.size=[100,100],[120,100]"))
            .contains("[120,100]")
    );
    desk.refuses(&format!("{eval} --vary world.dogs.nose=1,2"), "did you mean `dogs.noise`");
    desk.refuses(&format!("{eval} --vary world.dogs.noise=1,1"), "given twice");
    desk.refuses("eval team:tree,", "write it like team:champion,fetch");
}

#[test]
fn training_with_beliefs_resumes_bit_for_bit_on_any_threads() {
    let (desk, train) =
        (Desk::new(), format!("{TRAIN} --world farm --dogs 3 --sheep 8 --set ppo.hold=1"));
    desk.run(&format!("{train} --steps 6000 --out whole --threads 1"));
    desk.run(&format!("{train} --steps 3000 --out parts"));
    desk.run("train --resume --out parts --steps 6000 --no-comparison");
    assert!(desk.bytes("whole/latest.safetensors") == desk.bytes("parts/latest.safetensors"));
    assert!(desk.run("info whole").contains("observation   v5"));
}

#[test]
fn a_dog_widened_to_a_later_observation_starts_as_it_was() {
    let desk = Desk::new();
    desk.run("train --init champion-flock --set env.observation=v3 --set ppo.learning_rate=0 --steps 1 --dogs 1 --sheep 2 \
              --set run.evaluation_trials=1 --set env.rows=4 --out wide --no-comparison");
    let both = desk
        .json("eval champion-flock wide/latest.safetensors --dogs 1 --sheep 4 --trials 3 --json");
    let ticks =
        |at: usize| both["configurations"][0]["methods"][at]["ticks"]["value"].as_f64().unwrap();
    assert!((ticks(0) / ticks(1) - 1.0).abs() < 0.03, "{} {}", ticks(0), ticks(1));
}

#[test]
fn play_takes_a_trackers_lines_and_outlives_bad_ones() {
    let view = |dog: Value, sheep: Value| {
        json!({ "type": "view", "tick": 0, "dogs": [dog], "sheep": sheep }).to_string()
    };
    let (dog, far, near) = (json!([80, 20]), json!([60, 100.4]), json!([81, 19]));
    let lines = [
        view(dog.clone(), json!([])),
        json!({ "type": "start", "protocol": 1, "id": 1, "dogs": 1, "sheep": 2, "task": "basic" })
            .to_string(),
        view(dog.clone(), json!([far, [900, 19]])),
        "woof".to_owned(),
        view(dog.clone(), json!([far, near])),
        view(Value::Null, json!([far, near])),
        view(dog.clone(), json!([far, near, near])),
        view(dog.clone(), json!([null, near])),
        view(dog, json!([near])),
        view(json!([100.2, -0.1]), json!([])),
    ];
    let desk = Desk::new();
    let mut play = desk
        .command("play snowball")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    play.stdin.take().unwrap().write_all(lines.join("\n").as_bytes()).unwrap();
    let output = play.wait_with_output().unwrap();
    let replies: Vec<Value> =
        String::from_utf8(output.stdout).unwrap().lines().map(|it| it.parse().unwrap()).collect();
    assert!(output.status.success() && replies.len() == lines.len());
    for (at, cause) in
        [(0, "before any start"), (2, "far outside"), (3, "JSON"), (5, "own position")]
    {
        assert!(replies[at]["error"].as_str().unwrap().contains(cause), "{}", replies[at]);
    }
    // A short list is matched to the sheep by position, as if it had its null.
    assert!(
        replies[4]["move"].is_array()
            && replies[6]["move"].is_array()
            && replies[7] == replies[8]
            && replies[9]["move"].is_array()
    );
}
