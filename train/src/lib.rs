//! Training a dog with PPO.
//!
//! [`Settings`] say what to train, and a [`Training`] does it, keeping a run folder that can be
//! resumed bit for bit on any number of threads or [`Ranks`].

mod bench;
mod budget;
mod config;
mod device;
mod memory;
mod mix;
mod outputs;
mod ppo;
mod ranks;
mod run;
mod sweep;
mod trainer;
mod training;
mod validation;

pub use config::Settings;
pub use device::Device;
pub use ranks::Ranks;
pub use run::metrics_file;
pub use sweep::Sweep;
pub use trainer::{Progress, Trained};
pub use training::Training;
pub use validation::Skill;

/// What the command line uses beyond the above. It is not part of the stable interface.
#[doc(hidden)]
pub mod internal {
    pub use crate::bench::Benchmark;
    pub use crate::outputs::{Outputs, is_same};
    pub use crate::run::live_file;
    pub use crate::sweep::listed_values;
}

const PROGRAM: &str = concat!("sheepdog ", env!("CARGO_PKG_VERSION"));
