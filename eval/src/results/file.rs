//! Results as a CSV, for spreadsheets, and for comparing with dogs that played elsewhere.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use sheepdog_env::io::{self, Output, read_text};

use super::{Outcome, Results};
use crate::Conduct;
use crate::json_lines::{FILE_LIMIT_MB, warn_of_unknown};
use crate::table::{Row, Table, as_text, from_text};

/// New columns go at the end.
pub const COLUMNS: &[&str] = &[
    "trial",
    "player",
    "finished",
    "ticks",
    "score",
    "illegal_moves",
    "late_moves",
    "unreadable_replies",
    "forfeit",
    "layout",
    "max_ticks",
    "world",
    "seconds",
    "gathered",
    "paths",
    "afraid",
    "closest",
    "group",
    "trespassers",
    "touches",
];
const REQUIRED: usize = 5;

impl Results {
    /// Reads a CSV with at least the columns `trial,player,finished,ticks,score`, in any order.
    pub fn read_csv(file: impl AsRef<Path>) -> Result<Self> {
        let file = file.as_ref();
        Self::parse(&file.display().to_string(), &read_text(file, FILE_LIMIT_MB)?)
    }

    /// Writes them as a CSV. A name that a spreadsheet would run as a formula gets a leading `'`.
    pub fn write_csv(&self, file: impl AsRef<Path>) -> Result<()> {
        let header = format!("{}\n", COLUMNS.join(",")).into_bytes();
        Output::Results.write(file.as_ref(), &[header, rows(&self.outcomes)?].concat())
    }

    /// Fails if writing the results of `file` back to it would drop a column.
    pub fn check_rewritable(file: &Path) -> Result<()> {
        let name = file.display().to_string();
        let table = Table::parse(&name, &read_text(file, FILE_LIMIT_MB)?, &COLUMNS[..REQUIRED])?;
        if let Some(column) = table.columns().find(|column| !COLUMNS.contains(column)) {
            bail!("the column `{column}` of {name} would be lost; write to another file");
        }
        Ok(())
    }

    pub(crate) fn parse(file: &str, text: &str) -> Result<Self> {
        let table = Table::parse(file, text, &COLUMNS[..REQUIRED])?;
        for column in table.columns().filter(|column| !COLUMNS.contains(column)) {
            warn_of_unknown(file, "column", column, COLUMNS);
        }
        let read = |row: Row| outcome(&row).with_context(|| format!("{file}, line {}", row.line()));
        let outcomes: Vec<_> = table.rows().map(read).collect::<Result<_>>()?;
        ensure!(!outcomes.is_empty(), "{file} has a header but no results");
        Self::new(outcomes).context(file.to_owned())
    }
}

pub fn rows(outcomes: &[Outcome]) -> Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    for outcome in outcomes {
        let conduct = outcome.conduct.as_ref();
        let paths = conduct.map(|it| Vec::from_iter(it.paths.iter().map(f64::to_string)).join(" "));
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
            outcome.layout.as_deref().map(as_text),
            outcome.max_ticks,
            outcome.world.as_deref().map(as_text),
            outcome.seconds,
            (
                conduct.and_then(|it| it.gathered),
                paths,
                conduct.map(|it| it.afraid),
                conduct.map(|it| it.closest),
            ),
            (
                outcome.group.as_deref().map(as_text),
                conduct.and_then(|it| it.trespassers),
                conduct.and_then(|it| it.touches),
            ),
        ))?;
    }
    Ok(csv.into_inner()?)
}

fn outcome(row: &Row<'_>) -> Result<Outcome> {
    let text = |column| Some(row.get(column)).filter(|cell| !cell.is_empty()).map(from_text);
    let names = text("trial").zip(text("player"));
    let (trial, player) = names.context("the columns `trial` and `player` need names")?;
    Ok(Outcome {
        trial,
        player,
        finished: match row.get("finished").to_lowercase().as_str() {
            "true" | "1" | "yes" => true,
            "false" | "0" | "no" => false,
            other => bail!("column `finished`: {other:?} is neither true nor false"),
        },
        ticks: whole(row, "ticks")?,
        score: whole(row, "score")?,
        illegal_moves: optional(row, "illegal_moves")?,
        late_moves: optional(row, "late_moves")?.unwrap_or(0),
        unreadable_replies: optional(row, "unreadable_replies")?.unwrap_or(0),
        forfeit: text("forfeit"),
        layout: text("layout").map(|layout| layout.to_lowercase()),
        max_ticks: optional(row, "max_ticks")?,
        world: text("world"),
        group: text("group"),
        seconds: numbers(row, "seconds")?.pop(),
        conduct: match (
            numbers(row, "paths")?,
            numbers(row, "afraid")?.pop(),
            numbers(row, "closest")?.pop(),
        ) {
            (paths, Some(afraid), Some(closest)) if !paths.is_empty() => Some(Conduct {
                gathered: optional(row, "gathered")?,
                paths,
                afraid,
                closest,
                trespassers: optional(row, "trespassers")?,
                touches: optional(row, "touches")?,
                entered: Default::default(),
            }),
            _ => None,
        },
        time: None,
    })
}

/// Those that a cell holds, with spaces between them. Spreadsheets in many countries write a comma for the point.
fn numbers(row: &Row<'_>, column: &str) -> Result<Vec<f64>> {
    let number = |text: &str| {
        text.replace(',', ".").parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0)
    };
    let cell = row.get(column);
    cell.split_whitespace()
        .map(number)
        .collect::<Option<_>>()
        .with_context(|| format!("column `{column}`: {cell:?} is not a number like 12.5"))
}

fn optional<T: TryFrom<i128>>(row: &Row<'_>, column: &str) -> Result<Option<T>> {
    (!row.get(column).is_empty()).then(|| whole(row, column)).transpose()
}

fn whole<T: TryFrom<i128>>(row: &Row<'_>, column: &str) -> Result<T> {
    let cell = row.get(column);
    // `1.000` is one in some countries and a thousand in others.
    let ambiguous = cell.split_once('.').is_some_and(|(_, decimals)| decimals == "000");
    cell.parse().ok().filter(|_| !ambiguous).and_then(io::whole).with_context(|| {
        format!("column `{column}`: {cell:?} is not a whole number in range; write it like 1234")
    })
}
