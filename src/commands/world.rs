//! `sheepdog world`, which helps to write a world file.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sheepdog_agents::baseline_of;
use sheepdog_env::io::Output;
use sheepdog_env::{Family, World};
use sheepdog_eval::{Evaluation, Replay, Suite, baseline_to_beat, draw_world};

use super::options::{Replacing, changed};
use crate::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    /// A preset or a world file to check, and to print with every key explained
    #[arg(value_name = "NAME|FILE")]
    world: Option<String>,
    /// Take that as a family, and this world of those that `eval --family` plays with the same --seed
    #[arg(long, value_name = "N", requires = "world")]
    member: Option<u64>,
    /// Change one key, such as world.dogs.speed=3
    #[arg(long, value_name = "world.KEY=VALUE", requires = "world")]
    set: Vec<String>,
    /// Draw it: the start of a game as a picture, or its baseline's whole game as a replay
    #[arg(long, value_name = "FILE.svg|FILE.html|FILE.gif", requires = "world")]
    out: Option<PathBuf>,
    /// Draws that game
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    replacing: Replacing,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let Some(name) = &self.world else {
            World::presets()
                .try_for_each(|(name, summary)| writeln!(out, "{name:<12}{summary}"))?;
            return Ok(writeln!(
                out,
                "\n`sheepdog world NAME` prints one as a file to start from."
            )?);
        };
        let member = |number| Family::named(name, Path::new(""))?.member(self.seed, number);
        let world = changed(&self.member.map_or_else(|| World::named(name), member)?, &self.set)?;
        baseline_of(&world)?;
        Suite::named(&world, "quick", Some(1), self.seed)?;
        world.typical().trap().inspect(|trap| note(trap));
        if let Some(file) = &self.out {
            let is_replay = Output::Replay.check_ending(file).is_ok();
            let kind = if is_replay { Output::Replay } else { Output::Drawing };
            self.replacing.outputs(world.files()).add(file, kind)?;
            let suite = Suite::generated(&world, &[world.study().watch], Some(1), self.seed)?;
            let trial = &suite.trials()[0];
            let replay = || {
                Replay::record(
                    Evaluation::for_world(&world),
                    &[baseline_to_beat(suite.trials(), None)?],
                    trial,
                    None,
                )
            };
            match is_replay {
                true => replay()?.write(file)?,
                false => draw_world(trial.field(), file)?,
            }
            note(&format!("The picture is {}.", file.display()));
        }
        let (unit, repeat) =
            (world.typical().geometry.unit, world.typical().decision_ticks().round());
        writeln!(
            out,
            "# A learned dog measures in units of {unit}, and acts every {repeat} tick(s)."
        )?;
        Ok(write!(out, "{world}")?)
    }
}
