//! Hand-written dogs to measure learned ones against. Their constants were tuned on generated layouts.

mod drive;
mod fetch;
mod patrol;
mod planner;
mod published;
mod random;
mod rescuer;
mod roster;
mod snowball;
mod strombom;
mod swarm;
mod sweep;
mod tree;

use anyhow::{Context, Result};
use drive::Reflex;
use sheepdog_env::World;

use crate::Player;

const PATROL: &str = "patrol";
const RESCUER: &str = "rescuer";

/// The hand-written dogs of the default world.
pub fn baselines() -> Vec<Player> {
    vec![
        Player::new("fetch", fetch::Fetch),
        Player::new("snowball", Reflex(snowball::decide)),
        Player::new("tree", Reflex(tree::decide)),
        Player::new("sweep", Reflex(sweep::decide)),
        Player::new("strombom", Reflex(strombom::decide)),
        Player::new("swarm", swarm::Swarm),
        Player::new("planner", planner::Planner),
        Player::new("random", random::Random),
    ]
}

/// The papers' controllers, each made for its paper's world.
pub fn published_baselines() -> Vec<Player> {
    vec![
        Player::new("strombom2014", published::Strombom2014),
        Player::new("lama2024", published::Lama2024),
    ]
}

/// The hand-written dogs that are made for other worlds than the default one.
pub fn specialists() -> Vec<Player> {
    published_baselines()
        .into_iter()
        .chain([
            Player::new(PATROL, Reflex(patrol::decide)),
            Player::new(RESCUER, Reflex(rescuer::decide)),
        ])
        .collect()
}

/// The hand-written dogs worth comparing with in `world`: its own baseline, the specialists that suit it, and those that play anywhere.
pub fn baselines_for(world: &World) -> Vec<Player> {
    let is_own = |name: &str| {
        name == world.study().baseline
            || (name == PATROL && !world.typical().dogs_see_all())
            || (name == RESCUER && world.typical().has_minds)
    };
    let own = specialists().into_iter().filter(|it| is_own(it.name()));
    // `random` is there to show how little the course's candidates do unaided, and always times out.
    own.chain(baselines().into_iter().filter(|it| world.is_course() || it.name() != "random"))
        .collect()
}

/// The hand-written dog called `name`.
pub fn baseline(name: &str) -> Option<Player> {
    baselines().into_iter().chain(specialists()).find(|player| player.name() == name)
}

/// The baseline that `world` names as the one to beat.
pub fn baseline_of(world: &World) -> Result<Player> {
    let name = &world.study().baseline;
    baseline(name).with_context(|| {
        format!(
            "`study.baseline` of the world {} is {name:?}, and there is no such baseline",
            world.name()
        )
    })
}
