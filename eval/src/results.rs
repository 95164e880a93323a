//! One row per trial and dog, and the CSV that holds them.

use std::cmp::{Ordering, Reverse};
use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use sheepdog_agents::internal::{read_text, write_atomically};
use sheepdog_env::Field;

use crate::Suite;
use crate::json_lines::FILE_LIMIT_MB;

const COLUMNS: [&str; 9] = [
    "trial",
    "player",
    "finished",
    "ticks",
    "score",
    "illegal_moves",
    "late_moves",
    "unreadable_replies",
    "forfeit",
];
/// A spreadsheet runs a cell that starts with one of these; the last is the escape itself.
const FORMULA_STARTS: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

/// How one dog did in one trial.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The trial's name.
    pub trial: String,
    /// The dog's name.
    pub player: String,
    /// Whether it reached the goal in time.
    pub finished: bool,
    /// The ticks that it took, or the limit if it timed out or forfeited.
    pub ticks: u32,
    /// Sheep moved, less white sheep moved in the advanced task.
    pub score: i32,
    /// Unknown for results made elsewhere that do not say.
    pub illegal_moves: Option<u64>,
    /// An outside dog's moves that came after its think-time budget.
    pub late_moves: u64,
    /// An outside dog's lines that were not the reply that was due.
    pub unreadable_replies: u64,
    /// Why an outside dog lost the trial by crashing, hanging or flooding, if it did.
    pub forfeit: Option<String>,
}

impl Outcome {
    /// The outcome of a trial that has come to `end`.
    pub fn at(trial: &str, player: &str, end: &Field, illegal_moves: u64) -> Self {
        Self {
            trial: trial.to_owned(),
            player: player.to_owned(),
            finished: end.is_solved(),
            ticks: end.tick(),
            score: end.score(),
            illegal_moves: Some(illegal_moves),
            late_moves: 0,
            unreadable_replies: 0,
            forfeit: None,
        }
    }

    /// The better outcome is the lesser: finished ones by ticks, then timeouts by score, then forfeits.
    pub fn rank(&self, other: &Self) -> Ordering {
        let key = |outcome: &Self| match outcome.finished {
            true => (Some(Reverse(outcome.ticks)), None),
            false => (None, outcome.forfeit.is_none().then_some(outcome.score)),
        };
        key(other).cmp(&key(self))
    }
}

/// Outcomes, at most one for each trial and dog.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Results {
    outcomes: Vec<Outcome>,
}

impl Results {
    /// Fails if a dog has two outcomes for one trial.
    pub fn new(outcomes: Vec<Outcome>) -> Result<Self> {
        let mut seen = HashSet::new();
        if let Some(twice) = outcomes.iter().find(|each| !seen.insert((&each.trial, &each.player)))
        {
            bail!("{:?} has two results for the trial {:?}; rename one", twice.player, twice.trial);
        }
        Ok(Self { outcomes })
    }

    /// The outcomes, dog by dog.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The dogs' names, in order of first appearance.
    pub fn players(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        self.outcomes
            .iter()
            .map(|each| each.player.as_str())
            .filter(|name| seen.insert(*name))
            .collect()
    }

    /// The results for the trials of `suite` alone. Fails if any dog lacks one of them.
    pub fn on(self, suite: &Suite) -> Result<Self> {
        let index = self.index();
        let wanted = self
            .players()
            .into_iter()
            .flat_map(|player| suite.trials().iter().map(move |trial| (player, trial)));
        let outcomes = wanted.map(|(player, trial)| index(player, trial.name()).cloned());
        Ok(Self { outcomes: outcomes.collect::<Result<_>>()? })
    }

    /// Finds a dog's outcome in a trial.
    pub(crate) fn index<'a>(&'a self) -> impl Fn(&str, &str) -> Result<&'a Outcome> {
        let known: HashMap<_, _> =
            self.outcomes.iter().map(|each| ((&*each.player, &*each.trial), each)).collect();
        move |player, trial| {
            known.get(&(player, trial)).copied().with_context(|| {
                format!(
                    "{player:?} has no result for the trial {trial:?}; use the suite that it played"
                )
            })
        }
    }

    /// These results and then `other`. Fails if both hold a dog's result for one trial.
    pub fn merge(mut self, other: Self) -> Result<Self> {
        self.outcomes.extend(other.outcomes);
        Self::new(self.outcomes)
    }

    /// Reads a CSV with at least the columns `trial,player,finished,ticks,score`, in any order.
    pub fn read_csv(file: impl AsRef<Path>) -> Result<Self> {
        let file = file.as_ref();
        Self::parse(&file.display().to_string(), &read_text(file, FILE_LIMIT_MB)?)
    }

    /// Writes them as a CSV. A name that a spreadsheet would run as a formula gets a leading `'`.
    pub fn write_csv(&self, file: impl AsRef<Path>) -> Result<()> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(COLUMNS)?;
        for outcome in &self.outcomes {
            csv.serialize((
                as_text(&outcome.trial),
                as_text(&outcome.player),
                outcome.finished,
                outcome.ticks,
                outcome.score,
                outcome.illegal_moves,
                outcome.late_moves,
                outcome.unreadable_replies,
                outcome.forfeit.as_ref().map(|reason| as_text(&reason.replace('\n', " | "))),
            ))?;
        }
        write_atomically(file.as_ref(), &csv.into_inner()?)
    }

    pub(crate) fn parse(file: &str, text: &str) -> Result<Self> {
        let (skipped, delimiter, table) = find_table(text).with_context(|| {
            format!("{file} has no header line with the columns {}", COLUMNS[..5].join(","))
        })?;
        let mut csv = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .flexible(true)
            .from_reader(table.as_bytes());
        let header = csv.headers()?.clone();
        let places = COLUMNS.map(|name| header.iter().position(|cell| is_column(cell, name)));
        let mut outcomes = Vec::new();
        for record in csv.records() {
            let record = record.with_context(|| format!("{file} is not a readable CSV"))?;
            let cells =
                places.map(|place| place.and_then(|place| record.get(place)).unwrap_or("").trim());
            if record.iter().any(|cell| !cell.trim().is_empty()) {
                let line = skipped as u64 + record.position().map_or(0, csv::Position::line);
                let fits = record.iter().skip(header.len()).all(|cell| cell.trim().is_empty());
                ensure!(fits, "{file}, line {line}: it has more cells than the header");
                outcomes.push(outcome(cells).with_context(|| format!("{file}, line {line}"))?);
            }
        }
        ensure!(!outcomes.is_empty(), "{file} has a header but no results");
        Self::new(outcomes).context(file.to_owned())
    }
}

/// The lines above the header, the delimiter, and the text from the header on.
fn find_table(text: &str) -> Option<(usize, u8, &str)> {
    let mut rest = text;
    for (skipped, line) in text.split_inclusive('\n').enumerate().take(100) {
        let is_header = |&delimiter: &u8| {
            let has =
                |name: &&str| line.split(char::from(delimiter)).any(|cell| is_column(cell, name));
            COLUMNS[..5].iter().all(has)
        };
        if let Some(delimiter) = b",;\t|".iter().copied().find(is_header) {
            return Some((skipped, delimiter, rest));
        }
        rest = &rest[line.len()..];
    }
    None
}

fn is_column(cell: &str, name: &str) -> bool {
    cell.trim().trim_matches('"').trim().replace(' ', "_").eq_ignore_ascii_case(name)
}

fn outcome(cells: [&str; COLUMNS.len()]) -> Result<Outcome> {
    let [trial, player, finished, ticks, score, illegal, late, unreadable, forfeit] = cells;
    let fouls = |column, cell: &str| (!cell.is_empty()).then(|| whole(column, cell)).transpose();
    ensure!(!trial.is_empty() && !player.is_empty(), "the columns `trial` and `player` need names");
    Ok(Outcome {
        trial: from_text(trial),
        player: from_text(player),
        finished: match finished.to_lowercase().as_str() {
            "true" | "1" | "yes" => true,
            "false" | "0" | "no" => false,
            _ => bail!("column `finished`: {finished:?} is neither true nor false"),
        },
        ticks: whole("ticks", ticks)?,
        score: whole("score", score)?,
        illegal_moves: fouls("illegal_moves", illegal)?,
        late_moves: fouls("late_moves", late)?.unwrap_or(0),
        unreadable_replies: fouls("unreadable_replies", unreadable)?.unwrap_or(0),
        forfeit: (!forfeit.is_empty()).then(|| from_text(forfeit)),
    })
}

fn whole<T: TryFrom<i64>>(column: &str, cell: &str) -> Result<T> {
    // `1.000` is one in some countries and a thousand in others.
    let ambiguous = cell.split_once('.').is_some_and(|(_, decimals)| decimals == "000");
    let number = cell.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && !ambiguous);
    number.and_then(|number| T::try_from(number as i64).ok()).with_context(|| {
        format!("column `{column}`: {cell:?} is not a whole number in range; write it like 1234")
    })
}

/// `text` as a CSV cell that a spreadsheet shows rather than runs.
fn as_text(text: &str) -> String {
    if text.starts_with(FORMULA_STARTS) { format!("'{text}") } else { text.to_owned() }
}

fn from_text(cell: &str) -> String {
    cell.strip_prefix('\'')
        .filter(|rest| rest.starts_with(FORMULA_STARTS))
        .unwrap_or(cell)
        .to_owned()
}
