//! `sheepdog fit`, which makes a world's sheep match tracks of real ones.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use sheepdog_env::World;
use sheepdog_eval::{Fit, Tracks};
use sheepdog_train::Outputs;

#[derive(clap::Args)]
pub struct Args {
    /// A CSV with the columns trial,seconds,role,id,x,y
    #[arg(value_name = "TRACKS.csv")]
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
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let mut outputs = Outputs::of_reader([self.tracks.clone(), self.world.clone().into()]);
        outputs.add(&self.out, &["toml"])?;
        self.report.iter().try_for_each(|file| outputs.add(file, &["html", "htm"]))?;
        let start = World::named(&self.world)?;
        let fit = Fit::new(&Tracks::read(&self.tracks, &start)?, &start)?;
        fit.write(&self.out)?;
        self.report.iter().try_for_each(|file| fit.write_report(file))?;
        Ok(writeln!(out, "{fit}\nWrote {}.", self.out.display())?)
    }
}
