//! The `sheepdog` command line. Each subcommand is a thin wrapper around a library call.

mod commands;
mod dogs;
mod progress;
mod signals;
mod terminal;

use std::io;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

// Burn allocates for every tensor, which is slow with the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Train, evaluate and watch dogs that herd sheep.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Threads to use; results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::note(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    if log::set_logger(&terminal::Warnings).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    signals::fail_on_file_size_limit();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from));
    pool.build_global().context("cannot start the threads; ask for fewer with --threads")?;
    cli.command.run(&mut terminal::Results)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
