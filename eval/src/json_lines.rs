//! Files with one JSON object a line: layouts and scripted games.

use std::fmt;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer};
use sheepdog_env::Task;

pub const FILE_LIMIT_MB: u64 = 256;

/// Reads each line that is not blank as a `T`, and hands it to `convert`. Errors name the line.
pub fn read_lines<T: DeserializeOwned, U>(
    file: &str,
    text: &str,
    mut convert: impl FnMut(T) -> Result<U>,
) -> Result<Vec<U>> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let items = lines
        .map(|(number, line)| {
            parse(line).and_then(&mut convert).with_context(|| format!("{file}, line {number}"))
        })
        .collect::<Result<Vec<_>>>()?;
    ensure!(!items.is_empty(), "{file} is empty; it should hold one JSON object a line");
    Ok(items)
}

fn parse<T: DeserializeOwned>(line: &str) -> Result<T> {
    // Files joined end to end carry their byte-order marks into the middle.
    let line = line.trim_start_matches('\u{feff}').trim();
    ensure!(line.starts_with('{'), "each line must be one JSON object, starting with `{{`");
    let mut reader = serde_json::Deserializer::from_str(line);
    let item = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        match error.path().to_string().as_str() {
            "." | "?" => explain(error.inner()),
            key => explain(error.inner()).context(format!("key `{key}`")),
        }
    })?;
    reader.end().map_err(|error| explain(&error))?;
    Ok(item)
}

fn explain(error: &serde_json::Error) -> anyhow::Error {
    if error.is_eof() {
        return anyhow!("the line ends before its object does; keep each object whole on one line");
    }
    anyhow!(error.to_string().replace(" at line 1 column", " at column"))
}

/// The task that a line's `task` and `black` keys describe.
pub fn task(name: &str, black: Option<Count>) -> Result<Task> {
    match (name.trim().to_lowercase().as_str(), black) {
        ("basic", _) => Ok(Task::Basic),
        ("advanced", Some(Count(black))) => Ok(Task::Advanced { black }),
        ("advanced", None) => {
            bail!("key `black`: the advanced task needs its number of black sheep")
        }
        _ => bail!("key `task`: {name:?} is not a task; use \"basic\" or \"advanced\""),
    }
}

/// A whole number, which a spreadsheet or NumPy may have written as `5.0`.
#[derive(Clone, Copy)]
pub struct Count(pub usize);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Whole;

        impl Visitor<'_> for Whole {
            type Value = Count;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a whole number from 0 up")
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Count, E> {
                Ok(Count(number.try_into().unwrap_or(usize::MAX)))
            }

            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Count, E> {
                if number >= 0.0 && number.fract() == 0.0 {
                    Ok(Count(number as usize))
                } else {
                    Err(E::invalid_value(de::Unexpected::Float(number), &self))
                }
            }
        }

        deserializer.deserialize_any(Whole)
    }
}
