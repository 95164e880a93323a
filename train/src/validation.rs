//! Measuring a dog as it trains, on layouts that neither training nor any suite draws.

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sheepdog_agents::{Player, baseline};
use sheepdog_env::{Field, Purpose, generator};
use sheepdog_eval::{Evaluation, Outcome, Trial};

use crate::config::MixEntry;
use crate::mix;

/// A dog gets this many times snowball's ticks, so that a hopeless one is quick to measure.
const ALLOWANCE: u32 = 3;

/// How well a dog did in a run's own evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skill {
    /// The geometric mean of its ticks over `snowball`'s on the same layouts, each at most 3.
    pub ratio: f64,
    /// The part of the layouts that it finished within that limit.
    pub success_rate: f64,
}

/// Layouts, each with snowball's ticks. They depend on the mix but not on the seed, so that runs of
/// one mix can be compared.
pub struct Validation(Vec<(Trial, u32)>);

impl Validation {
    pub fn new(mix: &[MixEntry], trials: usize) -> Result<Self> {
        let snowball = baseline("snowball").context("snowball is built in")?;
        let fields = mix::sample(mix, trials)?.into_par_iter().enumerate();
        let trials = fields.map(|(number, spec)| {
            let mut random = generator(0, Purpose::Validation, &[number as u64]);
            let field = Field::scattered(spec.draw(&mut random), &mut random);
            let trial = Trial::new(format!("validation/{number}"), field);
            let ticks = Evaluation::default().play(&snowball, &trial)?.ticks;
            Ok((trial, ticks))
        });
        Ok(Self(trials.collect::<Result<_>>()?))
    }

    pub fn measure(&self, player: &Player) -> Result<Skill> {
        let play = |(trial, par): &(Trial, u32)| {
            let mut evaluation = Evaluation::default();
            evaluation.max_ticks = par * ALLOWANCE;
            evaluation.play(player, trial)
        };
        let outcomes: Vec<Outcome> =
            self.0.par_iter().with_max_len(1).map(play).collect::<Result<_>>()?;
        let pars = self.0.iter().map(|(_, par)| f64::from(*par));
        let logs: f64 =
            outcomes.iter().zip(pars).map(|(own, par)| (f64::from(own.ticks) / par).ln()).sum();
        let count = outcomes.len() as f64;
        let finished = outcomes.iter().filter(|outcome| outcome.finished).count();
        Ok(Skill { ratio: (logs / count).exp(), success_rate: finished as f64 / count })
    }
}
