//! What reaches the terminal. Names come from anybody, and must not steer it.

use std::io::{self, Write};

use sheepdog_env::io::printable;

/// Standard output.
pub struct Results;

impl Write for Results {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write_all(printable(&String::from_utf8_lossy(bytes)).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

/// A line on standard error. If that is closed, it must not end a run, as `eprintln!` would.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Shows the library's warnings.
pub struct Warnings;

impl log::Log for Warnings {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("sheepdog")
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            note(&format!("warning: {}", record.args()));
        }
    }

    fn flush(&self) {}
}
