//! `sheepdog import`, which makes a world of a map.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sheepdog_env::World;
use sheepdog_env::io::{Output, read_text};

use super::options::Replacing;
use crate::import::Paddock;

const FILE_LIMIT_MB: u64 = 16;

#[derive(clap::Args)]
pub struct Args {
    /// Polygons in the field are obstacles, lines are fences, and what is called a gate opens those. A `role` property overrules that
    #[arg(value_name = "MAP.geojson")]
    map: PathBuf,
    /// The name or id of the paddock [default: the largest polygon that the goal is in]
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
    /// The name or id of the feature that is the goal
    #[arg(long, value_name = "NAME")]
    goal: Option<String>,
    /// Take the sheep and the dogs from this preset or world file [default: flocking sheep, and dogs of 5 m/s]
    #[arg(long, value_name = "NAME|FILE")]
    base: Option<String>,
    /// The world to write
    #[arg(long, value_name = "FILE.toml")]
    out: PathBuf,
    #[command(flatten)]
    replacing: Replacing,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let base = self.base.as_deref().map(World::named).transpose()?;
        let inputs = base.iter().flat_map(World::files).chain([self.map.clone()]);
        self.replacing.outputs(inputs).add(&self.out, Output::ImportedWorld)?;
        let failed = || format!("cannot import {}", self.map.display());
        let paddock = Paddock::read(
            &read_text(&self.map, FILE_LIMIT_MB)?,
            self.field.as_deref(),
            self.goal.as_deref(),
        )
        .with_context(failed)?;
        paddock.account.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        World::parse("the map's world", &paddock.to_toml(self.base.as_deref()))
            .with_context(failed)?;
        let base = self.base.as_deref().map(|base| self.seen_from_output(base)).transpose()?;
        Output::ImportedWorld.write(&self.out, paddock.to_toml(base.as_deref()).as_bytes())?;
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
