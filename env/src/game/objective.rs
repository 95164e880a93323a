//! How a field stands with its objective.

use std::sync::Arc;

use sheepdog_runtime::objective::Objective;

use super::field::Field;
use crate::geometry::point::Point;
use crate::geometry::route::Leg;
use crate::geometry::shape::Shape;
use crate::world::rules::GoalRule;

impl Field {
    #[inline]
    fn objective(&self) -> Objective<'_> {
        let (rules, to_move) = (&self.instance.rules.goal, self.configuration().sheep_to_move());
        Objective { goal: &self.geometry().goal, rule: rules.rule, share: rules.share, to_move }
    }

    /// Whether the last goal holds, and has for as long as `goal.hold` asks.
    pub fn is_solved(&self) -> bool {
        self.instance.rules.goal.then.is_empty() && self.is_held()
    }

    /// The goals that have been reached and held, before the one that it has now.
    pub fn stage(&self) -> usize {
        self.stage
    }

    /// Moves on to the next goal, and says whether there was one.
    pub(crate) fn next_goal(&mut self) -> bool {
        let Some(next) = self.instance.next(self.world.max_ticks()) else { return false };
        (self.instance, self.stage, self.held_since) = (next.clone(), self.stage + 1, None);
        true
    }

    /// Replaces its goal and any later ones. It can then no longer be saved.
    pub(crate) fn set_goal(&mut self, region: &Shape) {
        (self.instance, self.held_since) =
            (Arc::new(self.instance.with_goal(region, &[], self.world.max_ticks())), None);
    }

    /// What its dogs are told.
    pub fn briefing(&self) -> &Arc<sheepdog_runtime::briefing::Briefing> {
        self.instance.briefing(self.world.max_ticks())
    }

    pub(super) fn is_held(&self) -> bool {
        match self.instance.hold() {
            0 => self.is_gathered(),
            hold => self.held_ticks() >= hold,
        }
    }

    /// The ticks in a row for which the goal has held, this one included, in a world with a hold.
    pub fn held_ticks(&self) -> u32 {
        self.held_since.map_or(0, |since| self.tick.saturating_sub(since) + 1)
    }

    /// The ticks that a result gives: those before the hold if the game is won, and else all.
    pub fn settling_tick(&self) -> u32 {
        self.held_since.filter(|_| self.is_solved()).unwrap_or(self.tick)
    }

    pub(super) fn count_hold(&mut self) {
        let holds = self.instance.hold() > 0 && self.is_gathered();
        self.held_since = holds.then(|| self.held_since.unwrap_or(self.tick));
    }

    /// Whether every sheep is known to be where it belongs, so that dogs should [stand clear](Self::stand_clear).
    pub fn needs_no_herding(&self) -> bool {
        (0..self.sheep.len())
            .all(|sheep| !self.is_stray(sheep, self.sheep[sheep]) && !self.is_missing(sheep))
    }

    /// Whether the goal holds at this tick.
    pub fn is_gathered(&self) -> bool {
        self.objective().holds(&self.sheep)
    }

    /// Whether the goal needs all the sheep to move to be in it.
    pub fn needs_every_sheep(&self) -> bool {
        self.instance.rules.goal.rule == GoalRule::All && self.objective().spare() == 0
    }

    /// The strays after this tick that the goal can do without: those with the longest `way`.
    pub fn spared(&self, way: impl Fn(usize) -> f64) -> Vec<usize> {
        let (spare, to_move) = (self.objective().spare(), self.configuration().sheep_to_move());
        let sheep = 0..if spare > 0 { to_move } else { 0 };
        let mut strays: Vec<_> =
            sheep.filter(|&it| self.is_stray(it, self.next_sheep[it])).collect();
        strays.sort_by(|&a, &b| way(b).total_cmp(&way(a)));
        strays.truncate(spare);
        strays
    }

    /// Sheep moved, less white sheep moved in the advanced task. It ranks trials that time out.
    pub fn score(&self) -> i32 {
        self.objective().score(&self.sheep)
    }

    /// Whether sheep number `sheep` would need herding at `position`.
    ///
    /// A sheep that wanders does until it is well inside an open goal.
    #[inline]
    pub fn is_stray(&self, sheep: usize, position: Point) -> bool {
        self.objective().is_stray(sheep, position)
    }

    /// The start of the way over the goal's edge, for sheep number `sheep` at `position`.
    #[inline]
    pub fn leg(&self, sheep: usize, position: Point) -> Leg {
        self.geometry().leg(position, self.is_leaving(sheep, position))
    }

    /// Whether that way leads out of the goal.
    #[inline]
    pub(crate) fn is_leaving(&self, sheep: usize, position: Point) -> bool {
        self.task.must_cross(sheep) != self.is_stray(sheep, position)
    }
}
