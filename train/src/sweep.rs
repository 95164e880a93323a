//! A grid of settings times seeds, since one run cannot tell a setting from luck.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use sheepdog_agents::{LearnedDog, Play};
use sheepdog_env::World;
use sheepdog_eval::{Comparison, Evaluation, Method, Suite, baseline_to_beat};

use crate::ppo::Diverged;
use crate::run::RunFolder;
use crate::{Progress, Settings, Training};

const MAX_RUNS: u64 = 10_000;

/// Runs that differ in some settings and in their seeds, each in a folder of its own.
pub struct Sweep {
    world: World,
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
        let (mut runs, mut names, mut configs) = (Vec::new(), HashSet::new(), Vec::new());
        for assignments in combinations(grid, MAX_RUNS / seeds)? {
            let point =
                if assignments.is_empty() { "base".to_owned() } else { assignments.join(" ") };
            let settings = assignments.iter().fold(base.clone(), Settings::set);
            let (config, _) = Training::new(folder, settings.clone()).fresh_config()?;
            let first_seed = config.seed;
            configs.push(config);
            for seed in first_seed..first_seed + seeds {
                let name = format!("{}/seed-{seed}", folder_name(&point));
                ensure!(names.insert(name.to_lowercase()), "the grid holds {point} twice");
                let settings = settings.clone().set(format!("seed={seed}"));
                runs.push(Run { point: point.clone(), folder: folder.join(&name), name, settings });
            }
        }
        let mut sweep = Self { world: World::default(), runs };
        // Defaults follow from a run's world and length. All arms take those of the first.
        let shared =
            configs.first().map(|config| Settings::saved(&config.to_toml(), Path::new("")));
        let earlier = sweep.match_earlier_runs(shared.unwrap_or_default())?;
        // An earlier run's world has that run's values of the grid in it.
        let varies_world = grid.iter().any(|axis| axis.trim_start().starts_with("world"));
        sweep.world =
            base.after(if varies_world { Settings::new() } else { earlier }).resolved_world()?;
        Ok(sweep)
    }

    /// The world of `base`, which is the one to rank in, whatever the grid changes in it.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Where the command leaves settings open, gives every run those of the runs that have begun, or else `shared`.
    /// Returns the former.
    fn match_earlier_runs(&mut self, shared: Settings) -> Result<Settings> {
        let mut inherited = None;
        for run in self.runs.iter().filter(|run| RunFolder::holds_run(&run.folder)) {
            let status = RunFolder::load(&run.folder)?.status;
            let own = Settings::saved(&status.config, &run.folder);
            let (saved, asked) = (own.config()?, run.settings.after(own.clone()).config()?);
            let is_as_long = match asked.steps {
                0 => asked.seconds == saved.seconds,
                steps => steps >= saved.steps || steps > status.steps,
            };
            ensure!(
                is_as_long,
                "the run {} was planned for {} dog-steps, and cannot be ranked with runs of another \
                 length; repeat its --steps or --seconds, or choose another folder",
                run.name,
                saved.steps
            );
            inherited.get_or_insert(own);
        }
        for run in self.runs.iter_mut().filter(|run| !RunFolder::holds_run(&run.folder)) {
            run.settings = run.settings.after(inherited.as_ref().unwrap_or(&shared).clone());
        }
        Ok(inherited.unwrap_or_default())
    }

    /// Trains, or carries on, every run of the `part`-th of `parts` (from 1), until `stop` is set.
    ///
    /// A run that diverges is recorded, and the others go on.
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
            match training.run(|progress| on_progress(&run.name, progress)) {
                Err(error) if error.is::<Diverged>() => log::warn!("run {}: {error:#}", run.name),
                done => drop(done.with_context(|| format!("run {}", run.name))?),
            }
        }
        Ok(())
    }

    /// How many runs, in all parts, have neither reached their last step nor diverged.
    pub fn unfinished(&self) -> usize {
        self.runs.iter().filter(|run| !run.is_over().unwrap_or(false)).count()
    }

    /// Plays each run's best dog and the world's baseline on `suite`, with the seeds of a setting as one group.
    ///
    /// A setting with a run that diverged is named in a note, and not ranked on its other runs.
    pub fn compare(&self, suite: &Suite) -> Result<Comparison> {
        let best = |run: &Run| LearnedDog::load(&run.folder)?.player(&run.name, Play::default());
        let (mut players, mut methods, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for runs in self.runs.chunk_by(|a, b| a.point == b.point) {
            let (point, count) = (&runs[0].point, runs.len());
            match runs.iter().filter_map(|run| RunFolder::divergence(&run.folder)).count() {
                0 => {
                    players.extend(runs.iter().map(best).collect::<Result<Vec<_>>>()?);
                    let names = runs.iter().map(|run| run.name.clone()).collect();
                    methods.push(Method::group(point, names));
                }
                failed => notes.push(format!("{point} diverged in {failed} of {count} runs.")),
            }
        }
        let baseline = baseline_to_beat(suite.trials(), None)?;
        methods.push(Method::baseline(baseline.name()));
        players.push(baseline);
        let results = Evaluation::for_world(suite.world()).run(&players, suite, || {})?;
        let mut comparison = Comparison::new(suite, &results, &methods)?;
        notes.into_iter().for_each(|note| comparison.note(note));
        Ok(comparison)
    }
}

impl Run {
    fn is_over(&self) -> Result<bool> {
        let status = RunFolder::load(&self.folder)?.status;
        let own = Settings::saved(&status.config, &self.folder);
        let planned = match self.settings.after(own.clone()).config()?.steps {
            0 => own.config()?.steps,
            asked => asked,
        };
        Ok((1..=status.steps).contains(&planned) || RunFolder::divergence(&self.folder).is_some())
    }
}

/// Each combination as a list of `key=value`.
fn combinations(grid: &[String], most: u64) -> Result<Vec<Vec<String>>> {
    let (mut combinations, mut keys) = (vec![Vec::new()], HashSet::new());
    for axis in grid {
        let (key, values) = listed_values(axis)?;
        ensure!(keys.insert(key), "the grid has `{key}` twice; list all its values at once");
        ensure!(
            (combinations.len() * values.len()) as u64 <= most,
            "a sweep may have {MAX_RUNS} runs at most"
        );
        let extended = combinations.iter().flat_map(|before: &Vec<String>| {
            values.iter().map(move |value| [&before[..], &[format!("{key}={value}")]].concat())
        });
        combinations = extended.collect();
    }
    Ok(combinations)
}

/// The key and the values of `KEY=VALUE,VALUE`. Commas within brackets are part of a value.
pub fn listed_values(list: &str) -> Result<(&str, Vec<&str>)> {
    let (key, values) =
        list.split_once('=').with_context(|| format!("write {list:?} as KEY=VALUE,VALUE"))?;
    let mut depth = 0;
    let is_separator = |letter| {
        depth += i32::from(matches!(letter, '[' | '{')) - i32::from(matches!(letter, ']' | '}'));
        letter == ',' && depth == 0
    };
    Ok((key.trim(), values.split(is_separator).map(str::trim).collect()))
}

/// Legal on every file system, and free of the commas that `eval --group` splits at.
fn folder_name(point: &str) -> String {
    point.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"=.-+".contains(letter), "_")
}
