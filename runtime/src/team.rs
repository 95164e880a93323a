//! Robots in a real loop: a tracker's frames in, and moves or wheel speeds out. No frame after the first is refused for what it holds.

use std::f64::consts::TAU;
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::briefing::{Briefing, Setup};
use crate::frame::{Clock, Frame};
use crate::geometry::point::Point;
use crate::geometry::shape::Shape;
use crate::learned::Learned;
use crate::matcher::Matcher;
use crate::report::{Doing, Gauge, Report};
use crate::tracker::Percept;
use crate::wheels::Wheels;

/// Dogs stop when they have seen no sheep for so many seconds, or for so many ticks if those have no length.
const BLIND: [f64; 2] = [0.5, 5.0];
/// A heading of more radians than this is taken for degrees.
const MOST_HEADING: f64 = TAU + 0.5;

/// A dog gives way within this many times the distance at which it would touch a person.
const CLOSE: f64 = 1.5;

/// What moves the dogs of a [`Team`].
pub trait Brain {
    /// Each dog's next position, given one tick. That of a dog which is out of sight is not read.
    fn moves(&mut self, percept: &Percept) -> Result<Vec<Point>>;

    /// Takes on a `briefing` that differs from the last in its goal, which is `region`.
    fn set_goal(&mut self, briefing: &Arc<Briefing>, region: &Shape);

    /// What the last move of dog number `dog` was for, if it can say.
    fn doing(&self, _dog: usize) -> Option<Doing> {
        None
    }
}

impl Brain for Learned {
    fn moves(&mut self, percept: &Percept) -> Result<Vec<Point>> {
        self.see(|_, own| own.clone_from(percept));
        Ok((0..self.pack.dogs.len()).map(|dog| self.pack.next_position(dog)).collect())
    }

    fn set_goal(&mut self, briefing: &Arc<Briefing>, _: &Shape) {
        self.brief(briefing);
    }

    fn doing(&self, dog: usize) -> Option<Doing> {
        Some(self.pack.doing(dog))
    }
}

/// All dogs of one game. Call [`act`](Self::act) or [`drive`](Self::drive) for each frame.
pub struct Team {
    setup: Setup,
    brain: Box<dyn Brain + Send>,
    matcher: Matcher,
    gauge: Gauge,
    clock: Clock,
    ticks: u64,
    /// That of the last tick, which has no dogs before the first.
    percept: Percept,
    /// By dog, as of that tick.
    steps: Vec<Point>,
    speeds: Vec<[f64; 2]>,
    doing: Vec<Doing>,
    wheels: Vec<Wheels>,
    /// The ticks in a row that had no sheep, and those in which the goal held.
    blind: u32,
    held: u32,
}

impl Team {
    /// It looks for so many `sheep`, or else for as many as it has seen.
    pub fn new(setup: Setup, brain: Box<dyn Brain + Send>, sheep: Option<usize>) -> Self {
        let (dogs, (gauge, clock, percept)) = (setup.kinds.len(), Default::default());
        Self {
            matcher: Matcher::new(&setup.briefing.flight, setup.body(0), sheep, setup.black),
            setup,
            brain,
            gauge,
            clock,
            percept,
            steps: vec![Point::ZERO; dogs],
            speeds: vec![[0.0; 2]; dogs],
            doing: vec![Doing::Lost; dogs],
            wheels: vec![Wheels::default(); dogs],
            ticks: 0,
            blind: 0,
            held: 0,
        }
    }

    /// Replaces its goal and any later ones. The dogs keep what they know.
    pub fn set_goal(&mut self, region: &Shape) -> Result<()> {
        self.setup.briefing.check_goal(region).map(|()| self.take_goal(region, &[]))
    }

    fn take_goal(&mut self, region: &Shape, then: &[Shape]) {
        (self.setup.briefing, self.held) =
            (Arc::new(self.setup.briefing.with_goal(region.clone(), then)), 0);
        self.brain.set_goal(&self.setup.briefing, region);
    }

    /// Its status after the last frame.
    pub fn report(&self) -> Report {
        Report {
            robots: self.doing.iter().map(|it| it.words()).collect(),
            sheep: self.gauge.difference(&self.setup),
            held: self.held,
            finished: self.held >= self.setup.briefing.hold.max(1),
        }
    }

    /// The time from its first tick to its last. A tick without a length counts as a second.
    pub fn seconds(&self) -> f64 {
        let tick = self.setup.briefing.tick_seconds;
        self.ticks.saturating_sub(1) as f64 * if tick > 0.0 { tick } else { 1.0 }
    }

    /// What it made of the frame of the last tick, with each sheep under its number.
    pub fn percept(&self) -> &Percept {
        &self.percept
    }

    /// Each dog's next position, unless its own is not given. A frame that is refused changes nothing.
    pub fn act(&mut self, dogs: &[Option<Point>], frame: Frame<'_>) -> Result<Vec<Option<Point>>> {
        Ok(self.play(dogs, frame)?.0)
    }

    /// Also says whether a tick was due.
    fn play(
        &mut self,
        dogs: &[Option<Point>],
        frame: Frame<'_>,
    ) -> Result<(Vec<Option<Point>>, bool)> {
        let (setup, is_first) = (self.setup.clone(), self.percept.dogs.is_empty());
        let (briefing, count) = (&*setup.briefing, setup.kinds.len());
        ensure!(dogs.len() == count, "{} dogs were given for a game of {count}", dogs.len());
        let (mut places, mut sheep) = (dogs.to_vec(), frame.sheep.to_vec());
        briefing.admit("dog", &mut places, is_first)?;
        briefing.admit("sheep", &mut sheep, is_first)?;
        (0..count)
            .for_each(|dog| places[dog] = places[dog].map(|at| setup.kind(dog).map.way_back(at)));
        let ticks = self.clock.advance(frame.time, briefing.tick_seconds);
        if ticks == 0 {
            let carry_on = |dog: usize| Some(places[dog].and(dogs[dog])? + self.steps[dog]);
            return Ok(((0..count).map(carry_on).collect(), false));
        }
        let is_sound = |row: &&[f64; 3]| row.iter().all(|it| it.abs() < 1e100);
        let percept = Percept {
            dogs: places,
            sheep: self.matcher.number(&sheep),
            avoid: frame
                .avoid
                .iter()
                .filter(is_sound)
                .map(|&[x, y, radius]| (Point::new(x, y), radius.abs()))
                .collect(),
            lateness: f64::from(ticks - 1),
            stopped: frame.stopped.to_vec(),
            ..Percept::default()
        };
        let mut wanted = Vec::new();
        for left in (1..=ticks).rev() {
            let now = between(&self.percept, &percept, f64::from(left).recip());
            self.gauge.notice(&setup, &self.percept, &now);
            (wanted, self.percept) = (self.brain.moves(&now)?, now);
            self.count();
        }
        let moves =
            Vec::from_iter((0..count).map(|dog| self.carry_out(dog, dogs[dog], wanted[dog])));
        if let Some((next, then)) =
            briefing.then.split_first().filter(|_| self.held >= briefing.hold.max(1))
        {
            self.take_goal(next, then);
        }
        Ok((moves, true))
    }

    fn count(&mut self) {
        self.ticks += 1;
        let sheep = self.matcher.last_seen().collect::<Option<Vec<_>>>();
        let holds = sheep.is_some_and(|sheep| self.setup.objective(sheep.len()).holds(&sheep));
        self.held = if holds { self.held.saturating_add(1) } else { 0 };
        self.blind = if self.percept.sheep.iter().any(Option::is_some) {
            0
        } else {
            self.blind.saturating_add(1)
        };
    }

    /// The move of a dog that was given as being `at` a place, and whose brain wants it `to` another.
    fn carry_out(&mut self, dog: usize, at: Option<Point>, to: Point) -> Option<Point> {
        (self.doing[dog], self.steps[dog]) = (Doing::Lost, Point::ZERO);
        let (at, place, body) = (at?, self.percept.dogs[dog]?, self.setup.body(dog));
        let seconds = self.setup.briefing.tick_seconds;
        let patience = if seconds > 0.0 { BLIND[0] / seconds } else { BLIND[1] };
        let is_close =
            |&(other, radius): &(Point, f64)| at.distance(other) < CLOSE * (radius + body.radius);
        let usual = if self.held > 0 { Doing::StandingClear } else { Doing::Herding };
        let (doing, to) = if self.percept.stopped.contains(&dog) {
            (Doing::BrokenDown, at)
        } else if f64::from(self.blind) > patience && !body.is_short_sighted() {
            (Doing::Blind, at)
        } else if place != at {
            (Doing::Returning, at + (to - at).cut(body.speed * (1.0 - 1e-9)))
        } else if !body.flies && self.percept.avoid.iter().any(is_close) {
            (Doing::GivingWay, to)
        } else {
            (self.brain.doing(dog).unwrap_or(usual), to)
        };
        (self.doing[dog], self.steps[dog]) = (doing, to - at);
        Some(to)
    }

    /// Each robot's forward speed and rate of turn in a second, from its axle's x, y and heading in radians.
    ///
    /// One whose pose is not given is told to stop.
    pub fn drive(&mut self, poses: &[Option<[f64; 3]>], frame: Frame<'_>) -> Result<Vec<[f64; 2]>> {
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
                !self.percept.dogs.is_empty() || heading.abs() <= MOST_HEADING,
                "the heading of dog {number} is {heading}, which looks like degrees; give radians, from -π to 2π"
            );
        }
        let ahead = |(dog, pose): (usize, &Option<[f64; 3]>)| {
            pose.map(|[x, y, heading]| {
                Point::new(x, y) + Point::at_angle(heading) * setup.body(dog).lookahead
            })
        };
        let places = Vec::from_iter(poses.iter().enumerate().map(ahead));
        let (moves, is_due) = self.play(&places, frame)?;
        for (dog, wheels) in self.wheels.iter_mut().enumerate() {
            let speeds = match (places[dog], poses[dog], moves[dog]) {
                (.., Some(_)) if !is_due => continue,
                (Some(at), Some([.., heading]), Some(to)) => {
                    wheels.drive(setup.body(dog), (at, heading), to - at, seconds)
                }
                _ => wheels.stop(),
            };
            self.speeds[dog] = speeds.map(|it| it / seconds);
            if wheels.is_stuck() && moves[dog].is_some() {
                self.doing[dog] = Doing::Stuck;
            }
        }
        Ok(self.speeds.clone())
    }
}

/// `to`, with each animal that both have a `part` of the way there.
fn between(from: &Percept, to: &Percept, part: f64) -> Percept {
    let mut now = to.clone();
    let animals = now.dogs.iter_mut().zip(&from.dogs).chain(now.sheep.iter_mut().zip(&from.sheep));
    for (at, earlier) in animals.take_while(|_| part < 1.0) {
        *at = at.map(|at| earlier.map_or(at, |earlier| earlier + (at - earlier) * part));
    }
    now
}
