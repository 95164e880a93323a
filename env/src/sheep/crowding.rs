//! The sum of each sheep's pushes from its neighbours, without looking at all pairs.
//!
//! The plane is cut into strips, once by x and once by y, and each strip keeps a bit set of the
//! sheep in or beside it. Intersecting two sets gives a sheep's possible neighbours already in
//! sheep order, which is the order that the rules add them in.

use fearless_simd::{f32x16, f64x8, prelude::*, u64x8};

use super::MAX_SHEEP;
use super::lanes::{LANES, Lanes, squared_limit};
use crate::geometry::point::Point;

/// Strips are a hair wider than the crowding radius, and repeat after this many.
const STRIPS: usize = 128;
const WORD: usize = u64::BITS as usize;
/// Pairs are collected, then worked out together on full vector lanes.
const BATCH: usize = 256;
/// In sets this long, most words are empty, and it pays to find the others first.
const MANY_WORDS: usize = LANES + 1;
/// Among so few sheep, a rough look at all pairs is quicker than the strips.
const FEW: usize = 2 * WORD;
const AT_ONCE: usize = 4;

pub struct Crowding {
    by_x: Vec<u64>,
    by_y: Vec<u64>,
    pairs: Box<Pairs>,
}

/// Close pairs that wait to be added, with the offset from the second sheep to the first.
struct Pairs {
    /// The square of the crowding radius.
    limit: f64,
    count: usize,
    sheep: [(u16, u16); BATCH + FEW],
    x: [f64; BATCH + FEW],
    y: [f64; BATCH + FEW],
}

impl Crowding {
    pub fn new() -> Self {
        let room = STRIPS * MAX_SHEEP.div_ceil(WORD) + LANES;
        Self {
            by_x: Vec::with_capacity(room),
            by_y: Vec::with_capacity(room),
            pairs: Box::new(Pairs {
                limit: 0.0,
                count: 0,
                sheep: [(0, 0); _],
                x: [0.0; _],
                y: [0.0; _],
            }),
        }
    }

    /// Sets `pushes` to the sums of the unit vectors from every sheep closer than `radius`.
    #[inline(always)]
    pub fn sum_pushes<S: Simd>(
        &mut self,
        simd: S,
        radius: f64,
        sheep: &[Point],
        pushes: &mut Vec<Point>,
    ) {
        pushes.clear();
        pushes.resize(sheep.len(), Point::ZERO);
        if radius == 0.0 {
            return;
        }
        self.pairs.limit = squared_limit(radius);
        if sheep.len() <= FEW {
            self.offer_by_rough_distance(simd, radius, sheep, pushes);
        } else {
            self.offer_by_strips(simd, radius, sheep, pushes);
        }
        self.pairs.add_to(simd, pushes);
    }

    #[inline(always)]
    fn offer_by_rough_distance<S: Simd>(
        &mut self,
        simd: S,
        radius: f64,
        sheep: &[Point],
        pushes: &mut [Point],
    ) {
        let (mut xs, mut ys, mut extent) = ([0.0; FEW], [0.0; FEW], 0.0);
        for ((x, y), at) in xs.iter_mut().zip(&mut ys).zip(sheep) {
            (*x, *y) = ((at.x - sheep[0].x) as f32, (at.y - sheep[0].y) as f32);
            extent += x.abs() + y.abs();
        }
        // It allows for all the rounding of f32.
        let reach = 1.001 * radius as f32 + 4.0 * f32::EPSILON * extent;
        let mut far = [[u16::MAX; FEW / 16]; FEW];
        let blocks = xs.as_chunks::<16>().0.iter().zip(ys.as_chunks::<16>().0);
        for (block, (x, y)) in blocks.take(sheep.len().div_ceil(16)).enumerate() {
            let (x, y) = (f32x16::simd_from(simd, *x), f32x16::simd_from(simd, *y));
            for first in 16 * block..sheep.len() {
                let (dx, dy) = (x - xs[first], y - ys[first]);
                far[first][block] = (dx * dx + dy * dy).simd_gt(reach * reach).to_bitmask() as u16;
            }
        }
        let (mut found, mut count) = ([(0, 0); BATCH + FEW + AT_ONCE], 0);
        for (first, far) in far.iter().enumerate().take(sheep.len()) {
            let far = far.iter().rev().fold(0, |bits, &block| bits << 16 | u128::from(block));
            let mut near = !far & ((1 << first) - 1);
            let end = count + near.count_ones() as usize;
            // Writing more than there are spares a branch that cannot be predicted.
            loop {
                for pair in &mut found[count..count + AT_ONCE] {
                    (*pair, near) =
                        ((first as u8, near.trailing_zeros() as u8), near & near.wrapping_sub(1));
                }
                count += AT_ONCE;
                if near == 0 {
                    break;
                }
            }
            count = end;
            if count >= BATCH || first + 1 == sheep.len() {
                for &(first, second) in &found[..std::mem::take(&mut count)] {
                    let (first, second) = (usize::from(first), usize::from(second));
                    self.pairs.offer(first, second, sheep[first] - sheep[second]);
                }
                self.pairs.add_to(simd, pushes);
            }
        }
    }

    #[inline(always)]
    fn offer_by_strips<S: Simd>(
        &mut self,
        simd: S,
        radius: f64,
        sheep: &[Point],
        pushes: &mut [Point],
    ) {
        let per_length = 0.999 / radius;
        let strip = |coordinate: f64| (coordinate * per_length) as i64 as usize % STRIPS;
        let words = sheep.len().div_ceil(WORD);
        for sets in [&mut self.by_x, &mut self.by_y] {
            sets.clear();
            sets.resize(STRIPS * words + LANES, 0);
        }
        // Each sheep meets only those before it, and then joins the sets. Both sheep of a pair
        // still get their pushes in ascending order.
        for (first, &position) in sheep.iter().enumerate() {
            let (x, y) = (strip(position.x), strip(position.y));
            let (column, row) = (x * words, y * words);
            let used = first / WORD + 1;
            let (by_x, by_y) = (&self.by_x[column..column + used], &self.by_y[row..row + used]);
            if used < MANY_WORDS {
                for (word, (by_x, by_y)) in by_x.iter().zip(by_y).enumerate() {
                    self.pairs.offer_all(simd, sheep, first, (word, by_x & by_y), pushes);
                }
            } else {
                for start in (0..used).step_by(WORD) {
                    let (by_x, by_y) = (&self.by_x[column + start..], &self.by_y[row + start..]);
                    let mut shared = shared_words(simd, by_x, by_y, WORD.min(used - start));
                    while shared != 0 {
                        let word = shared.trailing_zeros() as usize;
                        let near = (start + word, by_x[word] & by_y[word]);
                        self.pairs.offer_all(simd, sheep, first, near, pushes);
                        shared &= shared - 1;
                    }
                }
            }
            let (word, bit) = (first / WORD, 1 << (first % WORD));
            for beside in [STRIPS - 1, 0, 1] {
                self.by_x[(x + beside) % STRIPS * words + word] |= bit;
                self.by_y[(y + beside) % STRIPS * words + word] |= bit;
            }
        }
    }
}

/// The same sum for one sheep, written for reading.
pub fn plain_pushes(sheep: Point, others: &[Point], radius: f64) -> Point {
    let mut sum = Point::ZERO;
    for &other in others {
        let distance = sheep.distance(other);
        if distance > 0.0 && distance < radius {
            sum += (sheep - other) / distance;
        }
    }
    sum
}

/// A bit for each of the first `count` words in which the two sets have a sheep in common.
/// Lanes may read on into the next strip, or into the spare words at the end.
#[inline(always)]
fn shared_words<S: Simd>(simd: S, by_x: &[u64], by_y: &[u64], count: usize) -> u64 {
    let lanes = by_x.chunks_exact(LANES).zip(by_y.chunks_exact(LANES));
    let mut empty = 0;
    for (index, (by_x, by_y)) in lanes.take(count.div_ceil(LANES)).enumerate() {
        let both = u64x8::from_slice(simd, by_x) & u64x8::from_slice(simd, by_y);
        empty |= both.simd_eq(0).to_bitmask() << (index * LANES);
    }
    !empty & (u64::MAX >> (WORD - count))
}

impl Pairs {
    /// Offers `first` with each sheep in one word of a set.
    #[inline(always)]
    fn offer_all<S: Simd>(
        &mut self,
        simd: S,
        sheep: &[Point],
        first: usize,
        (word, mut near): (usize, u64),
        pushes: &mut [Point],
    ) {
        if near == 0 {
            return;
        }
        let position = sheep[first];
        while near != 0 {
            let second = word * WORD + near.trailing_zeros() as usize;
            self.offer(first, second, position - sheep[second]);
            near &= near - 1;
        }
        if self.count >= BATCH {
            self.add_to(simd, pushes);
        }
    }

    /// Keeps the pair if it crowds. It is written either way, to spare an unpredictable branch.
    #[inline(always)]
    fn offer(&mut self, first: usize, second: usize, offset: Point) {
        self.sheep[self.count] = (first as u16, second as u16);
        (self.x[self.count], self.y[self.count]) = (offset.x, offset.y);
        let squared = offset.dot(offset);
        self.count += usize::from((squared > 0.0) & (squared < self.limit));
    }

    #[inline(always)]
    fn add_to<S: Simd>(&mut self, simd: S, pushes: &mut [Point]) {
        let lanes = self.x.chunks_exact_mut(LANES).zip(self.y.chunks_exact_mut(LANES));
        for (x, y) in lanes.take(self.count.div_ceil(LANES)) {
            let offset = Lanes { x: f64x8::from_slice(simd, x), y: f64x8::from_slice(simd, y) };
            let distance = offset.length_squared().sqrt();
            (offset.x / distance).store_slice(x);
            (offset.y / distance).store_slice(y);
        }
        for ((&(first, second), &x), &y) in
            self.sheep[..self.count].iter().zip(&self.x).zip(&self.y)
        {
            pushes[usize::from(first)] += Point::new(x, y);
            pushes[usize::from(second)] -= Point::new(x, y);
        }
        self.count = 0;
    }
}
