//! The course's sheep, which flee the closest dog, with Reynolds' (1987) cohesion and alignment as options.

use fearless_simd::{dispatch, f64x8, prelude::*};
use serde::Deserialize;

use super::crowding::plain_pushes;
use super::lanes::{LANES, Lanes, squared_limit};
use super::tiles::{Tile, tiles};
use super::{Herd, SheepModel, WORKSPACE, Workspace};
use crate::geometry::point::Point;
use crate::io::{Fault, require};

/// Squares this close together may share a square root, which the rules count as a tie.
const NEAR_TIE: f64 = 1.0 + 1e-14;
/// Among so few sheep, all pairs are quicker than tiles.
const FEW: usize = 300;

#[derive(Debug, Deserialize)]
pub struct Trials {
    pub run_radius: f64,
    pub run_speed: f64,
    pub walk_radius: f64,
    pub walk_speed: f64,
    pub crowd_radius: f64,
    pub crowd_speed: f64,
    pub flock_radius: f64,
    pub cohesion: f64,
    pub alignment: f64,
}

/// Sums over the other sheep within the flock radius.
struct Company {
    count: f64,
    positions: Point,
    headings: Point,
}

impl SheepModel for Trials {
    fn keys() -> &'static str {
        include_str!("trials.toml")
    }

    fn check(&self) -> Result<(), Fault> {
        require(
            "sheep.run_radius",
            self.run_radius <= self.walk_radius,
            "must be at most `sheep.walk_radius`",
        )
    }

    fn drifts(&self, herd: Herd<'_>, drifts: &mut [Point]) {
        WORKSPACE.with_borrow_mut(
            |room| dispatch!(herd.level, simd => self.kernel(simd, room, herd, drifts)),
        );
    }

    fn plain_drifts(&self, herd: Herd<'_>, drifts: &mut [Point]) {
        drifts
            .iter_mut()
            .enumerate()
            .for_each(|(sheep, drift)| *drift = self.plain_step(herd, sheep));
    }

    fn is_noisy(&self) -> bool {
        false
    }

    fn unit(&self) -> f64 {
        self.run_radius / 2.0
    }

    fn speed(&self) -> f64 {
        self.run_speed
    }

    fn fear_radii(&self) -> [f64; 2] {
        [self.walk_radius, self.run_radius]
    }

    fn restlessness(&self) -> f64 {
        if self.flock_radius > 0.0 { self.alignment + self.cohesion } else { 0.0 }
    }

    fn crowd_radius(&self) -> f64 {
        self.crowd_radius
    }
}

impl Trials {
    /// One sheep's step, written for reading: it looks at every dog and every other sheep.
    ///
    /// The order of operations is part of the rules: f64 with no fused multiply-add, distances as
    /// `sqrt(dx * dx + dy * dy)`, fear as `dx / dist * speed`, crowding summed in sheep order, and the
    /// new position as `x + (fear + crowding)`.
    pub fn plain_step(&self, herd: Herd<'_>, index: usize) -> Point {
        let sheep = herd.sheep[index];
        let crowding = plain_pushes(sheep, herd.sheep, self.crowd_radius).unit() * self.crowd_speed;
        let step = self.plain_fear(sheep, herd) + crowding;
        if self.flock_radius == 0.0 {
            return step;
        }
        let mut company = Company { count: 0.0, positions: Point::ZERO, headings: Point::ZERO };
        for (other, &at) in herd.sheep.iter().enumerate() {
            if sheep.distance(at) > 0.0 && sheep.distance(at) < self.flock_radius {
                company.count += 1.0;
                company.positions += at;
                company.headings += herd.heading(other);
            }
        }
        step + self.flocking(sheep, &company)
    }

    fn plain_fear(&self, sheep: Point, herd: Herd<'_>) -> Point {
        let mut closest = self.walk_radius;
        let mut away = Point::ZERO;
        for (dog, inverse_fear) in herd.threats() {
            let offset = (sheep - dog) * inverse_fear;
            let distance = offset.length();
            if distance > 0.0 && distance < closest {
                closest = distance;
                away = offset;
            }
        }
        away / closest * if closest < self.run_radius { self.run_speed } else { self.walk_speed }
    }

    fn flocking(&self, sheep: Point, company: &Company) -> Point {
        if company.count == 0.0 {
            return Point::ZERO;
        }
        (company.positions / company.count - sheep).unit() * self.cohesion
            + company.headings / company.count * self.alignment
    }

    /// Every sheep's step.
    #[inline(always)]
    fn kernel<S: Simd>(&self, simd: S, room: &mut Workspace, herd: Herd<'_>, steps: &mut [Point]) {
        room.crowding.sum_pushes(simd, self.crowd_radius, herd.sheep, &mut room.pushes);
        let out_of_range = squared_limit(self.walk_radius);
        let groups = herd.sheep.chunks(LANES).zip(room.pushes.chunks(LANES));
        for ((group, pushes), steps) in groups.zip(steps.chunks_mut(LANES)) {
            let fear = self.fear(simd, out_of_range, group, herd);
            let crowding = Lanes::load(simd, pushes).scaled_to(self.crowd_speed);
            let sum = fear + crowding;
            for (lane, step) in steps.iter_mut().enumerate() {
                *step = sum.get(lane);
            }
        }
        if self.flock_radius > 0.0 {
            room.pushes.clear();
            room.pushes.extend((0..herd.sheep.len()).map(|sheep| herd.heading(sheep)));
            self.add_flocking(simd, herd.sheep, &room.pushes, steps);
        }
    }

    /// Each sheep's step away from its closest dog. `out_of_range` is the square of the walk radius.
    #[inline(always)]
    fn fear<S: Simd>(
        &self,
        simd: S,
        out_of_range: f64,
        group: &[Point],
        herd: Herd<'_>,
    ) -> Lanes<S> {
        let sheep = Lanes::load(simd, group);
        let zero = f64x8::splat(simd, 0.0);
        let mut away = Lanes { x: zero, y: zero };
        let mut closest = f64x8::splat(simd, out_of_range);
        let mut displaced = f64x8::splat(simd, f64::INFINITY);
        for threat in herd.threats() {
            let offset = sheep.seen_from(threat);
            let squared = offset.length_squared();
            let closer = squared.simd_lt(closest) & squared.simd_gt(0.0);
            displaced = closer.select(closest, displaced);
            closest = closer.select(squared, closest);
            away.x = closer.select(offset.x, away.x);
            away.y = closer.select(offset.y, away.y);
        }
        if !closest.simd_lt(out_of_range).any_true() {
            return away;
        }

        let distance = closest.sqrt();
        let speed = distance
            .simd_lt(self.run_radius)
            .select(f64x8::splat(simd, self.run_speed), f64x8::splat(simd, self.walk_speed));
        let mut step = Lanes { x: away.x / distance * speed, y: away.y / distance * speed };

        let unsure = displaced.simd_le(closest * NEAR_TIE).to_bitmask();
        if unsure != 0 {
            for (lane, &position) in group.iter().enumerate() {
                if unsure >> lane & 1 == 1 {
                    let exact = self.plain_fear(position, herd);
                    (step.x[lane], step.y[lane]) = (exact.x, exact.y);
                }
            }
        }
        step
    }

    #[inline(always)]
    fn add_flocking<S: Simd>(
        &self,
        simd: S,
        sheep: &[Point],
        headings: &[Point],
        steps: &mut [Point],
    ) {
        let (limit, count) = (squared_limit(self.flock_radius), sheep.len());
        if count <= FEW {
            for first in (0..count).step_by(LANES) {
                let group: [_; LANES] = std::array::from_fn(|lane| first + lane);
                self.flock(
                    simd,
                    limit,
                    (&group[..LANES.min(count - first)], 0..count),
                    sheep,
                    headings,
                    steps,
                );
            }
            return;
        }
        for Tile { members, near } in tiles(sheep, self.flock_radius) {
            for group in members.chunks(LANES) {
                self.flock(simd, limit, (group, near.iter().copied()), sheep, headings, steps);
            }
        }
    }

    /// For a `group` of up to eight sheep, whose company is among `others`.
    #[inline(always)]
    fn flock<S: Simd>(
        &self,
        simd: S,
        limit: f64,
        (group, others): (&[usize], impl Iterator<Item = usize>),
        sheep: &[Point],
        headings: &[Point],
        steps: &mut [Point],
    ) {
        let own: [_; LANES] = std::array::from_fn(|lane| sheep[group[lane.min(group.len() - 1)]]);
        let (own, mut count) = (Lanes::load(simd, &own), f64x8::splat(simd, 0.0));
        let (mut places, mut ways) = (Lanes::zero(simd), Lanes::zero(simd));
        for other in others {
            let squared = own.relative_to(sheep[other]).length_squared();
            let near = squared.simd_lt(limit) & squared.simd_gt(0.0);
            count = near.select(count + 1.0, count);
            places.add_where(near, sheep[other]);
            ways.add_where(near, headings[other]);
        }
        let mean = |sum: Lanes<S>| Lanes { x: sum.x / count, y: sum.y / count };
        let ways = mean(ways);
        let ways = Lanes { x: ways.x * self.alignment, y: ways.y * self.alignment };
        let flocking = ((mean(places) - own).scaled_to(self.cohesion) + ways)
            .or(count.simd_gt(0.0), Lanes::zero(simd));
        for (lane, &sheep) in group.iter().enumerate() {
            steps[sheep] += flocking.get(lane);
        }
    }
}
