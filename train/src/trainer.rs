//! The training loop: iterate, evaluate, log, save.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Context, Result};
use sheepdog_agents::{Header, LearnedDog, Origin, Play};
use sheepdog_env::{Configuration, EnvConfig, Family};

use crate::budget::Budget;
use crate::config::Config;
use crate::device::Engine;
use crate::ppo::{Diverged, Learner};
use crate::run::{Best, Figures, Metrics, RunFolder, State};
use crate::validation::{TIMID_ADVICE, Validation, advice, in_time};
use crate::{Ranks, Skill};

/// A stage that waits for a result is measured at least this often in a run.
const STAGE_CHECKS: u64 = 20;
/// The dog-steps between those measurements while a time budget has yet to plan the run.
const UNPLANNED_STAGE_CHECK: u64 = 100_000;

/// The seconds between dogs that are left in the folder to be watched.
const SHOW_EVERY: f64 = 3.0;

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// Dog-steps so far.
    pub steps: u64,
    /// Dog-steps in all, or 0 while a time budget has yet to decide them.
    pub planned_steps: u64,
    /// The time spent training so far.
    pub seconds: f64,
    /// The fields that are stepped at once.
    pub fields: usize,
    /// The curriculum's stage, until the mix is reached.
    pub stage: Option<&'a str>,
    /// The latest evaluation.
    pub skill: Option<Skill>,
    /// The dog-steps at which that was made, if the run recorded them.
    pub skill_steps: Option<u64>,
    /// The name of the baseline that it is measured against.
    pub baseline: &'a str,
}

/// What a run left.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The dog of the best evaluation, or the latest if there has been none.
    pub best: LearnedDog,
    /// That evaluation.
    pub skill: Option<Skill>,
    /// Dog-steps so far.
    pub steps: u64,
    /// The time spent training so far.
    pub seconds: f64,
    /// False if it was stopped, by request or by the clock, and can be resumed.
    pub complete: bool,
    /// The one configuration that it trained on, if its mix has no other.
    pub configuration: Option<Configuration>,
    /// The family that it trained on, if any.
    pub family: Option<Family>,
    /// The name of the baseline that it was measured against.
    pub baseline: String,
    /// What to try, if it ended with a dog that is no better than that.
    pub advice: Option<String>,
}

pub struct Trainer {
    config: Config,
    state: State,
    env: EnvConfig,
    ranks: Ranks,
    /// Rank 0 alone has them.
    files: Option<(RunFolder, Metrics)>,
    learner: Learner,
    /// Made when first needed.
    validation: Option<Validation>,
    stage_validation: Option<Validation>,
    was_timid: bool,
    /// When a run that follows the clock gives up an evaluation.
    deadline: Option<Instant>,
}

impl Trainer {
    pub fn new(
        config: Config,
        mut state: State,
        env: EnvConfig,
        folder: Option<RunFolder>,
        ranks: Ranks,
        engine: Engine,
    ) -> Result<Self> {
        folder.iter().try_for_each(|folder| folder.save_state(&state))?;
        let (stage, network) = (state.status.stage, state.status.network.clone());
        let mut learner = Learner::new(&config, stage, &env, network, ranks, engine)?;
        if let Some(shards) = state.shards.take() {
            learner.restore(shards).context("the run's saved state is damaged")?;
        }
        let metrics = folder.as_ref().map(|folder| folder.metrics(state.status.steps));
        let files = folder.zip(metrics.transpose()?);
        let trainer = Self {
            config,
            state,
            env,
            ranks,
            files,
            learner,
            validation: None,
            stage_validation: None,
            was_timid: false,
            deadline: None,
        };
        trainer.save_derived()?;
        Ok(trainer)
    }

    pub fn run(
        mut self,
        stop: &AtomicBool,
        mut on_progress: impl FnMut(&Progress<'_>),
    ) -> Result<Trained> {
        let (mut saved_at, earlier_seconds) = (self.state.status.steps, self.state.status.seconds);
        let mut budget = Budget::start(&self.config, saved_at);
        self.deadline = budget.deadline();
        // Clocks and signals differ from rank to rank, so whatever follows from them is agreed on.
        let (follows_budget, ranks) = (self.config.steps == 0, self.ranks);
        let mut shown_at = 0.0;
        on_progress(&self.progress());
        if self.state.status.is_fine_tune() && self.state.status.best.is_none() {
            self.validation = in_time(self.start_validation())?;
        }
        while !(self.is_complete()
            || ranks.any(budget.is_used_up() || stop.load(Ordering::Relaxed))?)
        {
            // If a plan falls short of time, the dog that the user gets should still be a late one.
            let is_last = || ranks.any(follows_budget && budget.is_used_up());
            self.files.iter().try_for_each(|(folder, _)| folder.check())?;
            if let Err(error) = self.iterate(|| earlier_seconds + budget.spent(), is_last) {
                if let Some((folder, _)) = self.files.as_ref().filter(|_| error.is::<Diverged>()) {
                    let step = self.state.status.steps;
                    folder.save_divergence(&format!(
                        "its loss was no longer finite after step {step}\n"
                    ))?;
                }
                let kept = format!("training stopped; the checkpoint of step {saved_at} is kept");
                return Err(error.context(kept));
            }
            let steps = self.state.status.steps;
            let plan = match self.config.steps {
                0 => ranks.of_leader(|| Ok(budget.plan(steps)))?,
                _ => None,
            };
            if let Some(plan) = plan {
                self.config.steps = plan;
                self.state.status.config = self.config.to_toml();
            }
            if plan.is_some() || passed(self.config.run.checkpoint_every, saved_at, steps) {
                saved_at = self.save()?;
            }
            if budget.spent() >= shown_at + SHOW_EVERY {
                shown_at = budget.spent();
                self.show(Some(&self.latest_dog()))?;
            }
            on_progress(&self.progress());
        }
        if saved_at != self.state.status.steps {
            self.save()?;
        }
        self.show(None)?;
        self.warn_of_unmet_aims();
        let has_ended = self.is_complete() || (follows_budget && budget.is_used_up());
        let status = &self.state.status;
        Ok(Trained {
            best: self.best_dog(),
            skill: status.best.map(|best| best.skill),
            steps: status.steps,
            seconds: status.seconds,
            complete: self.is_complete(),
            configuration: self.config.only(),
            family: self.config.family.clone(),
            baseline: self.baseline().to_owned(),
            advice: status
                .best
                .filter(|_| has_ended)
                .and_then(|best| advice(best.skill, self.baseline(), !self.config.init.is_empty())),
        })
    }

    fn warn_of_unmet_aims(&self) {
        let status = &self.state.status;
        if !(self.is_complete() && self.ranks.leads()) {
            return;
        }
        if let Some(stage) = self.config.curriculum.get(status.stage) {
            log::warn!(
                "the run ended in the stage {:?}, and never trained on its mix; raise `steps`, or end the stage sooner",
                stage.name
            );
        }
        if status.best.is_some_and(|best| best.steps == 0) {
            log::warn!(
                "no evaluation clearly beat the dog that the run started from, so that is still its best"
            );
        }
    }

    fn iterate(
        &mut self,
        clock: impl Fn() -> f64,
        is_last: impl Fn() -> Result<bool>,
    ) -> Result<()> {
        let (annealing, before) = (self.annealing(), self.state.status.steps);
        let iteration = self.learner.iterate(&mut self.state.optimizer, annealing)?;
        self.state.status.steps += iteration.steps;

        let is_due = passed(self.config.run.evaluate_every, before, self.state.status.steps);
        let skill = (is_due || self.is_complete() || is_last()?)
            .then(|| in_time(self.evaluate()))
            .transpose()?
            .flatten();
        self.state.status.seconds = clock();
        let (status, updates, ppo) =
            (&self.state.status, self.state.optimizer.updates, &self.config.ppo);
        if let Some((_, metrics)) = &mut self.files {
            metrics.log(&Figures {
                status,
                iteration: &iteration,
                ppo,
                annealing,
                updates,
                skill,
            })?;
        }

        if in_time(self.stage_is_over(before))? == Some(true) {
            let status = &mut self.state.status;
            (status.stage, status.stage_started) = (status.stage + 1, status.steps);
            self.stage_validation = None;
            self.learner.replace_fields(&self.config, status.stage, &self.env)?;
        }
        Ok(())
    }

    /// The schedule: 1 while it holds, then falling to 0 at the last step.
    fn annealing(&self) -> f64 {
        if self.config.steps == 0 {
            return 1.0;
        }
        let left = 1.0 - self.state.status.steps as f64 / self.config.steps as f64;
        (left / (1.0 - self.config.ppo.hold)).min(1.0)
    }

    fn is_complete(&self) -> bool {
        self.config.steps > 0 && self.state.status.steps >= self.config.steps
    }

    /// Measures the dog on the mix, whatever the stage, so that all evaluations can be compared.
    fn evaluate(&mut self) -> Result<Skill> {
        let validation = self.validation.take().map_or_else(|| self.start_validation(), Ok)?;
        let (skill, is_timid, logs) = self.measure(&validation, &self.latest_dog())?;
        if is_timid && !std::mem::replace(&mut self.was_timid, true) && self.ranks.leads() {
            log::warn!("{TIMID_ADVICE}");
        }
        let has_moved_on = self.state.status.best.is_none_or(|best| best.steps > 0)
            || validation.clears_bar(&logs);
        self.validation = Some(validation);
        let status = &mut self.state.status;
        (status.skill, status.skill_steps) = (Some(skill), Some(status.steps));
        if has_moved_on && status.best.is_none_or(|best| skill.ratio <= best.skill.ratio) {
            status.best = Some(Best { steps: status.steps, skill });
            self.state.best_weights.clone_from(&self.state.optimizer.weights);
        }
        Ok(skill)
    }

    /// Also scores the dog to beat. An earlier score may be from other layouts or another machine.
    fn start_validation(&mut self) -> Result<Validation> {
        // A run that has logged ratios keeps to their baseline.
        let named = self.state.status.best.map(|_| self.baseline().to_owned());
        let mut validation = self.validation_of(self.config.curriculum.len(), named)?;
        self.state.status.baseline = Some(validation.baseline.clone());
        let status = &self.state.status;
        if let Some(steps) =
            status.best.map(|best| best.steps).or(status.is_fine_tune().then_some(0))
        {
            let (skill, _, logs) =
                self.measure(&validation, &self.dog(&self.state.best_weights, steps))?;
            (self.state.status.best, validation.bar) = (Some(Best { steps, skill }), logs);
        }
        Ok(validation)
    }

    fn baseline(&self) -> &str {
        self.state.status.baseline.as_ref().unwrap_or(&self.config.world.study().baseline)
    }

    fn validation_of(&self, stage: usize, baseline: Option<String>) -> Result<Validation> {
        Validation::new(&self.config, stage, baseline, self.ranks, self.deadline)
    }

    fn stage_is_over(&mut self, steps_before: u64) -> Result<bool> {
        let status = &self.state.status;
        let Some(stage) = self.config.curriculum.get(status.stage) else {
            return Ok(false);
        };
        if stage.until_steps > 0 && status.steps - status.stage_started >= stage.until_steps {
            return Ok(true);
        }
        let interval = match self.config.steps {
            0 => UNPLANNED_STAGE_CHECK,
            planned => planned.div_ceil(STAGE_CHECKS),
        };
        let is_due =
            passed(interval.min(self.config.run.evaluate_every), steps_before, status.steps);
        if stage.until_ratio == 0.0 || !is_due {
            return Ok(false);
        }
        let games = self
            .stage_validation
            .take()
            .map_or_else(|| self.validation_of(status.stage, None), Ok)?;
        let is_reached = self.measure(&games, &self.latest_dog())?.0.ratio <= stage.until_ratio;
        self.stage_validation = Some(games);
        Ok(is_reached)
    }

    fn measure(
        &self,
        validation: &Validation,
        dog: &LearnedDog,
    ) -> Result<(Skill, bool, Vec<f64>)> {
        let observation = self.env.observation.clone();
        // Stored runs of released observations have logged ratios of greedy play.
        let play = if observation.extras().briefed { Play::default() } else { Play::Greedy };
        validation.measure(&dog.player_observing("the dog", play, observation)?)
    }

    /// Returns the step saved.
    fn save(&mut self) -> Result<u64> {
        self.state.shards = Some(self.learner.save()?);
        if let Some((folder, metrics)) = &mut self.files {
            metrics.sync()?;
            folder.save_state(&self.state)?;
        }
        self.state.shards = None;
        self.save_derived()?;
        Ok(self.state.status.steps)
    }

    fn save_derived(&self) -> Result<()> {
        let (config, keep) = (&self.state.status.config, self.config.run.keep_checkpoints);
        let Some((folder, _)) = &self.files else { return Ok(()) };
        folder.save_derived(config, &self.best_dog(), &self.latest_dog(), keep)
    }

    fn show(&self, dog: Option<&LearnedDog>) -> Result<()> {
        self.files.iter().try_for_each(|(folder, _)| folder.show(dog))
    }

    fn latest_dog(&self) -> LearnedDog {
        self.dog(&self.state.optimizer.weights, self.state.status.steps)
    }

    fn best_dog(&self) -> LearnedDog {
        let best = self.state.status.best;
        best.map_or_else(
            || self.latest_dog(),
            |best| self.dog(&self.state.best_weights, best.steps),
        )
    }

    fn dog(&self, weights: &[f32], steps: u64) -> LearnedDog {
        let status = &self.state.status;
        // When a run was stopped has no bearing on its dog.
        let seconds = if self.config.steps == 0 { self.config.seconds } else { 0.0 };
        let origin = Origin {
            program: crate::PROGRAM.to_owned(),
            seed: self.config.seed,
            steps,
            earlier_steps: status.earlier_steps,
            config: Config { seconds, ..self.config.clone() }.to_toml(),
        };
        let (world, scale) = (&self.config.world, self.config.scale());
        LearnedDog::new(
            Header::new(&status.observation, status.network.clone(), origin, world, scale),
            weights,
        )
    }

    fn progress(&self) -> Progress<'_> {
        let status = &self.state.status;
        Progress {
            steps: status.steps,
            planned_steps: self.config.steps,
            seconds: status.seconds,
            fields: self.learner.fields(),
            stage: self.config.curriculum.get(status.stage).map(|stage| stage.name.as_str()),
            skill: status.skill,
            skill_steps: status.skill_steps,
            baseline: self.baseline(),
        }
    }
}

/// Whether a multiple of `interval` lies after `before` and no later than `now`.
fn passed(interval: u64, before: u64, now: u64) -> bool {
    now / interval > before / interval
}
