//! What a dog sees. Each released version has a file of its own and never changes.

mod names;
mod v1;
mod v2;
mod v3;
mod v4;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
pub use v1::ObservationV1;
pub use v2::ObservationV2;
pub use v3::ObservationV3;
pub use v4::ObservationV4;

use super::candidates::{Candidate, Extras, MAX_CANDIDATES};
use super::scene::Scene;
use crate::{Field, World};

/// One dog's view of a field at one tick.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct View<'a> {
    /// The field.
    pub field: &'a Field,
    /// The survey of it.
    pub scene: &'a Scene,
    /// The dog's number, from 0.
    pub dog: usize,
    /// The sheep that it may pick, the nearest stray first.
    pub candidates: &'a [Candidate],
}

/// Describes a dog and each of its candidate sheep as numbers of about unit size.
pub trait Observation: Send + Sync {
    /// Saved in the dog file, so that a dog is never played with another observation.
    fn name(&self) -> &str;

    /// How many numbers describe the dog.
    fn dog_features(&self) -> usize;

    /// How many numbers describe one candidate.
    fn sheep_features(&self) -> usize;

    /// The names of the dog's numbers and of a candidate's. By default they are their indices.
    fn feature_names(&self) -> [Vec<String>; 2] {
        [self.dog_features(), self.sheep_features()]
            .map(|count| (0..count).map(|it| it.to_string()).collect())
    }

    /// How many slots may be filled, counting from the first. At least one always is.
    fn most_candidates(&self) -> usize {
        MAX_CANDIDATES
    }

    #[doc(hidden)]
    fn extras(&self) -> Extras {
        Extras::default()
    }

    /// Writes all of `out`, which has [`dog_features`](Self::dog_features) numbers.
    fn describe_dog(&self, view: View<'_>, out: &mut [f32]);

    /// Writes all of `out`, which has [`sheep_features`](Self::sheep_features) numbers.
    fn describe_sheep(&self, view: View<'_>, candidate: &Candidate, out: &mut [f32]);
}

/// The released observation called `name`.
pub fn built_in_observation(name: &str) -> Option<Arc<dyn Observation>> {
    let all: [Arc<dyn Observation>; 4] = [
        Arc::new(ObservationV1),
        Arc::new(ObservationV2),
        Arc::new(ObservationV3),
        Arc::new(ObservationV4),
    ];
    all.into_iter().find(|observation| observation.name() == name)
}

impl World {
    /// The name of the earliest built-in observation that shows all that matters in this world.
    pub fn observation(&self) -> &'static str {
        match self.typical() {
            arena if arena.has_minds => "v4",
            arena if arena.has_flawed_dogs() => "v3",
            _ if self.is_course() => "v1",
            _ => "v2",
        }
    }
}

/// The layout of one dog's row: its own features, the slots, then the global state if asked for.
///
/// There are [`MAX_CANDIDATES`] slots. A filled one holds 1 and then a sheep's features; an empty
/// one is all zeros. Filled slots come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RowShape {
    /// The numbers that describe the dog.
    pub dog: usize,
    /// The numbers in one slot, the leading 1 included.
    pub slot: usize,
    /// The numbers of global state, which only a critic may read.
    pub state: usize,
}

impl RowShape {
    /// The shape of rows made by `observation`.
    pub fn new(observation: &dyn Observation, with_state: bool) -> Self {
        Self {
            dog: observation.dog_features(),
            slot: 1 + observation.sheep_features(),
            state: if with_state { super::state::STATE_SIZE } else { 0 },
        }
    }

    /// The numbers in a row.
    pub fn width(self) -> usize {
        self.dog + MAX_CANDIDATES * self.slot + self.state
    }

    /// The name of each number in a row of `observation`, like `dog.to_gate` or `slot.3.ground.gate.x`.
    pub fn names(self, observation: &dyn Observation) -> Vec<String> {
        let [dog, sheep] = observation.feature_names();
        let of_slot = |slot| {
            ["filled"]
                .into_iter()
                .chain(sheep.iter().map(String::as_str))
                .map(move |name| format!("slot.{slot}.{name}"))
        };
        let state = super::state::names().take(self.state).map(|name| format!("state.{name}"));
        dog.iter()
            .map(|name| format!("dog.{name}"))
            .chain((0..MAX_CANDIDATES).flat_map(of_slot))
            .chain(state)
            .collect()
    }

    /// A row's dog features, filled slots and global state.
    pub fn split(self, row: &[f32]) -> [&[f32]; 3] {
        let (dog, rest) = row.split_at(self.dog);
        let (slots, state) = rest.split_at(MAX_CANDIDATES * self.slot);
        let filled = slots.chunks_exact(self.slot).take_while(|slot| slot[0] != 0.0).count();
        [dog, &slots[..filled * self.slot], state]
    }
}
