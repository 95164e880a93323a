//! Goals that follow the first, or that are set in mid-game.

use std::sync::{Arc, OnceLock};

use super::instance::Instance;
use super::scatter::TRIES;
use crate::geometry::Geometry;
use crate::geometry::shape::Shape;
use crate::io::{Fault, require};
use crate::seed::Generator;

impl Instance {
    pub(super) fn check_later_goals(&self, random: &mut Generator) -> Result<(), Fault> {
        self.rules.goal.then.iter().enumerate().try_for_each(|(index, region)| {
            let room =
                self.first_in(self.pastures.iter(), (0..TRIES).map(|_| region.sample(random)));
            require(
                &format!("goal.then.{index}"),
                room.is_some(),
                "is outside the field, inside an obstacle or shut off from the sheep",
            )
        })
    }

    /// Itself with the first of its later goals, if it has any, in games of at most `max_ticks`.
    pub(crate) fn next(&self, max_ticks: u32) -> Option<&Arc<Self>> {
        let (region, then) = self.rules.goal.then.split_first()?;
        Some(self.next.get_or_init(|| Arc::new(self.with_goal(region, then, max_ticks))))
    }

    /// Its dogs are told of the new goal just as robots would be.
    pub(crate) fn with_goal(&self, region: &Shape, then: &[Shape], max_ticks: u32) -> Self {
        let Geometry { barriers, goal, bounds, unit, .. } = &*self.geometry;
        let mut later = Self {
            geometry: Arc::new(Geometry::new(
                barriers.clone(),
                region.clone(),
                *bounds,
                goal.centre,
                *unit,
                self.margin,
            )),
            maps: self.maps.iter().map(|_| OnceLock::new()).collect(),
            briefing: Arc::new(self.briefing(max_ticks).with_goal(region.clone(), then)).into(),
            next: OnceLock::new(),
            ..self.clone()
        };
        (later.rules.goal.region, later.rules.goal.then) = (region.clone(), then.to_vec());
        later
    }
}
