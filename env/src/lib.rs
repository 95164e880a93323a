//! Herding games, and a gym around them.
//!
//! A [`World`] describes the ground, the goal, the sheep and the dogs. One game of it is a [`Field`]: build one, give it each dog's next position, and ask whether the goal
//! holds. It follows the rules bit for bit on every CPU.
//!
//! The gym is a [`VecEnv`]: many fields stepped in parallel, with one row per dog. What a dog sees
//! is an [`Observation`], what it does is an [`Action`], and what it earns is a [`Reward`].
//!
//! ```
//! use sheepdog_env::{Field, Point, Task, World};
//!
//! let dog = Point::new(51.5, 50.0);
//! let mut field = Field::new(&World::default(), Task::Basic, vec![dog], vec![Point::new(50.5, 50.0)], 0)?;
//! field.step(&[dog])?;
//! assert!(field.is_solved());
//! # anyhow::Ok(())
//! ```

// Each of these uses only those after it.
mod gym;

mod observation;

mod reward;

mod recipe;

mod survey;

mod perception;

mod family;
mod game;

mod world;

mod minds;
mod sheep;

mod geometry;
pub mod io;
mod seed;

pub use family::Family;
pub use game::field::Field;
pub use game::habit::Habit;
pub use game::minds::Deeds;
pub use geometry::barriers::Barriers;
pub use geometry::earth::Anchor;
pub use geometry::edges::Edge;
pub use geometry::fence::Fence;
pub use geometry::goal::Goal;
pub use geometry::map::{Map, Way};
pub use geometry::point::Point;
pub use geometry::polygon::Polygon;
pub use geometry::route::Leg;
pub use geometry::shape::{Shape, bounds_of};
pub use geometry::{Chart, Geometry};
pub use gym::action::{Action, ActionKind, MAX_CANDIDATES};
pub use gym::dogs::Dogs;
pub use gym::game::Game;
pub use gym::released::viewpoint::Viewpoint;
pub use gym::settings::{EnvConfig, Episode, Restart};
pub use gym::spec::FieldSpec;
pub use gym::vector::{Snapshot, VecEnv};
pub use minds::message::{Message, Place};
pub use minds::{MindRules, Setting};
pub use observation::state::{STATE_SIZE, global_state};
pub use observation::{
    Candidate, Extras, Observation, RowShape, V5, View, built_in_observation,
    built_in_observations, observation_for,
};
pub use perception::belief::Belief;
pub use perception::sighting::Sighting;
pub use perception::{Beliefs, Seen};
pub use recipe::{Recipe, Setting as RecipeSetting};
pub use reward::{Reward, TreeReward};
pub use seed::{Generator, Purpose, generator};
pub use sheep::forces::Forces;
pub use sheep::{Herd, MAX_SHEEP, SheepModel};
pub use sheepdog_runtime::search::GOLDEN;
pub use survey::frame::Frame;
pub use survey::scene::{Parts, Scale, Scene};
pub use survey::work::Work;
pub use world::body::Body;
pub use world::configuration::{Configuration, MAX_DOGS, Task};
pub use world::draft::Draft;
pub use world::instance::Instance;
pub use world::keys::register_sheep;
pub use world::rules::{GoalRule, MAX_FENCES, MAX_OBSTACLES, Rules, Start};
pub use world::{Study, World};
