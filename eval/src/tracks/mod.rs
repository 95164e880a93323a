//! Where animals were and when, in one format for simulated games and for loggers' records.

mod read;
mod write;

use anyhow::{Result, ensure};
use sheepdog_env::Point;

pub use write::{tracks_anchor, write_tracks};

/// Fixes that are this many times as far apart as usual have a gap between them.
const GAP: f64 = 1.6;
/// The most positions that the trials of one file may come to, at one for each animal and tick.
const MOST_POSITIONS: f64 = 5e7;

/// The trials of a file of tracks.
#[derive(Clone, Debug)]
pub struct Tracks {
    pub(crate) trials: Vec<Record>,
}

/// One trial, with times in ticks from its start.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub name: String,
    pub dogs: Vec<Fixes>,
    pub sheep: Vec<Fixes>,
}

/// One animal's, in order of time. There is at least one.
#[derive(Clone, Debug)]
pub struct Fixes(Vec<(f64, Point)>);

/// A trial at whole ticks. Each list is by tick, and then by animal.
pub struct Frames {
    pub name: String,
    /// Straight across any gap.
    pub dogs: Vec<Vec<Point>>,
    pub sheep: Vec<Vec<Point>>,
    /// False in a gap.
    pub is_seen: Vec<Vec<bool>>,
}

impl Tracks {
    /// The names of its trials, in the order of the file.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.trials.iter().map(|trial| trial.name.as_str())
    }

    fn checked(self, file: &str) -> Result<Self> {
        let positions: f64 =
            self.trials.iter().map(|it| it.span() * (it.dogs.len() + it.sheep.len()) as f64).sum();
        ensure!(
            positions <= MOST_POSITIONS,
            "{file} comes to {positions:.1e} positions at one a tick, and the limit is {MOST_POSITIONS:.0e}; check the unit of its times and `tick_seconds`, and give each drive its own `trial`"
        );
        Ok(self)
    }
}

impl Record {
    fn span(&self) -> f64 {
        self.dogs
            .iter()
            .chain(&self.sheep)
            .filter_map(|it| it.0.last())
            .map(|fix| fix.0)
            .fold(0.0, f64::max)
    }

    pub fn frames(&self) -> Frames {
        let ticks = 0..=(self.span() + 1e-3) as usize;
        let at = |all: &[Fixes]| {
            ticks.clone().map(|tick| all.iter().map(|it| it.at(tick as f64).0).collect()).collect()
        };
        let gaps = Vec::from_iter(self.sheep.iter().map(|it| GAP * it.interval()));
        let is_seen = |tick| {
            self.sheep.iter().zip(&gaps).map(|(it, &gap)| it.at(tick as f64).1 <= gap).collect()
        };
        Frames {
            name: self.name.clone(),
            dogs: at(&self.dogs),
            sheep: at(&self.sheep),
            is_seen: ticks.clone().map(is_seen).collect(),
        }
    }
}

impl Fixes {
    /// The position at `time`, and the time between the fixes that it is taken from.
    fn at(&self, time: f64) -> (Point, f64) {
        let next = self.0.partition_point(|fix| fix.0 < time - 1e-3);
        match (self.0[..next].last(), self.0.get(next)) {
            (_, Some(&(when, at))) if when < time + 1e-3 => (at, 0.0),
            (Some(&(before, from)), Some(&(after, to))) => {
                (from + (to - from) * ((time - before) / (after - before)), after - before)
            }
            (last, first) => (last.or(first).map_or(Point::ZERO, |fix| fix.1), f64::INFINITY),
        }
    }

    /// The median time between them.
    fn interval(&self) -> f64 {
        let mut intervals = Vec::from_iter(self.0.windows(2).map(|pair| pair[1].0 - pair[0].0));
        intervals.sort_by(f64::total_cmp);
        intervals.get(intervals.len() / 2).copied().unwrap_or(0.0)
    }
}
