//! Proximal policy optimisation (Schulman et al., 2017), cut into shards.
//!
//! `learner` is the algorithm, top to bottom. It knows a network only through the traits in `policy`.

mod advantage;
mod learner;
mod loss;
mod muon;
mod optimizer;
mod policy;
mod shard;
mod store;
mod summary;
#[cfg(test)]
mod tests;

pub use learner::{Diverged, Learner, SavedShards};
pub use optimizer::Optimizer;
pub use summary::Iteration;
