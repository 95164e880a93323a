//! Checking, before any work, that a command's outputs destroy nothing.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use sheepdog_agents::tensor_file::is_one_key_file;
use sheepdog_env::io::{check_writable, is_stream};

use crate::run::RunFolder;

const DOG_FILE: &str = "safetensors";
/// Endings that promise a format. Any other is the user's own business.
const FORMATS: &str = "csv geojson gif htm html java jpeg jpg json jsonl md onnx pdf png py safetensors \
    sexp svg tex toml tsv xlsx";

/// The files that a command reads and writes.
#[derive(Default)]
pub struct Outputs {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

impl Outputs {
    /// No outputs yet, for a command that reads `inputs`.
    pub fn of_reader(inputs: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().collect(), outputs: Vec::new() }
    }

    /// Adds an output in the format that has these `endings`, the usual one first.
    pub fn add(&mut self, file: &Path, endings: &[&str]) -> Result<()> {
        check_writable(file)?;
        if is_stream(file) {
            return Ok(());
        }
        let (name, target) = (file.display(), resolved(file));
        let lost = if RunFolder::owns(&target) {
            Some("a file of a run")
        } else if is_one_key_file(file) && endings != [DOG_FILE] {
            Some("a dog file")
        } else {
            self.inputs.iter().any(|input| is_same(input, file)).then_some("read by this command")
        };
        if let Some(what) = lost {
            bail!("{name} is {what}, and would be lost; write to another file");
        }
        let is_taken = self.outputs.iter().any(|other| is_same(other, file));
        ensure!(!is_taken, "two outputs would go to {name}; give each its own file");
        let ending = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        ensure!(
            endings.contains(&&*ending) || !FORMATS.split(' ').any(|format| format == ending),
            "{name} would not hold what its name says, and any such file would be lost; end it in .{}",
            endings[0]
        );
        self.outputs.push(file.to_owned());
        Ok(())
    }
}

/// Whether two paths lead to one file, which need not exist yet.
pub fn is_same(first: &Path, second: &Path) -> bool {
    let are_files = first.is_file() && second.is_file();
    resolved(first) == resolved(second)
        || (are_files && same_file::is_same_file(first, second).unwrap_or(false))
}

fn resolved(file: &Path) -> PathBuf {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let in_folder = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
    file.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| file.clone())
}
