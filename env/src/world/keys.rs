//! What each key of a world means, its default and its limits, so that reading, printing and fingerprints agree.
//!
//! [`SheepModel::keys`] describes the entries.

use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Spanned, Table, Value};

use crate::io::{Fault, typed};
use crate::sheep::SheepModel;
use crate::sheep::brownian::Brownian;
use crate::sheep::forces::Forces;
use crate::sheep::strombom::Strombom;
use crate::sheep::trials::Trials;

/// Keeps the rounding of a position far below any step.
pub const LARGEST: f64 = super::body::Body::NO_LIMIT;
const SMALLEST: f64 = 1e-9;
/// Their keys are the user's own names.
pub const OPEN_TABLES: [&str; 2] = ["temperaments", "scenarios"];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Key {
    #[serde(skip)]
    pub name: String,
    pub default: Option<Value>,
    pub means: String,
    pub fear: bool,
    pub whole: bool,
    positive: bool,
    least: f64,
    most: Option<f64>,
    /// The limits of numbers within it, by their names.
    parts: std::collections::BTreeMap<String, Key>,
}

impl Key {
    /// What a number should have been, if it is not within the limits.
    pub fn wanted(&self, number: f64) -> Option<String> {
        let (least, most) =
            (if self.positive { SMALLEST } else { self.least }, self.most.unwrap_or(LARGEST));
        match ((least..=most).contains(&number), self.positive) {
            _ if self.whole && number.fract() != 0.0 => Some("a whole number".to_owned()),
            (true, _) => None,
            (_, true) if most.is_infinite() => Some("above 0".to_owned()),
            (_, true) => Some(format!("above 0 and at most {most}")),
            (_, false) => Some(format!("from {least} to {most}")),
        }
    }
}

/// A sheep model that worlds can name.
pub struct Model {
    pub name: String,
    pub keys: Vec<Key>,
    pub build: fn(Value) -> Result<Arc<dyn SheepModel>, Fault>,
}

static MODELS: LazyLock<RwLock<Vec<Arc<Model>>>> = LazyLock::new(|| {
    let own = [
        Model::new::<Trials>("trials"),
        Model::new::<Strombom>("strombom"),
        Model::new::<Brownian>("brownian"),
        Model::new::<Forces>("forces"),
    ];
    RwLock::new(own.map(|model| Arc::new(model.expect("the models' keys are tested"))).into())
});

impl Model {
    fn new<M: SheepModel + DeserializeOwned>(name: &str) -> Result<Self> {
        let keys = listed("sheep.", toml::from_str(M::keys())?);
        ensure!(
            keys.iter().all(|key| key.default.is_some()),
            "each key of a sheep model needs a `default`"
        );
        Ok(Self {
            name: name.to_owned(),
            keys,
            build: |keys| Ok(Arc::new(typed::<M>("sheep.", keys)?)),
        })
    }

    pub fn all() -> Vec<Arc<Self>> {
        MODELS.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The one that a world's `table` names, which was checked as it was set.
    pub fn of(table: &Table) -> Arc<Self> {
        let is_named = |model: &Arc<Self>| table["sheep"]["model"].as_str() == Some(&model.name);
        Self::all().into_iter().find(is_named).expect("no model is ever removed")
    }

    pub fn defaults(&self) -> impl Iterator<Item = (String, Value)> {
        self.keys.iter().filter_map(|key| {
            Some((key.name["sheep.".len()..].to_owned(), floats(key.default.clone()?)))
        })
    }
}

/// Lets the worlds of this program have `sheep.model = "NAME"`. Call it before any such world or dog is read.
///
/// Fails if the name is taken, or the model's [`keys`](SheepModel::keys) are not valid.
pub fn register_sheep<M: SheepModel + DeserializeOwned>(name: &str) -> Result<()> {
    let mut models = MODELS.write().unwrap_or_else(PoisonError::into_inner);
    ensure!(models.iter().all(|it| it.name != name), "there is a sheep model {name:?} already");
    models.push(Arc::new(Model::new::<M>(name)?));
    Ok(())
}

/// The entries of a table in the order of its text, with `path` before their names.
fn listed(path: &str, entries: std::collections::BTreeMap<Spanned<String>, Key>) -> Vec<Key> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_by_key(|(name, _)| name.span().start);
    entries
        .into_iter()
        .map(|(name, key)| Key { name: format!("{path}{}", name.get_ref()), ..key })
        .collect()
}

/// The keys of all worlds, without those of their sheep models.
pub fn common() -> &'static [Key] {
    static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
        listed("", toml::from_str(include_str!("keys.toml")).expect("it is tested"))
    });
    &KEYS
}

/// Every key with its default.
pub fn defaults() -> &'static Table {
    static DEFAULTS: LazyLock<Table> = LazyLock::new(|| {
        let lines = common()
            .iter()
            .filter_map(|key| Some(format!("{} = {}\n", key.name, floats(key.default.clone()?))));
        let mut table: Table = lines.collect::<String>().parse().expect("it is tested");
        let model = Model::of(&table);
        table["sheep"].as_table_mut().into_iter().for_each(|sheep| sheep.extend(model.defaults()));
        table
    });
    &DEFAULTS
}

/// The limits of the number at `key`, like `dogs.kinds.0.speed`.
pub fn limits(model: &Model, key: &str) -> Key {
    let find = |name: &str| common().iter().chain(&model.keys).find(|key| key.name == name);
    let last = key.rsplit('.').next().unwrap_or(key);
    let holder = key.match_indices('.').find_map(|(end, _)| find(&key[..end]));
    let of_kind = || key.starts_with("dogs.kinds.").then(|| find(&format!("dogs.{last}")))?;
    let coordinate =
        last.parse::<usize>().is_ok().then(|| Key { least: -LARGEST, ..Key::default() });
    find(key)
        .or_else(|| holder?.parts.get(last))
        .or_else(of_kind)
        .cloned()
        .or(coordinate)
        .unwrap_or_default()
}

/// The same value with all its numbers as floats, as worlds hold them.
fn floats(value: Value) -> Value {
    match value {
        Value::Integer(number) => (number as f64).into(),
        Value::Array(items) => Value::Array(items.into_iter().map(floats).collect()),
        Value::Table(table) => {
            Value::Table(table.into_iter().map(|(key, it)| (key, floats(it))).collect())
        }
        other => other,
    }
}
