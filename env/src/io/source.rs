//! Users' TOML, and messages that say where in it a mistake is.

use anyhow::{Error, Result, anyhow, bail};
use toml::de::{DeString, DeTable, DeValue};
use toml::{Spanned, Table, Value};

use super::nearest;

/// A file, or one `key=value`.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// What messages call it.
    pub name: &'a str,
    /// Whether it has lines worth naming.
    pub is_file: bool,
    /// Its TOML.
    pub text: &'a str,
}

impl<'a> Source<'a> {
    /// Its keys and values, each with its place.
    pub fn parse(self) -> Result<DeTable<'a>> {
        DeTable::parse(self.text).map(Spanned::into_inner).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = self.text.lines().nth(self.line_at(start) - 1).unwrap_or_default();
            let line: String = line.trim().chars().take(80).collect();
            anyhow!("{}: {line:?} is not valid TOML: {}", self.place(start), error.message())
        })
    }

    fn line_at(self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    /// Where the byte at `offset` is, for a message.
    pub fn place(self, offset: usize) -> String {
        self.place_of_line(self.line_at(offset))
    }

    pub(super) fn place_of_line(self, line: usize) -> String {
        match self.is_file {
            true => format!("{}, line {line}", self.name),
            false => self.name.to_owned(),
        }
    }

    /// The error for a value that is not what is `wanted`.
    pub fn wrong(self, key: &str, given: &Spanned<DeValue<'_>>, wanted: &str) -> Error {
        let (place, found) = (self.place(given.span().start), &self.text[given.span()]);
        anyhow!("{place}: `{key}` must be {wanted}, not {:.40}", found.replace('\n', " "))
    }

    /// The error for a key that the table `known`, which is at `path`, does not have.
    pub fn unknown(self, path: &str, name: &Spanned<DeString<'_>>, known: &Table) -> Error {
        let mut keys = Vec::new();
        for (key, value) in known {
            let inner = value.as_table().into_iter().flat_map(Table::keys);
            keys.extend(inner.map(|inner| (inner, joined(path, &joined(key, inner)))));
            keys.push((key, joined(path, key)));
        }
        let nearest =
            nearest(name.get_ref(), keys, |key| key.0).map(|key| key.1).unwrap_or_default();
        let (place, key) = (self.place(name.span().start), joined(path, name.get_ref()));
        anyhow!("{place}: there is no key `{}`; did you mean `{nearest}`?", key.escape_debug())
    }
}

/// The key `name` within the table at `path`.
pub fn joined(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

/// An integer or a float.
pub fn number(value: &DeValue<'_>) -> Option<f64> {
    match value {
        DeValue::Float(number) => number.as_str().parse().ok(),
        DeValue::Integer(it) => {
            i64::from_str_radix(it.as_str(), it.radix()).ok().map(|it| it as f64)
        }
        _ => None,
    }
}

/// One `key=value` as TOML. A shell strips quotes, so a bare word or path is taken as text.
pub fn assignment(given: &str) -> Result<String> {
    let Some((key, value)) = given.split_once('=') else {
        bail!("the setting {given:?} has no value; write it as KEY=VALUE");
    };
    let value = value.trim();
    let is_word = value.starts_with(|first: char| first.is_alphabetic() || "./".contains(first));
    Ok(if is_word && value != "inf" {
        format!("{key}={}", Value::from(value))
    } else {
        given.to_owned()
    })
}
