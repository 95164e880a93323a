//! Eight points at once. Each lane is rounded as a single point is, on every CPU.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f64x8, mask64x8, prelude::*};

use super::point::Point;

/// How many.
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
    /// By lane.
    pub x: f64x8<S>,
    /// The same.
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

    /// The point `of` each lane.
    #[inline(always)]
    pub fn from_fn(simd: S, mut of: impl FnMut(usize) -> Point) -> Self {
        let (mut x, mut y) = ([0.0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            Point { x: x[lane], y: y[lane] } = of(lane);
        }
        Self { x: x.simd_into(simd), y: y.simd_into(simd) }
    }

    /// `point` in each lane.
    #[inline(always)]
    pub fn splat(simd: S, point: Point) -> Self {
        Self { x: f64x8::splat(simd, point.x), y: f64x8::splat(simd, point.y) }
    }

    /// Zero in each.
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, Point::ZERO)
    }

    /// One of them.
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

    /// The dot products.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f64x8<S> {
        self.x * other.x + self.y * other.y
    }

    /// Each shortened to at most `longest`.
    #[inline(always)]
    pub fn cut(self, longest: f64) -> Self {
        let is_long = self.length_squared().simd_gt(longest * longest);
        if is_long.any_true() { self.scaled_to(longest).or(is_long, self) } else { self }
    }

    /// Of each.
    #[inline(always)]
    pub fn length_squared(self) -> f64x8<S> {
        self.dot(self)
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

impl<S: Simd, Factor: Copy> Mul<Factor> for Lanes<S>
where
    f64x8<S>: Mul<Factor, Output = f64x8<S>>,
{
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Factor) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}
