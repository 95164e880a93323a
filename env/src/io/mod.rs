//! Plumbing for users' files. It is here because all sheepdog crates need it, and all depend on this one.

mod layer;
mod output;
mod read;
mod source;
mod text;
pub mod tokens;
mod write;

pub use layer::{Fault, Given, Layer, Origins, Schema, require, typed};
pub use output::{Guard, Output, Outputs, is_same};
pub use read::{read_limited, read_text};
pub use source::{Source, assignment, joined, number};
pub use text::{fingerprint, nearest, printable, whole};
pub use write::{is_leftover, is_stream, write_atomically};
