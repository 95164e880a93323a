//! What a game asks for: whether the goal holds, the score, and which sheep need herding.

use super::field::Field;
use crate::geometry::point::Point;
use crate::geometry::route::Leg;
use crate::world::rules::GoalRule;

impl Field {
    /// Whether the goal holds, and has for as long as `goal.hold` asks.
    pub fn is_solved(&self) -> bool {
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
        let (black, white) = self.sheep.split_at(self.configuration().sheep_to_move());
        let region = &self.geometry().goal.region;
        let are_in = match self.instance.rules.goal.rule {
            GoalRule::All => {
                black.iter().filter(|&&at| !region.contains(at)).nth(self.spare_sheep()).is_none()
            }
            GoalRule::Centre => black.is_empty() || region.contains(Point::mean(black)),
        };
        are_in && !white.iter().any(|&at| region.encloses(at))
    }

    /// Whether the goal needs all the sheep to move to be in it.
    pub fn needs_every_sheep(&self) -> bool {
        self.instance.rules.goal.rule == GoalRule::All && self.spare_sheep() == 0
    }

    /// How many of the sheep to move may stay outside the goal.
    fn spare_sheep(&self) -> usize {
        let (goal, count) = (&self.instance.rules.goal, self.configuration().sheep_to_move());
        let needed = if goal.rule == GoalRule::All && goal.share < 1.0 {
            (goal.share * count as f64 - 1e-9).ceil() as usize
        } else {
            count
        };
        count - needed.max(1).min(count)
    }

    /// The strays after this tick that the goal can do without: those with the longest `way`.
    pub fn spared(&self, way: impl Fn(usize) -> f64) -> Vec<usize> {
        let (spare, to_move) = (self.spare_sheep(), self.configuration().sheep_to_move());
        let sheep = 0..if spare > 0 { to_move } else { 0 };
        let mut strays: Vec<_> =
            sheep.filter(|&it| self.is_stray(it, self.next_sheep[it])).collect();
        strays.sort_by(|&a, &b| way(b).total_cmp(&way(a)));
        strays.truncate(spare);
        strays
    }

    /// Sheep moved, less white sheep moved in the advanced task. It ranks trials that time out.
    pub fn score(&self) -> i32 {
        let (black, white) = self.sheep.split_at(self.configuration().sheep_to_move());
        let region = &self.geometry().goal.region;
        black.iter().filter(|&&at| region.contains(at)).count() as i32
            - white.iter().filter(|&&at| region.encloses(at)).count() as i32
    }

    /// Whether sheep number `sheep` would need herding at `position`.
    ///
    /// A sheep that wanders does until it is well inside an open goal.
    #[inline]
    pub fn is_stray(&self, sheep: usize, position: Point) -> bool {
        let goal = &self.geometry().goal;
        if self.task.must_cross(sheep) {
            !goal.core.contains(position)
        } else {
            goal.region.encloses(position)
        }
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
