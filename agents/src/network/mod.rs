//! The one network that all dogs share.

pub mod batch;
pub mod distribution;
pub mod model;
pub mod spec;
