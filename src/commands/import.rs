//! `sheepdog import`, which makes a world of a map.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sheepdog_env::World;
use sheepdog_env::io::{read_text, write_atomically};
use sheepdog_train::Outputs;

use crate::import::Paddock;

const FILE_LIMIT_MB: u64 = 16;

#[derive(clap::Args)]
pub struct Args {
    /// The largest polygon is the field, its holes and other polygons are obstacles, and lines are fences. A `role` property overrules that
    #[arg(value_name = "MAP.geojson")]
    map: PathBuf,
    /// The name of the feature that is the goal
    #[arg(long, value_name = "NAME")]
    goal: Option<String>,
    /// Take the sheep and the dogs from this preset or world file [default: flocking sheep, and dogs of 5 m/s]
    #[arg(long, value_name = "NAME|FILE")]
    base: Option<String>,
    /// The world to write
    #[arg(long, value_name = "FILE.toml")]
    out: PathBuf,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        Outputs::of_reader(
            [self.map.clone()].into_iter().chain(self.base.iter().map(PathBuf::from)),
        )
        .add(&self.out, &["toml"])?;
        let failed = || format!("cannot import {}", self.map.display());
        let paddock = Paddock::read(&read_text(&self.map, FILE_LIMIT_MB)?, self.goal.as_deref())
            .with_context(failed)?;
        paddock.account.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        World::parse("the map's world", &paddock.to_toml(self.base.as_deref()))
            .with_context(failed)?;
        let base = self.base.as_deref().map(|base| self.seen_from_output(base)).transpose()?;
        write_atomically(&self.out, paddock.to_toml(base.as_deref()).as_bytes())?;
        Ok(writeln!(
            out,
            "Wrote {0}. `sheepdog world {0} --out map.svg` draws it.",
            self.out.display()
        )?)
    }

    /// A world file names its base relative to itself.
    fn seen_from_output(&self, base: &str) -> Result<String> {
        if World::presets().any(|(name, _)| name == base) {
            return Ok(base.to_owned());
        }
        let (base, out) = (std::path::absolute(base)?, std::path::absolute(&self.out)?);
        Ok(base
            .strip_prefix(out.parent().unwrap_or(Path::new("")))
            .unwrap_or(&base)
            .display()
            .to_string())
    }
}
