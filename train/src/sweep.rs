//! A grid of settings times seeds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use sheepdog_agents::{LearnedDog, Play, baseline};
use sheepdog_eval::{Comparison, Evaluation, Method, Suite};

use crate::run::RunFolder;
use crate::{Progress, Settings, Training};

const MAX_RUNS: u64 = 10_000;

/// Runs that differ in some settings and in their seeds, each in a folder of its own.
pub struct Sweep {
    runs: Vec<Run>,
}

struct Run {
    /// Its values of the grid's keys.
    point: String,
    name: String,
    folder: PathBuf,
    settings: Settings,
}

impl Sweep {
    /// Every combination of the `grid`'s values, laid over `base`, with `seeds` seeds each.
    ///
    /// An entry of `grid` is like `ppo.clip=0.1,0.2`. All runs' settings are checked here.
    pub fn new(folder: &Path, base: &Settings, grid: &[String], seeds: u64) -> Result<Self> {
        ensure!(
            (1..=MAX_RUNS).contains(&seeds),
            "a sweep needs 1 to {MAX_RUNS} seeds, not {seeds}"
        );
        let (mut runs, mut names) = (Vec::new(), HashSet::new());
        for assignments in combinations(grid, MAX_RUNS / seeds)? {
            let point =
                if assignments.is_empty() { "base".to_owned() } else { assignments.join(" ") };
            let settings = assignments.iter().fold(base.clone(), Settings::set);
            let first_seed = settings.config()?.seed;
            for seed in first_seed..first_seed + seeds {
                let name = format!("{}/seed-{seed}", folder_name(&point));
                ensure!(names.insert(name.to_lowercase()), "the grid holds {point} twice");
                let settings = settings.clone().set(format!("seed={seed}"));
                runs.push(Run { point: point.clone(), folder: folder.join(&name), name, settings });
            }
        }
        Ok(Self { runs })
    }

    /// Trains, or carries on, every run of the `part`-th of `parts` (from 1), until `stop` is set.
    pub fn train(
        &self,
        (part, parts): (usize, usize),
        stop: &Arc<AtomicBool>,
        mut on_progress: impl FnMut(&str, &Progress<'_>) + Send,
    ) -> Result<()> {
        ensure!((1..=parts).contains(&part), "there is no part {part} of {parts}");
        for run in self.runs.iter().skip(part - 1).step_by(parts) {
            if stop.load(Ordering::Relaxed) {
                break;
            }
            let training = Training::new(&run.folder, run.settings.clone())
                .resume(true)
                .stop_on(Arc::clone(stop));
            training
                .run(|progress| on_progress(&run.name, progress))
                .with_context(|| format!("run {}", run.name))?;
        }
        Ok(())
    }

    /// How many runs, in all parts, have not reached their last step.
    pub fn unfinished(&self) -> usize {
        self.runs.iter().filter(|run| !is_finished(&run.folder).unwrap_or(false)).count()
    }

    /// Plays each run's best dog and `snowball` on `suite`, with the seeds of a setting as one group.
    pub fn compare(&self, suite: &Suite) -> Result<Comparison> {
        let best = |run: &Run| LearnedDog::load(&run.folder)?.player(&run.name, Play::default());
        let players: Vec<_> = self
            .runs
            .iter()
            .map(best)
            .chain(baseline("snowball").map(Ok))
            .collect::<Result<_>>()?;
        let group = |runs: &[Run]| {
            Method::group(&runs[0].point, runs.iter().map(|run| run.name.clone()).collect())
        };
        let groups = self.runs.chunk_by(|a, b| a.point == b.point).map(group);
        let methods: Vec<_> = groups.chain([Method::baseline("snowball")]).collect();
        Comparison::new(suite, &Evaluation::default().run(&players, suite, || {})?, &methods)
    }
}

/// Read from the latest dog, which needs no lock: another part may be training in that folder.
fn is_finished(folder: &Path) -> Result<bool> {
    let latest = LearnedDog::load(RunFolder::latest_of(folder))?;
    let origin = &latest.header().origin;
    let planned = Settings::new().text("its config", &origin.config).config()?.steps;
    Ok(planned > 0 && origin.steps >= planned)
}

/// Each combination as a list of `key=value`.
fn combinations(grid: &[String], most: u64) -> Result<Vec<Vec<String>>> {
    let (mut combinations, mut keys) = (vec![Vec::new()], HashSet::new());
    for axis in grid {
        let (key, values) = axis
            .split_once('=')
            .with_context(|| format!("write the grid {axis:?} as KEY=VALUE,VALUE"))?;
        ensure!(keys.insert(key.trim()), "the grid has `{key}` twice; list all its values at once");
        let values = split_outside_brackets(values);
        ensure!(
            (combinations.len() * values.len()) as u64 <= most,
            "a sweep may have {MAX_RUNS} runs at most"
        );
        let extended = combinations.iter().flat_map(|before: &Vec<String>| {
            values.iter().map(move |value| {
                [&before[..], &[format!("{}={}", key.trim(), value.trim())]].concat()
            })
        });
        combinations = extended.collect();
    }
    Ok(combinations)
}

fn split_outside_brackets(values: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |letter| {
        depth += i32::from(matches!(letter, '[' | '{')) - i32::from(matches!(letter, ']' | '}'));
        letter == ',' && depth == 0
    };
    values.split(is_separator).collect()
}

/// Legal on every file system, and free of the commas that `eval --group` splits at.
fn folder_name(point: &str) -> String {
    point.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"=.-+".contains(letter), "_")
}
