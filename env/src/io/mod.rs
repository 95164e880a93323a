//! Plumbing for users' files, which all sheepdog crates share.

mod read;
mod source;
mod text;
#[allow(missing_docs, reason = "shared only with the other sheepdog crates")]
pub mod tokens;
mod write;

pub use read::{read_limited, read_text};
pub use source::{Source, assignment, joined, number};
pub use text::{fingerprint, nearest, printable, whole};
pub use write::{check_writable, is_leftover, is_stream, write_atomically};
