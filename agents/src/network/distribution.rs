//! From the network's outputs to actions, their probabilities, and the gradients of both.

use fearless_simd::Simd;
use rand::RngExt;
use rand_distr::StandardNormal;
use sheepdog_env::{Action, ActionKind, Generator};
use sheepdog_runtime::policy::LOG_STD;

use super::categorical::Categorical;

/// Half the log of 2π.
const LOG_ROOT_TAU: f32 = 0.918_938_5;

/// How actions are drawn.
pub enum Choice<'a> {
    /// The likeliest, the first of equals.
    Greedy,
    /// At random, from one generator.
    Sampled(&'a mut Generator),
    /// At random in each row that has a generator, and else the likeliest.
    PerRow(Vec<Option<&'a mut Generator>>),
    /// At random in each row that is marked, from one generator, and else the likeliest.
    Marked(&'a [bool], &'a mut Generator),
}

impl Choice<'_> {
    pub(super) fn of(&mut self, row: usize) -> Option<&mut Generator> {
        match self {
            Self::Greedy => None,
            Self::Sampled(random) => Some(random),
            Self::PerRow(generators) => generators[row].as_deref_mut(),
            Self::Marked(marks, random) => marks[row].then_some(&mut **random),
        }
    }
}

/// One dog's distribution over actions. A spot's angle and distance are for one picked candidate.
pub struct Distribution<S: Simd>(Kind<S>);

enum Kind<S: Simd> {
    Pick([Categorical<S>; 3], ActionKind),
    Move([Gaussian; 2]),
}

impl<S: Simd> Distribution<S> {
    /// The row has the first `width` of `outputs`.
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        kind: ActionKind,
        pick: Categorical<S>,
        outputs: &[f32],
        width: usize,
    ) -> Self {
        Self(match kind {
            ActionKind::Spot | ActionKind::Velocity => {
                let angles = Action::ANGLES.len();
                let distances = Categorical::new(simd, &outputs[angles..], width - angles);
                Kind::Pick([pick, Categorical::new(simd, outputs, angles), distances], kind)
            }
            ActionKind::Move => Kind::Move(
                [0, 2].map(|at| Gaussian { mean: outputs[at], raw_log_std: outputs[at + 1] }),
            ),
        })
    }

    /// Draws the rest of an action whose candidate is picked.
    #[inline(always)]
    pub(super) fn complete(&self, candidate: usize, mut random: Option<&mut Generator>) -> Action {
        match &self.0 {
            Kind::Pick([_, angles, distances], kind) => Action::chosen(
                *kind,
                [candidate, angles.choose(random.as_deref_mut()), distances.choose(random)]
                    .map(|it| it as u8),
            ),
            Kind::Move([x, y]) => {
                Action::Move { dx: x.choose(random.as_deref_mut()), dy: y.choose(random) }
            }
        }
    }

    #[inline(always)]
    pub fn log_probability(&self, action: Action) -> f32 {
        match (&self.0, action, action.choices()) {
            (Kind::Pick([a, b, c], _), _, Some([candidate, angle, distance])) => {
                a.log_of(candidate.into()) + b.log_of(angle.into()) + c.log_of(distance.into())
            }
            (Kind::Move([x, y]), Action::Move { dx, dy }, _) => {
                x.log_density(dx) + y.log_density(dy)
            }
            _ => f32::NEG_INFINITY,
        }
    }

    #[inline(always)]
    pub fn entropy(&self) -> f32 {
        match &self.0 {
            Kind::Pick([a, b, c], _) => a.entropy() + b.entropy() + c.entropy(),
            Kind::Move(axes) => axes.iter().map(|axis| axis.log_std() + LOG_ROOT_TAU + 0.5).sum(),
        }
    }

    /// Writes the gradient of `weights[0] * log_probability(action) + weights[1] * entropy()` at the start of
    /// `scores` and `outputs`. It may overwrite later rows, so those must come later.
    #[inline(always)]
    pub fn gradient(
        &self,
        action: Action,
        weights: [f32; 2],
        scores: &mut [f32],
        outputs: &mut [f32],
    ) {
        match (&self.0, action, action.choices()) {
            (Kind::Pick([a, b, c], _), _, Some([candidate, angle, distance])) => {
                a.gradient(candidate.into(), weights, scores);
                b.gradient(angle.into(), weights, outputs);
                c.gradient(distance.into(), weights, &mut outputs[Action::ANGLES.len()..]);
            }
            (Kind::Move([x, y]), Action::Move { dx, dy }, _) => {
                outputs[..4].copy_from_slice(
                    [x.gradient(dx, weights), y.gradient(dy, weights)].as_flattened(),
                );
            }
            _ => {}
        }
    }
}

struct Gaussian {
    mean: f32,
    raw_log_std: f32,
}

impl Gaussian {
    fn log_std(&self) -> f32 {
        self.raw_log_std.clamp(*LOG_STD.start(), *LOG_STD.end())
    }

    fn choose(&self, random: Option<&mut Generator>) -> f32 {
        let noise: f32 = random.map_or(0.0, |random| random.sample(StandardNormal));
        self.mean + noise * self.log_std().exp()
    }

    fn deviation(&self, value: f32) -> f32 {
        (value - self.mean) / self.log_std().exp()
    }

    fn log_density(&self, value: f32) -> f32 {
        -0.5 * self.deviation(value).powi(2) - self.log_std() - LOG_ROOT_TAU
    }

    fn gradient(&self, value: f32, [of_log, of_entropy]: [f32; 2]) -> [f32; 2] {
        let deviation = self.deviation(value);
        let of_log_std = of_log * (deviation * deviation - 1.0) + of_entropy;
        [
            of_log * deviation / self.log_std().exp(),
            if LOG_STD.contains(&self.raw_log_std) { of_log_std } else { 0.0 },
        ]
    }
}
