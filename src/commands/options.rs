//! Options that several subcommands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use sheepdog_agents::{OutsideDog, Play, Player};
use sheepdog_env::io::Outputs;
use sheepdog_env::{Configuration, Draft, Task, World};
use sheepdog_eval::{Evaluation, Suite, TrackOptions};
use sheepdog_train::Settings;

use crate::{dogs, signals};

#[derive(clap::Args)]
pub struct OneConfiguration {
    /// The number of dogs
    #[arg(long, value_name = "D", requires = "sheep")]
    dogs: Option<usize>,
    /// The number of sheep
    #[arg(long, value_name = "S", requires = "dogs")]
    sheep: Option<usize>,
    /// The number of black sheep, which selects the advanced task
    #[arg(long, value_name = "B", requires = "sheep")]
    black: Option<usize>,
}

impl OneConfiguration {
    pub fn get(&self) -> Result<Option<Configuration>> {
        let given = self.dogs.zip(self.sheep);
        given
            .map(|(dogs, sheep)| Configuration::new(Task::with_black(self.black), dogs, sheep))
            .transpose()
    }
}

/// What a file of tracks leaves unsaid.
#[derive(clap::Args)]
#[command(next_help_heading = "Tracks")]
pub struct Tracking {
    /// The ids or roles of the dogs. Every animal without a role is then a sheep
    #[arg(long, value_name = "ID", value_delimiter = ',', requires = "tracks")]
    dog: Vec<String>,
    /// The ids or roles of animals to leave out
    #[arg(long, value_name = "ID", value_delimiter = ',', requires = "tracks")]
    skip: Vec<String>,
    /// Which column is the trial, role, id, time, date, x, y, longitude or latitude, such as trial=muster
    #[arg(long, value_name = "MEANING=NAME", value_parser = |it: &str| pair(it, "="), requires = "tracks")]
    column: Vec<(String, String)>,
    /// seconds, milliseconds, ticks, hhmmss, days, or a pattern like "%d/%m/%Y %H:%M:%S"
    #[arg(long, value_name = "FORMAT", requires = "tracks")]
    time_format: Option<String>,
    /// The times of one trial, written as the file's are [default: trials end where nobody is heard from]
    #[arg(long, value_name = "FROM..TO", value_parser = |it: &str| pair(it, ".."), requires = "tracks")]
    drive: Vec<(String, String)>,
}

fn pair(text: &str, between: &str) -> Result<(String, String), String> {
    let (first, second) = text.split_once(between).ok_or(format!("it has no `{between}`"))?;
    Ok((first.trim().to_owned(), second.trim().to_owned()))
}

impl Tracking {
    pub fn options(&self) -> TrackOptions {
        let mut options = TrackOptions::default();
        (options.dogs, options.skip, options.columns) =
            (self.dog.clone(), self.skip.clone(), self.column.clone());
        (options.time_format, options.drives) = (self.time_format.clone(), self.drive.clone());
        options
    }
}

#[derive(clap::Args)]
pub struct Replacing {
    /// Replace files that sheepdog did not write, or that were edited since. Inputs are never replaced
    #[arg(long)]
    force: bool,
}

impl Replacing {
    /// For a command that reads `inputs`.
    pub fn outputs(&self, inputs: impl IntoIterator<Item = PathBuf>) -> Outputs {
        sheepdog_train::outputs(inputs, self.force)
    }
}

#[derive(Debug, clap::Args)]
pub struct Where {
    /// A preset or a world file; `sheepdog world` lists the presets [default: the one that the dogs trained in, or trials]
    #[arg(long, value_name = "NAME|FILE")]
    pub world: Option<String>,
    /// Change one key of the world, such as world.dogs.speed=3
    #[arg(long, value_name = "world.KEY=VALUE")]
    set: Vec<String>,
}

impl Where {
    /// The world in which `dogs` are to play.
    pub fn get<'a>(&self, dogs: impl IntoIterator<Item = &'a str>) -> Result<World> {
        let world = match &self.world {
            Some(name) => World::named(name)?,
            None => {
                // A name that is no dog's may be one of merged results. Else it is refused when it is to play.
                let dogs: Vec<_> =
                    dogs.into_iter().filter_map(|dog| dogs::Loaded::new(dog).ok()).collect();
                dogs::world_of(&dogs)?
            }
        };
        changed(&world, &self.set)
    }

    /// Fails if a change, or a change of the key `varied`, reaches no dog of any game of `suite`.
    pub fn check_reach(&self, varied: Option<&str>, suite: &Suite) -> Result<()> {
        let dogs = suite.trials().iter().map(|trial| trial.field().dogs().len()).max().unwrap_or(1);
        let keys = self.set.iter().filter_map(|change| change.split('=').next()).chain(varied);
        let mut keys = keys.filter_map(|key| key.trim().strip_prefix("world."));
        keys.try_for_each(|key| suite.world().check_reaches(key, dogs))
    }
}

/// `world` after some `world.KEY=VALUE`.
pub fn changed(world: &World, assignments: &[String]) -> Result<World> {
    if let Some(other) = assignments.iter().find(|it| !it.trim_start().starts_with("world.")) {
        bail!("only the world can be set here; write it like --set world.{other}");
    }
    let mut draft = Draft::of(world);
    for assignment in assignments {
        draft.set(&assignment.trim_start()["world.".len()..])?;
    }
    draft.finish()
}

#[derive(Debug, clap::Args)]
pub struct Playing {
    #[command(flatten)]
    pub world: Where,
    /// Draws the layouts, and any random choices of the dogs
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The tick at which a trial times out [default: the world's; 10000 in trials]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    max_ticks: Option<u32>,
    #[command(flatten)]
    pub choosing: Choosing,
    /// Outside dogs' think time for each move (RoboCup's is 20); a late move takes effect a tick later
    #[arg(long, value_name = "MS", value_parser = time)]
    pub think_ms: Option<f64>,
    /// An outside dog that takes this long over one reply forfeits the trial
    #[arg(long, value_name = "S", value_parser = time, default_value_t = OutsideDog::PATIENCE.as_secs_f64())]
    hang_seconds: f64,
}

impl Playing {
    pub fn evaluation(&self, world: &World) -> Evaluation {
        let mut evaluation = Evaluation::for_world(world);
        (evaluation.seed, evaluation.max_ticks) =
            (self.seed, self.max_ticks.unwrap_or(world.max_ticks()));
        evaluation
    }

    pub fn player(&self, name: &str, dog: &str) -> Result<Player> {
        let budget = self.think_ms.map(|budget| Duration::from_secs_f64(budget / 1e3));
        let patience = Duration::from_secs_f64(self.hang_seconds) + budget.unwrap_or_default();
        let timed = |dog: OutsideDog| dog.think_time(budget).patience(patience);
        self.choosing.player(name, dog, &timed)
    }

    /// What must be said beside any result.
    pub fn caveat(&self) -> Option<String> {
        self.think_ms.map(|budget| {
            format!(
                "Outside dogs had {budget} ms to think, so these results depend on the machine."
            )
        })
    }
}

#[derive(Debug, clap::Args)]
pub struct Choosing {
    /// Have learned dogs always sample their actions, not only while a game is stalled
    #[arg(long)]
    sampled: bool,
    /// Have learned dogs always take their likeliest action, even if that loops
    #[arg(long, conflicts_with = "sampled")]
    greedy: bool,
}

impl Choosing {
    pub fn player(
        &self,
        name: &str,
        dog: &str,
        timed: &dyn Fn(OutsideDog) -> OutsideDog,
    ) -> Result<Player> {
        if dogs::is_outside(dog) {
            signals::stop_outside_dogs_on_signal()?;
        }
        dogs::Loaded::new(dog)?.player(name, self.play(), timed)
    }

    pub fn play(&self) -> Play {
        match (self.sampled, self.greedy) {
            (true, _) => Play::Sampled,
            (_, true) => Play::Greedy,
            _ => Play::default(),
        }
    }

    /// The option given, if any.
    pub fn flag(&self) -> Option<&'static str> {
        self.sampled.then_some("sampled").or(self.greedy.then_some("greedy"))
    }
}

fn time(text: &str) -> Result<f64, &'static str> {
    let time = text.parse().ok().filter(|time| *time > 0.0 && *time <= 1e6);
    time.ok_or("use a number above 0, up to 1000000")
}

#[derive(clap::Args)]
pub struct Configuring {
    /// A TOML file of settings; `train --print-config` explains them all
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A preset or a world file; `sheepdog world` lists the presets [default: trials]
    #[arg(long, value_name = "NAME|FILE")]
    world: Option<String>,
    /// Train on ever new worlds of a family: broad, or a file
    #[arg(long, value_name = "NAME|FILE", conflicts_with_all = ["world", "dogs"])]
    pub family: Option<String>,
    /// Change one setting, such as ppo.learning_rate=1e-3 or world.dogs.speed=3
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Dog-steps to train for, such as 5000000 or 5e6
    #[arg(long, value_name = "N")]
    steps: Option<String>,
    /// Train for this long, planning the steps to fit unless --steps is given
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    #[command(flatten)]
    pub only: OneConfiguration,
}

impl Configuring {
    /// Whether the run's length is given in seconds alone.
    pub fn is_timed(&self) -> bool {
        self.seconds.is_some() && self.steps.is_none()
    }

    pub fn settings(&self) -> Result<Settings> {
        let mut settings = self.config.iter().try_fold(Settings::new(), Settings::file)?;
        if let Some(name) = &self.world {
            settings = settings.world(&World::named(name)?);
        }
        if let Some(name) = &self.family {
            settings = settings.set(format!("family={}", serde_json::Value::from(&**name)));
        }
        if let Some(seconds) = self.seconds {
            settings = settings.set(format!("seconds={seconds:?}")).set("steps=0");
        }
        settings = self.only.get()?.into_iter().fold(settings, Settings::only);
        let steps = self.steps.iter().map(|steps| format!("steps={steps}"));
        Ok(self.set.iter().cloned().chain(steps).fold(settings, Settings::set))
    }
}

/// Dogs are named by text, so a run in any other folder could not be played.
pub fn check_run_folder(folder: &Path) -> Result<()> {
    ensure!(
        folder.to_str().is_some() || folder.is_dir(),
        "the name of {} is not UTF-8, so other commands could not use the run; choose another",
        folder.display()
    );
    Ok(())
}
