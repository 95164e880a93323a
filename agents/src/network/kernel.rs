//! Matrix products for small layers, with the bias and the ReLU applied in registers.
//!
//! The weights fit in cache, so nothing is packed as a general product would. Each row of a result is
//! summed in one fixed order, so it does not depend on the rows beside it.

#![allow(clippy::needless_range_loop, reason = "plain indices keep a tile in registers")]

use std::borrow::Cow;

use pulp::{Arch, Simd, WithSimd};

/// A block of this many rows of both factors stays in the fastest cache.
const DEPTH: usize = 48;

/// A matrix, row by row.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    /// All its rows, end to end.
    pub numbers: &'a [f32],
    /// The length of each.
    pub columns: usize,
}

impl<'a> Matrix<'a> {
    /// Its height.
    pub fn rows(self) -> usize {
        self.numbers.len() / self.columns
    }

    #[inline(always)]
    pub(crate) fn row(self, row: usize) -> &'a [f32] {
        &self.numbers[row * self.columns..][..self.columns]
    }

    pub(crate) fn slice(self, rows: std::ops::Range<usize>) -> Self {
        Self { numbers: &self.numbers[rows.start * self.columns..rows.end * self.columns], ..self }
    }

    /// Its numbers, column by column.
    pub fn transposed(self) -> Vec<f32> {
        let (rows, mut out) = (self.rows(), vec![0.0; self.numbers.len()]);
        // Four rows at a time give runs that are written whole.
        for first in (0..rows / 4 * 4).step_by(4) {
            let (upper, lower) = (
                self.row(first).iter().zip(self.row(first + 1)),
                self.row(first + 2).iter().zip(self.row(first + 3)),
            );
            for (((&a, &b), (&c, &d)), out) in upper.zip(lower).zip(out.chunks_exact_mut(rows)) {
                out[first..first + 4].copy_from_slice(&[a, b, c, d]);
            }
        }
        for row in rows / 4 * 4..rows {
            self.row(row)
                .iter()
                .zip(out.chunks_exact_mut(rows))
                .for_each(|(&it, out)| out[row] = it);
        }
        out
    }

    /// With zeros after each row, up to `columns`.
    fn padded(self, columns: usize) -> Cow<'a, [f32]> {
        if columns == self.columns {
            return self.numbers.into();
        }
        let mut out = vec![0.0; self.rows() * columns];
        for (wide, row) in out.chunks_exact_mut(columns).zip(self.numbers.chunks(self.columns)) {
            wide[..self.columns].copy_from_slice(row);
        }
        out.into()
    }
}

/// `parts` side by side, times `weights`. One more row of weights than that needs is a bias.
pub fn affine(parts: &[Matrix<'_>], weights: Matrix<'_>, relu: bool) -> Vec<f32> {
    Arch::new().dispatch(Product { left: Affine { parts, relu }, right: weights })
}

/// The transpose of `left`, times `right`.
pub fn transposed_product(left: Matrix<'_>, right: Matrix<'_>) -> Vec<f32> {
    Arch::new().dispatch(Product { left: Transposed(left), right })
}

/// Adds `factor` times `row` to `sum`.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, sum: &mut [f32], factor: f32, row: &[f32]) {
    let ((sums, rest), (vectors, tail)) = (S::as_mut_simd_f32s(sum), S::as_simd_f32s(row));
    for (sum, &vector) in sums.iter_mut().zip(vectors) {
        *sum = simd.mul_add_e_f32s(simd.splat_f32s(factor), vector, *sum);
    }
    rest.iter_mut().zip(tail).for_each(|(sum, number)| *sum += factor * number);
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_tail), (b, b_tail)) = (S::as_simd_f32s(a), S::as_simd_f32s(b));
    let mut sum = simd.splat_f32s(0.0);
    for (&a, &b) in a.iter().zip(b) {
        sum = simd.mul_add_e_f32s(a, b, sum);
    }
    a_tail.iter().zip(b_tail).fold(simd.reduce_sum_f32s(sum), |sum, (a, b)| sum + a * b)
}

struct Product<'a, L> {
    left: L,
    right: Matrix<'a>,
}

/// `R` rows by `V` vectors of a product, held in registers.
type Tile<S, const R: usize, const V: usize> = [[<S as Simd>::f32s; V]; R];

/// Some rows of the right factor as vectors, and the first of the vectors in a row that a tile covers.
#[derive(Clone, Copy)]
struct Panel<'a, S: Simd> {
    vectors: &'a [S::f32s],
    stride: usize,
    first_row: usize,
    column: usize,
}

impl<'a, S: Simd> Panel<'a, S> {
    #[inline(always)]
    fn rows(self, first: usize) -> std::slice::ChunksExact<'a, S::f32s> {
        self.vectors[first * self.stride..].chunks_exact(self.stride)
    }
}

/// The left factor of a product.
trait Left {
    /// How many rows of the right factor to take at a time.
    const DEPTH: usize;

    fn rows(&self) -> usize;

    /// Adds the product of `R` rows, from `row` on, and `panel`.
    fn add<S: Simd, const R: usize, const V: usize>(
        &self,
        simd: S,
        row: usize,
        panel: Panel<'_, S>,
        tile: &mut Tile<S, R, V>,
    );
}

struct Affine<'a> {
    parts: &'a [Matrix<'a>],
    relu: bool,
}

impl Left for Affine<'_> {
    const DEPTH: usize = usize::MAX;

    fn rows(&self) -> usize {
        self.parts[0].rows()
    }

    #[inline(always)]
    fn add<S: Simd, const R: usize, const V: usize>(
        &self,
        simd: S,
        row: usize,
        panel: Panel<'_, S>,
        tile: &mut Tile<S, R, V>,
    ) {
        let mut first = 0;
        for part in self.parts {
            let (inputs, mut rows) = (part.columns, [&[][..]; R]);
            for at in 0..R {
                // Hidden from the optimiser, which would work each row out from the last for every input.
                rows[at] = &std::hint::black_box(part.row(row + at))[..inputs];
            }
            for (input, right) in (0..inputs).zip(panel.rows(first)) {
                let right = &right[panel.column..][..V];
                for at in 0..R {
                    add_to(simd, &mut tile[at], rows[at][input], right);
                }
            }
            first += inputs;
        }
        if let Some(bias) = panel.rows(first).next() {
            for at in 0..R {
                add_to(simd, &mut tile[at], 1.0, &bias[panel.column..][..V]);
            }
        }
        if self.relu {
            for at in 0..R {
                for column in 0..V {
                    // In this order a NaN stays one on x86, so that a run that blew up is noticed.
                    tile[at][column] = simd.max_f32s(simd.splat_f32s(0.0), tile[at][column]);
                }
            }
        }
    }
}

struct Transposed<'a>(Matrix<'a>);

impl Left for Transposed<'_> {
    const DEPTH: usize = DEPTH;

    fn rows(&self) -> usize {
        self.0.columns
    }

    #[inline(always)]
    fn add<S: Simd, const R: usize, const V: usize>(
        &self,
        simd: S,
        row: usize,
        panel: Panel<'_, S>,
        tile: &mut Tile<S, R, V>,
    ) {
        let left = self.0.numbers[panel.first_row * self.0.columns..].chunks_exact(self.0.columns);
        for (left, right) in left.zip(panel.rows(0)) {
            let (left, right) = (&left[row..][..R], &right[panel.column..][..V]);
            for at in 0..R {
                add_to(simd, &mut tile[at], left[at], right);
            }
        }
    }
}

#[inline(always)]
fn add_to<S: Simd, const V: usize>(simd: S, sums: &mut [S::f32s; V], factor: f32, row: &[S::f32s]) {
    let factor = simd.splat_f32s(factor);
    for at in 0..V {
        sums[at] = simd.mul_add_e_f32s(factor, row[at], sums[at]);
    }
}

impl<L: Left> WithSimd for Product<'_, L> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let Self { left, right } = self;
        let (rows, stride) = (left.rows(), right.columns.div_ceil(S::F32_LANES));
        let width = stride * S::F32_LANES;
        let (padded, mut out) = (right.padded(width), Vec::with_capacity(rows * width));
        let blocks = S::as_simd_f32s(&padded).0.chunks(L::DEPTH.saturating_mul(stride));
        for (block, vectors) in blocks.enumerate() {
            let panel = Panel { vectors, stride, first_row: block * L::DEPTH, column: 0 };
            let mut row = 0;
            while row < rows {
                // A tile of three vectors a row must leave four registers free.
                row += match rows - row {
                    8.. if S::REGISTER_COUNT >= 32 => {
                        band::<S, 8>(simd, &left, row, panel, &mut out)
                    }
                    4.. => band::<S, 4>(simd, &left, row, panel, &mut out),
                    2.. => band::<S, 2>(simd, &left, row, panel, &mut out),
                    _ => band::<S, 1>(simd, &left, row, panel, &mut out),
                };
            }
        }
        if right.columns == 1 {
            return out.into_iter().step_by(width).collect();
        }
        if width > right.columns {
            for row in 1..rows {
                out.copy_within(row * width..row * width + right.columns, row * right.columns);
            }
            out.truncate(rows * right.columns);
        }
        out
    }
}

/// Adds to `R` whole rows of the product, and returns `R`.
#[inline(always)]
fn band<S: Simd, const R: usize>(
    simd: S,
    left: &impl Left,
    row: usize,
    mut panel: Panel<'_, S>,
    out: &mut Vec<f32>,
) -> usize {
    let width = panel.stride * S::F32_LANES;
    if panel.first_row == 0 {
        out.resize((row + R) * width, 0.0);
    }
    let out = S::as_mut_simd_f32s(&mut out[row * width..]).0;
    while panel.column < panel.stride {
        panel.column += match panel.stride - panel.column {
            1 => tile::<S, R, 1>(simd, left, row, panel, out),
            2 | 4 => tile::<S, R, 2>(simd, left, row, panel, out),
            _ => tile::<S, R, 3>(simd, left, row, panel, out),
        };
    }
    R
}

/// Adds to one tile of the rows in `out`, and returns `V`.
#[inline(always)]
fn tile<S: Simd, const R: usize, const V: usize>(
    simd: S,
    left: &impl Left,
    row: usize,
    panel: Panel<'_, S>,
    out: &mut [S::f32s],
) -> usize {
    let mut tile = [[simd.splat_f32s(0.0); V]; R];
    left.add(simd, row, panel, &mut tile);
    for offset in 0..R {
        let sums = tile[offset];
        let out = &mut out[offset * panel.stride + panel.column..][..V];
        for at in 0..V {
            out[at] =
                if panel.first_row == 0 { sums[at] } else { simd.add_f32s(out[at], sums[at]) };
        }
    }
    V
}
