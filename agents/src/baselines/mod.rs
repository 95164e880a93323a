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

/// A hand-written dog, and whether it is worth comparing with in a world that does not name it.
type Entry = (Player, fn(&World) -> bool);

fn all() -> Vec<Entry> {
    vec![
        (Player::new("strombom2014", published::Strombom2014), |_| false),
        (Player::new("lama2024", published::Lama2024), |_| false),
        (
            Player::from_function("kubo2022", |field, dog| Ok(published::kubo2022(field, dog))),
            |_| false,
        ),
        (
            Player::from_function("farthest", |field, dog| Ok(published::farthest(field, dog))),
            |world| world.study().baseline == "kubo2022",
        ),
        (Player::new("patrol", Reflex(patrol::decide)), |world| !world.typical().dogs_see_all()),
        (Player::new("rescuer", Reflex(rescuer::decide)), |world| world.typical().has_minds),
        (Player::new("fetch", fetch::Fetch), |_| true),
        (Player::new("snowball", Reflex(snowball::decide)), |_| true),
        (Player::new("tree", Reflex(tree::decide)), |_| true),
        (Player::new("sweep", Reflex(sweep::decide)), |_| true),
        (Player::new("strombom", Reflex(strombom::decide)), |_| true),
        (Player::new("swarm", swarm::Swarm), |_| true),
        (Player::new("planner", planner::Planner), |_| true),
        // It shows how little the candidates do unaided, and always times out.
        (Player::new("random", random::Random), World::is_default),
    ]
}

/// The hand-written dogs worth comparing with in `world`: its own baseline, those made for such worlds, and those that play anywhere.
pub fn baselines(world: &World) -> Vec<Player> {
    let suits = |(player, suits): &Entry| suits(world) || player.name() == world.study().baseline;
    all().into_iter().filter(suits).map(|(player, _)| player).collect()
}

/// The names of all hand-written dogs.
pub fn baseline_names() -> impl Iterator<Item = String> {
    all().into_iter().map(|(player, _)| player.name().to_owned())
}

/// The hand-written dog called `name`.
pub fn baseline(name: &str) -> Option<Player> {
    all().into_iter().map(|(player, _)| player).find(|player| player.name() == name)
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
