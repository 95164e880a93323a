//! The sum of each sheep's pushes from its neighbours, without looking at all pairs.
//!
//! The field is cut into strips, once by x and once by y, and each strip keeps a bit set of the
//! sheep in or beside it. Intersecting two sets gives a sheep's possible neighbours already in
//! sheep order, which is the order that the rules add them in.

use fearless_simd::{f64x8, prelude::*};

use super::flock::{LANES, Lanes};
use super::point::Point;
use super::{CROWD_RADIUS, FIELD_SIZE, MAX_SHEEP};

/// Strips are as wide as the crowding radius, with a spare one at each end.
const STRIPS: usize = (FIELD_SIZE / CROWD_RADIUS) as usize + 3;
const WORD: usize = u64::BITS as usize;
/// Pairs are collected, then worked out together on full vector lanes.
const BATCH: usize = 256;

pub struct Crowding {
    by_x: Vec<u64>,
    by_y: Vec<u64>,
    pairs: Box<Pairs>,
}

/// Close pairs that wait to be added, with the offset from the second sheep to the first.
struct Pairs {
    count: usize,
    sheep: [(u16, u16); BATCH + WORD],
    x: [f64; BATCH + WORD],
    y: [f64; BATCH + WORD],
}

impl Crowding {
    pub fn new() -> Self {
        let room = STRIPS * MAX_SHEEP.div_ceil(WORD);
        Self {
            by_x: Vec::with_capacity(room),
            by_y: Vec::with_capacity(room),
            pairs: Box::new(Pairs { count: 0, sheep: [(0, 0); _], x: [0.0; _], y: [0.0; _] }),
        }
    }

    /// Adds to `pushes` the unit vector from every sheep closer than the crowding radius.
    #[inline(always)]
    pub fn sum_pushes<S: Simd>(&mut self, simd: S, sheep: &[Point], pushes: &mut [Point]) {
        let words = sheep.len().div_ceil(WORD);
        for sets in [&mut self.by_x, &mut self.by_y] {
            sets.clear();
            sets.resize(STRIPS * words, 0);
        }
        // Each sheep meets only those before it, and then joins the sets. Both sheep of a pair
        // still get their pushes in ascending order.
        for (first, &position) in sheep.iter().enumerate() {
            let (column, row) = (strip(position.x) * words, strip(position.y) * words);
            let used = first / WORD + 1;
            let sets = self.by_x[column..column + used].iter().zip(&self.by_y[row..row + used]);
            for (word, (by_x, by_y)) in sets.enumerate() {
                let mut near = by_x & by_y;
                if near == 0 {
                    continue;
                }
                while near != 0 {
                    let second = word * WORD + near.trailing_zeros() as usize;
                    self.pairs.offer(first, second, position - sheep[second]);
                    near &= near - 1;
                }
                if self.pairs.count >= BATCH {
                    self.pairs.add_to(simd, pushes);
                }
            }
            let (word, bit) = (first / WORD, 1 << (first % WORD));
            for beside in 0..3 {
                self.by_x[column - words + beside * words + word] |= bit;
                self.by_y[row - words + beside * words + word] |= bit;
            }
        }
        self.pairs.add_to(simd, pushes);
    }
}

#[inline(always)]
fn strip(coordinate: f64) -> usize {
    (coordinate / CROWD_RADIUS) as u32 as usize + 1
}

impl Pairs {
    /// Keeps the pair if it crowds. It is written either way, to spare an unpredictable branch.
    #[inline(always)]
    fn offer(&mut self, first: usize, second: usize, offset: Point) {
        self.sheep[self.count] = (first as u16, second as u16);
        (self.x[self.count], self.y[self.count]) = (offset.x, offset.y);
        // The root of an f64 is below 1 exactly when the f64 is.
        let squared = offset.dot(offset);
        self.count += usize::from((squared > 0.0) & (squared < CROWD_RADIUS * CROWD_RADIUS));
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
        // A sheep's pairs with those before it are in one run, so its sum can stay in a register.
        let mut pair = 0;
        while pair < self.count {
            let first = self.sheep[pair].0;
            let mut sum = pushes[usize::from(first)];
            while pair < self.count && self.sheep[pair].0 == first {
                let unit = Point::new(self.x[pair], self.y[pair]);
                sum += unit;
                pushes[usize::from(self.sheep[pair].1)] -= unit;
                pair += 1;
            }
            pushes[usize::from(first)] = sum;
        }
        self.count = 0;
    }
}
