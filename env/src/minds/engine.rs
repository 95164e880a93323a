//! One sheep's scenarios on one tick. It is given only what that sheep can sense.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Setting;
use super::message::{Message, Place};
use super::script::{Condition, Deed, Target};
use crate::geometry::Geometry;
use crate::geometry::point::Point;
use crate::geometry::shape::Shape;
use crate::seed::Generator;

/// A scenario that changes state this often in one tick is in a loop, and waits for the next.
const MOST_CHANGES: usize = 8;
/// The most that a wandering sheep's heading is nudged along each axis in a tick.
const MEANDER: f64 = 0.5;

/// One scenario in one sheep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub state: usize,
    /// The tick at which it entered that state.
    since: u32,
    memory: Option<(Found, u32)>,
}

impl Run {
    pub fn new(state: usize) -> Self {
        Self { state, since: 0, memory: None }
    }
}

/// What a target stands for at the moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub place: Place,
    pub shape: Shape,
    /// The dog that it is, or that asked for it.
    pub dog: Option<usize>,
}

impl Found {
    pub fn point(at: Point, dog: Option<usize>) -> Self {
        Self { place: Place::Point(at), shape: Shape::Circle([at.x, at.y, 0.0]), dog }
    }
}

/// A sheep's own step, with the state that proposed it and the dog that it obeys.
pub struct Move {
    pub step: Point,
    pub state: usize,
    pub led_by: Option<usize>,
}

/// One sheep and all that it can sense.
pub struct Sheep<'a> {
    pub setting: &'a Setting,
    pub geometry: &'a Geometry,
    pub tick: u32,
    pub dogs: &'a [Point],
    /// Where sheep cried on the tick before.
    pub cries: &'a [Point],
    pub id: u32,
    pub at: Point,
    pub last_step: Point,
    pub is_buried: bool,
    pub knows_way: bool,
    pub request: Option<Found>,
    pub said: &'a mut Vec<Message>,
    pub random: &'a mut Generator,
}

impl Sheep<'_> {
    /// Runs every scenario. The first that proposes a move gets it.
    pub fn think(&mut self, runs: &mut [Run]) -> Option<Move> {
        let mut chosen = None;
        for run in runs {
            self.run(run, &mut chosen);
        }
        chosen
    }

    /// Tries the state's rules in order, until one moves. A change of state starts on the new state's rules.
    #[inline]
    fn run(&mut self, run: &mut Run, chosen: &mut Option<Move>) {
        let states = &self.setting.script.states;
        'state: for _ in 0..MOST_CHANGES {
            for rule in &states[run.state].rules {
                let holds = |&(condition, wanted): &_| self.holds(condition, run) == wanted;
                if !rule.conditions.iter().all(holds)
                    || (rule.chance < 1.0 && !self.random.random_bool(rule.chance))
                {
                    continue;
                }
                let has_moved = rule.deed.is_some_and(|deed| self.act(deed, run, chosen));
                if let Some(next) = rule.next {
                    (run.state, run.since) = (next, self.tick);
                }
                match (has_moved, rule.next) {
                    (true, _) => return,
                    (false, Some(_)) => continue 'state,
                    (false, None) => {}
                }
            }
            return;
        }
    }

    #[inline]
    fn holds(&self, condition: Condition, run: &Run) -> bool {
        let elapsed = |since: u32| f64::from(self.tick.saturating_sub(since));
        let is_near = |target, reach: f64| {
            let is_within = |shape: &Shape| shape.is_within(reach, self.at);
            match target {
                // These are quicker to tell than to find.
                Target::Fire => self.setting.fires.iter().any(is_within),
                Target::Memory => {
                    run.memory.as_ref().is_some_and(|(found, _)| is_within(&found.shape))
                }
                Target::Request => {
                    self.request.as_ref().is_some_and(|found| is_within(&found.shape))
                }
                Target::Refuge => is_within(&self.setting.shelter),
                _ => self.find(target, run).is_some_and(|found| is_within(&found.shape)),
            }
        };
        match condition {
            Condition::Waited(ticks) => elapsed(run.since) >= ticks,
            Condition::Remembered(ticks) => {
                run.memory.as_ref().is_some_and(|&(_, since)| elapsed(since) >= ticks)
            }
            Condition::Buried => self.is_buried,
            Condition::Knows(Target::Refuge) => self.knows_way,
            Condition::Knows(target) => self.find(target, run).is_some(),
            Condition::Sees(Target::Refuge) => {
                self.geometry.goal.region.is_within(self.setting.rules.sight, self.at)
            }
            Condition::Sees(target) => is_near(target, self.setting.rules.sight),
            Condition::Near(target, reach) => is_near(target, reach),
            Condition::Burning(target, reach) => {
                self.find(target, run).is_some_and(|Found { shape, .. }| {
                    self.setting
                        .fires
                        .iter()
                        .any(|fire| fire.is_within(reach, shape.nearest(fire.centre())))
                })
            }
        }
    }

    #[inline(never)]
    fn find(&self, target: Target, run: &Run) -> Option<Found> {
        let (field, squared) = (&self.setting, |at: &Point| (*at - self.at).dot(*at - self.at));
        match target {
            Target::Refuge => self.setting.locate(Place::Refuge(1)),
            Target::Building => self.setting.locate(Place::Building(
                least(&field.buildings, |it| it.distance(self.at))? as u32 + 1,
            )),
            Target::Fire => least(&field.fires, |it| it.distance(self.at)).map(|fire| Found {
                shape: field.fires[fire].clone(),
                ..Found::point(field.fires[fire].centre(), None)
            }),
            Target::Dog => {
                least(self.dogs, squared).map(|dog| Found::point(self.dogs[dog], Some(dog)))
            }
            Target::Cry => {
                let others = |at: &Point| if *at == self.at { f64::INFINITY } else { squared(at) };
                let cry = self.cries[least(self.cries, others)?];
                (others(&cry) <= self.setting.rules.hearing.powi(2))
                    .then(|| Found::point(cry, None))
            }
            Target::Request => self.request.clone(),
            Target::Memory => run.memory.clone().map(|(found, _)| found),
        }
    }

    /// Returns whether the deed is a move. Only the first is worked out.
    fn act(&mut self, deed: Deed, run: &mut Run, chosen: &mut Option<Move>) -> bool {
        let pace = self.setting.rules.pace;
        let (step, led_by) = match deed {
            Deed::Cry | Deed::Remember(_) | Deed::Tell => {
                self.speak_or_remember(deed, run);
                return false;
            }
            _ if chosen.is_some() => return true,
            Deed::Stand => (Point::ZERO, None),
            Deed::Wander => {
                let nudge =
                    Point::new(self.random.random(), self.random.random()) - Point::new(0.5, 0.5);
                ((self.last_step.unit() + nudge * (2.0 * MEANDER)).unit() * pace, None)
            }
            Deed::Away(target) => {
                let Some(found) = self.find(target, run) else { return false };
                let away =
                    Some((self.at - found.shape.centre()).unit()).filter(|it| *it != Point::ZERO);
                (away.unwrap_or(Point::new(1.0, 0.0)) * pace, None)
            }
            Deed::Towards(target) => {
                let Some(Found { place, shape, dog }) = self.find(target, run) else {
                    return false;
                };
                let (geometry, way) = (&self.geometry, shape.centre() - self.at);
                let step = match place {
                    Place::Refuge(_) if !geometry.goal.core.contains(self.at) => {
                        geometry.leg(self.at, false).direction(self.at) * pace
                    }
                    _ => way.unit() * way.length().min(pace),
                };
                (step, dog.filter(|_| !matches!(target, Target::Dog)))
            }
        };
        *chosen = Some(Move { step, state: run.state, led_by });
        true
    }

    fn speak_or_remember(&mut self, deed: Deed, run: &mut Run) {
        match deed {
            Deed::Remember(target) => {
                run.memory =
                    self.find(target, run).map(|found| (found, self.tick)).or(run.memory.take())
            }
            Deed::Tell => {
                let is_in_earshot =
                    |it: &Found| it.shape.is_within(self.setting.rules.hearing, self.at);
                let dog = self.find(Target::Dog, run).filter(is_in_earshot).and_then(|it| it.dog);
                self.said.extend(dog.zip(run.memory.clone()).map(|(dog, (found, time))| {
                    Message::Report {
                        sender: self.id,
                        receiver: dog as u32 + 1,
                        location: found.place,
                        time,
                    }
                }));
            }
            _ => self.said.push(Message::Cry { sender: self.id, receiver: None }),
        }
    }
}

/// The index of the item with the least `measure`.
#[inline]
fn least<T>(items: &[T], measure: impl Fn(&T) -> f64) -> Option<usize> {
    let measured = items.iter().map(measure).enumerate();
    measured.reduce(|best, next| if next.1 < best.1 { next } else { best }).map(|(index, _)| index)
}
