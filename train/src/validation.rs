//! Measuring a dog as it trains, on layouts that neither training nor any suite draws.

use std::time::Instant;

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sheepdog_agents::{Player, baseline};
use sheepdog_env::{Field, Purpose, generator};
use sheepdog_eval::{Evaluation, OutOfTime, Outcome, Trial, baseline_to_beat};

use crate::config::Config;
use crate::{Ranks, mix};

/// A dog gets this many times the baseline's ticks, so that a hopeless one is quick to measure.
const ALLOWANCE: u32 = 3;
/// A tuned dog replaces the one that it started from only if it is this many standard errors faster.
const CLEARLY: f64 = 1.0;

/// How well a dog did in a run's own evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skill {
    /// The geometric mean of its ticks over the baseline's on the same layouts. An unfinished game counts as 3.
    pub ratio: f64,
    /// The part of the layouts that it finished within that limit.
    pub success_rate: f64,
}

/// A dog is timid if it finishes less than this part of its games, and frightens sheep for less than this part of the baseline's time.
const TIMID: f64 = 0.25;
pub const TIMID_ADVICE: &str = "the dog is learning to avoid the sheep: it seldom comes near them, and finishes few games. Raise `reward.approach` by 0.1, or lower `reward.tick`";

/// The part of a game for which the average sheep was afraid.
fn fear(outcome: &Outcome) -> f64 {
    outcome.conduct.as_ref().map_or(0.0, |it| it.afraid / f64::from(outcome.ticks.max(1)))
}

/// What to try, if `best` is no better than the baseline.
pub fn advice(best: Skill, baseline: &str, is_tuned: bool) -> Option<String> {
    let start = if is_tuned { "" } else { " start from collie with --init," };
    if best.success_rate == 0.0 {
        return Some(format!(
            "The dog finished no game of its evaluations, even in {ALLOWANCE} times the ticks of \
             {baseline}. Train for longer,{start} or begin with fewer \
             sheep in a [[curriculum]] stage. If {baseline} finishes none either, raise `world.max_ticks` \
             or add dogs."
        ));
    }
    (best.ratio >= 1.0).then(|| {
        format!(
            "The dog never beat {baseline}: at best it took {:.2} times its ticks. Train for longer,\
             {start} or aim at one size with --dogs and --sheep.",
            best.ratio
        )
    })
}

/// Layouts, each with the baseline's ticks. They depend on the mix but not on the seed, so that runs of
/// one mix can be compared.
pub struct Validation {
    /// This rank's part of them.
    trials: Vec<(Trial, Outcome)>,
    pub baseline: String,
    /// The logs of the ratios of the dog that the run started from, while that is its best.
    pub bar: Vec<f64>,
    ranks: Ranks,
    /// Its games fail with [`OutOfTime`] from then on.
    deadline: Option<Instant>,
}

/// Nothing, if the time ran out.
pub fn in_time<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| if error.is::<OutOfTime>() { Ok(None) } else { Err(error) })
}

/// If the time ran out on one rank, it has on all.
fn all_in_time<T>(result: Result<T>, ranks: Ranks) -> Result<T> {
    let own = in_time(result)?;
    let is_late = ranks.any(own.is_none())?;
    Ok(own.filter(|_| !is_late).ok_or(OutOfTime)?)
}

impl Validation {
    /// For a `stage` of a run. The baseline is the one `named`, or else one that does well on these layouts.
    pub fn new(
        config: &Config,
        stage: usize,
        named: Option<String>,
        ranks: Ranks,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        let trial = |(number, spec): (u64, sheepdog_env::FieldSpec)| {
            let mut random = generator(0, Purpose::Validation, &[number]);
            let field = match &config.family {
                Some(family) => family
                    .draw(&mut random, None)
                    .map(|it| Field::scattered(&it, it.study().watch, &mut random))?,
                None => Field::scattered(spec.world(), spec.draw(&mut random), &mut random),
            };
            Ok(Trial::new(format!("validation/{number}"), field))
        };
        let specs =
            mix::sample(&config.world, &config.mix_of(stage), config.run.evaluation_trials)?;
        let mut trials: Vec<_> = (0..).zip(specs).map(trial).collect::<Result<_>>()?;
        let named = named.or_else(|| {
            Some(
                trials
                    .first()
                    .filter(|_| config.family.is_some())?
                    .field()
                    .world()
                    .study()
                    .baseline
                    .clone(),
            )
        });
        let choose = || Ok(baseline_to_beat(&trials, deadline)?.name().to_owned());
        let name = match named {
            Some(name) => name,
            None => ranks.of_leader(|| in_time(choose()))?.ok_or(OutOfTime)?,
        };
        let player = baseline(&name).with_context(|| format!("there is no baseline {name:?}"))?;
        let play = |trial: Trial| {
            let mut evaluation = Evaluation::for_world(
                config.family.as_ref().map_or(&config.world, |_| trial.field().world()),
            );
            evaluation.deadline = deadline;
            evaluation.play(&player, &trial).map(|outcome| (trial, outcome))
        };
        let trials = trials.par_drain(ranks.part(trials.len())).with_max_len(1).map(play);
        Ok(Self {
            trials: all_in_time(trials.collect(), ranks)?,
            baseline: name,
            bar: Vec::new(),
            ranks,
            deadline,
        })
    }

    /// Whether a dog with these `logs` is clearly faster than that of the bar, on the same layouts.
    pub fn clears_bar(&self, logs: &[f64]) -> bool {
        let gains = Vec::from_iter(self.bar.iter().zip(logs).map(|(bar, own)| bar - own));
        let (count, mean) = (gains.len() as f64, gains.iter().sum::<f64>() / gains.len() as f64);
        let variance =
            gains.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0);
        mean >= CLEARLY * (variance / count).sqrt()
    }

    /// Also says whether the dog is timid, and gives the log of its ratio on each layout.
    pub fn measure(&self, player: &Player) -> Result<(Skill, bool, Vec<f64>)> {
        let play = |(trial, baseline): &(Trial, Outcome)| {
            let par = baseline.ticks.max(1);
            let mut evaluation = Evaluation::for_world(trial.field().world());
            evaluation.max_ticks =
                evaluation.max_ticks.min(par * ALLOWANCE + trial.field().instance().hold());
            evaluation.deadline = self.deadline;
            let outcome = evaluation.play(player, trial)?;
            let ticks = if outcome.finished { outcome.ticks.max(1) } else { par * ALLOWANCE };
            Ok((
                (f64::from(ticks) / f64::from(par)).ln(),
                outcome.finished,
                fear(&outcome) - TIMID * fear(baseline),
            ))
        };
        let own = self.trials.par_iter().with_max_len(1).map(play).collect();
        let all = self.ranks.gather(all_in_time(own, self.ranks)?)?;
        let logs: f64 = all.iter().map(|(log, ..)| log).sum();
        let (finished, count) =
            (all.iter().filter(|(_, finished, _)| *finished).count(), all.len() as f64);
        let skill = Skill { ratio: (logs / count).exp(), success_rate: finished as f64 / count };
        Ok((
            skill,
            skill.success_rate < TIMID
                && all.iter().map(|(.., boldness)| boldness).sum::<f64>() < 0.0,
            all.iter().map(|it| it.0).collect(),
        ))
    }
}
