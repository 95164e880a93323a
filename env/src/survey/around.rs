//! What is around each of a dog's candidates. They fill the vector lanes, so one pass over the animals serves them all.

use fearless_simd::{dispatch, f32x16, mask32x16, prelude::*, u32x16};

use super::candidates::{Candidate, GROUP};
use super::cloud::{Block, Cloud, Crowd, FAR, LANES, Sight};
use super::scene::Scene;
use super::site::{Metric, Site};
use crate::game::field::Field;

/// The radii of a sheep's huddle, group and surroundings.
pub const RADII: [f32; 3] = [1.5, GROUP, 12.0];
/// The cosine of half the angle of a sheep's sector, seen from the gate.
const SECTOR: f32 = 0.96;

type BySlot<T> = [T; LANES];

/// For each slot, the animals within some radius.
#[derive(Default)]
pub struct Crowds {
    count: BySlot<f32>,
    x: BySlot<f32>,
    y: BySlot<f32>,
}

impl Crowds {
    pub fn of(&self, slot: usize, metric: &Metric) -> Crowd {
        Crowd { count: self.count[slot], centre: metric.position(self.x[slot], self.y[slot]) }
    }
}

/// For each slot, perhaps an index into a cloud.
#[derive(Default)]
pub struct Indices(BySlot<u32>);

impl Indices {
    pub fn of(&self, slot: usize) -> Option<usize> {
        (self.0[slot] != u32::MAX).then_some(self.0[slot] as usize)
    }
}

/// "Behind" a sheep is farther out than it, and in about its direction from the gate.
#[derive(Default)]
pub struct Around {
    /// The strays within each of [`RADII`].
    pub strays: [Crowds; 3],
    /// How far its group reaches: back, forward, in and out.
    pub extent: [BySlot<f32>; 4],
    /// The nearest strays beyond its group that are nearer the gate, and farther from it.
    pub next: [Indices; 2],
    pub strays_behind: BySlot<f32>,
    /// The nearest other dog.
    pub rival: Indices,
    pub closer_dogs: BySlot<f32>,
    pub dogs_behind: BySlot<f32>,
    pub bystander: Indices,
    /// The bystanders in its way.
    pub ahead: Crowds,
}

impl Around {
    pub fn of(field: &Field, scene: &Scene, dog: usize, candidates: &[Candidate]) -> Self {
        let (sites, mut around) = (Block::of(candidates.iter().map(|it| it.site)), Self::default());
        dispatch!(scene.strays.level, simd => {
            around.find_strays(simd, &scene.strays, &sites, candidates);
            around.find_dogs(simd, scene, &sites, dog);
            if !scene.bystanders.is_empty() {
                around.find_bystanders(simd, field, scene, &sites, candidates);
            }
        });
        around
    }

    #[inline(always)]
    fn find_strays<S: Simd>(
        &mut self,
        simd: S,
        strays: &Cloud,
        sites: &Block,
        candidates: &[Candidate],
    ) {
        let mut axes = [[0.0; LANES]; 4];
        for (slot, Candidate { frame, .. }) in candidates.iter().enumerate() {
            let [forward, sideways] =
                [frame.forward, frame.sideways].map(|it| strays.metric.chart.turn(it));
            (axes[0][slot], axes[1][slot]) = (forward.x as f32, forward.y as f32);
            (axes[2][slot], axes[3][slot]) = (sideways.x as f32, sideways.y as f32);
        }
        let (zero, axis) =
            (f32x16::splat(simd, 0.0), |at: usize| f32x16::simd_from(simd, axes[at]));
        let (mut huddle, mut group, mut wider) =
            (Sums::new(simd), Sums::new(simd), Sums::new(simd));
        let (mut back, mut front, mut inner, mut outer) = (zero, zero, zero, zero);
        let (mut inward, mut outward, mut behind) =
            (Nearest::new(simd), Nearest::new(simd), Behind::new(simd, sites));
        for (index, stray) in strays.sites().enumerate() {
            let sight = sites.seen_from(simd, &strays.metric, stray);
            huddle.add(&sight, RADII[0]);
            group.add(&sight, RADII[1]);
            wider.add(&sight, RADII[2]);
            // A sight runs from the stray to the candidates.
            let near = sight.within(GROUP);
            let rearward = near.select(sight.dx * axis(0) + sight.dy * axis(1), zero);
            let inside = near.select(sight.dx * axis(2) + sight.dy * axis(3), zero);
            (back, front) = (back.max(rearward), front.min(rearward));
            (inner, outer) = (inner.max(inside), outer.min(inside));
            inward.offer(index, &sight, !near & sight.to_gate.simd_gt(stray.to_gate));
            outward.offer(index, &sight, !near & sight.to_gate.simd_lt(stray.to_gate));
            behind.add(stray, &strays.metric);
        }
        self.strays = [huddle.crowds(sites), group.crowds(sites), wider.crowds(sites)];
        self.extent = [back.into(), (-front).into(), inner.into(), (-outer).into()];
        self.next = [Indices(inward.index.into()), Indices(outward.index.into())];
        self.strays_behind = behind.count.into();
    }

    #[inline(always)]
    fn find_dogs<S: Simd>(&mut self, simd: S, scene: &Scene, sites: &Block, dog: usize) {
        // The margin keeps the dog itself out of the count.
        let own =
            sites.seen_from(simd, &scene.metric, scene.dog_sites[dog]).path_squared.sqrt() * 0.999;
        let (mut rival, mut behind) = (Nearest::new(simd), Behind::new(simd, sites));
        let mut closer = f32x16::splat(simd, 0.0);
        for (index, other) in scene.dogs.sites().enumerate().filter(|(_, it)| it.to_gate < FAR) {
            let sight = sites.seen_from(simd, &scene.metric, other);
            rival.offer(index, &sight, mask32x16::splat(simd, index != dog));
            closer = sight.path_squared.simd_lt(own * own).select(closer + 1.0, closer);
            behind.add(other, &scene.metric);
        }
        (self.rival, self.closer_dogs) = (Indices(rival.index.into()), closer.into());
        self.dogs_behind = behind.count.into();
    }

    #[inline(always)]
    fn find_bystanders<S: Simd>(
        &mut self,
        simd: S,
        field: &Field,
        scene: &Scene,
        sites: &Block,
        candidates: &[Candidate],
    ) {
        let ahead = Block::of(candidates.iter().map(|Candidate { frame, site, .. }| {
            let reach = f64::from((site.to_gate / 2.0).min(GROUP)) * frame.unit;
            super::site_of_point(&scene.metric, field, frame.origin + frame.forward * reach)
        }));
        let (mut nearest, mut in_the_way) = (Nearest::new(simd), Sums::new(simd));
        for (index, other) in scene.bystanders.sites().enumerate() {
            let sight = sites.seen_from(simd, &scene.metric, other);
            nearest.offer(index, &sight, !sight.within(1e-3));
            in_the_way.add(&ahead.seen_from(simd, &scene.metric, other), GROUP);
        }
        (self.bystander, self.ahead) = (Indices(nearest.index.into()), in_the_way.crowds(&ahead));
    }
}

struct Sums<S: Simd> {
    count: f32x16<S>,
    dx: f32x16<S>,
    dy: f32x16<S>,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        Self { count: zero, dx: zero, dy: zero }
    }

    #[inline(always)]
    fn add(&mut self, sight: &Sight<S>, radius: f32) {
        let near = sight.within(radius);
        self.count = near.select(self.count + 1.0, self.count);
        self.dx = near.select(self.dx - sight.dx, self.dx);
        self.dy = near.select(self.dy - sight.dy, self.dy);
    }

    #[inline(always)]
    fn crowds(&self, sites: &Block) -> Crowds {
        let simd = self.count.simd;
        let share = f32x16::splat(simd, 1.0) / self.count.max(1.0);
        let x = f32x16::simd_from(simd, sites.x) + self.dx * share;
        let y = f32x16::simd_from(simd, sites.y) + self.dy * share;
        Crowds { count: self.count.into(), x: x.into(), y: y.into() }
    }
}

/// The first of equals wins.
struct Nearest<S: Simd> {
    squared: f32x16<S>,
    index: u32x16<S>,
}

impl<S: Simd> Nearest<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { squared: f32x16::splat(simd, FAR), index: u32x16::splat(simd, u32::MAX) }
    }

    #[inline(always)]
    fn offer(&mut self, index: usize, sight: &Sight<S>, eligible: mask32x16<S>) {
        let simd = self.squared.simd;
        let squared = eligible.select(sight.path_squared, f32x16::splat(simd, FAR));
        self.index =
            squared.simd_lt(self.squared).select(u32x16::splat(simd, index as u32), self.index);
        self.squared = self.squared.min(squared);
    }
}

struct Behind<'a, S: Simd> {
    sites: &'a Block,
    least: f32x16<S>,
    count: f32x16<S>,
}

impl<'a, S: Simd> Behind<'a, S> {
    #[inline(always)]
    fn new(simd: S, sites: &'a Block) -> Self {
        let (x, y) = (f32x16::simd_from(simd, sites.x), f32x16::simd_from(simd, sites.y));
        Self { sites, least: (x * x + y * y).sqrt() * SECTOR, count: f32x16::splat(simd, 0.0) }
    }

    #[inline(always)]
    fn add(&mut self, Site { x, y, to_gate, .. }: Site, metric: &Metric) {
        let simd = self.count.simd;
        let dot =
            f32x16::simd_from(simd, self.sites.x) * x + f32x16::simd_from(simd, self.sites.y) * y;
        let radius = if metric.has_one_way { to_gate } else { (x * x + y * y).sqrt() };
        let farther = f32x16::simd_from(simd, self.sites.to_gate).simd_lt(to_gate);
        self.count =
            (farther & dot.simd_gt(self.least * radius)).select(self.count + 1.0, self.count);
    }
}
