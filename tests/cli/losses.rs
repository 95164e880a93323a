//! No output destroys an input, and no long work is lost.

use std::fs;

use crate::Desk;
use crate::runs::{TRAIN, start, wait_until};

const SMALL: &str = "--no-baselines --dogs 1 --sheep 3";

#[test]
fn dogs_inputs_and_runs_are_not_replaced_by_other_outputs() {
    let desk = Desk::new();
    desk.run(&format!("{TRAIN} --steps 500 --out run"));
    desk.write("dog", desk.bytes("run/best.safetensors"));
    desk.write("in", r#"{"name":"a","task":"basic","dogs":1,"sheep":[[60,50]]}"#);
    let kept = ["dog", "in", "run/metrics.csv", "run/state.safetensors"];
    let before = kept.map(|file| desk.bytes(file));
    for (command, cause) in [
        ("export dog --format onnx --out dog", "is a dog file"),
        ("eval --report dog fetch", "is a dog file"),
        ("eval fetch --csv run/../dog", "is a dog file"),
        ("eval fetch --layouts in --csv ./in", "is read by this command"),
        ("eval fetch --csv run/metrics.csv", "a file of a run"),
        ("export dog --format safetensors --out run/state.safetensors", "a file of a run"),
        ("tournament round-robin fetch tree --out dog --force", "is a dog file"),
        ("eval fetch --csv both --report ./both", "two outputs"),
        ("eval fetch --report plot.svg", "end it in .html"),
    ] {
        desk.refuses(command, cause);
    }
    assert!(kept.map(|file| desk.bytes(file)) == before);
}

#[test]
fn a_merged_file_that_is_written_again_keeps_its_other_trials() {
    let desk = Desk::new();
    desk.run(&format!("eval fetch {SMALL} --trials 5 --csv m.csv"));
    desk.run(&format!("eval tree {SMALL} --trials 2 --merge m.csv --csv m.csv"));
    assert_eq!(["fetch", "tree"].map(|dog| desk.text("m.csv").matches(dog).count()), [5, 2]);
}

#[cfg(unix)]
#[test]
fn a_log_is_appended_to_and_a_replaced_file_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;

    let desk = Desk::new();
    desk.write("log", "earlier\n");
    let script = format!("\"$0\" eval fetch {SMALL} --csv /dev/stdout >>log");
    assert!(desk.shell(&script).status().unwrap().success());
    assert!(desk.text("log").starts_with("earlier\nMean") && desk.text("log").contains("trial,"));

    fs::set_permissions(desk.path("log"), fs::Permissions::from_mode(0o640)).unwrap();
    desk.run(&format!("eval fetch {SMALL} --csv log --force"));
    assert_eq!(fs::metadata(desk.path("log")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_long_name_is_written_and_a_failed_export_leaves_nothing() {
    let desk = Desk::new();
    desk.shell("ulimit -f 16; \"$0\" export champion --format onnx --out dog").output().unwrap();
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 1);
    desk.run(&format!("eval fetch {SMALL} --csv {}", "n".repeat(250)));
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_trainer_whose_folder_was_deleted_leaves_the_next_run_alone() {
    let desk = Desk::new();
    let mut first = start(&desk, &format!("{TRAIN} --out run --steps 2e6 --threads 1"));
    crate::runs::wait_for(&desk, "run/checkpoints");
    let signal = |name: &str| desk.shell(&format!("kill -{name} {}", first.id())).status().unwrap();
    signal("STOP");
    fs::remove_dir_all(desk.path("run")).unwrap();
    desk.run(&format!("{TRAIN} --out run --steps 500 --seed 9"));
    signal("CONT");
    assert!(!first.wait().unwrap().success());
    assert!(desk.run("info run").contains("seed          9"));
}

#[test]
fn a_log_that_a_spreadsheet_saved_is_kept_on_resume() {
    let desk = Desk::new();
    desk.run(&format!("{TRAIN} --out run --steps 2000"));
    let log = desk.text("run/metrics.csv");
    let saved =
        format!("\u{feff}{}", log.replace(',', ";").replace('.', ",").replace('\n', "\r\n"));
    desk.write("run/metrics.csv", &saved);
    desk.run(&format!("{TRAIN} --out run --steps 3000 --resume"));
    assert!(desk.text("run/metrics.csv").starts_with(&log));
    assert_eq!(desk.text("run/metrics.edited-1.csv"), saved);
}

#[cfg(unix)]
#[test]
fn a_run_under_nohup_outlives_a_hang_up() {
    let desk = Desk::new();
    let mut shell =
        desk.shell(&format!("trap '' HUP; exec \"$0\" {TRAIN} --out run --steps 1e5 >said 2>&1"));
    let mut trainer = shell.spawn().unwrap();
    crate::runs::wait_for(&desk, "run/checkpoints");
    desk.shell(&format!("kill -HUP {}", trainer.id())).status().unwrap();
    assert!(trainer.wait().unwrap().success() && desk.text("said").contains("Trained for"));
}

#[test]
fn an_interrupted_evaluation_carries_on() {
    let (desk, eval) = (Desk::new(), "eval champion tree --trials 4 --threads 1 --csv");
    let mut killed = start(&desk, &format!("{eval} out.csv"));
    let rows =
        || fs::read_to_string(desk.path("out.csv.partial")).unwrap_or_default().lines().count();
    wait_until("finished trials", 20, || rows() > 4);
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert!(desk.warnings(&format!("{eval} out.csv")).contains("Carrying on from"));
    desk.run(&format!("{eval} whole.csv"));
    assert_eq!((desk.text("out.csv"), rows()), (desk.text("whole.csv"), 0));
}

#[test]
fn a_sweep_goes_on_past_a_setting_that_diverges() {
    let desk = Desk::new();
    let sweep = "sweep --config tiny.toml --steps 6000 --dogs 1 --sheep 1 --trials 2 --seeds 1 --grid ppo.learning_rate=1e-3,1e5,3e-3";
    let ranking = desk.run(sweep);
    assert!(ranking.contains("=3e-3") && ranking.contains("=1e5 diverged in 1 of 1"), "{ranking}");
    assert_eq!(desk.run(sweep), ranking);
}

#[test]
fn a_tournament_goes_on_past_a_dog_that_cannot_start() {
    let shown = Desk::new().run("tournament round-robin fetch rex=exec:./nowhere --max-ticks 99");
    assert!(shown.contains("fetch 12:0 rex"), "{shown}");
}

#[test]
#[ignore = "needs a JDK"]
fn a_tournament_goes_on_past_a_player_that_does_not_compile() {
    let desk = Desk::new();
    fs::create_dir(desk.path("rex")).unwrap();
    desk.write("rex/Player.java", "class {");
    let said = desk.warnings("tournament round-robin fetch java:rex --max-ticks 99");
    assert!(said.contains("fetch 12:0 java:rex") && said.contains("does not compile"), "{said}");
}

#[test]
fn a_fine_tune_resumes_by_the_same_command_and_its_config_repeats_it() {
    let desk = Desk::new();
    desk.run(&format!("{TRAIN} --out first --steps 500"));
    let tune = format!("{TRAIN} --out tuned --resume --init");
    desk.run(&format!("{tune} first --steps 1000"));
    desk.run("train --config tuned/config.toml --out again --no-comparison");
    assert!(desk.bytes("again/latest.safetensors") == desk.bytes("tuned/latest.safetensors"));
    assert!(desk.warnings(&format!("{tune} first --steps 2000")).contains("from step 1024"));
    desk.refuses(
        &format!("{tune} again/latest.safetensors --steps 3000"),
        "did not start from this dog",
    );
}

#[test]
fn every_start_gets_an_event_file_that_sorts_after_the_last() {
    let desk = Desk::new();
    let newest = |options: &str| {
        desk.run(&format!("{TRAIN} --out run {options}"));
        let names = fs::read_dir(desk.path("run")).unwrap().map(|it| it.unwrap().file_name());
        names.filter(|name| name.to_string_lossy().contains("tfevents")).max().unwrap()
    };
    let names = ["--steps 500", "--steps 900 --resume", "--steps 500 --force"].map(newest);
    assert!(names[0] < names[1] && names[1] < names[2], "{names:?}");
}
