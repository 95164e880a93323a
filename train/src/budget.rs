//! A time budget, which decides when to stop and how many steps to plan, but never a schedule.

use std::time::{Duration, Instant};

use crate::config::Config;

/// All these are parts of the budget. Steps are planned no sooner than this, since at first sheep are scattered and cheap.
const EARLIEST_PLAN: f64 = 0.2;
/// Where the plan aims to end.
const AIM: f64 = 0.97;
/// A run that fell behind its plan stops here, and gives up its last evaluation there.
const LAST_STEP: f64 = 1.07;
const LAST_EVALUATION: f64 = 1.15;

pub struct Budget {
    started: Instant,
    /// 0 means no limit.
    seconds: f64,
    /// Whether the steps are planned from it.
    plans: bool,
    /// The speed is measured over the second half of the time up to this.
    plan_at: f64,
    /// The time and the steps at the start of that half.
    mark: (f64, u64),
}

impl Budget {
    pub fn start(config: &Config, steps: u64) -> Self {
        // A later plan is a better one, and the schedule needs none while it holds.
        let plan_at = config.seconds * EARLIEST_PLAN.max(0.8 * config.ppo.hold);
        Self {
            started: Instant::now(),
            seconds: config.seconds,
            plans: config.steps == 0,
            plan_at,
            mark: (0.0, steps),
        }
    }

    pub fn spent(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    pub fn is_used_up(&self) -> bool {
        self.seconds > 0.0
            && self.spent() >= self.seconds * if self.plans { LAST_STEP } else { 1.0 }
    }

    /// For evaluations. With a given number of steps there is none, since the clock must not change the dog.
    pub fn deadline(&self) -> Option<Instant> {
        self.plans.then(|| self.started + Duration::from_secs_f64(self.seconds * LAST_EVALUATION))
    }

    /// The steps in all that will fit, once it is time to say.
    pub fn plan(&mut self, steps: u64) -> Option<u64> {
        self.plan_after(self.spent(), steps)
    }

    fn plan_after(&mut self, spent: f64, steps: u64) -> Option<u64> {
        if spent <= self.plan_at / 2.0 {
            self.mark = (spent, steps);
        }
        let speed = (steps - self.mark.1) as f64 / (spent - self.mark.0);
        let to_come = speed * (self.seconds * AIM - spent);
        (spent >= self.plan_at).then(|| steps + (to_come as u64).max(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;

    #[test]
    fn the_plan_fills_the_budget_at_the_latest_speed() {
        let config =
            Settings::new().set("steps=0").set("seconds=100").set("ppo.hold=0.5").config().unwrap();
        let mut budget = Budget::start(&config, 0);
        assert_eq!(budget.plan_after(20.0, 50_000), None);
        assert_eq!(budget.plan_after(30.0, 55_000), None);
        // 1,000 steps a second, from second 40 to second 97.
        assert_eq!(budget.plan_after(40.0, 70_000), Some(127_000));
    }
}
