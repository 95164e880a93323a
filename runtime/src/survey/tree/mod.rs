//! The minimum spanning tree of the strays and the gate.
//!
//! Its length is how far a dog would have to drive sheep if groups merged whenever they met, so it
//! measures the work left far better than the sum of distances to the gate.

mod few;
mod flood;
mod prim;

use fearless_simd::dispatch;
use flood::Flood;
use prim::Outside;

use super::cloud::Cloud;

/// The parent of a stray that is linked straight to the gate.
const ROOT: u32 = u32::MAX;

/// A stray joining the tree.
#[derive(Clone, Copy)]
struct Link {
    index: u32,
    parent: u32,
    squared: f32,
}

/// A stray's part of the tree, with everything that hangs from it.
#[derive(Clone, Copy, Default)]
pub struct Branch {
    parent: u32,
    /// The length of the link to its parent.
    pub link: f32,
    /// The length of all links beyond it.
    pub length: f32,
    /// The stray at the end of the longest way out from it, and the length of that way.
    pub tip: u32,
    pub depth: f32,
}

pub struct Tree {
    /// By index in the cloud of strays.
    pub branches: Vec<Branch>,
    pub length: f32,
    /// Each after its parent's.
    links: Vec<Link>,
    outside: Outside,
    flood: Flood,
}

impl Default for Tree {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Tree {
    pub fn with_capacity(strays: usize) -> Self {
        Self {
            branches: Vec::with_capacity(strays),
            length: 0.0,
            links: Vec::with_capacity(strays),
            outside: Outside::with_capacity(strays),
            flood: Flood::with_capacity(strays),
        }
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        let parent = self.branches[index].parent;
        (parent != ROOT).then_some(parent as usize)
    }

    /// The last stray on the way from `index` to the gate before the way leaves `radius` of `centre`.
    pub fn last_within(&self, strays: &Cloud, centre: usize, index: usize, radius: f32) -> usize {
        let centre = strays.site(centre);
        let mut last = index;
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
        self.links.clear();
        match strays.len() {
            ..=16 => {
                dispatch!(strays.level, simd => few::span::<_, 1>(simd, strays, &mut self.links))
            }
            17..=48 => {
                dispatch!(strays.level, simd => few::span::<_, 3>(simd, strays, &mut self.links))
            }
            49..=few::MOST => {
                dispatch!(strays.level, simd => few::span::<_, 8>(simd, strays, &mut self.links))
            }
            _ => self.span_many(strays),
        }
        self.sum_branches();
    }

    fn span_many(&mut self, strays: &Cloud) {
        self.outside.start(strays);
        let floods = self.flood.start(strays);
        dispatch!(strays.level, simd => {
            let mut taken_in = 0;
            loop {
                if floods {
                    self.flood.spread(strays, &mut self.links);
                }
                let joined = &self.links[taken_in..];
                let Some(link) = self.outside.closest(simd, strays, joined) else { break };
                taken_in = self.links.len();
                self.links.push(link);
            }
        });
    }

    fn sum_branches(&mut self) {
        self.branches.clear();
        self.branches.resize(self.links.len(), Branch::default());
        for &Link { index, parent, squared } in &self.links {
            self.branches[index as usize] =
                Branch { parent, link: squared.sqrt(), tip: index, ..Branch::default() };
        }
        self.length = 0.0;
        for link in self.links.iter().rev() {
            let child = self.branches[link.index as usize];
            if child.parent == ROOT {
                self.length += child.link + child.length;
                continue;
            }
            let parent = &mut self.branches[child.parent as usize];
            parent.length += child.link + child.length;
            if child.link + child.depth > parent.depth {
                (parent.tip, parent.depth) = (child.tip, child.link + child.depth);
            }
        }
    }
}
