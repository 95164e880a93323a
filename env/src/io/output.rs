//! What commands write, and the check, before any work, that writing it destroys nothing.
//!
//! A CSV has no place for a mark, and a user's recordings look like our tracks. So an output is marked by its
//! time of modification, whose microseconds are a checksum of its kind and contents. Editing or copying it ends that.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail, ensure};

use super::write::{check_writable, is_stream, write_dated};

/// Endings that promise a format. Any other is the user's own business.
const FORMATS: &str = "csv geojson gif gpx htm html java jpeg jpg json jsonl md onnx pdf png py \
    safetensors sexp svg tex toml tsv xlsx";

/// A kind of file that a command writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`describe` names each")]
pub enum Output {
    Dog,
    Drawing,
    Figure,
    FittedWorld,
    ImportedWorld,
    Java,
    Onnx,
    Python,
    Replay,
    Report,
    Results,
    Ros,
    Runtime,
    Table,
    Tournament,
    Tracks,
}

impl Output {
    /// What messages call it, and the endings of its formats, the usual one first.
    fn describe(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Dog => ("an exported dog file", &["safetensors"]),
            Self::Drawing => ("a drawing of a world", &["svg"]),
            Self::Figure => ("a figure", &["svg"]),
            Self::FittedWorld => ("a fitted world", &["toml"]),
            Self::ImportedWorld => ("an imported world", &["toml"]),
            Self::Java => ("a Java export", &["java"]),
            Self::Onnx => ("an ONNX export", &["onnx"]),
            Self::Python => ("a Python export", &["py"]),
            Self::Replay => ("a replay", &["html", "htm", "gif"]),
            Self::Report => ("a report", &["html", "htm"]),
            Self::Results => ("a file of results", &["csv"]),
            Self::Ros => ("a ROS 2 export", &["py"]),
            Self::Runtime => ("an export for the C library", &["dog"]),
            Self::Table => ("a table", &["tex", "md"]),
            Self::Tournament => ("a tournament's results", &["sexp"]),
            Self::Tracks => ("a file of simulated tracks", &["csv", "geojson", "json"]),
        }
    }

    /// Writes `file` in one piece, marked as of this kind.
    pub fn write(self, file: &Path, bytes: &[u8]) -> Result<()> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?;
        let marked = Duration::new(now.as_secs(), 1_000 * self.mark(bytes));
        let past = marked.saturating_sub(Duration::from_secs((marked > now).into()));
        write_dated(file, bytes, Some(UNIX_EPOCH + past))
    }

    /// Fails unless the ending of `file` is that of one of its formats.
    pub fn check_ending(self, file: &Path) -> Result<()> {
        let endings = Vec::from_iter(self.describe().1.iter().copied().filter(|it| *it != "htm"));
        ensure!(
            self.describe().1.contains(&&*ending(file)),
            "cannot tell what to write to {}; end its name in .{}",
            file.display(),
            endings.join(" or .")
        );
        Ok(())
    }

    /// Whether `file` is as [`write`](Self::write) left it.
    fn wrote(self, file: &Path) -> bool {
        let time = || fs::metadata(file).ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok();
        time().is_some_and(|time| {
            fs::read(file).is_ok_and(|bytes| time.subsec_nanos() == 1_000 * self.mark(&bytes))
        })
    }

    /// It is never 0, which archives and coarse file systems give to every file.
    fn mark(self, bytes: &[u8]) -> u32 {
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(self.describe().0.as_bytes());
        checksum.update(bytes);
        1 + checksum.finalize() % 999_999
    }
}

/// Says what a file is, if not even force may replace it by such an output.
pub type Guard = fn(&Path, Output) -> Option<&'static str>;

/// The files that a command reads and writes.
#[derive(Clone)]
pub struct Outputs {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
    force: bool,
    guard: Guard,
}

impl Outputs {
    /// No outputs yet, for a command that reads `inputs`. With `force`, they may replace any other file.
    pub fn new(inputs: impl IntoIterator<Item = PathBuf>, force: bool) -> Self {
        Self {
            inputs: inputs.into_iter().collect(),
            outputs: Vec::new(),
            force,
            guard: |_, _| None,
        }
    }

    /// The same, keeping what `guard` names too.
    pub fn guarding(self, guard: Guard) -> Self {
        Self { guard, ..self }
    }

    /// Adds an output, which may replace only an unedited one of its kind.
    pub fn add(&mut self, file: &Path, kind: Output) -> Result<()> {
        self.add_continued(file, kind)?;
        let has_contents = !is_stream(file) && fs::metadata(file).is_ok_and(|it| it.len() > 0);
        ensure!(
            self.force || !has_contents || kind.wrote(file),
            "{} is not {} as sheepdog left it, and would be lost; write to another file, or replace it \
             with --force (force=True in Python)",
            file.display(),
            kind.describe().0
        );
        Ok(())
    }

    /// Adds an output that the command reads first and adds to, whoever wrote it.
    pub fn add_continued(&mut self, file: &Path, kind: Output) -> Result<()> {
        check_writable(file)?;
        if is_stream(file) {
            return Ok(());
        }
        let is_input = self.inputs.iter().any(|input| is_same(input, file));
        let lost =
            (self.guard)(&resolved(file), kind).or(is_input.then_some("read by this command"));
        let (name, ending, endings) = (file.display(), ending(file), kind.describe().1);
        if let Some(what) = lost {
            bail!("{name} is {what}, and would be lost; write to another file");
        }
        let is_taken = self.outputs.iter().any(|other| is_same(other, file));
        ensure!(!is_taken, "two outputs would go to {name}; give each its own file");
        ensure!(
            endings.contains(&&*ending) || !FORMATS.split(' ').any(|format| format == ending),
            "{name} would not hold what its name says, and any such file would be lost; end it in .{}",
            endings[0]
        );
        self.outputs.push(file.to_owned());
        Ok(())
    }

    /// Writes `files` into `folder`, which is made if need be. If one of them may not be written, none is.
    pub fn write_into(
        &mut self,
        folder: &Path,
        kind: Output,
        files: &[(String, String)],
    ) -> Result<()> {
        for file in files.iter().map(|(name, _)| folder.join(name)) {
            let inner = file.parent().unwrap_or(folder);
            fs::create_dir_all(inner)
                .with_context(|| format!("cannot make {}", inner.display()))?;
        }
        files.iter().try_for_each(|(name, _)| self.add(&folder.join(name), kind))?;
        files.iter().try_for_each(|(name, text)| kind.write(&folder.join(name), text.as_bytes()))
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

fn ending(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
