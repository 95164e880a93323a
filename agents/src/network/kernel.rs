//! Matrix products for small layers, with the bias and the ReLU applied in registers.
//!
//! The weights fit in cache, so nothing is packed as a general product would. Each row of a result is
//! summed in one fixed order, so it does not depend on the rows beside it.

#![allow(clippy::needless_range_loop, reason = "plain indices keep a tile in registers")]

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};

/// The longest vector of any CPU.
const LANES: usize = 16;
/// A block of this many rows of both factors stays in the fastest cache.
const DEPTH: usize = 64;

/// A matrix, row by row. Unless it is `tight`, zeros fill each row up to whole vectors.
#[derive(Clone, Debug, Default)]
pub struct Matrix {
    /// All its rows, end to end.
    pub numbers: Vec<f32>,
    /// The length of each.
    pub columns: usize,
    pub(super) stride: usize,
}

impl Matrix {
    /// Of zeros.
    pub fn new(rows: usize, columns: usize) -> Self {
        let stride = columns.next_multiple_of(LANES);
        Self { numbers: vec![0.0; rows * stride], columns, stride }
    }

    /// One without rows, which can only be a left factor.
    pub(super) fn tight(columns: usize) -> Self {
        Self { numbers: Vec::new(), columns, stride: columns }
    }

    /// Of rows that lie end to end.
    pub fn of(numbers: &[f32], columns: usize) -> Self {
        let mut matrix = Self::new(numbers.len() / columns, columns);
        matrix
            .rows_mut()
            .zip(numbers.chunks_exact(columns))
            .for_each(|(own, row)| own[..columns].copy_from_slice(row));
        matrix
    }

    /// Puts its rows end to end.
    pub fn append_to(&self, out: &mut Vec<f32>) {
        match self.stride == self.columns {
            true => out.extend_from_slice(&self.numbers),
            false => self
                .numbers
                .chunks_exact(self.stride)
                .for_each(|row| out.extend_from_slice(&row[..self.columns])),
        }
    }

    /// Its height.
    pub fn rows(&self) -> usize {
        self.numbers.len() / self.stride
    }

    /// With its zeros.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.numbers[row * self.stride..][..self.stride]
    }

    /// The same.
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.numbers[row * self.stride..][..self.stride]
    }

    /// All of them.
    #[inline(always)]
    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        self.numbers.chunks_exact_mut(self.stride)
    }

    /// Makes it so many rows of zeros.
    pub(super) fn clear(&mut self, rows: usize) {
        self.numbers.clear();
        self.numbers.resize(rows * self.stride, 0.0);
    }

    /// The transpose of some `rows`.
    pub fn transposed(&self, rows: Range<usize>) -> Self {
        let mut out = Self::new(self.columns, rows.len());
        // Four rows at a time give runs that are written whole.
        let whole = rows.len() / 4 * 4;
        for first in (0..whole).step_by(4) {
            let [a, b, c, d] = [0, 1, 2, 3].map(|at| self.row(rows.start + first + at));
            for ((((&a, &b), &c), &d), out) in a.iter().zip(b).zip(c).zip(d).zip(out.rows_mut()) {
                out[first..first + 4].copy_from_slice(&[a, b, c, d]);
            }
        }
        for row in whole..rows.len() {
            self.row(rows.start + row)
                .iter()
                .zip(out.rows_mut())
                .for_each(|(&it, out)| out[row] = it);
        }
        out
    }
}

/// What becomes of a product.
#[derive(Clone, Copy, PartialEq)]
pub enum Then {
    /// It is the result.
    Keep,
    /// Its positive part is.
    Relu,
    /// It is added to the result.
    Add,
}

/// `parts` side by side, times `weights`. One more row of weights than that needs is a bias.
pub fn multiply(parts: &[&Matrix], weights: &Matrix, then: Then, out: &mut Matrix) {
    let rows = parts[0].rows();
    out.numbers.resize(rows * weights.stride, 0.0);
    dispatch!(Level::new(), simd => product(simd, &Affine(parts, weights), rows, weights.stride, then, &mut out.numbers));
}

/// Adds the transpose of `left`, times `right`, to the rows of `out` from the `first` on.
pub fn add_transposed_product(left: &Matrix, right: &Matrix, out: &mut Matrix, first: usize) {
    let out = &mut out.numbers[first * right.stride..];
    dispatch!(Level::new(), simd => {
        for (a, b) in left.numbers.chunks(DEPTH * left.stride).zip(right.numbers.chunks(DEPTH * right.stride)) {
            product(simd, &Transposed([(a, left.stride), (b, right.stride)]), left.columns, right.stride, Then::Add, out);
        }
    });
}

/// Adds `factor` times `row` to `sum`. Both are whole vectors.
#[inline(always)]
pub(super) fn add_scaled<S: Simd>(simd: S, sum: &mut [f32], factor: f32, row: &[f32]) {
    for (sum, vector) in sum.chunks_exact_mut(S::f32s::LEN).zip(row.chunks_exact(S::f32s::LEN)) {
        S::f32s::from_slice(simd, vector)
            .mul_add(factor, S::f32s::from_slice(simd, sum))
            .store_slice(sum);
    }
}

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let mut sum = S::f32s::splat(simd, 0.0);
    for (a, b) in a.chunks_exact(S::f32s::LEN).zip(b.chunks_exact(S::f32s::LEN)) {
        sum = S::f32s::from_slice(simd, a).mul_add(S::f32s::from_slice(simd, b), sum);
    }
    sum.reduce_sum()
}

/// `R` rows by `V` vectors of a product, held in registers.
type Tile<S, const R: usize, const V: usize> = [[<S as Simd>::f32s; V]; R];

#[inline(always)]
fn load<S: Simd, const V: usize>(simd: S, row: &[f32], column: usize) -> [S::f32s; V] {
    let (row, mut vectors) = (&row[column..][..V * S::f32s::LEN], [S::f32s::splat(simd, 0.0); V]);
    for at in 0..V {
        vectors[at] = S::f32s::from_slice(simd, &row[at * S::f32s::LEN..][..S::f32s::LEN]);
    }
    vectors
}

trait Factors {
    /// Adds the tile of their product that starts at a row and a column.
    fn add<S: Simd, const R: usize, const V: usize>(
        &self,
        simd: S,
        corner: [usize; 2],
        tile: &mut Tile<S, R, V>,
    );
}

struct Affine<'a>(&'a [&'a Matrix], &'a Matrix);

impl Factors for Affine<'_> {
    #[inline(always)]
    fn add<S: Simd, const R: usize, const V: usize>(
        &self,
        simd: S,
        [row, column]: [usize; 2],
        tile: &mut Tile<S, R, V>,
    ) {
        let (&Self(parts, weights), mut first) = (self, 0);
        for part in parts {
            let (inputs, mut rows) = (part.columns, [&[][..]; R]);
            for at in 0..R {
                // Hidden from the optimiser, which would work each row out from the last for every input.
                rows[at] = &std::hint::black_box(part.row(row + at))[..inputs];
            }
            for (input, right) in
                (0..inputs).zip(weights.numbers[first..].chunks_exact(weights.stride))
            {
                let right = &load::<S, V>(simd, right, column);
                for at in 0..R {
                    add_to(simd, &mut tile[at], rows[at][input], right);
                }
            }
            first += inputs * weights.stride;
        }
        if first < weights.numbers.len() {
            for at in 0..R {
                add_to(
                    simd,
                    &mut tile[at],
                    1.0,
                    &load::<S, V>(simd, &weights.numbers[first..], column),
                );
            }
        }
    }
}

/// The numbers and the stride of each.
struct Transposed<'a>([(&'a [f32], usize); 2]);

impl Factors for Transposed<'_> {
    #[inline(always)]
    fn add<S: Simd, const R: usize, const V: usize>(
        &self,
        simd: S,
        [row, column]: [usize; 2],
        tile: &mut Tile<S, R, V>,
    ) {
        let [(left, left_stride), (right, right_stride)] = self.0;
        for (left, right) in left.chunks_exact(left_stride).zip(right.chunks_exact(right_stride)) {
            let (left, right) = (&left[row..][..R], &load::<S, V>(simd, right, column));
            for at in 0..R {
                add_to(simd, &mut tile[at], left[at], right);
            }
        }
    }
}

#[inline(always)]
fn add_to<S: Simd, const V: usize>(
    simd: S,
    sums: &mut [S::f32s; V],
    factor: f32,
    row: &[S::f32s; V],
) {
    let factor = S::f32s::splat(simd, factor);
    for at in 0..V {
        sums[at] = factor.mul_add(row[at], sums[at]);
    }
}

#[inline(always)]
fn product<S: Simd>(
    simd: S,
    factors: &impl Factors,
    rows: usize,
    width: usize,
    then: Then,
    out: &mut [f32],
) {
    let (has_32_registers, mut row) = (S::f32s::LEN >= 16 || cfg!(target_arch = "aarch64"), 0);
    while row < rows {
        let out = &mut out[row * width..];
        // A tile of three vectors a row must leave four registers free.
        row += match rows - row {
            8.. if has_32_registers => band::<S, 8>(simd, factors, row, width, then, out),
            4.. => band::<S, 4>(simd, factors, row, width, then, out),
            2.. => band::<S, 2>(simd, factors, row, width, then, out),
            _ => band::<S, 1>(simd, factors, row, width, then, out),
        };
    }
}

/// Works out `R` whole rows of the product, and returns `R`.
#[inline(always)]
fn band<S: Simd, const R: usize>(
    simd: S,
    factors: &impl Factors,
    row: usize,
    width: usize,
    then: Then,
    out: &mut [f32],
) -> usize {
    let mut column = 0;
    while column < width {
        let vectors = match (width - column) / S::f32s::LEN {
            1 => tile::<S, R, 1>(simd, factors, [row, column], width, then, out),
            2 | 4 => tile::<S, R, 2>(simd, factors, [row, column], width, then, out),
            _ => tile::<S, R, 3>(simd, factors, [row, column], width, then, out),
        };
        column += vectors * S::f32s::LEN;
    }
    R
}

/// Works out one tile of the rows in `out`, and returns `V`.
#[inline(always)]
fn tile<S: Simd, const R: usize, const V: usize>(
    simd: S,
    factors: &impl Factors,
    corner: [usize; 2],
    width: usize,
    then: Then,
    out: &mut [f32],
) -> usize {
    let zero = S::f32s::splat(simd, 0.0);
    let mut tile = [[zero; V]; R];
    factors.add(simd, corner, &mut tile);
    for offset in 0..R {
        let (sums, out) =
            (tile[offset], &mut out[offset * width + corner[1]..][..V * S::f32s::LEN]);
        for at in 0..V {
            let out = &mut out[at * S::f32s::LEN..][..S::f32s::LEN];
            let result = match then {
                Then::Keep => sums[at],
                // In this order a NaN stays one on x86, so that a run that blew up is noticed.
                Then::Relu => zero.max(sums[at]),
                Then::Add => S::f32s::from_slice(simd, out) + sums[at],
            };
            result.store_slice(out);
        }
    }
    V
}
