//! `sheepdog info`, which says what a dog file holds.

use std::io::Write;

use anyhow::Result;

use crate::dogs;

#[derive(clap::Args)]
pub struct Args {
    /// `champion`, a dog file or a run folder
    #[arg(value_name = "DOG")]
    dog: String,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        Ok(write!(out, "{}", dogs::learned(dogs::name_and_dog(&self.dog).1)?)?)
    }
}
