//! Speed measurements. Figures that are compared are timed in turns, so that noise hits both.

mod growth;
mod simulator;
mod training;

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;
use sheepdog_agents::Player;
use sheepdog_env::World;

const TURNS: u32 = 5;

/// What `sheepdog bench` reports. Rates are per second, and on one thread unless they say otherwise.
#[derive(Default, Serialize)]
pub struct Benchmark {
    threads: usize,
    /// Where stepping and training were timed.
    world: String,
    sheep_models: Vec<simulator::Speed>,
    simulator: Vec<simulator::Speed>,
    growth: Vec<growth::Growth>,
    stepping: Option<training::Stepping>,
    training: Option<training::Speed>,
}

impl Benchmark {
    /// What can be measured.
    pub const PARTS: [&str; 4] = ["simulator", "growth", "stepping", "training"];

    /// Spends about `seconds` on each figure of `parts`. The simulator is timed on states from `herder`'s games.
    pub fn run(
        parts: &[String],
        herder: &Player,
        world: &World,
        seconds: f64,
        announce: impl Fn(&str),
    ) -> Result<Self> {
        ensure!((0.001..=600.0).contains(&seconds), "--seconds must be from 0.001 to 600");
        let time = Duration::from_secs_f64(seconds);
        let threads = rayon::current_num_threads();
        let pools = [pool(1)?, pool(threads)?];
        let mut worlds =
            World::presets().map(|(name, _)| World::named(name)).collect::<Result<Vec<_>>>()?;
        worlds.extend((!worlds.contains(world)).then(|| world.clone()));
        let mut all = Self { threads, world: world.label(), ..Self::default() };
        for part in parts {
            announce(part);
            match part.as_str() {
                "simulator" => {
                    all.simulator = simulator::by_size(herder, time)?;
                    all.sheep_models = simulator::by_world(&worlds, time)?;
                }
                "growth" => all.growth = growth::growth(&worlds, time / 4)?,
                "stepping" => all.stepping = Some(training::stepping(&pools, world, time)?),
                "training" => all.training = Some(training::speed(&pools, world, time)?),
                _ => bail!("the parts are {}, and not `{part}`", Self::PARTS.join(", ")),
            }
        }
        Ok(all)
    }
}

fn pool(threads: usize) -> Result<ThreadPool> {
    Ok(ThreadPoolBuilder::new().num_threads(threads).build()?)
}

/// Does some work, and says how many units it was.
type Job<'a> = &'a mut dyn FnMut() -> Result<usize>;

/// Each job's units per second: the median of several turns.
fn rates<const N: usize>(time: Duration, mut jobs: [Job<'_>; N]) -> Result<[f64; N]> {
    let mut turns = [const { Vec::new() }; N];
    for _ in 0..TURNS {
        for (job, turns) in jobs.iter_mut().zip(&mut turns) {
            let (started, mut units) = (Instant::now(), 0);
            while units == 0 || started.elapsed() < time / TURNS {
                units += job()?;
            }
            turns.push(units as f64 / started.elapsed().as_secs_f64());
        }
    }
    Ok(turns.map(|mut turns| {
        turns.sort_by(f64::total_cmp);
        turns[turns.len() / 2]
    }))
}

impl fmt::Display for Benchmark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |label: &str, figure: String| writeln!(out, "{label:<58}{figure}");
        let rate = |per_second: f64| format!("{per_second:>10.0} /s");
        let times = |ratio: f64| format!("{ratio:>10.2} x");
        let share = |share: f64| format!("{:>10.0} %", share * 100.0);
        let many = format!("  on {} threads", self.threads);
        for speed in &self.simulator {
            line(&format!("Simulator ticks, {}", speed.configuration), rate(speed.ticks))?;
            line("  plain all-pairs reference", rate(speed.plain_ticks))?;
            line("  ratio", times(speed.ticks / speed.plain_ticks))?;
        }
        for speed in &self.sheep_models {
            line(
                &format!(
                    "Simulator ticks, {} sheep in {:.24}",
                    simulator::MODEL_SHEEP,
                    speed.world
                ),
                rate(speed.ticks),
            )?;
            line("  over the plain reference", times(speed.ticks / speed.plain_ticks))?;
        }
        for growth::Growth { world, of, from, cost } in &self.growth {
            line(&format!("Cost of {} {of} over {from} in {world:.24}", 10 * from), times(*cost))?;
        }
        if let Some(stepping) = &self.stepping {
            line("Observations, with tick and reward, 4,096 fields", rate(stepping.observations))?;
            line(&many, times(stepping.observations_on_all_threads / stepping.observations))?;
            line(
                "  cost of a step with ten times the fields",
                times(stepping.cost_of_ten_times_the_fields),
            )?;
        }
        let Some(training) = &self.training else { return Ok(()) };
        line("Policy decisions", rate(training.decisions))?;
        line(
            &format!("Training dog-steps, default config in {:.18}", self.world),
            rate(training.steps),
        )?;
        line("  environment", share(training.environment_share))?;
        line("  inference", share(training.inference_share))?;
        line("  update", share(training.update_share))?;
        line(&many, times(training.steps_on_all_threads / training.steps))?;
        line(&format!("{many}, 4,096 fields"), times(training.speedup_with_4096_fields))?;
        line("Matrix-multiply limit, in dog-steps", rate(training.matrix_multiply_limit))?;
        line("  reached", share(training.steps / training.matrix_multiply_limit))?;
        line("  GFLOP/s", format!("{:>10.0}", training.matrix_multiply_gflops))?;
        line("  multiply-adds in a decision", format!("{:>10.0}", training.multiply_adds))
    }
}
