//! The skills that turn a dog's aim into its next position: the way round barriers, the way round a sheep, and keeping apart.
//!
//! They need only positions. Each body closes at most a part of each gap in a tick, so dogs keep apart without a word.

use super::crew::Status;
use super::field::Field;
use crate::geometry::map::Map;
use crate::geometry::point::Point;
use crate::world::body::Body;

/// A spot is at least this many times the distance at which the dog touches the sheep.
const STAND_OFF: f64 = 1.1;
/// A spot that is behind a barrier is drawn in to one of these parts of its distance.
const DRAWN_IN: [f64; 7] = [1.0, 0.8, 0.6, 0.4, 0.25, 0.12, 0.05];
/// Farther than this from its spot (the cosine of 35°), a dog goes round the sheep, at up to this many units.
const ARC: f64 = 0.82;
const ORBIT: f64 = 1.6;
/// A gap is taken to be smaller by this many times the noise.
const DEVIATIONS: f64 = 3.0;

/// A step may have at most `limit` along `normal`.
#[derive(Clone, Copy)]
pub struct Limit {
    pub normal: Point,
    pub limit: f64,
}

/// One dog about to move.
pub struct Pilot<'a> {
    field: &'a Field,
    dog: usize,
    at: Point,
    body: &'a Body,
    map: &'a Map,
}

impl Field {
    pub(crate) fn pilot(&self, dog: usize) -> Pilot<'_> {
        Pilot {
            field: self,
            dog,
            at: self.dogs[dog],
            body: self.body(dog),
            map: self.instance.dog_map(self.crew.kind(dog)),
        }
    }
}

impl Pilot<'_> {
    /// Heads for a `spot` from which to push the sheep at `sheep`, without pushing it the wrong way first.
    pub fn run_to_spot(&self, sheep: Point, spot: Point) -> Point {
        let (barriers, unit) = (&self.map.barriers, self.field.unit());
        let least = STAND_OFF * self.field.instance.contact(self.body);
        let (behind, wanted) = ((spot - sheep).direction(), spot.distance(sheep));
        let is_reached =
            |from: Point, to: Point| barriers.in_walls(to) && barriers.is_clear(from, to);
        let mut distances = DRAWN_IN.into_iter().map(|part| (wanted * part).max(least));
        let distance = distances
            .find(|&it| is_reached(sheep, sheep + behind * it))
            .unwrap_or(wanted.max(least));
        let (spot, side) = (sheep + behind * distance, (self.at - sheep).direction());

        // A fast point is past the sheep before it reacts.
        let goes_round = least > 0.0 || self.body.speed < unit / 2.0;
        let orbit =
            distance + (ORBIT * unit - distance).max(0.0) * (1.0 - side.dot(behind)).min(1.0);
        let cos = ARC.min(orbit / self.at.distance(sheep).max(orbit));
        let sin = (1.0 - cos * cos).sqrt().copysign(side.cross(behind) + 1e-9);
        let round = sheep + (side * cos + side.perpendicular() * sin) * orbit;
        self.run_towards(if goes_round && side.dot(behind) < cos && is_reached(self.at, round) {
            round
        } else {
            spot
        })
    }

    /// Takes the shortest way to `target`.
    pub fn run_towards(&self, target: Point) -> Point {
        let target = self.map.barriers.in_reach(target);
        let turn = (!self.map.barriers.is_clear(self.at, target))
            .then(|| self.map.first_turn(self.at, target));
        self.step((turn.flatten().unwrap_or(target) - self.at) * self.gain())
    }

    /// Leaves the goal, and every sheep's range of fear.
    pub fn stand_clear(&self) -> Point {
        let fear = self.field.instance.fear_radius() * self.field.fierceness(self.dog);
        let push = |&sheep: &Point| {
            (self.at - sheep).unit() * (1.0 - self.at.distance(sheep) / fear).max(0.0)
        };
        let away = self
            .field
            .known_sheep()
            .map(|sheep| push(&self.field.sheep[sheep]))
            .fold(Point::ZERO, |sum, it| sum + it);
        let out = Some(self.map.way(self.at, true))
            .filter(|way| way.length > 0.0)
            .map_or(Point::ZERO, |way| way.forward);
        // Where the way out leads at a sheep, the dog gives way to the sheep.
        let out = out - away.unit() * out.dot(away.unit()).min(0.0);
        self.step((away.unit() + out).cut(1.0) * self.body.speed)
    }

    /// Takes a raw `step`, cut to its speed. It slides round bodies at full speed, and along barriers.
    pub fn step(&self, step: Point) -> Point {
        let (barriers, lag) = (&self.map.barriers, self.body.lag());
        let stride = self.body.speed * (1.0 - 1e-9) - 1e-14 * (self.at.x.abs() + self.at.y.abs());
        let mut limits = self.bodies_near();
        let mut step = within(slid(step.cut(stride), &limits), &limits, stride);
        let ahead = self.at + step * (1.0 + 2.0 * lag);
        if !(barriers.in_walls(ahead) && barriers.is_clear(self.at, ahead)) {
            let margin = barriers.skin + DEVIATIONS * self.body.noise;
            barriers.sides_near(self.at, margin + stride / self.gain(), |normal, gap| {
                limits.push(Limit { normal, limit: (gap - margin) * self.gain() });
            });
            step = within(step, &limits, stride);
        }
        self.at + step
    }

    /// The part of the way to a point that it asks for in one tick, so that it does not overshoot.
    fn gain(&self) -> f64 {
        (0.5 / self.body.lag()).min(1.0)
    }

    fn bodies_near(&self) -> Vec<Limit> {
        let (field, body) = (self.field, self.body);
        // A mate that a tracker has lost is told to stop, and so is still where it was.
        let is_there =
            |mate: usize| !body.is_short_sighted() || field.crew.status(mate) != Status::Unseen;
        let mates = (0..field.dogs.len()).filter(|&mate| mate != self.dog && is_there(mate));
        let mates = mates.map(|mate| (field.dogs[mate], body.contact(field.body(mate))));
        let contact = field.instance.contact(body);
        let sheep = field
            .known_sheep()
            .take_while(|_| contact > 0.0)
            .map(|sheep| (field.sheep[sheep], contact));
        let share = (0.16 / body.lag()).min(0.25);
        let mut limits = Vec::new();
        mates.chain(sheep).for_each(|(at, contact)| {
            let (offset, least) = (at - self.at, contact + DEVIATIONS * body.noise);
            if contact > 0.0 && offset.dot(offset) < (least + body.speed / share).powi(2) {
                limits.push(Limit {
                    normal: offset.direction(),
                    limit: share * (offset.length() - least),
                });
            }
        });
        limits
    }
}

/// The limit that `step` passes by most, and by how much.
fn worst(step: Point, limits: &[Limit]) -> Option<(Limit, f64)> {
    let excesses = limits.iter().map(|&it| (it, step.dot(it.normal) - it.limit));
    excesses.filter(|it| it.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))
}

/// `step`, turned aside from the worst of `limits`. Two dogs that meet head on turn the same way, and so pass.
fn slid(step: Point, limits: &[Limit]) -> Point {
    let Some((Limit { normal, limit }, _)) = worst(step, limits) else { return step };
    let aside = (step.dot(step) - limit * limit).max(0.0).sqrt();
    normal * limit + normal.perpendicular() * aside.copysign(normal.cross(step) + 1e-6 * aside)
}

/// `step`, projected on the worst of `limits`, and then shortened until it closes no gap by more than is allowed.
pub fn within(mut step: Point, limits: &[Limit], longest: f64) -> Point {
    if limits.is_empty() {
        return step.cut(longest);
    }
    for _ in 0..2 {
        step -= worst(step, limits).map_or(Point::ZERO, |(it, excess)| it.normal * excess);
    }
    let part = |it: &Limit| {
        let (closing, allowed) = (step.dot(it.normal), it.limit.max(0.0));
        if closing > allowed + 1e-12 * longest { allowed / closing } else { 1.0 }
    };
    (step * limits.iter().map(part).fold(1.0, f64::min)).cut(longest)
}
