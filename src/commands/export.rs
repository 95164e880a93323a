//! `sheepdog export`, which lets a dog play without this program.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValue;
use sheepdog_env::io::is_stream;

use super::options::{OneConfiguration, Replacing, Where};
use crate::dogs;

#[derive(clap::Args)]
pub struct Args {
    /// A shipped dog, a dog file or a run folder
    #[arg(value_name = "DOG", default_value = dogs::COLLIE)]
    dog: String,
    /// What to write
    #[arg(long, value_parser = [
        PossibleValue::new("python").help("One file that needs only NumPy, from positions to moves or wheel speeds"),
        PossibleValue::new("robotarium").help("That file, and a script that plays the world with more robots as its sheep"),
        PossibleValue::new("ros2").help("An ament package with that file, a node and a launch file"),
        PossibleValue::new("c").help("One file for the C library"),
        PossibleValue::new("safetensors").help("The dog file alone"),
        PossibleValue::new("onnx").help("Observations in, greedy actions and logits out"),
        PossibleValue::new("java").help("A player for the course's simulator"),
    ])]
    format: String,
    #[command(flatten)]
    world: Where,
    #[command(flatten)]
    only: OneConfiguration,
    /// The file, or for the Robotarium, ROS 2 and Java the folder
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    replacing: Replacing,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let name = dogs::name_and_dog(&self.dog).1;
        let (dog, world) = (dogs::learned(name)?, self.world.get([name])?);
        let outputs = self.replacing.outputs(dogs::files(name).into_iter().chain(world.files()));
        dog.export(self.format.parse()?, &world, self.only.get()?, &self.out, outputs)?;
        if !self.out.is_dir() && is_stream(&self.out) {
            return Ok(());
        }
        Ok(writeln!(out, "Wrote {}.", self.out.display())?)
    }
}
