//! The work left in a field, and each dog's part in its fall (difference rewards), since a team's reward alone teaches
//! slowly.

use super::cloud::{Cloud, Distance};
use super::outline::Outline;
use super::scene::Parts;
use super::site::{Metric, Site};
use super::tree::Tree;
use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::world::configuration::Task;

/// A white sheep at home is at risk this near the gate.
const RISK_RADIUS: f32 = 8.0;
/// Strays within about this many metres of a dog's rearmost add to the soft maximum.
const REAR_SOFTNESS: f32 = 4.0;

/// Measures of what remains to be done with some sheep, or of the fall in that.
///
/// Lengths are in [units](Field::unit). The gate stands for the goal's edge, by the shortest way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Work {
    /// The length of the minimum spanning tree of the strays and the middle of the gate.
    pub tree: f32,
    /// The area of the convex hull of the gate and the strays that have yet to cross.
    pub area: f32,
    /// The strays' summed distance to the gate.
    pub to_gate: f32,
    /// The sum of the squares of those distances.
    pub squares: f32,
    /// The strays that have yet to cross.
    pub to_cross: f32,
    /// The white sheep that slipped through.
    pub slipped: f32,
    /// The metres by which white sheep at home are nearer the gate than 8, summed.
    pub at_risk: f32,
}

/// Where a sheep stands in the game.
#[derive(Clone, Copy)]
pub struct Standing {
    /// Left at zero for a sheep that nothing asks about.
    pub site: Site,
    is_stray: bool,
    /// Whether it is a stray that the goal can do without.
    pub is_spared: bool,
    must_cross: bool,
    is_in_goal: bool,
}

impl Standing {
    pub const MISSING: Self = Self {
        site: Site::HUB,
        is_stray: false,
        is_spared: false,
        must_cross: true,
        is_in_goal: true,
    };

    #[inline(always)]
    pub fn of(field: &Field, metric: &Metric, sheep: usize, at: Point) -> Self {
        let (is_stray, must_cross) = (field.is_stray(sheep, at), field.task().must_cross(sheep));
        let matters = is_stray || field.task() != Task::Basic;
        let way = || field.geometry().way_length(at, field.is_leaving(sheep, at));
        let site = if matters { super::site_of(metric, field, at, way) } else { Site::HUB };
        let is_in_goal = field.geometry().goal.region.contains(at);
        Self { site, is_stray, is_spared: false, must_cross, is_in_goal }
    }
}

impl Work {
    /// Counts one sheep, and adds it to `strays` if it is one. Returns whether it is.
    #[inline(always)]
    pub(crate) fn count(&mut self, sheep: usize, standing: &Standing, strays: &mut Cloud) -> bool {
        let Standing { site, must_cross, is_in_goal, .. } = *standing;
        let is_stray = standing.is_stray && !standing.is_spared;
        if is_stray {
            strays.push(sheep, site);
            self.to_gate += site.to_gate;
            self.squares += site.to_gate * site.to_gate;
            self.to_cross += f32::from(must_cross && !is_in_goal);
            self.slipped += f32::from(!must_cross);
        } else if !must_cross {
            self.at_risk += (RISK_RADIUS - site.to_gate).max(0.0);
        }
        is_stray
    }

    /// The fall from this to `after`, `times` over.
    fn fall(self, after: Self, times: f32) -> Self {
        Self {
            tree: (self.tree - after.tree) * times,
            area: (self.area - after.area) * times,
            to_gate: (self.to_gate - after.to_gate) * times,
            squares: (self.squares - after.squares) * times,
            to_cross: (self.to_cross - after.to_cross) * times,
            slipped: (self.slipped - after.slipped) * times,
            at_risk: (self.at_risk - after.at_risk) * times,
        }
    }
}

/// Values within about `softness` of the largest add to it. It is 0 if there are none.
pub fn soft_maximum(values: impl Iterator<Item = f32> + Clone, softness: f32) -> f32 {
    let sum = |top: f32| values.clone().map(|value| ((value - top) / softness).exp()).sum::<f32>();
    match sum(0.0) {
        f32::INFINITY => {
            let top = values.clone().fold(0.0, f32::max);
            top + softness * sum(top).ln()
        }
        sum => softness * sum.ln_1p(),
    }
}

/// A soft maximum of the distance to the gate among one dog's strays, and its fall over this tick.
#[derive(Clone, Copy)]
pub struct Rear {
    pub to_gate: f32,
    pub fall: f32,
}

/// Credits each dog with what happens to the sheep to which it is the closest dog, as if it were
/// alone with them. Those are the sheep that it frightens.
pub struct Credit {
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

impl Credit {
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

    /// `standings` are those after this tick, whose gains count `repeat` times.
    pub fn credit(
        &mut self,
        field: &Field,
        dogs: &Cloud,
        standings: &[Standing],
        repeat: f32,
        parts: Parts,
    ) {
        let metric = dogs.metric;
        self.sheep.clear(metric);
        for (sheep, &position) in field.sheep().iter().enumerate() {
            self.sheep.push(sheep, metric.flat(position));
        }
        let standing_before = |sheep: usize| match field.sheep()[sheep] {
            at if at == field.next_sheep()[sheep] => standings[sheep],
            at => Standing {
                is_spared: standings[sheep].is_spared,
                ..Standing::of(field, &metric, sheep, at)
            },
        };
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
            let before = self.work_of(dog, parts, standing_before);
            let to_gate = self.rear();
            let is_still = linked(self.first[dog], &self.following)
                .all(|sheep| field.sheep()[sheep] == field.next_sheep()[sheep]);
            let after =
                if is_still { before } else { self.work_of(dog, parts, |sheep| standings[sheep]) };
            self.done.push(before.fall(after, repeat));
            let fall = if is_still { 0.0 } else { (to_gate - self.rear()) * repeat };
            self.rears.push(Rear { to_gate, fall });
        }
    }

    /// Of the strays last worked out.
    fn rear(&self) -> f32 {
        soft_maximum(self.sheep.sites().map(|site| site.to_gate), REAR_SOFTNESS)
    }

    fn work_of(&mut self, dog: usize, parts: Parts, standing: impl Fn(usize) -> Standing) -> Work {
        let mut work = Work::default();
        self.sheep.clear(self.sheep.metric);
        for sheep in linked(self.first[dog], &self.following) {
            work.count(sheep, &standing(sheep), &mut self.sheep);
        }
        if parts.tree && !self.sheep.is_empty() {
            self.tree.span(&self.sheep);
            work.tree = self.tree.length;
        }
        if parts.area && self.sheep.len() > 1 {
            self.outline.sort(&self.sheep);
            work.area = self.outline.area(&self.sheep);
        }
        work
    }
}

fn linked(first: Option<u16>, following: &[Option<u16>]) -> impl Iterator<Item = usize> {
    std::iter::successors(first, |&sheep| following[usize::from(sheep)]).map(usize::from)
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
