//! What is around each of a dog's candidates. They fill the vector lanes, so one pass over the animals serves them all.

use fearless_simd::{dispatch, f32x16, mask32x16, prelude::*};
pub use sheepdog_runtime::survey::around::Crowds;
use sheepdog_runtime::survey::around::{BySlot, Indices, Nearest, Sums};

use super::candidates::{Candidate, GROUP};
use crate::game::field::Field;
use crate::survey::cloud::{Block, Cloud, FAR, LANES};
use crate::survey::scene::Scene;
use crate::survey::site::{Metric, Site};

/// The radii of a sheep's huddle, group and surroundings.
pub const RADII: [f32; 3] = [1.5, GROUP, 12.0];
/// The cosine of half the angle of a sheep's sector, seen from the gate.
const SECTOR: f32 = 0.96;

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
        self.next = [inward.indices(), outward.indices()];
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
        (self.rival, self.closer_dogs) = (rival.indices(), closer.into());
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
            crate::survey::site_of_point(&scene.metric, field, frame.origin + frame.forward * reach)
        }));
        let (mut nearest, mut in_the_way) = (Nearest::new(simd), Sums::new(simd));
        for (index, other) in scene.bystanders.sites().enumerate() {
            let sight = sites.seen_from(simd, &scene.metric, other);
            nearest.offer(index, &sight, !sight.within(1e-3));
            in_the_way.add(&ahead.seen_from(simd, &scene.metric, other), GROUP);
        }
        (self.bystander, self.ahead) = (nearest.indices(), in_the_way.crowds(&ahead));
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
