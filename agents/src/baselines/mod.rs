//! Hand-written dogs to measure learned ones against. Their constants were tuned on generated layouts.

mod drive;
mod fetch;
mod planner;
mod random;
mod roster;
mod snowball;
mod strombom;
mod swarm;
mod sweep;
mod tree;

use drive::Reflex;

use crate::Player;

/// Every hand-written dog.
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

/// The hand-written dog called `name`.
pub fn baseline(name: &str) -> Option<Player> {
    baselines().into_iter().find(|player| player.name() == name)
}
