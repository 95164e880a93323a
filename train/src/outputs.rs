//! Keeping runs and dogs from other commands' outputs.

use std::path::{Path, PathBuf};

use sheepdog_agents::tensor_file::is_one_key_file;
use sheepdog_env::io::{Output, Outputs};

use crate::run::RunFolder;

/// Like [`Outputs::new`], but not even `force` replaces a file of a run, or a dog by something else.
pub fn outputs(inputs: impl IntoIterator<Item = PathBuf>, force: bool) -> Outputs {
    Outputs::new(inputs, force).guarding(guard)
}

fn guard(file: &Path, kind: Output) -> Option<&'static str> {
    let is_dog = || kind != Output::Dog && is_one_key_file(file);
    RunFolder::owns(file).then_some("a file of a run").or_else(|| is_dog().then_some("a dog file"))
}
