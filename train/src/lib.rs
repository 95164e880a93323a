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
mod tour;
mod trainer;
mod training;
mod validation;

pub use bench::Benchmark;
pub use config::Settings;
pub use device::Device;
pub use outputs::outputs;
pub use ranks::Ranks;
pub use run::{baseline_of_run, live_file, metrics_file};
pub use sweep::{Sweep, listed_values};
pub use trainer::{Progress, Trained};
pub use training::Training;
pub use validation::Skill;

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct Manual;

const PROGRAM: &str = concat!("sheepdog ", env!("CARGO_PKG_VERSION"));
