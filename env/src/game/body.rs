//! What a dog's wanted move becomes. A point goes wherever it may; a body does what its wheels and its momentum allow.
//!
//! A body never takes a step after which it could not brake in time, so no two ever overlap.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};
use sheepdog_runtime::pilot::{Limit, within};

use super::field::Field;
use crate::geometry::edges::Edge;
use crate::geometry::grid::Grid;
use crate::geometry::point::Point;

/// How often a step that is not safe is halved, before the dog brakes.
const HALVINGS: i32 = 5;
/// The part of each gap that a body closes in a tick, when its own step would meet something.
const SHARE: f64 = 0.5;
/// How often a sheep lets those in its way go first.
const TURNS: usize = 6;

/// How a dog with a body is moving.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    /// In radians from x towards y.
    pub heading: f64,
    step: Point,
    /// The steps that it has asked for, and that are still delayed.
    commands: VecDeque<Point>,
}

impl Field {
    /// The heading of dog number `dog` in radians from x towards y, if it has wheels.
    pub fn heading(&self, dog: usize) -> Option<f64> {
        self.crew.motions.get(dog).filter(|_| self.body(dog).has_wheels()).map(|it| it.heading)
    }

    /// Sets dogs with bodies at rest, facing the goal.
    pub(crate) fn start_motions(&mut self) {
        let centre = self.geometry().goal.centre;
        let at_rest = |&at: &Point| Motion {
            heading: (centre.y - at.y).atan2(centre.x - at.x),
            step: Point::ZERO,
            commands: VecDeque::new(),
        };
        self.crew.motions =
            self.dogs.iter().filter(|_| self.instance.has_bodies).map(at_rest).collect();
    }

    /// Moves each dog that is at work as it asks. Returns how many asked for what they may not.
    pub(super) fn move_dogs(&mut self, moves: &[Point]) -> usize {
        let mut illegal = 0;
        for (dog, &wanted) in moves.iter().enumerate() {
            let (at, barriers) = (self.dogs[dog], self.instance.barriers_for(self.body(dog)));
            let is_legal = at.distance(wanted) <= self.speed(dog) && barriers.allows(at, wanted);
            illegal += usize::from(!is_legal && !self.has_stopped(dog));
            let wanted = if is_legal && !self.has_stopped(dog) { wanted } else { at };
            match self.crew.motions.get_mut(dog) {
                Some(motion) => motion.commands.push_back(wanted - at),
                None => self.dogs[dog] = wanted,
            }
        }
        illegal
    }

    /// Carries out the sheep's `steps`, which become their positions, and then the dogs' commands.
    pub(super) fn move_bodies(&mut self, steps: &mut [Point]) {
        let (count, sheep_radius) = (self.dogs.len(), self.instance.rules.sheep.radius);
        let sheep = self.sheep.iter().map(|&at| Edge { from: at, to: at, radius: sheep_radius });
        let mut claims: Vec<_> = (0..count).map(|dog| self.claim(dog)).chain(sheep).collect();
        let reach = self.instance.body_reach();
        let mut grid = Grid::new(claims.len(), reach);
        claims.iter().for_each(|claim| grid.add(claim.from));
        let flies = Vec::from_iter((0..count).filter(|&dog| self.body(dog).flies));
        let is_up = |number: usize| flies.binary_search(&number).is_ok();
        let near = |number: usize, claims: &[Edge], into: &mut Vec<(usize, Edge)>| {
            let own = claims[number];
            into.clear();
            grid.for_each_near(own.from, |it| {
                let offset = claims[it].from - own.from;
                if offset.dot(offset) < reach * reach
                    && it != number
                    && is_up(it) == is_up(number)
                    && claims[it].radius + own.radius > 0.0
                {
                    into.push((it, claims[it]));
                }
            });
        };
        let (mut others, mut limits) = (Vec::new(), Vec::new());
        // Sheep go first, so that a dog can follow one as fast as it runs.
        self.instance.sheep_moves(&self.sheep, steps);
        let mut waiting = Vec::from_iter(0..steps.len());
        for turn in 0..=TURNS {
            waiting.retain(|&sheep| {
                let (at, to) = (self.sheep[sheep], &mut steps[sheep]);
                near(count + sheep, &claims, &mut others);
                let path = Edge { from: at, to: *to, radius: sheep_radius };
                let mut blockers =
                    others.iter().filter(|(_, other)| other.blocks(&path)).peekable();
                if blockers.peek().is_some() {
                    let may_leave = |(number, _): &(usize, Edge)| {
                        *number >= count && claims[*number].from == self.sheep[*number - count]
                    };
                    if turn < TURNS && blockers.all(may_leave) {
                        return true;
                    }
                    let apart = at + squeezed(&path, &others, &mut limits);
                    *to = if self.instance.sheep_barriers().allows(at, apart) { apart } else { at };
                }
                claims[count + sheep] = Edge { from: *to, to: *to, radius: sheep_radius };
                false
            });
        }
        for dog in 0..count {
            near(dog, &claims, &mut others);
            self.move_body(dog, &others);
            claims[dog] = self.claim(dog);
        }
    }

    /// The ground that dog number `dog` needs in order to stop.
    fn claim(&self, dog: usize) -> Edge {
        let (body, at, motion) = (self.body(dog), self.dogs[dog], &self.crew.motions[dog]);
        let step = Some(body.braked(motion.step)).filter(|&it| it != Point::ZERO);
        let sweep =
            step.and_then(|it| body.sweep(at, it, (motion.heading, body.facing(motion.heading))));
        sweep.unwrap_or(Edge { from: at, to: at, radius: body.radius })
    }

    fn move_body(&mut self, dog: usize, others: &[(usize, Edge)]) {
        let kind = self.crew.kind(dog);
        let (body, barriers) = (&self.instance.bodies[kind], &self.instance.dog_map(kind).barriers);
        let (at, Motion { heading, step: last, commands }) =
            (self.dogs[dog], &mut self.crew.motions[dog]);
        let command = if commands.len() > body.delay {
            commands.pop_front().unwrap_or_default()
        } else {
            Point::ZERO
        };
        let facing = body.facing(*heading);
        let drivable = |step: Point| step / body.drive(step, facing).0.max(1.0);
        let possible = |step: Point| *last + (drivable(step) - *last).cut(body.acceleration);
        let is_safe = |step: &Point| {
            body.sweep(at, *step, (*heading, facing)).is_some_and(|sweep| {
                barriers.in_walls(sweep.to)
                    && barriers.is_clear(at, sweep.to)
                    && !others.iter().any(|(_, other)| other.blocks(&sweep))
            })
        };
        let braked = body.braked(*last);
        let step = Some(possible(command)).filter(is_safe).or_else(|| {
            let mut limits: Vec<_> =
                others.iter().map(|(_, other)| limit(at, body.radius, other)).collect();
            barriers.sides_near(at, 2.0 * body.speed, |normal, gap| {
                limits.push(Limit { normal, limit: SHARE * gap })
            });
            let apart = possible(within(command, &limits, body.speed));
            (0..HALVINGS)
                .map(|halvings| braked + (apart - braked) * 0.5_f64.powi(halvings))
                .find(is_safe)
        });
        *last = step.unwrap_or(braked);
        (self.dogs[dog], *heading) =
            (barriers.confined(at + *last), *heading + body.drive(*last, facing).1);
        if !(0.0..TAU).contains(heading) {
            *heading = heading.rem_euclid(TAU);
        }
    }
}

/// The step for a `path` that meets some of `others`: past the first of them if that is free, and else up to them all.
fn squeezed(path: &Edge, others: &[(usize, Edge)], limits: &mut Vec<Limit>) -> Point {
    let (at, step) = (path.from, path.to - path.from);
    let blockers = others.iter().map(|it| it.1).filter(|other| other.blocks(path));
    let first = blockers.min_by(|a, b| a.distance(at).total_cmp(&b.distance(at)));
    let past = first.map(|other| {
        let offset = other.nearest(at) - at;
        let sin = ((1.0 + 1e-6) * (path.radius + other.radius) / offset.length()).min(1.0);
        let aside = offset.perpendicular() * sin.copysign(offset.cross(step));
        let tangent = (offset * (1.0 - sin * sin).sqrt() + aside).unit();
        tangent * tangent.dot(step)
    });
    let is_free =
        |past: &Point| !others.iter().any(|it| it.1.blocks(&Edge { to: at + *past, ..*path }));
    past.filter(is_free).unwrap_or_else(|| {
        limits.clear();
        limits.extend(others.iter().map(|(_, other)| limit(at, path.radius, other)));
        within(step, limits, step.length())
    })
}

/// What lets a body at `at` close a share of its gap to `other`.
fn limit(at: Point, radius: f64, other: &Edge) -> Limit {
    let offset = other.nearest(at) - at;
    Limit {
        normal: offset.direction(),
        limit: SHARE * (offset.length() - radius - other.radius).max(0.0),
    }
}
