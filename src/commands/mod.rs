//! One file for each subcommand.

mod bench;
mod eval;
mod export;
mod fit;
mod import;
mod info;
mod options;
mod play;
mod simulate;
mod sweep;
mod tournament;
mod train;
mod watch;
mod world;

use std::io::Write;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Train a dog with PPO, then show it beside the baselines
    Train(train::Args),
    /// Compare dogs on the same layouts
    Eval(eval::Args),
    /// Replay dogs side by side, as a web page or a GIF
    Watch(watch::Args),
    /// List the worlds, or check, explain and draw one
    World(world::Args),
    /// Make a world of a GeoJSON map
    Import(import::Args),
    /// Fit a world's sheep to tracks of real ones
    Fit(fit::Args),
    /// Write a learned dog as one Python file, a Robotarium experiment, an ONNX model or a Java player
    Export(export::Args),
    /// Show what a dog file is and how it was trained
    Info(info::Args),
    /// Train a grid of settings over several seeds, and rank them
    Sweep(sweep::Args),
    /// Hold a tournament of groups and knockout games, or a round robin
    Tournament(tournament::Args),
    /// Be one dog in another simulator, speaking JSON lines on standard input and output
    Play(play::Args),
    /// Play scripted moves, and print where everyone ends up
    Simulate(simulate::Args),
    /// Measure the speed of the simulator, the network and training
    Bench(bench::Args),
}

impl Command {
    /// Whether outside dogs are to play against the clock.
    pub fn has_think_time(&self) -> bool {
        match self {
            Self::Eval(args) => args.playing.think_ms.is_some(),
            Self::Watch(args) => args.playing.think_ms.is_some(),
            Self::Tournament(args) => args.playing.think_ms.is_some(),
            _ => false,
        }
    }

    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Train(args) => args.run(out),
            Self::Eval(args) => args.run(out),
            Self::Watch(args) => args.run(out),
            Self::World(args) => args.run(out),
            Self::Export(args) => args.run(out),
            Self::Fit(args) => args.run(out),
            Self::Import(args) => args.run(out),
            Self::Info(args) => args.run(out),
            Self::Sweep(args) => args.run(out),
            Self::Tournament(args) => args.run(out),
            Self::Play(args) => args.run(out),
            Self::Simulate(args) => args.run(out),
            Self::Bench(args) => args.run(out),
        }
    }
}
