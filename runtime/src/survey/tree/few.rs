//! Prim's algorithm for a few strays. Those that join are masked and not moved, since a small tree waits mostly on its last step.

use fearless_simd::{f32x16, prelude::*, u32x16};

use super::{Link, ROOT};
use crate::survey::cloud::{Cloud, LANES};

pub const MOST: usize = u128::BITS as usize;

/// Adds the links of the whole tree. `B` is at least the cloud's number of blocks.
#[inline(always)]
pub fn span<S: Simd, const B: usize>(simd: S, strays: &Cloud, links: &mut Vec<Link>) {
    let (joined, blocks) =
        (f32x16::splat(simd, f32::INFINITY), &strays.blocks[..B.min(strays.blocks.len())]);
    let lanes = u32x16::from_fn(simd, |lane| lane as u32);
    let (mut best, mut parents, mut least) = ([joined; B], [u32x16::splat(simd, ROOT); B], joined);
    for (block, best) in blocks.iter().zip(&mut best) {
        let to_gate = f32x16::simd_from(simd, block.to_gate);
        *best = to_gate * to_gate;
        least = least.min(*best);
    }
    for _ in 0..strays.len() {
        let (squared, mut shortest) = (least.reduce_min(), 0);
        for (number, best) in best.iter().enumerate() {
            shortest |= u128::from(best.simd_eq(squared).to_bitmask()) << (number * LANES);
        }
        let index = shortest.trailing_zeros();
        links.push(Link { index, parent: ROOT, squared });
        let site = strays.site(index as usize);
        least = joined;
        for (number, block) in blocks.iter().enumerate() {
            let path = block.seen_from(simd, &strays.metric, site).path_squared;
            let known =
                (lanes + (number * LANES) as u32).simd_eq(index).select(joined, best[number]);
            let shorter = known.simd_lt(joined) & path.simd_lt(known);
            parents[number] = shorter.select(u32x16::splat(simd, index), parents[number]);
            best[number] = shorter.select(path, known);
            least = least.min(best[number]);
        }
    }
    for link in links {
        link.parent = parents[link.index as usize / LANES][link.index as usize % LANES];
    }
}
