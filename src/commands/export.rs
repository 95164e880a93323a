//! `sheepdog export`, which lets a dog play without this program.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use sheepdog_env::io::is_stream;
use sheepdog_train::Outputs;

use crate::dogs;

#[derive(clap::Args)]
pub struct Args {
    /// `champion`, a dog file or a run folder
    #[arg(value_name = "DOG")]
    dog: String,
    /// What to write
    #[arg(long)]
    format: Format,
    /// The file, or for Java the folder, whose name becomes the package's
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
}

#[derive(Clone, clap::ValueEnum)]
enum Format {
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
        match self.format {
            Format::Safetensors => Outputs::default().add(&self.out, &["safetensors"])?,
            Format::Onnx => Outputs::default().add(&self.out, &["onnx"])?,
            Format::Java => {}
        }
        match self.format {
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
