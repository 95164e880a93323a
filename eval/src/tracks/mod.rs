//! Where animals were and when, in one format for simulated games and for loggers' records.

mod account;
mod columns;
mod files;
mod fixes;
mod read;
mod roles;
mod time;
mod used;
mod write;

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use sheepdog_env::Point;

pub use self::account::{duration, figure};
pub use self::fixes::{Fix, Fixes, on_course, quantile};
pub use self::write::{tracks_anchor, write_tracks};

/// The most positions that may be replayed or fitted, at one for each animal and tick.
const MOST_POSITIONS: f64 = 5e7;

/// The trials of a file or a folder of tracks. It prints as an account of what was read.
#[derive(Clone, Debug)]
pub struct Tracks {
    pub(crate) trials: Vec<Record>,
    /// `None` if its times are ticks that have no length.
    tick_seconds: Option<f64>,
    /// How it was understood, and what was left out.
    notes: Vec<String>,
}

/// What a file of tracks leaves unsaid.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TrackOptions {
    /// The ids or roles of the dogs. Every animal without a role is then a sheep.
    pub dogs: Vec<String>,
    /// The ids or roles of animals to leave out.
    pub skip: Vec<String>,
    /// Pairs of a meaning, such as `trial`, and the name of the column that has it.
    pub columns: Vec<(String, String)>,
    /// `seconds`, `milliseconds`, `ticks`, `hhmmss`, `days`, or a pattern like `%d/%m/%Y %H:%M:%S`.
    pub time_format: Option<String>,
    /// The first and last time of each trial, written as the file's are.
    pub drives: Vec<(String, String)>,
}

/// One trial, with times in ticks from its start.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub name: String,
    pub dogs: Vec<Fixes>,
    pub sheep: Vec<Fixes>,
}

/// A part of a trial at whole ticks. Each list is by tick.
#[derive(Clone)]
pub struct Frames {
    pub name: String,
    /// Straight from fix to fix, and NaN for an animal that is not heard from.
    pub dogs: Vec<Vec<Point>>,
    pub sheep: Vec<Vec<Point>>,
    /// What was measured since the tick before: sheep's numbers, each with its last fix, whose time counts from this tick.
    pub fixes: Vec<Vec<(usize, Fix)>>,
    /// By sheep, the ticks after which it counts as not heard from.
    pub silences: Vec<f64>,
}

impl Tracks {
    /// The names of its trials, in the order of the file.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.trials.iter().map(|trial| trial.name.as_str())
    }

    /// Each fix's ticks from the start of its trial, and its position: by trial, then by animal with the dogs first, then by time.
    pub fn fixes(&self) -> impl Iterator<Item = (f64, Point)> {
        self.trials.iter().flat_map(Record::animals).flat_map(Fixes::all).map(|it| (it.time, it.at))
    }

    /// The median ticks between an animal's fixes, for the dogs and for the sheep.
    pub(crate) fn intervals(&self) -> [Option<f64>; 2] {
        self.of_steps(0.5, |from, to| to.time - from.time)
    }

    /// The dogs of all trials for the `role` 0, and the sheep for 1.
    fn animals(&self, role: usize) -> impl Iterator<Item = &Fixes> + Clone {
        self.trials.iter().flat_map(move |it| [&it.dogs, &it.sheep][role])
    }

    /// A quantile over the pairs of fixes in a row, for the dogs and for the sheep.
    fn of_steps(&self, part: f64, measure: impl Fn(&Fix, &Fix) -> f64) -> [Option<f64>; 2] {
        [0, 1].map(|role| {
            let pairs = self.animals(role).flat_map(|it| it.all().windows(2));
            quantile(pairs.map(|pair| measure(&pair[0], &pair[1])), part)
        })
    }

    /// Fails if these parts of trials are too long to be held at one position a tick.
    pub(crate) fn check_size<'a>(
        parts: impl Iterator<Item = (&'a Record, RangeInclusive<usize>)>,
    ) -> Result<()> {
        let size = |(trial, ticks): (&Record, RangeInclusive<usize>)| {
            (ticks.end() - ticks.start()) as f64 * trial.animals().count() as f64
        };
        let positions: f64 = parts.map(size).sum();
        ensure!(
            positions <= MOST_POSITIONS,
            "the tracks come to {positions:.1e} positions at one a tick, and the limit is {MOST_POSITIONS:.0e}; check `tick_seconds`, or pick some times with --drive"
        );
        Ok(())
    }
}

impl Record {
    fn animals(&self) -> impl Iterator<Item = &Fixes> {
        self.dogs.iter().chain(&self.sheep)
    }

    /// From its first fix to its last.
    pub fn ticks(&self) -> RangeInclusive<usize> {
        let ends = self.animals().flat_map(Fixes::spans).map(|span| *span.end());
        0..=ends.max().unwrap_or(0)
    }

    /// The ticks in which every dog is heard from, and some sheep.
    pub fn stretches(&self) -> Vec<RangeInclusive<usize>> {
        let changes = |all: &[Fixes], role: usize| {
            let spans = all.iter().flat_map(Fixes::spans);
            Vec::from_iter(spans.flat_map(|it| [(*it.start(), role, 1), (it.end() + 1, role, -1)]))
        };
        let mut changes = [changes(&self.dogs, 0), changes(&self.sheep, 1)].concat();
        changes.sort_unstable();
        let (mut heard, mut since, mut stretches) = ([0_isize; 2], None, Vec::new());
        for at_once in changes.chunk_by(|a, b| a.0 == b.0) {
            at_once.iter().for_each(|&(_, role, change)| heard[role] += change);
            let tick = at_once[0].0;
            if heard[0] == self.dogs.len() as isize && heard[1] > 0 {
                since.get_or_insert(tick);
            } else {
                stretches.extend(since.take().map(|first| first..=tick - 1));
            }
        }
        stretches
    }

    /// As loggers half as fast would have it.
    pub fn thinned(&self) -> Self {
        let [dogs, sheep] =
            [&self.dogs, &self.sheep].map(|it| it.iter().map(Fixes::thinned).collect());
        Self { name: self.name.clone(), dogs, sheep }
    }

    /// Sheep with no fix in those `ticks` are left out.
    pub fn frames(&self, ticks: RangeInclusive<usize>) -> Frames {
        let sheep = Vec::from_iter(self.sheep.iter().filter(|it| !it.within(&ticks).is_empty()));
        let at = |all: &[&Fixes]| {
            ticks.clone().map(|tick| all.iter().map(|it| it.at(tick as f64)).collect()).collect()
        };
        let measured = |tick: usize| {
            let last = |(number, it): (usize, &&Fixes)| {
                let fix = it.within(&(tick..=tick)).last()?;
                Some((number, Fix { time: (fix.time - tick as f64).min(0.0), at: fix.at }))
            };
            sheep.iter().enumerate().filter_map(last).collect()
        };
        Frames {
            name: self.name.clone(),
            dogs: at(&Vec::from_iter(&self.dogs)),
            sheep: at(&sheep),
            fixes: ticks.clone().map(measured).collect(),
            silences: sheep.iter().map(|it| it.silence()).collect(),
        }
    }
}
