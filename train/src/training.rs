//! Setting a run up: new, from a dog's weights, or where it left off.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, bail, ensure};
use sheepdog_agents::network::NetworkSpec;
use sheepdog_agents::{LearnedDog, Origin};
use sheepdog_env::{ActionKind, EnvConfig, Family, Observation, Reward, RowShape};

use crate::config::{Config, CriticView};
use crate::device::Engine;
use crate::ppo::Optimizer;
use crate::run::{RunFolder, State, Status};
use crate::trainer::Trainer;
use crate::{Device, Progress, Ranks, Settings, Trained, memory, mix};

/// A training run, ready to start. It uses rayon's current thread pool.
///
/// ```no_run
/// use sheepdog_train::{Settings, Training};
///
/// let trained = Training::new("runs/first", Settings::new().set("steps=2e6")).run(|_| {})?;
/// trained.best.save("first.safetensors")?;
/// # anyhow::Ok(())
/// ```
#[derive(Clone)]
pub struct Training {
    folder: PathBuf,
    settings: Settings,
    init: Option<LearnedDog>,
    inputs: Vec<PathBuf>,
    resume: bool,
    force: bool,
    observation: Option<Arc<dyn Observation>>,
    reward: Option<Arc<dyn Reward>>,
    stop: Arc<AtomicBool>,
    device: Device,
    ranks: Ranks,
}

impl Training {
    /// A run from random weights, kept in `folder`.
    pub fn new(folder: impl Into<PathBuf>, settings: Settings) -> Self {
        Self {
            folder: folder.into(),
            settings,
            init: None,
            inputs: Vec::new(),
            resume: false,
            force: false,
            observation: None,
            reward: None,
            stop: Arc::default(),
            device: Device::Cpu,
            ranks: Ranks::ALONE,
        }
    }

    /// Starts from a dog's weights. Its network, observation, kind of action and world become the defaults.
    pub fn init(self, dog: LearnedDog) -> Self {
        Self { init: Some(dog), ..self }
    }

    /// Carries on the run in the folder, or starts it if it never saved anything.
    ///
    /// The settings may repeat the run's own, and may change `steps`, `seconds` and `run.*`.
    pub fn resume(self, resume: bool) -> Self {
        Self { resume, ..self }
    }

    /// Replaces a run that is already in the folder. Other files there are left alone.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Names the files and runs that its settings and its first dog came from, which it then refuses to replace.
    pub fn inputs(self, inputs: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().collect(), ..self }
    }

    /// Trains on an observation of your own, in place of the config's `env.observation`.
    pub fn observation(self, observation: Arc<dyn Observation>) -> Self {
        Self { observation: Some(observation), ..self }
    }

    /// Trains on a reward of your own, in place of the config's `reward`.
    pub fn reward(self, reward: Arc<dyn Reward>) -> Self {
        Self { reward: Some(reward), ..self }
    }

    /// Saves and returns early once `stop` is set.
    pub fn stop_on(self, stop: Arc<AtomicBool>) -> Self {
        Self { stop, ..self }
    }

    /// Runs inference and updates on `device`. A run may be resumed on another.
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Shares the run with the other ranks of [`Ranks::join`], each of which must run a training too.
    ///
    /// Only rank 0's folder, settings and first weights count.
    pub fn ranks(self, ranks: Ranks) -> Self {
        Self { ranks, ..self }
    }

    /// The whole config that it would train with, as TOML whose comments say where each value came from. Nothing is written.
    pub fn resolved(&self) -> Result<String> {
        if self.resume && RunFolder::holds_run(&self.folder) {
            return Ok(self.resumed(RunFolder::load(&self.folder)?)?.status.config);
        }
        self.fresh_config()?;
        self.fresh_settings()?.0.explained()
    }

    /// Trains, calling `on_progress` at the start and after each iteration.
    pub fn run(self, mut on_progress: impl FnMut(&Progress<'_>) + Send) -> Result<Trained> {
        self.run_reporting(&mut on_progress)
    }

    /// It is not generic, so that the trainer is compiled here, and not in a caller that is optimised less.
    fn run_reporting(self, on_progress: &mut (dyn FnMut(&Progress<'_>) + Send)) -> Result<Trained> {
        let (engine, ranks) = (Engine::open(self.device)?, self.ranks);
        let opened = ranks.leads().then(|| self.open()).transpose()?;
        let (folder, state) = opened.unzip();
        let state =
            State::decode(&ranks.of_leader(|| state.context("rank 0 has no run")?.encode())?)?;
        let config = saved_settings(&state).config()?;
        let env = env_config(&config, self.observation_of(&config)?, self.reward.clone());
        // Work handed out from inside the pool wakes one thread fewer each time.
        rayon::scope(|_| {
            Trainer::new(config, state, env, folder, ranks, engine)?.run(&self.stop, on_progress)
        })
    }

    fn open(&self) -> Result<(RunFolder, State)> {
        let has_run = || RunFolder::holds_run(&self.folder);
        // A mistake in the settings is found before the folder is touched.
        let fresh = if self.resume && has_run() { None } else { Some(self.fresh()?) };
        let folder = RunFolder::open(&self.folder)?;
        let state = match fresh {
            Some((fresh, init)) if !has_run() || (self.force && !self.resume) => {
                if has_run() {
                    if let Some(input) =
                        self.inputs.iter().find(|it| RunFolder::includes(&self.folder, it))
                    {
                        bail!(
                            "{} is read by this command, and would be lost; train in another folder",
                            input.display()
                        );
                    }
                    folder.clear()?;
                }
                init.iter().try_for_each(|dog| folder.save_init(dog)).map(|()| fresh)?
            }
            Some(_) if !self.resume => bail!(
                "{} already holds a run; carry it on with --resume, or replace it with --force",
                self.folder.display()
            ),
            _ => {
                let state = RunFolder::load(&self.folder)?;
                folder.keep_edits(&state)?;
                self.resumed(state)?
            }
        };
        Ok((folder, state))
    }

    fn observation_of(&self, config: &Config) -> Result<Arc<dyn Observation>> {
        self.observation.clone().map_or_else(|| config.observation(), Ok)
    }

    fn check_fit(&self, config: &Config, network: &NetworkSpec) -> Result<()> {
        let (ranks, shards) = (self.ranks.count(), config.ppo.shards);
        ensure!(
            ranks <= shards,
            "{ranks} ranks cannot share {shards} shards; use fewer ranks, or raise `ppo.shards`"
        );
        memory::check(config, network, ranks)
    }

    /// The settings of a new run, and the dog that it starts from.
    fn fresh_settings(&self) -> Result<(Settings, Option<LearnedDog>)> {
        let Some(dog) = self.init_of(&self.settings.config()?)? else {
            return Ok((self.settings.clone(), None));
        };
        let over = |inherited| self.settings.after(inherited).continuing(all_steps(&dog));
        let inherited = network_settings(&dog, self.settings.config()?.family.is_none())?;
        let scaled = view_settings(&dog, &over(inherited.clone()).config()?);
        Ok((over(scaled.after(inherited)), Some(dog)))
    }

    /// Its config, and that dog.
    pub(crate) fn fresh_config(&self) -> Result<(Config, Option<LearnedDog>)> {
        let (settings, init) = self.fresh_settings()?;
        let config = settings.config()?;
        config.family.iter().try_for_each(Family::check)?;
        let most_dogs = config.games().map(|games| games.dogs[1]).max().unwrap_or(1);
        self.settings
            .world_keys()
            .try_for_each(|key| config.world.check_reaches(key, most_dogs))?;
        for (games, world) in config.games().zip(config.worlds()?) {
            mix::field(&world, games, games.dogs[0])?.check_unsolved()?;
            let mut keys = games.vary.iter().filter_map(|change| change.split('=').next());
            keys.try_for_each(|key| world.check_reaches(key, games.dogs[1]))?;
        }
        Ok((config, init))
    }

    /// Also gives the dog that it starts from.
    fn fresh(&self) -> Result<(State, Option<LearnedDog>)> {
        ensure!(
            !(self.resume && self.settings.is_empty() && !self.folder.is_dir()),
            "there is no run to resume in {}; check the folder's name",
            self.folder.display()
        );
        let (mut config, init) = self.fresh_config()?;
        let earlier_steps = init.as_ref().map_or(0, all_steps);
        config.init = if init.is_some() { RunFolder::INIT.to_owned() } else { String::new() };
        ensure!(
            config.family.is_none() || self.reward.is_none(),
            "a family adapts the default reward to each world, and takes no other"
        );
        let observation = self.observation_of(&config)?;
        let network = network_spec(&config, &*observation);
        network.check()?;
        self.check_fit(&config, &network)?;
        let weights = match &init {
            None => network.random_weights(config.seed),
            Some(dog) => {
                let header = dog.header();
                let own = dog
                    .observation()
                    .ok()
                    .or((header.observation == observation.name()).then(|| observation.clone()));
                let family = |it: &dyn Observation| (it.extras().plain, it.extras().briefed);
                ensure!(
                    own.as_deref().is_none_or(|own| family(own) == family(&*observation)),
                    "the dog to start from has the observation `{}`, which shares no features with `{}`; train from random weights",
                    header.observation,
                    observation.name()
                );
                let names = observation.feature_names();
                own.and_then(|own| network.matched(&names, (&header.network, &own.feature_names()), dog.weights())).context(
                    "the dog to start from has another network, action or observation than this \
                     run; leave `network`, `env.action` and `env.observation` unset to take the dog's own"
                )?
            }
        };
        let status = Status {
            config: config.to_toml(),
            observation: observation.name().to_owned(),
            own_reward: self.reward.is_some(),
            network,
            steps: 0,
            earlier_steps,
            seconds: 0.0,
            stage: 0,
            stage_started: 0,
            init: init.as_ref().map(LearnedDog::fingerprint),
            skill: None,
            skill_steps: None,
            best: None,
            baseline: None,
        };
        let best_weights = weights.clone();
        Ok((State { status, optimizer: Optimizer::new(weights), best_weights, shards: None }, init))
    }

    fn init_of(&self, config: &Config) -> Result<Option<LearnedDog>> {
        match (&self.init, config.init.as_str()) {
            (Some(dog), _) => Ok(Some(dog.clone())),
            (None, "") => Ok(None),
            (None, file) => {
                LearnedDog::load(file).context("`init` names no dog to start from").map(Some)
            }
        }
    }

    fn resumed(&self, mut state: State) -> Result<State> {
        let own = saved_settings(&state);
        let (saved, mut config) = (own.config()?, self.settings.after(own).config()?);
        if config.steps == 0 {
            config.steps = saved.steps;
        }
        if (self.init.is_some() || config.init != saved.init)
            && let Some(dog) = self.init_of(&config)?
        {
            ensure!(
                state.status.earlier_steps == all_steps(&dog)
                    && state.status.init.as_ref().is_none_or(|init| *init == dog.fingerprint()),
                "the run in {} did not start from this dog; leave the dog out to carry the run on",
                self.folder.display()
            );
        }
        config.init.clone_from(&saved.init);
        let unchanged = Config {
            steps: saved.steps,
            seconds: saved.seconds,
            run: saved.run.clone(),
            ..config.clone()
        };
        if let Some(key) = first_difference(
            &toml::from_str(&saved.to_toml())?,
            &toml::from_str(&unchanged.to_toml())?,
        ) {
            bail!("a resumed run cannot change `{key}`; start a new run from its dog with --init");
        }
        let observation = self.observation_of(&config)?;
        ensure!(
            state.status.observation == observation.name()
                && state.status.own_reward == self.reward.is_some()
                && state.status.network == network_spec(&config, &*observation),
            "the run in {} has another observation or reward; resume it from the program that began it",
            self.folder.display()
        );
        self.check_fit(&config, &state.status.network)?;
        state.status.config = config.to_toml();
        Ok(state)
    }
}

/// Those of its own run, and of the runs before.
fn all_steps(dog: &LearnedDog) -> u64 {
    let Origin { steps, earlier_steps, .. } = dog.header().origin;
    steps.saturating_add(earlier_steps)
}

fn saved_settings(state: &State) -> Settings {
    Settings::saved(&state.status.config, Path::new(""))
}

pub(crate) fn network_spec(config: &Config, observation: &dyn Observation) -> NetworkSpec {
    NetworkSpec {
        row: RowShape::new(observation, config.network.critic_view == CriticView::Global),
        action: config.env.action,
        sizes: config.network.sizes(),
        requests: observation.extras().requests && config.env.action == ActionKind::Spot,
    }
}

pub(crate) fn env_config(
    config: &Config,
    observation: Arc<dyn Observation>,
    reward: Option<Arc<dyn Reward>>,
) -> EnvConfig {
    let mut env = EnvConfig::for_world(&config.world);
    env.observation = observation;
    env.reward = reward.unwrap_or_else(|| Arc::new(config.reward.clone()));
    env.scale = config.scale();
    env.max_ticks = config.env.max_ticks;
    env.with_state = config.network.critic_view == CriticView::Global;
    env
}

/// The settings that give a dog's own network, and perhaps its world.
fn network_settings(dog: &LearnedDog, with_world: bool) -> Result<Settings> {
    let NetworkSpec { row, action, sizes, .. } = &dog.header().network;
    let view = if row.state > 0 { "global" } else { "own" };
    let sizes = toml::to_string(sizes).context("the dog's sizes are out of range")?;
    let text = format!(
        "env.action = {}\n[network]\ncritic_view = '{view}'\n{sizes}",
        toml::Value::try_from(action)?
    );
    Ok(Settings::new()
        .world(&if with_world { dog.world()? } else { Default::default() })
        .text("the dog to start from", &text))
}

/// The settings that give a dog's own observation, and its scale in the world of `config`.
fn view_settings(dog: &LearnedDog, config: &Config) -> Settings {
    let (header, mut settings) = (dog.header(), Settings::new());
    if dog.observation().is_ok() {
        settings = settings.set(format!("env.observation={}", header.observation));
    }
    let Some(scale) = header.scale else { return settings };
    let (unit, repeat) = scale.settings(&config.world);
    settings.set(format!("env={{ unit = {unit:?}, action_repeat = {repeat} }}"))
}

fn first_difference(old: &toml::Value, new: &toml::Value) -> Option<String> {
    let (old, new) = (old.as_table()?, new.as_table()?);
    let key = old.keys().chain(new.keys()).find(|&key| old.get(key) != new.get(key))?;
    let inner = old.get(key).zip(new.get(key)).and_then(|(old, new)| first_difference(old, new));
    Some(inner.map_or_else(|| key.clone(), |inner| format!("{key}.{inner}")))
}
