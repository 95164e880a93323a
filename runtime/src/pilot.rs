//! The skills that turn a dog's aim into its next position: the way round barriers, the way round a sheep, and keeping apart.
//!
//! They need only positions. Each body closes at most a part of each gap in a tick, so dogs keep apart without a word.

use std::f64::consts::PI;

use crate::body::Body;
use crate::flight::Flight;
use crate::geometry::map::Map;
use crate::geometry::point::Point;

/// A spot is at least this many times the distance at which the dog touches the sheep.
pub const STAND_OFF: f64 = 1.1;
/// A spot that is behind a barrier is drawn in to one of these parts of its distance.
const DRAWN_IN: [f64; 7] = [1.0, 0.8, 0.6, 0.4, 0.25, 0.12, 0.05];
/// Where even that fails, it is turned in steps of this part of half a circle, which peels the sheep off the barrier.
const TURNS: usize = 60;
/// Farther than this from its spot (the cosine of 35°), a dog goes round the sheep, at up to this many units.
const ARC: f64 = 0.82;
const ORBIT: f64 = 1.6;
/// A point goes round sheep if its step is up to the first of these units, and not at all from the second.
const FAST: [f64; 2] = [0.4, 0.6];
/// A step that passes a body by this many times their contact is safe at any speed.
const BERTH: f64 = 4.0;
/// People are taken to be this many times as large as they are.
pub const COURTESY: f64 = 1.2;
/// A gap is taken to be smaller by this many times the noise.
pub const DEVIATIONS: f64 = 3.0;

/// A step may have at most `limit` along `normal`.
#[derive(Clone, Copy)]
pub struct Limit {
    /// A unit vector.
    pub normal: Point,
    /// It is negative where a gap must open.
    pub limit: f64,
}

/// The animals that a dog knows of.
pub trait Others {
    /// Where each team-mate is, and its body. None need be given where no dog has a size.
    fn mates(&self) -> impl Iterator<Item = (Point, &Body)>;

    /// Where each person is, and their radius.
    fn people(&self) -> impl Iterator<Item = (Point, f64)>;

    /// Where each sheep is, and where it was a tick ago.
    fn sheep(&self) -> impl Iterator<Item = [Point; 2]>;
}

/// The [`detour`](Pilot::detour) and the [`care`](Pilot::care) of a dog with that `body`.
#[inline]
pub fn manners(body: &Body, flight: &Flight) -> [f64; 2] {
    // A fast point is past the sheep before it reacts.
    [
        ((FAST[1] - body.speed / flight.unit) / (FAST[1] - FAST[0])).clamp(0.0, 1.0),
        flight.bulk(body.radius),
    ]
}

/// One dog about to move.
pub struct Pilot<'a, O> {
    at: Point,
    body: &'a Body,
    map: &'a Map,
    flight: &'a Flight,
    others: O,
    /// From 0 to 1: how far it goes round sheep that it cannot touch.
    pub detour: f64,
    /// From 0 to 1: how far it allows for noise beside barriers.
    pub care: f64,
    /// The ticks at full speed for which it runs on after it asks to stop.
    pub lag: f64,
}

impl<'a, O: Others> Pilot<'a, O> {
    /// For a dog with that `body` and its `map`, which is `at` some place.
    #[inline]
    pub fn new(at: Point, body: &'a Body, map: &'a Map, flight: &'a Flight, others: O) -> Self {
        let [detour, care] = manners(body, flight);
        Self { at, body, map, flight, others, detour, care, lag: body.lag() }
    }

    /// Heads for a `spot` from which to push the sheep at `sheep`, without pushing it the wrong way first.
    pub fn run_to_spot(&self, sheep: Point, spot: Point) -> Point {
        let (unit, side) = (self.flight.unit, (self.at - sheep).direction());
        let (behind, distance) = self.where_it_fits(sheep, spot, side);
        let spot = sheep + behind * distance;
        let arc =
            self.detour.max(self.flight.bulk(self.flight.contact(self.body))) * (ARC + 1.0) - 1.0;
        let orbit =
            distance + (ORBIT * unit - distance).max(0.0) * (1.0 - side.dot(behind)).min(1.0);
        let cos = arc.min(orbit / self.at.distance(sheep).max(orbit));
        let sin = (1.0 - cos * cos).sqrt().copysign(side.cross(behind) + 1e-9);
        let round = sheep + (side * cos + side.perpendicular() * sin) * orbit;
        if side.dot(behind) < cos && self.reaches(self.at, round) && self.reaches(sheep, round) {
            // A dog that reacts late slows down for the spot, and not for a point on its way there.
            let (ahead, rest) = (round - self.at, round.distance(spot) * (1.0 - self.gain()));
            self.step((ahead + ahead.unit() * rest) * self.gain())
        } else {
            self.run_towards(spot)
        }
    }

    /// The direction and the distance from `sheep` of a spot like `spot` at which the dog can stand. The dog is on `side`.
    fn where_it_fits(&self, sheep: Point, spot: Point, side: Point) -> (Point, f64) {
        let least = STAND_OFF * self.flight.contact(self.body);
        let (behind, wanted) = ((spot - sheep).direction(), spot.distance(sheep));
        let drawn_in = DRAWN_IN.map(|part| (behind, (wanted * part).max(least)));
        let [as_asked, .., (_, closest)] = drawn_in;
        // A sheep that is closer to the barrier than the dog can get is pushed into it least from far back.
        let far = closest.max(ORBIT * self.flight.unit);
        let towards_dog = behind.perpendicular() * 1_f64.copysign(behind.cross(side) + 1e-9);
        let turned = (1..TURNS).flat_map(|turn| {
            let (sin, cos) = (PI * turn as f64 / TURNS as f64).sin_cos();
            [(sin, closest), (sin, far), (-sin, closest), (-sin, far)]
                .map(|(aside, distance)| (behind * cos + towards_dog * aside, distance))
        });
        let fits = |&(behind, distance): &(Point, f64)| {
            let spot = sheep + behind * distance;
            self.reaches(sheep, spot) && self.map.barriers.in_reach(spot) == spot
        };
        drawn_in.into_iter().chain(turned).find(fits).unwrap_or(as_asked)
    }

    fn reaches(&self, from: Point, to: Point) -> bool {
        self.map.barriers.in_walls(to) && self.map.barriers.is_clear(from, to)
    }

    /// Takes the shortest way to `target`.
    pub fn run_towards(&self, target: Point) -> Point {
        let target = self.map.barriers.in_reach(target);
        let turn = (!self.map.barriers.is_clear(self.at, target))
            .then(|| self.map.first_turn(self.at, target));
        self.step((turn.flatten().unwrap_or(target) - self.at) * self.gain())
    }

    /// Leaves the goal, and every sheep's range of fear, which is `fierceness` times the usual.
    pub fn stand_clear(&self, fierceness: f64) -> Point {
        let fear = self.flight.fear_radius * fierceness;
        let push = |[sheep, _]: [Point; 2]| {
            (self.at - sheep).unit() * (1.0 - self.at.distance(sheep) / fear).max(0.0)
        };
        let away = self.others.sheep().map(push).fold(Point::ZERO, |sum, it| sum + it);
        let out = Some(self.map.searched_way(self.at, true))
            .filter(|way| way.length > 0.0)
            .map_or(Point::ZERO, |way| way.forward);
        // Where the way out leads at a sheep, the dog gives way to the sheep.
        let out = out - away.unit() * out.dot(away.unit()).min(0.0);
        self.step((away.unit() + out).cut(1.0) * self.body.speed)
    }

    /// Takes a raw `step`, cut to its speed. It slides round bodies at full speed, and along barriers.
    pub fn step(&self, step: Point) -> Point {
        let (barriers, lag) = (&self.map.barriers, self.lag);
        let stride = self.body.speed * (1.0 - 1e-9) - 1e-14 * (self.at.x.abs() + self.at.y.abs());
        let mut limits = self.bodies_near(step.length().min(stride));
        let mut step = within(slid(step.cut(stride), &limits), &limits, stride);
        if !self.reaches(self.at, self.at + step * (1.0 + 2.0 * lag)) {
            let margin = barriers.skin + DEVIATIONS * self.body.noise * self.care;
            barriers.sides_near(self.at, margin + stride / self.gain(), |normal, gap| {
                limits.push(Limit { normal, limit: (gap - margin) * self.gain() });
            });
            step = within(step, &limits, stride);
        }
        self.at + step
    }

    /// The part of the way to a point that it asks for in one tick, so that it does not overshoot.
    fn gain(&self) -> f64 {
        (0.5 / self.lag).min(1.0)
    }

    /// What the others leave of a step of that `length`.
    fn bodies_near(&self, length: f64) -> Vec<Limit> {
        let (flight, body) = (self.flight, self.body);
        // About the most with which a body that is so late does not overshoot.
        let share = 0.36 / (self.lag + 0.4);
        // A mate closes its own half of the gap, and a sheep that runs away opens it.
        let mates = self
            .others
            .mates()
            .map(|(at, mate)| (at, Point::ZERO, body.contact(mate), share / 2.0));
        let people = self.others.people().take_while(|_| !body.flies);
        let people = people
            .map(|(at, radius)| (at, Point::ZERO, body.radius + COURTESY * radius, share / 2.0));
        let (contact, pace) = (flight.contact(body), flight.speed);
        let sheep = self.others.sheep().take_while(|_| contact > 0.0);
        let sheep = sheep.map(|[at, earlier]| (at, (at - earlier).cut(pace), contact, share));
        let mut limits = Vec::new();
        mates.chain(people).chain(sheep).for_each(|(at, step, contact, share)| {
            let (offset, least) =
                (at - self.at, contact + DEVIATIONS * body.noise * flight.bulk(contact));
            let reach = (body.speed + pace) / share;
            if contact > 0.0 && offset.dot(offset) < (least + reach).powi(2) {
                let (normal, distance) = (offset.direction(), offset.length());
                let mut limit = share * (distance - least) + step.dot(normal);
                let width = least + (BERTH * contact).min(reach);
                if distance > width {
                    limit = limit.max(length * (1.0 - (width / distance).powi(2)).sqrt());
                }
                limits.push(Limit { normal, limit });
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
