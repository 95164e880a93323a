//! An S-expression that remembers where each part was typed, so that errors can point there.

use std::collections::HashMap;
use std::fmt;
use std::ops::RangeInclusive;

use anyhow::{Error, Result};
pub use sheepdog_env::io::tokens::Position;
use sheepdog_env::io::tokens::ends_word;
use sheepdog_env::io::whole;

const LINE_WIDTH: usize = 100;

#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub at: Position,
}

/// `(Head words... forms...)`
#[derive(Clone, Debug)]
pub struct Form {
    /// As the grammar spells it.
    pub head: &'static str,
    pub words: Vec<Word>,
    pub forms: Vec<Form>,
    pub at: Position,
}

impl Word {
    pub fn number(&self, range: RangeInclusive<i64>) -> Result<i64> {
        self.whole().filter(|number| range.contains(number)).ok_or_else(|| {
            let (least, most) = range.into_inner();
            self.at.mistake(format!("{self} is not a whole number from {least} to {most}"))
        })
    }

    /// A number from 1 to `most`.
    pub fn count(&self, most: usize) -> Result<usize> {
        Ok(self.number(1..=most as i64)? as usize)
    }

    fn whole(&self) -> Option<i64> {
        // `1.000` may be a thousand, and `1e3` a name.
        let has_zero_decimals = self.text.ends_with(".0") || self.text.ends_with(".00");
        match has_zero_decimals {
            true => whole(self.text.parse().ok()?),
            false => self.text.parse().ok(),
        }
    }

    /// What it names: `1`, `01` and `1.0` are one game.
    pub fn key(&self) -> String {
        self.whole().map_or_else(|| self.text.clone(), |number| number.to_string())
    }
}

impl Form {
    pub fn new<T: ToString>(head: &'static str, words: impl IntoIterator<Item = T>) -> Self {
        let word = |word: T| Word { text: word.to_string(), at: Position::default() };
        let words = words.into_iter().map(word).collect();
        Self { head, words, forms: Vec::new(), at: Position::default() }
    }

    pub fn bare(head: &'static str) -> Self {
        Self::new(head, [""; 0])
    }

    pub fn holding(mut self, forms: impl IntoIterator<Item = Self>) -> Self {
        self.forms.extend(forms);
        self
    }

    pub fn all<'a>(&'a self, head: &'a str) -> impl Iterator<Item = &'a Self> {
        self.forms.iter().filter(move |form| form.head == head)
    }

    /// The form of this head, which may be given once at most.
    pub fn one(&self, head: &str) -> Result<Option<&Self>> {
        let mut all = self.forms.iter().filter(|form| form.head == head);
        match (all.next(), all.next()) {
            (Some(first), Some(second)) => Err(second.at.mistake(format!(
                "({head} ...) is given twice for {}; the first is at {}",
                self.label(),
                first.at
            ))),
            (first, _) => Ok(first),
        }
    }

    /// Its words, which must be as many as in `example`.
    pub fn exactly<const N: usize>(&self, example: &str) -> Result<&[Word; N]> {
        self.words[..].try_into().map_err(|_| self.unlike(example))
    }

    /// The one form in it, which must have `N` words before it.
    pub fn pair<const N: usize>(&self, example: &str) -> Result<(&[Word; N], &Self)> {
        match &self.forms[..] {
            [inner] => Ok((self.exactly(example)?, inner)),
            _ => Err(self.unlike(example)),
        }
    }

    pub fn unlike(&self, example: &str) -> Error {
        self.at.mistake(format!("write {} like {example}", self.label()))
    }

    pub fn name(&self) -> Result<&Word> {
        let example =
            || format!("({} NAME ...), with a name of several words in quotes", self.head);
        if let [name] = &self.words[..] { Ok(name) } else { Err(self.unlike(&example())) }
    }

    /// Enough of it for a message.
    pub fn label(&self) -> String {
        let name = self.words.first().map_or(String::new(), |name| format!(" {name}"));
        let is_whole = self.words.len() == 1 && self.forms.is_empty();
        let name: String = name.chars().take(40).collect();
        format!("({}{name}{})", self.head, if is_whole { "" } else { " ..." })
    }

    /// Joins the forms that speak of one round, group or game, so that results may stand apart.
    pub fn merged(mut self) -> Self {
        const PARTS: [&str; 6] =
            ["Round", "Group", "Game", "EveryGroup", "EveryGame", "Consequence"];
        let (mut places, mut forms) = (HashMap::new(), Vec::<Self>::new());
        for form in self.forms {
            let names: Vec<_> = form.words.iter().map(Word::key).collect();
            let place = match PARTS.contains(&form.head) {
                true => *places.entry((form.head, names)).or_insert(forms.len()),
                false => forms.len(),
            };
            match forms.get_mut(place) {
                Some(earlier) => earlier.forms.extend(form.forms),
                None => forms.push(form),
            }
        }
        self.forms = forms.into_iter().map(Self::merged).collect();
        self
    }

    fn opening(&self) -> String {
        self.words.iter().fold(format!("({}", self.head), |text, word| format!("{text} {word}"))
    }

    fn on_one_line(&self, room: usize) -> Option<String> {
        let mut text = self.opening();
        for form in &self.forms {
            text = format!("{text} {}", form.on_one_line(room.checked_sub(text.len() + 2)?)?);
        }
        (text.len() < room).then(|| text + ")")
    }

    fn write(&self, out: &mut fmt::Formatter<'_>, indent: usize) -> fmt::Result {
        if let Some(line) = self.on_one_line(LINE_WIDTH - indent) {
            return out.write_str(&line);
        }
        out.write_str(&self.opening())?;
        for form in &self.forms {
            write!(out, "\n{:1$}", "", indent + 2)?;
            form.write(out, indent + 2)?;
        }
        out.write_str(")")
    }
}

/// Whether `letter` cannot be part of a word without quotes.
impl fmt::Display for Word {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.text.is_empty() || self.text.contains(ends_word) {
            return write!(out, "\"{}\"", self.text.replace('"', "\"\""));
        }
        out.write_str(&self.text)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, 0)
    }
}
