//! The observations `v1` to `v4` and `plain`. Dog files depend on every one of their numbers, so none ever changes.

mod flock;
mod group;
mod herding;
mod minds;
mod plain;
mod senses;

use std::cell::OnceCell;

use self::group::Group;
use super::{Observation, View};
use crate::survey::released::around::Around;
use crate::survey::released::candidates::{Candidate, Extras, MAX_CANDIDATES};
use crate::survey::released::plain::Company;
use crate::survey::scene::Parts;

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

/// A list of groups, whose numbers follow one another.
#[derive(Clone, Copy)]
pub struct Listed {
    name: &'static str,
    groups: &'static [Group],
    extras: Extras,
}

const GROUPS: [Group; 4] = [herding::FEATURES, flock::FEATURES, senses::FEATURES, minds::FEATURES];

/// One with the first `count` groups, each of which also brings a kind of candidate.
const fn first_groups(name: &'static str, count: usize) -> Listed {
    let extras = Extras {
        handy: count > 1,
        place: count > 2,
        requests: count > 3,
        plain: false,
        briefed: false,
    };
    Listed { name, groups: GROUPS.split_at(count).0, extras }
}

const PLAIN: Listed = Listed {
    name: "plain",
    groups: &[plain::FEATURES],
    extras: Extras { handy: false, place: false, requests: false, plain: true, briefed: false },
};

pub const ALL: [Listed; 5] = [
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
