//! Changes to the default config, and how they become a checked one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sheepdog_agents::baseline_of;
use sheepdog_env::io::{Layer, Origins, Source, assignment, read_text, typed};
use sheepdog_env::{Configuration, Draft, Family, Task, World};
use toml::de::DeValue;
use toml::{Table, Value};

use super::Config;
use super::check::check;
use super::explain::explained;
use super::layer::{FAMILY, WORLD, lay};
use super::recipe::{self, Piece};

const FILE_LIMIT_MB: u64 = 1;
const SAVED_DEFAULTS: &str = include_str!("format-1.toml");

/// Changes to the default config, applied in order.
///
/// ```
/// let settings = sheepdog_train::Settings::new().set("ppo.learning_rate=1e-3").set("steps=1e6");
/// assert!(settings.resolved()?.contains("learning_rate = 0.001"));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Settings {
    changes: Vec<Change>,
    /// Those of the dog that the run starts from.
    earlier_steps: u64,
}

#[derive(Clone, Debug)]
enum Change {
    /// Paths in it are relative to `folder`.
    File {
        name: String,
        text: String,
        folder: PathBuf,
    },
    Assignment(String),
    Derived(Piece),
}

impl Settings {
    /// The default config, with every key explained.
    pub const DEFAULTS: &str = include_str!("default.toml");

    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the keys of a TOML file.
    pub fn file(self, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = read_text(path, FILE_LIMIT_MB)?;
        ensure!(
            !text.trim().is_empty(),
            "{} is empty; leave it out to use the defaults",
            path.display()
        );
        Ok(self.document(&path.display().to_string(), &text, path.parent().unwrap_or(path)))
    }

    /// Adds the keys of a TOML document. Errors call it `name`.
    pub fn text(self, name: &str, text: &str) -> Self {
        self.document(name, text, Path::new(""))
    }

    /// The config that the run in `folder` saved. Today's defaults have no part in it.
    pub(crate) fn saved(text: &str, folder: &Path) -> Self {
        let frozen = Self::new().text("the defaults of saved configs", SAVED_DEFAULTS);
        frozen.document("the run's saved config", text, folder)
    }

    fn document(mut self, name: &str, text: &str, folder: &Path) -> Self {
        self.changes.push(Change::File {
            name: name.into(),
            text: text.into(),
            folder: folder.into(),
        });
        self
    }

    /// Adds one `key=value`, such as `ppo.clip=0.1`, `env.action=move` or `mix.0.sheep=[5,50]`.
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.changes.push(Change::Assignment(assignment.into()));
        self
    }

    /// Trains in `world`, with the defaults that follow from it for whatever no other change sets.
    pub fn world(self, world: &World) -> Self {
        self.text("the world", &super::world_table(world))
    }

    /// Replaces the mix by one configuration.
    pub fn only(self, configuration: Configuration) -> Self {
        let (dogs, sheep) = (configuration.dogs(), configuration.sheep());
        let task = match configuration.task() {
            Task::Basic => String::new(),
            Task::Advanced { black } => format!(", advanced = 1, black = {black}"),
        };
        self.set(format!("mix=[{{ dogs = {dogs}, sheep = {sheep}{task} }}]"))
    }

    /// The whole config that these changes give, as TOML, or the first mistake in them.
    pub fn resolved(&self) -> Result<String> {
        Ok(self.config()?.to_toml())
    }

    /// Whether there are no changes.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// The keys of the world that single `key=value`s change, like `dogs.speed`.
    pub(crate) fn world_keys(&self) -> impl Iterator<Item = &str> {
        self.changes.iter().filter_map(|change| match change {
            Change::Assignment(given) => given.split_once('=')?.0.trim().strip_prefix("world."),
            _ => None,
        })
    }

    /// These changes, applied after `earlier`.
    pub(crate) fn after(&self, mut earlier: Self) -> Self {
        earlier.changes.extend_from_slice(&self.changes);
        earlier
    }

    /// For a run that starts from a dog which has trained for `earlier_steps`.
    pub(crate) fn continuing(self, earlier_steps: u64) -> Self {
        Self { earlier_steps, ..self }
    }

    /// The world that these changes give.
    pub fn resolved_world(&self) -> Result<World> {
        let mut draft = Draft::of(&World::default());
        for change in &self.changes {
            change.read(|source, folder| {
                let keys = source.parse()?;
                let Some(given) = keys.get(WORLD) else { return Ok(()) };
                match given.get_ref() {
                    DeValue::Table(keys) => draft.lay(source, keys, Some(folder)),
                    DeValue::String(name) => Draft::named(name, folder)
                        .map(|named| draft = named)
                        .with_context(|| source.place(given.span().start)),
                    _ => Err(source.wrong(WORLD, given, "a name, a file or a table of keys")),
                }
            })?;
        }
        draft.finish()
    }

    fn resolved_family(&self) -> Result<Option<Family>> {
        let mut family = None;
        for change in &self.changes {
            change.read(|source, folder| {
                let keys = source.parse()?;
                let Some(given) = keys.get(FAMILY) else { return Ok(()) };
                let found = match given.get_ref() {
                    DeValue::String(name) => Family::named(name, folder),
                    DeValue::Table(_) => Family::parse(
                        "of the config",
                        &toml::to_string(&source.text.parse::<Table>()?[FAMILY])?,
                    ),
                    _ => {
                        return Err(source.wrong(
                            FAMILY,
                            given,
                            "a name, a file or a table of keys",
                        ));
                    }
                };
                found.map(|it| family = Some(it)).with_context(|| source.place(given.span().start))
            })?;
        }
        Ok(family)
    }

    pub(crate) fn config(&self) -> Result<Config> {
        Ok(self.config_and_origins()?.0)
    }

    /// The same as [`resolved`](Self::resolved), with a comment on each line that says where its value came from.
    pub(crate) fn explained(&self) -> Result<String> {
        self.config_and_origins().map(|(config, origins)| explained(&config.to_toml(), &origins))
    }

    fn config_and_origins(&self) -> Result<(Config, Origins)> {
        let world = self.resolved_world()?;
        baseline_of(&world)?;
        let mut pieces = [recipe::mix(&world), recipe::steps(&world)].concat();
        let (usual, asked) =
            (Self::new().over(&pieces, world.clone())?.0, self.over(&pieces, world)?.0);
        pieces.extend(recipe::rest(&asked, &usual.mix, self.earlier_steps)?);
        self.over(&pieces, asked.world)
    }

    /// The checked config that these changes give, after `pieces` have changed the defaults.
    fn over(&self, pieces: &[Piece], world: World) -> Result<(Config, Origins)> {
        let (mut table, mut origins): (Table, _) = (Self::DEFAULTS.parse()?, Origins::default());
        table.insert("curriculum".into(), Value::Array(Vec::new()));
        let recipe = Vec::from_iter(pieces.iter().cloned().map(Change::Derived));
        for change in recipe.iter().chain(&self.changes) {
            change.read(|source, folder| {
                let earlier = origins.0.len();
                lay(&mut Layer::new(source, &mut origins), &mut table)?;
                if let Value::String(init) = &mut table["init"]
                    && !init.is_empty()
                    && origins.0[earlier..].iter().any(|(key, _)| key == "init")
                {
                    *init = folder.join(&init).display().to_string();
                }
                Ok(())
            })?;
        }
        let family = self.resolved_family()?;
        let config = typed("", table.into()).map(|config| Config { world, family, ..config });
        let config = config.and_then(|config| check(&config).map(|()| config));
        Ok((config.map_err(|fault| origins.blame(fault))?, origins))
    }
}

impl Change {
    /// Calls `read` with its TOML and the folder that its paths are relative to.
    fn read(&self, read: impl FnOnce(Source<'_>, &Path) -> Result<()>) -> Result<()> {
        match self {
            Self::File { name, text, folder } => read(Source { name, is_file: true, text }, folder),
            Self::Derived((text, name)) => {
                read(Source { name, is_file: false, text }, Path::new(""))
            }
            Self::Assignment(given) => {
                let (name, text) = (&format!("setting {given:?}"), &assignment(given)?);
                read(Source { name, is_file: false, text }, Path::new(""))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_config_gets_the_first_releases_defaults() {
        let released: Table =
            include_str!("../../../tests/data/release-1/defaults.toml").parse().unwrap();
        let saved: Table = Settings::saved("", Path::new("")).resolved().unwrap().parse().unwrap();
        for (key, value) in &released {
            match value.as_table() {
                Some(inner) => inner.iter().for_each(|(at, it)| assert_eq!(&saved[key][at], it)),
                None => assert_eq!(&saved[key], value),
            }
        }
    }

    #[test]
    fn a_runs_length_sizes_whatever_is_left_open() {
        let config = |changes: &[&str]| {
            changes.iter().copied().fold(Settings::new(), Settings::set).config().unwrap()
        };
        let rows = |changes: &[&str]| config(changes).env.rows;
        let by_length = ["steps=1", "steps=2e6", "seed=0", "steps=3e7", "steps=1e12"];
        assert!(by_length.map(|it| rows(&[it])).is_sorted_by(|a, b| a < b));
        assert!(rows(&["steps=0", "seconds=10"]) < rows(&["steps=0", "seconds=60"]));
        assert_eq!(rows(&["steps=2e6", "seconds=1"]), rows(&["steps=2e6"]));
        assert_eq!(rows(&["steps=1", "env.rows=700"]), 700);
        assert_eq!(rows(&["steps=1", "ppo.shards=500"]), 1_000);

        let usual = config(&[]);
        assert!(
            crate::mix::fields(&usual.world, &usual.mix, usual.env.rows).unwrap().len() >= 1_000
        );
        let fine_tune = Settings::new().set("steps=1e5").continuing(100_000_000).config().unwrap();
        assert!(fine_tune.ppo.learning_rate < usual.ppo.learning_rate);
    }

    #[test]
    fn a_short_run_plays_smaller_games_unless_its_mix_is_given() {
        let largest = |changes: &[&str]| {
            let config = changes
                .iter()
                .copied()
                .fold(Settings::new().set("world='farm'"), Settings::set)
                .config()
                .unwrap();
            config.mix.last().map(|it| [it.games.dogs[1], it.games.sheep[1]]).unwrap()
        };
        assert_eq!((largest(&["steps=4e6"]), largest(&["steps=1e5"])), ([10, 100], [6, 50]));
        assert_eq!(largest(&["steps=1e5", "mix.0.dogs=2"]), [10, 100]);
        assert_eq!(largest(&["steps=1e5", "world.study.quick=['basic-d2-s8']"]), [2, 8]);
    }

    /// The keys of `table` and of the tables in it.
    fn keys(text: &str) -> Vec<String> {
        let table: Table = text.parse().unwrap();
        let inner = table.iter().filter_map(|(key, value)| Some((key, value.as_table()?)));
        let inner = inner.flat_map(|(key, it)| it.keys().map(move |name| format!("{key}.{name}")));
        inner.chain(table.keys().cloned()).collect()
    }

    #[test]
    fn no_saved_config_and_no_shipped_recipe_leans_on_todays_defaults() {
        let frozen = keys(SAVED_DEFAULTS);
        assert!(keys(Settings::DEFAULTS).iter().all(|key| frozen.contains(key)));
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../checkpoints"));
        let files = folder.unwrap().map(|entry| entry.unwrap().path());
        let recipes: Vec<_> =
            files.filter(|it| it.extension().is_some_and(|it| it == "toml")).collect();
        assert!(!recipes.is_empty());
        for recipe in recipes {
            let text = std::fs::read_to_string(&recipe).unwrap();
            let resolved = Settings::new().text("the recipe", &text).resolved().unwrap();
            assert_eq!(
                text.parse::<Table>().unwrap(),
                resolved.parse().unwrap(),
                "{}",
                recipe.display()
            );
        }
    }
}
