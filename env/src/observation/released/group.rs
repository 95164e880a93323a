//! Groups of features. Each is a pair of structs that know the names of their numbers, so that a network's weights can be
//! matched by name, and an observation is only a list of groups.

use crate::observation::View;
use crate::survey::released::candidates::Candidate;

/// Some features of a dog and of each of its candidates.
#[derive(Clone, Copy)]
pub struct Group {
    pub names: fn() -> [Vec<String>; 2],
    pub sizes: [usize; 2],
    pub dog: fn(View<'_>, &mut [f32]),
    pub sheep: fn(View<'_>, &Candidate, &mut [f32]),
}

/// The [`Group`] of a file's `DogFeatures` and `SheepFeatures`, which its `dog` and `sheep` work out.
macro_rules! group {
    () => {
        super::group::Group {
            names: || {
                [
                    <DogFeatures as super::group::Named>::names(),
                    <SheepFeatures as super::group::Named>::names(),
                ]
            },
            sizes: [
                size_of::<DogFeatures>() / size_of::<f32>(),
                size_of::<SheepFeatures>() / size_of::<f32>(),
            ],
            dog: |view, out| out.copy_from_slice(bytemuck::cast_slice(&[dog(view)])),
            sheep: |view, it, out| out.copy_from_slice(bytemuck::cast_slice(&[sheep(view, it)])),
        }
    };
}
pub(super) use group;

pub use sheepdog_runtime::features;
pub use sheepdog_runtime::features::numbers::{Named, Offset, closeness, flag, log, many, squash};
