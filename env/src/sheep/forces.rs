//! Sheep as a sum of forces that fade with distance, which covers most published models with no expression language.

use std::sync::OnceLock;

use fearless_simd::dispatch;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::lanes::LANES;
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
    /// The weights of sources at distances `d`. Each factor is a pass of its own, so that it runs on vector lanes.
    #[inline(always)]
    fn fading<const N: usize>(&self, d: [f64; N], inverse: [f64; N]) -> [f64; N] {
        let mut weights = powers(if self.power < 0.0 { d } else { inverse }, self.power.abs());
        if self.decay < NO_LIMIT {
            (0..N).for_each(|it| weights[it] *= (-d[it] / self.decay).exp());
        }
        if self.taper > 0.0 {
            let tapers = powers(d.map(|d| (1.0 - d / self.within).max(0.0)), self.taper);
            (0..N).for_each(|it| weights[it] *= tapers[it]);
        }
        weights
    }

    #[inline(always)]
    fn combined(&self, sum: Point, count: f64) -> Point {
        (match self.combine {
            Combine::Sum => sum,
            Combine::Mean => sum / count.max(1.0),
            Combine::Unit => sum.unit(),
        }) * self.strength
    }

    /// Whether the kernel takes it: it is between sheep, and needs no sorting.
    fn is_dense(&self) -> bool {
        matches!(self.from, Source::Sheep | Source::Steps | Source::Headings)
            && self.nearest >= NO_LIMIT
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
        let sum = sources
            .iter()
            .fold(Point::ZERO, |sum, &(d, vector)| sum + vector * self.fading([d], [d.recip()])[0]);
        self.combined(sum, sources.len() as f64)
    }
}

#[inline(always)]
fn powers<const N: usize>(bases: [f64; N], power: f64) -> [f64; N] {
    match power as u8 {
        whole if f64::from(whole) == power => (0..whole)
            .fold([1.0; N], |product, _| std::array::from_fn(|it| product[it] * bases[it])),
        _ => bases.map(|base| base.powf(power)),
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

    /// Eight sheep at a time, with each distance worked out once for all forces. The arithmetic is the plain rule's.
    #[inline(always)]
    fn kernel(&self, herd: Herd<'_>, drifts: &mut [Point]) {
        type Lanes = [f64; LANES];
        let (dense, mut sources) =
            (Vec::from_iter(self.forces.iter().filter(|it| it.is_dense())), Vec::new());
        let steps = Vec::from_iter(
            herd.sheep
                .iter()
                .zip(herd.earlier)
                .map(|(&now, &before)| (now - before, (now - before).unit())),
        );
        for (first, drifts) in (0..).step_by(LANES).zip(drifts.chunks_mut(LANES)) {
            let number = |lane: usize| (first + lane).min(steps.len() - 1);
            let load = |of: &dyn Fn(usize) -> Point| -> [Lanes; 2] {
                [
                    std::array::from_fn(|it| of(number(it)).x),
                    std::array::from_fn(|it| of(number(it)).y),
                ]
            };
            let ([x, y], [step_x, step_y]) = (load(&|it| herd.sheep[it]), load(&|it| steps[it].0));
            let mut sums = [[[0.0; LANES]; 3]; MOST_FORCES];
            for (other, &(step, heading)) in
                herd.sheep.iter().zip(&steps).filter(|_| !dense.is_empty())
            {
                let (dx, dy) = (x.map(|x| x - other.x), y.map(|y| y - other.y));
                let d: Lanes = std::array::from_fn(|it| (dx[it] * dx[it] + dy[it] * dy[it]).sqrt());
                let inverse = d.map(f64::recip);
                for (force, [sum_x, sum_y, count]) in dense.iter().zip(&mut sums) {
                    let (along_x, along_y): (Lanes, Lanes) = match force.from {
                        Source::Steps => {
                            (step_x.map(|own| step.x - own), step_y.map(|own| step.y - own))
                        }
                        Source::Headings if heading == Point::ZERO => continue,
                        Source::Headings => ([heading.x; LANES], [heading.y; LANES]),
                        _ => (
                            std::array::from_fn(|it| dx[it] * inverse[it]),
                            std::array::from_fn(|it| dy[it] * inverse[it]),
                        ),
                    };
                    let weights = force.fading(d, inverse);
                    for it in 0..LANES {
                        let counts = (d[it] > 0.0) & (d[it] < force.within);
                        sum_x[it] += if counts { along_x[it] * weights[it] } else { 0.0 };
                        sum_y[it] += if counts { along_y[it] * weights[it] } else { 0.0 };
                        count[it] += if counts { 1.0 } else { 0.0 };
                    }
                }
            }
            for (lane, drift) in drifts.iter_mut().enumerate() {
                let mut sums = sums.iter();
                *drift = self.forces.iter().fold(
                    steps[first + lane].0 * self.inertia,
                    |drift, force| {
                        drift
                            + match force.is_dense().then(|| sums.next()).flatten() {
                                Some([x, y, count]) => {
                                    force.combined(Point::new(x[lane], y[lane]), count[lane])
                                }
                                None => force.on(first + lane, herd, self.fear_scale, &mut sources),
                            }
                    },
                );
            }
        }
    }

    /// The unit, a driven sheep's speed and the range of fear, from the speed at which a lone sheep ends up fleeing one dog.
    fn probed(&self) -> [f64; 3] {
        let flight = |distance: f64| {
            let d = distance / self.fear_scale;
            let forces = self.forces.iter().filter(|it| it.from == Source::Dogs && d < it.within);
            let push = forces
                .map(|it| it.combined(Point::new(it.fading([d], [d.recip()])[0], 0.0), 1.0).x)
                .sum::<f64>();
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
        include_str!("forces.toml")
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
        dispatch!(herd.level, _simd => self.kernel(herd, drifts));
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
