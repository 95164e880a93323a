//! An output says only what is so.

use std::fs;

use crate::Desk;

const EVAL: &str = "eval fetch --no-baselines --dogs 1 --sheep 3 --trials 2";

#[test]
fn onnx_metadata_gives_the_dogs_own_choices() {
    let desk = Desk::new();
    desk.fetch("tests/data/release-3/velocity.safetensors", "velocity");
    let metadata = |dog: &str| {
        desk.run(&format!("export {dog} --format onnx --out dog.onnx"));
        String::from_utf8_lossy(&desk.bytes("dog.onnx")).into_owned()
    };
    assert!(metadata("champion").contains("[0.7, 0.25, 1.4,"));
    assert!(metadata("champion-robotarium").contains("[0.7, 0.9, 1.15,"));
    let velocity = metadata("velocity");
    assert!(velocity.contains("parts of the dog's speed") && !velocity.contains("straight behind"));
}

#[test]
fn a_flock_that_was_never_gathered_has_no_time_and_no_best_dog() {
    let desk = Desk::new();
    let results =
        desk.json(&format!("{EVAL} --world robotarium --max-ticks 5 --json --table t.tex"));
    assert!(results["configurations"][0]["methods"][0]["gathered"].is_null());
    assert!(!desk.text("t.tex").contains("textbf") && !desk.text("t.tex").contains("Raise"));
}

#[test]
fn flat_batteries_are_named_and_the_tick_limit_is_not_blamed() {
    let said = Desk::new().run(&format!("{EVAL} --set world.dogs.battery=5 --max-ticks 300"));
    assert!(said.contains("batteries") && !said.contains("Raise the tick limit"), "{said}");
}

#[test]
fn long_names_stay_apart_and_a_table_needs_no_package() {
    let (desk, tail) = (Desk::new(), "_with_the_very_same_long_ending_as_the_other");
    let said = desk.run(&format!("{EVAL} αή{tail}=tree b{tail}=swarm --table t.tex"));
    assert!(said.contains('α') && said.contains("b…"), "{said}");
    assert!(desk.text("t.tex").contains("$\\alpha$$\\acute\\eta$"));
    assert!(!desk.text("t.tex").contains(['α', 'ή']));
}

#[test]
fn figures_have_no_hash_no_impossible_mark_and_a_colour_for_each_dog() {
    let desk = Desk::new();
    desk.write("lab.toml", "base = 'robotarium'\nmax_ticks = 1500\ngoal.hold = 200");
    let dogs = Vec::from_iter((0..10).map(|it| format!("dog{it}=tree"))).join(" ");
    desk.run(&format!("eval {dogs} --no-baselines --world lab.toml --dogs 1,3 --sheep 2 --trials 2 --figures plots"));
    for file in fs::read_dir(desk.path("plots")).unwrap() {
        let figure = fs::read_to_string(file.unwrap().path()).unwrap();
        assert!(
            figure.contains(" in lab<") && !figure.contains(">110<") && !figure.contains(">-"),
            "{figure}"
        );
        let colours =
            figure.split("stroke='#").map(|it| &it[..6]).collect::<std::collections::BTreeSet<_>>();
        assert!(colours.len() > 11, "{colours:?}");
    }
}

#[test]
fn a_place_that_a_lot_gave_says_so() {
    let places = |dogs: &str| {
        let said = Desk::new().run(&format!("tournament round-robin {dogs} --max-ticks 400"));
        said.split_once("Final classification").unwrap().1.to_owned()
    };
    assert!(places("a=fetch b=fetch").contains("1 (lot)"));
    assert!(!places("tree random").contains("(lot)"));
}
