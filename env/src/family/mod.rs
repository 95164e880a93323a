//! Families of worlds: a seed draws the sheep, bodies, senses, goals and ground.

mod formula;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use self::formula::{Numbers, filled};
use crate::game::field::Field;
use crate::io::{Source, read_text};
use crate::seed::{Generator, Purpose, generator};
use crate::world::World;
use crate::world::configuration::{Configuration, Task};
use crate::world::draft::Draft;

const FILE_LIMIT_MB: u64 = 1;
const MOST_OPTIONS: usize = 1_000;
/// The draws of options and numbers, and the worlds made of them, that are tried for one that can be played.
const DRAWS: usize = 20_000;
const WORLDS: usize = 40;

/// A list of choices, each of which picks one of its options. Clones are cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Family(Arc<File>);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    name: String,
    choice: Vec<Choice>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Choice {
    /// That it picks any.
    #[serde(default = "one")]
    chance: f64,
    option: Vec<Alternative>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Alternative {
    #[serde(default)]
    name: String,
    #[serde(default = "one")]
    weight: f64,
    /// It can be picked only after one of these, if there are any, and never after one of those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    after: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unless: Vec<String>,
    #[serde(default, skip_serializing_if = "Table::is_empty")]
    numbers: Table,
    #[serde(default, skip_serializing_if = "Table::is_empty")]
    world: Table,
}

fn one() -> f64 {
    1.0
}

/// The options of one world, each with the numbers as they stood after it.
type Picks<'a> = Vec<(&'a Alternative, Numbers)>;

impl Family {
    /// The name of the one that is built in.
    pub const BROAD: &str = "broad";

    /// That one, or else a file relative to `folder`.
    pub fn named(name: &str, folder: &Path) -> Result<Self> {
        if name == Self::BROAD {
            return Self::parse(name, include_str!("broad.toml"));
        }
        let file = folder.join(name);
        ensure!(
            file.exists(),
            "there is no family {name:.64?}; use {}, or the name of a file",
            Self::BROAD
        );
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        Self::parse(&stem, &read_text(&file, FILE_LIMIT_MB)?)
            .with_context(|| file.display().to_string())
    }

    /// The family that a TOML document describes. It is called `name`, unless that gives another.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let mut file: File = toml::from_str(text).map_err(|error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            anyhow!("line {line}: {}", error.message())
        })?;
        let mut names = Vec::new();
        for (number, Choice { chance, option }) in (1..).zip(&file.choice) {
            ensure!((0.0..=1.0).contains(chance), "choice {number}: `chance` must be from 0 to 1");
            for it in option {
                ensure!(
                    it.weight > 0.0 && it.weight < 1e9,
                    "choice {number}: a `weight` must be above 0 and below 1e9"
                );
                if let Some(unknown) =
                    it.after.iter().chain(&it.unless).find(|name| !names.contains(name))
                {
                    anyhow::bail!("choice {number}: no earlier option is named {unknown:.64?}");
                }
            }
            names.extend(option.iter().map(|it| &it.name));
            ensure!(names.len() <= MOST_OPTIONS, "a family may have {MOST_OPTIONS} options in all");
        }
        if file.name.is_empty() {
            name.clone_into(&mut file.name);
        }
        Ok(Self(Arc::new(file)))
    }

    /// Its own, or its file's.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The keys of its file.
    pub fn to_table(&self) -> Table {
        Table::try_from(&*self.0).expect("it was read from TOML")
    }

    /// Fails if some option never gives a world that can be played. Draws pass over such worlds, and would hide a mistake.
    pub fn check(&self) -> Result<()> {
        let mut proven = Vec::<&Alternative>::new();
        for (number, choice) in (1..).zip(&self.0.choice).filter(|it| it.1.chance > 0.0) {
            for (index, option) in (1..).zip(&choice.option) {
                if !proven.iter().any(|&it| std::ptr::eq(it, option)) {
                    let has_it =
                        |picks: &Picks<'_>| picks.iter().any(|it| std::ptr::eq(it.0, option));
                    let found = self
                        .first_world(&mut generator(0, Purpose::Family, &[number, index]), has_it);
                    let found = found.with_context(|| {
                        format!("the family {}, choice {number}, option {index}", self.name())
                    })?;
                    proven.extend(found.1.into_iter().map(|it| it.0));
                }
            }
        }
        self.draw(&mut generator(0, Purpose::Family, &[]), None).map(drop)
    }

    /// A world that can be played, with so many `dogs` if that is given. The one configuration of its study is the one drawn.
    pub fn draw(&self, random: &mut Generator, dogs: Option<usize>) -> Result<World> {
        let suits = |picks: &Picks<'_>| {
            dogs.is_none_or(|dogs| sizes(picks).is_ok_and(|it| it.dogs() == dogs))
        };
        Ok(self
            .first_world(random, suits)
            .with_context(|| format!("the family {}", self.name()))?
            .0)
    }

    /// World number `number` of those that results of this `seed` are reported on.
    pub fn member(&self, seed: u64, number: u64) -> Result<World> {
        self.draw(&mut generator(seed, Purpose::Family, &[number]), None)
    }

    fn first_world(
        &self,
        random: &mut Generator,
        suits: impl Fn(&Picks<'_>) -> bool,
    ) -> Result<(World, Picks<'_>)> {
        let (mut last, mut tried) = (anyhow!("it is never picked, or too seldom"), 0);
        for _ in 0..DRAWS {
            let picks = self.pick(random)?;
            if !suits(&picks) {
                continue;
            }
            match (world_of(&picks, random), tried) {
                (Ok(world), _) => return Ok((world, picks)),
                (Err(error), WORLDS) => return Err(error),
                (Err(error), _) => (last, tried) = (error, tried + 1),
            }
        }
        Err(last)
    }

    fn pick(&self, random: &mut Generator) -> Result<Picks<'_>> {
        let mut picks = Picks::new();
        for choice in &self.0.choice {
            let has = |names: &[String]| picks.iter().any(|it| names.contains(&it.0.name));
            let open = Vec::from_iter(
                choice
                    .option
                    .iter()
                    .filter(|it| (it.after.is_empty() || has(&it.after)) && !has(&it.unless)),
            );
            let Some(&option) = open
                .choose_weighted(random, |it| it.weight)
                .ok()
                .filter(|_| random.random_bool(choice.chance))
            else {
                continue;
            };
            let earlier = picks.last().map(|it| it.1.clone()).unwrap_or_default();
            let mut numbers = earlier.clone();
            for (name, given) in &option.numbers {
                let value = filled(given, &earlier, random)?;
                let number = value.as_float().or(value.as_integer().map(|it| it as f64));
                let number = number.with_context(|| {
                    format!("`numbers.{name}` must be a number, or a formula like \"= 1..5\"")
                })?;
                numbers.insert(
                    name.clone(),
                    if ["dogs", "sheep", "black"].contains(&&**name) {
                        number.round()
                    } else {
                        number
                    },
                );
            }
            picks.push((option, numbers));
        }
        Ok(picks)
    }
}

fn sizes(picks: &Picks<'_>) -> Result<Configuration> {
    let count = |name: &str| Some(*picks.last()?.1.get(name)? as usize);
    let (dogs, sheep) = count("dogs")
        .zip(count("sheep"))
        .context("it must draw `numbers.dogs` and `numbers.sheep`")?;
    ensure!(count("black") != Some(0), "`numbers.black` is under 1");
    Configuration::new(Task::with_black(count("black")), dogs, sheep)
}

fn world_of(picks: &Picks<'_>, random: &mut Generator) -> Result<World> {
    let (mut draft, configuration) = (Draft::of(World::shared_default()), sizes(picks)?);
    let names = Vec::from_iter(picks.iter().map(|it| &*it.0.name).filter(|it| !it.is_empty()));
    let (own, name) = (
        configuration.to_string(),
        if names.is_empty() { "drawn".to_owned() } else { names.join(" ") },
    );
    let mut lay = |name: &str, keys: Value| {
        let text = toml::to_string(&keys)?;
        let source = Source { name, is_file: false, text: &text };
        draft.lay(source, &source.parse()?, None)
    };
    for (option, numbers) in picks.iter().filter(|it| !it.0.world.is_empty()) {
        let mut keys = filled(&option.world.clone().into(), numbers, random)?;
        keys.get_mut("max_ticks")
            .into_iter()
            .for_each(|it| *it = it.as_float().map_or(it.clone(), |it| it.round().into()));
        lay(&format!("the option {:?}", option.name), keys)?;
    }
    let named = picks.iter().rev().find_map(|it| it.0.world.get("study")?.get("baseline"));
    let baseline = named.cloned().unwrap_or("swarm".into());
    let mut study: Table = format!(
        "study = {{ quick = ['{own}'], paper = [], watch = '{own}', baseline = {baseline} }}"
    )
    .parse()?;
    study.insert("name".to_owned(), name.into());
    lay("the family", study.into())?;
    let world = draft.finish()?;
    Field::scattered(&world, configuration, random).check_unsolved()?;
    world.typical().trap().map_or(Ok(world), |trap| Err(anyhow!(trap)))
}
