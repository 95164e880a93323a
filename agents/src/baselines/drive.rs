//! Driving a sheep, with the care that it needs beside others that should stay.

use rand::RngExt;
use sheepdog_env::{Field, Generator, Point, Task};

use super::roster::{Place, Roster, Stray, best_by, forward, same_side, waypoint};
use crate::{Dog, Intent};

/// A dog within this drives a sheep hard, which is what the unit means.
const RUN_RADIUS: f64 = 2.0;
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
/// A dog stands at least this many times its noise behind a sheep, up to a limit.
const NOISE_BACKING: f64 = 4.0;
const MOST_BACKING: f64 = 1.4;
/// A sheep that coasts is pushed against its sideways speed with this weight, or it would circle the goal.
const DAMPING: f64 = 3.0;
/// A dog stands at this part of its usual distance from such a sheep at rest, and this much more at its driven speed.
const AT_REST: f64 = 0.3;
const AT_SPEED: f64 = 1.5;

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
        self.roster.charge(self.dog, self.field, grip)
    }

    pub fn place(&self) -> Place {
        self.roster.dogs[self.dog]
    }

    /// Pushes `stray` towards the gate from `distance` behind it, or stands by if there is none.
    pub fn bring_in(self, stray: Option<&Stray>, distance: f64) -> Intent {
        match stray {
            Some(stray) => {
                let direction = forward(self.field, stray.sheep, stray.position);
                self.push(stray, direction, distance)
            }
            None => self.stand_by(),
        }
    }

    /// Pushes `stray` along `direction` from `distance` behind it.
    pub fn push(self, stray: &Stray, direction: Point, distance: f64) -> Intent {
        let (field, dog, sheep, unit) = (self.field, self.dog, stray.position, self.field.unit());
        let (direction, distance) = allow_for_coasting(field, stray.sheep, direction, distance);
        // An error in the sheep's position turns the push, and less so from farther back.
        let (noise, fierceness) = (field.body(dog).noise / unit, field.fierceness(dog));
        let distance = distance.max((NOISE_BACKING * noise).min(MOST_BACKING)) * fierceness;
        let stand = |turn: f64, distance: f64| {
            let (sin, cos) = turn.sin_cos();
            let spot = sheep - (direction * cos + direction.perpendicular() * sin) * distance;
            field.run_to_spot(dog, field.next_sheep()[stray.sheep], spot * unit)
        };
        // Without noise, a team that has stalled this long may be in a loop.
        let may_loop = self.roster.stalled > PATIENCE * field.instance().action_repeat()
            && !(field.instance().has_minds || field.instance().model.is_noisy());
        let position = if may_loop && self.random.random_bool(WHIMSY) {
            stand(self.random.random_range(-1.5..1.5), self.random.random_range(0.1..RUN_RADIUS))
        } else if let Some(near) = self.mixed_company(stray) {
            let turns = [0.0, 0.3, -0.3, 0.6, -0.6, 1.0, -1.0, 1.5, -1.5, 2.2, -2.2];
            let options =
                turns.iter().flat_map(|&turn| [0.15, 0.7, 1.4, 1.95].map(|at| stand(turn, at)));
            best_by(options, |&spot| gain(field, &near, spot / unit, stray.sheep))
                .unwrap_or(field.dogs()[dog])
        } else {
            stand(if self.has_bystander_in_line(sheep, direction) { SWERVE } else { 0.0 }, distance)
        };
        Intent::new(position, Some(stray.sheep))
    }

    /// Looks for missing sheep, or else keeps clear of the gate, or out of an open goal, where an idle dog would turn sheep back.
    pub fn stand_by(self) -> Intent {
        let (field, dog) = (self.field, self.dog);
        if let Some(place) = field.place_to_search() {
            return field.run_towards(dog, place).into();
        }
        // A body is in the way wherever it waits near sheep.
        let position =
            match if field.needs_no_herding() { 1.0 } else { field.instance().clumsiness() } {
                0.0 => self.off_the_way_in(),
                1.0 => field.stand_clear(dog),
                part => field.run_along(
                    dog,
                    field.stand_clear(dog) * part + self.off_the_way_in() * (1.0 - part)
                        - field.dogs()[dog],
                ),
            };
        position.into()
    }

    fn off_the_way_in(&self) -> Point {
        let (field, unit, dog) = (self.field, self.field.unit(), self.field.dogs()[self.dog]);
        let geometry = field.geometry();
        if geometry.goal.is_open() && geometry.goal.region.encloses(dog) {
            return field.run_towards(self.dog, geometry.leg(dog, true).aim);
        }
        let leg = geometry.leg_over_edge(dog);
        let is_gate = leg.aim != leg.end && leg.away != Point::ZERO;
        if !is_gate || dog.distance(leg.end) >= GATE_CLEARANCE * unit {
            return dog;
        }
        let along = leg.away.perpendicular();
        let along = if (along.y, along.x) < (0.0, 0.0) { along * -1.0 } else { along };
        let side = if (dog - leg.end).dot(along) < 0.0 { -1.0 } else { 1.0 };
        let aside = leg.away * BY_THE_FENCE + along * (side * (GATE_CLEARANCE + 0.1));
        field.run_towards(self.dog, leg.end + aside * unit)
    }

    /// A stray driven dead on could end on the very point of the other sheep, and never part from it.
    fn has_bystander_in_line(&self, stray: Point, direction: Point) -> bool {
        let field = self.field;
        let is_in_line = |(sheep, &at): (usize, &Point)| {
            (at / field.unit() - stray).dot(direction.perpendicular()).abs() < 1e-9
                && !field.is_stray(sheep, at)
        };
        field.task() != Task::Basic && field.next_sheep().iter().enumerate().any(is_in_line)
    }

    /// The sheep that this dog could set running near the gate, if not all of them are strays.
    fn mixed_company(&self, stray: &Stray) -> Option<Vec<Neighbour>> {
        let (field, unit) = (self.field, self.field.unit());
        let in_reach = RUN_RADIUS + field.speed(self.dog) / unit;
        if field.task() == Task::Basic
            || stray.to_gate > CAREFUL_WITHIN
            || self.place().position.distance(stray.position) > in_reach
        {
            return None;
        }
        let all = field.next_sheep().iter().enumerate();
        let near = all.filter(|&(_, &at)| (at / unit).distance(stray.position) < in_reach);
        let near: Vec<_> =
            near.map(|(sheep, &at)| (sheep, at / unit, field.is_stray(sheep, at))).collect();
        near.iter().any(|&(.., is_stray)| !is_stray).then_some(near)
    }
}

/// The direction and the distance of a push, corrected by the sheep's last step.
fn allow_for_coasting(
    field: &Field,
    sheep: usize,
    direction: Point,
    distance: f64,
) -> (Point, f64) {
    if !field.instance().model.coasts() {
        return (direction, distance);
    }
    let step =
        (field.sheep()[sheep] - field.earlier_sheep()[sheep]) / field.instance().sheep_speed();
    let onward = step.dot(direction);
    let sideways = step - direction * onward;
    ((direction - sideways * DAMPING).unit(), distance * (AT_REST + AT_SPEED * onward.max(0.0)))
}

/// A sheep's number, its position, and whether it is a stray.
type Neighbour = (usize, Point, bool);

/// How much nearer to their proper sides a dog at `spot` would bring the sheep that it sets running.
fn gain(field: &Field, near: &[Neighbour], spot: Point, driven: usize) -> f64 {
    let running = near.iter().filter(|(_, at, _)| at.distance(spot) < RUN_RADIUS);
    let gains = running.map(|&(sheep, at, is_stray)| {
        let step = (at - spot).unit();
        let crosses = !same_side(field, at, at + step)
            && (at + step * 0.5).distance(waypoint(field, sheep, at)) < 1.2;
        let progress = step.dot(forward(field, sheep, at)) + if crosses { CROSSING } else { 0.0 };
        match is_stray {
            true if sheep == driven => progress * DRIVEN_WEIGHT,
            true => progress,
            false => -progress * BYSTANDER_WEIGHT,
        }
    });
    gains.sum()
}
