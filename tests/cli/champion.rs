//! The shipped dog. Other CPUs round differently and play other games, so the bounds leave room.

use serde_json::json;

use crate::Desk;

#[test]
fn the_champion_has_not_got_clearly_worse() {
    let champion =
        &Desk::new().json("eval champion snowball --trials 4 --seed 7 --json")["overall"][0];
    assert_eq!(champion["finish_rate"], 1.0);
    assert!(champion["ratio_to_2013"]["value"].as_f64().unwrap() < 0.67, "{champion}");
}

#[test]
fn the_champion_finishes_layouts_unlike_any_that_it_trained_on() {
    let row =
        |place: fn(f64) -> [f64; 2]| (0..40).map(|at| place(f64::from(at))).collect::<Vec<_>>();
    let flocks = [
        ("corner", row(|at| [100.0 - at % 7.0 * 0.3, 100.0 - at / 20.0])),
        ("in-the-corner", row(|_| [100.0, 0.0])),
        ("middle-fence", row(|at| [50.01, at * 2.5])),
        ("far-fence", row(|at| [100.0, at * 2.5])),
        ("point", row(|_| [75.0, 30.0])),
        ("gate", row(|at| [50.1 + at % 5.0 * 0.3, 48.5 + at / 13.0])),
    ];
    let lines = flocks.iter().flat_map(|(name, sheep)| {
        [1, 5].map(|dogs| json!({ "name": format!("{name}/{dogs}"), "task": "basic", "dogs": dogs, "sheep": sheep }).to_string() + "\n")
    });
    let desk = Desk::new();
    desk.write("odd.jsonl", lines.collect::<String>());
    for suite in [
        "--layouts odd.jsonl",
        "--dogs 1 --sheep 1",
        "--dogs 200 --sheep 3 --trials 1",
        "--dogs 2 --sheep 30 --black 29 --trials 3",
        "--dogs 2 --sheep 30 --black 1 --trials 3",
    ] {
        let results = desk.json(&format!("eval champion --no-baselines --json {suite}"));
        assert_eq!(results["overall"][0]["finish_rate"], 1.0, "{}", results["configurations"]);
    }
}

#[test]
fn a_dog_takes_its_likeliest_action_until_a_game_stalls() {
    use sheepdog_agents::{LearnedDog, Play};
    use sheepdog_env::{Field, Point, Task, World};

    let dog =
        LearnedDog::from_bytes(include_bytes!("../../checkpoints/champion.safetensors")).unwrap();
    let [mut greedy, mut restless] =
        [Play::Greedy, Play::Restless].map(|play| dog.player("dog", play).unwrap().team(0));
    // Nobody's moves are played, so nothing ever changes.
    let sheep = (0..9).map(|at| Point::new(70.0 + f64::from(at % 3), 20.0 + f64::from(at / 3)));
    let field = Field::new(
        &World::default(),
        Task::Basic,
        vec![Point::new(73.0, 20.5)],
        sheep.collect(),
        0,
    )
    .unwrap();
    let differs =
        (0..600).position(|_| greedy.moves(&field).unwrap() != restless.moves(&field).unwrap());
    assert!(differs.is_some_and(|tick| tick >= 60), "{differs:?}");
}

#[test]
fn each_worlds_own_champion_keeps_its_place_beside_its_baseline() {
    for (world, baseline, bound) in [
        ("flock", "snowball", 0.92),
        ("strombom", "strombom2014", 0.92),
        ("lama", "lama2024", 0.92),
        ("farm", "patrol", 0.9),
        ("evacuation", "rescuer", 1.1),
    ] {
        let results = Desk::new()
            .json(&format!("eval champion-{world} {baseline} --trials 6 --seed 7 --json"));
        let champion = &results["overall"][0];
        assert_eq!((&results["world"], &champion["finish_rate"]), (&json!(world), &json!(1.0)));
        assert!(champion["ratio_to_rival"]["value"].as_f64().unwrap() < bound, "{champion}");
    }
}
