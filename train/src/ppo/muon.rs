//! Muon's orthogonalisation of a step (Jordan et al., 2024).

use sheepdog_agents::network::kernel::{Matrix, Then, add_transposed_product, multiply};

/// Newton-Schulz steps x ↦ ax + bx³ + cx⁵. Each is the polynomial closest to 1 over the range that the one
/// before leaves, and together they take 0.01..1 into 0.72..1.28.
const STEPS: [[f32; 3]; 3] =
    [[8.0172, -22.941, 16.6113], [3.6267, -2.6885, 0.5245], [2.6648, -1.964, 0.4444]];

/// A matrix whose norm is at most 1, with its singular values pushed towards 1.
pub fn orthogonalised(mut numbers: Vec<f32>, columns: usize) -> Vec<f32> {
    let (matrix, rows) = (Matrix::of(&numbers, columns), numbers.len() / columns);
    numbers.clear();
    match rows < columns {
        true => of_tall(matrix.transposed(0..rows)).transposed(0..columns).append_to(&mut numbers),
        false => of_tall(matrix).append_to(&mut numbers),
    }
    numbers
}

fn of_tall(mut matrix: Matrix) -> Matrix {
    let columns = matrix.columns;
    let (mut factor, mut next) = (Matrix::new(0, columns), Matrix::new(0, columns));
    for [a, b, c] in STEPS {
        let mut gram = Matrix::new(columns, columns);
        add_transposed_product(&matrix, &matrix, &mut gram, 0);
        multiply(&[&gram], &gram, Then::Keep, &mut factor);
        factor
            .numbers
            .iter_mut()
            .zip(&gram.numbers)
            .for_each(|(square, gram)| *square = c * *square + b * gram);
        factor.rows_mut().enumerate().for_each(|(at, row)| row[at] += a);
        multiply(&[&matrix], &factor, Then::Keep, &mut next);
        std::mem::swap(&mut matrix, &mut next);
    }
    matrix
}
