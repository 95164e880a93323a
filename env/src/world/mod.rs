//! Everything about a game but its numbers of dogs and sheep: the file, the presets, and the values drawn for one game.

pub mod body;
mod briefing;
pub mod configuration;
pub mod draft;
mod fingerprint;
mod fitting;
mod ground;
pub mod instance;
pub mod keys;
mod later;
mod presets;
mod print;
mod released;
pub mod rules;
mod scatter;
pub mod search;
pub mod starts;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use rand::RngExt;
use serde::Deserialize;
use toml::{Table, Value};

use self::body::Body;
use self::configuration::Configuration;
use self::draft::{Draft, range};
use self::instance::Instance;
use self::keys::Model;
use self::presets::PRESETS;
use crate::geometry::earth::Anchor;
use crate::io::{Fault, Source, require, typed};
use crate::seed::{Generator, Purpose, generator};

/// Draws that a world with ranges must pass, besides those of its least and greatest values.
const CHECKED_DRAWS: u64 = 16;
/// Draws for one game, should the first ones be unplayable.
const REDRAWS: u64 = 20;

/// A field, a goal, sheep and dogs, as a world file describes them. Clones are cheap.
///
/// ```
/// let world = sheepdog_env::World::named("lama")?.with("dogs.speed=0.3")?;
/// assert_eq!(world.max_ticks(), 20_000);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct World(Arc<Checked>);

#[derive(Debug)]
struct Checked {
    name: String,
    label: String,
    files: Vec<PathBuf>,
    table: Table,
    study: Study,
    fingerprint: String,
    /// With every range at its middle.
    typical: Arc<Instance>,
    varies: bool,
}

/// How a world is usually measured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Study {
    /// The configurations of its `quick` suite.
    pub quick: Vec<Configuration>,
    /// Those of its `paper` suite, if any.
    pub paper: Vec<Configuration>,
    /// The one to show.
    pub watch: Configuration,
    /// The name of the baseline to beat.
    pub baseline: String,
}

/// The course's game.
impl Default for World {
    fn default() -> Self {
        Self::shared_default().clone()
    }
}

/// Worlds are equal if their games are, whatever their names, tick limits and studies.
impl PartialEq for World {
    fn eq(&self, other: &Self) -> bool {
        self.0.fingerprint == other.0.fingerprint
    }
}

impl World {
    /// The name and a one-line summary of each preset.
    pub fn presets() -> impl Iterator<Item = (&'static str, &'static str)> {
        PRESETS.iter().map(|&(name, summary, _)| (name, summary))
    }

    /// The preset of this name, or else the world file.
    pub fn named(name: &str) -> Result<Self> {
        Draft::named(name, Path::new(""))?.finish()
    }

    /// The world that a TOML document describes. Errors call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::parse_in(name, text, Some(Path::new("")))
    }

    /// The same for a document that another program or an earlier release wrote. It can name no file.
    pub fn stored(name: &str, text: &str) -> Result<Self> {
        Self::parse_in(name, text, None)
    }

    fn parse_in(name: &str, text: &str, folder: Option<&Path>) -> Result<Self> {
        let (source, mut draft) =
            (Source { name, is_file: true, text }, Draft::of(Self::shared_default()));
        name.clone_into(&mut draft.name);
        draft.lay(source, &source.parse()?, folder)?;
        draft.finish()
    }

    /// The world that a table of keys describes, in any format.
    pub fn from_keys(name: &str, keys: &impl serde::Serialize) -> Result<Self> {
        Self::stored(name, &toml::to_string(keys)?)
    }

    /// This world with one change, such as `dogs.speed=3` or `field.fences.0.gate=4`.
    pub fn with(&self, assignment: &str) -> Result<Self> {
        let mut draft = Draft::of(self);
        draft.set(assignment).and_then(|()| draft.finish())
    }

    /// The name of its preset or file.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The preset whose rules it has, or else its name with a fingerprint of its rules.
    pub fn label(&self) -> String {
        self.0.label.clone()
    }

    /// What to call it in a title: its name, unless that is a preset's whose rules it does not have.
    pub fn title(&self) -> String {
        match preset_with(&self.0.fingerprint) {
            Some(preset) => preset.to_owned(),
            None if Self::presets().any(|it| it.0 == self.name()) => {
                format!("modified {}", self.name())
            }
            None => self.name().to_owned(),
        }
    }

    /// The files that it was read from: its own, and those of its bases.
    pub fn files(&self) -> Vec<PathBuf> {
        self.0.files.clone()
    }

    /// Whether `label` is that of a world with these rules, under any name.
    pub fn has_label(&self, label: &str) -> bool {
        label == self.0.label || label.ends_with(&format!("-{}", self.0.fingerprint))
    }

    /// This world as a map of a real field, with each range of its animals at the middle, but robots as slow and as large as they may be.
    ///
    /// Fails if its ground or its goal is drawn for each game.
    pub fn as_map(&self) -> Result<Self> {
        let mut draft = Draft::of(self);
        let keys = ["field", "goal"].into_iter().flat_map(|part| {
            let keys = self.0.table[part].as_table().into_iter().flatten();
            keys.map(move |(key, value)| (part, key, value))
        });
        for (part, key, value) in keys {
            if key == "walkers" {
                continue;
            }
            let count = value.get("count").map(Value::as_float);
            anyhow::ensure!(
                count.map_or(!has_range(value), |count| count == Some(0.0)),
                "`{part}.{key}` of the world {} is drawn anew for each game, so it is no map of a real field; \
             give a world that describes yours, with no range in [field] or [goal] and nothing scattered",
                self.name()
            );
        }
        if !self.0.varies {
            return Ok(self.clone());
        }
        let cautious = |body: &mut Value| {
            for (key, part) in [
                ("speed", 0.0),
                ("turn", 0.0),
                ("acceleration", 0.0),
                ("battery", 0.0),
                ("radius", 1.0),
            ] {
                body.get_mut(key).into_iter().for_each(|value| fix(value, &mut || part));
            }
        };
        cautious(&mut draft.table["dogs"]);
        draft.table["dogs"]["kinds"].as_array_mut().into_iter().flatten().for_each(cautious);
        draft.table.iter_mut().for_each(|(_, value)| fix(value, &mut || 0.5));
        draft.finish()
    }

    /// Fails if a change of `key`, such as `dogs.speed`, would reach no dog of a team of `dogs`.
    pub fn check_reaches(&self, key: &str, dogs: usize) -> Result<()> {
        let (kinds, dealt) =
            (&self.0.table["dogs"]["kinds"], self.typical().deal(&vec![None; dogs]).0);
        let dealt: Vec<_> = dealt.into_iter().map(|kind| kind.checked_sub(1)).collect();
        match key.trim().split('.').collect::<Vec<_>>()[..] {
            ["dogs", "kinds", index, ..] => anyhow::ensure!(
                dealt.contains(&index.parse().ok()),
                "`{key}` reaches no dog: a team of {dogs} has none of that kind; use more dogs, or an earlier kind"
            ),
            ["dogs", name, ..] => anyhow::ensure!(
                dealt.iter().any(|kind| kind.is_none_or(|kind| kinds[kind].get(name).is_none())),
                "`{key}` reaches no dog: in a team of {dogs}, each dog's kind sets its own; \
             change `world.dogs.kinds.{}.{name}`, or set `world.dogs.kinds=[]`",
                dealt[0].unwrap_or(0)
            ),
            _ => {}
        }
        Ok(())
    }

    /// The tick at which its games time out.
    pub fn max_ticks(&self) -> u32 {
        self.0.table["max_ticks"].as_float().unwrap_or_default() as u32
    }

    /// The length of a tick, if it has one.
    pub fn tick_seconds(&self) -> Option<f64> {
        Some(self.typical().rules.tick_seconds).filter(|&seconds| seconds > 0.0)
    }

    /// Where it is on Earth, if it says.
    pub fn anchor(&self) -> Option<Anchor> {
        self.typical().rules.anchor()
    }

    /// How it is usually measured.
    pub fn study(&self) -> &Study {
        &self.0.study
    }

    /// Whether its games are those of the default world, `trials`.
    pub fn is_default(&self) -> bool {
        self == Self::shared_default()
    }

    pub(crate) fn shared_default() -> &'static Self {
        static DEFAULT: LazyLock<World> = LazyLock::new(|| {
            Draft::preset(PRESETS[0].0).and_then(Draft::finish).expect("the presets are tested")
        });
        &DEFAULT
    }

    /// A short name for its rules.
    pub fn fingerprint(&self) -> &str {
        &self.0.fingerprint
    }

    /// Itself with every range at its middle.
    pub fn typical(&self) -> &Instance {
        &self.0.typical
    }

    /// What dogs are told of it, with each range at its middle.
    pub fn briefing(&self) -> &Arc<sheepdog_runtime::briefing::Briefing> {
        self.typical().briefing(self.max_ticks())
    }

    /// Whether its games need a seed of their own.
    pub(crate) fn needs_seed(&self) -> bool {
        let is_unreliable = |body: &Body| body.is_unreliable() || body.failure > 0.0;
        self.is_drawn()
            || self.typical().rules.field.walkers.count > 0.0
            || self.typical().bodies.iter().any(is_unreliable)
    }

    /// Whether its ground or its sheep depend on that seed.
    pub(crate) fn is_drawn(&self) -> bool {
        self.0.varies || self.typical().is_uncertain()
    }

    /// The world as it is in the game of this seed.
    pub(crate) fn instance(&self, seed: u64) -> Arc<Instance> {
        let redraws = 0..if self.0.varies { REDRAWS } else { 0 };
        let mut drawn = redraws
            .filter_map(|redraw| random_draw(&self.0.table, &self.0.typical, seed, redraw).ok());
        drawn.next().map_or_else(|| Arc::clone(&self.0.typical), Arc::new)
    }
}

impl Draft {
    /// Checks it.
    pub fn finish(self) -> Result<World> {
        self.checked().map(|checked| World(Arc::new(checked))).map_err(|fault| self.blame(fault))
    }

    fn checked(&self) -> Result<Checked, Fault> {
        let table = &self.table;
        let at = |part: f64, like| {
            draw(table, &mut |_| part, like, &mut generator(0, Purpose::World, &[]))
        };
        let scattered = ["scattered_obstacles", "scattered_fires", "scattered_buildings"];
        let scatters =
            scattered.iter().any(|&key| table["field"][key]["count"].as_float() != Some(0.0));
        let varies = scatters || table.values().any(has_range);
        let typical = Arc::new(at(0.5, None)?);
        if varies {
            let ends = [0.0, 1.0].into_iter().map(|part| at(part, Some(&typical)));
            for drawn in
                ends.chain((0..CHECKED_DRAWS).map(|seed| random_draw(table, &typical, seed, 0)))
            {
                drawn.map_err(|it| Fault {
                    reason: format!("{} (in some games)", it.reason),
                    ..it
                })?;
            }
        }
        let (name, fingerprint) = (self.name.clone(), fingerprint::of(table));
        let label = preset_with(&fingerprint)
            .map_or_else(|| format!("{name}-{fingerprint}"), str::to_owned);
        Ok(Checked {
            name,
            label,
            files: self.files.clone(),
            table: table.clone(),
            study: study(table)?,
            fingerprint,
            typical,
            varies,
        })
    }
}

fn preset_with(fingerprint: &str) -> Option<&'static str> {
    static ALL: LazyLock<Vec<(&str, String)>> = LazyLock::new(|| {
        let of = |(name, _)| Some((name, fingerprint::of(&Draft::preset(name).ok()?.table)));
        World::presets().filter_map(of).collect()
    });
    ALL.iter().find(|(_, own)| own == fingerprint).map(|&(name, _)| name)
}

/// Replaces each range by the value that is `part` of the way through it.
fn fix(value: &mut Value, part: &mut dyn FnMut() -> f64) {
    match (range(value), value) {
        (Some([low, high]), value) => *value = (low + part() * (high - low)).into(),
        (_, Value::Table(table)) => table.iter_mut().for_each(|(_, inner)| fix(inner, part)),
        (_, Value::Array(items)) => items.iter_mut().for_each(|item| fix(item, part)),
        _ => {}
    }
}

fn has_range(value: &Value) -> bool {
    match value {
        Value::Table(table) => range(value).is_some() || table.values().any(has_range),
        Value::Array(items) => items.iter().any(has_range),
        _ => false,
    }
}

fn random_draw(
    table: &Table,
    typical: &Arc<Instance>,
    seed: u64,
    redraw: u64,
) -> Result<Instance, Fault> {
    draw(
        table,
        &mut |random| random.random(),
        Some(typical),
        &mut generator(seed, Purpose::World, &[redraw]),
    )
}

/// `part` says where in each range to take the value, from 0 to 1.
fn draw(
    table: &Table,
    part: &mut dyn FnMut(&mut Generator) -> f64,
    like: Option<&Arc<Instance>>,
    random: &mut Generator,
) -> Result<Instance, Fault> {
    let mut values = Value::Table(table.clone());
    fix(&mut values, &mut || part(random));
    let (model, mut keys) = (Model::of(table), values["sheep"].clone());
    let rules: rules::Rules = typed("", values)?;
    let bodies = body::bodies(&rules.dogs)?;
    for key in model.keys.iter().filter(|key| key.fear) {
        let radius = &mut keys[&key.name["sheep.".len()..]];
        *radius = radius.as_float().map_or(radius.clone(), |it| (it * bodies[0].fear).into());
    }
    // A model may measure itself against the dogs.
    keys.as_table_mut()
        .and_then(|keys| keys.insert("dog_speed".to_owned(), bodies[0].speed.into()));
    Instance::new(rules, bodies, (model.build)(keys)?, like, random)
}

fn study(table: &Table) -> Result<Study, Fault> {
    #[derive(Deserialize)]
    struct Names {
        quick: Vec<String>,
        paper: Vec<String>,
        watch: String,
        baseline: String,
    }

    let Names { quick, paper, watch, baseline } = typed("study.", table["study"].clone())?;
    let one = |key: &str, name: &String| {
        name.parse().map_err(|error| Fault {
            key: key.to_owned(),
            reason: format!("is not valid: {error}"),
        })
    };
    let list = |key: &str, names: &[String]| {
        let all =
            names.iter().map(|name| one(key, name)).collect::<Result<Vec<Configuration>, _>>()?;
        let is_new = |at: usize| !all[..at].contains(&all[at]);
        require(key, (0..all.len()).all(is_new), "names a configuration twice").map(|()| all)
    };
    require("study.quick", !quick.is_empty(), "needs a configuration like \"basic-d3-s50\"")?;
    let (quick, paper) = (list("study.quick", &quick)?, list("study.paper", &paper)?);
    Ok(Study { quick, paper, watch: one("study.watch", &watch)?, baseline })
}
