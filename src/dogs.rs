//! What a `DOG` on the command line can be.

use std::path::Path;

use anyhow::{Result, ensure};
use sheepdog_agents::{LearnedDog, Play, Player, baseline, baselines};

pub const CHAMPION: &str = "champion";
/// Embedded here because a crate cannot package a file from outside its folder.
const CHAMPION_FILE: &[u8] = include_bytes!("../checkpoints/champion.safetensors");

/// A built-in name, a dog file or a run folder. Built-in names come first; `./fetch` is a path.
pub fn player(dog: &str, play: Play) -> Result<Player> {
    baseline(dog).map_or_else(|| learned(dog)?.player(dog, play), Ok)
}

pub fn learned(dog: &str) -> Result<LearnedDog> {
    if dog == CHAMPION {
        return LearnedDog::from_bytes(CHAMPION_FILE);
    }
    ensure!(
        baseline(dog).is_none(),
        "{dog} is hand-written and has no network; name {CHAMPION}, a dog file or a run folder"
    );
    ensure!(
        Path::new(dog).exists(),
        "there is no dog file or run folder {dog:?}; the built-in dogs are {}",
        built_in().join(", ")
    );
    LearnedDog::load(dog)
}

pub fn built_in() -> Vec<String> {
    [CHAMPION.to_owned()].into_iter().chain(baseline_names()).collect()
}

pub fn baseline_names() -> Vec<String> {
    baselines().iter().map(|player| player.name().to_owned()).collect()
}
