//! A set of animals laid out for vector lanes, and the questions that observations ask of it.
//!
//! Distances here are in units, and are those of [`Site::path_to`]. Lanes are 16 wide on every CPU,
//! so every CPU gives the same answers.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, mask32x16, prelude::*, u32x16};

use super::site::{Metric, SLACK, Site};
use crate::geometry::point::Point;

pub const LANES: usize = 16;
/// Spare lanes hold this. It is more than the square of any distance between sites, and its own square is finite.
pub const FAR: f32 = 1e18;
/// Any distance to the gate.
pub const ANYWHERE: Range<f32> = -1.0..FAR;

/// How far apart two animals are.
#[derive(Clone, Copy)]
pub enum Distance {
    Path,
    Straight,
}

/// Sixteen sites, in memory.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Block {
    pub x: [f32; LANES],
    pub y: [f32; LANES],
    pub to_gate: [f32; LANES],
    pub side: [f32; LANES],
}

impl Block {
    const EMPTY: Self =
        Self { x: [FAR; LANES], y: [FAR; LANES], to_gate: [FAR; LANES], side: [0.0; LANES] };

    #[inline(always)]
    pub fn of(sites: impl Iterator<Item = Site>) -> Self {
        let mut block = Self::EMPTY;
        sites.take(LANES).enumerate().for_each(|(lane, site)| block.put(lane, site));
        block
    }

    #[inline(always)]
    fn put(&mut self, lane: usize, Site { x, y, to_gate, side }: Site) {
        (self.x[lane], self.y[lane], self.to_gate[lane], self.side[lane]) = (x, y, to_gate, side);
    }

    #[inline(always)]
    pub fn seen_from<S: Simd>(&self, simd: S, metric: &Metric, from: Site) -> Sight<S> {
        let x = f32x16::simd_from(simd, self.x);
        let (dx, dy) = (x - from.x, f32x16::simd_from(simd, self.y) - from.y);
        let to_gate = f32x16::simd_from(simd, self.to_gate);
        let (via_gate, straight) = (to_gate + from.to_gate, dx * dx + dy * dy);
        let path_squared = if metric.has_one_way {
            (x * from.x).simd_lt(0.0).select(via_gate * via_gate, straight)
        } else {
            let (sides, further) =
                (f32x16::simd_from(simd, self.side) * from.side, to_gate - from.to_gate);
            let over = (via_gate * via_gate).max(straight - SLACK);
            sides.simd_lt(0.0).select(over, straight.max(further * further - SLACK))
        };
        Sight { dx, dy, to_gate, path_squared }
    }
}

/// Sixteen sites as seen from another.
pub struct Sight<S: Simd> {
    pub dx: f32x16<S>,
    pub dy: f32x16<S>,
    pub to_gate: f32x16<S>,
    pub path_squared: f32x16<S>,
}

impl<S: Simd> Sight<S> {
    #[inline(always)]
    pub fn along(&self, axis: Point) -> f32x16<S> {
        self.dx * axis.x as f32 + self.dy * axis.y as f32
    }

    #[inline(always)]
    pub fn within(&self, radius: f32) -> mask32x16<S> {
        self.path_squared.simd_lt(radius * radius)
    }
}

/// The least value offered so far, and which site had it. The first site wins a tie.
pub struct Least<S: Simd> {
    value: f32x16<S>,
    block: u32x16<S>,
}

impl<S: Simd> Least<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { value: f32x16::splat(simd, FAR), block: u32x16::splat(simd, 0) }
    }

    #[inline(always)]
    pub fn offer(&mut self, block: usize, value: f32x16<S>, eligible: mask32x16<S>) {
        let better = eligible & value.simd_lt(self.value);
        self.value = better.select(value, self.value);
        self.block = better.select(u32x16::splat(value.simd, block as u32), self.block);
    }

    #[inline(always)]
    pub fn index(&self) -> Option<usize> {
        let simd = self.value.simd;
        let least = self.value.reduce_min();
        let indices = self.block * LANES as u32 + u32x16::from_fn(simd, |lane| lane as u32);
        let winners = self.value.simd_eq(least).select(indices, u32x16::splat(simd, u32::MAX));
        (least < FAR).then_some(winners.reduce_min() as usize)
    }
}

/// The animals within some radius of a point.
pub struct Crowd {
    pub count: f32,
    /// Their mean position, or the point itself if there are none.
    pub centre: Point,
}

/// The outermost animals of a group along a frame's axes.
pub struct Rim {
    pub rear: Option<usize>,
    pub inner: Option<usize>,
    pub outer: Option<usize>,
}

/// Animals by their index in the cloud, which is not their number in the field.
#[derive(Clone)]
pub struct Cloud {
    pub level: Level,
    pub metric: Metric,
    pub blocks: Vec<Block>,
    /// Each one's number in the field.
    pub numbers: Vec<usize>,
}

impl Default for Cloud {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Cloud {
    pub fn with_capacity(animals: usize) -> Self {
        Self {
            level: Level::new(),
            metric: Metric::default(),
            blocks: Vec::with_capacity(animals.div_ceil(LANES)),
            numbers: Vec::with_capacity(animals),
        }
    }

    pub fn clear(&mut self, metric: Metric) {
        self.metric = metric;
        self.blocks.clear();
        self.numbers.clear();
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.metric = other.metric;
        self.blocks.clone_from(&other.blocks);
        self.numbers.clone_from(&other.numbers);
    }

    #[inline]
    pub fn push(&mut self, number: usize, site: Site) {
        let index = self.len();
        if index.is_multiple_of(LANES) {
            self.blocks.push(Block::EMPTY);
        }
        self.numbers.push(number);
        self.put(index, site);
    }

    /// Hides an animal from every question, keeping the others' indices.
    #[inline]
    pub fn hide(&mut self, index: usize) {
        self.put(index, Site { x: FAR, y: FAR, to_gate: FAR, side: 0.0 });
    }

    #[inline]
    pub fn put(&mut self, index: usize, site: Site) {
        self.blocks[index / LANES].put(index % LANES, site);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    #[inline(always)]
    pub fn site(&self, index: usize) -> Site {
        let (block, lane) = (&self.blocks[index / LANES], index % LANES);
        Site {
            x: block.x[lane],
            y: block.y[lane],
            to_gate: block.to_gate[lane],
            side: block.side[lane],
        }
    }

    #[inline(always)]
    pub fn sites(&self) -> impl Iterator<Item = Site> + Clone {
        (0..self.len()).map(|index| self.site(index))
    }

    #[inline(always)]
    pub fn position(&self, index: usize) -> Point {
        let (block, lane) = (&self.blocks[index / LANES], index % LANES);
        self.metric.position(block.x[lane], block.y[lane])
    }

    /// The nearest animal that is at least `beyond` away, with its distance to the gate in `ring`.
    pub fn nearest(&self, from: Site, beyond: f32, ring: Range<f32>) -> Option<usize> {
        dispatch!(self.level, simd => {
            let mut nearest = Least::new(simd);
            for (number, block) in self.blocks.iter().enumerate() {
                let sight = block.seen_from(simd, &self.metric, from);
                let in_ring = sight.to_gate.simd_gt(ring.start) & sight.to_gate.simd_lt(ring.end);
                nearest.offer(number, sight.path_squared, in_ring & !sight.within(beyond));
            }
            nearest.index()
        })
    }

    /// The animal with the largest distance to the gate less `detour` times its distance.
    pub fn farthest_out(&self, from: Site, detour: f32) -> Option<usize> {
        dispatch!(self.level, simd => {
            let mut best = Least::new(simd);
            for (number, block) in self.blocks.iter().enumerate() {
                let sight = block.seen_from(simd, &self.metric, from);
                let cost = sight.path_squared.sqrt() * detour - sight.to_gate;
                best.offer(number, cost, sight.to_gate.simd_lt(FAR));
            }
            best.index()
        })
    }

    /// For each animal, the index of the closest of `others` and the distance to it.
    pub fn closest_of(&self, others: &Self, by: Distance, closest: &mut Vec<(usize, f32)>) {
        closest.clear();
        dispatch!(self.level, simd => {
            for block in &self.blocks {
                let (mut best, mut index) = (f32x16::splat(simd, FAR), u32x16::splat(simd, 0));
                for other in 0..others.len() {
                    let sight = block.seen_from(simd, &self.metric, others.site(other));
                    let squared = match by {
                        Distance::Path => sight.path_squared,
                        Distance::Straight => sight.dx * sight.dx + sight.dy * sight.dy,
                    };
                    index = squared.simd_lt(best).select(u32x16::splat(simd, other as u32), index);
                    best = best.min(squared);
                }
                let (path, used) = (best.sqrt(), LANES.min(self.len() - closest.len()));
                closest.extend((0..used).map(|lane| (index[lane] as usize, path[lane])));
            }
        });
    }

    /// The animals within `radius`.
    pub fn crowd(&self, from: Site, radius: f32) -> Crowd {
        let [count, dx, dy] = dispatch!(self.level, simd => {
            let zero = f32x16::splat(simd, 0.0);
            let (mut count, mut dx, mut dy) = (zero, zero, zero);
            for block in &self.blocks {
                let sight = block.seen_from(simd, &self.metric, from);
                let near = sight.within(radius);
                count = near.select(count + 1.0, count);
                dx = near.select(dx + sight.dx, dx);
                dy = near.select(dy + sight.dy, dy);
            }
            [count.reduce_sum(), dx.reduce_sum(), dy.reduce_sum()]
        });
        let share = 1.0 / count.max(1.0);
        Crowd { count, centre: self.metric.position(from.x + dx * share, from.y + dy * share) }
    }

    /// The outermost animals within `radius`, along the `axes` forward and sideways.
    pub fn rim(&self, from: Site, axes: [Point; 2], radius: f32) -> Rim {
        let [forward, sideways] = axes.map(|it| self.metric.chart.turn(it));
        dispatch!(self.level, simd => {
            let (mut rear, mut inner, mut outer) =
                (Least::new(simd), Least::new(simd), Least::new(simd));
            for (number, block) in self.blocks.iter().enumerate() {
                let sight = block.seen_from(simd, &self.metric, from);
                let (near, aside) = (sight.within(radius), sight.along(sideways));
                rear.offer(number, sight.along(forward), near);
                inner.offer(number, aside, near);
                outer.offer(number, -aside, near);
            }
            Rim { rear: rear.index(), inner: inner.index(), outer: outer.index() }
        })
    }

    /// Hides the animals within `width` of the line that leads `inward` from `from` for `reach`.
    pub fn hide_along(&mut self, from: Site, inward: Point, reach: f32, width: f32) {
        dispatch!(self.level, simd => {
            let far = f32x16::splat(simd, FAR);
            for block in &mut self.blocks {
                let sight = block.seen_from(simd, &self.metric, from);
                let (ahead, aside) = (sight.along(inward), sight.along(inward.perpendicular()));
                let beyond = ahead - ahead.max(0.0).min(reach);
                let hidden = (beyond * beyond + aside * aside).simd_lt(width * width);
                for lanes in [&mut block.x, &mut block.y, &mut block.to_gate] {
                    *lanes = hidden.select(far, f32x16::simd_from(simd, *lanes)).into();
                }
            }
        });
    }
}
