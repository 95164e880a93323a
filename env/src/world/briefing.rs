//! What dogs are told of a world: its ground and their own bodies as they are, and its sheep as they typically are.

use std::sync::Arc;

use sheepdog_runtime::briefing::{Briefing, Kind, Minds};
use sheepdog_runtime::flight::Flight;

use super::body::Body;
use super::instance::Instance;
use super::rules::GoalRule;
use crate::geometry::goal::Goal;
use crate::geometry::map::Map;

pub const MOST_REPEAT: f64 = 50.0;
/// Bodies that keep this many units apart are wholly clumsy.
const CLUMSY: f64 = 0.2;
/// A nimble dog keeps to a decision until a sheep has gone the first of these units, or it has run the second.
const LONGEST: [f64; 2] = [0.75, 4.0];
/// A flock is driven out again by a dog that cannot decide this often while a sheep crosses the goal.
const DECISIONS_IN_GOAL: f64 = 16.0;
/// Fewer ticks than this gain nothing there, and a dog learns more slowly to brake sheep that coast.
const LEAST_IN_GOAL: f64 = 2.0;

impl Instance {
    /// From 0 for points to 1: how far its dogs are hindered by their size, their lag or their wheels.
    pub fn clumsiness(&self) -> f64 {
        let size =
            |body: &Body| (body.radius + self.rules.sheep.radius) / (CLUMSY * self.geometry.unit);
        let each = self.bodies.iter().map(|body| size(body).max(body.lag()).max(body.turn.recip()));
        each.fold(0.0, f64::max).min(1.0)
    }

    /// The ticks for which a dog keeps to a decision, before rounding.
    ///
    /// One that walks with a body cannot run through a sheep to mend a late decision, so it decides after each half unit.
    pub fn decision_ticks(&self) -> f64 {
        let (Flight { unit, speed, .. }, clumsiness) = (self.flight, self.clumsiness());
        let per_unit = unit / self.bodies[0].speed.max(speed);
        let (least, most) =
            (per_unit / (1.0 + clumsiness), (LONGEST[0] * unit / speed).min(LONGEST[1] * per_unit));
        let freedom = if self.bodies[0].flies { 1.0 } else { 1.0 - clumsiness };
        let [low, high] = self.rules.goal.region.bounds();
        let in_goal = match self.rules.goal.rule {
            GoalRule::Centre => f64::INFINITY,
            _ => (high.x - low.x).min(high.y - low.y) / speed / DECISIONS_IN_GOAL,
        };
        let usual = least + freedom * (most - least).max(0.0);
        usual.min(in_goal.max(LEAST_IN_GOAL)).clamp(1.0, MOST_REPEAT)
    }

    /// The same, rounded.
    pub(crate) fn briefed_repeat(&self) -> u32 {
        *self.repeat.get_or_init(|| self.decision_ticks().round() as u32)
    }

    /// For games of at most `max_ticks`.
    pub(crate) fn briefing(&self, max_ticks: u32) -> &Arc<Briefing> {
        self.briefing.get_or_init(|| {
            let typical = self.typical();
            let (flight, rules) =
                (Flight { radius: self.flight.radius, ..typical.flight }, &typical.rules.minds);
            let (goal, mut maps) = self.told_ground();
            let pasture = maps.pop().expect("the sheep's map is the last");
            let kind = |((body, usual), map): ((&Body, &Body), _)| Kind {
                body: body.clone(),
                map,
                fierceness: usual.fear / typical.bodies[0].fear,
                search: self.search_area(body, typical, max_ticks),
            };
            let minds = Minds {
                pace: rules.pace,
                reach: rules.reach,
                sight: rules.sight,
                hearing: rules.hearing,
            };
            Arc::new(Briefing {
                flight,
                pushes: typical.pushes().to_vec(),
                pasture,
                solid: self.solid.as_ref().map(|_| {
                    Arc::new(
                        self.barriers
                            .thickened(self.rules.sheep.radius + self.rules.sheep.clearance),
                    )
                }),
                then: self.rules.goal.then.clone(),
                margin: typical.margin,
                walls: self.barriers.walls,
                goal,
                rule: self.rules.goal.rule,
                share: self.rules.goal.share,
                hold: self.hold(),
                kinds: self.bodies.iter().zip(&typical.bodies).zip(maps).map(kind).collect(),
                tick_seconds: self.rules.tick_seconds,
                minds: self.has_minds.then_some(minds),
            })
        })
    }

    /// The goal and each kind's map, with the margins that typical sheep need.
    fn told_ground(&self) -> (Goal, Vec<Arc<Map>>) {
        let (typical, kinds) = (self.typical(), 0..=self.bodies.len());
        let (ground, unit) =
            (if self.has_typical_ground { typical } else { self }, typical.geometry.unit);
        if (ground.geometry.unit, ground.margin) == (unit, typical.margin) {
            return (
                ground.geometry.goal.clone(),
                kinds.map(|kind| Arc::clone(ground.map(kind))).collect(),
            );
        }
        let (goal, mut maps) = (
            Goal::new(
                self.rules.goal.region.clone(),
                &self.geometry.barriers,
                unit,
                typical.margin,
            ),
            Vec::new(),
        );
        for kind in kinds {
            maps.push(
                maps.get(self.first_like(kind))
                    .cloned()
                    .unwrap_or_else(|| self.new_map(kind, &goal, unit)),
            );
        }
        (goal, maps)
    }
}
