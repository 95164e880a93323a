//! A run's figures, as a CSV and for TensorBoard, under Stable-Baselines3's names.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sheepdog_agents::internal::write_atomically;

use super::state::Tally;
use super::tensorboard;
use crate::Skill;
use crate::config::Ppo;
use crate::ppo::Iteration;

/// What is known after one iteration.
pub struct Figures<'a> {
    pub tally: &'a Tally,
    pub iteration: &'a Iteration,
    pub ppo: &'a Ppo,
    pub pace: f64,
    pub updates: u64,
    /// Present if the dog was just evaluated.
    pub skill: Option<Skill>,
}

type Column = (&'static str, fn(&Figures<'_>) -> Option<f64>);

/// New columns go at the end. The first two are read back on resume.
const COLUMNS: &[Column] = &[
    ("time/total_timesteps", |f| Some(f.tally.steps as f64)),
    ("time/time_elapsed", |f| Some(f.tally.seconds)),
    ("time/fps", |f| Some((f.tally.steps as f64 / f.tally.seconds).round())),
    ("curriculum/stage", |f| Some(f.tally.stage as f64)),
    ("rollout/ep_len_mean", |f| f.recent(|game| game.0.into())),
    ("rollout/success_rate", |f| f.recent(|game| game.1.into())),
    ("rollout/ep_rew_mean", |f| f.recent(|game| game.2)),
    ("train/approx_kl", |f| f.per_sample(f.iteration.totals.kl)),
    ("train/clip_fraction", |f| f.per_sample(f.iteration.totals.clipped)),
    ("train/entropy_loss", |f| f.per_sample(-f.iteration.totals.entropy)),
    ("train/policy_gradient_loss", |f| f.per_sample(f.iteration.totals.policy)),
    ("train/value_loss", |f| f.per_sample(f.iteration.totals.value)),
    ("train/explained_variance", |f| Some(f.iteration.explained_variance)),
    ("train/gradient_norm", |f| Some(f.iteration.gradient_norm)),
    ("train/learning_rate", |f| Some(f.ppo.learning_rate * f.pace)),
    ("train/clip_range", |f| Some(f.ppo.clip)),
    ("train/n_updates", |f| Some(f.updates as f64)),
    ("eval/ratio_to_snowball", |f| Some(f.skill?.ratio)),
    ("eval/success_rate", |f| Some(f.skill?.success_rate)),
];

impl Figures<'_> {
    fn recent(&self, of: fn(&(u32, bool, f64)) -> f64) -> Option<f64> {
        let games = &self.tally.recent_games;
        (!games.is_empty()).then(|| games.iter().map(of).sum::<f64>() / games.len() as f64)
    }

    fn per_sample(&self, total: f64) -> Option<f64> {
        Some(total / self.iteration.totals.samples)
    }
}

/// The two logs, open for appending.
pub struct Metrics {
    csv: Log,
    events: Log,
}

struct Log(PathBuf, File);

impl Metrics {
    /// Keeps the CSV's whole rows up to `steps`, and makes the events again from them, so that a
    /// resumed run logs no step twice.
    pub(super) fn open(csv_path: &Path, events_path: &Path, steps: u64) -> Result<Self> {
        let old = match csv_path.exists() {
            true => {
                fs::read(csv_path).with_context(|| format!("cannot read {}", csv_path.display()))?
            }
            false => Vec::new(),
        };
        let old = String::from_utf8_lossy(&old);
        let whole_lines = old.split_inclusive('\n').skip(1).filter(|line| line.ends_with('\n'));
        let rows: Vec<Vec<Option<f64>>> = whole_lines
            .map(|line| {
                line.trim_end().split(',').map(|cell| cell.parse().ok()).collect::<Vec<_>>()
            })
            .filter(|row| row.len() > 1 && row[0].is_some_and(|step| step <= steps as f64))
            .collect();

        let tags: Vec<_> = COLUMNS.iter().map(|(tag, _)| *tag).collect();
        let (mut csv, mut events) = (format!("{}\n", tags.join(",")).into_bytes(), Vec::new());
        tensorboard::opening(&mut events)?;
        let seconds = |row: &Vec<Option<f64>>| row[1].unwrap_or_default();
        for row in &rows {
            append(row, rows.last().map_or(0.0, seconds) - seconds(row), &mut csv, &mut events)?;
        }
        Ok(Self { csv: Log::replace(csv_path, &csv)?, events: Log::replace(events_path, &events)? })
    }

    pub fn log(&mut self, figures: &Figures<'_>) -> Result<()> {
        let row: Vec<_> = COLUMNS.iter().map(|(_, figure)| figure(figures)).collect();
        let (mut csv, mut events) = (Vec::new(), Vec::new());
        append(&row, 0.0, &mut csv, &mut events)?;
        self.csv.with(|file| file.write_all(&csv))?;
        self.events.with(|file| file.write_all(&events))
    }

    /// Makes sure that a power cut cannot leave the CSV behind the state about to be saved.
    pub fn sync(&mut self) -> Result<()> {
        self.csv.with(|file| file.sync_all())
    }
}

impl Log {
    fn replace(path: &Path, contents: &[u8]) -> Result<Self> {
        write_atomically(path, contents)?;
        let file = File::options().append(true).open(path);
        Ok(Self(path.to_owned(), file.with_context(|| format!("cannot write {}", path.display()))?))
    }

    fn with(&mut self, write: impl FnOnce(&mut File) -> std::io::Result<()>) -> Result<()> {
        write(&mut self.1).with_context(|| format!("cannot write {}", self.0.display()))
    }
}

fn append(row: &[Option<f64>], age: f64, csv: &mut Vec<u8>, events: &mut Vec<u8>) -> Result<()> {
    let cell = |value: f64| {
        if value.fract() == 0.0 { value.to_string() } else { (value as f32).to_string() }
    };
    let cells: Vec<_> = row.iter().map(|value| value.map(cell).unwrap_or_default()).collect();
    writeln!(csv, "{}", cells.join(","))?;
    let step = row[0].unwrap_or_default() as u64;
    for ((tag, _), value) in COLUMNS.iter().zip(row) {
        if let Some(value) = *value {
            tensorboard::record(tag, value, step, age, events)?;
        }
    }
    Ok(())
}
