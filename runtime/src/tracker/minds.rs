//! What a tracker makes of sheep with minds: their own steps, their cries and their reports.

use super::{Percept, Tracker};
use crate::briefing::{Minds, Setup};
use crate::geometry::point::Point;

impl Tracker {
    /// Compares a sheep's step with its forecast. One out of sight that knows its way is taken to walk on.
    pub(super) fn notice_habit(
        &mut self,
        setup: &Setup,
        minds: &Minds,
        sheep: usize,
        percept: &Percept,
    ) {
        let (at, mut habit, pasture) =
            (self.sheep[sheep], self.habits[sheep], &setup.briefing.pasture);
        let objective = setup.objective(self.sheep.len());
        let way = || match objective.is_stray(sheep, at) {
            true => pasture.way(at, sheep >= objective.to_move).forward,
            false => Point::ZERO,
        };
        match (percept.sheep[sheep], self.tracks[sheep].age) {
            (Some(seen), Some(0)) if !habit.is_buried => {
                habit.notice(seen - self.next[sheep], way(), minds.pace, self.tick)
            }
            (None, Some(_)) if habit.is_self_reliant => {
                (self.sheep[sheep], habit.drift) =
                    (pasture.barriers.bounce(at, way() * minds.pace), Point::ZERO)
            }
            _ => habit.drift = Point::ZERO,
        }
        if percept.sheep[sheep].is_some() {
            habit.is_buried = percept.buried.contains(&sheep);
        }
        self.habits[sheep] = habit;
    }

    pub(super) fn listen(&mut self, minds: &Minds, percept: &Percept) {
        percept.asked.iter().for_each(|&sheep| self.habits[sheep].asked = Some(self.tick));
        if let Some(map) = &mut self.search {
            let buried = || self.sheep.iter().zip(&self.habits).filter(|it| it.1.is_buried);
            map.reported.extend(&percept.reported);
            map.reported.retain(|&at| buried().all(|it| it.0.distance(at) > minds.reach));
        }
    }
}
