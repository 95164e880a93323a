//! Features as structs that know the names of their numbers, so that a network's weights can be matched by name.

use crate::geometry::point::Point;

/// Numbers that know their names.
pub trait Named {
    /// Adds the name of each number, given the `path` to the whole.
    fn add_names(path: &str, names: &mut Vec<String>);

    /// Those names.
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
#[macro_export]
macro_rules! features {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        struct $name { $($(#[$field_doc])* $field: $kind,)* }

        impl $crate::features::numbers::Named for $name {
            fn add_names(path: &str, names: &mut Vec<String>) {
                $(<$kind as $crate::features::numbers::Named>::add_names(format!("{path}.{}", stringify!($field)).trim_start_matches('.'), names);)*
            }
        }
    )*};
}

/// A squashed offset: (forward, sideways) in a sheep's frame, or (x, y) among a dog's features.
pub type Offset = [f32; 2];

/// Keeps an offset's direction, and maps its length from 0, `scale` and far to 0, 1 and 2.
#[inline]
pub fn squash(offset: Point, scale: f32) -> Offset {
    let (x, y) = (offset.x as f32, offset.y as f32);
    let factor = 2.0 / (scale + (x * x + y * y).sqrt());
    [x * factor, y * factor]
}

/// Maps 0, `scale` and far to 2, 1 and 0.
#[inline]
pub fn closeness(distance: f32, scale: f32) -> f32 {
    2.0 * scale / (scale + distance)
}

/// Maps 0, `scale` and very many to 0, 1 and 2.
#[inline]
pub fn many(amount: f32, scale: f32) -> f32 {
    2.0 * amount / (scale + amount)
}

/// Maps 0 to 0, and grows ever more slowly. `ln_1p` takes far longer for digits that no network needs.
#[inline]
pub fn log(amount: f32) -> f32 {
    (1.0 + amount).ln()
}

/// 1 if it is `on`, and else 0.
#[inline]
pub fn flag(on: bool) -> f32 {
    f32::from(u8::from(on))
}
