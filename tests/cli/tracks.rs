//! Collars' files on the command line.

use crate::Desk;

#[test]
fn milliseconds_and_a_clock_that_passes_midnight_last_as_long_as_the_drive() {
    let desk = Desk::new();
    for file in ["epoch-ms.csv", "midnight-clock.csv"] {
        desk.fetch_case(file);
        let said = desk.run(&format!("watch --tracks {file}"));
        assert!(
            said.contains("Read 4 trials, 48 s in all.") && said.contains("a fix every 0.5 s"),
            "{said}"
        );
    }
}

#[test]
fn options_give_the_roles_and_the_trials_that_a_file_lacks() {
    let desk = Desk::new();
    desk.fetch("tests/data/release-3/fit-start.toml", "start.toml");
    desk.fetch("tests/data/release-3/tracks.csv", "clean.csv");
    let bare = desk.text("clean.csv").replace("trial,seconds,role,id", "muster,seconds,id");
    desk.write("bare.csv", bare.replace(",dog,", ",Fly").replace(",sheep,", ",E"));
    let fit = |words: &str| format!("fit {words} --world start.toml --out fitted.toml");
    desk.refuses(&fit("bare.csv"), "--dog ID");
    desk.refuses(&fit("bare.csv --dog fly1"), "--column trial=muster");
    let said = desk.run(&fit("bare.csv --dog fly1 --column trial=muster"));
    assert!(said.starts_with("These sheep move like the real ones."), "{said}");
    assert_eq!(said, desk.run(&fit("clean.csv")));
}
