//! A user's mistake gives one message that names its cause.

use crate::Desk;

#[test]
fn impossible_configurations() {
    let desk = Desk::new();
    for command in ["eval fetch", "train", "watch"] {
        desk.refuses(&format!("{command} --dogs 0 --sheep 5"), "1 to 1000 dogs, not 0");
        desk.refuses(
            &format!("{command} --dogs 1 --sheep 5 --black 6"),
            "6 black sheep are more than the 5",
        );
    }
    desk.refuses("eval fetch --trials 99999999999", "trials");
    desk.refuses("train --set ppo.clop=1", "did you mean `ppo.clip`");
    assert!(!desk.path("runs").exists());
}

#[test]
fn a_sheep_outside_the_field() {
    let desk = Desk::new();
    desk.write("in.jsonl", r#"{"name":"a","task":"basic","dogs":1,"sheep":[[101,5]]}"#);
    desk.refuses(
        "eval fetch --layouts in.jsonl",
        "in.jsonl, line 1: key `sheep`: sheep 1 at (101.0, 5.0) is outside",
    );
    desk.write(
        "in.jsonl",
        r#"{"name":"a","task":"basic","dogs":[[1,1]],"sheep":[[5,-5]],"moves":[]}"#,
    );
    desk.refuses("simulate in.jsonl", "outside the field");
}

#[test]
fn a_missing_or_cut_off_dog_file() {
    let desk = Desk::new();
    desk.refuses(
        "eval nowhere.safetensors",
        "there is no dog file or run folder \"nowhere.safetensors\"",
    );
    desk.refuses("eval .", "not a run folder");
    desk.fetch("checkpoints/champion.safetensors", "dog");
    desk.write("cut", &desk.bytes("dog")[..20_000]);
    for command in ["eval cut", "info cut", "train --init cut"] {
        desk.refuses(command, "cut is not a usable dog file: it is cut off");
    }
}

#[test]
fn an_unwritable_folder() {
    let desk = Desk::new();
    desk.refuses("train --out tiny.toml/run", "cannot write to the folder tiny.toml/run");
    desk.refuses("eval fetch --csv nowhere/out.csv", "its folder does not exist");
    desk.refuses("watch --out replay.txt", ".html or .gif");
    desk.refuses("train --resume --out nowhere", "no run to resume");
}
