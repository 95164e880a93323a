//! Which detection is which sheep. A real tracker lists them in any order, leaves some out, and makes some up.

use serde::{Deserialize, Serialize};

use crate::body::Body;
use crate::flight::Flight;
use crate::geometry::point::Point;
use crate::tracker::LOST_AFTER;

/// A new animal is believed once it has been seen in this many frames in a row.
const PROBATION: u32 = 5;
/// The most sheep that it numbers.
const MOST_SHEEP: usize = 10_000;

/// Gives each sheep a number that it keeps.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Matcher {
    /// By number: where that sheep was last seen and how many frames ago, if ever.
    sheep: Vec<Option<(Point, u32)>>,
    /// Detections that are not yet believed, with their frames in a row.
    newcomers: Vec<(Point, u32)>,
    /// Whether the number of sheep was given.
    is_counted: bool,
    black: Option<usize>,
    /// The longest that a sheep usually goes in a tick, and the most that noise usually adds.
    stride: f64,
    blur: f64,
    unit: f64,
}

impl Matcher {
    /// For so many `sheep` if that is known, as a dog with that `body` sees them. With `black`, the first so many rows are black sheep.
    pub fn new(flight: &Flight, body: &Body, sheep: Option<usize>, black: Option<usize>) -> Self {
        Self {
            sheep: vec![None; sheep.or(black).unwrap_or(1).max(1)],
            newcomers: Vec::new(),
            is_counted: sheep.is_some(),
            black,
            stride: 2.0 * flight.speed + 7.0 * flight.restlessness,
            blur: 7.0 * body.noise,
            unit: flight.unit,
        }
    }

    /// How far from where it was last seen, `age` frames before the last, a sheep is looked for.
    fn gate(&self, age: u32) -> f64 {
        2.0 * self.stride * f64::from(age.min(LOST_AFTER) + 1).sqrt() + self.blur + self.unit / 2.0
    }

    /// By number, where each sheep was last seen, if ever.
    pub fn last_seen(&self) -> impl Iterator<Item = Option<Point>> {
        self.sheep.iter().map(|last| last.map(|it| it.0))
    }

    /// By number, where each sheep is seen in a frame of these `rows`. The list grows when a new sheep is believed.
    pub fn number(&mut self, rows: &[Option<Point>]) -> Vec<Option<Point>> {
        let is_first = self.sheep.iter().all(Option::is_none);
        if is_first && !self.is_counted && rows.len() > self.sheep.len() {
            self.sheep.resize(rows.len().min(MOST_SHEEP), None);
        }
        let is_in_place = |(seen, last): (&Option<Point>, &Option<(Point, u32)>)| match (seen, last)
        {
            (Some(seen), Some((at, 0))) => seen.distance(*at) <= self.stride + self.blur,
            (Some(seen), Some((at, age))) => seen.distance(*at) <= self.gate(*age),
            _ => true,
        };
        let is_whole = rows.len() == self.sheep.len();
        let numbered = if is_whole && rows.iter().zip(&self.sheep).all(is_in_place) {
            self.newcomers.clear();
            rows.to_vec()
        } else {
            self.by_position(rows, is_whole, is_first)
        };
        self.sheep.resize(numbered.len(), None);
        for (last, seen) in self.sheep.iter_mut().zip(&numbered) {
            *last = seen.map(|at| (at, 0)).or(last.map(|(at, age)| (at, age.saturating_add(1))));
        }
        numbered
    }

    fn by_position(
        &mut self,
        rows: &[Option<Point>],
        is_whole: bool,
        is_first: bool,
    ) -> Vec<Option<Point>> {
        // Only in a whole list does a row's place tell its colour.
        let colours = self.black.filter(|_| is_whole);
        let is_alike = |row: usize, number: usize| {
            colours.is_none_or(|black| (row < black) == (number < black))
        };
        let (mut left, mut numbered) = (rows.to_vec(), vec![None; self.sheep.len()]);
        // One that has been away for long must prove itself again, or any false detection would pass for it.
        let recent = self.sheep.iter().map(|last| last.filter(|it| is_whole || it.1 < PROBATION));
        let gates = recent.map(|last| last.map(|(at, age)| (at, self.gate(age))));
        for (row, number) in pairs(rows, &Vec::from_iter(gates), is_alike) {
            numbered[number] = left[row].take();
        }
        let gates = Vec::from_iter(self.newcomers.iter().map(|it| Some((it.0, self.gate(0)))));
        let mut frames = vec![1; rows.len()];
        pairs(&left, &gates, |_, _| true)
            .into_iter()
            .for_each(|(row, it)| frames[row] += self.newcomers[it].1);
        self.newcomers.clear();
        for (row, at) in left.into_iter().enumerate().filter_map(|(row, at)| Some((row, at?))) {
            // A list with a row for each sheep has no room for a false one.
            let is_believed = is_whole || is_first || frames[row] >= PROBATION;
            let distance = |number: usize| {
                self.sheep[number].map_or(self.gate(LOST_AFTER), |it| it.0.distance(at))
            };
            let free = (0..numbered.len().min(self.sheep.len()))
                .filter(|&it| numbered[it].is_none() && is_alike(row, it));
            match free.min_by(|&a, &b| distance(a).total_cmp(&distance(b))) {
                Some(number) if is_believed => numbered[number] = Some(at),
                None if is_believed && !self.is_counted && numbered.len() < MOST_SHEEP => {
                    numbered.push(Some(at))
                }
                _ => self.newcomers.push((at, frames[row])),
            }
        }
        numbered
    }
}

/// Pairs of a row and a gate that holds it, the closest first, with each in one pair at most.
fn pairs(
    rows: &[Option<Point>],
    gates: &[Option<(Point, f64)>],
    may_pair: impl Fn(usize, usize) -> bool,
) -> Vec<(usize, usize)> {
    let mut by_x =
        Vec::from_iter(rows.iter().enumerate().filter_map(|(row, at)| Some((row, (*at)?))));
    by_x.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
    let mut all = Vec::new();
    for (gate, (centre, radius)) in
        gates.iter().enumerate().filter_map(|(gate, it)| Some((gate, (*it)?)))
    {
        let strip = by_x[by_x.partition_point(|it| it.1.x < centre.x - radius)..]
            .iter()
            .take_while(|it| it.1.x <= centre.x + radius);
        let near = strip.map(|&(row, at)| (at.distance(centre), row, gate));
        all.extend(near.filter(|it| it.0 <= radius && may_pair(it.1, gate)));
    }
    all.sort_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    let (mut has_row, mut has_gate) = (vec![false; rows.len()], vec![false; gates.len()]);
    all.retain(|&(_, row, gate)| {
        let is_free = !has_row[row] && !has_gate[gate];
        (has_row[row], has_gate[gate]) = (has_row[row] || is_free, has_gate[gate] || is_free);
        is_free
    });
    all.into_iter().map(|(_, row, gate)| (row, gate)).collect()
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    fn matcher(sheep: usize, is_counted: bool) -> Matcher {
        Matcher {
            sheep: vec![None; sheep],
            newcomers: Vec::new(),
            is_counted,
            black: None,
            stride: 0.2,
            blur: 0.0,
            unit: 1.0,
        }
    }

    #[test]
    fn sheep_keep_their_numbers_among_shuffled_missing_and_false_detections() {
        for seed in 0..20 {
            let (mut random, mut matcher) = (Pcg64Mcg::seed_from_u64(seed), matcher(6, true));
            let mut sheep = Vec::from_iter((0..6).map(|it| Point::new(4.0 * f64::from(it), 0.0)));
            matcher.number(&Vec::from_iter(sheep.iter().copied().map(Some)));
            for frame in 0..100 {
                sheep
                    .iter_mut()
                    .for_each(|at| *at += Point::at_angle(random.random_range(0.0..6.3)) * 0.05);
                let mut truth = Vec::from_iter(sheep.iter().copied().map(Some));
                let mut rows = truth.clone();
                match frame % 10 {
                    3 => rows.push(Some(Point::new(random.random_range(0.0..20.0), 9.0))),
                    6 => truth[frame % 6] = rows.remove(frame % 6).and(None),
                    _ => {}
                }
                rows.shuffle(&mut random);
                assert_eq!(matcher.number(&rows), truth);
            }
        }
    }

    #[test]
    fn a_new_sheep_is_believed_once_it_has_stayed() {
        let (mut matcher, rows) =
            (matcher(1, false), [Some(Point::ZERO), Some(Point::new(9.0, 0.0))]);
        matcher.number(&rows[..1]);
        let counts = [(); 6].map(|()| matcher.number(&rows).len());
        assert_eq!(counts, [1, 1, 1, 1, 2, 2]);
    }
}
