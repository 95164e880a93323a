//! Everything that can be a dog.
//!
//! A hand-written program implements [`Dog`], a trained network is a [`LearnedDog`], and another
//! program is an [`OutsideDog`]. Each becomes a [`Player`], which fields a [`Team`] for each game.
//! The hand-written [`baselines`] are players.
//!
//! ```
//! use sheepdog_env::{Field, Point, Task};
//!
//! let mut field = Field::with_sheep(Task::Basic, 1, vec![Point::new(80.0, 20.0)])?;
//! let fetch = sheepdog_agents::baseline("fetch").unwrap();
//! let mut team = fetch.team(0);
//! while !field.is_solved() {
//!     field.step(team.moves(&field)?)?;
//! }
//! assert!(field.tick() < 120);
//! # anyhow::Ok(())
//! ```

mod baselines;
mod controllers;
mod dog;
#[allow(missing_docs, reason = "exported only through `internal`")]
#[cfg(feature = "learned")]
mod dog_file;
#[cfg(feature = "learned")]
mod export;
#[cfg(feature = "learned")]
mod learned;
#[allow(missing_docs, reason = "exported only through `internal`")]
#[cfg(feature = "learned")]
mod network;
mod observing;
#[allow(missing_docs, reason = "partly exported only through `internal`")]
mod outside;
#[cfg(feature = "learned")]
mod search;
#[cfg(feature = "learned")]
mod stall;
#[cfg(feature = "learned")]
mod tensor_file;

pub use baselines::{baseline, baseline_of, baselines, baselines_for, published_baselines};
pub use dog::{Dog, Intent, Player, Team};
#[cfg(feature = "learned")]
pub use learned::{LearnedDog, Play};
pub use observing::Turn;
pub use outside::OutsideDog;

/// What the other sheepdog crates share. It is not part of the stable interface.
#[doc(hidden)]
pub mod internal {
    pub use crate::baselines::specialists;
    pub use crate::dog::{Forfeit, Fouls, Unplayable};
    pub use crate::outside::{Tracked, View, serve, stop_outside_dogs};
    #[cfg(feature = "learned")]
    pub use crate::{
        dog_file::{Header, Origin},
        network::batch::Batch,
        network::distribution::Choice,
        network::kernel,
        network::model::{Assessment, Network},
        network::spec::{Layer, NetworkSpec, Role, Sizes},
        tensor_file::{floats, is_one_key_file, one_key_file, read_one_key_file},
    };
}
