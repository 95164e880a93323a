//! The run folder. The state file is the truth, and every other file can be made again from it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use sheepdog_agents::LearnedDog;
use sheepdog_env::io::{is_leftover, is_same, read_limited, write_atomically};

use super::claim::{Claim, LOCK, OWNER};
use super::metrics::{Metrics, keep_copy};
use super::state::{FORMAT, State};

const STATE: &str = "state.safetensors";
const LATEST: &str = "latest.safetensors";
const LIVE: &str = "live.safetensors";
const CONFIG: &str = "config.toml";
const VERSION: &str = "run.json";
const METRICS: &str = "metrics.csv";
const EVENTS: &str = "events.out.tfevents.sheepdog";
const CHECKPOINTS: &str = "checkpoints";
const DIVERGED: &str = "diverged.txt";
const DERIVED: [&str; 7] =
    [LearnedDog::BEST_OF_RUN, LATEST, LIVE, CONFIG, VERSION, METRICS, DIVERGED];
const STATE_LIMIT_MB: u64 = 1 << 20;

/// Where the run in `folder` keeps its figures, as a CSV.
pub fn metrics_file(folder: &Path) -> PathBuf {
    folder.join(METRICS)
}

/// The newest dog of the run in `folder`, if that is still training or was killed.
pub fn live_file(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(LIVE)).filter(|file| file.exists())
}

/// A folder that no other trainer can use while this value lives.
pub struct RunFolder {
    path: PathBuf,
    claim: Claim,
}

impl RunFolder {
    /// The copy of the dog that a fine-tune started from.
    pub const INIT: &str = "init.safetensors";

    pub fn holds_run(path: &Path) -> bool {
        path.join(STATE).exists()
    }

    /// Whether `file` is one that a run has written or will write.
    pub fn owns(file: &Path) -> bool {
        let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else { return false };
        let name = name.to_string_lossy().to_lowercase();
        let is_in_run = DERIVED.contains(&&*name)
            || [STATE, LOCK, OWNER, Self::INIT].contains(&&*name)
            || name.starts_with(EVENTS);
        let is_in_checkpoints = is_checkpoint(&name) && folder.ends_with(CHECKPOINTS);
        (is_in_run && Self::holds_run(folder))
            || (is_in_checkpoints && folder.parent().is_some_and(Self::holds_run))
    }

    /// Whether `input` is the run in `path`, or one of its files.
    pub fn includes(path: &Path, input: &Path) -> bool {
        derived(path).chain([path.join(Self::INIT), path.to_owned()]).any(|it| is_same(&it, input))
    }

    /// The last save. It needs no claim, since a save is one rename.
    pub fn load(path: &Path) -> Result<State> {
        let file = path.join(STATE);
        State::decode(&read_limited(&file, STATE_LIMIT_MB)?)
            .with_context(|| format!("cannot resume from {}", file.display()))
    }

    /// Why the run in `path` blew up, if it did.
    pub fn divergence(path: &Path) -> Option<String> {
        fs::read_to_string(path.join(DIVERGED)).ok()
    }

    pub fn open(path: &Path) -> Result<Self> {
        let has_contents = |file: &PathBuf| fs::metadata(file).is_ok_and(|it| it.len() > 0);
        if !Self::holds_run(path)
            && let Some(file) = derived(path).find(has_contents)
        {
            bail!(
                "a run would overwrite {}, which is not part of one; choose another folder",
                file.display()
            );
        }
        let claim = Claim::new(path)?;
        for folder in [path, &path.join(CHECKPOINTS)] {
            files_in(folder, is_leftover).iter().try_for_each(|file| remove(file))?;
        }
        Ok(Self { path: path.to_owned(), claim })
    }

    /// Fails if the folder is no longer this trainer's.
    pub fn check(&self) -> Result<()> {
        self.claim.check()
    }

    /// Keeps a copy of its config, if that is no longer what the run in `state` wrote.
    pub fn keep_edits(&self, state: &State) -> Result<()> {
        let file = self.path.join(CONFIG);
        let is_edited = fs::read(&file).is_ok_and(|text| text != state.status.config.as_bytes());
        if is_edited { keep_copy(&file) } else { Ok(()) }
    }

    /// Deletes what a run wrote, and nothing else. The state goes last, as it marks the rest as ours.
    pub fn clear(&self) -> Result<()> {
        let has_init = Self::load(&self.path).is_ok_and(|state| state.status.init.is_some());
        let init = has_init.then(|| self.path.join(Self::INIT));
        // Event files are only emptied: an open TensorBoard never gets past one that has gone.
        let events = event_files(&self.path);
        let others = derived(&self.path).chain(init).filter(|file| !events.contains(file));
        others.into_iter().try_for_each(|file| remove(&file))?;
        events.iter().try_for_each(|file| write_atomically(file, &[]))?;
        remove(&self.path.join(STATE))
    }

    pub fn save_init(&self, dog: &LearnedDog) -> Result<()> {
        let file = self.path.join(Self::INIT);
        anyhow::ensure!(
            !file.exists() || LearnedDog::load(&file).is_ok_and(|there| there == *dog),
            "a run would overwrite {}, which is not part of one; choose another folder",
            file.display()
        );
        dog.save(file)
    }

    pub fn save_state(&self, state: &State) -> Result<()> {
        self.check()?;
        write_atomically(&self.path.join(STATE), &state.encode()?)?;
        remove(&self.path.join(DIVERGED))
    }

    /// Leaves the dog in training for others to watch, or with `None` takes it away.
    pub fn show(&self, dog: Option<&LearnedDog>) -> Result<()> {
        self.check()?;
        let file = self.path.join(LIVE);
        dog.map_or_else(|| remove(&file), |dog| dog.save(&file))
    }

    pub fn save_divergence(&self, reason: &str) -> Result<()> {
        self.check()?;
        write_atomically(&self.path.join(DIVERGED), reason.as_bytes())
    }

    /// Writes the files that follow from the state just saved.
    pub fn save_derived(
        &self,
        config: &str,
        best: &LearnedDog,
        latest: &LearnedDog,
        keep: usize,
    ) -> Result<()> {
        self.check()?;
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
        // TensorBoard opens each name once, and reads files in the order of their names.
        let earlier = event_files(&self.path);
        let number = |file: &PathBuf| file.extension()?.to_str()?.parse::<u64>().ok();
        let name = match earlier.last() {
            None => EVENTS.to_owned(),
            Some(last) => format!("{EVENTS}.{:06}", number(last).unwrap_or(0).saturating_add(1)),
        };
        Metrics::open(&metrics_file(&self.path), &self.path.join(name), steps)
    }
}

fn derived(run: &Path) -> impl Iterator<Item = PathBuf> {
    DERIVED.iter().map(|name| run.join(name)).chain(checkpoints(run)).chain(event_files(run))
}

/// Oldest first.
fn event_files(run: &Path) -> Vec<PathBuf> {
    files_in(run, |name| name.starts_with(EVENTS))
}

/// Oldest first.
fn checkpoints(run: &Path) -> Vec<PathBuf> {
    files_in(&run.join(CHECKPOINTS), is_checkpoint)
}

fn is_checkpoint(name: &str) -> bool {
    let steps = name.strip_prefix("step-").and_then(|name| name.strip_suffix(".safetensors"));
    steps.is_some_and(|steps| steps.len() >= 12 && steps.bytes().all(|byte| byte.is_ascii_digit()))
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

/// The baseline that the run in `folder` measures its dog against, once it has.
pub fn baseline_of_run(folder: &Path) -> Option<String> {
    RunFolder::load(folder).ok()?.status.baseline
}
