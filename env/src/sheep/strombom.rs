//! The sheep of Strömbom et al., "Solving the shepherding problem", J. R. Soc. Interface 11, 2014.

use fearless_simd::{dispatch, f64x8, prelude::*};
use rand::RngExt;
use rand_distr::{Distribution, UnitCircle};
use serde::Deserialize;

use super::crowding::plain_pushes;
use super::lanes::{LANES, Lanes, squared_limit};
use super::{Herd, SheepModel, WORKSPACE, Workspace};
use crate::geometry::point::Point;
use crate::seed::Generator;

/// Halvings of the range in which the n-th neighbour lies, before the rest are sorted out one by one.
const MOST_HALVINGS: usize = 20;

#[derive(Debug, Deserialize)]
pub struct Strombom {
    pub fear_radius: f64,
    pub crowd_radius: f64,
    pub speed: f64,
    pub neighbours: f64,
    pub neighbour_share: f64,
    pub inertia: f64,
    pub attraction: f64,
    pub repulsion: f64,
    pub flight: f64,
    pub noise: f64,
    pub graze_chance: f64,
}

impl Strombom {
    /// The paper's n. Sheep that are exactly as far as the n-th count too.
    fn neighbour_count(&self, sheep: usize) -> usize {
        let by_share = (self.neighbour_share * sheep as f64).round().max(1.0);
        (self.neighbours.round().min(by_share) as usize).min(sheep - 1)
    }

    /// One sheep's new heading before noise, written for reading. It is zero if the sheep grazes.
    pub fn plain_drift(&self, herd: Herd<'_>, index: usize) -> Point {
        let sheep = herd.sheep[index];
        let crowding = plain_pushes(sheep, herd.sheep, self.crowd_radius);
        let calm = herd.heading(index) * self.inertia + crowding.unit() * self.repulsion;
        let offsets = herd.threats().map(|(dog, inverse_fear)| (sheep - dog) * inverse_fear);
        let pushes = offsets.filter(|offset| offset.length() < self.fear_radius).map(Point::unit);
        let Some(away) = pushes.reduce(|sum, push| sum + push) else {
            return if crowding == Point::ZERO { Point::ZERO } else { calm };
        };
        // The sheep itself is its own nearest, and changes no direction.
        let squared = |at: &Point| (sheep - *at).dot(sheep - *at);
        let mut distances: Vec<_> = herd.sheep.iter().map(squared).collect();
        let reach = *distances
            .select_nth_unstable_by(self.neighbour_count(herd.sheep.len()), f64::total_cmp)
            .1;
        let near: Vec<_> = herd.sheep.iter().copied().filter(|at| squared(at) <= reach).collect();
        calm + (Point::mean(&near) - sheep).unit() * self.attraction + away.unit() * self.flight
    }

    /// Every sheep's new heading before noise.
    #[inline(always)]
    fn kernel<S: Simd>(&self, simd: S, room: &mut Workspace, herd: Herd<'_>, drifts: &mut [Point]) {
        room.crowding.sum_pushes(simd, self.crowd_radius, herd.sheep, &mut room.pushes);
        let (wanted, limit) =
            (self.neighbour_count(herd.sheep.len()) + 1, squared_limit(self.fear_radius));
        let whole_flock = (wanted == herd.sheep.len())
            .then(|| Lanes::load(simd, &[Point::mean(herd.sheep); LANES]));
        for (block, drifts) in drifts.chunks_mut(LANES).enumerate() {
            let members = block * LANES..block * LANES + drifts.len();
            let sheep = Lanes::load(simd, &herd.sheep[members.clone()]);
            let heading =
                (sheep - Lanes::load(simd, &herd.earlier[members.clone()])).scaled_to(self.inertia);
            let calm = heading
                + Lanes::load(simd, &room.pushes[members.clone()]).scaled_to(self.repulsion);

            let (mut away, mut afraid) = (Lanes::zero(simd), 0);
            for threat in herd.threats() {
                let offset = sheep.seen_from(threat);
                let near = offset.length_squared().simd_lt(limit);
                if near.any_true() {
                    afraid |= near.to_bitmask();
                    away = (away + offset.scaled_to(1.0)).or(near, away);
                }
            }
            let mut fleeing = calm;
            if afraid != 0 {
                let centre = match whole_flock {
                    Some(centre) => centre,
                    None => centres(simd, &mut room.squares, herd.sheep, members.start, wanted),
                };
                fleeing = calm
                    + (centre - sheep).scaled_to(self.attraction)
                    + away.scaled_to(self.flight);
            }
            for (lane, (drift, &crowding)) in
                drifts.iter_mut().zip(&room.pushes[members]).enumerate()
            {
                *drift = match afraid >> lane & 1 == 1 {
                    true => fleeing.get(lane),
                    false if crowding == Point::ZERO => Point::ZERO,
                    false => calm.get(lane),
                };
            }
        }
    }
}

/// A drift is a heading, which is zero for a sheep that grazes.
impl SheepModel for Strombom {
    fn keys() -> &'static str {
        include_str!("strombom.toml")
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
            .for_each(|(sheep, drift)| *drift = self.plain_drift(herd, sheep));
    }

    fn forecast(&self, drifts: &mut [Point]) {
        drifts.iter_mut().for_each(|drift| *drift = drift.unit() * self.speed);
    }

    fn step(&self, drifts: &mut [Point], random: &mut Generator) {
        for drift in drifts {
            let grazes = *drift == Point::ZERO;
            if !grazes || random.random::<f64>() < self.graze_chance {
                let direction = Point::from(Distribution::<[f64; 2]>::sample(&UnitCircle, random));
                *drift = if grazes { direction } else { (*drift + direction * self.noise).unit() }
                    * self.speed;
            }
        }
    }

    /// These flee alike from near and far, so it is about the width of a flock.
    fn unit(&self) -> f64 {
        self.fear_radius / 7.5
    }

    fn speed(&self) -> f64 {
        self.speed
    }

    fn fear_radii(&self) -> [f64; 2] {
        [self.fear_radius, 0.0]
    }

    fn restlessness(&self) -> f64 {
        self.speed * self.graze_chance.sqrt()
    }

    fn crowd_radius(&self) -> f64 {
        self.crowd_radius
    }
}

/// For the eight sheep from `first` on, the mean of the `wanted` nearest sheep, itself included.
#[inline(always)]
fn centres<S: Simd>(
    simd: S,
    squares: &mut Vec<[f64; LANES]>,
    sheep: &[Point],
    first: usize,
    wanted: usize,
) -> Lanes<S> {
    // Spare lanes repeat the last sheep, so that they are no slower to settle.
    let own: [Point; LANES] =
        std::array::from_fn(|lane| sheep[(first + lane).min(sheep.len() - 1)]);
    let (own, mut farthest) = (Lanes::load(simd, &own), f64x8::splat(simd, 0.0));
    squares.resize(sheep.len(), [0.0; LANES]);
    for (&at, squares) in sheep.iter().zip(&mut *squares) {
        let squared = own.relative_to(at).length_squared();
        (farthest, *squares) = (farthest.max(squared), squared.into());
    }
    let reach = reach(simd, squares, wanted, farthest);
    let (mut sums, mut counts) = (Lanes::zero(simd), f64x8::splat(simd, 0.0));
    for (&at, &squares) in sheep.iter().zip(&*squares) {
        let near = f64x8::simd_from(simd, squares).simd_le(reach);
        counts = near.select(counts + 1.0, counts);
        sums.add_where(near, at);
    }
    Lanes { x: sums.x / counts, y: sums.y / counts }
}

/// For each lane, a square that takes in the `wanted` least of `squares`, found by bisection.
#[inline(always)]
fn reach<S: Simd>(
    simd: S,
    squares: &[[f64; LANES]],
    wanted: usize,
    mut high: f64x8<S>,
) -> f64x8<S> {
    let zero = f64x8::splat(simd, 0.0);
    let (mut low, mut within) = (zero, f64x8::splat(simd, f64::INFINITY));
    for _ in 0..MOST_HALVINGS {
        let middle = (low + high) * 0.5;
        // Whole numbers add in one cycle.
        let mut count = fearless_simd::u64x8::splat(simd, 0);
        for &squares in squares {
            count = f64x8::simd_from(simd, squares).simd_le(middle).select(count + 1, count);
        }
        let count = f64x8::from_fn(simd, |lane| count[lane] as f64);
        let enough = count.simd_ge(wanted as f64);
        (low, high) = (enough.select(low, middle), enough.select(middle, high));
        within = enough.select(count, within);
        if within.simd_eq(wanted as f64).all_true() {
            return high;
        }
    }
    for lane in (0..LANES).filter(|&lane| within[lane] != wanted as f64) {
        let mut column: Vec<_> = squares.iter().map(|squares| squares[lane]).collect();
        high[lane] = *column.select_nth_unstable_by(wanted - 1, f64::total_cmp).1;
    }
    high
}
