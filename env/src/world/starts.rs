//! Where animals may start: only where there is a way to the goal and to each other.

use rand::{Rng, RngExt};

use super::instance::Instance;
use super::rules::{Rules, Start};
use super::scatter::TRIES;
use crate::geometry::Area;
use crate::geometry::barriers::Barriers;
use crate::geometry::grid::Grid;
use crate::geometry::point::Point;
use crate::geometry::shape::Shape;
use crate::io::{Fault, require};
use crate::seed::Generator;

/// Starts that are tried in any case, and at most, to find the parts of the ground that can be played on.
const PROBES: [usize; 2] = [24, 4_000];
/// Draws of one animal's start, before it is put where a probe found room.
const DRAWS: usize = 20_000;

/// A connected part of the ground that has a way to the goal, and room for sheep and each kind of dog to start.
#[derive(Debug)]
pub struct Pasture {
    area: Area,
    sheep: Point,
    /// By kind.
    dogs: Vec<Point>,
}

/// A line may lie along a wall, from which a body then keeps its radius.
fn fitted(start: &Start, barriers: &Barriers, at: Point) -> Point {
    let is_along = matches!(start, Start::Line(_))
        && barriers.confined(at).distance(at) <= 2.0 * barriers.margin;
    if is_along { barriers.confined(at) } else { at }
}

/// The `attempt`-th try at a start for animal number `index` of `count`.
fn position(
    start: &Start,
    (index, count): (usize, usize),
    attempt: usize,
    random: &mut impl Rng,
) -> Point {
    if let Start::Ring([x, y, inner, outer]) = *start {
        let angle = random.random::<f64>() * std::f64::consts::TAU;
        return Point::new(x, y)
            + Point::at_angle(angle) * (inner + random.random::<f64>() * (outer - inner));
    }
    let Start::Line([x0, y0, x1, y1]) = *start else { return start.shape().sample(random) };
    let part = if attempt == 0 { (index + 1) as f64 / (count + 1) as f64 } else { random.random() };
    Point::new(x0 + (x1 - x0) * part, y0 + (y1 - y0) * part)
}

/// The bodies that have been placed so far.
pub struct Crowd {
    grid: Grid,
    bodies: Vec<(Point, f64)>,
    /// Whether one found no room, and so overlaps another.
    pub is_full: bool,
}

impl Crowd {
    /// It is empty for points, which never need room.
    pub fn new(instance: &Instance, count: usize) -> Self {
        let count = if instance.has_bodies { count } else { 0 };
        Self {
            grid: Grid::new(count, instance.body_reach()),
            bodies: Vec::with_capacity(count),
            is_full: false,
        }
    }

    pub fn has_room(&self, at: Point, radius: f64) -> bool {
        let mut is_free = true;
        self.grid.for_each_near(at, |it| {
            is_free &= self.bodies[it].0.distance(at) >= (radius + self.bodies[it].1) * (1.0 - 1e-4)
        });
        is_free
    }

    pub fn add(&mut self, at: Point, radius: f64) {
        if self.bodies.capacity() > 0 {
            self.is_full |= !self.has_room(at, radius);
            self.grid.add(at);
            self.bodies.push((at, radius));
        }
    }

    fn draws(&self) -> usize {
        if self.is_full { 1 } else { DRAWS }
    }
}

impl Instance {
    /// The start of the dog that has a `place` (its number, and how many there are) in a team, and is of `kind`.
    pub(crate) fn dog_start(
        &self,
        kind: usize,
        place: (usize, usize),
        crowd: &mut Crowd,
        random: &mut impl Rng,
    ) -> Point {
        let (body, barriers) = (&self.bodies[kind], self.dog_barriers(kind));
        let tries = (0..crowd.draws()).map(|attempt| {
            fitted(&body.start, barriers, position(&body.start, place, attempt, random))
        });
        let mut free = tries.filter(|&at| barriers.is_free(at) && crowd.has_room(at, body.radius));
        let at = free
            .find(|&at| self.pastures.iter().any(|it| self.joins(kind, it, at)))
            .unwrap_or(self.pastures[0].dogs[kind]);
        crowd.add(at, body.radius);
        at
    }

    /// What is in the way of the centre of a dog of `kind`.
    pub(crate) fn dog_barriers(&self, kind: usize) -> &Barriers {
        if self.has_bodies {
            &self.dog_map(kind).barriers
        } else {
            self.barriers_for(&self.bodies[kind])
        }
    }

    /// Whether a dog of `kind` can get from `at` to the sheep of `pasture`.
    fn joins(&self, kind: usize, pasture: &Pasture, at: Point) -> bool {
        if self.bodies[kind].flies {
            return true;
        } else if !self.has_bodies && self.solid.is_none() {
            return self.geometry.is_in(&pasture.area, at);
        }
        let map = self.dog_map(kind);
        let sheep = map.barriers.in_reach(pasture.sheep);
        map.barriers.is_clear(at, sheep) || map.first_turn(at, sheep).is_some()
    }

    /// The parts of the ground in which some of `dogs` are.
    pub(crate) fn pastures_of(&self, dogs: &[Point]) -> impl Iterator<Item = &Pasture> + Clone {
        let has_dog = |it: &&Pasture| dogs.iter().any(|&dog| self.geometry.is_in(&it.area, dog));
        self.pastures.iter().filter(move |it| {
            self.pastures.len() == 1 || self.bodies.iter().all(|it| it.flies) || has_dog(it)
        })
    }

    /// The same for a sheep, which starts where one of `dogs` can get to it.
    pub(crate) fn sheep_start(
        &self,
        dogs: &[Point],
        place: (usize, usize),
        crowd: &mut Crowd,
        random: &mut impl Rng,
    ) -> Point {
        let (sheep, barriers) = (&self.rules.sheep, &self.geometry.barriers);
        let tries = (0..crowd.draws()).map(|attempt| {
            fitted(&sheep.start, barriers, position(&sheep.start, place, attempt, random))
        });
        let fallback = || self.pastures_of(dogs).next().unwrap_or(&self.pastures[0]).sheep;
        let at = self
            .first_in(self.pastures_of(dogs), tries.filter(|&at| crowd.has_room(at, sheep.radius)))
            .unwrap_or_else(fallback);
        crowd.add(at, sheep.radius);
        at
    }

    /// The first of `points` that is free, and in one of `pastures`.
    pub(crate) fn first_in<'a>(
        &self,
        pastures: impl Iterator<Item = &'a Pasture> + Clone,
        points: impl IntoIterator<Item = Point>,
    ) -> Option<Point> {
        let mut free = points.into_iter().filter(|&at| self.geometry.barriers.is_free(at));
        free.find(|&at| pastures.clone().any(|it| self.geometry.is_in(&it.area, at)))
    }

    /// Fails if there is none.
    pub(super) fn find_pastures(&self, random: &mut Generator) -> Result<Vec<Pasture>, Fault> {
        let (Rules { goal, sheep, .. }, geometry) = (&self.rules, &self.geometry);
        let [least, most] = goal.region.bounds().map(|corner| geometry.barriers.confined(corner));
        let in_field = Shape::Rectangle([least.x, least.y, most.x, most.y]);
        let is_usable = |at| goal.region.contains(at) && geometry.barriers.is_free(at);
        let has_room = (0..TRIES).any(|_| is_usable(in_field.sample(random)));
        require("goal.region", has_room, "is inside an obstacle or outside the field")?;

        let (mut pastures, mut useless) = (Vec::<Pasture>::new(), Vec::new());
        let mut fault = no_room("sheep.start");
        for probe in 0..PROBES[1] {
            if probe >= PROBES[0] && !pastures.is_empty() {
                break;
            }
            let at = fitted(
                &sheep.start,
                &geometry.barriers,
                position(&sheep.start, (probe, PROBES[0]), probe / PROBES[0], random),
            );
            let mut known = pastures.iter().map(|it| &it.area).chain(&useless);
            if !geometry.barriers.is_free(at) || known.any(|area| geometry.is_in(area, at)) {
                continue;
            }
            if goal.region.contains(at) {
                let reason = "is inside the goal, so there is nothing to do".to_owned();
                fault = if useless.is_empty() { Fault { reason, ..fault } } else { fault };
                continue;
            }
            let pasture = Pasture { area: geometry.area_of(at), sheep: at, dogs: Vec::new() };
            let dogs = match geometry.has_way(at, false) {
                true => self.room_for_dogs(&pasture, random),
                false => Err(shut_out("sheep.start", at, "goal")),
            };
            match dogs {
                Ok(dogs) => pastures.push(Pasture { dogs, ..pasture }),
                Err(reason) => {
                    fault = reason;
                    useless.push(pasture.area);
                }
            }
        }
        if pastures.is_empty() { Err(fault) } else { Ok(pastures) }
    }

    /// For each kind, a start in `pasture`.
    fn room_for_dogs(
        &self,
        pasture: &Pasture,
        random: &mut Generator,
    ) -> Result<Vec<Point>, Fault> {
        let room = |(kind, body): (usize, &super::Body)| {
            let key = if kind == 0 {
                "dogs.start".to_owned()
            } else {
                format!("dogs.kinds.{}.start", kind - 1)
            };
            let barriers = self.dog_barriers(kind);
            let tries = (0..PROBES[1]).map(|attempt| {
                fitted(&body.start, barriers, position(&body.start, (0, 1), attempt, random))
            });
            let mut free = tries.filter(|&at| barriers.is_free(at)).peekable();
            let first = *free.peek().ok_or_else(|| no_room(&key))?;
            free.find(|&at| self.joins(kind, pasture, at))
                .ok_or_else(|| shut_out(&key, first, "sheep"))
        };
        self.bodies.iter().enumerate().map(room).collect()
    }
}

fn no_room(key: &str) -> Fault {
    Fault {
        key: key.to_owned(),
        reason: "is outside the field, on a fence or inside an obstacle".to_owned(),
    }
}

fn shut_out(key: &str, at: Point, to: &str) -> Fault {
    let reason = format!(
        "has no way to the {to} from ({:.3}, {:.3}); is a gate missing, or too narrow?",
        at.x, at.y
    );
    Fault { key: key.to_owned(), reason }
}
