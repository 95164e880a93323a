//! Herding games, and a gym around them.
//!
//! A [`World`] describes the ground, the goal, the sheep and the dogs. One game of it is a [`Field`]: build one, give it each dog's next position, and ask whether the goal
//! holds. It follows the rules bit for bit on every CPU.
//!
//! The gym is a [`VecEnv`]: many fields stepped in parallel, with one row per dog. What a dog sees
//! is an [`Observation`], what it does is an [`Action`], and what it earns is a [`Reward`].
//!
//! ```
//! use sheepdog_env::{Field, Point, Task};
//!
//! let dog = Point::new(51.5, 50.0);
//! let mut field = Field::new(Task::Basic, vec![dog], vec![Point::new(50.5, 50.0)])?;
//! field.step(&[dog])?;
//! assert!(field.is_solved());
//! # anyhow::Ok(())
//! ```

#[allow(missing_docs, reason = "exported only through `internal`")]
mod geometry;
mod gym;
#[doc(hidden)]
pub mod io;
#[allow(missing_docs, reason = "partly private")]
mod minds;
#[allow(missing_docs, reason = "partly exported only through `internal`")]
mod perception;
pub mod rules;
mod seed;
#[allow(missing_docs, reason = "exported only through `internal`")]
mod sheep;
#[allow(missing_docs, reason = "exported only through `internal`")]
mod world;

pub use gym::action::{Action, ActionKind};
pub use gym::candidates::{Candidate, MAX_CANDIDATES};
pub use gym::frame::Frame;
pub use gym::observation::{
    Observation, ObservationV1, ObservationV2, ObservationV3, ObservationV4, RowShape, View,
    built_in_observation,
};
pub use gym::reward::{Deeds, Reward, TreeReward};
pub use gym::scene::{Scale, Scene};
pub use gym::settings::{EnvConfig, Episode, Restart};
pub use gym::spec::FieldSpec;
pub use gym::state::{STATE_SIZE, global_state};
pub use gym::vector::{Snapshot, VecEnv};
pub use gym::viewpoint::Viewpoint;
pub use gym::work::Work;
pub use minds::{Message, Place};
pub use perception::{Belief, Sighting};
pub use rules::configuration::{Configuration, Task};
pub use rules::course::{run_to_spot, run_towards};
pub use rules::field::Field;
pub use rules::point::Point;
pub use seed::{Generator, Purpose, generator};
pub use world::{Study, World};

/// What the other sheepdog crates share. It is not part of the stable interface.
#[doc(hidden)]
pub mod internal {
    pub use crate::geometry::{Geometry, Leg, Shape, bounds_of};
    pub use crate::gym::game::Game;
    pub use crate::perception::{Beliefs, GOLDEN, Habit};
    pub use crate::sheep::{Herd, Model};
    pub use crate::world::{Arena, Body, Draft, GoalRule, Start};
}
