//! Suites, comparisons and replays, so that Python gives the same figures as the command line.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use pyo3::prelude::*;
use sheepdog_agents::{Player, baseline};
use sheepdog_env::io::Output;
use sheepdog_env::{Configuration, Task};
use sheepdog_eval::{Comparison, Evaluation, Method, Outcome, Report, Results, Trial};

use crate::dog::{Dog, Source};
use crate::game::Game;
use crate::outputs::outputs;
use crate::runtime::{detached, interruptible, python_error, show_warnings};
use crate::world::World;

#[pyclass(frozen, module = "sheepdog._native")]
pub struct Suite {
    suite: sheepdog_eval::Suite,
    evaluation: Evaluation,
    /// The files of its world and its layouts.
    #[pyo3(get)]
    inputs: Vec<PathBuf>,
}

#[derive(FromPyObject)]
enum Games {
    Sizes(usize, usize, Option<usize>),
    /// A built-in suite, or else a layouts file.
    Named(PathBuf),
}

#[pymethods]
impl Suite {
    /// With no `games`, it has the world's configuration to watch.
    #[new]
    fn new(
        world: &World,
        games: Option<Games>,
        trials: Option<usize>,
        seed: u64,
        max_ticks: Option<u32>,
    ) -> PyResult<Self> {
        use sheepdog_eval::Suite;
        show_warnings();
        let generated = |configuration| Suite::generated(&world.0, &[configuration], trials, seed);
        let mut inputs = world.0.files();
        let suite = match games {
            None => generated(world.0.study().watch),
            Some(Games::Sizes(dogs, sheep, black)) => {
                Configuration::new(Task::with_black(black), dogs, sheep).and_then(generated)
            }
            Some(Games::Named(source)) => {
                match source.to_str().filter(|name| Suite::NAMES.contains(name) || !source.exists())
                {
                    Some(name) => Suite::named(&world.0, name, trials, seed),
                    None => {
                        inputs.extend(std::path::absolute(&source));
                        Suite::read(&world.0, &source, trials, seed)
                    }
                }
            }
        };
        let mut evaluation = Evaluation::for_world(&world.0);
        (evaluation.seed, evaluation.max_ticks) = (seed, max_ticks.unwrap_or(evaluation.max_ticks));
        Ok(Self { suite: suite.map_err(python_error)?, evaluation, inputs })
    }

    fn __len__(&self) -> usize {
        self.suite.trials().len()
    }

    fn starts(&self) -> Vec<(String, Game)> {
        self.suite
            .trials()
            .iter()
            .map(|trial| (trial.name().to_owned(), trial.field().clone().into()))
            .collect()
    }

    /// Python policies play their trials in order on the calling thread, so that their own state repeats.
    fn compare(
        this: Py<Self>,
        py: Python<'_>,
        dogs: Vec<PyRef<'_, Dog>>,
        groups: Vec<(String, Vec<String>)>,
        on_trial: Py<PyAny>,
    ) -> PyResult<Compared> {
        let (Self { suite, evaluation, .. }, stop) = (this.get(), AtomicBool::new(false));
        let count = || Python::attach(|py| on_trial.call0(py).map(drop));
        let mut outcomes = Vec::new();
        for dog in dogs.iter().filter(|dog| dog.source.is_none()) {
            for trial in suite.trials() {
                outcomes.push(evaluation.play(&dog.player, trial).map_err(python_error)?);
                count()?;
            }
        }
        let players: Vec<_> = dogs.iter().map(|dog| dog.player.clone()).collect();
        let method =
            |dog: &PyRef<'_, Dog>| match dog.source.as_ref().map(Source::name).and_then(baseline) {
                Some(_) => Method::baseline(dog.player.name()),
                None => Method::single(dog.player.name()),
            };
        let alone = dogs
            .iter()
            .filter(|dog| groups.iter().flat_map(|it| &it.1).all(|run| run != dog.player.name()));
        let methods: Vec<_> = groups
            .iter()
            .map(|(name, runs)| Method::group(name, runs.clone()))
            .chain(alone.map(method))
            .collect();
        let (results, comparison) = interruptible(py, None, &stop, || {
            let results = evaluation.carry_on(&players, suite, &Results::new(outcomes)?, |_| {
                ensure!(!stop.load(Ordering::Relaxed), "interrupted");
                Ok(count()?)
            })?;
            Comparison::new(suite, &results, &methods)
                .map(|comparison| (results.grouped(&methods), comparison))
        })?;
        let sources = dogs.iter().map(|dog| dog.source.clone()).collect();
        Ok(Compared { suite: this, players, sources, results, comparison })
    }

    fn watch(
        &self,
        py: Python<'_>,
        dogs: Vec<PyRef<'_, Dog>>,
        trial: usize,
        seen_by: Option<usize>,
    ) -> PyResult<Replay> {
        let players: Vec<_> = dogs.iter().map(|dog| dog.player.clone()).collect();
        // One thread, so that Python policies are called in order.
        interruptible(py, Some(1), &AtomicBool::new(false), || {
            let trials = self.suite.trials();
            let trial = trials.get(trial).with_context(|| {
                format!("there are {} layouts; `trial` counts from 0", trials.len())
            })?;
            sheepdog_eval::Replay::record(self.evaluation, &players, trial, seen_by).map(Replay)
        })
    }
}

#[pyclass(frozen, module = "sheepdog._native")]
pub struct Compared {
    suite: Py<Suite>,
    players: Vec<Player>,
    sources: Vec<Option<Source>>,
    results: Results,
    comparison: Comparison,
}

#[pymethods]
impl Compared {
    fn table(&self) -> String {
        self.comparison.to_string()
    }

    /// The outcomes, each with its configuration, and the figures of `eval --json`.
    fn json(&self) -> String {
        let record = |outcome: &Outcome| {
            (sheepdog_eval::configuration_of(&outcome.trial).to_owned(), outcome.clone())
        };
        serde_json::json!([
            self.results.outcomes().iter().map(record).collect::<Vec<_>>(),
            self.comparison
        ])
        .to_string()
    }

    fn write_csv(&self, file: PathBuf) -> PyResult<()> {
        self.results.write_csv(file).map_err(python_error)
    }

    fn write_table(&self, file: PathBuf) -> PyResult<()> {
        self.comparison.write_table(file).map_err(python_error)
    }

    /// Each one's file name and SVG.
    fn figures(&self) -> PyResult<Vec<(String, String)>> {
        Ok(self
            .report()
            .map_err(python_error)?
            .figures()
            .iter()
            .map(|it| (it.file_name(), it.svg()))
            .collect())
    }

    fn write_report(&self, py: Python<'_>, file: PathBuf) -> PyResult<()> {
        let Suite { suite, evaluation, .. } = self.suite.get();
        detached(py, || {
            let mut report = self.report()?;
            report.add_replays(*evaluation, &self.players, suite, &self.results)?;
            report.write(file)
        })
    }
}

impl Compared {
    fn report(&self) -> Result<Report<'_>> {
        let mut report = Report::new(&self.comparison);
        for (player, source) in self.players.iter().zip(&self.sources) {
            let metrics = source.as_ref().and_then(Source::metrics);
            metrics.map_or(Ok(()), |file| report.add_curve(player.name(), file))?;
        }
        Ok(report)
    }
}

#[pyclass(frozen, module = "sheepdog._native")]
pub struct Replay(sheepdog_eval::Replay);

#[pymethods]
impl Replay {
    fn outcomes(&self) -> String {
        serde_json::json!(self.0.outcomes().collect::<Vec<_>>()).to_string()
    }

    fn write(&self, py: Python<'_>, file: PathBuf) -> PyResult<()> {
        detached(py, || self.0.write(&file))
    }
}

/// Writes the CSV of `sheepdog eval` from each trial's name, start and end.
#[pyfunction]
pub fn write_results(
    file: PathBuf,
    player: &str,
    games: Vec<(String, PyRef<'_, Game>, PyRef<'_, Game>)>,
    max_ticks: u32,
) -> PyResult<()> {
    // No action of the gym becomes an illegal move.
    let outcomes = games.iter().map(|(trial, start, end)| {
        Outcome::at(trial, player, &end.field, 0)
            .played_on(&Trial::new(trial, start.field.clone()), max_ticks)
    });
    Results::new(outcomes.collect())
        .and_then(|results| results.write_csv(file))
        .map_err(python_error)
}

/// The fields of `TrackOptions`.
type Unsaid =
    (Vec<String>, Vec<String>, Vec<(String, String)>, Option<String>, Vec<(String, String)>);

/// The fitted world, the table, and the figures as JSON.
#[pyfunction]
pub fn fit(
    py: Python<'_>,
    tracks: PathBuf,
    world: &World,
    out: Option<PathBuf>,
    report: Option<PathBuf>,
    force: bool,
    unsaid: Unsaid,
) -> PyResult<(World, String, String)> {
    let mut options = sheepdog_eval::TrackOptions::default();
    (options.dogs, options.skip, options.columns, options.time_format, options.drives) = unsaid;
    let run = || {
        let mut outputs = outputs(world.0.files().into_iter().chain([tracks.clone()]), force);
        out.iter().try_for_each(|file| outputs.add(file, Output::FittedWorld))?;
        report.iter().try_for_each(|file| outputs.add(file, Output::Report))?;
        let tracks = sheepdog_eval::Tracks::read_with(&tracks, &world.0, &options)?;
        let fit = sheepdog_eval::Fit::new(&tracks, &world.0)?;
        out.iter().try_for_each(|file| fit.write(file))?;
        report.iter().try_for_each(|file| fit.write_report(file))?;
        anyhow::Ok((World(fit.world.clone()), fit.to_string(), serde_json::to_string(&fit)?))
    };
    interruptible(py, None, &Default::default(), run)
}
