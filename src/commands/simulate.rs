//! `sheepdog simulate`, which checks this simulator against another.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::options::Where;

#[derive(clap::Args)]
pub struct Args {
    /// One JSON object a line, with name, task, black, dogs, sheep and moves
    file: PathBuf,
    #[command(flatten)]
    world: Where,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        Ok(writeln!(
            out,
            "{}",
            sheepdog_eval::simulate(&self.world.get([])?, &self.file)?.join("\n")
        )?)
    }
}
