//! Replacing a file, so that it is never half written.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

const TEMPORARY_PREFIX: &str = ".sheepdog-tmp-";
const STANDARD_OUTPUT: [&str; 3] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];
const DESCRIPTORS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

/// Writes `bytes` under a temporary name and renames it. A stream is appended to instead.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_dated(path, bytes, None)
}

/// The same, with a time of modification.
pub(super) fn write_dated(path: &Path, bytes: &[u8], time: Option<SystemTime>) -> Result<()> {
    let written = if STANDARD_OUTPUT.iter().any(|name| path == Path::new(name)) {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else if is_stream(path) {
        File::options().append(true).open(path).and_then(|mut file| file.write_all(bytes))
    } else {
        replace(&resolved(path), bytes, time)
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Finds the usual reasons why `file` cannot be written, before the work rather than after it.
pub(super) fn check_writable(file: &Path) -> Result<()> {
    let name = file.display();
    ensure!(!file.is_dir(), "cannot write {name}: it is a folder; name a file");
    if is_stream(file) {
        return Ok(());
    }
    let target = resolved(file);
    ensure!(
        folder_of(&target).is_dir(),
        "cannot write {name}: its folder does not exist; make it first"
    );
    let probe = match fs::metadata(&target) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => temporary_beside(&target).map(drop),
    };
    probe.with_context(|| format!("cannot write {name}"))
}

/// Whether `path` is a pipe, a device or an open descriptor, which a rename would not reach.
pub fn is_stream(path: &Path) -> bool {
    DESCRIPTORS.iter().any(|name| path.starts_with(name)) || (path.exists() && !path.is_file())
}

/// Whether a file of this name was left by a write that was killed.
pub fn is_leftover(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX)
}

fn replace(target: &Path, bytes: &[u8], time: Option<SystemTime>) -> io::Result<()> {
    let mut file = temporary_beside(target)?;
    if let Ok(old) = fs::metadata(target) {
        // Some file systems have no permissions to set.
        let _ = file.as_file().set_permissions(old.permissions());
    }
    file.as_file_mut().write_all(bytes)?;
    // Nor do all let their times be set.
    let _ = time.map(|time| file.as_file().set_modified(time));
    file.as_file().sync_all()?;
    // On Windows this replaces a file that is open elsewhere, which `persist` does not.
    fs::rename(file.path(), target)
}

fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    // Made like any new file, and not for the owner alone as temporary ones are.
    let create = |path: &Path| File::create_new(path);
    tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder_of(target), create)
}

fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
