//! Everything that can be a dog.
//!
//! A hand-written program implements [`Dog`], a trained network is a [`LearnedDog`], and another
//! program is an [`OutsideDog`]. Each becomes a [`Player`], which fields a [`Team`] for each game.
//! The hand-written [`baselines`] are players.
//!
//! ```
//! use sheepdog_env::{Field, Point, Task, World};
//!
//! let mut field = Field::with_sheep(&World::default(), Task::Basic, 1, vec![Point::new(80.0, 20.0)], 0)?;
//! let fetch = sheepdog_agents::baseline("fetch").unwrap();
//! let mut team = fetch.team(0);
//! while !field.is_solved() {
//!     field.step(team.moves(&field)?)?;
//! }
//! assert!(field.tick() < 120);
//! # anyhow::Ok(())
//! ```

mod baselines;
mod briefed;
mod controllers;
mod dog;
#[cfg(feature = "learned")]
mod dog_file;
#[cfg(feature = "learned")]
mod export;
#[cfg(feature = "learned")]
mod learned;
#[cfg(feature = "learned")]
pub mod network;
mod observing;
mod outside;
mod player;
#[cfg(feature = "learned")]
mod released;
#[cfg(feature = "learned")]
mod search;
#[cfg(feature = "learned")]
pub mod tensor_file;

pub use baselines::{baseline, baseline_names, baseline_of, baselines};
pub use controllers::{Forfeit, Fouls, Unplayable};
pub use dog::{Dog, Intent};
#[cfg(feature = "learned")]
pub use dog_file::{Header, Origin};
#[cfg(feature = "learned")]
pub use export::Format;
#[cfg(feature = "learned")]
pub use learned::LearnedDog;
pub use observing::Turn;
pub use outside::{OutsideDog, Robots, serve, stop_outside_dogs};
pub use player::{Player, Team};
pub use sheepdog_runtime::frame::Frame as RobotFrame;
pub use sheepdog_runtime::learned::Play;
