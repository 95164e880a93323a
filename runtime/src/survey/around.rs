//! What is around each of a dog's candidates. They fill the vector lanes, so one pass over the animals serves them all.

use fearless_simd::{dispatch, f32x16, mask32x16, prelude::*, u32x16};

use super::Survey;
use super::cloud::{Block, Crowd, FAR, LANES, Sight};
use super::site::Metric;
use crate::candidates::{Candidate, GROUP};

/// The radii of a sheep's huddle, group and surroundings.
pub const RADII: [f32; 3] = [1.5, GROUP, 12.0];
/// An animal is behind a sheep if it is at most this many times as far to the side as back.
const CONE: f32 = 0.6;

pub type BySlot<T> = [T; LANES];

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

#[derive(Default)]
pub struct Around {
    /// The strays within each of [`RADII`].
    pub strays: [Crowds; 3],
    /// How far its group reaches: back, forward, away from the dog's side and towards it.
    pub extent: [BySlot<f32>; 4],
    /// The nearest strays beyond its group that have a shorter way, and a longer.
    pub next: [Indices; 2],
    pub strays_behind: BySlot<f32>,
    /// The nearest other dog.
    pub rival: Indices,
    pub closer_dogs: BySlot<f32>,
    pub dogs_behind: BySlot<f32>,
    pub bystander: Indices,
    /// The bystanders within its group's radius.
    pub bystanders: Crowds,
}

/// The x and y of each slot's forward and sideways.
struct Axes<S: Simd>([f32x16<S>; 4]);

impl<S: Simd> Axes<S> {
    /// How far back and how far against sideways the animal is from which `sight` runs.
    #[inline(always)]
    fn turn(&self, sight: &Sight<S>) -> [f32x16<S>; 2] {
        [sight.dx * self.0[0] + sight.dy * self.0[1], sight.dx * self.0[2] + sight.dy * self.0[3]]
    }

    #[inline(always)]
    fn is_behind(&self, sight: &Sight<S>) -> mask32x16<S> {
        let [back, aside] = self.turn(sight);
        (back * CONE).simd_gt(aside.abs() + 1e-3)
    }
}

impl Around {
    pub fn of(survey: &Survey, dog: usize, candidates: &[Candidate]) -> Self {
        let (sites, mut around) =
            (Block::of(candidates.iter().map(|it| it.known.site)), Self::default());
        let mut axes = [[0.0; LANES]; 4];
        for (slot, Candidate { forward, sideways, .. }) in candidates.iter().enumerate() {
            (axes[0][slot], axes[1][slot]) = (forward.x as f32, forward.y as f32);
            (axes[2][slot], axes[3][slot]) = (sideways.x as f32, sideways.y as f32);
        }
        dispatch!(survey.strays.level, simd => {
            let load = |at: usize| f32x16::simd_from(simd, axes[at]);
            let axes = Axes([load(0), load(1), load(2), load(3)]);
            around.find_strays(simd, survey, &sites, &axes);
            around.find_dogs(simd, survey, &sites, &axes, dog);
            around.find_bystanders(simd, survey, &sites);
        });
        around
    }

    #[inline(always)]
    fn find_strays<S: Simd>(&mut self, simd: S, survey: &Survey, sites: &Block, axes: &Axes<S>) {
        let zero = f32x16::splat(simd, 0.0);
        let (mut huddle, mut group, mut wider) =
            (Sums::new(simd), Sums::new(simd), Sums::new(simd));
        let (mut back, mut front, mut far, mut near, mut behind) = (zero, zero, zero, zero, zero);
        let (mut inward, mut outward) = (Nearest::new(simd), Nearest::new(simd));
        for (index, stray) in survey.strays.sites().enumerate() {
            let sight = sites.seen_from(simd, &survey.metric, stray);
            huddle.add(&sight, RADII[0]);
            group.add(&sight, RADII[1]);
            wider.add(&sight, RADII[2]);
            let (is_near, [rearward, aside]) = (sight.within(GROUP), axes.turn(&sight));
            let (rearward, aside) = (is_near.select(rearward, zero), is_near.select(aside, zero));
            (back, front, far, near) =
                (back.max(rearward), front.min(rearward), far.max(aside), near.min(aside));
            inward.offer(index, &sight, !is_near & sight.to_gate.simd_gt(stray.to_gate));
            outward.offer(index, &sight, !is_near & sight.to_gate.simd_lt(stray.to_gate));
            behind = axes.is_behind(&sight).select(behind + 1.0, behind);
        }
        self.strays = [huddle.crowds(sites), group.crowds(sites), wider.crowds(sites)];
        self.extent = [back.into(), (-front).into(), far.into(), (-near).into()];
        (self.next, self.strays_behind) = ([inward.indices(), outward.indices()], behind.into());
    }

    #[inline(always)]
    fn find_dogs<S: Simd>(
        &mut self,
        simd: S,
        survey: &Survey,
        sites: &Block,
        axes: &Axes<S>,
        dog: usize,
    ) {
        let own = sites.seen_from(simd, &survey.metric, survey.dog_sites[dog]).path_squared;
        let (mut rival, mut closer, mut behind) =
            (Nearest::new(simd), f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        for (index, mate) in
            survey.dogs.sites().enumerate().filter(|(index, it)| it.to_gate < FAR && *index != dog)
        {
            let sight = sites.seen_from(simd, &survey.metric, mate);
            rival.offer(index, &sight, mask32x16::splat(simd, true));
            closer = sight.path_squared.simd_lt(own * 0.998).select(closer + 1.0, closer);
            behind = axes.is_behind(&sight).select(behind + 1.0, behind);
        }
        (self.rival, self.closer_dogs, self.dogs_behind) =
            (rival.indices(), closer.into(), behind.into());
    }

    #[inline(always)]
    fn find_bystanders<S: Simd>(&mut self, simd: S, survey: &Survey, sites: &Block) {
        let (mut nearest, mut near) = (Nearest::new(simd), Sums::new(simd));
        for (index, other) in survey.bystanders.sites().enumerate() {
            let sight = sites.seen_from(simd, &survey.metric, other);
            nearest.offer(index, &sight, !sight.within(1e-3));
            near.add(&sight, GROUP);
        }
        (self.bystander, self.bystanders) = (nearest.indices(), near.crowds(sites));
    }
}

pub struct Sums<S: Simd> {
    count: f32x16<S>,
    dx: f32x16<S>,
    dy: f32x16<S>,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        Self { count: zero, dx: zero, dy: zero }
    }

    #[inline(always)]
    pub fn add(&mut self, sight: &Sight<S>, radius: f32) {
        let near = sight.within(radius);
        self.count = near.select(self.count + 1.0, self.count);
        self.dx = near.select(self.dx - sight.dx, self.dx);
        self.dy = near.select(self.dy - sight.dy, self.dy);
    }

    #[inline(always)]
    pub fn crowds(&self, sites: &Block) -> Crowds {
        let simd = self.count.simd;
        let share = f32x16::splat(simd, 1.0) / self.count.max(1.0);
        let x = f32x16::simd_from(simd, sites.x) + self.dx * share;
        let y = f32x16::simd_from(simd, sites.y) + self.dy * share;
        Crowds { count: self.count.into(), x: x.into(), y: y.into() }
    }
}

/// The first of equals wins.
pub struct Nearest<S: Simd> {
    squared: f32x16<S>,
    index: u32x16<S>,
}

impl<S: Simd> Nearest<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { squared: f32x16::splat(simd, FAR), index: u32x16::splat(simd, u32::MAX) }
    }

    #[inline(always)]
    pub fn offer(&mut self, index: usize, sight: &Sight<S>, eligible: mask32x16<S>) {
        let simd = self.squared.simd;
        let squared = eligible.select(sight.path_squared, f32x16::splat(simd, FAR));
        self.index =
            squared.simd_lt(self.squared).select(u32x16::splat(simd, index as u32), self.index);
        self.squared = self.squared.min(squared);
    }

    #[inline(always)]
    pub fn indices(&self) -> Indices {
        Indices(self.index.into())
    }
}
