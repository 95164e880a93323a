//! The limits on every setting, so that a mistake is named before any work is done.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use sheepdog_env::io::{Fault, require};
use sheepdog_env::{MAX_DOGS, MAX_SHEEP, built_in_observation, built_in_observations};

use super::layer::MAX_ENTRIES;
use super::{Config, Games};

const MAX_STEPS: u64 = 1_000_000_000_000_000;
const MAX_ROWS: usize = 100_000_000;

type Checked = Result<(), Fault>;

pub fn check(config: &Config) -> Checked {
    within("steps", config.steps, 0..=MAX_STEPS)?;
    within("seconds", config.seconds, 0.0..=1e9)?;
    let has_end = config.steps > 0 || config.seconds > 0.0;
    require("steps", has_end, "must be at least 1, unless `seconds` is set")?;
    within("env.rows", config.env.rows, 1..=MAX_ROWS)?;
    within("env.max_ticks", config.env.max_ticks, 1..=1_000_000)?;
    let is_known = built_in_observation(&config.env.observation).is_some();
    require("env.observation", is_known, &format!("must be one of {}", built_in_observations()))?;
    let is_near = (1e-3..=1e3).contains(&config.scale().unit_factor);
    require(
        "env.unit",
        config.env.unit >= 0.0 && is_near,
        "must be 0, or within 1,000 times the world's own",
    )?;
    within("env.action_repeat", config.env.action_repeat, 0..=1_000)?;
    mix_and_curriculum(config)?;
    reward(config)?;
    if let Some((part, reason)) = config.network.sizes().fault() {
        return Err(Fault { key: format!("network.{part}"), reason });
    }
    ppo(config)?;
    within("run.evaluate_every", config.run.evaluate_every, 1..=MAX_STEPS)?;
    within("run.evaluation_trials", config.run.evaluation_trials, 1..=2_000)?;
    within("run.checkpoint_every", config.run.checkpoint_every, 1..=MAX_STEPS)?;
    within("run.keep_checkpoints", config.run.keep_checkpoints, 0..=100_000)
}

fn mix_and_curriculum(config: &Config) -> Checked {
    let is_alone = config.family.is_none()
        || (config.curriculum.is_empty() && config.world == Default::default());
    require(
        "family",
        is_alone,
        "draws its own worlds and sizes; leave out `world` and `curriculum`",
    )?;
    let too_many = format!("may have at most {MAX_ENTRIES} entries");
    require("mix", !config.mix.is_empty(), "needs at least one entry")?;
    require("mix", config.mix.len() <= MAX_ENTRIES, &too_many)?;
    require("curriculum", config.curriculum.len() <= MAX_ENTRIES, &too_many)?;
    for (index, entry) in config.mix.iter().enumerate() {
        within(&format!("mix.{index}.share"), entry.share, 1e-6..=1e6)?;
        games(config, &format!("mix.{index}"), &entry.games)?;
    }
    for (index, stage) in config.curriculum.iter().enumerate() {
        let key = format!("curriculum.{index}");
        let printable = !stage.name.is_empty() && !stage.name.contains(char::is_control);
        require(&format!("{key}.name"), printable, "must be given, on one line")?;
        games(config, &key, &stage.games)?;
        within(&format!("{key}.until_steps"), stage.until_steps, 0..=MAX_STEPS)?;
        within(&format!("{key}.until_ratio"), stage.until_ratio, 0.0..=1e6)?;
        let ends = stage.until_steps > 0 || stage.until_ratio > 0.0;
        require(&key, ends, "never ends; give it `until_steps` or `until_ratio`")?;
    }
    Ok(())
}

fn games(config: &Config, entry: &str, games: &Games) -> Checked {
    let fault =
        |error| Fault { key: format!("{entry}.vary"), reason: format!("is not valid: {error:#}") };
    games.world(&config.world).map_err(fault)?;
    let ranges = [
        ("dogs", games.dogs, MAX_DOGS),
        ("sheep", games.sheep, MAX_SHEEP),
        ("black", games.black, MAX_SHEEP),
    ];
    for (name, [least, most], limit) in ranges {
        let key = format!("{entry}.{name}");
        within(&key, least, 1..=limit)?;
        within(&key, most, 1..=limit)?;
        require(&key, least <= most, "runs backwards; write it as [least, most]")?;
    }
    let too_many = format!("asks for more black sheep than the {} sheep in all", games.sheep[1]);
    require(&format!("{entry}.black"), games.black[0] <= games.sheep[1], &too_many)?;
    within(&format!("{entry}.advanced"), games.advanced, 0.0..=1.0)
}

fn reward(config: &Config) -> Checked {
    within("reward.small_flock", config.reward.small_flock, 1.0..=1e6)?;
    within("reward.searchers", config.reward.searchers, 0.0..=1.0)?;
    within("reward.own", config.reward.own, 0.0..=1.0)?;
    let terms = toml::Table::try_from(&config.reward).unwrap_or_default();
    terms.iter().try_for_each(|(name, weight)| {
        within(&format!("reward.{name}"), weight.as_float().unwrap_or_default(), 0.0..=1e6)
    })
}

fn ppo(config: &Config) -> Checked {
    let ppo = &config.ppo;
    within("ppo.shards", ppo.shards, 1..=4_096)?;
    let enough = format!("must be at least `ppo.shards`, which is {}", ppo.shards);
    require("env.rows", config.env.rows >= ppo.shards, &enough)?;
    within("ppo.rollout_ticks", ppo.rollout_ticks, 1..=100_000)?;
    within("ppo.minibatch", ppo.minibatch, 1..=MAX_ROWS)?;
    within("ppo.epochs", ppo.epochs, 1..=1_000)?;
    within("ppo.keep", ppo.keep, 0.01..=1.0)?;
    within("ppo.gamma", ppo.gamma, 0.0..=1.0)?;
    within("ppo.lambda", ppo.lambda, 0.0..=1.0)?;
    within("ppo.clip", ppo.clip, 1e-6..=10.0)?;
    within("ppo.learning_rate", ppo.learning_rate, 0.0..=1e6)?;
    within("ppo.entropy", ppo.entropy, 0.0..=1e3)?;
    within("ppo.hold", ppo.hold, 0.0..=1.0)?;
    within("ppo.value_weight", ppo.value_weight, 0.0..=1e3)?;
    within("ppo.weight_decay", ppo.weight_decay, 0.0..=10.0)?;
    within("ppo.max_gradient_norm", ppo.max_gradient_norm, 1e-6..=1e9)
}

fn within<T: PartialOrd + Debug>(key: &str, value: T, range: RangeInclusive<T>) -> Checked {
    let wanted = format!("must be from {:?} to {:?}, not {value:?}", range.start(), range.end());
    require(key, range.contains(&value), &wanted)
}
