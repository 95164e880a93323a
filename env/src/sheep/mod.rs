//! How sheep move. Each model has a plain rule, and a fast kernel that gives the same bits.
//!
//! A tick has two parts. A sheep's *urge* follows from the positions, so any dog could work it out.
//! Its *step* is the urge with noise, which is drawn only when the tick is played.

mod brownian;
mod crowding;
mod lanes;
mod strombom;
mod trials;

use std::cell::RefCell;

use crowding::Crowding;
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use crate::rules::MAX_SHEEP;
use crate::{Generator, Point};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "model", rename_all = "lowercase")]
pub enum Model {
    Trials(trials::Trials),
    Strombom(strombom::Strombom),
    Brownian(brownian::Brownian),
}

/// All that sheep react to.
#[derive(Clone, Copy)]
pub struct Herd<'a> {
    pub dogs: &'a [Point],
    /// By dog: what its distances count for, which is less for a fiercer one. Empty means 1 for all.
    pub remoteness: &'a [f64],
    pub sheep: &'a [Point],
    /// Where the sheep were a tick ago.
    pub earlier: &'a [Point],
}

impl Herd<'_> {
    /// Each dog's position and remoteness.
    #[inline(always)]
    fn threats(&self) -> impl Iterator<Item = (Point, f64)> {
        let remoteness = |dog: usize| self.remoteness.get(dog).copied().unwrap_or(1.0);
        self.dogs.iter().enumerate().map(move |(dog, &at)| (at, remoteness(dog)))
    }

    #[inline]
    fn heading(&self, sheep: usize) -> Point {
        (self.sheep[sheep] - self.earlier[sheep]).unit()
    }
}

/// Room to work out one tick of the largest flock.
pub struct Workspace {
    crowding: Crowding,
    pushes: Vec<Point>,
    squares: Vec<[f64; lanes::LANES]>,
}

thread_local! {
    // One workspace per thread stays in cache; one per field would not.
    static WORKSPACE: RefCell<Workspace> = RefCell::new(Workspace {
        crowding: Crowding::new(),
        pushes: Vec::with_capacity(MAX_SHEEP),
        squares: Vec::new(),
    });
}

impl Model {
    /// Writes each sheep's urge, with the instructions of `level`.
    pub fn urges(&self, level: Level, herd: Herd<'_>, urges: &mut [Point]) {
        WORKSPACE.with_borrow_mut(|room| match self {
            Self::Trials(rule) => dispatch!(level, simd => rule.steps(simd, room, herd, urges)),
            Self::Strombom(rule) => dispatch!(level, simd => rule.urges(simd, room, herd, urges)),
            Self::Brownian(rule) => dispatch!(level, simd => rule.drifts(simd, herd, urges)),
        });
    }

    /// One sheep's urge, by the reference for tests and benchmarks.
    pub fn plain_urge(&self, herd: Herd<'_>, sheep: usize) -> Point {
        match self {
            Self::Trials(rule) => rule.plain_step(herd, sheep),
            Self::Strombom(rule) => rule.plain_urge(herd, sheep),
            Self::Brownian(rule) => rule.plain_drift(herd.sheep[sheep], herd),
        }
    }

    /// The step that an urge becomes. With no generator, it is a forecast without noise.
    #[inline]
    pub fn step(&self, urge: Point, random: Option<&mut Generator>) -> Point {
        match self {
            Self::Trials(_) => urge,
            Self::Strombom(rule) => rule.step(urge, random),
            Self::Brownian(rule) => rule.step(urge, random),
        }
    }

    /// Whether a step may differ from its forecast.
    pub fn is_noisy(&self) -> bool {
        !matches!(self, Self::Trials(_))
    }

    /// The length in which dogs measure. A dog within about two of it drives a sheep hard.
    pub fn unit(&self) -> f64 {
        match self {
            Self::Trials(rule) => rule.run_radius / 2.0,
            // These flee alike from near and far, so the unit is about the width of a flock.
            Self::Strombom(rule) => rule.fear_radius / 7.5,
            Self::Brownian(rule) => rule.fear_radius / 2.0,
        }
    }

    /// The step of a sheep that a dog drives well.
    pub fn speed(&self) -> f64 {
        match self {
            Self::Trials(rule) => rule.run_speed,
            Self::Strombom(rule) => rule.speed,
            Self::Brownian(rule) => rule.stiffness * rule.fear_radius * 0.75,
        }
    }

    /// The typical step of a sheep that is left alone.
    pub fn restlessness(&self) -> f64 {
        match self {
            Self::Trials(rule) if rule.flock_radius > 0.0 => rule.alignment + rule.cohesion,
            Self::Trials(_) => 0.0,
            Self::Strombom(rule) => rule.speed * rule.graze_chance.sqrt(),
            Self::Brownian(rule) => rule.variance.sqrt(),
        }
    }

    /// The distances from a dog within which sheep react at all, and most.
    pub fn fear_radii(&self) -> [f64; 2] {
        match self {
            Self::Trials(rule) => [rule.walk_radius, rule.run_radius],
            Self::Strombom(rule) => [rule.fear_radius, 0.0],
            Self::Brownian(rule) => [rule.fear_radius, 0.0],
        }
    }

    /// The distance within which sheep push each other away.
    pub fn crowd_radius(&self) -> f64 {
        match self {
            Self::Trials(rule) => rule.crowd_radius,
            Self::Strombom(rule) => rule.crowd_radius,
            Self::Brownian(_) => 0.0,
        }
    }

    /// The same sheep, reacting to dogs from `factor` times as far.
    pub fn with_fear(mut self, factor: f64) -> Self {
        match &mut self {
            Self::Trials(rule) => {
                (rule.run_radius, rule.walk_radius) =
                    (rule.run_radius * factor, rule.walk_radius * factor);
            }
            Self::Strombom(rule) => rule.fear_radius *= factor,
            Self::Brownian(rule) => rule.fear_radius *= factor,
        }
        self
    }
}
