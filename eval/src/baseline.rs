//! Choosing the baseline that a dog is measured against, by how the baselines play.

use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;
use sheepdog_agents::{Player, baseline_of, baselines};

use crate::{Evaluation, Trial};

/// So many games are enough to tell a baseline that is out of its depth.
const PROBES: usize = 4;
/// The world's own baseline gives way to one that is this many times as fast.
const CLEARLY: u64 = 2;

/// The baseline that the world of `trials` names, unless it fails on some of them, or another is twice as
/// fast there. Then it is the fastest.
pub fn baseline_to_beat(trials: &[Trial], deadline: Option<Instant>) -> Result<Player> {
    let probes: Vec<_> = trials.iter().step_by(trials.len().div_ceil(PROBES).max(1)).collect();
    let world =
        anyhow::Context::context(probes.first(), "there is no trial to choose a baseline on")?
            .field()
            .world();
    // The ticks in all and whether every game was finished. It gives up at `budget` ticks.
    let race = |player: &Player, budget: u64| {
        probes.iter().try_fold((0, true), |(spent, all_finished), trial| {
            let max_ticks = budget
                .saturating_sub(spent)
                .saturating_add(trial.field().instance().hold().into())
                .clamp(1, world.max_ticks().into()) as u32;
            let outcome = Evaluation { max_ticks, seed: 0, deadline }.play(player, trial)?;
            anyhow::Ok((spent + u64::from(outcome.ticks), all_finished && outcome.finished))
        })
    };
    let own = baseline_of(world)?;
    let (ticks, all_finished) = race(&own, u64::MAX)?;
    let to_beat = if all_finished { ticks / CLEARLY } else { ticks };
    let rivals = baselines(world).into_par_iter().filter(|it| it.name() != world.study().baseline);
    let rivals: Vec<_> = rivals.map(|it| Ok((race(&it, to_beat)?.0, it))).collect::<Result<_>>()?;
    Ok(rivals.into_iter().filter(|it| it.0 < to_beat).min_by_key(|it| it.0).map_or(own, |it| it.1))
}
