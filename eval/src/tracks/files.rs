//! The fixes in a CSV, a GPX file or a folder of those, as they are written.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sheepdog_env::Point;
use sheepdog_env::io::read_text;

use super::TrackOptions;
use super::columns::{Header, metres_in, split};
use super::read::Role;
use super::time::{Stamp, Stamps, Unit};
use crate::json_lines::FILE_LIMIT_MB;
use crate::table::{Row, Table, from_text};

const LOST: &[&str] = &["", "na", "n/a", "#n/a", "null", "none", "-"];
const ENDINGS: [&str; 3] = ["csv", "tsv", "gpx"];
/// Tracks that span less than the first of these are in degrees, whatever their columns say. Up to the second they may be.
const SPANS_OF_DEGREES: [f64; 2] = [0.05, 0.3];
const METRES_IN_A_DEGREE: f64 = 111_200.0;

/// Whose fixes they are, in the file's own words.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Collar {
    pub trial: String,
    pub role: String,
    pub id: String,
}

/// All that some files hold.
#[derive(Default)]
pub struct Logs {
    /// In order of appearance, each with the numbers of its stamps and its positions.
    pub collars: Vec<(Collar, Vec<(usize, Point)>)>,
    numbers: HashMap<Collar, usize>,
    pub stamps: Stamps,
    pub is_degrees: Option<bool>,
    /// Columns that were not used, and have few enough values to tell drives apart.
    pub spare_columns: Vec<String>,
    pub lost: usize,
    pub notes: Vec<String>,
}

/// What the place of a file says of its fixes.
struct Origin<'a> {
    file: &'a str,
    trial: &'a str,
    id: &'a str,
    is_one_of_many: bool,
}

impl Logs {
    /// A folder has a file for each collar, or a folder of those for each trial.
    pub fn read(path: &Path, options: &TrackOptions) -> Result<Self> {
        Header::check_meanings(options)?;
        let mut files = Vec::new();
        for entry in if path.is_dir() { entries(path)? } else { Vec::new() } {
            match entry.is_dir() {
                true => files.extend(entries(&entry)?.into_iter().map(|it| (name(&entry), it))),
                false => files.push((String::new(), entry)),
            }
        }
        let (mut files, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|it| ENDINGS.contains(&&*ending(&it.1)));
        files.extend((!path.is_dir()).then(|| (String::new(), path.to_owned())));
        ensure!(
            !files.is_empty(),
            "{} has no file that ends in .csv, .tsv or .gpx",
            path.display()
        );
        let size: u64 =
            files.iter().filter_map(|it| fs::metadata(&it.1).ok()).map(|it| it.len()).sum();
        ensure!(
            size <= FILE_LIMIT_MB << 20,
            "{} holds over {FILE_LIMIT_MB} MB of tracks; pick some drives",
            path.display()
        );

        let mut logs = Self::default();
        logs.notes.extend(others.first().map(|(_, first)| {
            format!("Passed over {} that is no CSV or GPX, such as {}.", others.len(), name(first))
        }));
        for (trial, file) in &files {
            let (text, shown) = (read_text(file, FILE_LIMIT_MB)?, file.display().to_string());
            let id = &file.file_stem().unwrap_or_default().to_string_lossy();
            let origin = Origin { file: &shown, trial, id, is_one_of_many: path.is_dir() };
            match ending(file) == "gpx" {
                true => {
                    logs.add_gpx(&text, &origin).with_context(|| format!("cannot read {shown}"))?
                }
                false => logs.add_csv(&text, &origin, options)?,
            }
        }
        Ok(logs)
    }

    fn add(&mut self, collar: Collar, stamp: usize, at: Point) {
        if !self.numbers.contains_key(&collar) {
            self.numbers.insert(collar.clone(), self.collars.len());
            self.collars.push((collar.clone(), Vec::new()));
        }
        self.collars[self.numbers[&collar]].1.push((stamp, at));
    }

    fn set_degrees(&mut self, is_degrees: bool) -> Result<()> {
        let is_alike = self.is_degrees.replace(is_degrees) != Some(!is_degrees);
        ensure!(is_alike, "some files have their positions in degrees, and others in metres");
        Ok(())
    }

    fn add_gpx(&mut self, text: &str, origin: &Origin<'_>) -> Result<()> {
        let document = roxmltree::Document::parse(text.trim_start())?;
        let child = |node: roxmltree::Node<'_, '_>, tag: &str| {
            let text = node.children().find(|it| it.tag_name().name() == tag)?.text()?;
            Some(text.trim().to_owned())
        };
        let tracks =
            Vec::from_iter(document.descendants().filter(|it| it.tag_name().name() == "trk"));
        ensure!(!tracks.is_empty(), "it has no track; waypoints and routes are not read");
        for (number, &track) in (1..).zip(&tracks) {
            let own = || child(track, "name").unwrap_or(format!("track {number}"));
            let id = if origin.is_one_of_many { origin.id.to_owned() } else { own() };
            let collar = Collar { trial: origin.trial.to_owned(), role: String::new(), id };
            for point in track.descendants().filter(|it| it.tag_name().name() == "trkpt") {
                // Finding a line reads the file from its start, so a place is given by its byte.
                let place =
                    || format!("{}, the point at byte {}", origin.file, point.range().start);
                let degrees = |key: &str| point.attribute(key)?.trim().parse().ok();
                let at = degrees("lon").zip(degrees("lat")).map(|(x, y)| Point::new(x, y));
                let at = at.with_context(|| format!("{} has no `lon` and `lat`", place()))?;
                let time =
                    child(point, "time").with_context(|| format!("{} has no time", place()))?;
                match is_fix(at, true).with_context(place)? {
                    true => {
                        let stamp =
                            self.stamps.add(Stamp { date: String::new(), time, unit: None }, place);
                        self.add(collar.clone(), stamp, at);
                    }
                    false => self.lost += 1,
                }
            }
        }
        self.set_degrees(true)
    }

    fn add_csv(&mut self, text: &str, origin: &Origin<'_>, options: &TrackOptions) -> Result<()> {
        let file = origin.file;
        let wanted = "`x` and `y`, or `longitude` and `latitude`; --column x=NAME names another";
        let table =
            Table::under(file, text, wanted, |names| Header { names, options }.has_position())?;
        let names = Vec::from_iter(table.columns().map(str::to_owned));
        let header = Header { names: &names, options };
        let used =
            Used::find(&table, &header, origin).with_context(|| format!("cannot read {file}"))?;
        self.set_degrees(used.is_degrees)?;
        self.notes.extend(used.note.clone().filter(|it| !self.notes.contains(it)));
        let is_spare = |name: &&String| {
            let is_used = [used.role, used.id, used.trial].contains(&Some(name.as_str()));
            !is_used && (2..=table.rows().count() / 20).contains(&values(&table, name))
        };
        self.spare_columns = names.iter().filter(is_spare).cloned().collect();

        let (base, unit) = split(used.time);
        let unit = Unit::named(&unit).or(Unit::named(&base));
        for row in table.rows() {
            let place = || format!("{file}, line {}", row.line());
            let cell = |column: Option<&str>, usual: &str| {
                column.map_or(usual, |it| row.get(it)).to_owned()
            };
            // A row of units, or a receiver that has yet to learn the time.
            if LOST.contains(&row.get(used.time).to_lowercase().as_str())
                && used.position(&row).ok().flatten().is_none()
            {
                continue;
            }
            let at = used.position(&row).with_context(place)?;
            // Movebank hides the fixes that their owner has ruled out.
            let Some(at) = at.filter(|_| !row.get("visible").eq_ignore_ascii_case("false")) else {
                self.lost += 1;
                continue;
            };
            let stamp =
                Stamp { date: cell(used.date, ""), time: row.get(used.time).to_owned(), unit };
            let stamp = self.stamps.add(stamp, || format!("{}: column `{}`", place(), used.time));
            let trial = from_text(&cell(used.trial, origin.trial));
            self.add(
                Collar { trial, role: cell(used.role, ""), id: cell(used.id, origin.id) },
                stamp,
                at,
            );
        }
        Ok(())
    }
}

/// The columns that a table is read by.
struct Used<'a> {
    trial: Option<&'a str>,
    role: Option<&'a str>,
    id: Option<&'a str>,
    date: Option<&'a str>,
    time: &'a str,
    /// Each with the metres in its unit.
    axes: [(&'a str, f64); 2],
    is_degrees: bool,
    note: Option<String>,
}

impl<'a> Used<'a> {
    fn find(table: &Table, header: &Header<'a>, origin: &Origin<'_>) -> Result<Self> {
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
        let id = ids
            .iter()
            .copied()
            .find(has_ids)
            .or(ids.first().copied().filter(|_| !origin.is_one_of_many));
        let (_, role) = (header.one("role")?, header.all("role").into_iter().find(has_roles));
        ensure!(
            id.is_some() || origin.is_one_of_many,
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
    fn position(&self, row: &Row<'_>) -> Result<Option<Point>> {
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
fn is_fix(at: Point, is_degrees: bool) -> Result<bool> {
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
fn values(table: &Table, column: &str) -> usize {
    HashSet::<&str>::from_iter(table.rows().map(|row| row.get(column))).len()
}

/// In order of name, without the hidden ones.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let all = fs::read_dir(folder).and_then(|all| all.map(|it| Ok(it?.path())).collect());
    let mut all: Vec<_> = all.with_context(|| format!("cannot read {}", folder.display()))?;
    all.retain(|it| !name(it).starts_with('.'));
    all.sort();
    Ok(all)
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn ending(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
