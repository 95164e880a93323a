//! What a dog sees, as numbers.

mod briefed;
pub mod released;
pub mod state;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sheepdog_runtime::action::MAX_CANDIDATES;

use self::briefed::Briefed;
pub use self::briefed::V5;
use self::released::Found;
use crate::game::field::Field;
pub use crate::survey::released::candidates::{Candidate, Extras};
use crate::survey::scene::{Parts, Scale, Scene};
use crate::world::World;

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
    pub(crate) found: &'a Found,
    /// Its row of `v5`, if those are its candidates.
    pub(crate) row: &'a [f32],
}

impl View<'_> {
    /// Writes the dog's features and slots, as [`RowShape`] lays them out.
    pub(crate) fn describe(self, observation: &dyn Observation, row: &mut [f32]) {
        let shape = RowShape::new(observation, false);
        let (features, slots) = row[..shape.width()].split_at_mut(shape.dog);
        observation.describe_dog(self, features);
        let (filled, empty) = slots.split_at_mut(self.candidates.len() * shape.slot);
        for (candidate, slot) in self.candidates.iter().zip(filled.chunks_exact_mut(shape.slot)) {
            slot[0] = 1.0;
            observation.describe_sheep(self, candidate, &mut slot[1..]);
        }
        empty.fill(0.0);
    }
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

    /// The candidates that it asks for beyond those of `v1`.
    fn extras(&self) -> Extras {
        Extras::default()
    }

    /// The parts of a survey that it and its candidates read.
    fn needs(&self) -> Parts {
        Parts::ALL
    }

    /// Writes all of `out`, which has [`dog_features`](Self::dog_features) numbers.
    fn describe_dog(&self, view: View<'_>, out: &mut [f32]);

    /// Writes all of `out`, which has [`sheep_features`](Self::sheep_features) numbers.
    fn describe_sheep(&self, view: View<'_>, candidate: &Candidate, out: &mut [f32]);
}

/// The built-in observation called `name`. `v5` is as it is among sheep without minds.
pub fn built_in_observation(name: &str) -> Option<Arc<dyn Observation>> {
    observation_for(name, false)
}

/// The same, with what `v5` adds if the sheep are `with_minds`.
pub fn observation_for(name: &str, with_minds: bool) -> Option<Arc<dyn Observation>> {
    if name == V5 {
        return Some(Arc::new(Briefed { with_minds }));
    }
    Some(Arc::new(released::ALL.into_iter().find(|it| it.name() == name)?))
}

/// The names of those, for a message.
pub fn built_in_observations() -> String {
    released::ALL.iter().fold(format!("{V5:?}"), |all, it| format!("{all}, {:?}", it.name()))
}

impl World {
    /// The name of the observation that dogs train on.
    pub fn observation(&self) -> &'static str {
        V5
    }
}

impl Scale {
    /// As a dog with that `observation` has it.
    pub fn for_observation(mut self, observation: &dyn Observation) -> Self {
        self.is_briefed = observation.extras().briefed;
        self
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
            state: if with_state { state::STATE_SIZE } else { 0 },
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
        let state = state::names().take(self.state).map(|name| format!("state.{name}"));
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
