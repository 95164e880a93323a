//! Prim's algorithm on vector lanes, which looks at all pairs.

use fearless_simd::{f32x16, prelude::*, u32x16};

use super::{Link, ROOT};
use crate::survey::cloud::{Cloud, FAR, LANES, Least};
use crate::survey::site::Site;

/// The strays not yet in the tree, each with its best link to it. One that joins is swapped out.
pub struct Outside {
    cloud: Cloud,
    /// By index among the strays: where it is in `cloud`.
    seats: Vec<usize>,
    best_squared: Vec<[f32; LANES]>,
    best_parent: Vec<[u32; LANES]>,
}

impl Outside {
    pub fn with_capacity(strays: usize) -> Self {
        Self {
            cloud: Cloud::with_capacity(strays),
            seats: Vec::with_capacity(strays),
            best_squared: Vec::with_capacity(strays.div_ceil(LANES)),
            best_parent: Vec::with_capacity(strays.div_ceil(LANES)),
        }
    }

    pub fn start(&mut self, strays: &Cloud) {
        self.seats.clear();
        self.seats.extend(0..strays.len());
        self.cloud.metric = strays.metric;
        self.cloud.blocks.clone_from(&strays.blocks);
        self.cloud.numbers.clone_from(&self.seats);
        self.best_squared.clear();
        self.best_squared.extend(strays.blocks.iter().map(|block| block.to_gate.map(|d| d * d)));
        self.best_parent.clear();
        self.best_parent.resize(strays.blocks.len(), [ROOT; LANES]);
    }

    /// Takes in the strays that have `joined` since the last call, and returns the shortest link
    /// from the tree to a stray outside it.
    #[inline(always)]
    pub fn closest<S: Simd>(&mut self, simd: S, strays: &Cloud, joined: &[Link]) -> Option<Link> {
        for link in joined {
            self.remove(link.index as usize);
        }
        let (last, earlier) = match joined.split_last() {
            Some((last, earlier)) => ((last.index, strays.site(last.index as usize)), earlier),
            // From this far off nobody gains a link, and the shortest to the goal is found.
            None => ((ROOT, Site { y: -FAR, ..Site::HUB }), joined),
        };
        for link in earlier {
            self.offer(simd, (link.index, strays.site(link.index as usize)));
        }
        let seat = self.offer(simd, last).index()?;
        Some(Link {
            index: self.cloud.numbers[seat] as u32,
            parent: self.best_parent.as_flattened()[seat],
            squared: self.best_squared.as_flattened()[seat],
        })
    }

    /// Offers every stray outside a link to `parent`, and finds the one whose best link is shortest.
    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, (parent, site): (u32, Site)) -> Least<S> {
        let mut closest = Least::new(simd);
        let blocks = self.cloud.blocks[..self.cloud.len().div_ceil(LANES)].iter();
        let bests = self.best_squared.iter_mut().zip(&mut self.best_parent);
        for (number, (block, (squared, from))) in blocks.zip(bests).enumerate() {
            let (sight, known) = (
                block.seen_from(simd, &self.cloud.metric, site),
                f32x16::simd_from(simd, *squared),
            );
            let shorter = sight.path_squared.simd_lt(known);
            *from =
                shorter.select(u32x16::splat(simd, parent), u32x16::simd_from(simd, *from)).into();
            let best = known.min(sight.path_squared);
            *squared = best.into();
            closest.offer(number, best, sight.to_gate.simd_lt(FAR));
        }
        closest
    }

    #[inline(always)]
    fn remove(&mut self, index: usize) {
        let (seat, last) = (self.seats[index], self.cloud.len() - 1);
        let (squared, parent) =
            (self.best_squared.as_flattened_mut(), self.best_parent.as_flattened_mut());
        (squared[seat], parent[seat]) = (squared[last], parent[last]);
        self.seats[self.cloud.numbers[last]] = seat;
        self.cloud.numbers.swap_remove(seat);
        self.cloud.put(seat, self.cloud.site(last));
        self.cloud.hide(last);
    }
}
