//! The one network that all dogs share. It is public for the trainer, which is a crate of its own.

pub(crate) mod batch;
mod categorical;
pub(crate) mod distribution;
mod fused;
pub mod kernel;
pub(crate) mod model;
mod plain;
pub(crate) mod spec;

pub use batch::Batch;
pub use distribution::Choice;
pub use model::{Encoding, Network, Prediction};
pub use spec::{Layer, NetworkSpec, Role, Sizes};
