//! The run folder. The state file is the truth, and every other file can be made again from it.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use sheepdog_agents::LearnedDog;
use sheepdog_agents::internal::{is_leftover, read_limited, write_atomically};

use super::metrics::Metrics;
use super::state::{FORMAT, State};

const STATE: &str = "state.safetensors";
const LATEST: &str = "latest.safetensors";
const CONFIG: &str = "config.toml";
const VERSION: &str = "run.json";
const METRICS: &str = "metrics.csv";
const EVENTS: &str = "events.out.tfevents.sheepdog";
const CHECKPOINTS: &str = "checkpoints";
const LOCK: &str = ".sheepdog-lock";
const DERIVED: [&str; 6] = [LearnedDog::BEST_OF_RUN, LATEST, CONFIG, VERSION, METRICS, EVENTS];
const STATE_LIMIT_MB: u64 = 1 << 20;

/// Where the run in `folder` keeps its figures, as a CSV.
pub fn metrics_file(folder: &Path) -> PathBuf {
    folder.join(METRICS)
}

/// A folder that no other trainer can use while this value lives.
pub struct RunFolder {
    path: PathBuf,
    /// The system releases it however the process ends.
    _lock: File,
}

impl RunFolder {
    pub fn holds_run(path: &Path) -> bool {
        path.join(STATE).exists()
    }

    pub fn latest_of(path: &Path) -> PathBuf {
        path.join(LATEST)
    }

    pub fn open(path: &Path) -> Result<Self> {
        let unwritable =
            || format!("cannot write to the folder {}; choose another", path.display());
        if !Self::holds_run(path) {
            let mut taken = DERIVED.iter().map(|name| path.join(name)).chain(checkpoints(path));
            if let Some(file) = taken.find(|file| file.exists()) {
                bail!(
                    "a run would overwrite {}, which is not part of one; choose another folder",
                    file.display()
                );
            }
        }
        fs::create_dir_all(path).with_context(unwritable)?;
        let lock = File::options()
            .read(true)
            .create(true)
            .append(true)
            .open(path.join(LOCK))
            .with_context(unwritable)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                bail!(
                    "another trainer is using {}; stop it, or choose another folder",
                    path.display()
                )
            }
            Err(TryLockError::Error(error)) => {
                return Err(error).context(format!("cannot lock {}", path.display()));
            }
        }
        for folder in [path, &path.join(CHECKPOINTS)] {
            files_in(folder, is_leftover).iter().try_for_each(|file| remove(file))?;
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    pub fn load(&self) -> Result<State> {
        let file = self.path.join(STATE);
        State::decode(&read_limited(&file, STATE_LIMIT_MB)?)
            .with_context(|| format!("cannot resume from {}", file.display()))
    }

    /// Deletes what a run wrote, and nothing else. The state goes last, as it marks the rest as ours.
    pub fn clear(&self) -> Result<()> {
        let derived = DERIVED.iter().map(|name| self.path.join(name));
        derived
            .chain(checkpoints(&self.path))
            .chain([self.path.join(STATE)])
            .try_for_each(|file| remove(&file))
    }

    pub fn save_state(&self, state: &State) -> Result<()> {
        write_atomically(&self.path.join(STATE), &state.encode()?)
    }

    /// Writes the files that follow from the state just saved.
    pub fn save_derived(
        &self,
        config: &str,
        best: &LearnedDog,
        latest: &LearnedDog,
        keep: usize,
    ) -> Result<()> {
        let version = serde_json::json!({ "format": FORMAT, "program": crate::PROGRAM });
        write_atomically(&self.path.join(VERSION), format!("{version}\n").as_bytes())?;
        write_atomically(&self.path.join(CONFIG), config.as_bytes())?;
        best.save(self.path.join(LearnedDog::BEST_OF_RUN))?;
        latest.save(self.path.join(LATEST))?;
        let (folder, steps) = (self.path.join(CHECKPOINTS), latest.header().origin.steps);
        if keep > 0 && steps > 0 {
            fs::create_dir_all(&folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
            latest.save(folder.join(format!("step-{steps:012}.safetensors")))?;
        }
        checkpoints(&self.path).iter().rev().skip(keep).try_for_each(|file| remove(file))
    }

    /// Opens the logs, dropping whatever was logged after `steps`.
    pub fn metrics(&self, steps: u64) -> Result<Metrics> {
        Metrics::open(&metrics_file(&self.path), &self.path.join(EVENTS), steps)
    }
}

/// Oldest first.
fn checkpoints(run: &Path) -> Vec<PathBuf> {
    files_in(&run.join(CHECKPOINTS), |name| {
        let steps = name.strip_prefix("step-").and_then(|name| name.strip_suffix(".safetensors"));
        steps.is_some_and(|steps| {
            steps.len() >= 12 && steps.bytes().all(|byte| byte.is_ascii_digit())
        })
    })
}

fn files_in(folder: &Path, wanted: fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let wanted = entries.filter(|entry| entry.file_name().to_str().is_some_and(wanted));
    let mut files: Vec<_> = wanted.map(|entry| entry.path()).collect();
    files.sort();
    files
}

fn remove(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        done => done.with_context(|| format!("cannot delete {}", file.display())),
    }
}
