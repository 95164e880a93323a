//! Training through the library.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sheepdog_agents::{LearnedDog, Play};
use sheepdog_env::{Configuration, Field, Reward, Scene, Task, World};
use sheepdog_eval::{Evaluation, Suite};
use sheepdog_train::*;
use tempfile::tempdir;

const SMALL: &str = "
steps = 12_000
env = { rows = 48, max_ticks = 70 }
mix = [{ dogs = [1, 4], sheep = [1, 6], advanced = 0.5 }]
network = { sheep = [8], context = 8, head = [16], critic = [8] }
ppo = { shards = 3, rollout_ticks = 8, minibatch = 100 }
run = { evaluate_every = 5000, evaluation_trials = 2, checkpoint_every = 2000, keep_checkpoints = 2 }

[[curriculum]]
name = 'one'
sheep = 1
until_steps = 3000

[[curriculum]]
name = 'two'
dogs = 2
sheep = 2
until_ratio = 3.5
";

fn small() -> Settings {
    Settings::new().text("small.toml", SMALL)
}

/// Trains on `threads` threads, stopping at `stop_at` steps.
fn train(training: Training, threads: usize, stop_at: u64) -> Trained {
    let stop = Arc::new(AtomicBool::new(false));
    let training = training.stop_on(Arc::clone(&stop));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| {
        training.run(|progress| stop.store(progress.steps >= stop_at, Ordering::Relaxed)).unwrap()
    })
}

fn column(folder: &Path, name: &str) -> Vec<String> {
    let mut csv = csv::Reader::from_path(metrics_file(folder)).unwrap();
    let place = csv.headers().unwrap().iter().position(|each| each == name).unwrap();
    csv.records().map(|row| row.unwrap()[place].to_owned()).collect()
}

fn refusal(training: Training) -> String {
    format!("{:#}", training.run(|_| {}).unwrap_err())
}

#[test]
fn a_timed_run_gives_up_an_evaluation_that_outlasts_it() {
    let folder = tempfile::tempdir().unwrap();
    let endless = small().set("steps=0").set("seconds=0.1").set("run.evaluation_trials=1000");
    let trained = Training::new(folder.path(), endless).run(|_| {}).unwrap();
    assert!(trained.skill.is_none() && folder.path().join("best.safetensors").exists());
}

#[test]
fn weights_depend_on_the_seed_and_not_on_the_threads() {
    let weights = |seed: u64, threads| {
        let folder = tempdir().unwrap();
        train(Training::new(folder.path(), small().set(format!("seed={seed}"))), threads, u64::MAX)
            .best
            .weights()
            .to_vec()
    };
    assert!(weights(0, 1) == weights(0, 2));
    assert!(weights(0, 2) != weights(1, 2));
}

#[test]
fn stopping_and_resuming_gives_the_files_of_an_unbroken_run() {
    let (whole, broken) = (tempdir().unwrap(), tempdir().unwrap());
    assert!(train(Training::new(whole.path(), small()), 2, u64::MAX).complete);
    assert!(!train(Training::new(broken.path(), small()), 1, 1_000).complete);
    for (threads, stop_at) in [(3, 3_000), (1, 4_000), (2, 9_000), (1, u64::MAX)] {
        train(Training::new(broken.path(), Settings::new()).resume(true), threads, stop_at);
    }
    for file in ["best.safetensors", "latest.safetensors", "config.toml"] {
        assert!(
            fs::read(whole.path().join(file)).unwrap()
                == fs::read(broken.path().join(file)).unwrap(),
            "{file}"
        );
    }
    for name in
        ["time/total_timesteps", "curriculum/stage", "train/learning_rate", "rollout/ep_len_mean"]
    {
        assert_eq!(column(whole.path(), name), column(broken.path(), name));
    }
    let mut stages = column(whole.path(), "curriculum/stage");
    stages.dedup();
    assert_eq!(stages, ["0", "1", "2"]);
    assert_eq!(fs::read_dir(broken.path().join("checkpoints")).unwrap().count(), 2);
}

#[test]
fn a_stage_waits_for_its_measured_result() {
    let folder = tempdir().unwrap();
    train(Training::new(folder.path(), small().set("curriculum.1.until_ratio=0.1")), 2, u64::MAX);
    assert_eq!(column(folder.path(), "curriculum/stage").last().unwrap(), "1");
}

#[test]
fn a_resumed_run_may_grow_longer_but_not_change() {
    let folder = tempdir().unwrap();
    train(Training::new(folder.path(), small()), 2, 1_000);
    let resume = |setting| Training::new(folder.path(), Settings::new().set(setting)).resume(true);
    assert!(refusal(resume("ppo.clip=0.3")).contains("cannot change `ppo.clip`"));
    assert!(train(resume("steps=14000"), 2, u64::MAX).steps >= 14_000);
}

#[test]
fn a_time_budget_plans_steps_and_saves_them() {
    let folder = tempdir().unwrap();
    let trained =
        train(Training::new(folder.path(), small().set("steps=0").set("seconds=1")), 2, u64::MAX);
    let saved: toml::Table =
        fs::read_to_string(folder.path().join("config.toml")).unwrap().parse().unwrap();
    assert!(trained.steps > 0 && saved["steps"].as_integer().unwrap() > 0);
}

#[test]
fn init_starts_from_a_dogs_weights_and_network() {
    let (first, second) = (tempdir().unwrap(), tempdir().unwrap());
    let dog = train(Training::new(first.path(), small()), 2, u64::MAX).best;
    let from =
        |setting| Training::new(second.path(), Settings::new().set(setting)).init(dog.clone());
    assert!(refusal(from("network.context=9")).contains("another network"));
    assert!(train(from("env.rows=8"), 2, 0).best.weights() == dog.weights());
}

/// Pays nothing, until it pays NaN.
struct Spoiling(AtomicUsize);

impl Reward for Spoiling {
    fn cost(&self, _: &Field, _: &Scene) -> f64 {
        0.0
    }

    fn pay(&self, _: &Field, _: &mut Scene, _: f64, rewards: &mut [f32]) {
        let paid = self.0.fetch_add(rewards.len(), Ordering::Relaxed);
        rewards.fill(if paid < 5_000 { 0.0 } else { f32::NAN });
    }
}

#[test]
fn a_loss_that_is_not_finite_stops_the_run_and_leaves_the_last_checkpoint() {
    let folder = tempdir().unwrap();
    let error = refusal(Training::new(folder.path(), small()).reward(Arc::new(Spoiling(0.into()))));
    assert!(error.contains("no longer finite") && error.contains("step 4224 is kept"), "{error}");
    assert_eq!(
        LearnedDog::load(folder.path().join("latest.safetensors")).unwrap().header().origin.steps,
        4224
    );
}

#[test]
fn minibatches_of_one_row_and_constant_advantages_stay_finite() {
    let folder = tempdir().unwrap();
    // With one sample a rollout, every advantage equals the mean.
    let settings = small().set("curriculum=[]").set("env.rows=1").set("steps=50");
    let settings = settings.set("ppo={shards=1,rollout_ticks=1,minibatch=1}");
    let trained = train(Training::new(folder.path(), settings), 1, u64::MAX);
    assert!(trained.complete && trained.best.weights().iter().all(|weight| weight.is_finite()));
}

/// Of 40 games with one dog and one sheep, how many the dog finishes in 250 ticks before and after.
fn learns(settings: Settings) -> [usize; 2] {
    let one_sheep = Configuration::new(Task::Basic, 1, 1).unwrap();
    let suite = Suite::generated(&World::default(), &[one_sheep], Some(40), 0).unwrap();
    let mut evaluation = Evaluation::for_world(&World::default());
    evaluation.max_ticks = 250;
    let settings = settings
        .only(one_sheep)
        .set("env={rows=256,max_ticks=400}")
        .set("ppo={shards=2,minibatch=512}");
    let settings = settings.set("network={sheep=[32],context=32,head=[64],critic=[32]}");
    [0, u64::MAX].map(|stop_at| {
        let folder = tempdir().unwrap();
        let dog = train(Training::new(folder.path(), settings.clone()), 2, stop_at).best;
        let results =
            evaluation.run(&[dog.player("dog", Play::Greedy).unwrap()], &suite, || {}).unwrap();
        results.outcomes().iter().filter(|outcome| outcome.finished).count()
    })
}

#[test]
fn ppo_learns_to_fetch_a_sheep_by_picking_spots() {
    let [before, after] = learns(Settings::new().set("steps=400_000").set("seed=1"));
    assert!(before <= 4 && after >= 36, "{before}, then {after}");
}

#[test]
fn ppo_learns_to_fetch_a_sheep_by_raw_moves() {
    let [before, after] = learns(
        Settings::new().set("steps=2e6").set("env.action=move").set("ppo.learning_rate=4e-3"),
    );
    assert!(before == 0 && after >= 30, "{before}, then {after}");
}

fn config_error(text: &str) -> String {
    format!("{:#}", Settings::new().text("my.toml", text).resolved().unwrap_err())
}

#[test]
fn a_config_mistake_is_named_by_file_line_and_key() {
    for (text, message) in [
        (
            "[ppo]\nlearnig_rate = 1",
            "line 2: there is no key `ppo.learnig_rate`; did you mean `ppo.learning_rate`?",
        ),
        ("gamma = 1", "line 1: there is no key `gamma`; did you mean `ppo.gamma`?"),
        ("[ppo]\n\ngamma = 1.5", "line 3: `ppo.gamma` must be from 0.0 to 1.0, not 1.5"),
        ("steps = 1.5", "line 1: `steps` must be a whole number"),
        ("[ppo]\nclip = nan", "line 2: `ppo.clip` must be a number"),
        ("[[mix]]\n[[mix]]\ndogs = 0", "line 3: `mix.1.dogs` must be from 1 to 1000, not 0"),
        ("[[mix]]\nsheep = 5\nblack = 6", "line 3: `mix.0.black` asks for more black sheep"),
        ("\n[[curriculum]]\nname = 'a'", "line 2: `curriculum.0` never ends"),
        ("[env]\naction = 'fly'", "line 2: `env.action` is not valid"),
        ("[network]\nhead = []", "line 2: `network.head` needs 1 to 8 layers"),
        ("seed = 1\nseed = 2", "line 2: \"seed = 2\" is not valid TOML"),
    ] {
        assert!(
            config_error(text).starts_with(&format!("my.toml, {message}")),
            "{}",
            config_error(text)
        );
    }
}

#[test]
fn the_defaults_and_any_resolved_config_read_back_the_same() {
    let resolve = |text: &str| Settings::new().text("a", text).resolved().unwrap();
    assert_eq!(resolve(Settings::DEFAULTS), Settings::new().resolved().unwrap());
    assert_eq!(resolve(&resolve(SMALL)), resolve(SMALL));
    assert_eq!(
        resolve("steps = 5e3\nppo.gamma = 1\nmix.0.dogs = 2.0"),
        resolve("steps = 5000\nppo.gamma = 1.0\nmix.0.dogs = [2, 2]")
    );
}

#[test]
fn a_config_too_large_for_memory_is_refused_before_any_work() {
    let folder = tempdir().unwrap();
    let settings = Settings::new().set("env.rows=1e8").set("ppo.rollout_ticks=1000");
    assert!(refusal(Training::new(folder.path().join("run"), settings)).contains("GB of memory"));
    assert!(!folder.path().join("run").exists());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn a_damaged_config_is_read_or_refused_by_line(
        at in 0..SMALL.len(),
        length in 0..6_usize,
        scrap in prop::sample::select(vec!["", "0", "-", "99999999999999999999", "1e308", "[", "]", "{", "'", "\n", ".", "é", "inf"]),
        repeats in prop_oneof![Just(1), 1..3000_usize],
    ) {
        let mut text = SMALL.to_owned();
        text.replace_range(at..SMALL.len().min(at + length), &scrap.repeat(repeats));
        let refusal = Settings::new().text("my.toml", &text).resolved().err().map(|error| error.to_string());
        prop_assert!(refusal.as_ref().is_none_or(|error| error.starts_with("my.toml, line")), "{refusal:?}");
    }
}
