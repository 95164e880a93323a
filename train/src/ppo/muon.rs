//! Muon's orthogonalisation of a step (Jordan et al., 2024).

use sheepdog_agents::network::kernel::{Matrix, affine, transposed_product};

/// Newton-Schulz steps x ↦ ax + bx³ + cx⁵. Each is the polynomial closest to 1 over the range that the one
/// before leaves, and together they take 0.01..1 into 0.72..1.28.
const STEPS: [[f32; 3]; 3] =
    [[8.0172, -22.941, 16.6113], [3.6267, -2.6885, 0.5245], [2.6648, -1.964, 0.4444]];

/// A matrix whose norm is at most 1, with its singular values pushed towards 1.
pub fn orthogonalised(mut numbers: Vec<f32>, columns: usize) -> Vec<f32> {
    let rows = numbers.len() / columns;
    if rows < columns {
        let tall = orthogonalised(Matrix { numbers: &numbers, columns }.transposed(), rows);
        return Matrix { numbers: &tall, columns: rows }.transposed();
    }
    for [a, b, c] in STEPS {
        let matrix = Matrix { numbers: &numbers, columns };
        let gram = Matrix { numbers: &transposed_product(matrix, matrix), columns };
        let mut factor = affine(&[gram], gram, false);
        factor
            .iter_mut()
            .zip(gram.numbers)
            .for_each(|(square, gram)| *square = c * *square + b * gram);
        factor.iter_mut().step_by(columns + 1).for_each(|diagonal| *diagonal += a);
        numbers = affine(&[matrix], Matrix { numbers: &factor, columns }, false);
    }
    numbers
}
