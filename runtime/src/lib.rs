//! A herding dog as it runs on a robot, from sightings to wheels. It cannot see the simulator.

pub mod action;
pub mod body;
pub mod flight;
pub mod geometry;
pub mod habit;
pub mod objective;
pub mod pilot;
pub mod search;
#[expect(missing_docs, reason = "it is public only for the simulator, whose reward reads it")]
pub mod survey;
