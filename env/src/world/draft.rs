//! A world while files and settings change it. It is checked only when all have, since one may mend another.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::keys::{self, Model, OPEN_TABLES};
use super::{PRESETS, World};
use crate::io::{self, Fault, Given, Layer, Origins, Schema, Source, read_text};

const FILE_LIMIT_MB: u64 = 1;
const MOST_ENTRIES: usize = 256;
/// Those of the ground have limits of their own.
const MOST_OF_THE_GROUND: usize = 10_000;
const RANGE: &str = "between";
/// The most files that may stand on one another, which also ends a circle of them.
const MOST_BASES: usize = 16;

/// A world that is still being put together.
#[derive(Clone, Debug)]
pub struct Draft {
    pub(super) name: String,
    /// Every key, with numbers as floats.
    pub(super) table: Table,
    /// Those that it was read from.
    pub(super) files: Vec<PathBuf>,
    origins: Origins,
}

impl Draft {
    /// A draft of `world` as it is.
    pub fn of(world: &World) -> Self {
        Self {
            name: world.name().to_owned(),
            table: world.0.table.clone(),
            files: world.0.files.clone(),
            origins: Origins::default(),
        }
    }

    pub(super) fn preset(name: &str) -> Result<Self> {
        let (_, _, text) = PRESETS.iter().find(|preset| preset.0 == name).with_context(|| {
            let names = PRESETS.iter().map(|preset| preset.0).collect::<Vec<_>>().join(", ");
            format!("there is no preset {name:.64?}; use one of {names}")
        })?;
        let mut draft = Self {
            name: name.to_owned(),
            table: keys::defaults().clone(),
            files: Vec::new(),
            origins: Origins::default(),
        };
        let source = Source { name, is_file: true, text };
        draft.lay_keys(source, &source.parse()?)?;
        Ok(Self { origins: Origins::default(), ..draft })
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
        draft.files.push(std::path::absolute(file)?);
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
        let text_of = |key: &str, value: &Given<'_>| match value.get_ref() {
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
        let old = Model::of(&self.table);
        self.lay_keys(source, given)?;
        // Another model brings the study of the first preset that has it, as far as none is given.
        if old.name != Model::of(&self.table).name {
            let presets = PRESETS.iter().filter_map(|preset| Self::preset(preset.0).ok());
            let mut alike =
                presets.filter(|it| it.table["sheep"]["model"] == self.table["sheep"]["model"]);
            let study = alike
                .next()
                .and_then(|mut preset| preset.table.remove("study")?.try_into::<Table>().ok());
            let is_given = |key: &str| {
                given.get("study").is_some_and(|study| study.get_ref().get(key).is_some())
            };
            study
                .into_iter()
                .flatten()
                .filter(|(key, _)| !is_given(key))
                .for_each(|(key, value)| self.table["study"][&key] = value);
        }
        Ok(())
    }

    /// Applies all keys but `base` and `name`. Another sheep model first replaces the old one's keys by its own.
    fn lay_keys(&mut self, source: Source<'_>, given: &DeTable<'_>) -> Result<()> {
        let old = Model::of(&self.table);
        if let Some(name) = given.get("sheep").and_then(|sheep| sheep.get_ref().get("model")) {
            let wanted =
                Vec::from_iter(Model::all().iter().map(|it| format!("{:?}", it.name))).join(", ");
            let model =
                Model::all().into_iter().find(|it| Some(&*it.name) == name.get_ref().as_str());
            let model = model
                .ok_or_else(|| source.wrong("sheep.model", name, &format!("one of {wanted}")))?;
            if let Some(sheep) =
                self.table["sheep"].as_table_mut().filter(|_| model.name != old.name)
            {
                old.defaults().for_each(|(key, _)| drop(sheep.remove(&key)));
                sheep.extend(
                    model.defaults().chain([("model".to_owned(), model.name.clone().into())]),
                );
            }
        }
        let mut keys = given.clone();
        ["base", "name"].into_iter().for_each(|key| drop(keys.remove(key)));
        Layer::new(source, &mut self.origins).lay(
            &*Model::of(&self.table),
            "",
            &keys,
            &mut self.table,
        )
    }

    /// The fault, at the place that set its key, or else at the last change of the ground.
    pub(super) fn blame(&self, fault: Fault) -> anyhow::Error {
        let last =
            self.origins.of("field").or(self.origins.0.last().map(|(_, place)| place.as_str()));
        match last.filter(|_| self.origins.of(&fault.key).is_none()) {
            Some(place) => anyhow!(
                "{place}: `{}`, which is left as in the preset, {}",
                fault.key,
                fault.reason
            ),
            None => self.origins.blame(fault),
        }
    }
}

/// The ends of `value`, if it is a range.
pub fn range(value: &Value) -> Option<[f64; 2]> {
    let ends = value.get(RANGE)?;
    Some([ends.get(0)?.as_float()?, ends.get(1)?.as_float()?])
}

fn is_number(value: &Value) -> bool {
    value.is_float() || range(value).is_some()
}

fn is_shape(key: &str, value: &Value) -> bool {
    !OPEN_TABLES.contains(&key)
        && ["rectangle", "circle", "polygon", "line", "ring"]
            .iter()
            .any(|it| value.get(it).is_some())
}

/// The keys of a world with these sheep.
impl Schema for Model {
    fn merges(&self, key: &str, given: &DeTable<'_>, old: &Value) -> bool {
        !is_number(old) && (!is_shape(key, old) || given.values().all(|it| it.get_ref().is_table()))
    }

    fn read(
        &self,
        layer: &mut Layer<'_>,
        key: &str,
        given: &Given<'_>,
        old: Option<&Value>,
    ) -> Result<Option<Value>> {
        // Entries of lists hold only some of their keys, and open tables any names. They are checked with the whole.
        let is_in_entry = key.rsplit('.').nth(1).is_some_and(|it| it.parse::<usize>().is_ok());
        let is_open = key.split_once('.').is_some_and(|(part, _)| OPEN_TABLES.contains(&part));
        if old.is_none() && !is_in_entry && !is_open {
            return Ok(None);
        }
        let is_table =
            old.is_some_and(|old| old.is_table() && !is_number(old) && !is_shape(key, old));
        ensure!(!is_table, layer.source.wrong(key, given, "a table of keys"));
        let new = self.value(layer, key, given)?;
        ensure!(
            is_number(&new) || !old.is_some_and(is_number),
            layer.source.wrong(key, given, "a number, or { between = [a, b] }")
        );
        Ok(Some(new))
    }
}

impl Model {
    /// `given`, with its numbers as floats within their limits.
    fn value(&self, layer: &mut Layer<'_>, key: &str, given: &Given<'_>) -> Result<Value> {
        let source = layer.source;
        let number = |given: &Given<'_>| {
            let number =
                io::number(given.get_ref()).ok_or_else(|| source.wrong(key, given, "a number"))?;
            keys::limits(self, key)
                .wanted(number)
                .map_or(Ok(number + 0.0), |wanted| Err(source.wrong(key, given, &wanted)))
        };
        layer.note(key, given);
        let is_switch = [".flies", ".anonymous", ".occluded"].iter().any(|it| key.ends_with(it));
        Ok(match given.get_ref() {
            // A setting's bare words are read as text.
            DeValue::String(text) if is_switch => {
                text.parse::<bool>().map_err(|_| source.wrong(key, given, "true or false"))?.into()
            }
            DeValue::String(text) => text.to_string().into(),
            DeValue::Boolean(is_on) if is_switch => (*is_on).into(),
            DeValue::Array(items) => {
                let is_ground =
                    key.starts_with("field.") || key.ends_with(".polygon") || key == "labels";
                ensure!(
                    items.len() <= if is_ground { MOST_OF_THE_GROUND } else { MOST_ENTRIES },
                    source.wrong(key, given, "a shorter list")
                );
                let item = |(index, it)| self.value(layer, &format!("{key}.{index}"), it);
                Value::Array(items.iter().enumerate().map(item).collect::<Result<_>>()?)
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
                ensure!(
                    !["max_ticks", "tick_seconds"].contains(&key),
                    source.wrong(key, given, "one number")
                );
                ensure!(is_range, source.wrong(key, given, "like { between = [least, most] }"));
                Table::from_iter([(RANGE.to_owned(), ends.into())]).into()
            }
            DeValue::Table(table) => {
                let is_fence = key.starts_with("field.fences.") && table.contains_key("from");
                let mut read = Table::from_iter(is_fence.then(|| ("gate".to_owned(), 0.0.into())));
                for (name, value) in table {
                    let value = self.value(layer, &io::joined(key, name.get_ref()), value)?;
                    read.insert(name.get_ref().to_string(), value);
                }
                read.into()
            }
            _ => number(given)?.into(),
        })
    }
}
