//! Fear of the closest dog, for eight sheep at once.

use fearless_simd::{f64x8, prelude::*};

use super::flock::Lanes;
use super::point::Point;
use super::{RUN_RADIUS, RUN_SPEED, WALK_RADIUS, WALK_SPEED, plain};

/// Squares this close together may share a square root, which the rules count as a tie.
const NEAR_TIE: f64 = 1.0 + 1e-14;

/// Each sheep's step away from its closest dog.
#[inline(always)]
pub fn fear<S: Simd>(simd: S, group: &[Point], dogs: &[Point]) -> Lanes<S> {
    let sheep = Lanes::load(simd, group);
    let zero = f64x8::splat(simd, 0.0);
    let out_of_range = WALK_RADIUS * WALK_RADIUS;
    let mut away = Lanes { x: zero, y: zero };
    let mut closest = f64x8::splat(simd, out_of_range);
    let mut displaced = f64x8::splat(simd, f64::INFINITY);
    for dog in dogs {
        let offset = Lanes { x: sheep.x - dog.x, y: sheep.y - dog.y };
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
        .simd_lt(RUN_RADIUS)
        .select(f64x8::splat(simd, RUN_SPEED), f64x8::splat(simd, WALK_SPEED));
    let mut step = Lanes { x: away.x / distance * speed, y: away.y / distance * speed };

    let unsure = displaced.simd_le(closest * NEAR_TIE).to_bitmask();
    if unsure != 0 {
        for (lane, &position) in group.iter().enumerate() {
            if unsure >> lane & 1 == 1 {
                let exact = plain::fear(position, dogs);
                (step.x[lane], step.y[lane]) = (exact.x, exact.y);
            }
        }
    }
    step
}
