//! The defaults of a run of a few seconds from random weights, which were tuned on the clock.
//!
//! Such a run is held back by noise in its advantages. Small teams have less of that, small flocks are cheaper, and both teach
//! what large ones need.

use anyhow::{Context, Result};
use sheepdog_env::World;
use toml::{Table, Value};

use super::length::{least_rows, nominal_steps};
use super::{Config, MixEntry};
use crate::mix;

/// A run is short below the first of these dog-steps, and wholly so from the second.
const SHORT: [f64; 2] = [2e6, 3.5e5];
/// Below this many dog-steps, a smaller network learns more in the same time.
const SMALL_NETWORK: u64 = 1_000_000;

/// What a key is in a wholly short run.
#[derive(Clone, Copy)]
enum Change {
    To(f64),
    Times(f64),
    Plus(f64),
}

struct Recipe {
    changes: &'static [(&'static str, &'static str, Change)],
    /// The factor on the size of teams.
    dogs: f64,
}

const ANY_WORLD: [(&str, &str, Change); 6] = [
    ("env", "rows", Change::To(128.0)),
    ("ppo", "learning_rate", Change::To(0.008)),
    ("ppo", "clip", Change::To(0.15)),
    ("ppo", "value_weight", Change::To(12.0)),
    ("reward", "scale", Change::Times(4.0)),
    ("run", "evaluation_trials", Change::To(3.0)),
];
/// Where dogs merge sheep into groups.
const MERGING: Recipe = Recipe {
    changes: &[
        ("ppo", "hold", Change::To(0.7)),
        ("ppo", "lambda", Change::Times(1.04)),
        ("reward", "own", Change::Times(0.6)),
        ("reward", "haste", Change::Times(2.2)),
        ("reward", "distance", Change::Times(0.5)),
    ],
    dogs: 0.35,
};
/// Where groups do not last, or do not matter. Whole teams are needed there.
const SCATTERING: Recipe = Recipe {
    changes: &[("ppo", "hold", Change::To(0.5)), ("reward", "own", Change::Times(0.6))],
    dogs: 1.0,
};
/// Where sheep are fetched one by one, a dog needs most help not to go timid.
const FETCHING: Recipe = Recipe {
    changes: &[
        ("ppo", "hold", Change::To(0.5)),
        ("reward", "own", Change::Times(1.6)),
        ("reward", "approach", Change::Plus(0.1)),
    ],
    dogs: 1.0,
};
/// The factor on the size of flocks.
const SHEEP: f64 = 0.5;
/// The dogs and the sheep that the largest game keeps in any case.
const KEPT: [f64; 2] = [3.0, 20.0];

/// A piece of config to lay over those that gave `asked`. A mix other than `usual_mix` is left alone.
pub fn for_short_run(asked: &Config, usual_mix: &[MixEntry], world: &World) -> Result<String> {
    let steps = nominal_steps(asked);
    let way = ((steps as f64 / SHORT[0]).ln() / (SHORT[1] / SHORT[0]).ln()).clamp(0.0, 1.0);
    if way == 0.0 {
        return Ok(String::new());
    }
    let (usual, mut lines) = (Table::try_from(asked)?, Vec::new());
    let is = |wanted: &str| world.recipes().any(|name| name == wanted);
    let recipe = match is("lone_sheep") {
        true => FETCHING,
        false if is("centre_goal") || is("restless_sheep") => SCATTERING,
        false => MERGING,
    };
    for &(table, key, change) in ANY_WORLD.iter().chain(recipe.changes) {
        let usual = &usual[table][key];
        let number = usual
            .as_float()
            .or(usual.as_integer().map(|it| it as f64))
            .context("it is a number")?;
        let value = match change {
            Change::To(short) => number.powf(1.0 - way) * short.powf(way),
            Change::Times(factor) => number * factor.powf(way),
            Change::Plus(amount) => number + amount * way,
        };
        lines.push(match key {
            "rows" => format!("env.rows = {}", value.round().max(least_rows(asked, number as i64))),
            _ if usual.is_integer() => format!("{table}.{key} = {value:.0}"),
            _ => format!("{table}.{key} = {value:.4}"),
        });
    }
    // Smaller games must not hide that the usual ones cannot be played.
    let is_playable = |MixEntry { games, .. }: &MixEntry| {
        mix::field(&asked.world, games, games.dogs[0]).and_then(|it| it.check_unsolved()).is_ok()
    };
    if asked.mix == usual_mix && usual_mix.iter().all(is_playable) {
        lines.push(format!(
            "mix = {}",
            Value::try_from(smaller(usual_mix, [recipe.dogs, SHEEP].map(|it| it.powf(way))))?
        ));
    }
    if steps < SMALL_NETWORK {
        lines.push("network = { sheep = [32], context = 32, head = [48], critic = [32] }".into());
    }
    if steps < SMALL_NETWORK && asked.steps == 0 {
        // The last dog is all but always the best, and a few games could not tell otherwise.
        lines.push(format!("run.evaluate_every = {}", 10 * SMALL_NETWORK));
    }
    Ok(lines.join("\n"))
}

fn smaller(mix: &[MixEntry], factors: [f64; 2]) -> Vec<MixEntry> {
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
