//! Sets of layouts. All dogs play the same ones, so that their results can be paired.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use sheepdog_env::io::read_text;
use sheepdog_env::{Configuration, Family, Field, Point, Purpose, Task, World, generator};

use crate::json_lines::{self, Count, FILE_LIMIT_MB, read_lines};
use crate::results::Results;
use crate::trial::{Trial, configuration_of};

const COURSE_LAYOUTS: &str = include_str!("../data/layouts.jsonl");
const COURSE_BEST: &str = include_str!("../data/best-2013.csv");
const TOURNAMENT: &str = include_str!("../data/tournament-2013.csv");

const LAYOUT_KEYS: &[&str] = &["name", "task", "dogs", "black", "sheep", "seed"];
const DEFAULT_TRIALS: usize = 10;
const FAMILY_TRIALS: usize = 4;
const MAX_FAMILY_TRIALS: usize = 50_000;
/// The most dogs and sheep in all layouts of a suite together, which bounds its memory.
const MAX_ANIMALS: usize = 20_000_000;

/// Trials, with the 2013 class's mean ticks for the configurations that have one.
#[derive(Clone, Debug)]
pub struct Suite {
    trials: Vec<Trial>,
    class_of_2013: HashMap<String, f64>,
    /// The name of the family that its worlds are drawn from, if it has several.
    pub(crate) family: Option<String>,
}

#[derive(Deserialize)]
struct LayoutLine {
    name: String,
    task: String,
    dogs: Dogs,
    seed: Option<Count>,
    black: Option<Count>,
    sheep: Vec<Point>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a whole number of dogs, or a list of their [x, y]")]
enum Dogs {
    Count(Count),
    Placed(Vec<Point>),
}

#[derive(Deserialize)]
struct TournamentLine {
    task: String,
    dogs: usize,
    sheep: usize,
    black: usize,
    mean_ticks: f64,
}

impl Suite {
    /// The names of the default world's suites.
    pub const NAMES: &[&str] = &["quick", "course", "tournament"];

    /// A suite of `world` with `trials` layouts of each configuration, or its usual number.
    ///
    /// Each world has `quick`, and some have `paper`. `seed` draws the layouts, except those of `course`, which are fixed.
    pub fn named(world: &World, name: &str, trials: Option<usize>, seed: u64) -> Result<Self> {
        let study = world.study();
        match name {
            "quick" => Self::generated(world, &study.quick, trials, seed),
            "paper" if !study.paper.is_empty() => {
                Self::generated(world, &study.paper, trials, seed)
            }
            "course" if world.is_default() => Self::course()?.first(trials),
            "tournament" if world.is_default() => {
                let configurations: Vec<_> = tournament()?.into_iter().map(|line| line.0).collect();
                Self::generated(world, &configurations, trials, seed)
            }
            _ => {
                let own = if world.is_default() { Self::NAMES } else { &Self::NAMES[..1] };
                let names: Vec<_> =
                    own.iter().copied().chain(study.paper.first().map(|_| "paper")).collect();
                bail!(
                    "there is no suite `{name}` in the world {}; use one of {}",
                    world.name(),
                    names.join(", ")
                )
            }
        }
    }

    /// `trials` random layouts (10 by default) of each configuration.
    ///
    /// A layout depends only on the seed, its configuration and its number. Training never draws it.
    pub fn generated(
        world: &World,
        configurations: &[Configuration],
        trials: Option<usize>,
        seed: u64,
    ) -> Result<Self> {
        let count = trials.unwrap_or(DEFAULT_TRIALS);
        // A trial's own bookkeeping is about as large as 20 animals.
        let animals: usize =
            configurations.iter().map(|each| each.dogs() + each.sheep() + 20).sum();
        let most = MAX_ANIMALS / animals.max(1);
        ensure!((1..=most).contains(&count), "this suite takes 1 to {most} trials, not {count}");
        let mut trials = Vec::new();
        for &configuration in configurations {
            let name = configuration.to_string();
            for number in 0..count as u64 {
                let path: Vec<_> = name.bytes().map(u64::from).chain([number]).collect();
                let mut random = generator(seed, Purpose::Evaluation, &path);
                let field = Field::scattered(world, configuration, &mut random);
                field.check_unsolved()?;
                trials.push(Trial::new(format!("{name}/{number:02}"), field));
            }
        }
        if !world.is_default() {
            return Self::from_trials(trials);
        }
        let mut means = Self::course_means(|_| true)?;
        means.extend(tournament()?.into_iter().map(|(each, mean)| (each.to_string(), mean)));
        Ok(Self { class_of_2013: means, ..Self::from_trials(trials)? })
    }

    /// So many `worlds` of a family, each with its own sizes and tick limit, and `trials` layouts (4 by default) of each.
    pub fn of_family(
        family: &Family,
        worlds: usize,
        trials: Option<usize>,
        seed: u64,
    ) -> Result<Self> {
        let count = trials.unwrap_or(FAMILY_TRIALS);
        ensure!(
            (1..=MAX_FAMILY_TRIALS).contains(&worlds.saturating_mul(count)),
            "a family's suite takes 1 to {MAX_FAMILY_TRIALS} trials in all"
        );
        family.check()?;
        let mut all = Vec::new();
        for number in 0..worlds as u64 {
            let world = family.member(seed, number)?;
            let (sizes, random) =
                (world.study().watch, &mut generator(seed, Purpose::Evaluation, &[number]));
            all.extend((0..count).map(|trial| {
                let mut trial = Trial::new(
                    format!("{number:02}-{sizes}/{trial:02}"),
                    Field::scattered(&world, sizes, random),
                );
                trial.max_ticks = Some(world.max_ticks());
                trial
            }));
        }
        Ok(Self {
            trials: all,
            class_of_2013: HashMap::new(),
            family: Some(family.name().to_owned()),
        })
    }

    /// The layouts in a file, one JSON object a line; only the first `trials` of each configuration.
    ///
    /// `seed` draws the noise, and the ranges of layouts that have no seed of their own.
    pub fn read(
        world: &World,
        file: impl AsRef<Path>,
        trials: Option<usize>,
        seed: u64,
    ) -> Result<Self> {
        let file = file.as_ref();
        Self::parse(world, &file.display().to_string(), &read_text(file, FILE_LIMIT_MB)?, seed)?
            .first(trials)
    }

    /// A suite of your own trials. Their names must differ, and their world must not.
    pub fn from_trials(trials: Vec<Trial>) -> Result<Self> {
        ensure!(!trials.is_empty(), "a suite needs at least one trial");
        let mut names = HashSet::new();
        if let Some(twice) = trials.iter().find(|trial| !names.insert(trial.name().trim())) {
            bail!("two trials are named {:?}; give each its own name", twice.name());
        }
        let world = trials[0].field().world();
        ensure!(
            trials.iter().all(|it| it.field().world() == world),
            "a suite's trials must be of one world"
        );
        Ok(Self { trials, class_of_2013: HashMap::new(), family: None })
    }

    /// The trials, in order.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The world of its trials, or the first of a family's.
    pub fn world(&self) -> &World {
        self.trials[0].field().world()
    }

    /// The mean ticks of the best 2013 player in a configuration, where they are known.
    pub(crate) fn class_of_2013(&self, configuration: &str) -> Option<f64> {
        self.class_of_2013.get(configuration).copied()
    }

    /// The layouts in `text`, which errors call `file`.
    pub fn parse(world: &World, file: &str, text: &str, suite_seed: u64) -> Result<Self> {
        let (mut names, mut animals) = (HashSet::new(), 0);
        Self::from_trials(read_lines(file, text, LAYOUT_KEYS, |line: LayoutLine| {
            ensure!(
                names.insert(line.name.clone()),
                "key `name`: an earlier layout is named {:?} too; give each its own name",
                line.name
            );
            let task = json_lines::task(&line.name, &line.task, line.black)?;
            let dogs = match &line.dogs {
                Dogs::Count(count) => count.0,
                Dogs::Placed(dogs) => dogs.len(),
            };
            Configuration::new(Task::Basic, dogs, 1).context("key `dogs`")?;
            Configuration::new(Task::Basic, 1, line.sheep.len()).context("key `sheep`")?;
            Configuration::new(task, 1, line.sheep.len()).context("key `black`")?;
            animals += dogs + line.sheep.len();
            ensure!(animals <= MAX_ANIMALS, "a file may hold {MAX_ANIMALS} dogs and sheep in all");
            let seed = json_lines::seed(&line.name, line.seed, suite_seed);
            let field =
                Field::with_sheep(world, task, dogs, line.sheep, seed).context("key `sheep`")?;
            let field = match line.dogs {
                Dogs::Placed(dogs) => Field::new(world, task, dogs, field.sheep().to_vec(), seed)
                    .context("key `dogs`")?,
                Dogs::Count(_) => field,
            };
            field.check_ways().context("key `sheep`")?;
            let is_repeat = line.seed.is_some() && suite_seed != 0;
            Ok(Trial::new(line.name, if is_repeat { field.with_noise(suite_seed) } else { field }))
        })?)
    }

    fn course() -> Result<Self> {
        Self::parse(&World::default(), "the course suite", COURSE_LAYOUTS, 0)
    }

    /// Keeps the first `trials` of each configuration. One that holds only the course's own layouts
    /// gets the 2013 mean over those same layouts.
    fn first(mut self, trials: Option<usize>) -> Result<Self> {
        ensure!(trials != Some(0), "a suite needs at least 1 trial of each configuration");
        let mut seen = HashMap::new();
        self.trials.retain(|trial| {
            let count = seen.entry(configuration_of(trial.name()).to_owned()).or_insert(0);
            *count += 1;
            trials.is_none_or(|most| *count <= most)
        });
        let course = Self::course()?.trials;
        let names: HashSet<_> = self.trials.iter().map(Trial::name).collect();
        self.class_of_2013 = Self::course_means(|trial| names.contains(trial))?;
        for trial in self.trials.iter().filter(|trial| !course.contains(trial)) {
            self.class_of_2013.remove(configuration_of(trial.name()));
        }
        Ok(self)
    }

    fn course_means(wanted: impl Fn(&str) -> bool) -> Result<HashMap<String, f64>> {
        let mut sums: HashMap<String, (f64, f64)> = HashMap::new();
        let best = Results::parse("the 2013 results", COURSE_BEST)?;
        for outcome in best.outcomes().iter().filter(|outcome| wanted(&outcome.trial)) {
            let (sum, count) = sums.entry(configuration_of(&outcome.trial).into()).or_default();
            (*sum, *count) = (*sum + f64::from(outcome.ticks), *count + 1.0);
        }
        Ok(sums.into_iter().map(|(name, (sum, count))| (name, sum / count)).collect())
    }
}

/// The configurations of the 2013 tournament, each with its winner's mean ticks.
fn tournament() -> Result<Vec<(Configuration, f64)>> {
    let entry = |line: csv::Result<TournamentLine>| {
        let line = line?;
        let task = Task::with_black((line.task == "advanced").then_some(line.black));
        Ok((Configuration::new(task, line.dogs, line.sheep)?, line.mean_ticks))
    };
    csv::Reader::from_reader(TOURNAMENT.as_bytes()).deserialize().map(entry).collect()
}
