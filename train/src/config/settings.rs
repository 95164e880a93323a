//! Changes to the default config, and how they become a checked one.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use sheepdog_agents::internal::read_text;
use sheepdog_env::{Configuration, Task};
use toml::{Table, Value};

use super::Config;
use super::check::{Fault, check};
use super::layer::{Layer, Origins};

const FILE_LIMIT_MB: u64 = 1;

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
}

#[derive(Clone, Debug)]
enum Change {
    File { name: String, text: String },
    Assignment(String),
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
        Ok(self.text(&path.display().to_string(), &text))
    }

    /// Adds the keys of a TOML document. Errors call it `name`.
    pub fn text(mut self, name: &str, text: &str) -> Self {
        self.changes.push(Change::File { name: name.to_owned(), text: text.to_owned() });
        self
    }

    /// Adds one `key=value`, such as `ppo.clip=0.1`, `env.action=move` or `mix.0.sheep=[5,50]`.
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.changes.push(Change::Assignment(assignment.into()));
        self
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

    /// These changes, applied after `earlier`.
    pub(crate) fn after(&self, mut earlier: Self) -> Self {
        earlier.changes.extend_from_slice(&self.changes);
        earlier
    }

    pub(crate) fn config(&self) -> Result<Config> {
        let mut table: Table = Self::DEFAULTS.parse()?;
        table.insert("curriculum".into(), Value::Array(Vec::new()));
        let mut origins = Origins::new();
        for change in &self.changes {
            let (source, is_file, text) = match change {
                Change::File { name, text } => (name, true, text),
                Change::Assignment(given) => {
                    (&format!("setting {given:?}"), false, &as_toml(given)?)
                }
            };
            Layer { source, is_file, text, origins: &mut origins }.lay_over(&mut table)?;
        }
        let config = serde_path_to_error::deserialize(table).map_err(|error| Fault {
            key: error.path().to_string().replace('[', ".").replace(']', ""),
            wanted: format!("is not valid: {}", error.inner().message()),
        });
        let checked = config.and_then(|config| check(&config).map(|()| config));
        checked.map_err(|Fault { key, wanted }| match origin_of(&key, &origins) {
            Some(place) => anyhow!("{place}: `{key}` {wanted}"),
            None => anyhow!("`{key}` {wanted}"),
        })
    }
}

/// A shell strips quotes, so a bare word is taken as text.
fn as_toml(assignment: &str) -> Result<String> {
    let Some((key, value)) = assignment.split_once('=') else {
        bail!("the setting {assignment:?} has no value; write it as KEY=VALUE");
    };
    let is_word = value.trim().starts_with(char::is_alphabetic);
    Ok(if is_word { format!("{key}={}", Value::from(value.trim())) } else { assignment.to_owned() })
}

/// The last place that set `key`, or else the entry that holds it.
fn origin_of<'a>(key: &str, origins: &'a Origins) -> Option<&'a str> {
    let own = origins.iter().rev().find(|(set, _)| set == key);
    own.map(|(_, place)| place.as_str()).or_else(|| origin_of(key.rsplit_once('.')?.0, origins))
}
