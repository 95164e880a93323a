//! What all dogs would work out alike about a field. Observations and rewards both need it, so it is worked out once a step.

pub mod around;
pub mod candidates;
pub mod cloud;
pub mod frame;
mod outline;
pub mod plain;
pub mod scene;
pub mod site;
mod team;
mod tree;
pub mod work;
