//! Fear of the closest dog, for eight sheep at once.

use fearless_simd::{f64x8, prelude::*};

use super::Trials;
use crate::Point;
use crate::sheep::Herd;
use crate::sheep::lanes::Lanes;

/// Squares this close together may share a square root, which the rules count as a tie.
const NEAR_TIE: f64 = 1.0 + 1e-14;

/// Each sheep's step away from its closest dog. `out_of_range` is the square of the walk radius.
#[inline(always)]
pub fn fear<S: Simd>(
    simd: S,
    rule: &Trials,
    out_of_range: f64,
    group: &[Point],
    herd: Herd<'_>,
) -> Lanes<S> {
    let sheep = Lanes::load(simd, group);
    let zero = f64x8::splat(simd, 0.0);
    let mut away = Lanes { x: zero, y: zero };
    let mut closest = f64x8::splat(simd, out_of_range);
    let mut displaced = f64x8::splat(simd, f64::INFINITY);
    for threat in herd.threats() {
        let offset = sheep.seen_from(threat);
        let squared = offset.length_squared();
        let closer = squared.simd_lt(closest) & squared.simd_gt(0.0);
        displaced = closer.select(closest, displaced);
        closest = closer.select(squared, closest);
        away.x = closer.select(offset.x, away.x);
        away.y = closer.select(offset.y, away.y);
    }
    if !closest.simd_lt(out_of_range).any_true() {
        return away;
    }

    let distance = closest.sqrt();
    let speed = distance
        .simd_lt(rule.run_radius)
        .select(f64x8::splat(simd, rule.run_speed), f64x8::splat(simd, rule.walk_speed));
    let mut step = Lanes { x: away.x / distance * speed, y: away.y / distance * speed };

    let unsure = displaced.simd_le(closest * NEAR_TIE).to_bitmask();
    if unsure != 0 {
        for (lane, &position) in group.iter().enumerate() {
            if unsure >> lane & 1 == 1 {
                let exact = rule.plain_fear(position, herd);
                (step.x[lane], step.y[lane]) = (exact.x, exact.y);
            }
        }
    }
    step
}
