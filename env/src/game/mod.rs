//! One game in play: its state and its tick. Bodies, the objective and starts each have one file that knows of them.

pub mod body;
pub mod crew;
pub mod field;
pub mod knowledge;
pub mod minds;
pub mod moves;
mod nerve;
pub mod objective;
mod released;
mod saved;
mod start;
#[cfg(test)]
mod tests;
pub mod track;
mod trap;
pub mod walkers;

pub use sheepdog_runtime::habit;
