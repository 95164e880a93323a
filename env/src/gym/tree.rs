//! The minimum spanning tree of the strays and the gate.
//!
//! Its length is how far a dog would have to drive sheep if groups merged whenever they met, so it
//! measures the work left far better than the sum of distances to the gate.

use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};

use super::cloud::{Cloud, LANES, Least};

/// The parent of a stray that is linked straight to the gate.
const ROOT: u32 = u32::MAX;

/// A stray's place in the tree, with everything that hangs from it.
#[derive(Clone, Copy, Default)]
pub struct Branch {
    parent: u32,
    /// The length of the link to its parent.
    pub link: f32,
    /// The length of all links beyond it.
    pub length: f32,
    /// The strays in the branch, itself included.
    pub size: u32,
    /// The stray at the end of the longest way out from it, and the length of that way.
    pub tip: u32,
    pub depth: f32,
}

pub struct Tree {
    /// By place in the cloud of strays.
    pub branches: Vec<Branch>,
    pub length: f32,
    /// Places, each after its parent.
    order: Vec<u32>,
    outside: Cloud,
    best_squared: Vec<[f32; LANES]>,
    best_parent: Vec<[u32; LANES]>,
}

impl Tree {
    pub fn with_capacity(strays: usize) -> Self {
        Self {
            branches: Vec::with_capacity(strays),
            length: 0.0,
            order: Vec::with_capacity(strays),
            outside: Cloud::with_capacity(strays),
            best_squared: Vec::with_capacity(strays.div_ceil(LANES)),
            best_parent: Vec::with_capacity(strays.div_ceil(LANES)),
        }
    }

    pub fn parent(&self, place: usize) -> Option<usize> {
        let parent = self.branches[place].parent;
        (parent != ROOT).then_some(parent as usize)
    }

    /// The last stray on the way from `place` to the gate before the way leaves `radius` of `centre`.
    pub fn last_within(&self, strays: &Cloud, centre: usize, place: usize, radius: f32) -> usize {
        let centre = strays.site(centre);
        let mut last = place;
        while let Some(parent) = self.parent(last) {
            let site = strays.site(parent);
            if (site.x - centre.x).powi(2) + (site.y - centre.y).powi(2) >= radius * radius {
                break;
            }
            last = parent;
        }
        last
    }

    pub fn span(&mut self, strays: &Cloud) {
        self.branches.clear();
        self.branches.resize(strays.len(), Branch::default());
        self.order.clear();
        dispatch!(strays.level, simd => self.link_by_prim(simd, strays));
        self.sum_branches();
    }

    /// Prim's algorithm. A stray that joins the tree is swapped out of the lanes still searched.
    #[inline(always)]
    fn link_by_prim<S: Simd>(&mut self, simd: S, strays: &Cloud) {
        self.outside.copy_from(strays);
        for (place, number) in self.outside.numbers.iter_mut().enumerate() {
            *number = place;
        }
        self.best_squared.clear();
        self.best_squared.extend(strays.blocks.iter().map(|block| block.to_gate.map(|d| d * d)));
        self.best_parent.clear();
        self.best_parent.resize(strays.blocks.len(), [ROOT; LANES]);

        let (mut joined, mut site) = (ROOT, super::cloud::Site::at(crate::rules::GATE));
        for left in (1..=strays.len()).rev() {
            let mut closest = Least::new(simd);
            let blocks = self.outside.blocks[..left.div_ceil(LANES)].iter();
            let bests = self.best_squared.iter_mut().zip(&mut self.best_parent);
            for (index, (block, (squared, parent))) in blocks.zip(bests).enumerate() {
                let sight = block.seen_from(simd, site);
                let known = f32x16::simd_from(simd, *squared);
                let shorter = sight.path_squared.simd_lt(known);
                let best = shorter.select(sight.path_squared, known);
                *squared = best.into();
                *parent = shorter
                    .select(u32x16::splat(simd, joined), u32x16::simd_from(simd, *parent))
                    .into();
                closest.offer(index, best, sight.to_gate.simd_lt(super::cloud::FAR));
            }
            let (next, last) = (closest.index().unwrap_or_default(), left - 1);
            let squared = self.best_squared.as_flattened_mut();
            let parent = self.best_parent.as_flattened_mut();
            (joined, site) = (self.outside.numbers[next] as u32, self.outside.site(next));
            self.order.push(joined);
            self.branches[joined as usize] = Branch {
                parent: parent[next],
                link: squared[next].sqrt(),
                size: 1,
                tip: joined,
                ..Branch::default()
            };
            (squared[next], parent[next]) = (squared[last], parent[last]);
            self.outside.numbers[next] = self.outside.numbers[last];
            self.outside.put(next, self.outside.site(last));
            self.outside.hide(last);
        }
    }

    fn sum_branches(&mut self) {
        self.length = 0.0;
        for &place in self.order.iter().rev() {
            let child = self.branches[place as usize];
            if child.parent == ROOT {
                self.length += child.link + child.length;
                continue;
            }
            let parent = &mut self.branches[child.parent as usize];
            parent.length += child.link + child.length;
            parent.size += child.size;
            if child.link + child.depth > parent.depth {
                (parent.tip, parent.depth) = (child.tip, child.link + child.depth);
            }
        }
    }
}
