//! `v5` as an [`Observation`]. The runtime works its rows out, and this only hands their parts to observations that build on it.

use sheepdog_runtime::features;

use super::{Candidate, Extras, Observation, View};
use crate::survey::scene::Parts;

/// The name of the observation that the runtime works out.
pub const V5: &str = "v5";

pub struct Briefed {
    pub with_minds: bool,
}

/// The numbers of the dog, and its slots.
fn parts(view: View<'_>, with_minds: bool) -> (&[f32], &[f32]) {
    let parts = view.row.split_at_checked(features::sizes(with_minds)[0]);
    parts.expect("an observation that builds on `v5` must return its `extras()`")
}

impl Observation for Briefed {
    fn name(&self) -> &str {
        V5
    }

    fn dog_features(&self) -> usize {
        features::sizes(self.with_minds)[0]
    }

    fn sheep_features(&self) -> usize {
        features::sizes(self.with_minds)[1]
    }

    fn feature_names(&self) -> [Vec<String>; 2] {
        features::names(self.with_minds)
    }

    fn extras(&self) -> Extras {
        Extras { briefed: true, requests: self.with_minds, ..Extras::default() }
    }

    fn needs(&self) -> Parts {
        Parts::NONE
    }

    fn describe_dog(&self, view: View<'_>, out: &mut [f32]) {
        out.copy_from_slice(parts(view, self.with_minds).0);
    }

    fn describe_sheep(&self, view: View<'_>, candidate: &Candidate, out: &mut [f32]) {
        let slots = parts(view, self.with_minds).1;
        out.copy_from_slice(&slots[candidate.slot * (1 + out.len()) + 1..][..out.len()]);
    }
}
