//! The list of strays that most baselines start from.

use sheepdog_env::rules::{FENCE_X, GATE};
use sheepdog_env::{Field, Point};

/// A stray this near a dog needs no other.
const ATTENDED: f64 = 2.5;
/// What a metre from the gate adds to a stray's claim on an idle dog.
const URGENCY: f64 = 0.5;

/// A sheep that will be on the wrong side after this tick.
#[derive(Clone, Copy)]
pub struct Stray {
    pub sheep: usize,
    pub position: Point,
    pub to_gate: f64,
    /// Grows from -1 to 1 with the angle around the gate, alike on both sides of the fence.
    pub bearing: f64,
    /// The closest dog, and its path to here.
    pub keeper: usize,
    pub keeper_path: f64,
}

#[derive(Default)]
pub struct Roster {
    /// In order of bearing, if there is more than one dog.
    pub strays: Vec<Stray>,
    /// Ticks since there were last fewer strays, or strays nearer the gate, than ever before.
    pub stalled: u32,
    record: Option<(usize, f64)>,
}

impl Roster {
    pub fn survey(&mut self, field: &Field) {
        self.strays.clear();
        for (sheep, &position) in field.next_sheep().iter().enumerate() {
            if field.task().is_stray(sheep, position) {
                let paths = field.dogs().iter().map(|&dog| path(dog, position)).enumerate();
                let (keeper, keeper_path) = best_by(paths, |&(_, path)| -path).unwrap_or_default();
                let offset = position - GATE;
                let bearing = offset.y / (offset.x.abs() + offset.y.abs());
                self.strays.push(Stray {
                    sheep,
                    position,
                    to_gate: offset.length(),
                    bearing,
                    keeper,
                    keeper_path,
                });
            }
        }
        if field.dogs().len() > 1 {
            self.strays.sort_by(|a, b| a.bearing.total_cmp(&b.bearing));
        }
        let (count, total) = (self.strays.len(), self.strays.iter().map(|s| s.to_gate).sum());
        self.stalled += 1;
        if self.record.is_none_or(|record| (count, total + 1.0) < record) {
            (self.record, self.stalled) = (Some((count, total)), 0);
        }
    }

    /// The places of one dog's strays when all are split equally by angle. Empty only if all are.
    fn share(&self, dog: usize, dogs: usize) -> std::ops::Range<usize> {
        let count = self.strays.len();
        let start = dog * count / dogs;
        start..((dog + 1) * count / dogs).max(start + 1).min(count)
    }

    /// A dog's strays: those within `grip` to which it is the closest dog, and those of its share
    /// that no other dog holds so. Shares shift as sheep go home, and would tear groups apart.
    pub fn charge(
        &self,
        dog: usize,
        dogs: usize,
        grip: f64,
    ) -> impl Iterator<Item = &Stray> + Clone {
        let share = self.share(dog, dogs);
        let is_own = move |&(place, stray): &(usize, &Stray)| match stray.keeper_path < grip {
            true => stray.keeper == dog,
            false => share.contains(&place),
        };
        self.strays.iter().enumerate().filter(is_own).map(|(_, stray)| stray)
    }

    /// For a dog with nothing to do: the stray that its closest dog is furthest from, if this dog
    /// could help with any.
    pub fn neglected(&self, from: Point) -> Option<&Stray> {
        let unattended = self.strays.iter().filter(|stray| stray.keeper_path > ATTENDED);
        best_by(unattended, |stray| {
            stray.to_gate * URGENCY + stray.keeper_path - path(from, stray.position)
        })
    }
}

/// The stray farthest from the gate, counting each metre from `dog` as `detour` metres less.
pub fn rearmost<'a>(
    strays: impl IntoIterator<Item = &'a Stray>,
    dog: Point,
    detour: f64,
) -> Option<&'a Stray> {
    best_by(strays, |stray| stray.to_gate - detour * path(dog, stray.position))
}

/// How far a dog has to run, by way of the gate if the fence is between.
pub fn path(from: Point, to: Point) -> f64 {
    if same_side(from, to) { from.distance(to) } else { from.distance(GATE) + GATE.distance(to) }
}

pub fn same_side(a: Point, b: Point) -> bool {
    (a.x - FENCE_X) * (b.x - FENCE_X) >= 0.0
}

/// The item with the highest score, the first of equals.
pub fn best_by<T>(
    items: impl IntoIterator<Item = T>,
    mut score: impl FnMut(&T) -> f64,
) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item));
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, item)| item)
}
