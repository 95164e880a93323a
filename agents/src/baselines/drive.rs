//! Driving a sheep, with the care that it needs beside others that should stay.

use rand::RngExt;
use sheepdog_env::rules::{DOG_SPEED, GATE, RUN_RADIUS, RUN_SPEED};
use sheepdog_env::{Field, Frame, Generator, Point, Task, run_to_spot, run_towards};

use super::roster::{Roster, Stray, best_by, same_side};
use crate::{Dog, Intent};

/// Ticks without progress before a dog starts to vary its moves.
const PATIENCE: u32 = 60;
/// The part of its moves that it then varies.
const WHIMSY: f64 = 0.2;
/// The turn, in radians, that takes a stray off a line of sheep.
const SWERVE: f64 = 0.3;
/// An idle dog waits this far from the gate.
const GATE_CLEARANCE: f64 = 8.0;
/// And this far from the fence.
const BY_THE_FENCE: f64 = 0.5;
/// This near the gate, a dog weighs what each spot would do.
const CAREFUL_WITHIN: f64 = 6.0;
/// A sheep's going through the gate counts as this many metres more.
const CROSSING: f64 = 1.0;
/// The weights of the driven sheep and of a bystander, against 1 for any other stray.
const DRIVEN_WEIGHT: f64 = 2.0;
const BYSTANDER_WEIGHT: f64 = 0.6;

/// One dog about to move.
pub struct Driver<'a> {
    pub field: &'a Field,
    pub roster: &'a Roster,
    pub dog: usize,
    pub random: &'a mut Generator,
}

/// A dog that needs nothing but the roster, as the function that decides its move.
pub struct Reflex(pub fn(Driver<'_>) -> Intent);

impl Dog for Reflex {
    type Shared = Roster;
    type Memory = Generator;

    fn memory(&self, random: Generator) -> Generator {
        random
    }

    fn survey(&self, field: &Field, roster: &mut Roster) {
        roster.survey(field);
    }

    fn decide(&self, field: &Field, roster: &Roster, dog: usize, random: &mut Generator) -> Intent {
        self.0(Driver { field, roster, dog, random })
    }
}

impl<'a> Driver<'a> {
    /// This dog's part of [`Roster::charge`].
    pub fn charge(&self, grip: f64) -> impl Iterator<Item = &'a Stray> + Clone + use<'a> {
        self.roster.charge(self.dog, self.field.dogs().len(), grip)
    }

    pub fn position(&self) -> Point {
        self.field.dogs()[self.dog]
    }

    /// Pushes `stray` towards the gate from `distance` behind it, or stands by if there is none.
    pub fn bring_in(self, stray: Option<&Stray>, distance: f64) -> Intent {
        match stray {
            Some(stray) => {
                self.push(stray, Frame::towards_gate(stray.position).forward(), distance)
            }
            None => self.stand_by(),
        }
    }

    /// Pushes `stray` along `direction` from `distance` behind it.
    pub fn push(self, stray: &Stray, direction: Point, distance: f64) -> Intent {
        let (dog, sheep) = (self.position(), stray.position);
        let stand = |turn: f64, distance: f64| {
            let (sin, cos) = turn.sin_cos();
            run_to_spot(
                dog,
                sheep,
                sheep - (direction * cos + direction.perpendicular() * sin) * distance,
            )
        };
        // The game is deterministic, so a team that has stalled this long may be in a loop.
        let position = if self.roster.stalled > PATIENCE && self.random.random_bool(WHIMSY) {
            stand(self.random.random_range(-1.5..1.5), self.random.random_range(0.1..RUN_RADIUS))
        } else if let Some(near) = self.mixed_company(stray) {
            let turns = [0.0, 0.3, -0.3, 0.6, -0.6, 1.0, -1.0, 1.5, -1.5, 2.2, -2.2];
            let options =
                turns.iter().flat_map(|&turn| [0.15, 0.7, 1.4, 1.95].map(|at| stand(turn, at)));
            best_by(options, |&spot| gain(&near, spot, sheep)).unwrap_or(dog)
        } else {
            stand(if self.has_bystander_in_line(sheep, direction) { SWERVE } else { 0.0 }, distance)
        };
        Intent::new(position, Some(stray.sheep))
    }

    /// Keeps clear of the gate, where an idle dog would turn sheep back.
    pub fn stand_by(self) -> Intent {
        let dog = self.position();
        if dog.distance(GATE) >= GATE_CLEARANCE {
            return dog.into();
        }
        let side = if dog.y < GATE.y { -1.0 } else { 1.0 };
        let depth = if dog.x < GATE.x { -BY_THE_FENCE } else { BY_THE_FENCE };
        run_towards(dog, GATE + Point::new(depth, side * (GATE_CLEARANCE + 0.1))).into()
    }

    /// A stray driven dead on could end on the very point of the other sheep, and never part from it.
    fn has_bystander_in_line(&self, stray: Point, direction: Point) -> bool {
        let task = self.field.task();
        let is_in_line = |(sheep, &at): (usize, &Point)| {
            (at - stray).dot(direction.perpendicular()).abs() < 1e-9 && !task.is_stray(sheep, at)
        };
        task != Task::Basic && self.field.next_sheep().iter().enumerate().any(is_in_line)
    }

    /// The sheep that this dog could set running near the gate, each with whether it is a stray,
    /// if not all of them are.
    fn mixed_company(&self, stray: &Stray) -> Option<Vec<(Point, bool)>> {
        let (task, in_reach) = (self.field.task(), RUN_RADIUS + DOG_SPEED);
        if task == Task::Basic
            || stray.to_gate > CAREFUL_WITHIN
            || self.position().distance(stray.position) > in_reach
        {
            return None;
        }
        let all = self.field.next_sheep().iter().enumerate();
        let near = all.filter(|(_, at)| at.distance(stray.position) < in_reach);
        let near: Vec<_> = near.map(|(sheep, &at)| (at, task.is_stray(sheep, at))).collect();
        near.iter().any(|&(_, is_stray)| !is_stray).then_some(near)
    }
}

/// How much nearer to their proper sides a dog at `spot` would bring the sheep that it sets running.
fn gain(near: &[(Point, bool)], spot: Point, driven: Point) -> f64 {
    let running = near.iter().filter(|(at, _)| at.distance(spot) < RUN_RADIUS);
    let gains = running.map(|&(at, is_stray)| {
        let step = (at - spot).unit() * RUN_SPEED;
        let crosses = !same_side(at, at + step) && (at + step * 0.5).distance(GATE) < 1.2;
        let progress =
            step.dot(Frame::towards_gate(at).forward()) + if crosses { CROSSING } else { 0.0 };
        match is_stray {
            true if at == driven => progress * DRIVEN_WEIGHT,
            true => progress,
            false => -progress * BYSTANDER_WEIGHT,
        }
    });
    gains.sum()
}
