//! The recipe as pieces of config, so that training in a new world needs no settings.

use anyhow::Result;
use sheepdog_env::{ActionKind, Configuration, MAX_DOGS, Recipe, Task, World};
use toml::Value;

use super::{Config, MixEntry};
use crate::mix;

/// What a run that is given only `seconds` is sized for. It is fixed, so that no clock changes a config.
const STEPS_A_SECOND: f64 = 7e4;
/// A run has this many evaluations, unless they would come more often than `LEAST_INTERVAL`.
const EVALUATIONS: u64 = 10;
const LEAST_INTERVAL: u64 = 400_000;
/// The dogs and the sheep that the largest game of a short run keeps in any case.
const KEPT: [f64; 2] = [3.0, 20.0];

/// A line of config, and where it came from.
pub type Piece = (String, String);

/// Games like those of the world's study. The default study's are in `default.toml`.
pub fn mix(world: &World) -> Vec<Piece> {
    let quick = &world.study().quick;
    if *quick == World::default().study().quick {
        return Vec::new();
    }
    let entries: Vec<_> = quick.iter().copied().map(games_around).collect();
    vec![(format!("mix = [{}]", entries.join(", ")), "the world's `study.quick`".to_owned())]
}

/// Smaller flocks are far cheaper, and teach nearly as much.
fn games_around(configuration: Configuration) -> String {
    let around = |count: usize, limit: usize| {
        format!("[{}, {}]", (2 * count).div_ceil(3), (count * 4 / 3).min(limit))
    };
    let (dogs, flock) = (around(configuration.dogs(), MAX_DOGS), configuration.sheep());
    let black = match configuration.task() {
        Task::Basic => String::new(),
        Task::Advanced { black } => format!(", black = {}", around(black.max(1), flock)),
    };
    format!("{{ dogs = {dogs}, sheep = [{}, {flock}]{black} }}", (2 * flock).div_ceil(5))
}

/// The steps of a run in `world` that is given no length.
pub fn steps(world: &World) -> Vec<Piece> {
    let settings = Recipe::new(&[world]).settings().into_iter().filter(|it| it.key == "steps");
    settings
        .map(|it| (format!("steps = {}", it.value), format!("the recipe: {}", it.origin)))
        .collect()
}

/// The rest, for the run that is `asked` for, of a dog that has trained for `earlier_steps`. A mix other than `usual_mix` is left alone.
pub fn rest(asked: &Config, usual_mix: &[MixEntry], earlier_steps: u64) -> Result<Vec<Piece>> {
    let steps = if asked.steps > 0 { asked.steps } else { (asked.seconds * STEPS_A_SECOND) as u64 };
    // Each world of a family adapts the reward for itself.
    let worlds = if asked.family.is_some() { Vec::new() } else { asked.worlds()? };
    let recipe = Recipe::new(&Vec::from_iter(&worlds)).with_length(steps, earlier_steps);
    let interval = (steps / EVALUATIONS).max(LEAST_INTERVAL);
    let mut pieces = vec![(
        format!("run.evaluate_every = {interval}"),
        format!("a tenth of the run, or {LEAST_INTERVAL}"),
    )];
    let mut shrinking = Vec::new();
    for it in recipe.with_raw_velocities(asked.env.action == ActionKind::Velocity).settings() {
        let (value, limit) = match it.key {
            "steps" => continue,
            "mix.dogs" | "mix.sheep" => {
                shrinking.push(it.value);
                continue;
            }
            "env.rows" => (it.value.max(least_rows(asked)), "a field for each shard"),
            "env.max_ticks" => {
                (it.value.min(asked.world.max_ticks().into()), "the world's `max_ticks`")
            }
            _ => (it.value, ""),
        };
        let text = if it.key == "network.head" {
            format!("[{value}, {value}]")
        } else {
            value.to_string()
        };
        pieces.push((
            format!("{} = {text}", it.key),
            if value == it.value { format!("the recipe: {}", it.origin) } else { limit.to_owned() },
        ));
    }
    // Smaller games must not hide that the usual ones cannot be played.
    let is_playable = |MixEntry { games, .. }: &MixEntry| {
        mix::field(&asked.world, games, games.dogs[0]).and_then(|it| it.check_unsolved()).is_ok()
    };
    if shrinking != [1.0; 2] && asked.mix == usual_mix && usual_mix.iter().all(is_playable) {
        let origin = format!(
            "the usual mix, with {} of its dogs and {} of its sheep for a short run",
            shrinking[0], shrinking[1]
        );
        pieces
            .push((format!("mix = {}", Value::try_from(smaller(usual_mix, &shrinking))?), origin));
    }
    Ok(pieces)
}

fn least_rows(config: &Config) -> f64 {
    let team = config.mix.iter().map(|entry| entry.games.dogs[0]).max().unwrap_or(1);
    config.ppo.shards as f64 * team as f64
}

fn smaller(mix: &[MixEntry], factors: &[f64]) -> Vec<MixEntry> {
    let factor = |at: usize, most: fn(&MixEntry) -> usize| {
        factors[at].max(KEPT[at] / mix.iter().map(most).max().unwrap_or(1) as f64).min(1.0)
    };
    let (of_dogs, of_sheep) = (factor(0, |it| it.games.dogs[1]), factor(1, |it| it.games.sheep[1]));
    let times = |range: &mut [usize; 2], factor: f64| {
        *range = range.map(|it| ((it as f64 * factor).round() as usize).max(1))
    };
    let mut mix = mix.to_vec();
    for MixEntry { games, .. } in &mut mix {
        times(&mut games.dogs, of_dogs);
        times(&mut games.sheep, of_sheep);
        times(&mut games.black, of_sheep);
    }
    mix
}
