//! Replacing a file, so that it is never half written.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::fingerprint;

const TEMPORARY_PREFIX: &str = ".sheepdog-tmp-";
const STANDARD_OUTPUT: [&str; 3] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];
const DESCRIPTORS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
/// The pauses before each new try of a blocked rename: five seconds in all.
const PAUSES_MS: [u64; 9] = [10, 20, 40, 80, 160, 320, 640, 1280, 2560];

/// Writes `bytes` under a temporary name and renames it. A stream is appended to instead.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = if STANDARD_OUTPUT.iter().any(|name| path == Path::new(name)) {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else if is_stream(path) {
        File::options().append(true).open(path).and_then(|mut file| file.write_all(bytes))
    } else {
        replace(&resolved(path), bytes)
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Finds the usual reasons why `file` cannot be written, before the work rather than after it.
pub fn check_writable(file: &Path) -> Result<()> {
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

fn replace(target: &Path, bytes: &[u8]) -> io::Result<()> {
    remove_leftovers(target);
    let mut file = temporary_beside(target)?;
    if let Ok(old) = fs::metadata(target) {
        // Some file systems have no permissions to set.
        let _ = file.as_file().set_permissions(old.permissions());
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    let persist = |file: NamedTempFile| file.persist(target).map_err(|it| (it.error, it.file));
    patiently(file, persist, std::thread::sleep).map(drop)
}

/// Tries again while access is denied, as it is on Windows while a virus scanner reads a file.
fn patiently<T, U>(
    mut input: T,
    mut attempt: impl FnMut(T) -> Result<U, (io::Error, T)>,
    mut pause: impl FnMut(Duration),
) -> io::Result<U> {
    const SHARING_VIOLATION: i32 = 32;
    let is_blocked = |error: &io::Error| {
        matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ResourceBusy)
            || (cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION))
    };
    for milliseconds in PAUSES_MS {
        match attempt(input) {
            Err((error, again)) if is_blocked(&error) => input = again,
            done => return done.map_err(|(error, _)| error),
        }
        pause(Duration::from_millis(milliseconds));
    }
    attempt(input).map_err(|(error, _)| error)
}

fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    // Made like any new file, and not for the owner alone as temporary ones are.
    let create = |path: &Path| File::create_new(path);
    tempfile::Builder::new().prefix(&prefix_for(target)).make_in(folder_of(target), create)
}

fn remove_leftovers(target: &Path) {
    let prefix = prefix_for(target);
    for entry in fs::read_dir(folder_of(target)).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// It is short however long the target's name is.
fn prefix_for(target: &Path) -> String {
    let name = target.file_name().unwrap_or_default();
    format!("{TEMPORARY_PREFIX}{}-", fingerprint(name.as_encoded_bytes()))
}

fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a rename that fails `failures` times succeeds, and the pauses that it took.
    fn rename(failures: usize, kind: ErrorKind) -> (bool, usize) {
        let mut pauses = 0;
        let attempt = |tries| if tries < failures { Err((kind.into(), tries + 1)) } else { Ok(()) };
        (patiently(0, attempt, |_| pauses += 1).is_ok(), pauses)
    }

    #[test]
    fn a_blocked_rename_is_tried_again_for_a_while_and_a_failed_one_is_not() {
        assert_eq!(rename(3, ErrorKind::PermissionDenied), (true, 3));
        assert_eq!(rename(99, ErrorKind::PermissionDenied), (false, PAUSES_MS.len()));
        assert_eq!(rename(1, ErrorKind::StorageFull), (false, 0));
    }

    #[test]
    fn a_write_clears_away_what_a_killed_write_of_that_file_left() {
        let folder = tempfile::tempdir().unwrap();
        let [own, other] = ["own", "other"].map(|name| folder.path().join(name));
        let left = [&own, &other].map(|file| temporary_beside(file).unwrap().keep().unwrap().1);
        write_atomically(&own, b"whole").unwrap();
        assert_eq!(left.map(|file| file.exists()), [false, true]);
    }
}
