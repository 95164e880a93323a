//! The trials finished so far, kept beside a results file until that is written.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use sheepdog_env::io::{fingerprint, read_text, write_atomically};

use super::file::{COLUMNS, rows};
use super::{Outcome, Results};
use crate::json_lines::FILE_LIMIT_MB;

const TITLE: &str = "Unfinished results of sheepdog eval";
const SUFFIX: &str = ".partial";
const LONGEST_NAME: usize = 255;

/// A results CSV that grows by one row for each trial, under a title that names its terms.
pub struct Journal {
    path: PathBuf,
    file: Mutex<File>,
}

impl Journal {
    /// Opens the journal of `results`, with what it holds if that was played on the same `terms`.
    pub fn open(results: &Path, terms: &str) -> Result<(Self, Results)> {
        let mut name = results.file_name().unwrap_or_default().to_owned();
        if name.len() + SUFFIX.len() > LONGEST_NAME {
            name = fingerprint(name.as_encoded_bytes()).into();
        }
        name.push(SUFFIX);
        let path = results.with_file_name(name);
        let shown = path.display().to_string();
        let head = format!("{TITLE} {}\n{}\n", fingerprint(terms.as_bytes()), COLUMNS.join(","));

        let old = if path.exists() { read_text(&path, FILE_LIMIT_MB)? } else { head.clone() };
        anyhow::ensure!(old.starts_with(TITLE), "{shown} is in the way; move it");
        // A kill may have cut the last line short.
        let whole_lines = &old[..old.rfind('\n').map_or(0, |end| end + 1)];
        let kept = match whole_lines.strip_prefix(&head) {
            Some("") => Results::default(),
            Some(_) => Results::parse(&shown, whole_lines)?,
            None => {
                log::warn!("{shown} is of other dogs or options, so all trials are played anew");
                Results::default()
            }
        };
        write_atomically(&path, &[head.into_bytes(), rows(&kept.outcomes)?].concat())?;
        let file = File::options().append(true).open(&path);
        let file = file.with_context(|| format!("cannot write {shown}"))?;
        Ok((Self { path, file: Mutex::new(file) }, kept))
    }

    /// Keeps one more outcome.
    pub fn add(&self, outcome: &Outcome) -> Result<()> {
        let row = rows(std::slice::from_ref(outcome))?;
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(&row).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Deletes it, once the results file is written.
    pub fn close(self) -> Result<()> {
        drop(self.file);
        fs::remove_file(&self.path)
            .with_context(|| format!("cannot delete {}", self.path.display()))
    }
}
