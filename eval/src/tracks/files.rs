//! The fixes in a CSV, a GPX file or a folder of those, as they are written.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sheepdog_env::Point;
use sheepdog_env::io::read_text;

use super::TrackOptions;
use super::columns::{Header, split};
use super::time::{Stamp, Stamps, Unit};
use super::used::{LOST, Used, is_fix, values};
use crate::json_lines::FILE_LIMIT_MB;
use crate::table::{Table, from_text};

const ENDINGS: [&str; 3] = ["csv", "tsv", "gpx"];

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
        let used = Used::find(&table, &header, origin.is_one_of_many)
            .with_context(|| format!("cannot read {file}"))?;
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
