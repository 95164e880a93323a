//! Refusing outcomes that cannot have come from a trial.

use anyhow::{Context, Result, ensure};

use sheepdog_env::World;

use super::{Outcome, Results};
use crate::{Evaluation, Suite, Trial};

impl Results {
    /// Like [`on`](Self::on), and fails if an outcome could not have come about under `evaluation`.
    pub fn checked(self, suite: &Suite, evaluation: Evaluation) -> Result<Self> {
        let results = self.on(suite)?;
        for (outcome, trial) in results.outcomes.iter().zip(suite.trials().iter().cycle()) {
            let possible = outcome.check_possible(trial);
            possible.and_then(|()| outcome.check_limit(evaluation.max_ticks, trial)).with_context(
                || {
                    format!(
                        "the result of {:?} in {:?} cannot be used",
                        outcome.player, outcome.trial
                    )
                },
            )?;
        }
        Ok(results)
    }
}

impl Outcome {
    pub(super) fn check_layout(&self, trial: &Trial) -> Result<()> {
        // A world may have been renamed, which the layout's fingerprint sees through.
        if self.layout.as_ref().is_some_and(|layout| *layout == trial.fingerprint()) {
            return Ok(());
        }
        let (world, default) = (trial.field().world(), World::default());
        let own = self.world.as_deref().unwrap_or(default.name());
        ensure!(
            world.has_label(own),
            "the results of {:?} are from the world {own}, and cannot be compared in {}",
            self.player,
            world.label()
        );
        ensure!(
            self.layout.is_none(),
            "{:?} played another layout under the name {:?}; use its seed or its layouts file",
            self.player,
            self.trial
        );
        Ok(())
    }

    fn check_possible(&self, trial: &Trial) -> Result<()> {
        let (Self { finished, ticks, score, .. }, field) = (self, trial.field());
        let best = field.configuration().sheep_to_move() as i32;
        let worst = best - field.sheep().len() as i32;
        ensure!((worst..=best).contains(score), "a score is {worst} to {best} here, not {score}");
        ensure!(
            !(*finished && field.needs_every_sheep()) || *score == best,
            "a finished trial scores {best} here, not {score}"
        );
        ensure!(!finished || *ticks > 0 || field.is_gathered(), "no dog can finish it in 0 ticks");
        Ok(())
    }

    /// A trial that finished within both limits would have gone the same way under either.
    fn check_limit(&self, limit: u32, trial: &Trial) -> Result<()> {
        let held = self.ticks.saturating_add(trial.field().instance().hold().saturating_sub(1));
        let own = self.max_ticks.unwrap_or(self.ticks);
        ensure!(
            if self.finished { held <= limit } else { self.ticks == limit && own == limit },
            "it was played with another tick limit than {limit}; use --max-ticks {own}"
        );
        Ok(())
    }
}
