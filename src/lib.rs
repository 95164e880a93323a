//! The `sheepdog` command line. Each subcommand is a thin wrapper around a library call.
//!
//! It is a library only so that the Python package can hold it too, and is not a stable interface.

mod commands;
#[doc(hidden)]
pub mod dogs;
mod import;
mod progress;
mod signals;
mod terminal;

use std::ffi::OsString;
use std::io;

use anyhow::{Context, Result};
use clap::Parser;

/// Train, evaluate and watch dogs that herd sheep.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Threads to use; results do not depend on it [default: one for each core, or one with --think-ms]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

/// Runs a whole command line, once in a process, and returns its exit code.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    match run(Cli::parse_from(words)) {
        Ok(()) => 0,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            terminal::note(&format!("error: {error:#}"));
            1
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    if log::set_logger(&terminal::Warnings).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    signals::fail_on_file_size_limit();
    // Trials side by side would make each other's dogs late.
    let threads = cli.threads.map_or(usize::from(cli.command.has_think_time()), usize::from);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build_global().context("cannot start the threads; ask for fewer with --threads")?;
    cli.command.run(&mut terminal::Results)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
