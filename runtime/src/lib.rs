//! A herding dog as it runs on a robot, from sightings to wheels. It cannot see the simulator.
//!
//! ```text
//! detections ─▶ matcher ─▶ tracker, lore ─▶ survey ─▶ candidates, features ─▶ policy ─▶ pilot ─▶ wheels
//! ```
//!
//! Each part also reads the [`Briefing`](briefing::Briefing). A [`Pack`](pack::Pack) is the parts from the tracker to the pilot without the policy,
//! which is what training steps. [`Learned`](learned::Learned) adds the policy, and a [`Team`](team::Team) the matcher and the wheels.

pub mod action;
pub mod body;
pub mod briefing;
pub mod candidates;
pub mod features;
pub mod flight;
pub mod frame;
pub mod geometry;
pub mod habit;
pub mod learned;
pub mod lore;
pub mod matcher;
pub mod notes;
pub mod objective;
pub mod pack;
pub mod pilot;
pub mod policy;
pub mod report;
pub mod search;
pub mod stall;
#[expect(missing_docs, reason = "it is public only for the simulator, whose reward reads it")]
pub mod survey;
pub mod team;
pub mod tracker;
mod wheels;
