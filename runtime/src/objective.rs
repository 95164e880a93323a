//! What a game asks for: which sheep need herding, and whether the goal holds.

use serde::{Deserialize, Serialize};

use crate::geometry::goal::Goal;
use crate::geometry::point::Point;

/// What must be in the goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GoalRule {
    /// The sheep themselves.
    All,
    /// Their mean position.
    Centre,
}

/// The goal of a game, and what must be in it.
#[derive(Clone, Copy, Debug)]
pub struct Objective<'a> {
    /// Where it is.
    pub goal: &'a Goal,
    /// What must be there.
    pub rule: GoalRule,
    /// The part of the sheep to move that is enough.
    pub share: f64,
    /// The first so many sheep must go in, and the others must stay out.
    pub to_move: usize,
}

impl Objective<'_> {
    /// Whether sheep number `sheep` would need herding at `position`.
    ///
    /// A sheep that wanders does until it is well inside an open goal.
    #[inline]
    pub fn is_stray(&self, sheep: usize, position: Point) -> bool {
        if sheep < self.to_move {
            !self.goal.core.contains(position)
        } else {
            self.goal.region.encloses(position)
        }
    }

    /// Whether the goal holds with the sheep at these positions.
    #[inline]
    pub fn holds(&self, sheep: &[Point]) -> bool {
        let ((black, white), region) = (sheep.split_at(self.to_move), &self.goal.region);
        let are_in = match self.rule {
            GoalRule::All => {
                black.iter().filter(|&&at| !region.contains(at)).nth(self.spare()).is_none()
            }
            GoalRule::Centre => black.is_empty() || region.contains(Point::mean(black)),
        };
        are_in && !white.iter().any(|&at| region.encloses(at))
    }

    /// How many of the sheep to move may stay outside the goal.
    #[inline]
    pub fn spare(&self) -> usize {
        if self.rule == GoalRule::Centre || self.share >= 1.0 {
            return 0;
        }
        self.to_move
            - ((self.share * self.to_move as f64 - 1e-9).ceil() as usize).max(1).min(self.to_move)
    }

    /// Sheep moved, less white sheep moved.
    pub fn score(&self, sheep: &[Point]) -> i32 {
        let ((black, white), region) = (sheep.split_at(self.to_move), &self.goal.region);
        black.iter().filter(|&&at| region.contains(at)).count() as i32
            - white.iter().filter(|&&at| region.encloses(at)).count() as i32
    }
}
