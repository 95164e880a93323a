//! Reading and writing users' files safely.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

const TEMPORARY_PREFIX: &str = ".sheepdog-tmp-";

/// Reads a file of at most `limit_mb` megabytes.
pub fn read_limited(path: &Path, limit_mb: u64) -> Result<Vec<u8>> {
    let limit = limit_mb << 20;
    let read = || {
        let file = File::open(path)?;
        let mut bytes = Vec::new();
        let stated = file.metadata()?.len();
        if stated <= limit {
            file.take(limit + 1).read_to_end(&mut bytes)?;
        }
        io::Result::Ok((stated.max(bytes.len() as u64), bytes))
    };
    let (size, bytes) = read().with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(size <= limit, "{} is larger than the limit of {limit_mb} MB", path.display());
    Ok(bytes)
}

/// Reads text as editors save it: UTF-8, or UTF-16 with a byte-order mark, with any line ending.
pub fn read_text(path: &Path, limit_mb: u64) -> Result<String> {
    let bytes = read_limited(path, limit_mb)?;
    let utf16 = |decode: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(decode).collect();
        String::from_utf16(&units).map_err(|_| anyhow!("{} is damaged UTF-16", path.display()))
    };
    let text = match bytes.first_chunk() {
        Some([0xff, 0xfe]) => utf16(u16::from_le_bytes)?,
        Some([0xfe, 0xff]) => utf16(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
            anyhow!("{}, line {line}: this is not UTF-8 text; save it as UTF-8", path.display())
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// Writes `bytes` under a temporary name and renames it, so that `path` is never half written.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        if path.exists() && !path.is_file() {
            // Renaming would replace a device or a pipe rather than write to it.
            return fs::write(path, bytes);
        }
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        let temporary =
            target.with_file_name(format!("{TEMPORARY_PREFIX}{}-{name}", std::process::id()));
        let mut file = File::create(&temporary)?;
        let written = file.write_all(bytes).and_then(|()| file.sync_all());
        drop(file);
        written.and_then(|()| fs::rename(&temporary, &target)).inspect_err(|_| {
            let _ = fs::remove_file(&temporary);
        })
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Whether a file of this name was left by a write that was killed.
pub fn is_leftover(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX)
}
