//! The forces on eight sheep at a time, with each distance worked out once for all of them.
//!
//! The arithmetic is the plain rule's, but for the linear forces in a large flock.

use fearless_simd::{f64x8, prelude::*};

use super::{Combine, Force, Forces, NO_LIMIT, Source};
use crate::geometry::point::Point;
use crate::sheep::Herd;
use crate::sheep::lanes::{LANES, Lanes};
use crate::sheep::tiles::{Tile, tiles};

/// Among more sheep, each looks only at its neighbours, and a force that is linear in all others comes from one sum.
const FEW: usize = 128;

/// One other sheep as eight see it.
struct Pair<S: Simd> {
    other: usize,
    distance: f64x8<S>,
    inverse: f64x8<S>,
    away: Lanes<S>,
}

/// The vectors of one force's sources so far, and their number.
struct Sum<S: Simd>(Lanes<S>, f64x8<S>);

#[inline(always)]
fn powers<S: Simd>(bases: f64x8<S>, power: f64) -> f64x8<S> {
    match power {
        0.0 => f64x8::splat(bases.simd, 1.0),
        1.0 => bases,
        2.0 => bases * bases,
        _ => f64x8::from_fn(bases.simd, |lane| super::power(bases[lane], power)),
    }
}

impl Force {
    fn is_between_sheep(&self) -> bool {
        matches!(self.from, Source::Sheep | Source::Steps | Source::Headings)
            && self.nearest >= NO_LIMIT
    }

    /// Whether it is a plain sum of all others' offsets, steps or headings.
    fn is_linear(&self) -> bool {
        let power = if self.from == Source::Sheep { -1.0 } else { 0.0 };
        self.is_between_sheep() && self.power == power && self.within.min(self.decay) >= NO_LIMIT
    }

    #[inline(always)]
    fn add<S: Simd>(
        &self,
        Sum(sum, count): &mut Sum<S>,
        vector: Lanes<S>,
        [distance, inverse]: [f64x8<S>; 2],
    ) {
        let mut weight =
            powers(if self.power < 0.0 { distance } else { inverse }, self.power.abs());
        if self.decay < NO_LIMIT {
            weight *= f64x8::from_fn(weight.simd, |lane| (-distance[lane] / self.decay).exp());
        }
        if self.taper > 0.0 {
            weight *= powers((-(distance / self.within) + 1.0).max(0.0), self.taper);
        }
        let counts = distance.simd_gt(0.0) & distance.simd_lt(self.within);
        (*sum, *count) =
            ((*sum + vector * weight).or(counts, *sum), counts.select(*count + 1.0, *count));
    }

    #[inline(always)]
    fn finish<S: Simd>(&self, Sum(sum, count): Sum<S>) -> Lanes<S> {
        (match self.combine {
            Combine::Sum => sum,
            Combine::Mean => Lanes { x: sum.x / count.max(1.0), y: sum.y / count.max(1.0) },
            Combine::Unit => sum.scaled_to(1.0),
        }) * self.strength
    }
}

impl Forces {
    #[inline(always)]
    pub(super) fn kernel<S: Simd>(&self, simd: S, herd: Herd<'_>, drifts: &mut [Point]) {
        let (count, step) = (herd.sheep.len(), |it: usize| herd.sheep[it] - herd.earlier[it]);
        let turns = self.forces.iter().any(|it| it.from == Source::Headings);
        let headings =
            Vec::from_iter((0..if turns { count } else { 0 }).map(|it| herd.heading(it)));
        let totals = (count > FEW).then(|| Totals::of(herd, &headings));
        let paired = self
            .forces
            .iter()
            .filter(|it| it.is_between_sheep() && !(count > FEW && it.is_linear()));
        let groups = match paired.map(|it| it.within).fold(0.0, f64::max) {
            reach if count > FEW && reach > 0.0 && reach < NO_LIMIT => tiles(herd.sheep, reach),
            reach => vec![Tile {
                members: (0..count).collect(),
                near: (0..if reach > 0.0 { count } else { 0 }).collect(),
            }],
        };
        let (mut pairs, mut sources) = (Vec::with_capacity(count.min(FEW)), Vec::new());
        for Tile { members, near } in &groups {
            for own in members.chunks(LANES) {
                let number = |lane: usize| own[lane.min(own.len() - 1)];
                let at = Lanes::from_fn(simd, |lane| herd.sheep[number(lane)]);
                let steps = Lanes::from_fn(simd, |lane| step(number(lane)));
                let (mut drift, one) = (steps * self.inertia, f64x8::splat(simd, 1.0));
                pairs.clear();
                for &other in near {
                    let offset = at.relative_to(herd.sheep[other]);
                    let distance = offset.length_squared().sqrt();
                    let inverse = one / distance;
                    pairs.push(Pair { other, distance, inverse, away: offset * inverse });
                }
                for force in &self.forces {
                    let mut sum = Sum(Lanes::zero(simd), one * 0.0);
                    match (force.from, totals.as_ref().filter(|_| force.is_linear())) {
                        (Source::Headings, Some(all)) => {
                            let own = Lanes::from_fn(simd, |lane| headings[number(lane)]);
                            let others = own
                                .length_squared()
                                .simd_gt(0.0)
                                .select(one * (all.moving - 1.0), one * all.moving);
                            sum = Sum(own.relative_to(all.headings) * -1.0, others);
                        }
                        (Source::Steps, Some(all)) => {
                            sum = Sum(
                                steps.relative_to(all.step) * -all.count,
                                one * (all.count - 1.0),
                            )
                        }
                        (_, Some(all)) => {
                            sum =
                                Sum(at.relative_to(all.centre) * all.count, one * (all.count - 1.0))
                        }
                        (Source::Sheep, _) if force.is_between_sheep() => {
                            for pair in &pairs {
                                force.add(&mut sum, pair.away, [pair.distance, pair.inverse]);
                            }
                        }
                        (Source::Steps, _) if force.is_between_sheep() => {
                            for pair in &pairs {
                                force.add(
                                    &mut sum,
                                    Lanes::splat(simd, step(pair.other)) - steps,
                                    [pair.distance, pair.inverse],
                                );
                            }
                        }
                        (Source::Headings, _) if force.is_between_sheep() => {
                            for pair in pairs.iter().filter(|it| headings[it.other] != Point::ZERO)
                            {
                                force.add(
                                    &mut sum,
                                    Lanes::splat(simd, headings[pair.other]),
                                    [pair.distance, pair.inverse],
                                );
                            }
                        }
                        (Source::Dogs, _) if force.nearest >= NO_LIMIT => {
                            for (dog, inverse_fear) in herd.threats() {
                                let offset = at.relative_to(dog);
                                let length = offset.length_squared().sqrt();
                                let distance = length * (inverse_fear / self.fear_scale);
                                if distance.simd_lt(force.within).any_true() {
                                    force.add(
                                        &mut sum,
                                        offset * (one / length),
                                        [distance, one / distance],
                                    );
                                }
                            }
                        }
                        _ => {
                            let each = |lane| {
                                own.get(lane).map_or(Point::ZERO, |&it| {
                                    force.on(it, herd, self.fear_scale, &mut sources)
                                })
                            };
                            drift = drift + Lanes::from_fn(simd, each);
                            continue;
                        }
                    }
                    drift = drift + force.finish(sum);
                }
                for (lane, &sheep) in own.iter().enumerate() {
                    drifts[sheep] = drift.get(lane);
                }
            }
        }
    }
}

/// Of a whole flock.
struct Totals {
    count: f64,
    centre: Point,
    /// The mean.
    step: Point,
    /// The sum, and how many have one.
    headings: Point,
    moving: f64,
}

impl Totals {
    fn of(herd: Herd<'_>, headings: &[Point]) -> Self {
        let (count, centre) = (herd.sheep.len() as f64, Point::mean(herd.sheep));
        Self {
            count,
            centre,
            step: centre - Point::mean(herd.earlier),
            headings: headings.iter().fold(Point::ZERO, |sum, &it| sum + it),
            moving: headings.iter().filter(|&&it| it != Point::ZERO).count() as f64,
        }
    }
}
