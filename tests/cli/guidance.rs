//! What the commands tell a newcomer, and the names that they give to dogs.

use crate::Desk;
use crate::runs::{TRAIN, start, wait_for};

#[test]
fn a_name_reaches_every_output() {
    let (desk, game) = (Desk::new(), "--dogs 1 --sheep 2");
    let table = desk.run(&format!(
        "eval rex=champion old=fetch {game} --trials 2 --csv all.csv --report report.html"
    ));
    let said = desk.run(&format!("watch rex=champion {game}"));
    for text in
        [&table, &said, &desk.text("all.csv"), &desk.text("report.html"), &desk.text("replay.html")]
    {
        assert!(text.contains("rex") && !text.contains("champion"));
    }
    assert!(table.contains("vs old"), "{table}");
    assert_eq!(desk.run("info rex=champion"), desk.run("info champion"));
    desk.refuses("eval fetch=champion", "name of a built-in dog");
    desk.refuses("eval a=fetch a=tree", "named twice");
}

#[test]
fn an_onnx_model_is_called_one() {
    let desk = Desk::new();
    desk.run("export champion --format onnx --out dog.onnx");
    desk.refuses("eval dog.onnx", "is an ONNX model");
}

#[test]
fn watch_shows_a_runs_newest_dog_while_it_trains_and_its_best_afterwards() {
    let desk = Desk::new();
    let unsaved = "--steps 1e8 --set run.checkpoint_every=1e8 --set run.evaluate_every=1e8";
    let mut trainer = start(&desk, &format!("{TRAIN} --out run {unsaved} --threads 1"));
    wait_for(&desk, "run/live.safetensors");
    let watch = "watch run --dogs 1 --sheep 1 --max-ticks 5";
    let said = desk.run(watch);
    trainer.kill().unwrap();
    trainer.wait().unwrap();
    assert!(said.contains("unfinished run, from step") && !said.contains("step 0."), "{said}");

    desk.run(&format!("{TRAIN} --out run --force --steps 256"));
    assert!(desk.run(watch).contains("run is its run's best dog, from step 256."));
}

#[test]
fn a_run_ends_with_commands_that_keep_its_sizes_and_with_advice() {
    let desk = Desk::new();
    let said = desk.run(&format!("{TRAIN} --out $it's --steps 256 --dogs 2 --sheep 9 --black 4"));
    let name = if cfg!(windows) { r#""$it's""# } else { r"'$it'\''s'" };
    let watch = format!("sheepdog watch {name} snowball --dogs 2 --sheep 9 --black 4\n");
    assert!(said.contains(&watch) && said.contains("Train for longer"), "{said}");

    let again = desk.run("train --out $it's --resume --no-comparison");
    assert!(again.contains(&format!("--resume --out {name} --steps 512\n")), "{again}");
    assert!(again.contains(&watch), "{again}");

    let unchanged = "train --steps 1 --set env.rows=4 --dogs 1 --sheep 9 --set run.evaluation_trials=4 \
        --set ppo.learning_rate=0 --init champion --no-comparison";
    assert!(!desk.run(unchanged).contains("Train for longer"));
}
