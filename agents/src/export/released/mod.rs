//! The export that only a released observation has.

pub mod java;
