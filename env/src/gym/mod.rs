//! Everything that learning adds to the rules.

pub mod action;
pub mod candidates;
mod cloud;
pub mod frame;
#[allow(missing_docs, reason = "exported only through `internal`")]
pub mod game;
pub mod observation;
mod outline;
pub mod reward;
mod runner;
pub mod scene;
pub mod settings;
mod site;
pub mod spec;
pub mod state;
mod team;
mod tree;
pub mod vector;
pub mod viewpoint;
pub mod work;
