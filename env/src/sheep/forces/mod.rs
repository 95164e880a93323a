//! Sheep as a sum of forces that fade with distance, which covers most published models with no expression language.

mod kernel;

use std::sync::OnceLock;

use fearless_simd::dispatch;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::{Herd, SheepModel};
use crate::geometry::point::Point;
use crate::io::{Fault, require};
use crate::seed::Generator;

/// Stands for a key that is left out.
const NO_LIMIT: f64 = 1e9;
const MOST_FORCES: usize = 16;
/// The model is probed at distances from 10⁻⁶ to 10⁶, this many to a factor of ten.
const PROBES: i32 = 64;

/// The sheep model `forces`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Forces {
    inertia: f64,
    noise: f64,
    #[serde(skip_serializing)]
    fear_scale: f64,
    forces: Vec<Force>,
    /// No sheep is driven faster than these two, which come from the rest of the world.
    #[serde(skip_serializing)]
    max_speed: f64,
    #[serde(skip_serializing)]
    dog_speed: f64,
    #[serde(skip)]
    probed: OnceLock<[f64; 3]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Force {
    from: Source,
    strength: f64,
    #[serde(default)]
    power: f64,
    #[serde(default = "no_limit")]
    decay: f64,
    #[serde(default = "no_limit")]
    within: f64,
    #[serde(default)]
    taper: f64,
    #[serde(default = "no_limit")]
    nearest: f64,
    #[serde(default)]
    combine: Combine,
}

fn no_limit() -> f64 {
    NO_LIMIT
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "lowercase",
    expecting = "it must be \"dogs\", \"sheep\", \"barriers\", \"steps\", \"headings\" or a point like [10, 20]"
)]
enum Source {
    Dogs,
    Sheep,
    Barriers,
    Steps,
    Headings,
    #[serde(untagged)]
    Point(Point),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Combine {
    #[default]
    Sum,
    Mean,
    Unit,
}

impl Force {
    /// The weight of a source at that `distance`.
    fn fading(&self, distance: f64) -> f64 {
        let mut weight =
            power(if self.power < 0.0 { distance } else { distance.recip() }, self.power.abs());
        if self.decay < NO_LIMIT {
            weight *= (-distance / self.decay).exp();
        }
        if self.taper > 0.0 {
            weight *= power((1.0 - distance / self.within).max(0.0), self.taper);
        }
        weight
    }

    #[inline(always)]
    fn combined(&self, sum: Point, count: f64) -> Point {
        (match self.combine {
            Combine::Sum => sum,
            Combine::Mean => sum / count.max(1.0),
            Combine::Unit => sum.unit(),
        }) * self.strength
    }

    /// On one sheep, written for reading. `sources` is room for each one's distance and direction.
    fn on(
        &self,
        sheep: usize,
        herd: Herd<'_>,
        fear_scale: f64,
        sources: &mut Vec<(f64, Point)>,
    ) -> Point {
        let (at, step) = (herd.sheep[sheep], |it: usize| herd.sheep[it] - herd.earlier[it]);
        let away = |from: Point, scale: f64| {
            (at.distance(from) * scale, (at - from) * at.distance(from).recip())
        };
        let others = herd.sheep.iter().enumerate();
        sources.clear();
        match self.from {
            Source::Dogs => sources.extend(
                herd.threats().map(|(dog, inverse_fear)| away(dog, inverse_fear / fear_scale)),
            ),
            Source::Sheep => sources.extend(herd.sheep.iter().map(|&other| away(other, 1.0))),
            Source::Steps => sources
                .extend(others.map(|(it, &other)| (at.distance(other), step(it) - step(sheep)))),
            Source::Headings => sources.extend(
                others
                    .map(|(it, &other)| (at.distance(other), herd.heading(it)))
                    .filter(|it| it.1 != Point::ZERO),
            ),
            Source::Barriers => sources.extend(
                herd.barriers.and_then(|it| it.nearest_with_walls(at)).map(|it| away(it, 1.0)),
            ),
            Source::Point(point) => sources.push(away(point, 1.0)),
        }
        sources.retain(|&(distance, _)| distance > 0.0 && distance < self.within);
        let nearest = self.nearest.round() as usize;
        if nearest < sources.len() {
            sources.select_nth_unstable_by(nearest, |a, b| a.0.total_cmp(&b.0));
            sources.truncate(nearest);
        }
        let sum =
            sources.iter().fold(Point::ZERO, |sum, &(d, vector)| sum + vector * self.fading(d));
        self.combined(sum, sources.len() as f64)
    }
}

fn power(base: f64, power: f64) -> f64 {
    match power as u8 {
        whole if f64::from(whole) == power => (0..whole).fold(1.0, |product, _| product * base),
        _ => base.powf(power),
    }
}

impl Forces {
    /// Sheep that step away from each dog by `stiffness` times its depth within `radius`.
    pub(super) fn spring(stiffness: f64, radius: f64, noise: f64) -> Self {
        let (strength, combine) = (stiffness * radius, Combine::Sum);
        let force = Force {
            from: Source::Dogs,
            strength,
            power: 0.0,
            decay: NO_LIMIT,
            within: radius,
            taper: 1.0,
            nearest: NO_LIMIT,
            combine,
        };
        Self { noise, fear_scale: 1.0, forces: vec![force], ..Self::default() }
    }

    /// The unit, a driven sheep's speed and the range of fear, from the speed at which a lone sheep ends up fleeing one dog.
    fn probed(&self) -> [f64; 3] {
        let flight = |distance: f64| {
            let d = distance / self.fear_scale;
            let forces = self.forces.iter().filter(|it| it.from == Source::Dogs && d < it.within);
            let push =
                forces.map(|it| it.combined(Point::new(it.fading(d), 0.0), 1.0).x).sum::<f64>();
            (push / (1.0 - self.inertia)).min(self.max_speed).min(self.dog_speed)
        };
        *self.probed.get_or_init(|| {
            let flights = Vec::from_iter(
                (-6 * PROBES..=6 * PROBES)
                    .map(|it| 10_f64.powf(f64::from(it) / f64::from(PROBES)))
                    .map(|it| (it, flight(it))),
            );
            let top = flights.iter().map(|it| it.1).fold(f64::MIN_POSITIVE, f64::max);
            let reach = |part: f64| {
                flights
                    .iter()
                    .skip_while(|it| it.1 < top)
                    .find(|it| it.1 < top * part)
                    .map_or(f64::NAN, |it| it.0)
            };
            let unit = reach(1.0 / 2.0).min(reach(1.0 / 8.0) / 2.0);
            [unit, flight(unit / 2.0).max(top / 2.0), reach(1.0 / 50.0).min(20.0 * unit)]
        })
    }
}

impl SheepModel for Forces {
    fn keys() -> &'static str {
        include_str!("../forces.toml")
    }

    fn check(&self) -> Result<(), Fault> {
        require(
            "sheep.forces",
            self.forces.len() <= MOST_FORCES,
            &format!("may have at most {MOST_FORCES} entries"),
        )?;
        for (index, force) in self.forces.iter().enumerate() {
            require(
                &format!("sheep.forces.{index}.taper"),
                force.taper == 0.0 || force.within < NO_LIMIT,
                "needs `within`, at which the force ends",
            )?;
        }
        require(
            "sheep.forces",
            self.unit().is_finite(),
            "needs one from \"dogs\" with a strength above 0, which fades by `power`, `decay` or `within`",
        )
    }

    fn drifts(&self, herd: Herd<'_>, drifts: &mut [Point]) {
        dispatch!(herd.level, simd => self.kernel(simd, herd, drifts));
    }

    fn plain_drifts(&self, herd: Herd<'_>, drifts: &mut [Point]) {
        for (sheep, drift) in drifts.iter_mut().enumerate() {
            let forces = self
                .forces
                .iter()
                .map(|force| force.on(sheep, herd, self.fear_scale, &mut Vec::new()));
            *drift = forces
                .fold((herd.sheep[sheep] - herd.earlier[sheep]) * self.inertia, |sum, it| sum + it);
        }
    }

    fn step(&self, drifts: &mut [Point], random: &mut Generator) {
        for drift in drifts.iter_mut().filter(|_| self.is_noisy()) {
            *drift += Point::new(random.sample(StandardNormal), random.sample(StandardNormal))
                * self.noise;
        }
    }

    fn is_noisy(&self) -> bool {
        self.noise > 0.0
    }

    fn unit(&self) -> f64 {
        self.probed()[0]
    }

    fn speed(&self) -> f64 {
        self.probed()[1]
    }

    fn fear_radii(&self) -> [f64; 2] {
        [self.probed()[2], 0.0]
    }

    fn restlessness(&self) -> f64 {
        self.noise
    }

    fn coasts(&self) -> bool {
        self.inertia > 0.0
    }

    fn is_social(&self) -> bool {
        self.forces
            .iter()
            .any(|it| matches!(it.from, Source::Sheep | Source::Steps | Source::Headings))
    }

    fn as_forces(&self) -> Option<Forces> {
        let scaled = |force: &Force| match force.from {
            Source::Dogs => Force {
                strength: force.strength
                    * if matches!(force.combine, Combine::Unit) {
                        1.0
                    } else {
                        self.fear_scale.powf(force.power)
                    },
                decay: force.decay * self.fear_scale,
                within: force.within * self.fear_scale,
                ..force.clone()
            },
            _ => force.clone(),
        };
        Some(Self {
            forces: self.forces.iter().map(scaled).collect(),
            fear_scale: 1.0,
            ..self.clone()
        })
    }
}
