//! Files with one JSON object a line: layouts and scripted games.

use std::collections::HashSet;
use std::fmt;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rand::RngExt;
use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer};
use sheepdog_env::io::{nearest, whole};
use sheepdog_env::{Purpose, Task, generator};

pub const FILE_LIMIT_MB: u64 = 256;

/// Reads each line that is not blank as a `T`, and hands it to `convert`. Errors name the line.
///
/// A key that is not among `keys` gets one warning.
pub fn read_lines<T: DeserializeOwned, U>(
    file: &str,
    text: &str,
    keys: &[&str],
    mut convert: impl FnMut(T) -> Result<U>,
) -> Result<Vec<U>> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let mut unknown = HashSet::new();
    let items = lines
        .map(|(number, line)| {
            let place = || format!("{file}, line {number}");
            let ignored = |key: String| {
                if !keys.contains(&&*key) && unknown.insert(key.clone()) {
                    warn_of_unknown(&place(), "key", &key, keys);
                }
            };
            parse(line, ignored).and_then(&mut convert).with_context(place)
        })
        .collect::<Result<Vec<_>>>()?;
    ensure!(!items.is_empty(), "{file} is empty; it should hold one JSON object a line");
    Ok(items)
}

/// Released formats may hold keys of the user's own, so an unknown one is no error.
pub fn warn_of_unknown(place: &str, kind: &str, name: &str, known: &[&str]) {
    let nearest = nearest(name, known, |known| known).unwrap_or(&"");
    log::warn!("{place}: the {kind} `{name:.64}` is ignored; did you mean `{nearest}`?");
}

fn parse<T: DeserializeOwned>(line: &str, mut ignored: impl FnMut(String)) -> Result<T> {
    // Files joined end to end carry their byte-order marks into the middle.
    let line = line.trim_start_matches('\u{feff}').trim();
    ensure!(line.starts_with('{'), "each line must be one JSON object, starting with `{{`");
    let mut reader = serde_json::Deserializer::from_str(line);
    let mut on_ignored = |key: serde_ignored::Path<'_>| ignored(key.to_string());
    let watched = serde_ignored::Deserializer::new(&mut reader, &mut on_ignored);
    let item = serde_path_to_error::deserialize(watched).map_err(|error| {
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

/// The task that a game's `task` and `black` keys describe.
pub fn task(game: &str, name: &str, black: Option<Count>) -> Result<Task> {
    match (name.trim().to_lowercase().as_str(), black) {
        ("basic", black) => {
            if let Some(Count(black @ 1..)) = black {
                log::warn!(
                    "{game:?} has `black`: {black}, which the basic task ignores; did you mean the task \"advanced\"?"
                );
            }
            Ok(Task::Basic)
        }
        ("advanced", Some(Count(black))) => Ok(Task::Advanced { black }),
        ("advanced", None) => {
            bail!("key `black`: the advanced task needs its number of black sheep")
        }
        _ => bail!("key `task`: {name:?} is not a task; use \"basic\" or \"advanced\""),
    }
}

/// The seed of a game's ranges and noise: its `own`, or one that follows from its name and the suite's `seed`.
pub fn seed(game: &str, own: Option<Count>, seed: u64) -> u64 {
    let path: Vec<_> = game.bytes().map(u64::from).collect();
    own.map_or_else(|| generator(seed, Purpose::Evaluation, &path).random(), |own| own.0 as u64)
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
                whole(number)
                    .map(Count)
                    .ok_or(E::invalid_value(de::Unexpected::Float(number), &self))
            }
        }

        deserializer.deserialize_any(Whole)
    }
}
