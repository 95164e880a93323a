//! The defaults that follow from a world. They were tuned on generated games.

use sheepdog_env::internal::GoalRule;
use sheepdog_env::rules::{MAX_DOGS, MAX_SHEEP};
use sheepdog_env::{Configuration, Task, World};

/// A training game is cut off after this many steps.
const GAME_STEPS: u32 = 3_000;

/// Smaller, more frequent updates than the default's, since a new world usually gets a short run.
const ANY_WORLD: &str = "
steps = 4_000_000
env.rows = 256
reward = { own = 0.5, haste = 1 }
run.evaluation_trials = 18
[ppo]
rollout_ticks = 16
minibatch = 512
learning_rate = 0.005
entropy = 0.015
hold = 0.25
value_weight = 10
gamma = 0.98
lambda = 0.8
";
/// The flock's shape matters little, and its way to the goal much.
const CENTRE_GOAL: &str = "
ppo = { learning_rate = 0.003, gamma = 0.99, lambda = 0.9 }
reward = { tree = 0.1, area = 0, distance = 0.3, stray = 0, own = 0, haste = 0 }
";
/// Merged groups do not stay merged, every sheep costs the same, and the farthest should come first.
const RESTLESS_SHEEP: &str = "
ppo = { learning_rate = 0.004, gamma = 0.99, lambda = 0.9, entropy = 0.01 }
reward = { tree = 0.1, area = 0, distance = 0.05, square = 0.018, small_flock = 10000, own = 0.5, haste = 1 }
";
/// Dogs that see only part of the game need a reason to look for the rest.
const FLAWED_DOGS: &str = "
reward.search = 0.1
";
/// Restless sheep leave the goal unless some dogs stay.
const GUARDED_GOAL: &str = "
ppo = { gamma = 0.995, entropy = 0.002 }
reward = { tree = 0, square = 0.025, straggler = 0, haste = 0.3, tick = 0.3, searchers = 0.5 }
";
/// A game lasts as long as its last sheep, so the team's reward counts for more.
const MINDS: &str = "
ppo = { gamma = 0.99, lambda = 0.9 }
reward = { own = 0.25, straggler = 0.2, search = 0.08, rescue = 40, guide = 0.1 }
";

/// Pieces of config to lay over the defaults.
pub fn for_world(world: &World) -> Vec<String> {
    let (arena, quick) = (world.typical(), &world.study().quick);
    let is_restless = arena.has_restless_sheep();
    let mut pieces = Vec::new();
    if *quick != World::default().study().quick {
        let entries: Vec<_> = quick.iter().map(|&each| games_around(each, is_restless)).collect();
        pieces.push(format!("mix = [{}]", entries.join(", ")));
    }
    if world.is_course() {
        return pieces;
    }
    let max_ticks = world.max_ticks().min(GAME_STEPS * arena.action_repeat());
    pieces.push(format!(
        "env.max_ticks = {max_ticks}\nenv.observation = '{}'{ANY_WORLD}",
        world.observation()
    ));
    if arena.rules.goal.rule == GoalRule::Centre {
        pieces.push(CENTRE_GOAL.to_owned());
    } else if is_restless {
        pieces.push(RESTLESS_SHEEP.to_owned());
    }
    if arena.bodies.len() > 1 || !arena.dogs_see_all() {
        pieces.push(FLAWED_DOGS.to_owned());
    }
    if is_restless && arena.bodies[0].is_short_sighted() {
        pieces.push(GUARDED_GOAL.to_owned());
    }
    if arena.has_minds {
        pieces.push(MINDS.to_owned());
    }
    pieces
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
