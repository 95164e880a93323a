//! What every dog would work out alike about a field, worked out once.

use super::cloud::{Cloud, Site};
use super::outline::Outline;
use super::team::Team;
use super::tree::Tree;
use super::work::{Ledger, Work, soft_maximum};
use crate::rules::{DOG_SPEED, GATE, RUN_SPEED};
use crate::{Field, Task};

/// Strays within about this many ticks of the last one add to the soft maximum.
const SOFTNESS: f32 = 6.0;

/// A survey of where the sheep will be after this tick, which no dog can change any more.
///
/// Describing that moment rather than the present one makes a move's effect show in the very next
/// reward. One scene can survey any number of fields, one after the other.
pub struct Scene {
    /// Sheep on the wrong side.
    pub(super) strays: Cloud,
    /// Sheep on their proper side, in the advanced task, where they are in the way.
    pub(super) bystanders: Cloud,
    pub(super) dogs: Cloud,
    pub(super) tree: Tree,
    pub(super) team: Team,
    /// The largest distance of a stray to the gate.
    pub(super) farthest: f32,
    outline: Outline,
    work: Work,
    pub(super) ledger: Ledger,
}

impl Default for Scene {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl Scene {
    /// A scene that surveys fields up to this size without allocating. It grows for larger ones.
    pub(super) fn with_capacity(dogs: usize, sheep: usize) -> Self {
        Self {
            strays: Cloud::with_capacity(sheep),
            bystanders: Cloud::with_capacity(sheep),
            dogs: Cloud::with_capacity(dogs),
            tree: Tree::with_capacity(sheep),
            team: Team::with_capacity(dogs, sheep),
            farthest: 0.0,
            outline: Outline::with_capacity(sheep),
            work: Work::default(),
            ledger: Ledger::with_capacity(dogs, sheep),
        }
    }

    /// Surveys `field`, forgetting the one before.
    pub fn survey(&mut self, field: &Field) {
        let task = field.task();
        self.strays.clear();
        self.bystanders.clear();
        self.work = Work::default();
        for (sheep, &position) in field.next_sheep().iter().enumerate() {
            if !self.work.count(task, sheep, position, &mut self.strays) && task != Task::Basic {
                self.bystanders.push(sheep, Site::at(position));
            }
        }
        self.dogs.clear();
        for (dog, &position) in field.dogs().iter().enumerate() {
            self.dogs.push(dog, Site::at(position));
        }
        let farthest = self.strays.farthest_out(Site::at(GATE), 0.0);
        self.farthest = farthest.map_or(0.0, |place| self.strays.site(place).to_gate);
        self.tree.span(&self.strays);
        self.work.tree = self.tree.length;
        self.work.area = self.outline.trace(&self.strays);
        self.team.divide(&self.dogs, &self.strays, &self.outline);
    }

    /// The numbers of the sheep that will be on the wrong side, in ascending order.
    pub fn strays(&self) -> &[usize] {
        &self.strays.numbers
    }

    /// What will remain to be done.
    pub fn work(&self) -> Work {
        self.work
    }

    /// A soft maximum of the ticks for a stray's closest dog to reach it and run it home.
    pub fn last_stray_ticks(&self) -> f64 {
        let ticks = self.team.keepers.iter().enumerate().map(|(place, &(_, path))| {
            path / DOG_SPEED as f32 + self.strays.site(place).to_gate / RUN_SPEED as f32
        });
        soft_maximum(ticks, SOFTNESS).into()
    }

    /// For each dog, the fall in work over this tick among the sheep to which it is the closest
    /// dog, as if it were alone with them. `field` must be the one last surveyed.
    pub fn work_done(&mut self, field: &Field) -> &[Work] {
        self.ledger.credit(field, &self.dogs);
        &self.ledger.done
    }

    /// The place of a sheep in the cloud of strays.
    pub(super) fn stray_place(&self, sheep: usize) -> Option<usize> {
        self.strays.numbers.binary_search(&sheep).ok()
    }
}
