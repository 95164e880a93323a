//! `sheepdog watch`, which shows how dogs herd, where `eval` says how fast.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sheepdog_env::World;
use sheepdog_env::io::Output;
use sheepdog_eval::{Replay, Suite, baseline_to_beat};
use sheepdog_train::live_file;

use super::options::{OneConfiguration, Playing, Replacing, Tracking};
use crate::dogs;
use crate::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    /// Built-in names, dog files, run folders, search:DOG, exec:COMMAND, java:FOLDER or team:DOG,DOG. NAME=DOG gives one a name [default: the world's champion and baseline]
    #[arg(value_name = "DOG")]
    named: Vec<String>,
    #[command(flatten)]
    only: OneConfiguration,
    /// Take the layout from this file
    #[arg(long, value_name = "FILE", conflicts_with = "dogs")]
    layouts: Option<PathBuf>,
    /// Replay recorded tracks, on the ground of --world if one is given
    #[arg(long, value_name = "FILE|FOLDER", conflicts_with_all = ["dogs", "layouts", "named", "seen_by"])]
    tracks: Option<PathBuf>,
    /// Which layout to show, from 0, as numbered by `eval`
    #[arg(long, value_name = "N", default_value_t = 0)]
    trial: usize,
    /// Show what the dog with this id sees and believes
    #[arg(long, value_name = "ID")]
    seen_by: Option<NonZeroUsize>,
    #[command(flatten)]
    pub playing: Playing,
    /// The page or GIF to write [default: replay.html, which is opened when run from a terminal]
    #[arg(long, value_name = "FILE.html|FILE.gif")]
    out: Option<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    tracking: Tracking,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let file = self.out.clone().unwrap_or_else(|| "replay.html".into());
        Output::Replay.check_ending(&file)?;
        let world = self.playing.world.get(self.dogs())?;
        let inputs = self.dogs().flat_map(dogs::files).chain(world.files());
        let inputs = inputs.chain(self.layouts.clone()).chain(self.tracks.clone());
        self.replacing.outputs(inputs).add(&file, Output::Replay)?;
        if let Some(tracks) = &self.tracks {
            let ground = self.playing.world.world.as_ref().map(|_| &world);
            let (replay, read) =
                Replay::of_tracks(tracks, ground, self.trial, &self.tracking.options())?;
            replay.write(&file)?;
            writeln!(out, "{read}")?;
            return self.show(&file, out);
        }
        let suite = self.suite(&world)?;
        if !self.dogs().any(dogs::is_outside) {
            self.playing.world.check_reach(None, &suite)?;
        }
        let mut named = self.named.clone();
        if named.is_empty() {
            let baseline = baseline_to_beat(suite.trials(), None)?;
            named = vec![dogs::champion_of(suite.world()).to_owned(), baseline.name().to_owned()];
        }
        let (mut players, mut ages) = (Vec::new(), Vec::new());
        for (name, dog) in named.iter().map(|entry| dogs::name_and_dog(entry)) {
            let (dog, age) = newest(dog)?;
            players.push(self.playing.player(name, &dog)?);
            ages.extend(age.map(|age| format!("{name} is {age}.")));
        }
        let count = suite.trials().len();
        let trial = suite.trials().get(self.trial);
        let trial =
            trial.with_context(|| format!("there are {count} layouts; --trial counts from 0"))?;

        let replay = Replay::record(
            self.playing.evaluation(suite.world()),
            &players,
            trial,
            self.seen_by.map(|id| id.get() - 1),
        )?;
        replay.write(&file)?;
        for outcome in replay.outcomes() {
            let ending = if outcome.finished { "finished in" } else { "timed out after" };
            match &outcome.forfeit {
                Some(reason) => writeln!(out, "{} forfeited: {reason}", outcome.player)?,
                None => writeln!(out, "{} {ending} {} ticks.", outcome.player, outcome.ticks)?,
            }
        }
        ages.iter().chain(&self.playing.caveat()).try_for_each(|line| writeln!(out, "{line}"))?;
        self.show(&file, out)
    }

    fn show(&self, file: &Path, out: &mut dyn Write) -> Result<()> {
        writeln!(out, "The replay is {}.", file.display())?;
        if self.out.is_none() && io::stdout().is_terminal() && open::that_detached(file).is_err() {
            note("No browser could be started; open the file yourself.");
        }
        Ok(())
    }

    fn dogs(&self) -> impl Iterator<Item = &str> {
        self.named.iter().map(|entry| dogs::name_and_dog(entry).1)
    }

    fn suite(&self, world: &World) -> Result<Suite> {
        if let Some(file) = &self.layouts {
            return Suite::read(world, file, None, self.playing.seed);
        }
        let configuration = self.only.get()?.unwrap_or(world.study().watch);
        Suite::generated(
            world,
            &[configuration],
            Some(self.trial.saturating_add(1)),
            self.playing.seed,
        )
    }
}

/// The dog to show for `dog` and, if that is a run, which of its dogs it is.
fn newest(dog: &str) -> Result<(String, Option<String>)> {
    let run = dogs::network_alone(dog);
    if dogs::is_built_in(run) || !Path::new(run).is_dir() {
        return Ok((dog.to_owned(), None));
    }
    let (file, which) = match live_file(Path::new(run)) {
        Some(live) => (live.display().to_string(), "the newest dog of an unfinished run"),
        None => (run.to_owned(), "its run's best dog"),
    };
    let steps = dogs::learned(&file)?.header().origin.steps;
    let search = &dog[..dog.len() - run.len()];
    Ok((format!("{search}{file}"), Some(format!("{which}, from step {steps}"))))
}
