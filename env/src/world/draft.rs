//! Laying users' TOML over a preset, and remembering where each key came from.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, ensure};
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Table, Value};

use super::rules::Fault;
use super::{PRESETS, World, limits};
use crate::io::{self, Source, read_text};

const FILE_LIMIT_MB: u64 = 1;
const MOST_ENTRIES: usize = 256;
/// Their keys are the user's own names.
pub(super) const OPEN_TABLES: [&str; 2] = ["temperaments", "scenarios"];
const RANGE: &str = "between";
/// The most files that may stand on one another, which also ends a circle of them.
const MOST_BASES: usize = 16;

/// Every key with its default.
pub(super) fn defaults() -> &'static Table {
    static DEFAULTS: LazyLock<Table> = LazyLock::new(|| {
        let mut table = own_table(include_str!("defaults.toml"));
        let model = table["sheep"]["model"].as_str().and_then(model_defaults).cloned();
        table["sheep"].as_table_mut().into_iter().zip(model).for_each(|(it, keys)| it.extend(keys));
        table
    });
    &DEFAULTS
}

/// The keys of a sheep model, with their defaults.
pub(super) fn model_defaults(model: &str) -> Option<&'static Table> {
    static MODELS: LazyLock<Table> =
        LazyLock::new(|| own_table(include_str!("../sheep/defaults.toml")));
    MODELS.get(model)?.as_table()
}

/// A world that is still being put together.
#[derive(Clone, Debug)]
pub struct Draft {
    pub(super) name: String,
    /// Every key, with numbers as floats.
    pub(super) table: Table,
    /// Keys, as in `field.fences.0`, each with the place that set it, oldest first.
    origins: Vec<(String, String)>,
}

impl Draft {
    pub fn of(world: &World) -> Self {
        Self { name: world.name().to_owned(), table: world.0.table.clone(), origins: Vec::new() }
    }

    pub fn preset(name: &str) -> Result<Self> {
        let (_, _, text) = PRESETS.iter().find(|preset| preset.0 == name).with_context(|| {
            let names = PRESETS.iter().map(|preset| preset.0).collect::<Vec<_>>().join(", ");
            format!("there is no preset {name:.64?}; use one of {names}")
        })?;
        let mut draft =
            Self { name: name.to_owned(), table: defaults().clone(), origins: Vec::new() };
        for (key, changes) in own_table(text) {
            changes.get("model").and_then(Value::as_str).inspect(|model| draft.take_model(model));
            match (&mut draft.table[&key], changes) {
                (Value::Table(old), Value::Table(new)) => old.extend(new),
                (old, new) => *old = new,
            }
        }
        Ok(draft)
    }

    /// A preset, or else a file relative to `folder`.
    pub fn named(name: &str, folder: &Path) -> Result<Self> {
        Self::named_below(name, folder, 0)
    }

    /// The same, as the base of `above` files.
    fn named_below(name: &str, folder: &Path, above: usize) -> Result<Self> {
        let file = folder.join(name);
        match Self::preset(name) {
            Err(_) if file.exists() => Self::read(&file, above),
            found => found.map_err(|error| anyhow!("{error}, or the name of a world file")),
        }
    }

    fn read(file: &Path, above: usize) -> Result<Self> {
        let (name, text) = (file.display().to_string(), read_text(file, FILE_LIMIT_MB)?);
        ensure!(
            !text.trim().is_empty(),
            "{name} is empty; `sheepdog world trials` prints a world to start from"
        );
        let source = Source { name: &name, is_file: true, text: &text };
        let (mut draft, given) = (Self::preset(PRESETS[0].0)?, source.parse()?);
        draft.lay_below(source, &given, file.parent(), above)?;
        if !given.keys().any(|key| key.get_ref() == "name") {
            draft.name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        Ok(draft)
    }

    /// Applies one `key=value`.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        let (name, text) = (format!("setting {assignment:?}"), io::assignment(assignment)?);
        let source = Source { name: &name, is_file: false, text: &text };
        self.lay(source, &source.parse()?, None)
    }

    /// Applies the keys of `given`, which is all or part of `source`.
    ///
    /// With a `folder`, its `base` may be a file relative to that.
    pub fn lay(
        &mut self,
        source: Source<'_>,
        given: &DeTable<'_>,
        folder: Option<&Path>,
    ) -> Result<()> {
        self.lay_below(source, given, folder, 0)
    }

    fn lay_below(
        &mut self,
        source: Source<'_>,
        given: &DeTable<'_>,
        folder: Option<&Path>,
        above: usize,
    ) -> Result<()> {
        let text_of = |key: &str, value: &Spanned<DeValue<'_>>| match value.get_ref() {
            DeValue::String(text) if !text.trim().is_empty() => Ok(text.to_string()),
            _ => Err(source.wrong(key, value, "a name in quotes")),
        };
        if let Some(base) = given.get("base") {
            let (name, place) = (text_of("base", base)?, source.place(base.span().start));
            ensure!(
                above < MOST_BASES,
                "{place}: the files that `base` names go round in a circle"
            );
            let found = match folder {
                Some(folder) => Self::named_below(&name, folder, above + 1),
                None => Self::preset(&name),
            };
            *self = match found {
                Err(error) if above == 0 => Err(error.context(format!("{place}: `base`"))),
                found => found,
            }?;
        }
        if let Some(name) = given.get("name") {
            self.name = text_of("name", name)?;
        }
        if let Some(model) = given.get("sheep").and_then(|sheep| sheep.get_ref().get("model")) {
            let wanted = "\"trials\", \"strombom\" or \"brownian\"";
            let name = text_of("sheep.model", model)?;
            ensure!(self.change_model(&name)?, source.wrong("sheep.model", model, wanted));
        }
        let keys = given.iter().filter(|(key, _)| !["base", "name"].contains(&&**key.get_ref()));
        Layer { source, origins: &mut self.origins }.table("", keys, &mut self.table)
    }

    /// Takes the keys of another model, and the study of the first preset that has it.
    fn change_model(&mut self, model: &str) -> Result<bool> {
        let has_model = |table: &Table| table["sheep"]["model"].as_str() == Some(model);
        for (name, ..) in PRESETS {
            let preset = Self::preset(name)?.table;
            if !has_model(&self.table) && has_model(&preset) {
                self.take_model(model);
                self.table["study"] = preset["study"].clone();
            }
        }
        Ok(has_model(&self.table))
    }

    /// Replaces the keys of its sheep model by the defaults of `model`.
    fn take_model(&mut self, model: &str) {
        let Some(sheep) = self.table["sheep"].as_table_mut() else { return };
        let old = sheep["model"].as_str().and_then(model_defaults);
        sheep.retain(|key, _| !old.is_some_and(|old| old.contains_key(key)));
        sheep.extend(model_defaults(model).cloned().unwrap_or_default());
        sheep["model"] = model.into();
    }

    /// The fault, at the last place that set its key or something that holds it or that it holds.
    pub(super) fn blame(&self, Fault { key, reason }: Fault) -> anyhow::Error {
        let holds =
            |outer: &str, inner: &str| format!("{inner}.").starts_with(&format!("{outer}."));
        let origins = || self.origins.iter().rev();
        let own = origins()
            .find(|(set, _)| holds(&key, set))
            .or_else(|| origins().find(|(set, _)| holds(set, &key)));
        match (
            own,
            self.origins
                .iter()
                .rev()
                .find(|(set, _)| set.starts_with("field"))
                .or(self.origins.last()),
        ) {
            (Some((_, place)), _) => anyhow!("{place}: `{key}` {reason}"),
            (None, Some((_, place))) => {
                anyhow!("{place}: `{key}`, which is left as in the preset, {reason}")
            }
            (None, None) => anyhow!("`{key}` {reason}"),
        }
    }
}

/// TOML of our own, with numbers as floats.
fn own_table(text: &str) -> Table {
    let source = Source { name: "a preset", is_file: true, text };
    let mut layer = Layer { source, origins: &mut Vec::new() };
    let entry = |(key, value): Entry<'_, '_>| {
        Ok((key.get_ref().to_string(), layer.read(key.get_ref(), value)?))
    };
    source
        .parse()
        .and_then(|given| given.iter().map(entry).collect())
        .expect("the presets are tested")
}

/// The ends of `value`, if it is a range.
pub fn range(value: &Value) -> Option<[f64; 2]> {
    let ends = value.get(RANGE)?;
    Some([ends.get(0)?.as_float()?, ends.get(1)?.as_float()?])
}

fn is_entry(path: &str) -> bool {
    path.rsplit('.').next().is_some_and(|last| last.parse::<usize>().is_ok())
}

struct Layer<'a> {
    source: Source<'a>,
    origins: &'a mut Vec<(String, String)>,
}

type Entry<'a, 'b> = (&'a Spanned<toml::de::DeString<'b>>, &'a Spanned<DeValue<'b>>);

impl Layer<'_> {
    fn table<'a, 'b: 'a>(
        &mut self,
        path: &str,
        given: impl Iterator<Item = Entry<'a, 'b>>,
        table: &mut Table,
    ) -> Result<()> {
        for (name, value) in given {
            let key = io::joined(path, name.get_ref());
            if let Some(old) = table.get_mut(&**name.get_ref()) {
                self.change(&key, value, old)?;
            } else if is_entry(path)
                || OPEN_TABLES.iter().any(|open| path.split('.').next() == Some(open))
            {
                // These hold any names, or only some of their keys. They are checked with the whole.
                table.insert(name.get_ref().to_string(), self.read(&key, value)?);
            } else {
                return Err(self.source.unknown(path, name, table));
            }
        }
        Ok(())
    }

    /// A list or a shape is replaced whole, while `list.0.key = 1` changes one entry.
    fn change(&mut self, key: &str, given: &Spanned<DeValue<'_>>, old: &mut Value) -> Result<()> {
        let is_number = |value: &Value| value.is_float() || range(value).is_some();
        let is_shape = !OPEN_TABLES.contains(&key)
            && ["rectangle", "circle", "line"].iter().any(|shape| old.get(shape).is_some());
        let is_part_of = |given: &DeTable<'_>| given.values().all(|it| it.get_ref().is_table());
        let was_number = is_number(old);
        match (&mut *old, given.get_ref()) {
            (Value::Table(table), DeValue::Table(given))
                if !was_number && (!is_shape || is_part_of(given)) =>
            {
                self.table(key, given.iter(), table)
            }
            (Value::Table(_), _) if !was_number && !is_shape => {
                Err(self.source.wrong(key, given, "a table of keys"))
            }
            (Value::Array(entries), DeValue::Table(changes)) => {
                changes.iter().try_for_each(|(index, change)| {
                    let (place, count) = (self.source.place(index.span().start), entries.len());
                    let Ok(index) = index.get_ref().parse::<usize>() else {
                        return Err(self.source.wrong(key, given, "a list in [ ]"));
                    };
                    let entry = entries.get_mut(index);
                    let entry = entry.with_context(|| {
                        format!(
                            "{place}: there is no `{key}.{index}`; it has {count} entries, from 0"
                        )
                    })?;
                    self.change(&format!("{key}.{index}"), change, entry)
                })
            }
            _ => {
                let new = self.read(key, given)?;
                ensure!(
                    is_number(&new) || !was_number,
                    self.source.wrong(key, given, "a number, or { between = [a, b] }")
                );
                *old = new;
                Ok(())
            }
        }
    }

    fn read(&mut self, key: &str, given: &Spanned<DeValue<'_>>) -> Result<Value> {
        let source = self.source;
        let number = |given: &Spanned<DeValue<'_>>| {
            let number =
                io::number(given.get_ref()).ok_or_else(|| source.wrong(key, given, "a number"))?;
            limits::wanted(key, number)
                .map_or(Ok(number + 0.0), |wanted| Err(source.wrong(key, given, &wanted)))
        };
        self.origins.push((key.to_owned(), source.place(given.span().start)));
        Ok(match given.get_ref() {
            DeValue::String(text) => text.to_string().into(),
            DeValue::Array(items) => {
                ensure!(items.len() <= MOST_ENTRIES, source.wrong(key, given, "a shorter list"));
                let items = items
                    .iter()
                    .enumerate()
                    .map(|(index, it)| self.read(&format!("{key}.{index}"), it));
                Value::Array(items.collect::<Result<_>>()?)
            }
            DeValue::Table(table) if table.contains_key(RANGE) => {
                let ends = table
                    .get(RANGE)
                    .and_then(|ends| ends.get_ref().as_array())
                    .filter(|_| table.len() == 1);
                let ends = ends
                    .iter()
                    .flat_map(|ends| ends.iter())
                    .map(number)
                    .collect::<Result<Vec<_>>>()?;
                let is_range = matches!(ends[..], [low, high] if low <= high && high.is_finite());
                ensure!(key != "max_ticks", source.wrong(key, given, "one number"));
                ensure!(is_range, source.wrong(key, given, "like { between = [least, most] }"));
                Table::from_iter([(RANGE.to_owned(), ends.into())]).into()
            }
            DeValue::Table(table) => {
                let mut read = Table::from_iter(
                    table.contains_key("from").then(|| ("gate".to_owned(), 0.0.into())),
                );
                for (name, value) in table {
                    read.insert(
                        name.get_ref().to_string(),
                        self.read(&io::joined(key, name.get_ref()), value)?,
                    );
                }
                read.into()
            }
            _ => number(given)?.into(),
        })
    }
}
