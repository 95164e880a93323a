//! What the columns of a logger's table mean.

use anyhow::{Context, Result, bail, ensure};

use super::TrackOptions;

/// Each meaning, with the names that have it, the likeliest first.
const MEANINGS: [(&str, &str); 9] = [
    ("trial", "trial trial_id drive drive_id session run episode"),
    ("role", "role species individual_taxon_canonical_name taxon animal_type type kind"),
    (
        "id",
        "id individual_local_identifier animal_id individual_id individual animal sheep_id \
         collar_id collar tag_local_identifier tag_id tag device_id device name",
    ),
    (
        "time",
        "seconds ticks tick timestamp datetime date_time time t utc utc_time gmt_time gps_time \
         local_time fix_time acquisition_time unix_time epoch milliseconds study_local_timestamp",
    ),
    ("date", "date utc_date gmt_date gps_date local_date fix_date"),
    ("x", "x easting utm_easting"),
    ("y", "y northing utm_northing"),
    ("longitude", "longitude location_long lon lng long gps_longitude gps_lon"),
    ("latitude", "latitude location_lat lat gps_latitude gps_lat"),
];
/// A name may end in one of these without brackets.
const UNITS: &str = "s sec ms us ns m cm mm km ft px deg utc gmt";

/// The header of a table, and what the user says of it.
pub struct Header<'a> {
    pub names: &'a [String],
    pub options: &'a TrackOptions,
}

impl<'a> Header<'a> {
    /// Fails unless each option names a meaning.
    pub fn check_meanings(options: &TrackOptions) -> Result<()> {
        let meanings = MEANINGS.map(|it| it.0);
        match options.columns.iter().find(|it| !meanings.contains(&it.0.as_str())) {
            Some((wrong, _)) => {
                bail!("a column cannot mean {wrong:?}; it may mean {}", meanings.join(", "))
            }
            None => Ok(()),
        }
    }

    /// Fails unless each option names a column.
    pub fn check_names(&self) -> Result<()> {
        self.options.columns.iter().try_for_each(|(meaning, name)| {
            let missing =
                || format!("it has no column {name:?}, but {:.300}", self.names.join(", "));
            self.all(meaning).first().map(drop).with_context(missing)
        })
    }

    /// Whether the user has said which column has this meaning.
    pub fn is_given(&self, meaning: &str) -> bool {
        self.options.columns.iter().any(|it| it.0 == meaning)
    }

    /// The columns that may have this meaning, the likeliest first.
    pub fn all(&self, meaning: &str) -> Vec<&'a str> {
        let (names, given) = (self.names.iter().map(String::as_str), &self.options.columns);
        if let Some((_, wanted)) = given.iter().rfind(|it| it.0 == meaning) {
            return names.filter(|it| words(it) == words(wanted)).collect();
        }
        let free = names.filter(|name| given.iter().all(|it| words(&it.1) != words(name)));
        let usual = MEANINGS.iter().filter(|it| it.0 == meaning).flat_map(|it| it.1.split(' '));
        usual.flat_map(|usual| free.clone().filter(move |it| split(it).0 == usual)).collect()
    }

    /// The likeliest one. Fails if another has the same name.
    pub fn one(&self, meaning: &str) -> Result<Option<&'a str>> {
        let all = self.all(meaning);
        ensure!(all.len() < 2 || all[0] != all[1], "it has two columns `{}`; rename one", all[0]);
        Ok(all.first().copied())
    }

    /// The likeliest of two meanings, if it has both.
    pub fn pair(&self, first: &str, second: &str) -> Result<Option<[&'a str; 2]>> {
        Ok(self.one(first)?.zip(self.one(second)?).map(Into::into))
    }

    pub fn has_position(&self) -> bool {
        let has = |meaning: &str| !self.all(meaning).is_empty();
        (has("x") && has("y")) || (has("longitude") && has("latitude"))
    }
}

/// In lower case, joined by `_`.
fn words(name: &str) -> String {
    let words = name.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    Vec::from_iter(words).join("_").to_lowercase()
}

/// A column's name without its unit, and that unit or nothing.
pub fn split(name: &str) -> (String, String) {
    if let Some((base, unit)) = name.split_once(['(', '[']) {
        return (words(base), words(unit));
    }
    let name = words(name);
    match name.rsplit_once('_').filter(|it| UNITS.split(' ').any(|unit| unit == it.1)) {
        Some((base, unit)) => (base.to_owned(), unit.to_owned()),
        None => (name, String::new()),
    }
}

/// The metres in the unit of a column of lengths.
pub fn metres_in(column: &str) -> Result<f64> {
    Ok(match split(column).1.as_str() {
        "" | "m" | "metres" | "meters" | "deg" | "degrees" => 1.0,
        "km" => 1e3,
        "cm" => 1e-2,
        "mm" => 1e-3,
        "ft" | "feet" => 0.3048,
        unit => bail!("column `{column}` is in {unit}; give positions in metres or in degrees"),
    })
}
