//! Times as loggers and spreadsheets spell them. All are read together, since one alone may mean two things.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use chrono::format::{Parsed, StrftimeItems, parse};
use chrono::{NaiveDate, NaiveTime, Timelike};

use super::quantile;

const DAY: f64 = 86_400.0;
/// A spreadsheet counts days since 1900.
const SERIAL_DAYS: std::ops::Range<f64> = 3e4..8e4;
const SERIAL_1970: f64 = 25_569.0;
/// A logger garbles a few times. If more than this part cannot be read, they have a spelling that is not known.
const MOST_GARBLED: f64 = 0.05;
/// Dates that mean one thing, once their separators are dashes.
const PLAIN_DATES: [&str; 6] =
    ["%d-%b-%Y", "%d-%b-%y", "%d %B %Y", "%B %d %Y", "%B %d, %Y", "%Y%m%d"];
/// The others, in each order that they may have.
const ORDERS: [&[&str]; 3] =
    [&["%d-%m-%y", "%d-%m-%Y", "%d%m%y"], &["%m-%d-%y", "%m-%d-%Y"], &["%y-%m-%d", "%y%m%d"]];
const CLOCKS: [&str; 5] = ["%I:%M:%S%.f %p", "%H:%M:%S%.f", "%I:%M %p", "%H:%M", "%H%M%S%.f"];

/// What a number counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    Ticks,
    /// A second over this power of ten.
    Seconds(i32),
    Days,
    /// `140307.5` is a time by the clock, as in NMEA.
    Digits,
}

impl Unit {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "tick" | "ticks" => Self::Ticks,
            "s" | "sec" | "secs" | "seconds" => Self::Seconds(0),
            "ms" | "milliseconds" => Self::Seconds(3),
            "us" | "µs" | "microseconds" => Self::Seconds(6),
            "ns" | "nanoseconds" => Self::Seconds(9),
            "days" => Self::Days,
            "hhmmss" => Self::Digits,
            _ => return None,
        })
    }
}

/// A time as it is written.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Stamp {
    /// From a column of its own, or empty.
    pub date: String,
    pub time: String,
    /// What the name of its column says.
    pub unit: Option<Unit>,
}

/// The different times of some files, each with its number and the place where it first stands.
#[derive(Default)]
pub struct Stamps(HashMap<Stamp, (usize, String)>);

/// What they mean.
pub struct Times {
    /// By number. They are seconds unless `unit` is ticks, and NaN if they are garbled.
    pub values: Vec<f64>,
    /// That of plain numbers, if there are any.
    pub unit: Option<Unit>,
    /// Whether nothing but habit says that those are seconds.
    pub is_assumed: bool,
}

/// Seconds, and whether they start again each day.
type Moment = (f64, bool);

impl Stamps {
    /// Gives its number.
    pub fn add(&mut self, stamp: Stamp, place: impl FnOnce() -> String) -> usize {
        let number = self.0.len();
        self.0.entry(stamp).or_insert_with(|| (number, place())).0
    }

    /// `format` is a [`Unit`]'s name or a pattern.
    pub fn read(self, format: Option<&str>) -> Result<Times> {
        let mut all = Vec::from_iter(self.0);
        all.sort_unstable_by_key(|it| it.1.0);
        let numbers = Vec::from_iter(all.iter().filter_map(|it| number(&it.0.time)));
        let pattern = format.filter(|it| it.contains('%'));
        let given = format.filter(|_| pattern.is_none()).map(|name| {
            Unit::named(name).with_context(|| format!(
                "--time-format {name:?} is neither seconds, milliseconds, ticks, hhmmss or days, nor a pattern like \"%d/%m/%Y %H:%M:%S\""
            ))
        });
        let (given, named) = (given.transpose()?, all.iter().find_map(|it| it.0.unit));
        let guessed = guess(&numbers);
        let usual = given.or(named).or(guessed).unwrap_or(Unit::Seconds(0));
        let has_numbers = numbers.len() as f64 > MOST_GARBLED * all.len() as f64;
        let text = |stamp: &Stamp| format!("{} {}", stamp.date, stamp.time).trim().to_owned();
        let in_order = |order: &[&str]| {
            let read = |stamp: &Stamp| match pattern {
                Some(pattern) => by_pattern(&text(stamp), pattern),
                // A lone number among times by the clock is one of those, garbled.
                None if !has_numbers && number(&stamp.time).is_some() => None,
                None => moment(stamp, given.or(stamp.unit).unwrap_or(usual), order),
            };
            Vec::from_iter(all.iter().map(|it| read(&it.0)))
        };
        // 01/02 and 02/02 are days in a row. Where two orders fit, they differ only in the time between days.
        let garbled = |moments: &[Option<Moment>]| moments.iter().filter(|it| it.is_none()).count();
        let flaws =
            |it: &[Option<Moment>]| (garbled(it), extent(it.iter().flatten().map(|it| it.0)));
        let orders = ORDERS.map(in_order).into_iter();
        let moments =
            orders.reduce(|a, b| if flaws(&b) < flaws(&a) { b } else { a }).unwrap_or_default();
        if let Some(first) = moments.iter().position(Option::is_none) {
            let (stamp, (_, place)) = &all[first];
            ensure!(
                garbled(&moments) as f64 <= MOST_GARBLED * all.len() as f64,
                "{place}: {:?} is neither a number nor a time like 2026-05-31 14:03:07.5; --time-format takes a pattern for it",
                text(stamp)
            );
        }
        let [daily, dated] = [true, false]
            .map(|kind| moments.iter().position(|it| it.is_some_and(|it| it.1 == kind)));
        if let Some(both) = daily.zip(dated) {
            let [daily, dated] =
                [both.0, both.1].map(|at| format!("{:?} ({})", text(&all[at].0), all[at].1.1));
            bail!("of the times {daily} and {dated}, only one has a date; write them alike");
        }
        let values = Vec::from_iter(moments.iter().map(|it| it.map_or(f64::NAN, |it| it.0)));
        let unit = (pattern.is_none() && has_numbers).then_some(usual);
        Ok(Times {
            values: if daily.is_some() { past_midnight(values) } else { values },
            is_assumed: unit.is_some() && given.or(named).or(guessed).is_none(),
            unit,
        })
    }
}

fn number(text: &str) -> Option<f64> {
    // 20260531140307 is a date.
    let number = text.replace(',', ".").parse().ok();
    number.filter(|it: &f64| it.is_finite() && !(1.99e13..2.1e13).contains(it))
}

fn extent(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min)
}

/// The unit that the size and the spacing of `numbers` show, if they show one.
fn guess(numbers: &[f64]) -> Option<Unit> {
    let mut sorted = numbers.to_vec();
    sorted.sort_by(f64::total_cmp);
    let (least, most) = (*sorted.first()?, *sorted.last()?);
    let gaps = || sorted.windows(2).map(|pair| pair[1] - pair[0]);
    let is_clock = |it: &f64| it % 100.0 < 60.0 && it % 1e4 < 6e3 && *it < 24e4;
    match least {
        // Since 1970.
        1e17.. => Some(Unit::Seconds(9)),
        1e14.. => Some(Unit::Seconds(6)),
        1e11.. => Some(Unit::Seconds(3)),
        1e8.. => Some(Unit::Seconds(0)),
        _ if [least, most].iter().all(|it| SERIAL_DAYS.contains(it))
            && quantile(gaps(), 0.5)? < 8e-4 =>
        {
            Some(Unit::Days)
        }
        // Seconds would not leap from 59 to 100 while they run evenly elsewhere.
        0.0.. if most >= 1e4 && sorted.iter().all(is_clock) && quantile(gaps(), 0.25)? <= 40.0 => {
            Some(Unit::Digits)
        }
        _ => None,
    }
}

fn moment(stamp: &Stamp, unit: Unit, order: &[&str]) -> Option<Moment> {
    let (seconds, is_daily) = match (number(&stamp.time), unit) {
        (Some(it), Unit::Ticks) => return Some((it, false)),
        (Some(it), Unit::Seconds(power)) => (it / 10_f64.powi(power), false),
        (Some(it), Unit::Days) => ((it - SERIAL_1970) * DAY, false),
        (Some(it), Unit::Digits) => (clock(&format!("{it:013.6}"))?, true),
        (None, _) => match dated(&stamp.time, order, clock) {
            Some(seconds) => return Some((seconds, false)),
            None => (clock(&stamp.time)?, true),
        },
    };
    // A count since 1970 has its own date.
    if stamp.date.is_empty() || seconds > 1e8 {
        return Some((seconds, is_daily));
    }
    // A spreadsheet may have added midnight to the date.
    let midnight = |rest: &str| (rest.is_empty() || clock(rest).is_some()).then_some(0.0);
    let serial =
        number(&stamp.date).filter(|it| SERIAL_DAYS.contains(it) && !stamp.date.starts_with('0'));
    let day = serial
        .map(|it| (it.floor() - SERIAL_1970) * DAY)
        .or_else(|| dated(&stamp.date, order, midnight));
    Some((day? + seconds, false))
}

/// The seconds since 1970 of the date that `text` starts with, and those that `rest` finds in what follows.
fn dated(text: &str, order: &[&str], rest: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let (date, after) = text.split_at(text.find([' ', 'T', '_']).unwrap_or(text.len()));
    let date = if date.contains(['/', '-', '.']) {
        date.replace(['/', '.'], "-")
    } else {
        date.to_owned()
    };
    let has_year_first = date.split('-').next().is_some_and(|it| it.len() == 4);
    let formats = if has_year_first { &["%Y-%m-%d"] } else { order };
    let text = date + after;
    formats.iter().chain(&PLAIN_DATES).find_map(|format| {
        // Left alone, the year would take all the digits.
        let (front, back) =
            text.split_at_checked(if *format == "%Y%m%d" { 8 } else { text.len() })?;
        let (date, left) = NaiveDate::parse_and_remainder(front, format).ok()?;
        let is_whole = !left.starts_with(|it: char| it.is_ascii_digit());
        let seconds = rest(format!("{left}{back}").trim_start_matches([' ', 'T', '_', ',']));
        let day = date.and_time(NaiveTime::MIN).and_utc().timestamp() as f64;
        Some(day + seconds.filter(|_| is_whole && day >= 0.0)?)
    })
}

/// The seconds since midnight, in UTC if it has an offset.
fn clock(text: &str) -> Option<f64> {
    let text = text.replace(',', ".");
    CLOCKS.iter().find_map(|format| {
        let (time, zone) = NaiveTime::parse_and_remainder(&text, format).ok()?;
        // The name of a zone gives no offset, and so must be the same in all files.
        let offset = zone.trim().trim_start_matches(|it: char| it.is_ascii_uppercase());
        let mut parsed = Parsed::new();
        let format = if offset.is_empty() { "" } else { "%#z" };
        parse(&mut parsed, offset, StrftimeItems::new(format)).ok()?;
        Some(since_midnight(time) - f64::from(parsed.offset().unwrap_or(0)))
    })
}

fn since_midnight(time: NaiveTime) -> f64 {
    f64::from(time.num_seconds_from_midnight()) + f64::from(time.nanosecond()) / 1e9
}

fn by_pattern(text: &str, pattern: &str) -> Option<Moment> {
    let mut parsed = Parsed::new();
    parse(&mut parsed, text, StrftimeItems::new(pattern)).ok()?;
    let day =
        parsed.to_naive_date().ok().map(|it| it.and_time(NaiveTime::MIN).and_utc().timestamp());
    let seconds =
        since_midnight(parsed.to_naive_time().ok()?) - f64::from(parsed.offset().unwrap_or(0));
    Some((day.unwrap_or(0) as f64 + seconds, day.is_none()))
}

/// Times of day, counted on from the end of the longest pause.
fn past_midnight(times: Vec<f64>) -> Vec<f64> {
    let mut sorted =
        Vec::from_iter(times.iter().map(|it| it.rem_euclid(DAY)).filter(|it| !it.is_nan()));
    sorted.sort_by(f64::total_cmp);
    let pauses = sorted
        .iter()
        .zip(sorted.iter().cycle().skip(1))
        .map(|(a, b)| ((b - a).rem_euclid(DAY), *b));
    let start = pauses.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |it| it.1);
    times.into_iter().map(|it| (it.rem_euclid(DAY) - start).rem_euclid(DAY)).collect()
}
