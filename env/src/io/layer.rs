//! Laying users' TOML over a table of defaults, as worlds and configs both are, and remembering where each key came from.

use anyhow::{Context, Error, Result, anyhow};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Table, Value};

use super::{Source, joined, nearest};

/// A value as it stands in a [`Source`].
pub type Given<'a> = Spanned<DeValue<'a>>;

/// A key, and what is wrong with it.
#[derive(Debug)]
pub struct Fault {
    /// Like `field.fences.0.gate`.
    pub key: String,
    /// It follows the key in a sentence, like "must be above 0".
    pub reason: String,
}

/// A [`Fault`] unless the condition `holds`.
pub fn require(key: &str, holds: bool, reason: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault { key: key.to_owned(), reason: reason.to_owned() }) }
}

/// `value`, whose keys start with `path`, as a `T`.
pub fn typed<T: DeserializeOwned>(path: &str, value: Value) -> Result<T, Fault> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        // Serde says "unknown field `a`, expected `b` or `c`".
        let message = error.inner().message();
        let mut names =
            message.split('`').skip(1).step_by(2).filter(|_| message.starts_with("unknown "));
        let hint = names.next().and_then(|name| nearest(name, names, |it| it));
        let hint = hint.map_or(String::new(), |name| format!("; did you mean `{name}`?"));
        let key = format!("{path}{}", error.path()).replace('[', ".").replace(']', "");
        Fault { key, reason: format!("is not valid: {message}{hint}") }
    })
}

/// Keys, each with the place that set it, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Origins(pub Vec<(String, String)>);

impl Origins {
    /// The last place that set `key` or a part of it, or else something that holds it.
    pub fn of(&self, key: &str) -> Option<&str> {
        let is_within = |set: &str| {
            set.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let own = self.0.iter().rev().find(|(set, _)| is_within(set));
        let mut outer = std::iter::successors(Some(key), |key| Some(key.rsplit_once('.')?.0));
        let holder = || outer.find_map(|outer| self.0.iter().rev().find(|(set, _)| set == outer));
        own.or_else(holder).map(|(_, place)| place.as_str())
    }

    /// The fault as an error that names its place.
    pub fn blame(&self, Fault { key, reason }: Fault) -> Error {
        anyhow!(
            "{}`{key}` {reason}",
            self.of(&key).map_or(String::new(), |place| format!("{place}: "))
        )
    }
}

/// What one kind of file allows.
pub trait Schema {
    /// Whether the table `given` changes some keys or entries of `old`, rather than replacing it.
    fn merges(&self, key: &str, given: &DeTable<'_>, old: &Value) -> bool;

    /// The value that replaces `old`. With no `old`, it is `None` if the key cannot be added.
    fn read(
        &self,
        layer: &mut Layer<'_>,
        key: &str,
        given: &Given<'_>,
        old: Option<&Value>,
    ) -> Result<Option<Value>>;
}

/// A file, or one `key=value`, as it is laid over a table.
pub struct Layer<'a> {
    /// Its text.
    pub source: Source<'a>,
    /// It adds the keys that it sets.
    pub origins: &'a mut Origins,
    /// Where its lines end, since every key's is looked up.
    line_ends: Vec<usize>,
}

impl<'a> Layer<'a> {
    /// For `source`, whose keys are added to `origins`.
    pub fn new(source: Source<'a>, origins: &'a mut Origins) -> Self {
        Self {
            source,
            origins,
            line_ends: source.text.match_indices('\n').map(|it| it.0).collect(),
        }
    }

    /// Changes `table`, which is at `path`, by the keys `given`.
    pub fn lay(
        &mut self,
        schema: &impl Schema,
        path: &str,
        given: &DeTable<'_>,
        table: &mut Table,
    ) -> Result<()> {
        for (name, value) in given {
            let key = joined(path, name.get_ref());
            if let Some(old) = table.get_mut(&**name.get_ref()) {
                self.change(schema, &key, value, old)?;
            } else {
                let new = schema.read(self, &key, value, None)?;
                let new = new.ok_or_else(|| self.source.unknown(path, name, table))?;
                table.insert(name.get_ref().to_string(), new);
            }
        }
        Ok(())
    }

    /// A list is replaced whole, while `list.0.key = 1` changes one entry.
    pub fn change(
        &mut self,
        schema: &impl Schema,
        key: &str,
        given: &Given<'_>,
        old: &mut Value,
    ) -> Result<()> {
        let changes = given.get_ref().as_table().filter(|changes| schema.merges(key, changes, old));
        match (old, changes) {
            (Value::Table(table), Some(changes)) => self.lay(schema, key, changes, table),
            (Value::Array(entries), Some(changes)) => changes.iter().try_for_each(|(index, change)| {
                let (place, count) = (self.source.place(index.span().start), entries.len());
                let index: usize = index.get_ref().parse().map_err(|_| {
                    anyhow!("{place}: `{key}` must be a list in [ ], or have [[{key}]] before each entry")
                })?;
                let entry = entries.get_mut(index).with_context(|| format!("{place}: there is no `{key}.{index}`; it has {count} entries, from 0"))?;
                self.change(schema, &format!("{key}.{index}"), change, entry)
            }),
            (old, _) => schema.read(self, key, given, Some(old)).map(|new| new.into_iter().for_each(|new| *old = new)),
        }
    }

    /// Notes that `key` is set here.
    pub fn note(&mut self, key: &str, given: &Given<'_>) {
        let line = 1 + self.line_ends.partition_point(|&end| end < given.span().start);
        self.origins.0.push((key.to_owned(), self.source.place_of_line(line)));
    }
}
