//! A run's figures, as a CSV and for TensorBoard, under Stable-Baselines3's names.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sheepdog_env::io::{read_text, write_atomically};
use sheepdog_eval::{Row, Table, logged};

use super::state::Status;
use super::tensorboard;
use crate::Skill;
use crate::config::Ppo;
use crate::ppo::Iteration;

/// What is known after one iteration.
pub struct Figures<'a> {
    pub status: &'a Status,
    pub iteration: &'a Iteration,
    pub ppo: &'a Ppo,
    pub annealing: f64,
    pub updates: u64,
    /// Present if the dog was just evaluated.
    pub skill: Option<Skill>,
}

const LIMIT_MB: u64 = 4_096;

type Column = (&'static str, fn(&Figures<'_>) -> Option<f64>);

/// New columns go at the end.
const COLUMNS: &[Column] = &[
    ("time/total_timesteps", |f| Some(f.status.steps as f64)),
    ("time/time_elapsed", |f| Some(f.status.seconds)),
    ("time/fps", |f| Some((f.status.steps as f64 / f.status.seconds).round())),
    ("curriculum/stage", |f| Some(f.status.stage as f64)),
    ("rollout/ep_len_mean", |f| f.per_field(f.iteration.games.ticks)),
    ("rollout/success_rate", |f| f.per_field(f.iteration.games.finished)),
    ("rollout/ep_rew_mean", |f| f.per_field(f.iteration.games.reward)),
    ("train/approx_kl", |f| f.per_sample(f.iteration.totals.kl)),
    ("train/clip_fraction", |f| f.per_sample(f.iteration.totals.clipped)),
    ("train/entropy_loss", |f| f.per_sample(-f.iteration.totals.entropy)),
    ("train/policy_gradient_loss", |f| f.per_sample(f.iteration.totals.policy)),
    ("train/value_loss", |f| f.per_sample(f.iteration.totals.value)),
    ("train/explained_variance", |f| Some(f.iteration.explained_variance)),
    ("train/gradient_norm", |f| Some(f.iteration.gradient_norm)),
    ("train/learning_rate", |f| Some(f.ppo.learning_rate * f.annealing)),
    ("train/clip_range", |f| Some(f.ppo.clip)),
    ("train/n_updates", |f| Some(f.updates as f64)),
    ("eval/ratio_to_baseline", |f| Some(f.skill?.ratio)),
    ("eval/success_rate", |f| Some(f.skill?.success_rate)),
];

impl Figures<'_> {
    fn per_field(&self, total: f64) -> Option<f64> {
        Some(total / self.iteration.games.fields)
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
    /// Keeps the CSV's rows up to `steps`, so that a resumed run logs no step twice.
    pub(super) fn open(csv_path: &Path, events_path: &Path, steps: u64) -> Result<Self> {
        let tags: Vec<_> = COLUMNS.iter().map(|(tag, _)| *tag).collect();
        let mut csv = format!("{}\n", tags.join(","));
        if csv_path.exists() {
            let (rows, is_as_written) = read_back(csv_path, &tags).unwrap_or_default();
            if !is_as_written {
                keep_copy(csv_path)?;
            }
            let is_saved = |row: &&Vec<Option<f64>>| row[0].is_some_and(|it| it <= steps as f64);
            csv.extend(rows.iter().filter(is_saved).map(|row| line(row)));
        }
        let mut events = Vec::new();
        tensorboard::opening(steps + 1, &mut events)?;
        let csv = Log::replace(csv_path, csv.as_bytes())?;
        Ok(Self { csv, events: Log::replace(events_path, &events)? })
    }

    pub fn log(&mut self, figures: &Figures<'_>) -> Result<()> {
        let row: Vec<_> = COLUMNS.iter().map(|(_, figure)| figure(figures)).collect();
        let mut events = Vec::new();
        for ((tag, _), value) in COLUMNS.iter().zip(&row) {
            if let Some(value) = *value {
                tensorboard::record(tag, value, figures.status.steps, &mut events)?;
            }
        }
        self.csv.with(|file| file.write_all(line(&row).as_bytes()))?;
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

fn line(row: &[Option<f64>]) -> String {
    let cell = |value: f64| {
        if value.fract() == 0.0 { value.to_string() } else { (value as f32).to_string() }
    };
    let cells: Vec<_> = row.iter().map(|value| value.map(cell).unwrap_or_default()).collect();
    cells.join(",") + "\n"
}

/// The CSV's figures under `tags`, and whether they are all that it holds.
fn read_back(path: &Path, tags: &[&str]) -> Result<(Vec<Vec<Option<f64>>>, bool)> {
    let text = read_text(path, LIMIT_MB)?;
    let header = text.lines().next().unwrap_or_default();
    let is_ours =
        header.split(',').all(|it| tags.contains(&&*it.replace("to_snowball", "to_baseline")));
    // A kill may have cut the last line short. An editor may only have dropped its end of line.
    let (earlier, last) = text.rsplit_once('\n').unwrap_or((&text, ""));
    let is_cut = is_ours && last.matches(',').count() < header.matches(',').count();
    let table = Table::parse("", if is_cut { earlier } else { &text }, &tags[..1])?;
    let figures = |row: Row<'_>| tags.iter().map(|tag| logged(&row, tag)).collect::<Vec<_>>();
    let is_read =
        |row: Row<'_>| tags.iter().all(|it| row.get(it).is_empty() || row.number(it).is_some());
    Ok((table.rows().map(figures).collect(), is_ours && table.rows().all(is_read)))
}

pub fn keep_copy(path: &Path) -> Result<()> {
    let ending = path.extension().unwrap_or_default().display();
    let mut names = (1..).map(|number| path.with_extension(format!("edited-{number}.{ending}")));
    let copy = names.find(|name| !name.exists()).unwrap_or_default();
    fs::copy(path, &copy).with_context(|| format!("cannot write {}", copy.display()))?;
    log::warn!("{} was edited; it is kept as {}", path.display(), copy.display());
    Ok(())
}
