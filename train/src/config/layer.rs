//! What the keys of a config may hold. Each takes only values of its default's type.

use anyhow::Result;
use sheepdog_env::io::{self, Given, Layer, Schema};
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

/// What an entry of `mix` or `curriculum` has for the keys that it leaves out.
const GAMES: &str =
    "dogs = [1, 1]\nsheep = [1, 100]\nadvanced = 0.0\nblack = [1, 10000]\nvary = []\n";
const LISTS: [(&str, &str); 2] =
    [("mix", "share = 1.0"), ("curriculum", "name = ''\nuntil_steps = 0\nuntil_ratio = 0.0")];
/// The most entries in the mix, and the most stages.
pub const MAX_ENTRIES: usize = 256;
pub const WORLD: &str = "world";
pub const FAMILY: &str = "family";

struct Keys;

/// Changes `settings` by all keys of the layer but the world and the family, which are read apart.
pub fn lay(layer: &mut Layer<'_>, settings: &mut Table) -> Result<()> {
    let (mut given, earlier) = (layer.source.parse()?, layer.origins.0.len());
    given.remove(WORLD);
    given.remove(FAMILY);
    layer.lay(&Keys, "", &given, settings)?;
    // An entry that is given `black`, and has no advanced games, plays only those.
    let is_set = |key: String| layer.origins.0[earlier..].iter().any(|(set, _)| *set == key);
    for (list, _) in LISTS {
        for (index, entry) in settings[list].as_array_mut().into_iter().flatten().enumerate() {
            let [black, advanced] =
                ["black", "advanced"].map(|key| is_set(format!("{list}.{index}.{key}")));
            if black && !advanced && entry["advanced"] == 0.0.into() {
                entry["advanced"] = 1.0.into();
            }
        }
    }
    Ok(())
}

impl Schema for Keys {
    fn merges(&self, key: &str, _: &DeTable<'_>, old: &Value) -> bool {
        old.is_table() || LISTS.iter().any(|(list, _)| *list == key)
    }

    fn read(
        &self,
        layer: &mut Layer<'_>,
        key: &str,
        given: &Given<'_>,
        old: Option<&Value>,
    ) -> Result<Option<Value>> {
        let (Some(old), value) = (old, given.get_ref()) else { return Ok(None) };
        layer.note(key, given);
        let items = || value.as_array().into_iter().flatten();
        let list = LISTS.iter().find(|(list, _)| key.split('.').next() == Some(list));
        let (read, wanted) = match (old, list) {
            (_, Some((list, own))) if *list == key && value.is_array() => {
                let entry = |(index, given)| {
                    let (key, mut entry) =
                        (format!("{key}.{index}"), Value::Table(format!("{GAMES}{own}").parse()?));
                    layer.change(self, &key, given, &mut entry)?;
                    layer.note(&key, given);
                    Ok(entry)
                };
                return items()
                    .take(MAX_ENTRIES + 1)
                    .enumerate()
                    .map(entry)
                    .collect::<Result<_>>()
                    .map(|all| Some(Value::Array(all)));
            }
            (_, Some((list, _))) if *list == key => (None, "a list of tables"),
            (Value::Array(_), Some(_)) if key.ends_with(".vary") => {
                let texts =
                    items().map(|it| Some(it.get_ref().as_str()?.into())).collect::<Option<_>>();
                (
                    texts.filter(|_| value.is_array()).map(Value::Array),
                    "a list like [\"dogs.speed=3\"]",
                )
            }
            (Value::Array(_), Some(_)) => (
                whole_numbers(value, 2).filter(|it| it.len() == 2).map(Value::from),
                "a whole number or a range like [1, 10]",
            ),
            (Value::Array(_), None) => {
                (whole_numbers(value, 1).map(Value::from), "a list of whole numbers like [64, 64]")
            }
            (Value::Integer(_), _) => {
                (whole(value).map(Value::from), "a whole number from 0 to 9e18")
            }
            (Value::Float(_), _) => (real(value).map(Value::from), "a number"),
            (Value::Table(_), _) => (None, "a table of keys"),
            _ => (value.as_str().map(Value::from), "text in quotes"),
        };
        read.ok_or_else(|| layer.source.wrong(key, given, wanted)).map(Some)
    }
}

fn real(value: &DeValue<'_>) -> Option<f64> {
    io::number(value).filter(|number| number.is_finite())
}

/// `5.0` and `1e6` count as whole.
fn whole(value: &DeValue<'_>) -> Option<i64> {
    let number = match value {
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix()).ok()?,
        _ => io::whole(real(value)?)?,
    };
    (number >= 0).then_some(number)
}

/// A single number counts `times` over.
fn whole_numbers(value: &DeValue<'_>, times: usize) -> Option<Vec<i64>> {
    match value {
        DeValue::Array(items) => items.iter().map(|item| whole(item.get_ref())).collect(),
        single => Some(vec![whole(single)?; times]),
    }
}
