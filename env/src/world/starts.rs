//! Where animals may start: only where there is a way to the goal and to each other.

use rand::{Rng, RngExt};

use super::instance::Instance;
use super::rules::{Rules, Start};
use super::scatter::TRIES;
use crate::geometry::Area;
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

impl Start {
    /// The `attempt`-th try at a start for animal number `index` of `count`.
    fn position(
        self,
        (index, count): (usize, usize),
        attempt: usize,
        random: &mut impl Rng,
    ) -> Point {
        let Self::Line([x0, y0, x1, y1]) = self else { return self.shape().sample(random) };
        let part =
            if attempt == 0 { (index + 1) as f64 / (count + 1) as f64 } else { random.random() };
        Point::new(x0 + (x1 - x0) * part, y0 + (y1 - y0) * part)
    }
}

impl Instance {
    /// The start of the dog that has a `place` (its number, and how many there are) in a team, and is of `kind`.
    pub(crate) fn dog_start(
        &self,
        kind: usize,
        place: (usize, usize),
        random: &mut impl Rng,
    ) -> Point {
        let tries =
            (0..DRAWS).map(|attempt| self.bodies[kind].start.position(place, attempt, random));
        self.first_in(self.pastures.iter(), tries).unwrap_or(self.pastures[0].dogs[kind])
    }

    /// The parts of the ground in which some of `dogs` are.
    pub(crate) fn pastures_of(&self, dogs: &[Point]) -> impl Iterator<Item = &Pasture> + Clone {
        let has_dog = |it: &&Pasture| dogs.iter().any(|&dog| self.geometry.is_in(&it.area, dog));
        self.pastures.iter().filter(move |it| self.pastures.len() == 1 || has_dog(it))
    }

    /// The same for a sheep, which starts where one of `dogs` can get to it.
    pub(crate) fn sheep_start(
        &self,
        dogs: &[Point],
        place: (usize, usize),
        random: &mut impl Rng,
    ) -> Point {
        let tries =
            (0..DRAWS).map(|attempt| self.rules.sheep.start.position(place, attempt, random));
        let fallback = || self.pastures_of(dogs).next().unwrap_or(&self.pastures[0]).sheep;
        self.first_in(self.pastures_of(dogs), tries).unwrap_or_else(fallback)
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
            let at = sheep.start.position((probe, PROBES[0]), probe / PROBES[0], random);
            let mut known = pastures.iter().map(|it| &it.area).chain(&useless);
            if !geometry.barriers.is_free(at) || known.any(|area| geometry.is_in(area, at)) {
                continue;
            }
            if goal.region.contains(at) {
                let reason = "is inside the goal, so there is nothing to do".to_owned();
                fault = if useless.is_empty() { Fault { reason, ..fault } } else { fault };
                continue;
            }
            let area = geometry.area_of(at);
            let dogs = match geometry.has_way(at, false) {
                true => self.room_for_dogs(&area, random),
                false => Err(shut_out("sheep.start", at, "goal")),
            };
            match dogs {
                Ok(dogs) => pastures.push(Pasture { area, sheep: at, dogs }),
                Err(reason) => {
                    fault = reason;
                    useless.push(area);
                }
            }
        }
        if pastures.is_empty() { Err(fault) } else { Ok(pastures) }
    }

    /// For each kind, a start in `area`.
    fn room_for_dogs(&self, area: &Area, random: &mut Generator) -> Result<Vec<Point>, Fault> {
        let room = |(kind, body): (usize, &super::Body)| {
            let key = if kind == 0 {
                "dogs.start".to_owned()
            } else {
                format!("dogs.kinds.{}.start", kind - 1)
            };
            let tries = (0..PROBES[1]).map(|attempt| body.start.position((0, 1), attempt, random));
            let mut free = tries.filter(|&at| self.geometry.barriers.is_free(at)).peekable();
            let first = *free.peek().ok_or_else(|| no_room(&key))?;
            free.find(|&at| self.geometry.is_in(area, at))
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
    let reason =
        format!("has no way to the {to} from ({:.3}, {:.3}); is a gate missing?", at.x, at.y);
    Fault { key: key.to_owned(), reason }
}
