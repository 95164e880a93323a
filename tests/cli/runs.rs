//! `train`, `info` and `sweep`, and what happens to a run folder.

use sheepdog_env::World;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::Desk;

pub const TRAIN: &str = "train --config tiny.toml --no-comparison";

pub fn start(desk: &Desk, words: &str) -> Child {
    let mut command = desk.command(words);
    // A test run in the background would hand on its own deafness to Ctrl-C.
    // SAFETY: `signal` may be called between fork and exec.
    #[cfg(unix)]
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        });
    }
    command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

pub fn wait_for(desk: &Desk, file: &str) {
    wait_until(file, 120, || desk.path(file).exists());
}

pub fn wait_until(what: &str, seconds: u64, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(seconds), "waited in vain for {what}");
        sleep(Duration::from_millis(5));
    }
}

#[test]
fn train_ends_with_the_baselines_and_leaves_a_whole_run_folder() {
    let desk = Desk::new();
    let said = desk.run("train --config tiny.toml --seed 4 --steps 1e4 --dogs 2 --sheep 3");
    assert!(
        ["new dog", "snowball", "basic-d2-s3", "sheepdog watch"]
            .iter()
            .all(|word| said.contains(word)),
        "{said}"
    );
    let header = desk.text("runs/dog-1/metrics.csv");
    for tag in [
        "rollout/ep_len_mean",
        "rollout/success_rate",
        "train/approx_kl",
        "train/value_loss",
        "time/fps",
    ] {
        assert!(header.contains(tag));
        assert!(
            desk.bytes("runs/dog-1/events.out.tfevents.sheepdog")
                .windows(tag.len())
                .any(|bytes| bytes == tag.as_bytes())
        );
    }
    let info = desk.run("info runs/dog-1");
    assert!(
        info.contains("seed          4")
            && info.contains("random weights")
            && info.contains("steps = 10000"),
        "{info}"
    );
    assert!(desk.text("runs/dog-1/run.json").contains(env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_fresh_process_plays_a_dog_from_its_file_alone() {
    let desk = Desk::new();
    let settings = sheepdog_train::Settings::new().text("tiny", crate::TINY);
    let dog = sheepdog_train::Training::new(desk.path("run"), settings).run(|_| {}).unwrap().best;
    dog.save(desk.path("dog")).unwrap();
    std::fs::remove_dir_all(desk.path("run")).unwrap();

    let mut evaluation = sheepdog_eval::Evaluation::for_world(&World::default());
    evaluation.max_ticks = 300;
    let suite = sheepdog_eval::Suite::named(&World::default(), "quick", Some(1), 0).unwrap();
    let player = dog.player("dog", sheepdog_agents::Play::default()).unwrap();
    let here =
        sheepdog_eval::Replay::record(evaluation, &[player], &suite.trials()[2], None).unwrap();
    here.write_html(desk.path("here.html")).unwrap();
    desk.run("watch dog --dogs 3 --sheep 50 --max-ticks 300 --out there.html");
    assert!(desk.text("here.html") == desk.text("there.html"));
}

#[test]
fn a_run_is_replaced_only_by_force_and_other_files_stay() {
    let desk = Desk::new();
    desk.run(&format!("{TRAIN} --out run"));
    desk.write("run/notes.txt", "mine");
    desk.write("run/checkpoints/favourite.safetensors", "mine");
    let before = desk.bytes("run/latest.safetensors");
    desk.refuses(&format!("{TRAIN} --out run"), "already holds a run");
    desk.refuses(&format!("{TRAIN} --out run --force --set ppo.gamma=2"), "ppo.gamma");
    assert!(desk.bytes("run/latest.safetensors") == before);

    desk.run(&format!("{TRAIN} --out run --force --steps 200"));
    assert_eq!(
        desk.text("run/notes.txt") + &desk.text("run/checkpoints/favourite.safetensors"),
        "minemine"
    );
    assert_eq!(std::fs::read_dir(desk.path("run/checkpoints")).unwrap().count(), 2);

    desk.write("config.toml", "mine");
    desk.refuses(&format!("{TRAIN} --out . --force"), "config.toml, which is not part of one");
}

#[test]
fn two_trainers_cannot_share_a_folder() {
    let desk = Desk::new();
    let mut first = start(&desk, &format!("{TRAIN} --out run --steps 1e7 --threads 1"));
    wait_for(&desk, "run/latest.safetensors");
    desk.refuses("train --out run --resume", "another trainer is using run");
    desk.refuses(&format!("{TRAIN} --out run --force"), "another trainer is using run");
    first.kill().unwrap();
    first.wait().unwrap();
}

/// Kills `kills` runs, at moments spread from the first millisecond to the end, and resumes each.
fn survives(kills: u32) {
    let desk = Desk::new();
    let started = Instant::now();
    desk.run(&format!("{TRAIN} --out whole"));
    let length = started.elapsed();
    let steps = |run: &str| -> Vec<String> {
        desk.text(&format!("{run}/metrics.csv"))
            .lines()
            .map(|row| row.split(',').next().unwrap().into())
            .collect()
    };
    for kill in 0..kills {
        let run = format!("killed-{kill}");
        let mut trainer = start(&desk, &format!("{TRAIN} --out {run}"));
        // Cubed, so that many fall before and during the first save.
        sleep(length.mul_f64((f64::from(kill) / f64::from(kills)).powi(3)));
        trainer.kill().unwrap();
        trainer.wait().unwrap();
        desk.run(&format!("{TRAIN} --out {run} --resume --threads 1"));
        for dog in ["best", "latest"] {
            assert!(
                desk.bytes(&format!("{run}/{dog}.safetensors"))
                    == desk.bytes(&format!("whole/{dog}.safetensors"))
            );
        }
        assert_eq!(steps(&run), steps("whole"));
    }
}

#[test]
fn a_killed_run_resumes_to_the_same_dog() {
    survives(6);
}

#[test]
#[ignore = "slow; scripts/release-check runs it"]
fn a_run_killed_at_50_moments_resumes_every_time() {
    survives(50);
}

#[cfg(unix)]
#[test]
fn ctrl_c_and_sigterm_save_and_exit() {
    let desk = Desk::new();
    for signal in ["INT", "TERM"] {
        let trainer = start(&desk, &format!("{TRAIN} --out {signal} --steps 1e7"));
        wait_for(&desk, &format!("{signal}/checkpoints"));
        let kill = format!("kill -{signal} {}", trainer.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let output = trainer.wait_with_output().unwrap();
        assert!(output.status.success() && output.stdout.starts_with(b"Stopped and saved"));
        let log = desk.text(&format!("{signal}/metrics.csv"));
        let last_step = log.lines().last().unwrap().split(',').next().unwrap();
        assert!(
            desk.run(&format!("info {signal}/latest.safetensors"))
                .contains(&format!("dog-steps     {last_step}\n"))
        );
    }
}

/// A limit on the size of files stands in for a full disk, which a test cannot make.
#[cfg(unix)]
#[test]
fn a_failed_save_is_explained_and_leaves_the_checkpoint_before() {
    let desk = Desk::new();
    desk.run(&format!("{TRAIN} --out run --steps 3000"));
    let before = desk.bytes("run/state.safetensors");
    let limited = "trap '' XFSZ; ulimit -f 16; exec \"$0\" train --out run --resume --steps 9000";
    let mut shell = std::process::Command::new("sh");
    let output = shell
        .args(["-c", limited, env!("CARGO_BIN_EXE_sheepdog")])
        .current_dir(desk.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write run/state.safetensors"));
    assert!(desk.bytes("run/state.safetensors") == before);
    desk.run("train --out run --resume --steps 9000 --no-comparison");
}

#[test]
fn a_sweep_in_parts_ranks_like_a_whole_one() {
    let desk = Desk::new();
    let sweep = "sweep --config tiny.toml --steps 2000 --dogs 1 --sheep 1 --trials 2 --seeds 2 --grid network.head=[8],[8,8]";
    assert!(desk.run(&format!("{sweep} --out parts --shard 2/3")).contains("not finished yet: 3"));
    let ranking = desk.run(&format!("{sweep} --out parts"));
    assert_eq!(ranking, desk.run(&format!("{sweep} --out whole")));
    assert!(ranking.contains("network.head=[8,8]") && ranking.contains("vs snowball"), "{ranking}");
    desk.refuses(&format!("{sweep} --out bad --grid ppo.gamma=0.9,7"), "ppo.gamma");
    assert!(!desk.path("bad").exists());
}

#[test]
fn the_run_folder_of_format_1_still_opens_and_resumes() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("run")).unwrap();
    for file in ["state.safetensors", "best.safetensors", "metrics.csv"] {
        desk.fetch(&format!("tests/data/format-1/{file}"), &format!("run/{file}"));
    }
    let log = desk.text("run/metrics.csv");
    assert!(desk.run("info run").contains("observation   v1"));
    desk.run("train --out run --resume --steps 7000 --no-comparison");
    let resumed = desk.text("run/metrics.csv");
    assert!(resumed.lines().count() > log.lines().count());
    assert!(log.lines().zip(resumed.lines()).skip(1).all(|(old, new)| new.starts_with(old)));
}
