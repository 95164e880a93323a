//! The defaults that follow from the length of a run.
//!
//! A short run needs many small updates and a near horizon, and a long one gains from the opposite.

use sheepdog_env::World;
use toml::Table;

use super::Config;

/// What a run that is given only `seconds` is sized for. It is fixed, so that no clock changes a config.
const STEPS_A_SECOND: f64 = 7e4;

/// Keys with their values for a short run and for a long one, which are the champion's. The default
/// run lies between.
const SIZES: [(&str, &str, [f64; 2]); 11] = [
    ("env", "rows", [112.0, 3072.0]),
    ("ppo", "rollout_ticks", [16.0, 32.0]),
    ("ppo", "minibatch", [512.0, 3072.0]),
    ("ppo", "learning_rate", [0.007, 0.002]),
    ("ppo", "gamma", [0.98, 0.996]),
    ("ppo", "lambda", [0.8, 0.94]),
    ("ppo", "clip", [0.12, 0.2]),
    ("ppo", "max_gradient_norm", [0.25, 1.0]),
    ("reward", "own", [0.55, 0.18]),
    ("reward", "haste", [2.0, 1.0]),
    ("run", "evaluation_trials", [10.0, 100.0]),
];
/// The dog-steps of those two runs.
const LENGTHS: [f64; 2] = [7e5, 1.4e8];

/// A run has this many evaluations, unless they would come more often than `LEAST_INTERVAL`.
const EVALUATIONS: u64 = 10;
const LEAST_INTERVAL: u64 = 250_000;

/// The dog-steps that a run is sized for.
pub fn nominal_steps(asked: &Config) -> u64 {
    if asked.steps > 0 { asked.steps } else { (asked.seconds * STEPS_A_SECOND) as u64 }
}

/// A piece of config to lay over `defaults`, for a run as long as `asked` of a dog that has trained for
/// `earlier_steps` already.
pub fn for_length(asked: &Config, world: &World, earlier_steps: u64, defaults: &Table) -> String {
    let steps = nominal_steps(asked);
    let mut lines =
        vec![format!("run.evaluate_every = {}", (steps / EVALUATIONS).max(LEAST_INTERVAL))];
    if !world.is_default() {
        return lines.join("\n");
    }
    let usual = defaults["steps"].as_integer().unwrap_or(1) as f64;
    let length = steps.saturating_add(earlier_steps) as f64;
    let side = usize::from(length > usual);
    let way = ((length / usual).ln() / (LENGTHS[side] / usual).ln()).min(1.0);
    for (table, key, ends) in SIZES {
        let between = |usual: f64| usual * (ends[side] / usual).powf(way);
        let default = &defaults[table][key];
        let value = match default.as_integer() {
            Some(usual) if key == "rows" => {
                between(usual as f64).round().max(least_rows(asked, usual))
            }
            Some(usual) => between(usual as f64).round(),
            None => (between(default.as_float().unwrap_or(1.0)) * 1e4).round() / 1e4,
        };
        lines.push(format!("{table}.{key} = {value}"));
    }
    lines.join("\n")
}

/// Enough for a field in each shard, as far as the `usual` rows are.
pub fn least_rows(config: &Config, usual: i64) -> f64 {
    let team = config.mix.iter().map(|entry| entry.games.dogs[0]).max().unwrap_or(1);
    (config.ppo.shards as f64 * team as f64).min(usual as f64)
}
