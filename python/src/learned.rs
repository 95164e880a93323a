//! What needs Burn: the command, training, and a network's own outputs.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use sheepdog::dogs;
use sheepdog_agents::{LearnedDog, Play, Player};
use sheepdog_env::{Configuration, Task};
use sheepdog_train::{Progress, Settings, Training};

use crate::actions::to_row;
use crate::dog::{Dog, Files};
use crate::outputs::outputs;
use crate::runtime::{interruptible, python_error};
use crate::world::World;

type Rows = Vec<Vec<f32>>;

/// A dog of the command line.
#[derive(Clone)]
pub struct Source {
    dog: dogs::Loaded,
    /// The files and runs that it was read from.
    inputs: Vec<PathBuf>,
    /// Where its name led when it was loaded.
    path: Option<PathBuf>,
}

impl Source {
    pub fn new(name: &str, files: Option<Files>) -> Result<Self> {
        let read = |(name, bytes): (String, Vec<u8>)| Ok((name, LearnedDog::from_bytes(&bytes)?));
        let dog = match files {
            Some(files) => dogs::Loaded {
                source: name.to_owned(),
                networks: files.into_iter().map(read).collect::<Result<_>>()?,
            },
            None => dogs::Loaded::new(name)?,
        };
        let inputs = dogs::files(name).iter().flat_map(std::path::absolute).collect();
        Ok(Self { dog, inputs, path: std::path::absolute(name).ok() })
    }

    pub fn name(&self) -> &str {
        &self.dog.source
    }

    pub fn inputs(&self) -> Vec<PathBuf> {
        self.inputs.clone()
    }

    pub fn player(&self, play: &str) -> Result<Player> {
        let play = match play {
            "sampled" => Play::Sampled,
            "greedy" => Play::Greedy,
            _ => Play::default(),
        };
        self.dog.player(self.name(), play, &|dog| dog)
    }

    pub fn files(&self) -> Result<Files> {
        self.dog.networks.iter().map(|(name, dog)| Ok((name.clone(), dog.to_bytes()?))).collect()
    }

    /// The logs of its run, if that folder still holds this dog.
    pub fn metrics(&self) -> Option<PathBuf> {
        let folder = self.path.as_ref()?;
        let is_own = LearnedDog::load(folder).ok()? == *self.dog.networks.get(self.name())?;
        dogs::metrics_of(folder.to_str()?).filter(|_| is_own)
    }

    pub fn network_alone(name: &str) -> &str {
        dogs::network_alone(name)
    }

    pub fn world_of<'a>(all: impl Iterator<Item = &'a Self>) -> Result<sheepdog_env::World> {
        dogs::world_of(all.map(|it| &it.dog))
    }
}

fn network_of(dog: &Dog) -> Result<LearnedDog> {
    let source = anyhow::Context::context(dog.source.as_ref(), "a policy has no network")?;
    source.dog.network(source.name())
}

#[pyfunction]
pub fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| sheepdog::main(words))
}

/// A learned dog's network, loaded once.
#[pyclass(frozen, module = "sheepdog._native")]
pub struct Network(LearnedDog);

/// The network of `dog`.
#[pyfunction]
pub fn network(dog: &Dog) -> PyResult<Network> {
    network_of(dog).map(Network).map_err(python_error)
}

#[pymethods]
impl Network {
    #[getter]
    fn observation(&self) -> &str {
        &self.0.header().observation
    }

    #[getter]
    fn action(&self) -> String {
        format!("{:?}", self.0.header().network.action).to_lowercase()
    }

    /// Writes it in one of the formats of `sheepdog export`. `sizes` are the Robotarium script's dogs and sheep.
    fn export(
        &self,
        format: &str,
        out: PathBuf,
        world: &World,
        sizes: Option<(usize, usize)>,
        inputs: Vec<PathBuf>,
        force: bool,
    ) -> PyResult<()> {
        let write = || {
            let given = sizes
                .map(|(dogs, sheep)| Configuration::new(Task::Basic, dogs, sheep))
                .transpose()?;
            let unknown = |_| {
                anyhow::anyhow!(
                    "format must be 'python', 'robotarium', 'safetensors', 'onnx' or 'java', not {format:?}"
                )
            };
            let outputs = outputs(inputs.into_iter().chain(world.0.files()), force);
            self.0.export(format.parse().map_err(unknown)?, &world.0, given, &out, outputs)
        };
        write().map_err(python_error)
    }

    /// Its `env.unit` and `env.action_repeat` in `world`.
    fn scale(&self, world: &World) -> (f64, u32) {
        self.0.header().scale.unwrap_or_default().settings(&world.0)
    }

    /// For each row, its action and its logits. A raw move is a part of a standard dog's stride in its own world.
    fn run(&self, rows: PyReadonlyArray2<'_, f32>) -> PyResult<(Rows, Rows)> {
        let width = rows.as_array().ncols().max(1);
        let outputs = self.0.outputs(rows.as_slice()?.chunks(width)).map_err(python_error)?;
        let stride = match self.action().as_str() {
            "move" => {
                let world = self.0.world().map_err(python_error)?;
                let (instance, scale) =
                    (world.typical(), self.0.header().scale.unwrap_or_default());
                let scale = scale.for_observation(&*self.0.observation().map_err(python_error)?);
                instance.bodies[0].speed * f64::from(scale.repeat_in(instance))
                    / scale.unit_in(instance)
            }
            _ => 1.0,
        };
        Ok(outputs
            .into_iter()
            .map(|(action, logits)| (to_row(action, stride as f32), logits))
            .unzip())
    }
}

/// The options of `sheepdog train`.
#[derive(FromPyObject)]
pub struct Options<'py> {
    out: PathBuf,
    config: Option<PathBuf>,
    /// A config that was given as a dict.
    text: String,
    world: Option<PyRef<'py, World>>,
    only: Option<(usize, usize, Option<usize>)>,
    assignments: Vec<String>,
    init: Option<PyRef<'py, Dog>>,
    resume: bool,
    force: bool,
    threads: Option<usize>,
}

impl Options<'_> {
    fn training(&self) -> Result<Training> {
        let mut settings = self.config.iter().try_fold(Settings::new(), Settings::file)?;
        if !self.text.is_empty() {
            settings = settings.text("config", &self.text);
        }
        settings = self.world.iter().fold(settings, |settings, world| settings.world(&world.0));
        if let Some((dogs, sheep, black)) = self.only {
            settings = settings.only(Configuration::new(Task::with_black(black), dogs, sheep)?);
        }
        settings = self.assignments.iter().fold(settings, Settings::set);
        let training = Training::new(&self.out, settings).resume(self.resume).force(self.force);
        let inputs = self.init.iter().flat_map(|dog| dog.inputs()).chain(self.config.clone());
        self.init
            .iter()
            .try_fold(training.inputs(inputs), |training, dog| Ok(training.init(network_of(dog)?)))
    }
}

/// `report(steps, planned steps, seconds, ratio, baseline, the ratio's steps)` returns whether to go on.
/// The result is the steps, the seconds, the best ratio and whether the run is complete.
#[pyfunction]
pub fn train(
    py: Python<'_>,
    options: Options<'_>,
    report: Py<PyAny>,
) -> PyResult<(u64, f64, Option<f64>, bool)> {
    let (stop, mut raised) = (Arc::new(AtomicBool::new(false)), None);
    let training = options.training().map_err(python_error)?.stop_on(Arc::clone(&stop));
    let on_progress = |progress: &Progress<'_>| {
        let Progress { steps, planned_steps, seconds, skill, baseline, .. } = *progress;
        let figures = (
            steps,
            planned_steps,
            seconds,
            skill.map(|it| it.ratio),
            baseline,
            progress.skill_steps,
        );
        let goes_on = Python::attach(|py| report.bind(py).call1(figures)?.is_truthy());
        stop.fetch_or(!matches!(goes_on, Ok(true)), Ordering::Relaxed);
        raised = raised.take().or(goes_on.err());
    };
    let trained = interruptible(py, options.threads, &stop, || training.run(on_progress))?;
    trained.advice.iter().for_each(|advice| log::warn!("{advice}"));
    raised.map_or(
        Ok((trained.steps, trained.seconds, trained.skill.map(|it| it.ratio), trained.complete)),
        Err,
    )
}
