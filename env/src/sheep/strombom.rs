//! The sheep of Strömbom et al., "Solving the shepherding problem", J. R. Soc. Interface 11, 2014.

use fearless_simd::{f64x8, prelude::*};
use rand::RngExt;
use rand_distr::{Distribution, UnitCircle};
use serde::{Deserialize, Serialize};

use super::crowding::plain_pushes;
use super::lanes::{LANES, Lanes};
use super::{Herd, Workspace};
use crate::{Generator, Point};

/// Halvings of the range in which the n-th neighbour lies, before the rest are sorted out one by one.
const MOST_HALVINGS: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    pub fn plain_urge(&self, herd: Herd<'_>, index: usize) -> Point {
        let sheep = herd.sheep[index];
        let centre = || {
            let others = herd.sheep.iter().enumerate().filter(|&(other, _)| other != index);
            let squared = |(_, &at): (usize, &Point)| (sheep - at).dot(sheep - at);
            let mut distances: Vec<_> = others.clone().map(squared).collect();
            distances.sort_by(f64::total_cmp);
            let reach = distances[..self.neighbour_count(herd.sheep.len())].last().copied();
            let near = others.filter(|&other| Some(squared(other)) <= reach);
            near.fold((Point::ZERO, 0.0), |(sum, count), (_, &at)| (sum + at, count + 1.0))
        };
        let crowding = plain_pushes(sheep, herd.sheep, self.crowd_radius);
        self.urge(herd, index, crowding, self.is_afraid(sheep, herd.dogs).then(centre))
    }

    fn is_afraid(&self, sheep: Point, dogs: &[Point]) -> bool {
        dogs.iter().any(|&dog| sheep.distance(dog) < self.fear_radius)
    }

    /// `neighbours` is their summed position and their number, if the sheep is afraid.
    #[inline(always)]
    fn urge(
        &self,
        herd: Herd<'_>,
        index: usize,
        crowding: Point,
        neighbours: Option<(Point, f64)>,
    ) -> Point {
        if neighbours.is_none() && crowding == Point::ZERO {
            return Point::ZERO;
        }
        let calm = herd.heading(index) * self.inertia + crowding.unit() * self.repulsion;
        let Some((sum, count)) = neighbours else { return calm };
        let sheep = herd.sheep[index];
        let centre = if count > 0.0 { (sum / count - sheep).unit() } else { Point::ZERO };
        let away = plain_pushes(sheep, herd.dogs, self.fear_radius).unit();
        calm + centre * self.attraction + away * self.flight
    }

    /// Every sheep's new heading before noise.
    #[inline(always)]
    pub fn urges<S: Simd>(
        &self,
        simd: S,
        room: &mut Workspace,
        herd: Herd<'_>,
        urges: &mut [Point],
    ) {
        room.crowding.sum_pushes(simd, self.crowd_radius, herd.sheep, &mut room.pushes);
        for (block, group) in herd.sheep.chunks(LANES).enumerate() {
            let first = block * LANES;
            let afraid: [bool; LANES] = std::array::from_fn(|lane| {
                group.get(lane).is_some_and(|&it| self.is_afraid(it, herd.dogs))
            });
            let (sums, counts) = match afraid.contains(&true) {
                true => self.neighbours(simd, room, herd.sheep, first),
                false => (Lanes::zero(simd), f64x8::splat(simd, 0.0)),
            };
            for lane in 0..group.len() {
                let neighbours = afraid[lane].then_some((sums.get(lane), counts[lane]));
                urges[first + lane] =
                    self.urge(herd, first + lane, room.pushes[first + lane], neighbours);
            }
        }
    }

    /// The summed positions and the numbers of neighbours of the eight sheep from `first` on.
    #[inline(always)]
    fn neighbours<S: Simd>(
        &self,
        simd: S,
        room: &mut Workspace,
        sheep: &[Point],
        first: usize,
    ) -> (Lanes<S>, f64x8<S>) {
        // Spare lanes repeat the last sheep, so that they are no slower to settle.
        let members: [usize; LANES] =
            std::array::from_fn(|lane| (first + lane).min(sheep.len() - 1));
        let (own, mut farthest) =
            (Lanes::load(simd, &members.map(|it| sheep[it])), f64x8::splat(simd, 0.0));
        room.squares.resize(sheep.len(), [0.0; LANES]);
        for (&at, squares) in sheep.iter().zip(&mut room.squares) {
            let squared = own.relative_to(at).length_squared();
            (farthest, *squares) = (farthest.max(squared), squared.into());
        }
        for (lane, member) in members.into_iter().enumerate() {
            room.squares[member][lane] = f64::INFINITY;
        }
        let wanted = self.neighbour_count(sheep.len());
        let reach = if wanted + 1 < sheep.len() {
            reach(simd, &room.squares, wanted, farthest)
        } else {
            farthest
        };
        let (mut sums, mut counts) = (Lanes::zero(simd), f64x8::splat(simd, 0.0));
        for (&at, &squares) in sheep.iter().zip(&room.squares) {
            let near = f64x8::simd_from(simd, squares).simd_le(reach);
            counts = near.select(counts + 1.0, counts);
            sums.add_where(near, at);
        }
        (sums, counts)
    }

    pub fn step(&self, urge: Point, random: Option<&mut Generator>) -> Point {
        let Some(random) = random else { return urge.unit() * self.speed };
        if urge == Point::ZERO && random.random::<f64>() >= self.graze_chance {
            return Point::ZERO;
        }
        let direction = Point::from(Distribution::<[f64; 2]>::sample(&UnitCircle, random));
        (if urge == Point::ZERO { direction } else { (urge + direction * self.noise).unit() })
            * self.speed
    }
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
