//! Least squares within the unit cube, by Levenberg and Marquardt's method. It is here for the bounds, which the usual crates lack.

use rayon::prelude::*;

/// The step of the finite differences. It is coarse, since a model's radii and counts make its errors jump.
const DIFFERENCE: f64 = 0.004;
/// It stops at a relative gain below this.
const ENOUGH: f64 = 1e-4;

/// The residuals at a point, in parts, unless there is no model there.
pub type Residuals = Option<Vec<Vec<f64>>>;

/// The Gauss–Newton equations of one part: JᵀJ, with Jᵀr as its last column.
pub type Normal = Vec<Vec<f64>>;

pub fn cost(residuals: &Residuals) -> f64 {
    residuals.as_ref().map_or(f64::INFINITY, |parts| parts.iter().flatten().map(|it| it * it).sum())
}

/// The equations of each part at `point`.
pub fn normals(
    point: &[f64],
    at: &[Vec<f64>],
    residuals: &(impl Fn(&[f64]) -> Residuals + Sync),
) -> Vec<Normal> {
    let column = |axis: usize| {
        let (mut near, step) =
            (point.to_vec(), if point[axis] < 0.5 { DIFFERENCE } else { -DIFFERENCE });
        near[axis] += step;
        let changed = residuals(&near).unwrap_or_else(|| at.to_vec());
        let slopes = |(new, old): (Vec<f64>, &Vec<f64>)| {
            Vec::from_iter(new.iter().zip(old).map(|(new, old)| (new - old) / step))
        };
        Vec::from_iter(changed.into_iter().zip(at).map(slopes))
    };
    let columns: Vec<_> = (0..point.len()).into_par_iter().map(column).collect();
    let normal = |part: usize| {
        let all = columns.iter().map(|it| &it[part]);
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum();
        all.clone()
            .map(|row| all.clone().chain([&at[part]]).map(|other| dot(row, other)).collect())
            .collect()
    };
    (0..at.len()).into_par_iter().map(normal).collect()
}

pub fn sum(normals: &[Normal]) -> Normal {
    let add = |sum: Normal, more: &Normal| {
        sum.iter().zip(more).map(|(a, b)| a.iter().zip(b).map(|(a, b)| a + b).collect()).collect()
    };
    normals[1..].iter().fold(normals[0].clone(), add)
}

/// Solves equations whose last column is their right side, by Gauss–Jordan elimination. They must be positive definite.
pub fn solved(mut rows: Normal) -> Vec<f64> {
    for pivot in 0..rows.len() {
        let own = Vec::from_iter(rows[pivot].iter().map(|it| it / rows[pivot][pivot]));
        for row in &mut rows {
            let factor = row[pivot];
            row.iter_mut().zip(&own).for_each(|(it, own)| *it -= factor * own);
        }
        rows[pivot] = own;
    }
    rows.iter().map(|row| row[rows.len()]).collect()
}

/// The best point found from `point` in at most `rounds`.
pub fn minimise(
    mut point: Vec<f64>,
    rounds: usize,
    residuals: &(impl Fn(&[f64]) -> Residuals + Sync),
) -> Vec<f64> {
    let (mut now, mut damping) = (residuals(&point), 1e-3);
    for _ in 0..rounds {
        let Some(at) = &now else { break };
        let (normal, before) = (sum(&normals(&point, at, residuals)), cost(&now));
        let attempt = |damping: f64| {
            let mut damped = normal.clone();
            for (axis, row) in damped.iter_mut().enumerate() {
                // A number that presses against its bound stays there.
                let is_held = point[axis] == f64::from(row[point.len()] < 0.0);
                row[axis] = if is_held {
                    1e30 * before
                } else {
                    row[axis] * (1.0 + damping) + 1e-3 * damping * before
                } + f64::MIN_POSITIVE;
            }
            let next = Vec::from_iter(
                point.iter().zip(solved(damped)).map(|(at, step)| (at - step).clamp(0.0, 1.0)),
            );
            Some((residuals(&next), next, damping)).filter(|it| cost(&it.0) < before)
        };
        let Some(better) = (0..7).find_map(|tries| attempt(damping * 8_f64.powi(tries))) else {
            break;
        };
        (now, point, damping) = (better.0, better.1, better.2 / 8.0);
        if cost(&now) > before * (1.0 - ENOUGH) {
            break;
        }
    }
    point
}
