//! `sheepdog fit`, which makes a world's sheep match tracks of real ones.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use sheepdog_env::World;
use sheepdog_env::io::Output;
use sheepdog_eval::{Fit, Tracks};

use super::options::{Replacing, Tracking};

#[derive(clap::Args)]
pub struct Args {
    /// A CSV with columns like trial,seconds,role,id,x,y, a GPX file, or a folder with a file for each collar
    #[arg(value_name = "TRACKS")]
    tracks: PathBuf,
    /// A world in which each range among the sheep's keys is a number to fit, within those bounds
    #[arg(long, value_name = "NAME|FILE")]
    world: String,
    /// The world to write, with each range narrowed to what the tracks allow
    #[arg(long, value_name = "FILE.toml")]
    out: PathBuf,
    /// Write a web page with real and simulated flocks side by side
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    tracking: Tracking,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let start = World::named(&self.world)?;
        let mut outputs =
            self.replacing.outputs(start.files().into_iter().chain([self.tracks.clone()]));
        outputs.add(&self.out, Output::FittedWorld)?;
        self.report.iter().try_for_each(|file| outputs.add(file, Output::Report))?;
        let tracks = Tracks::read_with(&self.tracks, &start, &self.tracking.options())?;
        let fit = Fit::new(&tracks, &start)?;
        fit.write(&self.out)?;
        self.report.iter().try_for_each(|file| fit.write_report(file))?;
        Ok(writeln!(out, "{fit}\nWrote {}.", self.out.display())?)
    }
}
