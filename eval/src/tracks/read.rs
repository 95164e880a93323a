//! Reading tracks as loggers write them: in any order, with lost fixes, clock times, and longitude and latitude.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use chrono::{DateTime, NaiveDateTime, NaiveTime};
use sheepdog_env::io::read_text;
use sheepdog_env::{Anchor, Point, World};

use super::{Fixes, Record, Tracks};
use crate::json_lines::FILE_LIMIT_MB;
use crate::table::{Row, Table, from_text};

const TIMES: &[&str] = &["seconds", "ticks", "tick", "time", "timestamp", "datetime", "t"];
const LONGITUDES: &[&str] = &["longitude", "lon", "lng", "long"];
const LATITUDES: &[&str] = &["latitude", "lat"];
const LOST: &[&str] = &["", "na", "n/a", "#n/a", "nan", "null", "none", "-"];
/// More than this part of the sheep's fixes outside the field shows another origin or unit.
const MOST_OUTSIDE: f64 = 0.25;

/// By role, and then by id with shorter ones first, so that numbers are in order.
type Animals = [BTreeMap<(usize, String), Vec<(f64, Point)>>; 2];

impl Tracks {
    /// Reads a CSV with the columns `trial,seconds,role,id,x,y`, for the ticks and the ground of `world`.
    pub fn read(file: impl AsRef<Path>, world: &World) -> Result<Self> {
        Self::parse(
            &file.as_ref().display().to_string(),
            &read_text(file.as_ref(), FILE_LIMIT_MB)?,
            world,
        )
    }

    pub(crate) fn parse(file: &str, text: &str, world: &World) -> Result<Self> {
        let table = Table::parse(file, text, &["role", "id"])?;
        let find = |names: &[&'static str]| {
            names.iter().copied().find(|name| table.columns().any(|it| it == *name))
        };
        let time = find(TIMES)
            .with_context(|| format!("{file} needs a column `seconds`, `ticks` or `time`"))?;
        let (metres, degrees) =
            (find(&["x"]).zip(find(&["y"])), find(LONGITUDES).zip(find(LATITUDES)));
        let (x, y) = metres.or(degrees).with_context(|| {
            format!("{file} needs the columns `x` and `y`, or `longitude` and `latitude`")
        })?;
        let tick = match time.starts_with("tick") {
            true => 1.0,
            false => world.tick_seconds().with_context(|| format!("{file} is in seconds, so the world {} needs `tick_seconds`; 0.5 suits most flocks", world.name()))?,
        };
        let (mut anchor, mut numbers, mut trials) =
            (world.anchor(), HashMap::new(), Vec::<(String, Animals)>::new());
        let mut other_role = None;
        let mut add = |row: &Row<'_>| {
            let role = match row.get("role").to_lowercase().as_str() {
                "dog" | "dogs" => 0,
                "sheep" => 1,
                other => {
                    other_role.get_or_insert_with(|| other.to_owned());
                    return Ok(());
                }
            };
            let Some(mut at) =
                coordinate(row, x)?.zip(coordinate(row, y)?).map(|(x, y)| Point::new(x, y))
            else {
                return Ok(());
            };
            if metres.is_none() {
                // Receivers without a fix write zeros.
                if at == Point::ZERO {
                    return Ok(());
                }
                let own = Anchor::new(at).with_context(|| {
                    format!("({}, {}) is no longitude and latitude in degrees", at.x, at.y)
                })?;
                at = anchor.get_or_insert(own).metres(at);
            }
            let (trial, id) = (from_text(row.get("trial")), row.get("id"));
            let number = *numbers.entry(trial.clone()).or_insert(trials.len());
            trials.extend((number == trials.len()).then(|| (trial, Animals::default())));
            trials[number].1[role]
                .entry((id.len(), id.to_owned()))
                .or_default()
                .push((seconds(row, time)? / tick, at));
            anyhow::Ok(())
        };
        table.rows().try_for_each(|row| {
            add(&row).with_context(|| format!("{file}, line {}", row.line()))
        })?;
        let has_dog = trials.iter().any(|(_, [dogs, _])| !dogs.is_empty());
        if let Some(other) = other_role.filter(|_| !has_dog) {
            bail!(
                "{file} has no `dog`, but has the role {other:?}; call that `dog` if it herds, or else leave its rows out"
            );
        }
        let trials = Vec::from_iter(
            trials.into_iter().filter(|(_, [_, sheep])| !sheep.is_empty()).map(record),
        );
        ensure!(!trials.is_empty(), "{file} has no fix whose `role` is `sheep`");
        let fixes = trials.iter().flat_map(|it| &it.sheep).flat_map(|it| &it.0);
        let (outside, all) = (
            fixes.clone().filter(|fix| !world.typical().barriers.in_field(fix.1)).count(),
            fixes.count(),
        );
        ensure!(
            outside as f64 <= MOST_OUTSIDE * all as f64,
            "{outside} of the {all} sheep's fixes in {file} are outside the field of {}; give it the tracks' `field.origin` or `field.anchor`, or `field.size = \"open\"` and no fences",
            world.name()
        );
        Self { trials }.checked(file)
    }
}

fn record((name, animals): (String, Animals)) -> Record {
    let start = animals
        .iter()
        .flat_map(BTreeMap::values)
        .flatten()
        .map(|fix| fix.0)
        .fold(f64::INFINITY, f64::min);
    let [dogs, sheep] = animals.map(|all| {
        let sorted = |mut fixes: Vec<(f64, Point)>| {
            fixes.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.x.total_cmp(&b.1.x)));
            fixes.dedup_by_key(|fix| fix.0);
            Fixes(fixes.into_iter().map(|(time, at)| (time - start, at)).collect())
        };
        all.into_values().map(sorted).collect()
    });
    Record { name: if name.is_empty() { "tracks".to_owned() } else { name }, dogs, sheep }
}

/// It is `None` for a lost fix.
fn coordinate(row: &Row<'_>, column: &str) -> Result<Option<f64>> {
    match row.number(column).filter(|it| it.abs() <= 1e9) {
        None if !LOST.contains(&row.get(column).to_lowercase().as_str()) => bail!(
            "column `{column}`: {:?} is not a number; leave a lost fix empty",
            row.get(column)
        ),
        number => Ok(number),
    }
}

/// A number, or a time by the clock.
fn seconds(row: &Row<'_>, column: &str) -> Result<f64> {
    let cell = row.get(column).trim_end_matches(" UTC").replacen(' ', "T", 1).replace(',', ".");
    let dated = || {
        cell.parse::<NaiveDateTime>()
            .ok()
            .or_else(|| Some(cell.parse::<DateTime<chrono::FixedOffset>>().ok()?.naive_utc()))
    };
    let undated = || Some(NaiveDateTime::new(Default::default(), cell.parse::<NaiveTime>().ok()?));
    let clock = || dated().or_else(undated).map(|it| it.and_utc().timestamp_micros() as f64 / 1e6);
    let wrong = || {
        format!(
            "column `{column}`: {:?} is neither a number nor a time like 2026-05-31 14:03:07.5",
            row.get(column)
        )
    };
    row.number(column).filter(|it| it.is_finite()).or_else(clock).with_context(wrong)
}
