//! What stands in for `learned` in a build without Burn, where the only dogs are the baselines.

use std::path::PathBuf;

use anyhow::{Context, Result};
use sheepdog_agents::{Player, baseline};
use sheepdog_env::World;

use crate::dog::Files;

#[derive(Clone)]
pub struct Source(String);

impl Source {
    pub fn new(name: &str, _: Option<Files>) -> Result<Self> {
        Ok(Self(name.to_owned()))
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    pub fn inputs(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    pub fn player(&self, _: &str) -> Result<Player> {
        baseline(&self.0).with_context(|| {
            format!("{:?} is no baseline, and this build of sheepdog has no other dogs", self.0)
        })
    }

    pub fn files(&self) -> Result<Files> {
        Ok(Files::new())
    }

    pub fn metrics(&self) -> Option<PathBuf> {
        None
    }

    pub fn network_alone(name: &str) -> &str {
        name
    }

    pub fn world_of<'a>(_: impl Iterator<Item = &'a Self>) -> Result<World> {
        Ok(World::default())
    }
}
