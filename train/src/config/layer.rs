//! Laying one piece of TOML over the settings so far, and remembering where each key came from.

use anyhow::{Result, anyhow};
use sheepdog_env::io::{self, Source, joined};
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Table, Value};

/// What an entry of `mix` or `curriculum` has for the keys that it leaves out.
const GAMES: &str =
    "dogs = [1, 1]\nsheep = [1, 100]\nadvanced = 0.0\nblack = [1, 10000]\nvary = []\n";
pub const WORLD: &str = "world";
const MIX_ENTRY: &str = "share = 1.0";
const STAGE: &str = "name = ''\nuntil_steps = 0\nuntil_ratio = 0.0";
const RANGES: [&str; 3] = ["dogs", "sheep", "black"];

/// Keys, as in `mix.0.dogs`, each with the place that set it, oldest first.
pub type Origins = Vec<(String, String)>;

/// A file, or one `key=value`.
pub struct Layer<'a> {
    pub source: Source<'a>,
    pub origins: &'a mut Origins,
}

impl Layer<'_> {
    /// Changes `settings`, whose keys and types are the only ones allowed. The world is read apart.
    pub fn lay_over(&mut self, settings: &mut Table) -> Result<()> {
        let mut given = self.source.parse()?;
        given.remove(WORLD);
        self.table("", &given, settings)
    }

    fn table(&mut self, path: &str, given: &DeTable<'_>, settings: &mut Table) -> Result<()> {
        for (name, value) in given {
            let Some(setting) = settings.get_mut(&**name.get_ref()) else {
                return Err(self.source.unknown(path, name, settings));
            };
            self.value(&joined(path, name.get_ref()), value, setting)?;
        }
        Ok(())
    }

    fn value(
        &mut self,
        key: &str,
        given: &Spanned<DeValue<'_>>,
        setting: &mut Value,
    ) -> Result<()> {
        let place = self.source.place(given.span().start);
        let source = self.source;
        let wrong = |wanted: &str| source.wrong(key, given, wanted);
        match (&mut *setting, given.get_ref()) {
            (Value::Table(settings), DeValue::Table(given)) => {
                self.table(key, given, settings)?;
                let is_given = |name: &str| given.keys().any(|key| key.get_ref() == name);
                if is_given("black") && !is_given("advanced") && settings["advanced"] == 0.0.into()
                {
                    settings["advanced"] = 1.0.into();
                }
                return Ok(());
            }
            (Value::Table(_), _) => return Err(wrong("a table of keys")),
            (Value::Array(entries), _) if matches!(key, "mix" | "curriculum") => {
                self.origins.push((key.to_owned(), place));
                return self.entries(key, given, entries);
            }
            (Value::Array(changes), given) if key.ends_with("vary") => {
                let texts = given.as_array().and_then(|items| {
                    items.iter().map(|it| Some(it.get_ref().as_str()?.into())).collect()
                });
                *changes = texts.ok_or_else(|| wrong("a list like [\"dogs.speed=3\"]"))?;
            }
            (Value::Array(numbers), given) => {
                let is_range =
                    !key.starts_with("network") && RANGES.iter().any(|r| key.ends_with(r));
                *numbers = whole_numbers(given, is_range).ok_or_else(|| match is_range {
                    true => wrong("a whole number or a range like [1, 10]"),
                    false => wrong("a list of whole numbers like [64, 64]"),
                })?;
            }
            (Value::Integer(number), given) => {
                *number = whole(given).ok_or_else(|| wrong("a whole number from 0 to 9e18"))?;
            }
            (Value::Float(number), given) => {
                *number = real(given).ok_or_else(|| wrong("a number"))?
            }
            (Value::String(text), DeValue::String(given)) => *text = given.to_string(),
            _ => return Err(wrong("text in quotes")),
        }
        self.origins.push((key.to_owned(), place));
        Ok(())
    }

    /// A list replaces all entries; `mix.0.dogs = 3` changes one.
    fn entries(
        &mut self,
        key: &str,
        given: &Spanned<DeValue<'_>>,
        entries: &mut Vec<Value>,
    ) -> Result<()> {
        let place = self.source.place(given.span().start);
        let not_a_list = || anyhow!("{place}: `{key}` is a list; start each entry with [[{key}]]");
        match given.get_ref() {
            DeValue::Array(given) => {
                let blank = format!("{GAMES}{}", if key == "mix" { MIX_ENTRY } else { STAGE });
                *entries = vec![Value::Table(blank.parse()?); given.len().min(MAX_ENTRIES + 1)];
                for (index, (given, entry)) in given.iter().zip(entries).enumerate() {
                    let key = format!("{key}.{index}");
                    self.origins.push((key.clone(), self.source.place(given.span().start)));
                    self.value(&key, given, entry)?;
                }
            }
            DeValue::Table(given) => {
                for (index, given) in given {
                    let index: usize = index.get_ref().parse().map_err(|_| not_a_list())?;
                    let count = entries.len();
                    let entry = entries.get_mut(index).ok_or_else(|| {
                        anyhow!(
                            "{place}: there is no `{key}.{index}`; it has {count} entries, from 0"
                        )
                    })?;
                    self.value(&format!("{key}.{index}"), given, entry)?;
                }
            }
            _ => return Err(not_a_list()),
        }
        Ok(())
    }
}

/// The most entries in the mix, and the most stages.
pub const MAX_ENTRIES: usize = 256;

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

fn whole_numbers(value: &DeValue<'_>, is_range: bool) -> Option<Vec<Value>> {
    let numbers: Vec<_> = match value {
        DeValue::Array(items) => {
            items.iter().map(|item| whole(item.get_ref())).collect::<Option<_>>()?
        }
        single => vec![whole(single)?; if is_range { 2 } else { 1 }],
    };
    (!is_range || numbers.len() == 2).then(|| numbers.into_iter().map(Value::Integer).collect())
}
