//! The one network that all dogs share.

pub mod batch;
pub mod distribution;
mod fused;
pub mod kernel;
pub mod model;
mod operations;
pub mod spec;
