//! A time budget, which decides when to stop and how many steps to plan, but never a schedule.

use std::time::Instant;

/// Steps are planned from the speed between these parts of the budget. Before, sheep are still
/// scattered and cheap.
const TRIAL_PERIOD: [f64; 2] = [0.1, 0.2];
/// The plan leaves this part for evaluations and for changes of speed.
const RESERVE: f64 = 0.08;

pub struct Budget {
    started: Instant,
    /// 0 means no limit.
    seconds: f64,
    /// The time and the steps at the start of the trial period.
    mark: (f64, u64),
}

impl Budget {
    pub fn start(seconds: f64, steps: u64) -> Self {
        Self { started: Instant::now(), seconds, mark: (0.0, steps) }
    }

    pub fn spent(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    pub fn is_used_up(&self) -> bool {
        self.seconds > 0.0 && self.spent() >= self.seconds
    }

    /// The steps in all that will fit, once the trial period is over.
    pub fn plan(&mut self, steps: u64) -> Option<u64> {
        self.plan_after(self.spent(), steps)
    }

    fn plan_after(&mut self, spent: f64, steps: u64) -> Option<u64> {
        if spent <= self.seconds * TRIAL_PERIOD[0] {
            self.mark = (spent, steps);
        }
        let speed = (steps - self.mark.1) as f64 / (spent - self.mark.0);
        let to_come = speed * (self.seconds * (1.0 - RESERVE) - spent);
        (spent >= self.seconds * TRIAL_PERIOD[1]).then(|| steps + (to_come as u64).max(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plan_fills_the_budget_at_the_speed_of_the_trial_period() {
        let mut budget = Budget::start(100.0, 0);
        assert_eq!(budget.plan_after(10.0, 50_000), None);
        assert_eq!(budget.plan_after(15.0, 55_000), None);
        // 1,000 steps a second, from second 20 to second 92.
        assert_eq!(budget.plan_after(20.0, 60_000), Some(132_000));
    }
}
