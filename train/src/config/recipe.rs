//! The defaults that follow from a world, so that training in a new one needs no settings.

use anyhow::Result;
use sheepdog_env::{ActionKind, Configuration, MAX_DOGS, MAX_SHEEP, Task, TreeReward, World};
use toml::Table;

/// A training game is cut off after this many steps.
const GAME_STEPS: u32 = 3_000;

/// A piece of config with games like those of the world's study.
pub fn mix(world: &World) -> String {
    let (is_restless, quick) = (world.typical().has_restless_sheep(), &world.study().quick);
    if *quick == World::default().study().quick {
        return String::new();
    }
    let entries: Vec<_> = quick.iter().map(|&each| games_around(each, is_restless)).collect();
    format!("mix = [{}]", entries.join(", "))
}

/// Pieces of config to lay over the defaults.
pub fn for_world(world: &World) -> Result<Vec<String>> {
    let recipes: Table = include_str!("recipes.toml").parse()?;
    let own = world.recipes().filter_map(|name| recipes.get(name)).map(toml::to_string);
    let mut pieces = own.collect::<Result<Vec<_>, _>>()?;
    pieces.push(format!("[reward]\n{}", toml::to_string(&TreeReward::for_world(world))?));
    if !world.is_default() {
        let max_ticks = world.max_ticks().min(GAME_STEPS * world.typical().action_repeat());
        pieces.push(format!(
            "env = {{ max_ticks = {max_ticks}, observation = '{}' }}",
            world.observation()
        ));
    }
    Ok(pieces)
}

/// With no spot to run to, a dog must be drawn to the sheep, or its first clumsy pushes teach it to stay away.
pub fn for_action(action: ActionKind) -> Option<String> {
    (action == ActionKind::Velocity).then(|| "reward.approach = 0.1".to_owned())
}

/// An entry of the mix, with games like `configuration`.
///
/// Smaller flocks are far cheaper and teach as much, unless the sheep are restless: then the sheep for
/// each dog decide the game.
fn games_around(configuration: Configuration, is_restless: bool) -> String {
    let around = |count: usize, limit: usize| {
        format!("[{}, {}]", (2 * count).div_ceil(3), (count * 4 / 3).min(limit))
    };
    let (dogs, flock) = (around(configuration.dogs(), MAX_DOGS), configuration.sheep());
    let sheep = if is_restless {
        around(flock, MAX_SHEEP)
    } else {
        format!("[{}, {flock}]", flock.div_ceil(3))
    };
    let black = match configuration.task() {
        Task::Basic => String::new(),
        Task::Advanced { black } => {
            format!(", black = {}", around(black.max(1), configuration.sheep()))
        }
    };
    format!("{{ dogs = {dogs}, sheep = {sheep}{black} }}")
}
