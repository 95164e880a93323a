//! What a dog sees, as numbers. Dog files depend on every one, so a released list of groups never changes, nor do its groups.

mod flock;
pub mod group;
mod herding;
mod minds;
mod plain;
mod senses;
pub mod state;

use std::cell::OnceCell;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::group::Group;
use crate::game::field::Field;
use crate::survey::around::Around;
use crate::survey::candidates::{Candidate, Extras, MAX_CANDIDATES};
use crate::survey::plain::Company;
use crate::survey::scene::{Parts, Scene};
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
}

/// What is worked out for all of a dog's candidates at once, when a feature first needs it.
#[derive(Default)]
pub(crate) struct Found {
    around: OnceCell<Around>,
    company: OnceCell<[Company; MAX_CANDIDATES]>,
}

impl<'a> View<'a> {
    fn around(self) -> &'a Around {
        self.found
            .around
            .get_or_init(|| Around::of(self.field, self.scene, self.dog, self.candidates))
    }

    fn company(self) -> &'a [Company] {
        self.found.company.get_or_init(|| Company::of(self.field, self.scene, self.candidates))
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

/// A list of groups, whose numbers follow one another.
#[derive(Clone, Copy)]
struct Listed {
    name: &'static str,
    groups: &'static [Group],
    extras: Extras,
}

const GROUPS: [Group; 4] = [herding::FEATURES, flock::FEATURES, senses::FEATURES, minds::FEATURES];

/// One with the first `count` groups, each of which also brings a kind of candidate.
const fn first_groups(name: &'static str, count: usize) -> Listed {
    let extras = Extras { handy: count > 1, place: count > 2, requests: count > 3, plain: false };
    Listed { name, groups: GROUPS.split_at(count).0, extras }
}

const PLAIN: Listed = Listed {
    name: "plain",
    groups: &[plain::FEATURES],
    extras: Extras { handy: false, place: false, requests: false, plain: true },
};

/// Each can play in the worlds of those before it.
const BUILT_IN: [Listed; 5] = [
    first_groups("v1", 1),
    first_groups("v2", 2),
    PLAIN,
    first_groups("v3", 3),
    first_groups("v4", 4),
];

impl Observation for Listed {
    fn name(&self) -> &str {
        self.name
    }

    fn dog_features(&self) -> usize {
        self.groups.iter().map(|group| group.sizes[0]).sum()
    }

    fn sheep_features(&self) -> usize {
        self.groups.iter().map(|group| group.sizes[1]).sum()
    }

    fn feature_names(&self) -> [Vec<String>; 2] {
        [0, 1].map(|part| {
            self.groups.iter().flat_map(|group| (group.names)()[part].clone()).collect()
        })
    }

    fn extras(&self) -> Extras {
        self.extras
    }

    fn needs(&self) -> Parts {
        if self.extras.plain {
            Parts::NONE
        } else {
            Parts { tree: true, duties: true, ..Parts::NONE }
        }
    }

    fn describe_dog(&self, view: View<'_>, mut out: &mut [f32]) {
        for group in self.groups {
            (group.dog)(view, out.split_off_mut(..group.sizes[0]).unwrap_or_default());
        }
    }

    fn describe_sheep(&self, view: View<'_>, candidate: &Candidate, mut out: &mut [f32]) {
        for group in self.groups {
            (group.sheep)(view, candidate, out.split_off_mut(..group.sizes[1]).unwrap_or_default());
        }
    }
}

/// The released observation called `name`.
pub fn built_in_observation(name: &str) -> Option<Arc<dyn Observation>> {
    Some(Arc::new(BUILT_IN.into_iter().find(|observation| observation.name == name)?))
}

/// Orders the names of those by how demanding the worlds are that they serve.
pub fn observation_rank(name: &str) -> Option<usize> {
    BUILT_IN.iter().position(|observation| observation.name == name)
}

/// The names of those, for a message.
pub fn built_in_observations() -> String {
    BUILT_IN.map(|it| format!("{:?}", it.name)).join(", ")
}

impl World {
    /// The name of the earliest built-in observation that shows all that matters in this world.
    pub fn observation(&self) -> &'static str {
        match self.typical() {
            instance if instance.has_minds => "v4",
            instance if instance.is_physical() && instance.suits_plain() => "plain",
            instance if instance.has_flawed_dogs() => "v3",
            _ if self.is_default() => "v1",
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
