//! Robots in a real loop: a tracker's frames in, and moves or wheel speeds out. No frame after the first is refused for what it holds.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};

use crate::briefing::{Briefing, Setup};
use crate::geometry::map::Map;
use crate::geometry::point::Point;
use crate::learned::Learned;
use crate::matcher::Matcher;
use crate::tracker::Percept;
use crate::wheels::Wheels;

/// Positions may be outside the walls by this part of the field's longer side, and by this many times the noise.
const OUTSIDE: f64 = 0.1;
const DEVIATIONS: f64 = 10.0;
/// In an open field, they may be this many units from the goal.
const RANGE: f64 = 9.9e6;
/// Dogs stop when they have seen no sheep for so many seconds, or for so many ticks if those have no length.
const BLIND: [f64; 2] = [0.5, 5.0];
/// A heading of more radians than this is taken for degrees.
const MOST_HEADING: f64 = TAU + 0.5;

/// What moves the dogs of a [`Team`].
pub trait Brain {
    /// Each dog's next position, given one tick. That of a dog which is out of sight is not read.
    fn moves(&mut self, percept: &Percept) -> Result<Vec<Point>>;
}

impl Brain for Learned {
    fn moves(&mut self, percept: &Percept) -> Result<Vec<Point>> {
        self.see(|_, own| own.clone_from(percept));
        Ok((0..self.pack.dogs.len()).map(|dog| self.pack.next_position(dog)).collect())
    }
}

impl<B: Brain + ?Sized> Brain for Box<B> {
    fn moves(&mut self, percept: &Percept) -> Result<Vec<Point>> {
        (**self).moves(percept)
    }
}

impl Briefing {
    /// The least and the greatest corner of where anybody can be.
    pub fn limits(&self) -> [Point; 2] {
        let range = Point::new(RANGE, RANGE) * self.flight.unit;
        self.walls.unwrap_or([self.goal.centre - range, self.goal.centre + range])
    }

    /// How far outside the walls a tracker may put an animal.
    pub fn tolerance(&self) -> f64 {
        let [low, high] = self.walls.unwrap_or_default();
        OUTSIDE * (high.x - low.x).max(high.y - low.y) + DEVIATIONS * self.kinds[0].body.noise
    }

    /// Drops the `positions` that are far outside the field, and moves the others within its walls.
    ///
    /// In the first frame, one of those shows a wrong unit or origin, which no dog could cope with.
    pub fn admit(
        &self,
        animal: &str,
        positions: &mut [Option<Point>],
        is_first: bool,
    ) -> Result<()> {
        let [low, high] = self.limits();
        for (number, position) in (1..).zip(positions) {
            let Some(at) = position.take().filter(|it| it.x.is_finite() && it.y.is_finite()) else {
                continue;
            };
            let is_in_range = at.distance(self.goal.centre) <= RANGE * self.flight.unit;
            *position = Some(at.max(low).min(high))
                .filter(|it| is_in_range && it.distance(at) <= self.tolerance());
            ensure!(
                position.is_some() || !is_first,
                "{animal} {number} at ({:?}, {:?}) is far outside the field; x must be from {} to {} and y from {} to {}",
                at.x,
                at.y,
                low.x,
                high.x,
                low.y,
                high.y
            );
        }
        Ok(())
    }
}

impl Map {
    /// `at`, or else the nearest place outside the obstacle that it is in, or within the boundary that it has left.
    fn way_back(&self, at: Point) -> Point {
        let barriers = &self.barriers;
        let mut solids = barriers
            .obstacles
            .iter()
            .filter(|it| it.contains(at))
            .chain(barriers.boundary.iter().filter(|it| !it.contains(at)));
        let edge = solids.next().map(|shape| shape.nearest_on_edge(at));
        edge.map_or(at, |edge| edge + (edge - at).unit() * (barriers.margin + barriers.skin))
    }
}

/// All dogs of one game. Call [`act`](Self::act) or [`drive`](Self::drive) once a tick.
pub struct Team<B> {
    setup: Setup,
    brain: B,
    matcher: Matcher,
    wheels: Vec<Wheels>,
    has_begun: bool,
    /// The frames in a row that had no sheep.
    blind: u32,
}

impl<B: Brain> Team<B> {
    /// It looks for so many `sheep`, or else for as many as it has seen.
    pub fn new(setup: Setup, brain: B, sheep: Option<usize>) -> Self {
        let matcher = Matcher::new(&setup.briefing.flight, setup.body(0), sheep, setup.black);
        Self {
            wheels: vec![Wheels::default(); setup.kinds.len()],
            setup,
            brain,
            matcher,
            has_begun: false,
            blind: 0,
        }
    }

    /// Each dog's next position, unless its own is not given. The dogs numbered in `stopped` have broken down.
    ///
    /// A frame that is refused changes nothing.
    pub fn act(
        &mut self,
        dogs: &[Option<Point>],
        sheep: &[Option<Point>],
        stopped: &[usize],
    ) -> Result<Vec<Option<Point>>> {
        let (setup, briefing, count) = (&self.setup, &*self.setup.briefing, self.setup.kinds.len());
        ensure!(dogs.len() == count, "{} dogs were given for a game of {count}", dogs.len());
        let (mut places, mut sheep) = (dogs.to_vec(), sheep.to_vec());
        briefing.admit("dog", &mut places, !self.has_begun)?;
        briefing.admit("sheep", &mut sheep, !self.has_begun)?;
        self.has_begun = true;
        let places = Vec::from_iter(
            places.iter().enumerate().map(|(dog, at)| Some(setup.kind(dog).map.way_back((*at)?))),
        );
        let percept = Percept {
            dogs: places,
            sheep: self.matcher.number(&sheep),
            stopped: stopped.to_vec(),
            ..Percept::default()
        };
        self.blind = if percept.sheep.iter().any(Option::is_some) {
            0
        } else {
            self.blind.saturating_add(1)
        };
        let patience =
            if briefing.tick_seconds > 0.0 { BLIND[0] / briefing.tick_seconds } else { BLIND[1] };
        let moves = self.brain.moves(&percept)?.into_iter().enumerate().map(|(dog, to)| {
            let (at, place, body) = (dogs[dog]?, percept.dogs[dog]?, setup.body(dog));
            Some(match f64::from(self.blind) > patience && !body.is_short_sighted() {
                true => at,
                false if place == at => to,
                false => at + (to - at).cut(body.speed * (1.0 - 1e-9)),
            })
        });
        Ok(moves.collect())
    }

    /// Each robot's forward speed and rate of turn in a second, from its axle's x, y and heading in radians.
    ///
    /// One whose pose is not given is told to stop.
    pub fn drive(
        &mut self,
        poses: &[Option<[f64; 3]>],
        sheep: &[Option<Point>],
        stopped: &[usize],
    ) -> Result<Vec<[f64; 2]>> {
        let (setup, count, seconds) =
            (self.setup.clone(), self.setup.kinds.len(), self.setup.briefing.tick_seconds);
        ensure!(poses.len() == count, "{} dogs were given for a game of {count}", poses.len());
        ensure!(
            seconds > 0.0 && (0..count).all(|dog| setup.body(dog).has_wheels()),
            "`drive` needs a world with `tick_seconds` and `dogs.turn`; use `act`"
        );
        let poses = Vec::from_iter(
            poses.iter().map(|pose| pose.filter(|it| it.iter().all(|it| it.is_finite()))),
        );
        for (number, heading) in
            (1..).zip(&poses).filter_map(|(number, pose)| Some((number, (*pose)?[2])))
        {
            ensure!(
                self.has_begun || heading.abs() <= MOST_HEADING,
                "the heading of dog {number} is {heading}, which looks like degrees; give radians, from -π to 2π"
            );
        }
        let ahead = |(dog, pose): (usize, &Option<[f64; 3]>)| {
            pose.map(|[x, y, heading]| {
                Point::new(x, y) + Point::at_angle(heading) * setup.body(dog).lookahead
            })
        };
        let places = Vec::from_iter(poses.iter().enumerate().map(ahead));
        let moves = self.act(&places, sheep, stopped)?;
        let speeds = self.wheels.iter_mut().enumerate().map(|(dog, wheels)| {
            match (places[dog], poses[dog], moves[dog]) {
                (Some(at), Some([.., heading]), Some(to)) => {
                    wheels.drive(setup.body(dog), (at, heading), to - at, seconds)
                }
                _ => wheels.stop(),
            }
        });
        Ok(speeds.map(|it| it.map(|it| it / seconds)).collect())
    }
}
