//! The columns that a logger's table is read by, chosen by their names and their cells.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};
use sheepdog_env::Point;

use super::columns::{Header, metres_in, split};
use super::roles::Role;
use crate::table::{Row, Table};

/// What stands for a missing value, in lower case.
pub const LOST: &[&str] = &["", "na", "n/a", "#n/a", "null", "none", "-"];
/// Tracks that span less than the first of these are in degrees, whatever their columns say. Up to the second they may be.
const SPANS_OF_DEGREES: [f64; 2] = [0.05, 0.3];
const METRES_IN_A_DEGREE: f64 = 111_200.0;

/// The columns that a table is read by.
pub struct Used<'a> {
    pub trial: Option<&'a str>,
    pub role: Option<&'a str>,
    pub id: Option<&'a str>,
    pub date: Option<&'a str>,
    pub time: &'a str,
    /// Each with the metres in its unit.
    axes: [(&'a str, f64); 2],
    pub is_degrees: bool,
    pub note: Option<String>,
}

impl<'a> Used<'a> {
    pub fn find(table: &Table, header: &Header<'a>, is_one_of_many: bool) -> Result<Self> {
        header.check_names()?;
        // A `type` may be that of the fix, and an `id` may number the rows.
        let has_roles = |name: &&str| {
            *name == "role"
                || header.is_given("role")
                || table.rows().any(|row| Role::named(row.get(name)).is_some())
        };
        let rows = table.rows().count();
        let has_ids = |name: &&str| header.is_given("id") || rows < 2 || values(table, name) < rows;
        let (_, ids) = (header.one("id")?, header.all("id"));
        let id =
            ids.iter().copied().find(has_ids).or(ids.first().copied().filter(|_| !is_one_of_many));
        let (_, role) = (header.one("role")?, header.all("role").into_iter().find(has_roles));
        ensure!(
            id.is_some() || is_one_of_many,
            "it needs a column `id` that tells the animals apart; --column id=NAME names another, and a folder may have a file for each"
        );
        let (date, time) = match (header.one("date")?, header.one("time")?) {
            (date, Some(time)) => (date, time),
            (Some(date), None) => (None, date),
            (None, None) => bail!(
                "it needs a column `seconds`, `ticks` or `time`; --column time=NAME names another"
            ),
        };
        let trial = header.one("trial")?;
        let (names, is_degrees, note) = positions(table, header, trial)?;
        let scale = |name| if is_degrees { Ok(1.0) } else { metres_in(name) };
        let axes = [(names[0], scale(names[0])?), (names[1], scale(names[1])?)];
        Ok(Self { trial, role, id, date, time, axes, is_degrees, note })
    }

    /// It is `None` for a lost fix.
    pub fn position(&self, row: &Row<'_>) -> Result<Option<Point>> {
        let [x, y] = self.axes.map(|(column, scale)| match row.number(column) {
            None if !LOST.contains(&row.get(column).to_lowercase().as_str()) => {
                bail!(
                    "column `{column}`: {:?} is not a number; leave a lost fix empty",
                    row.get(column)
                )
            }
            number => Ok(number.unwrap_or(f64::NAN) * scale),
        });
        let at = Point::new(x?, y?);
        Ok(is_fix(at, self.is_degrees)?.then_some(at))
    }
}

/// The columns of the position, whether they are degrees, and a note if their names do not say so.
fn positions<'a>(
    table: &Table,
    header: &Header<'a>,
    trial: Option<&str>,
) -> Result<([&'a str; 2], bool, Option<String>)> {
    let points = |[x, y]: [&'a str; 2]| {
        let all = table.rows().filter_map(move |row| {
            Some((trial.map_or("", |it| row.get(it)), Point::new(row.number(x)?, row.number(y)?)))
        });
        all.filter(|it| it.1.length() > 0.0 && it.1.length().is_finite())
    };
    // Of the widest trial, without its farthest fixes.
    let span = |names: [&'a str; 2]| {
        let mut trials = HashMap::<_, Vec<_>>::new();
        points(names).for_each(|(trial, at)| trials.entry(trial).or_default().push(at));
        let along = |all: &[Point], axis: fn(&Point) -> f64| {
            let [low, high] = [0.02, 0.98].map(|part| super::quantile(all.iter().map(axis), part));
            high.zip(low).map_or(0.0, |(high, low)| high - low)
        };
        trials
            .values()
            .map(|all| along(all, |at| at.x).max(along(all, |at| at.y)))
            .fold(0.0, f64::max)
    };
    match (header.pair("x", "y")?, header.pair("longitude", "latitude")?) {
        (Some(metres), _) if header.is_given("x") => Ok((metres, false, None)),
        // Beside degrees, x and y may be the same places in metres, or an accelerometer's.
        (Some(metres @ ["x", "y"]), Some(degrees))
            if !header.is_given("longitude") && follows(table, metres, degrees) =>
        {
            Ok((metres, false, None))
        }
        (_, Some(degrees)) => Ok((degrees, true, None)),
        (Some([x, y]), None) => {
            let is_in_range =
                points([x, y]).all(|(_, at)| at.x.abs() <= 180.0 && at.y.abs() <= 90.0);
            let span =
                Some(span([x, y])).filter(|&it| is_in_range && it > 0.0).unwrap_or(f64::INFINITY);
            let is_degrees = span < SPANS_OF_DEGREES[0] || split(x).1.starts_with("deg");
            let is_far_out = points([x, y]).all(|(_, at)| at.length() > 20.0 * span);
            ensure!(
                is_degrees || span > SPANS_OF_DEGREES[1] || !is_far_out,
                "`{x}` and `{y}` span {span:.2}, which may be metres or degrees; give --column x={x} --column y={y}, or --column longitude={x} --column latitude={y}"
            );
            let note =
                format!("`{x}` and `{y}` span only {span:.4}, and so are longitude and latitude.");
            Ok(([x, y], is_degrees, is_degrees.then_some(note)))
        }
        (None, None) => bail!("it has no columns for a position"),
    }
}

/// Whether `metres` are about as far from those of the first row as `degrees` are, in most rows.
fn follows(table: &Table, metres: [&str; 2], degrees: [&str; 2]) -> bool {
    let point = |row: &Row<'_>, [x, y]: [&str; 2]| Some(Point::new(row.number(x)?, row.number(y)?));
    let pairs = Vec::from_iter(
        table.rows().filter_map(|row| point(&row, metres).zip(point(&row, degrees))),
    );
    let agrees = |(at, place): &&(Point, Point)| {
        let (origin, anchor) = pairs[0];
        let apart =
            Point::new((place.x - anchor.x) * anchor.y.to_radians().cos(), place.y - anchor.y);
        (0.95..1.05).contains(&(at.distance(origin) / (apart.length() * METRES_IN_A_DEGREE)))
    };
    2 * pairs.iter().filter(agrees).count() > pairs.len()
}

/// False for what receivers write when they have no fix.
pub fn is_fix(at: Point, is_degrees: bool) -> Result<bool> {
    if !(at.x.is_finite() && at.y.is_finite()) || (is_degrees && at == Point::ZERO) {
        return Ok(false);
    }
    let is_place = at.x.abs() <= 180.0 && at.y.abs() <= 90.0;
    ensure!(
        !is_degrees || is_place,
        "({}, {}) is no longitude and latitude in degrees",
        at.x,
        at.y
    );
    ensure!(at.length() <= 1e9, "({}, {}) is too far away to be a position", at.x, at.y);
    Ok(true)
}

/// How many different cells a column has.
pub fn values(table: &Table, column: &str) -> usize {
    HashSet::<&str>::from_iter(table.rows().map(|row| row.get(column))).len()
}
