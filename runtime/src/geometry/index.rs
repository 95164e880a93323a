//! Which of a few boxes a straight path may meet, without looking at each.

use super::point::Point;
use super::shape::bounds_of;

/// The most that it holds.
pub const INDEXED: usize = 64;
const STRIPS: usize = 32;
/// A long path is looked up in pieces of at most about this many strips, whose boxes hug it.
const PIECE: f64 = 4.0;

/// For each strip along x and along y, bit sets of the boxes that start by it and that end from it.
#[derive(Clone, Debug, Default)]
pub struct Index {
    origin: Point,
    per_length: f64,
    started: [[u64; STRIPS]; 2],
    unended: [[u64; STRIPS]; 2],
}

impl Index {
    /// Of boxes given by their least and greatest corners.
    pub fn new(boxes: impl Iterator<Item = [Point; 2]> + Clone) -> Self {
        let [least, most] = bounds_of(boxes.clone().flatten());
        // The outer strips stay empty, and stand for all that is beyond them.
        let per_length = (STRIPS - 3) as f64 / (most.x - least.x).max(most.y - least.y);
        let origin = least - Point::new(1.5, 1.5) / per_length;
        let mut index = Self { origin, per_length, ..Self::default() };
        // Each box is a little too large, so that rounding cannot hide one.
        let slack = Point::new(0.01, 0.01) / per_length;
        for (bit, [least, most]) in boxes.enumerate() {
            let (first, last) = (index.strips(least - slack), index.strips(most + slack));
            for axis in 0..2 {
                index.started[axis][first[axis]..].iter_mut().for_each(|set| *set |= 1 << bit);
                index.unended[axis][..=last[axis]].iter_mut().for_each(|set| *set |= 1 << bit);
            }
        }
        index
    }

    /// A bit for each box that may overlap the one from `least` to `most`.
    #[inline]
    pub fn overlapping(&self, least: Point, most: Point) -> u64 {
        let ([left, bottom], [right, top]) = (self.strips(least), self.strips(most));
        self.started[0][right]
            & self.unended[0][left]
            & self.started[1][top]
            & self.unended[1][bottom]
    }

    /// Whether `meets` holds for the number of any box near the path, nearest the start first.
    #[inline]
    pub fn any_along(&self, from: Point, to: Point, meets: impl Fn(usize) -> bool) -> bool {
        let step = to - from;
        let strips = step.x.abs().min(step.y.abs()) * self.per_length;
        let pieces = ((strips / PIECE) as usize + 1).min(STRIPS);
        let (mut start, mut tried) = (self.strips(from), 0);
        (1..=pieces).any(|piece| {
            let end = self.strips(from + step * (piece as f64 / pieces as f64));
            let overlaps = |axis: usize| {
                let (low, high) = (start[axis].min(end[axis]), start[axis].max(end[axis]));
                self.started[axis][high] & self.unended[axis][low]
            };
            let mut near = overlaps(0) & overlaps(1) & !tried;
            (start, tried) = (end, tried | near);
            while near != 0 && !meets(near.trailing_zeros() as usize) {
                near &= near - 1;
            }
            near != 0
        })
    }

    #[inline]
    fn strips(&self, point: Point) -> [usize; 2] {
        let at = (point - self.origin) * self.per_length;
        [at.x, at.y].map(|along| (along as i32).clamp(0, STRIPS as i32 - 1) as usize)
    }
}
