//! Whole tournaments.

use std::process::Stdio;

use crate::Desk;

const EIGHT: &str = "champion sweep swarm fetch tree snowball planner strombom";

#[test]
fn the_example_plays_to_the_same_end_whatever_the_threads_and_however_it_is_stopped() {
    let desk = Desk::new();
    desk.fetch("examples/cup.sexp", "cup.sexp");
    let shown = desk.run(&format!("tournament cup.sexp {EIGHT} --seed 4"));
    let classification = shown.split("Final classification").nth(1).unwrap();
    assert!(EIGHT.split(' ').all(|dog| classification.contains(dog)), "{shown}");
    assert!(shown.contains("├─ SemiFinalA") && shown.contains("schedule 25/08 13:15"), "{shown}");

    let again = format!("tournament cup.sexp {EIGHT} --seed 4 --threads 1 --out again");
    let mut stopped =
        desk.command(&again).stderr(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
    while !desk.path("again").exists() || desk.text("again").matches("(Result").count() < 3 {
        assert!(stopped.try_wait().unwrap().is_none_or(|status| status.success()));
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    stopped.kill().unwrap();
    stopped.wait().unwrap();
    desk.run(&again);
    assert_eq!(desk.text("again"), desk.text("cup-results.sexp"));
}

#[test]
fn results_are_kept_until_they_are_given_up() {
    let (desk, league) =
        (Desk::new(), "tournament round-robin fetch twin=fetch snowball --max-ticks 400");
    assert!(desk.run(league).contains("fetch 0:0 twin"));
    let file = "round-robin-results.sexp";
    desk.write(file, desk.text(file).replace("(Result 0 0)", "(Result 77 0)"));
    assert!(desk.run(league).contains("fetch 77:0 twin"));

    desk.refuses(&format!("{league} --seed 1"), "use the same options");
    desk.refuses(&format!("{league} tree"), "is for 3 dogs");
    desk.refuses(&league.replace("snowball", "tree"), "the team snowball is not among");
    desk.refuses(&format!("{league} --out tiny.toml --force"), "would be lost");
    desk.refuses("tournament round-robin fetch fetch", "named twice");
    assert!(desk.run(&format!("{league} --force")).contains("fetch 0:0 twin"));
}

#[test]
fn a_suite_gives_the_games_their_configurations() {
    let (desk, league) = (Desk::new(), "tournament round-robin a=random b=fetch --max-ticks 200");
    let goals = |options: &str| {
        let shown = desk.run(&format!("{league} {options}"));
        let score = shown.split_whitespace().find(|word| word.contains(':'));
        let (first, second) = score.unwrap().split_once(':').unwrap();
        first.parse::<u32>().unwrap() + second.parse::<u32>().unwrap()
    };
    // The `quick` suite has 12 layouts in a game, and `course` 32.
    assert!(goals("") <= 12);
    desk.refuses(&format!("{league} --suite course"), "use the same options");
    assert!(goals("--suite course --force") > 12);
    desk.refuses(&format!("{league} --suite paper --force"), "no suite `paper`");
}
