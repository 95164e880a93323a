//! One animal's fixes: when it is heard from, and which fixes are wild.

use std::ops::RangeInclusive;

use sheepdog_env::Point;

/// An animal is not heard from after this many of its usual intervals, and at least as many ticks.
const SILENCE: f64 = 3.5;
/// Times this many ticks apart are the same.
const ROUNDING: f64 = 1e-3;
/// The most wild fixes in a row.
const LONGEST_SPIKE: usize = 3;

/// One measured position.
#[derive(Clone, Copy, Debug)]
pub struct Fix {
    pub time: f64,
    pub at: Point,
}

/// In order of time. There is at least one.
#[derive(Clone, Debug)]
pub struct Fixes {
    all: Vec<Fix>,
    silence: f64,
}

impl Fixes {
    pub fn new(all: Vec<Fix>) -> Self {
        let interval = quantile(all.windows(2).map(|pair| pair[1].time - pair[0].time), 0.5);
        Self { silence: SILENCE * interval.unwrap_or(0.0).max(1.0), all }
    }

    pub fn all(&self) -> &[Fix] {
        &self.all
    }

    /// The longest gap in which it still counts as heard from.
    pub fn silence(&self) -> f64 {
        self.silence
    }

    /// Every second fix, and those on both sides of a silence.
    pub fn thinned(&self) -> Self {
        let mut all = Vec::new();
        for heard in self.heard() {
            all.extend(heard.iter().step_by(2));
            all.extend(heard.last().filter(|_| heard.len().is_multiple_of(2)));
        }
        Self { all, silence: 2.0 * self.silence }
    }

    fn heard(&self) -> impl Iterator<Item = &[Fix]> {
        self.all.chunk_by(|a, b| b.time - a.time <= self.silence)
    }

    /// The whole ticks in which it is heard from.
    pub fn spans(&self) -> impl Iterator<Item = RangeInclusive<usize>> {
        let ticks = |it: &[Fix]| {
            (it[0].time - ROUNDING).ceil() as usize..=(it[it.len() - 1].time + ROUNDING) as usize
        };
        self.heard().map(ticks).filter(|it| !it.is_empty())
    }

    /// Those since the tick before the first of `ticks`, up to the last.
    pub fn within(&self, ticks: &RangeInclusive<usize>) -> &[Fix] {
        let after = |tick: f64| self.all.partition_point(|fix| fix.time <= tick + ROUNDING);
        &self.all[after(*ticks.start() as f64 - 1.0)..after(*ticks.end() as f64)]
    }

    /// The position at `time`, straight between fixes. It is NaN while the animal is not heard from.
    pub fn at(&self, time: f64) -> Point {
        let next = self.all.partition_point(|fix| fix.time < time - ROUNDING);
        match (self.all[..next].last(), self.all.get(next)) {
            (_, Some(fix)) if fix.time <= time + ROUNDING => fix.at,
            (Some(from), Some(to)) if to.time - from.time <= self.silence => {
                on_course([from, to], time)
            }
            _ => Point::new(f64::NAN, f64::NAN),
        }
    }

    /// How fast each fix leaves the line between its neighbours.
    pub fn swerves(&self) -> impl Iterator<Item = f64> {
        self.all.windows(3).map(|it| swerve(&it[1], [&it[0], &it[2]]))
    }

    /// Without the fixes that swerve at over `speed`, and come straight back.
    pub fn tamed(&self, speed: f64) -> Self {
        let (mut kept, mut rest) = (Vec::<Fix>::new(), &self.all[..]);
        while let Some(first) = rest.first() {
            let is_spike = |&length: &usize| {
                let (spike, after) = rest.split_at(length);
                // At either end of the track, the two fixes on its other side stand for both neighbours.
                let (a, b, speed) = match (&kept[..], after) {
                    ([.., a], [b, ..]) => (a, b, speed),
                    ([], [a, b, ..]) | ([.., a, b], []) => (a, b, 2.0 * speed),
                    _ => return false,
                };
                let is_far = |fix: &Fix| {
                    fix.at.distance(a.at).min(fix.at.distance(b.at)) > 1.5 * a.at.distance(b.at)
                };
                spike.iter().all(|fix| swerve(fix, [a, b]) > speed && is_far(fix))
            };
            let length = (1..=LONGEST_SPIKE.min(rest.len())).find(is_spike);
            kept.extend(length.is_none().then_some(first));
            rest = &rest[length.unwrap_or(1)..];
        }
        Self::new(kept)
    }
}

/// Where a steady course through two fixes is at `time`.
pub fn on_course([from, to]: [&Fix; 2], time: f64) -> Point {
    from.at + (to.at - from.at) * ((time - from.time) / (to.time - from.time))
}

/// The distance of `fix` from the course of two others, for each tick to the nearer in time.
fn swerve(fix: &Fix, others: [&Fix; 2]) -> f64 {
    let [before, after] = others.map(|it| (it.time - fix.time).abs());
    fix.at.distance(on_course(others, fix.time)) / before.min(after).max(1.0)
}

/// The value that this `part` of them are below, unless there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, part: f64) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    let rank = (values.len().checked_sub(1)? as f64 * part).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}
