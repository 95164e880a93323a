//! The diffusing sheep of Lama and di Bernardo, Phys. Rev. Research 6, L032012, 2024.

use fearless_simd::{dispatch, prelude::*};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::Deserialize;

use super::forces::Forces;
use super::lanes::{LANES, Lanes, squared_limit};
use super::{Herd, SheepModel};
use crate::geometry::point::Point;
use crate::seed::Generator;

#[derive(Debug, Deserialize)]
pub struct Brownian {
    pub fear_radius: f64,
    pub stiffness: f64,
    pub variance: f64,
}

impl Brownian {
    /// One sheep's step before noise, written for reading.
    pub fn plain_drift(&self, sheep: Point, herd: Herd<'_>) -> Point {
        let mut sum = Point::ZERO;
        for (dog, inverse_fear) in herd.threats() {
            let offset = (sheep - dog) * inverse_fear;
            let distance = offset.length();
            if distance > 0.0 && distance < self.fear_radius {
                sum += offset / distance * ((self.fear_radius - distance) / inverse_fear);
            }
        }
        sum * self.stiffness
    }

    /// Every sheep's step before noise.
    #[inline(always)]
    fn kernel<S: Simd>(&self, simd: S, herd: Herd<'_>, drifts: &mut [Point]) {
        let limit = squared_limit(self.fear_radius);
        for (group, drifts) in herd.sheep.chunks(LANES).zip(drifts.chunks_mut(LANES)) {
            let (sheep, mut sum) = (Lanes::load(simd, group), Lanes::zero(simd));
            for (dog, inverse_fear) in herd.threats() {
                let offset = sheep.seen_from((dog, inverse_fear));
                let squared = offset.length_squared();
                let near = squared.simd_lt(limit) & squared.simd_gt(0.0);
                if near.any_true() {
                    let distance = squared.sqrt();
                    let depth = (-distance + self.fear_radius) / inverse_fear;
                    sum.x = near.select(sum.x + offset.x / distance * depth, sum.x);
                    sum.y = near.select(sum.y + offset.y / distance * depth, sum.y);
                }
            }
            for (lane, drift) in drifts.iter_mut().enumerate() {
                *drift = sum.get(lane) * self.stiffness;
            }
        }
    }
}

impl SheepModel for Brownian {
    fn keys() -> &'static str {
        include_str!("brownian.toml")
    }

    fn drifts(&self, herd: Herd<'_>, drifts: &mut [Point]) {
        dispatch!(herd.level, simd => self.kernel(simd, herd, drifts));
    }

    fn plain_drifts(&self, herd: Herd<'_>, drifts: &mut [Point]) {
        drifts
            .iter_mut()
            .zip(herd.sheep)
            .for_each(|(drift, &at)| *drift = self.plain_drift(at, herd));
    }

    fn step(&self, drifts: &mut [Point], random: &mut Generator) {
        for drift in drifts {
            let noise = Point::new(random.sample(StandardNormal), random.sample(StandardNormal));
            *drift += noise * self.restlessness();
        }
    }

    fn is_social(&self) -> bool {
        false
    }

    fn as_forces(&self) -> Option<Forces> {
        Some(Forces::spring(self.stiffness, self.fear_radius, self.restlessness()))
    }

    fn unit(&self) -> f64 {
        self.fear_radius / 2.0
    }

    fn speed(&self) -> f64 {
        self.stiffness * self.fear_radius * 0.75
    }

    fn restlessness(&self) -> f64 {
        self.variance.sqrt()
    }
}
