//! What learning adds to a game: actions, and many games stepped together into one batch of rows.

pub mod dogs;
pub mod game;
pub mod released;
mod runner;
pub mod settings;
pub mod spec;
pub mod vector;

pub use sheepdog_runtime::action;
