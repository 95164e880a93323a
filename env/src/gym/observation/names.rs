//! Structs of features that know the name of each of their numbers.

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

        impl super::names::Named for $name {
            fn add_names(path: &str, names: &mut Vec<String>) {
                $(<$kind as super::names::Named>::add_names(&crate::io::joined(path, stringify!($field)), names);)*
            }
        }
    )*};
}
pub(super) use features;
