//! Matrix products for small layers, with the bias and the ReLU applied in registers.
//!
//! The weights fit in cache, so nothing is packed as a general product would. Each row of a result is
//! summed in one fixed order, so it does not depend on the rows beside it.

#![allow(clippy::needless_range_loop, reason = "plain indices keep a tile in registers")]

use std::borrow::Cow;

use fearless_simd::{Level, dispatch, prelude::*};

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
    dispatch!(Level::new(), simd => product(simd, &Affine { parts, relu }, weights))
}

/// The transpose of `left`, times `right`.
pub fn transposed_product(left: Matrix<'_>, right: Matrix<'_>) -> Vec<f32> {
    dispatch!(Level::new(), simd => product(simd, &Transposed(left), right))
}

/// Adds `factor` times `row` to `sum`.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, sum: &mut [f32], factor: f32, row: &[f32]) {
    for (sum, vector) in sum.chunks_exact_mut(S::f32s::LEN).zip(row.chunks_exact(S::f32s::LEN)) {
        S::f32s::from_slice(simd, vector)
            .mul_add(factor, S::f32s::from_slice(simd, sum))
            .store_slice(sum);
    }
    let whole = row.len() / S::f32s::LEN * S::f32s::LEN;
    sum[whole..].iter_mut().zip(&row[whole..]).for_each(|(sum, number)| *sum += factor * number);
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let (mut sum, whole) = (S::f32s::splat(simd, 0.0), a.len() / S::f32s::LEN * S::f32s::LEN);
    for (a, b) in a.chunks_exact(S::f32s::LEN).zip(b.chunks_exact(S::f32s::LEN)) {
        sum = S::f32s::from_slice(simd, a).mul_add(S::f32s::from_slice(simd, b), sum);
    }
    a[whole..].iter().zip(&b[whole..]).fold(sum.reduce_sum(), |sum, (a, b)| sum + a * b)
}

/// `R` rows by `V` vectors of a product, held in registers.
type Tile<S, const R: usize, const V: usize> = [[<S as Simd>::f32s; V]; R];

/// Some rows of the right factor, `width` numbers each, and the first of the columns that a tile covers.
#[derive(Clone, Copy)]
struct Panel<'a> {
    numbers: &'a [f32],
    width: usize,
    first_row: usize,
    column: usize,
}

impl<'a> Panel<'a> {
    #[inline(always)]
    fn rows(self, first: usize) -> std::slice::ChunksExact<'a, f32> {
        self.numbers[first * self.width..].chunks_exact(self.width)
    }

    /// The tile's part of one of them.
    #[inline(always)]
    fn load<S: Simd, const V: usize>(self, simd: S, row: &[f32]) -> [S::f32s; V] {
        let (row, mut vectors) =
            (&row[self.column..][..V * S::f32s::LEN], [S::f32s::splat(simd, 0.0); V]);
        for at in 0..V {
            vectors[at] = S::f32s::from_slice(simd, &row[at * S::f32s::LEN..][..S::f32s::LEN]);
        }
        vectors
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
        panel: Panel<'_>,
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
        panel: Panel<'_>,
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
                let right = &panel.load::<S, V>(simd, right);
                for at in 0..R {
                    add_to(simd, &mut tile[at], rows[at][input], right);
                }
            }
            first += inputs;
        }
        if let Some(bias) = panel.rows(first).next() {
            for at in 0..R {
                add_to(simd, &mut tile[at], 1.0, &panel.load::<S, V>(simd, bias));
            }
        }
        if self.relu {
            for at in 0..R {
                for column in 0..V {
                    // In this order a NaN stays one on x86, so that a run that blew up is noticed.
                    tile[at][column] = S::f32s::splat(simd, 0.0).max(tile[at][column]);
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
        panel: Panel<'_>,
        tile: &mut Tile<S, R, V>,
    ) {
        let left = self.0.numbers[panel.first_row * self.0.columns..].chunks_exact(self.0.columns);
        for (left, right) in left.zip(panel.rows(0)) {
            let (left, right) = (&left[row..][..R], &panel.load::<S, V>(simd, right));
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
fn product<S: Simd, L: Left>(simd: S, left: &L, right: Matrix<'_>) -> Vec<f32> {
    let (rows, width) = (left.rows(), right.columns.next_multiple_of(S::f32s::LEN));
    let (padded, mut out) = (right.padded(width), Vec::with_capacity(rows * width));
    let has_32_registers = S::f32s::LEN >= 16 || cfg!(target_arch = "aarch64");
    for (block, numbers) in padded.chunks(L::DEPTH.saturating_mul(width)).enumerate() {
        let panel = Panel { numbers, width, first_row: block * L::DEPTH, column: 0 };
        let mut row = 0;
        while row < rows {
            // A tile of three vectors a row must leave four registers free.
            row += match rows - row {
                8.. if has_32_registers => band::<S, 8>(simd, left, row, panel, &mut out),
                4.. => band::<S, 4>(simd, left, row, panel, &mut out),
                2.. => band::<S, 2>(simd, left, row, panel, &mut out),
                _ => band::<S, 1>(simd, left, row, panel, &mut out),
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

/// Adds to `R` whole rows of the product, and returns `R`.
#[inline(always)]
fn band<S: Simd, const R: usize>(
    simd: S,
    left: &impl Left,
    row: usize,
    mut panel: Panel<'_>,
    out: &mut Vec<f32>,
) -> usize {
    let width = panel.width;
    if panel.first_row == 0 {
        out.resize((row + R) * width, 0.0);
    }
    let out = &mut out[row * width..];
    while panel.column < width {
        panel.column += S::f32s::LEN
            * match (width - panel.column) / S::f32s::LEN {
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
    panel: Panel<'_>,
    out: &mut [f32],
) -> usize {
    let mut tile = [[S::f32s::splat(simd, 0.0); V]; R];
    left.add(simd, row, panel, &mut tile);
    for offset in 0..R {
        let sums = tile[offset];
        let out = &mut out[offset * panel.width + panel.column..][..V * S::f32s::LEN];
        for at in 0..V {
            let out = &mut out[at * S::f32s::LEN..][..S::f32s::LEN];
            if panel.first_row == 0 { sums[at] } else { S::f32s::from_slice(simd, out) + sums[at] }
                .store_slice(out);
        }
    }
    V
}
