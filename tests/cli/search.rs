//! `search:DOG`.

use crate::Desk;

const SMALL: &str = "--dogs 2 --sheep 10 --trials 4 --seed 7 --no-baselines";

#[test]
fn a_search_beats_its_network_which_has_a_timed_row_of_its_own() {
    let results = Desk::new().json(&format!("eval search:16:champion {SMALL} --json"));
    let [search, network] = [0, 1].map(|row| &results["overall"][row]);
    assert_eq!(
        (&search["name"], &network["name"]),
        (&"search:16:champion".into(), &"champion".into())
    );
    assert!(network["ratio_to_rival"]["value"].as_f64().unwrap() > 1.03, "{network}");
    assert!(search["ms_per_tick"].is_f64() && network["ms_per_tick"].is_f64());
    assert_eq!(results["configurations"][0]["methods"][0]["illegal_moves"], 0);
}

#[test]
fn threads_change_no_search() {
    let desk = Desk::new();
    for threads in [1, 3] {
        desk.run(&format!(
            "eval search:4:champion {SMALL} --threads {threads} --csv {threads}.csv"
        ));
    }
    assert_eq!(desk.text("1.csv"), desk.text("3.csv"));
}

#[test]
fn a_search_that_cannot_be_done_is_refused_with_the_reason() {
    let desk = Desk::new();
    desk.refuses(
        "eval search:champion-farm --trials 1 --no-baselines",
        "dogs see different things",
    );
    desk.refuses("eval search:fetch", "has no network");
    desk.refuses("eval search:1:champion", "4 to 4096 games");
    desk.refuses("eval search:search:champion", "name the network alone");
    desk.refuses("export search:champion --format onnx --out dog.onnx", "name the network alone");
}
