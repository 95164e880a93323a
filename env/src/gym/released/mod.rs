//! The side of the gym of a dog with a released observation, or with one of a user's own that has their candidates.

pub mod viewpoint;
