//! `sheepdog export`, which lets a dog play without this program.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use sheepdog_env::io::is_stream;
use sheepdog_train::Outputs;

use super::options::{OneConfiguration, Where};
use crate::dogs;

#[derive(clap::Args)]
pub struct Args {
    /// `champion`, a dog file or a run folder
    #[arg(value_name = "DOG")]
    dog: String,
    /// What to write
    #[arg(long)]
    format: Format,
    #[command(flatten)]
    world: Where,
    #[command(flatten)]
    only: OneConfiguration,
    /// The file, or for the Robotarium and Java the folder
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
}

#[derive(Clone, clap::ValueEnum)]
enum Format {
    /// One file that needs only NumPy, from positions to moves or wheel speeds
    Python,
    /// That file, and a script that plays the world with more robots as its sheep
    Robotarium,
    /// The dog file alone
    Safetensors,
    /// Observations in, greedy actions and logits out
    Onnx,
    /// A player for the course's simulator
    Java,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let dog = dogs::learned(dogs::name_and_dog(&self.dog).1)?;
        let (world, only) = (self.world.get([dogs::name_and_dog(&self.dog).1])?, self.only.get()?);
        let has_ground = matches!(self.format, Format::Python | Format::Robotarium);
        ensure!(
            has_ground || world == dog.world()?,
            "only the formats python and robotarium hold a ground; leave out --world and --set"
        );
        ensure!(
            only.is_none() || matches!(self.format, Format::Robotarium),
            "an exported dog plays with any numbers; --dogs and --sheep are for the Robotarium's script"
        );
        let mut outputs = Outputs::of_reader(self.world.file());
        match self.format {
            Format::Python => outputs.add(&self.out, &["py"])?,
            Format::Safetensors => outputs.add(&self.out, &["safetensors"])?,
            Format::Onnx => outputs.add(&self.out, &["onnx"])?,
            Format::Java | Format::Robotarium => {}
        }
        match self.format {
            Format::Python => dog.export_python(&world, &self.out)?,
            Format::Robotarium => {
                dog.export_robotarium(&world, only.unwrap_or(world.study().watch), &self.out)?
            }
            Format::Safetensors => dog.save(&self.out)?,
            Format::Onnx => dog.export_onnx(&self.out)?,
            Format::Java => dog.export_java(&self.out)?,
        }
        if !self.out.is_dir() && is_stream(&self.out) {
            return Ok(());
        }
        Ok(writeln!(out, "Wrote {}.", self.out.display())?)
    }
}
