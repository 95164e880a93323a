//! Only like is compared with like, and no request is passed over in silence.

use crate::Desk;
use crate::runs::TRAIN;

const HEADER: &str = "trial,player,finished,ticks,score";
const EVAL: &str = "eval fetch --no-baselines --dogs 1 --sheep 3 --trials 1";

fn column(desk: &Desk, run: &str, name: &str) -> Vec<f64> {
    let log = desk.text(&format!("{run}/metrics.csv"));
    let mut rows = log.lines().map(|row| row.split(',').collect::<Vec<_>>());
    let index = rows.next().unwrap().iter().position(|each| *each == name).unwrap();
    rows.map(|row| row[index].parse().unwrap()).collect()
}

#[test]
fn results_of_another_limit_or_layout_and_impossible_ones_are_refused() {
    let desk = Desk::new();
    for (row, cause) in [
        ("false,50,0", "use --max-ticks 50"),
        ("true,99999999,3", "another tick limit"),
        ("true,70,999", "a score is 0 to 3"),
        ("true,70,2", "a finished trial scores 3"),
        ("true,0,3", "in 0 ticks"),
    ] {
        desk.write("in.csv", format!("{HEADER}\nbasic-d1-s3/00,x,{row}\n"));
        desk.refuses(&format!("{EVAL} --merge in.csv"), cause);
    }
    desk.run(&format!("{EVAL} --seed 1 --csv in.csv --force"));
    desk.refuses(&format!("{EVAL} --merge in.csv"), "played another layout");
    assert!(desk.run(&format!("{EVAL} --seed 1 --merge in.csv")).contains("not played now: fetch"));
}

#[test]
fn the_results_of_2013_merge_with_their_suite() {
    let desk = Desk::new();
    let best = include_str!("../../eval/data/best-2013.csv").lines().skip(1);
    let rows = best
        .map(|row| row.splitn(3, ',').collect::<Vec<_>>())
        .map(|it| format!("{},best,{}\n", it[0], it[2]));
    desk.write("best.csv", format!("{HEADER}\n{}", rows.collect::<String>()));
    let merged = desk.json("eval best --no-baselines --suite course --merge best.csv --json");
    assert_eq!(merged["overall"][0]["ratio_to_2013"]["value"], 1.0);
}

#[test]
fn a_tournament_does_not_keep_the_results_of_an_earlier_program() {
    let (desk, league) = (Desk::new(), "tournament round-robin fetch --max-ticks 60");
    desk.run(&format!("{league} rex=tree"));
    desk.refuses(&format!("{league} rex=swarm"), "the results of rex are from an earlier program");
}

#[test]
fn a_sweep_ranks_only_runs_of_one_length() {
    let desk = Desk::new();
    let sweep =
        "sweep --set env.rows=8 --set run.evaluation_trials=1 --dogs 1 --sheep 1 --trials 1";
    desk.run(&format!("{sweep} --steps 2000 --seeds 1"));
    desk.refuses(&format!("{sweep} --steps 500 --seeds 2"), "runs of another length");
    desk.run(&format!("{sweep} --seeds 2"));
    assert!(desk.text("runs/sweep/base/seed-1/config.toml").contains("steps = 2000\n"));
}

#[test]
fn a_fine_tune_that_goes_wrong_keeps_its_first_dog_as_the_best() {
    let desk = Desk::new();
    let tune = "train --init champion --dogs 1 --sheep 3 --set env.rows=16 --set ppo.learning_rate=0.5 --out run --no-comparison";
    assert!(
        desk.warnings(&format!("{tune} --steps 2000 --set run.evaluation_trials=2"))
            .contains("still its best")
    );
    assert!(desk.run("info run").contains("dog-steps     0\n"));
}

#[test]
fn the_best_dog_is_scored_again_when_the_evaluation_changes() {
    let folder = tempfile::tempdir().unwrap();
    let skill = |run: &str, steps: u32, trials: u32| {
        let settings = sheepdog_train::Settings::new().text("t", &format!(
            "steps = {steps}\nenv.rows = 4\nmix = [{{ sheep = 3 }}]\nppo.learning_rate = 0\nrun.evaluation_trials = {trials}"
        ));
        let dog = sheepdog_agents::LearnedDog::load(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/checkpoints/champion.safetensors"
        ));
        let training = sheepdog_train::Training::new(folder.path().join(run), settings);
        training.init(dog.unwrap()).resume(true).run(|_| {}).unwrap().skill.unwrap()
    };
    // One of the two orders starts from the better score.
    let [few, many] = [skill("a", 50, 1), skill("b", 50, 5)];
    assert!(few != many && [skill("a", 200, 5), skill("b", 200, 1)] == [many, few]);
}

#[test]
fn rollout_figures_are_never_blank_fall_as_games_finish_and_count_every_field() {
    let desk = Desk::new();
    let train = "train --init champion --set ppo.learning_rate=0 --set env={rows=240,max_ticks=150} --set run.evaluation_trials=1 --steps 4e4 --no-comparison";
    for (run, mix) in [("a", "[{sheep=1},{sheep=40}]"), ("b", "[{sheep=40},{sheep=1}]")] {
        desk.run(&format!("{train} --set mix={mix} --out {run}"));
        let lengths = column(&desk, run, "rollout/ep_len_mean");
        assert!(lengths[0] == 150.0 && lengths[lengths.len() - 1] < 130.0, "{lengths:?}");
        assert_eq!(column(&desk, run, "rollout/success_rate").last(), Some(&0.5));
    }
}

#[test]
fn black_sheep_in_a_mix_select_the_advanced_task() {
    let desk = Desk::new();
    desk.write("mix.toml", "[[mix]]\nsheep = 20\nblack = 5\n");
    assert!(desk.run("train --config mix.toml --print-config").contains("advanced = 1.0"));
}

#[test]
fn a_short_run_leaves_a_stage_that_it_has_mastered_or_says_that_it_did_not() {
    let (desk, train) =
        (Desk::new(), format!("{TRAIN} --steps 3000 --set curriculum.0.until_steps=0"));
    desk.run(&format!("{train} --set curriculum.0.until_ratio=3.5 --out easy"));
    assert_eq!(column(&desk, "easy", "curriculum/stage").last(), Some(&1.0));
    assert!(
        desk.warnings(&format!("{train} --set curriculum.0.until_ratio=0.1"))
            .contains("never trained on its mix")
    );
}

#[test]
fn keys_and_columns_that_mean_nothing_get_a_warning() {
    let desk = Desk::new();
    desk.write(
        "in.jsonl",
        r#"{"name":" pad/0","task":"basic","dogs":1,"blak":1,"black":1,"sheep":[[60,50]]}"#,
    );
    let said = desk.warnings("eval fetch --no-baselines --layouts in.jsonl --csv out.csv");
    assert!(said.contains("line 1: the key `blak` is ignored; did you mean `black`?"), "{said}");
    assert!(said.contains("the basic task ignores"), "{said}");
    desk.write("out.csv", desk.text("out.csv").replace("forfeit", "forfiet"));
    let said = desk.warnings("eval tree --no-baselines --layouts in.jsonl --merge out.csv");
    assert!(said.contains("did you mean `forfeit`?"), "{said}");
}

#[cfg(unix)]
#[test]
fn a_hash_in_a_command_is_an_ordinary_letter() {
    let desk = Desk::new();
    desk.write("dog.sh", "echo \"$@\" >words");
    desk.command(EVAL).arg("exec:sh dog.sh --tag #3").output().unwrap();
    assert_eq!(desk.text("words"), "--tag #3\n");
}

#[cfg(not(feature = "mpi"))]
#[test]
fn srun_does_not_train_duplicates() {
    let output = Desk::new().command(TRAIN).env("SLURM_STEP_NUM_TASKS", "4").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("4 processes were launched"));
}

#[cfg(unix)]
#[test]
fn names_cannot_steer_the_terminal_and_a_run_needs_a_name_that_is_text() {
    use std::os::unix::ffi::OsStrExt;

    let desk = Desk::new();
    desk.fetch("checkpoints/champion.safetensors", "\x1b[2Jdog");
    assert!(desk.run("watch \x1b[2Jdog --dogs 1 --sheep 1").starts_with("?[2Jdog finished"));
    let mut train = desk.command(&format!("{TRAIN} --out"));
    let output = train.arg(std::ffi::OsStr::from_bytes(b"caf\xe9")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("is not UTF-8"));
}

#[test]
fn a_flipped_bit_in_a_dog_or_a_state_is_refused() {
    let desk = Desk::new();
    desk.run(&format!("{TRAIN} --steps 500 --out run"));
    for (file, command) in [
        ("run/best.safetensors", "info run"),
        ("run/state.safetensors", "train --out run --resume"),
    ] {
        let mut bytes = desk.bytes(file);
        let weights = 8 + usize::from(u16::from_le_bytes([bytes[0], bytes[1]]));
        bytes[weights] ^= 1;
        desk.write(file, bytes);
        desk.refuses(command, "checksum");
    }
}
