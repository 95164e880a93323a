//! Eight sheep at once. Fast kernels do the plain rule's arithmetic, in its order, on lanes across sheep.

use std::ops::{Add, Sub};

use fearless_simd::{f64x8, mask64x8, prelude::*};

use crate::geometry::point::Point;

pub const LANES: usize = 8;

/// The least square whose root is `radius` or more, so that squares can be compared in place of roots.
pub fn squared_limit(radius: f64) -> f64 {
    let mut limit = radius * radius;
    while limit > 0.0 && limit.next_down().sqrt() >= radius {
        limit = limit.next_down();
    }
    if limit.sqrt() < radius { limit.next_up() } else { limit }
}

/// Eight points side by side.
#[derive(Clone, Copy)]
pub struct Lanes<S: Simd> {
    pub x: f64x8<S>,
    pub y: f64x8<S>,
}

impl<S: Simd> Lanes<S> {
    /// Up to eight points; spare lanes hold zero.
    #[inline(always)]
    pub fn load(simd: S, points: &[Point]) -> Self {
        let (mut x, mut y) = ([0.0; LANES], [0.0; LANES]);
        if let Some(full) = points.first_chunk::<LANES>() {
            (x, y) = (full.map(|point| point.x), full.map(|point| point.y));
        } else {
            for (lane, point) in points.iter().enumerate() {
                (x[lane], y[lane]) = (point.x, point.y);
            }
        }
        Self { x: x.simd_into(simd), y: y.simd_into(simd) }
    }

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { x: f64x8::splat(simd, 0.0), y: f64x8::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Point {
        Point::new(self.x[lane], self.y[lane])
    }

    /// The steps from `point` to each.
    #[inline(always)]
    pub fn relative_to(self, point: Point) -> Self {
        Self { x: self.x - point.x, y: self.y - point.y }
    }

    /// The same, as they seem to a sheep from a dog of this inverse_fear.
    #[inline(always)]
    pub fn seen_from(self, (dog, inverse_fear): (Point, f64)) -> Self {
        let offset = self.relative_to(dog);
        if inverse_fear == 1.0 {
            offset
        } else {
            Self { x: offset.x * inverse_fear, y: offset.y * inverse_fear }
        }
    }

    /// These where `wanted`, and else the `other`.
    #[inline(always)]
    pub fn or(self, wanted: mask64x8<S>, other: Self) -> Self {
        Self { x: wanted.select(self.x, other.x), y: wanted.select(self.y, other.y) }
    }

    /// Adds `point` to those that are `wanted`.
    #[inline(always)]
    pub fn add_where(&mut self, wanted: mask64x8<S>, point: Point) {
        self.x = wanted.select(self.x + point.x, self.x);
        self.y = wanted.select(self.y + point.y, self.y);
    }

    #[inline(always)]
    pub fn length_squared(self) -> f64x8<S> {
        self.x * self.x + self.y * self.y
    }

    /// Each step at the given length; zero stays zero.
    #[inline(always)]
    pub fn scaled_to(self, speed: f64) -> Self {
        let squared = self.length_squared();
        let moving = squared.simd_gt(0.0);
        let zero = f64x8::splat(squared.simd, 0.0);
        if !moving.any_true() {
            return Self { x: zero, y: zero };
        }
        let length = squared.sqrt();
        Self {
            x: moving.select(self.x / length * speed, zero),
            y: moving.select(self.y / length * speed, zero),
        }
    }
}

impl<S: Simd> Add for Lanes<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Lanes<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}
