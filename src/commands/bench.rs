//! `sheepdog bench`, which shows where the time goes on this machine.

use std::io::Write;

use anyhow::Result;
use sheepdog_agents::Play;
use sheepdog_train::Benchmark;

use super::options::Where;
use crate::dogs;
use crate::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    /// What to measure
    #[arg(value_parser = Benchmark::PARTS, default_values = Benchmark::PARTS)]
    parts: Vec<String>,
    /// Time spent on each measurement
    #[arg(long, value_name = "S", default_value_t = 1.0)]
    seconds: f64,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: Where,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let herder = dogs::learned(dogs::CHAMPION)?.player(dogs::CHAMPION, Play::default())?;
        let benchmark =
            Benchmark::run(&self.parts, &herder, &self.world.get([])?, self.seconds, |part| {
                note(&format!("Measuring: {part}"))
            })?;
        match self.json {
            true => Ok(writeln!(out, "{}", serde_json::to_string_pretty(&benchmark)?)?),
            false => Ok(write!(out, "{benchmark}")?),
        }
    }
}
