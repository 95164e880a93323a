//! The work left in a field, and how much of it each dog just did.

use super::cloud::{Cloud, Distance, Site};
use super::outline::Outline;
use super::tree::Tree;
use crate::{Field, Point, Task};

/// A white sheep at home is at risk this near the gate.
const RISK_RADIUS: f32 = 8.0;
/// Strays within about this many metres of a dog's rearmost add to the soft maximum.
const REAR_SOFTNESS: f32 = 4.0;

/// Measures of what remains to be done with some sheep, or of the fall in that.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Work {
    /// The length of the minimum spanning tree of the strays and the middle of the gate.
    pub tree: f32,
    /// The area of the convex hull of the gate and the strays that have yet to cross.
    pub area: f32,
    /// The strays' summed distance to the gate.
    pub to_gate: f32,
    /// The strays that have yet to cross.
    pub to_cross: f32,
    /// The white sheep that slipped through.
    pub slipped: f32,
    /// The metres by which white sheep at home are nearer the gate than 8, summed.
    pub at_risk: f32,
}

impl Work {
    /// Counts one sheep, and adds it to `strays` if it is one. Returns whether it is.
    #[inline]
    pub(super) fn count(
        &mut self,
        task: Task,
        sheep: usize,
        at: Point,
        strays: &mut Cloud,
    ) -> bool {
        let is_stray = task.is_stray(sheep, at);
        if is_stray {
            let site = Site::at(at);
            strays.push(sheep, site);
            self.to_gate += site.to_gate;
            *if task.must_cross(sheep) { &mut self.to_cross } else { &mut self.slipped } += 1.0;
        } else if !task.must_cross(sheep) {
            self.at_risk += (RISK_RADIUS - Site::at(at).to_gate).max(0.0);
        }
        is_stray
    }

    fn less(self, other: Self) -> Self {
        Self {
            tree: self.tree - other.tree,
            area: self.area - other.area,
            to_gate: self.to_gate - other.to_gate,
            to_cross: self.to_cross - other.to_cross,
            slipped: self.slipped - other.slipped,
            at_risk: self.at_risk - other.at_risk,
        }
    }
}

/// Values within about `softness` of the largest add to it. It is 0 if there are none.
pub fn soft_maximum(values: impl Iterator<Item = f32> + Clone, softness: f32) -> f32 {
    let top = values.clone().fold(0.0, f32::max);
    let terms = values.chain([0.0]).map(|value| ((value - top) / softness).exp());
    top + softness * terms.sum::<f32>().ln()
}

/// A soft maximum of the distance to the gate among one dog's strays, and its fall over this tick.
#[derive(Clone, Copy)]
pub struct Rear {
    pub to_gate: f32,
    pub fall: f32,
}

/// Credits each dog with what happens to the sheep to which it is the closest dog, as if it were
/// alone with them. Those are the sheep that it frightens.
pub struct Ledger {
    pub done: Vec<Work>,
    pub rears: Vec<Rear>,
    sheep: Cloud,
    keepers: Vec<(usize, f32)>,
    /// Each dog's sheep, as linked lists.
    first: Vec<Option<u16>>,
    following: Vec<Option<u16>>,
    tree: Tree,
    outline: Outline,
}

impl Ledger {
    pub fn with_capacity(dogs: usize, sheep: usize) -> Self {
        Self {
            done: Vec::with_capacity(dogs),
            rears: Vec::with_capacity(dogs),
            sheep: Cloud::with_capacity(sheep),
            keepers: Vec::with_capacity(sheep),
            first: Vec::with_capacity(dogs),
            following: Vec::with_capacity(sheep),
            outline: Outline::with_capacity(sheep),
            tree: Tree::with_capacity(sheep),
        }
    }

    pub fn credit(&mut self, field: &Field, dogs: &Cloud) {
        self.sheep.clear();
        for (sheep, &position) in field.sheep().iter().enumerate() {
            self.sheep.push(sheep, Site::at(position));
        }
        // Fear passes through fences.
        self.sheep.closest_of(dogs, Distance::Straight, &mut self.keepers);
        self.first.clear();
        self.first.resize(dogs.len(), None);
        self.following.clear();
        for (sheep, &(dog, _)) in (0..).zip(&self.keepers) {
            self.following.push(self.first[dog].replace(sheep));
        }
        self.done.clear();
        self.rears.clear();
        for dog in 0..dogs.len() {
            let before = self.work_of(dog, field.task(), field.sheep());
            let to_gate = self.rear();
            let after = self.work_of(dog, field.task(), field.next_sheep());
            self.done.push(before.less(after));
            self.rears.push(Rear { to_gate, fall: to_gate - self.rear() });
        }
    }

    /// Of the strays last worked out.
    fn rear(&self) -> f32 {
        let sites = (0..self.sheep.len()).map(|place| self.sheep.site(place));
        soft_maximum(sites.map(|site| site.to_gate), REAR_SOFTNESS)
    }

    fn work_of(&mut self, dog: usize, task: Task, positions: &[Point]) -> Work {
        let mut work = Work::default();
        self.sheep.clear();
        let own =
            std::iter::successors(self.first[dog], |&sheep| self.following[usize::from(sheep)]);
        for sheep in own.map(usize::from) {
            work.count(task, sheep, positions[sheep], &mut self.sheep);
        }
        self.tree.span(&self.sheep);
        Work { tree: self.tree.length, area: self.outline.trace(&self.sheep), ..work }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_soft_maximum_stays_finite_however_large_its_values() {
        let of = |values: &[f32]| super::soft_maximum(values.iter().copied(), 6.0);
        assert_eq!((of(&[]), of(&[5_000.0, 10.0])), (0.0, 5_000.0));
        assert!((of(&[900.0, 900.0]) - (900.0 + 6.0 * 2.0_f32.ln())).abs() < 1e-3);
    }
}
