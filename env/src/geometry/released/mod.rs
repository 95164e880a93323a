//! How released dogs move where all animals are points.

pub mod mover;
