//! Groups of features. Each is a pair of structs that know the names of their numbers, so that a network's weights can be
//! matched by name, and an observation is only a list of groups.

use super::View;
use crate::geometry::point::Point;
use crate::survey::candidates::Candidate;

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

pub trait Named {
    /// Adds the name of each number, given the `path` to the whole.
    fn add_names(path: &str, names: &mut Vec<String>);

    fn names() -> Vec<String> {
        let mut names = Vec::new();
        Self::add_names("", &mut names);
        names
    }
}

impl Named for f32 {
    fn add_names(path: &str, names: &mut Vec<String>) {
        names.push(path.to_owned());
    }
}

impl Named for [f32; 2] {
    fn add_names(path: &str, names: &mut Vec<String>) {
        names.extend(["x", "y"].map(|axis| format!("{path}.{axis}")));
    }
}

/// Declares structs that can be cast to numbers, and names those after their fields.
macro_rules! features {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        struct $name { $($(#[$field_doc])* $field: $kind,)* }

        impl super::group::Named for $name {
            fn add_names(path: &str, names: &mut Vec<String>) {
                $(<$kind as super::group::Named>::add_names(&crate::io::joined(path, stringify!($field)), names);)*
            }
        }
    )*};
}
pub(super) use features;

/// A squashed offset: (forward, sideways) in a sheep's frame, or (x, y) among a dog's features.
pub type Offset = [f32; 2];

/// Keeps an offset's direction, and maps its length from 0, `scale` and far to 0, 1 and 2.
pub fn squash(offset: Point, scale: f32) -> Offset {
    let (x, y) = (offset.x as f32, offset.y as f32);
    let factor = 2.0 / (scale + (x * x + y * y).sqrt());
    [x * factor, y * factor]
}

/// Maps 0, `scale` and far to 2, 1 and 0.
pub fn closeness(distance: f32, scale: f32) -> f32 {
    2.0 * scale / (scale + distance)
}

/// Maps 0, `scale` and very many to 0, 1 and 2.
pub fn many(amount: f32, scale: f32) -> f32 {
    2.0 * amount / (scale + amount)
}

/// Maps 0 to 0, and grows ever more slowly. `ln_1p` takes far longer for digits that no network needs.
pub fn log(amount: f32) -> f32 {
    (1.0 + amount).ln()
}

pub fn flag(on: bool) -> f32 {
    f32::from(u8::from(on))
}
