//! The defaults that follow from a world. They were tuned on generated games.

use sheepdog_env::internal::GoalRule;
use sheepdog_env::{Configuration, Task, World};

/// A training game is cut off after this many steps.
const GAME_STEPS: u32 = 3_000;
/// Sheep whose own steps are this part of a driven one's leave the goal again by themselves.
const RESTLESS: f64 = 0.5;

/// Smaller, more frequent updates than the default's, since a new world usually gets a short run.
const ANY_WORLD: &str = "
steps = 6_000_000
env.observation = 'v2'
env.rows = 640
ppo.learning_rate = 0.003
run.evaluate_every = 2_000_000
run.evaluation_trials = 18
";
/// The flock's shape matters little, and its way to the goal much.
const CENTRE_GOAL: &str =
    "reward = { tree = 0.1, area = 0, distance = 0.3, stray = 0, own = 0, haste = 0 }";
/// Merged groups do not stay merged, and the team's cost is mostly noise.
const RESTLESS_SHEEP: &str =
    "reward = { tree = 0.3, area = 0, distance = 0.5, small_flock = 10000, own = 0.7 }";

/// Pieces of config to lay over the defaults.
pub fn for_world(world: &World) -> Vec<String> {
    let (arena, quick) = (world.typical(), &world.study().quick);
    let mut pieces = Vec::new();
    if *quick != World::default().study().quick {
        let entries: Vec<_> = quick.iter().copied().map(games_around).collect();
        pieces.push(format!("mix = [{}]", entries.join(", ")));
    }
    if world.is_course() {
        return pieces;
    }
    let max_ticks = world.max_ticks().min(GAME_STEPS * arena.action_repeat());
    pieces.push(format!("{ANY_WORLD}env.max_ticks = {max_ticks}"));
    if arena.rules.goal.rule == GoalRule::Centre {
        pieces.push(CENTRE_GOAL.to_owned());
    } else if arena.model.restlessness() > RESTLESS * arena.model.speed() {
        pieces.push(RESTLESS_SHEEP.to_owned());
    }
    pieces
}

/// An entry of the mix, with games like `configuration`. Smaller flocks are far cheaper, and teach as much.
fn games_around(configuration: Configuration) -> String {
    let around = |count: usize, limit: usize| {
        format!("[{}, {}]", (2 * count).div_ceil(3), (count * 4 / 3).min(limit))
    };
    let dogs = around(configuration.dogs(), sheepdog_env::rules::MAX_DOGS);
    let sheep = format!("[{}, {}]", configuration.sheep().div_ceil(3), configuration.sheep());
    let black = match configuration.task() {
        Task::Basic => String::new(),
        Task::Advanced { black } => {
            format!(", black = {}", around(black.max(1), configuration.sheep()))
        }
    };
    format!("{{ dogs = {dogs}, sheep = {sheep}{black} }}")
}
