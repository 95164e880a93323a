//! Reading files of bounded size, so that naming the wrong one cannot use up the memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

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
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !malformed,
        "{}, line {}: this is not UTF-8 text; save it as UTF-8",
        path.display(),
        1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count()
    );
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
