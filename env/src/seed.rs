//! Independent random streams from one seed, so that results do not depend on the order in which threads work.

use rand::SeedableRng;

/// The random generator used throughout. It is the same on every platform and can be saved.
pub type Generator = rand_pcg::Pcg64Mcg;

/// What a stream is for. Streams of different purposes never meet, whatever their seeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// Layouts that a dog trains on.
    Training = 1,
    /// Layouts on which a run picks its best dog.
    Validation = 2,
    /// Layouts that results are reported on.
    Evaluation = 3,
    /// A network's first weights.
    Weights = 4,
    /// A trainer's sampled actions and minibatches.
    Exploration = 5,
    /// A dog's own choices in a trial.
    Play = 6,
    /// Simulations that check statistics.
    Statistics = 7,
    /// The values that a world's ranges take in one game.
    World = 8,
    /// The sheep's random steps in one game.
    Noise = 9,
    /// The errors in what a dog sees.
    Sensing = 10,
    /// The sheep's temperaments, and which of them are buried.
    Minds = 11,
    /// The moves and the noise that a search tries.
    Search = 12,
    /// How bold each sheep is.
    Nerves = 13,
    /// Where people walk.
    Walkers = 14,
    /// A world of a family.
    Family = 15,
}

/// The stream for `purpose` and `path` (a field's number, say) under `seed`.
///
/// The parts are hashed rather than added, so seed 0's second field is not seed 1's first.
pub fn generator(seed: u64, purpose: Purpose, path: &[u64]) -> Generator {
    let start = scramble(scramble(seed) ^ purpose as u64);
    Generator::seed_from_u64(path.iter().fold(start, |hash, part| scramble(hash ^ part)))
}

/// One step of SplitMix64 (Steele, Lea and Flood, 2014).
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
