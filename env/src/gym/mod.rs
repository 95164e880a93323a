//! What learning adds to a game: actions, and many games stepped together into one batch of rows.

pub mod game;
mod runner;
pub mod settings;
pub mod spec;
pub mod vector;
pub mod viewpoint;

pub use sheepdog_runtime::action;
