//! The fast simulator: the plain rule's arithmetic, in its order, on vector lanes across sheep.

use std::cell::RefCell;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::crowding::Crowding;
use super::fear::fear;
use super::fence::bounce;
use super::point::Point;
use super::{CROWD_SPEED, MAX_SHEEP};

pub const LANES: usize = 8;

thread_local! {
    // One workspace per thread stays in cache; one per field would not.
    static WORKSPACE: RefCell<Flock> = RefCell::new(Flock::new(Level::new()));
}

/// Writes where each sheep will be after one tick into `next`.
pub fn next_sheep(dogs: &[Point], sheep: &[Point], next: &mut [Point]) {
    WORKSPACE.with_borrow_mut(|flock| flock.next_sheep(dogs, sheep, next));
}

/// Room to work out one tick of the largest flock.
pub struct Flock {
    level: Level,
    crowding: Crowding,
    pushes: Vec<Point>,
}

impl Flock {
    pub fn new(level: Level) -> Self {
        Self { level, crowding: Crowding::new(), pushes: Vec::with_capacity(MAX_SHEEP) }
    }

    pub fn next_sheep(&mut self, dogs: &[Point], sheep: &[Point], next: &mut [Point]) {
        dispatch!(self.level, simd => self.advance(simd, dogs, sheep, next));
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, dogs: &[Point], sheep: &[Point], next: &mut [Point]) {
        self.pushes.clear();
        self.pushes.resize(sheep.len(), Point::ZERO);
        self.crowding.sum_pushes(simd, sheep, &mut self.pushes);

        let groups = sheep.chunks(LANES).zip(self.pushes.chunks(LANES));
        for ((group, pushes), next) in groups.zip(next.chunks_mut(LANES)) {
            let fear = fear(simd, group, dogs);
            let crowding = Lanes::load(simd, pushes).scaled_to(CROWD_SPEED);
            let (x, y) = (fear.x + crowding.x, fear.y + crowding.y);
            for (lane, (&position, next)) in group.iter().zip(next).enumerate() {
                *next = bounce(position, Point::new(x[lane], y[lane]));
            }
        }
    }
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
    pub fn length_squared(self) -> f64x8<S> {
        self.x * self.x + self.y * self.y
    }

    /// Each step at the given length; zero stays zero.
    #[inline(always)]
    fn scaled_to(self, speed: f64) -> Self {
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
