//! `sheepdog sweep`, which finds good settings without judging by one seed.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use sheepdog_eval::Suite;
use sheepdog_train::Sweep;

use super::options::{Configuring, check_run_folder};
use crate::progress::Meter;
use crate::signals::stop_flag;

/// Settings are picked on other layouts than `eval` reports on by default.
const RANKING_SEED: u64 = 1_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// A setting and its values, such as ppo.clip=0.1,0.2; every combination is trained
    #[arg(long, value_name = "KEY=VALUE,VALUE...")]
    grid: Vec<String>,
    /// Runs of each combination, with the config's seed and those after it
    #[arg(long, value_name = "N", default_value_t = 3)]
    seeds: u64,
    #[command(flatten)]
    configuring: Configuring,
    /// The folder for all runs. Repeating the command carries the sweep on
    #[arg(long, value_name = "DIR", default_value = "runs/sweep")]
    out: PathBuf,
    /// Train only the I-th of N parts, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = part)]
    shard: (usize, usize),
    /// The layouts to rank on [default: quick, or the configuration trained on]
    #[arg(long, value_name = "NAME", value_parser = ["quick", "paper", "tournament"])]
    suite: Option<String>,
    /// Layouts of each configuration [default: 10]
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        check_run_folder(&self.out)?;
        let settings = self.configuring.settings()?;
        let sweep = Sweep::new(&self.out, &settings, &self.grid, self.seeds)?;
        let world = sweep.world();
        let suite = match (&self.suite, self.configuring.only.get()?) {
            (None, Some(configuration)) => {
                Suite::generated(world, &[configuration], self.trials, RANKING_SEED)?
            }
            (name, _) => {
                Suite::named(world, name.as_deref().unwrap_or("quick"), self.trials, RANKING_SEED)?
            }
        };
        let meter = Meter::new(1);
        sweep.train(self.shard, &stop_flag()?, |run, progress| {
            meter.training(&format!("{run}: "), progress)
        })?;
        drop(meter);

        let unfinished = sweep.unfinished();
        if unfinished > 0 {
            let advice = "When all are done, this command prints the ranking.";
            return Ok(writeln!(out, "Runs not finished yet: {unfinished}. {advice}")?);
        }
        let comparison = sweep.compare(&suite)?;
        match self.json {
            true => Ok(writeln!(out, "{}", serde_json::to_string_pretty(&comparison)?)?),
            false => Ok(write!(out, "{}", comparison.ranking())?),
        }
    }
}

fn part(text: &str) -> Result<(usize, usize)> {
    let numbers =
        text.split_once('/').and_then(|(part, parts)| part.parse().ok().zip(parts.parse().ok()));
    numbers
        .filter(|&(part, parts)| (1..=parts).contains(&part))
        .context("write it like 2/8, with I from 1 to N")
}
