//! Proximal policy optimisation (Schulman et al., 2017), cut into shards.

mod advantage;
mod learner;
mod loss;
mod optimizer;
mod shard;
#[cfg(test)]
mod tests;

pub use learner::{Diverged, Iteration, Learner, SavedShards};
pub use optimizer::Optimizer;
