//! Options that several subcommands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use sheepdog_agents::Play;
use sheepdog_env::rules::DEFAULT_MAX_TICKS;
use sheepdog_env::{Configuration, Task};
use sheepdog_eval::Evaluation;
use sheepdog_train::Settings;

/// The exit code of a process that a signal ended.
const INTERRUPTED: i32 = 130;

#[derive(clap::Args)]
pub struct OneConfiguration {
    /// The number of dogs
    #[arg(long, value_name = "D", requires = "sheep")]
    dogs: Option<usize>,
    /// The number of sheep
    #[arg(long, value_name = "S", requires = "dogs")]
    sheep: Option<usize>,
    /// The number of black sheep, which selects the advanced task
    #[arg(long, value_name = "B", requires = "sheep")]
    black: Option<usize>,
}

impl OneConfiguration {
    pub fn get(&self) -> Result<Option<Configuration>> {
        let given = self.dogs.zip(self.sheep);
        given
            .map(|(dogs, sheep)| Configuration::new(Task::with_black(self.black), dogs, sheep))
            .transpose()
    }
}

#[derive(clap::Args)]
pub struct Playing {
    /// Draws the layouts, and any random choices of the dogs
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The tick at which a trial times out
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_TICKS, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    max_ticks: u32,
    /// Have learned dogs sample their actions rather than take the likeliest
    #[arg(long)]
    sampled: bool,
}

impl Playing {
    pub fn evaluation(&self) -> Evaluation {
        let mut evaluation = Evaluation::default();
        (evaluation.seed, evaluation.max_ticks) = (self.seed, self.max_ticks);
        evaluation
    }

    pub fn play(&self) -> Play {
        if self.sampled { Play::Sampled } else { Play::Greedy }
    }
}

#[derive(clap::Args)]
pub struct Configuring {
    /// A TOML file of settings; `train --print-config` explains them all
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Change one setting, such as ppo.learning_rate=1e-3
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Dog-steps to train for, such as 5000000 or 5e6
    #[arg(long, value_name = "N")]
    steps: Option<String>,
    /// Train for this long, planning the steps to fit unless --steps is given
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    #[command(flatten)]
    pub only: OneConfiguration,
}

impl Configuring {
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = self.config.iter().try_fold(Settings::new(), Settings::file)?;
        if let Some(seconds) = self.seconds {
            settings = settings.set(format!("seconds={seconds:?}")).set("steps=0");
        }
        settings = self.only.get()?.into_iter().fold(settings, Settings::only);
        let steps = self.steps.iter().map(|steps| format!("steps={steps}"));
        Ok(self.set.iter().cloned().chain(steps).fold(settings, Settings::set))
    }
}

/// A flag that Ctrl-C and SIGTERM set. A second signal ends the process, which is safe too.
pub fn stop_flag() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&stop);
    let on_signal = move || {
        if flag.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED);
        }
    };
    ctrlc::set_handler(on_signal).context("cannot listen for Ctrl-C")?;
    Ok(stop)
}

/// Finds the usual reasons why `file` cannot be written, before the work rather than after it.
pub fn check_output(file: &Path) -> Result<()> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(
        folder.is_none_or(Path::is_dir),
        "cannot write {}: its folder does not exist; make it first",
        file.display()
    );
    ensure!(!file.is_dir(), "cannot write {}: it is a folder; name a file", file.display());
    Ok(())
}
