//! The diffusing sheep of Lama and di Bernardo, Phys. Rev. Research 6, L032012, 2024.

use fearless_simd::prelude::*;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::Herd;
use super::lanes::{LANES, Lanes, squared_limit};
use crate::{Generator, Point};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brownian {
    pub fear_radius: f64,
    pub stiffness: f64,
    pub variance: f64,
}

impl Brownian {
    /// One sheep's step before noise, written for reading.
    pub fn plain_drift(&self, sheep: Point, herd: Herd<'_>) -> Point {
        let mut sum = Point::ZERO;
        for (dog, remoteness) in herd.threats() {
            let offset = (sheep - dog) * remoteness;
            let distance = offset.length();
            if distance > 0.0 && distance < self.fear_radius {
                sum += offset / distance * ((self.fear_radius - distance) / remoteness);
            }
        }
        sum * self.stiffness
    }

    /// Every sheep's step before noise.
    #[inline(always)]
    pub fn drifts<S: Simd>(&self, simd: S, herd: Herd<'_>, drifts: &mut [Point]) {
        let limit = squared_limit(self.fear_radius);
        for (group, drifts) in herd.sheep.chunks(LANES).zip(drifts.chunks_mut(LANES)) {
            let (sheep, mut sum) = (Lanes::load(simd, group), Lanes::zero(simd));
            for (dog, remoteness) in herd.threats() {
                let offset = sheep.seen_from((dog, remoteness));
                let squared = offset.length_squared();
                let near = squared.simd_lt(limit) & squared.simd_gt(0.0);
                if near.any_true() {
                    let distance = squared.sqrt();
                    let depth = (-distance + self.fear_radius) / remoteness;
                    sum.x = near.select(sum.x + offset.x / distance * depth, sum.x);
                    sum.y = near.select(sum.y + offset.y / distance * depth, sum.y);
                }
            }
            for (lane, drift) in drifts.iter_mut().enumerate() {
                *drift = sum.get(lane) * self.stiffness;
            }
        }
    }

    #[inline]
    pub fn step(&self, drift: Point, random: Option<&mut Generator>) -> Point {
        let Some(random) = random else { return drift };
        drift
            + Point::new(random.sample(StandardNormal), random.sample(StandardNormal))
                * self.variance.sqrt()
    }
}
