//! From the network's outputs to actions, their probabilities, and the gradients of both.

use arrayvec::ArrayVec;
use rand::RngExt;
use rand_distr::StandardNormal;
use sheepdog_env::{Action, ActionKind, Generator};

const MOST_OPTIONS: usize = 32;
/// Bounds on the log of a raw move's standard deviation.
const LOG_STD: std::ops::RangeInclusive<f32> = -4.0..=1.0;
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

pub(super) fn choose_candidate(scores: &[f32], random: Option<&mut Generator>) -> usize {
    Categorical::new(scores).choose(random)
}

/// One dog's distribution over actions. A spot's angle and distance are for one picked candidate.
pub struct Distribution<'a>(Kind<'a>);

#[expect(clippy::large_enum_variant, reason = "it lives on the stack for one row")]
enum Kind<'a> {
    Pick([Categorical<'a>; 3], ActionKind),
    Move([Gaussian; 2]),
}

impl<'a> Distribution<'a> {
    pub fn new(kind: ActionKind, scores: &'a [f32], outputs: &'a [f32]) -> Self {
        Self(match kind {
            ActionKind::Spot | ActionKind::Velocity => {
                let (angles, distances) = outputs.split_at(Action::ANGLES.len());
                Kind::Pick([scores, angles, distances].map(Categorical::new), kind)
            }
            ActionKind::Move => Kind::Move(
                [0, 2].map(|at| Gaussian { mean: outputs[at], raw_log_std: outputs[at + 1] }),
            ),
        })
    }

    /// Draws the rest of an action whose candidate is picked.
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

    pub fn entropy(&self) -> f32 {
        match &self.0 {
            Kind::Pick(parts, _) => parts.iter().map(Categorical::entropy).sum(),
            Kind::Move(axes) => axes.iter().map(|axis| axis.log_std() + LOG_ROOT_TAU + 0.5).sum(),
        }
    }

    /// Writes the gradient of `weights[0] * log_probability(action) + weights[1] * entropy()`.
    pub fn gradient(
        &self,
        action: Action,
        weights: [f32; 2],
        scores: &mut [f32],
        outputs: &mut [f32],
    ) {
        match (&self.0, action, action.choices()) {
            (Kind::Pick([a, b, c], _), _, Some([candidate, angle, distance])) => {
                let (angles, distances) = outputs.split_at_mut(Action::ANGLES.len());
                a.gradient(candidate.into(), weights, scores);
                b.gradient(angle.into(), weights, angles);
                c.gradient(distance.into(), weights, distances);
            }
            (Kind::Move([x, y]), Action::Move { dx, dy }, _) => {
                outputs.copy_from_slice(
                    [x.gradient(dx, weights), y.gradient(dy, weights)].as_flattened(),
                );
            }
            _ => {}
        }
    }
}

struct Categorical<'a> {
    logits: &'a [f32],
    probabilities: ArrayVec<f32, MOST_OPTIONS>,
    log_total: f32,
}

impl<'a> Categorical<'a> {
    fn new(logits: &'a [f32]) -> Self {
        let top = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        // The floor keeps later products clear of subnormal numbers, which are very slow.
        let mut probabilities: ArrayVec<_, _> =
            logits.iter().map(|logit| (logit - top).clamp(-30.0, 0.0).exp()).collect();
        let total: f32 = probabilities.iter().sum();
        for probability in &mut probabilities {
            *probability /= total;
        }
        Self { logits, probabilities, log_total: top + total.ln() }
    }

    fn choose(&self, random: Option<&mut Generator>) -> usize {
        let likeliest = || {
            let higher =
                |best, next| if self.logits[next] > self.logits[best] { next } else { best };
            (0..self.logits.len()).fold(0, higher)
        };
        let drawn = random.and_then(|random| {
            let mut left: f32 = random.random();
            self.probabilities.iter().position(|probability| {
                left -= probability;
                left < 0.0
            })
        });
        drawn.unwrap_or_else(likeliest)
    }

    fn log_of(&self, option: usize) -> f32 {
        self.logits[option] - self.log_total
    }

    fn entropy(&self) -> f32 {
        -self.probabilities.iter().enumerate().map(|(i, p)| p * self.log_of(i)).sum::<f32>()
    }

    /// ∂ log p(chosen) / ∂ logit(i) = [i = chosen] − p(i), and ∂ H / ∂ logit(i) = −p(i) (log p(i) + H).
    fn gradient(&self, chosen: usize, [of_log, of_entropy]: [f32; 2], out: &mut [f32]) {
        let entropy = self.entropy();
        for (option, (gradient, probability)) in out.iter_mut().zip(&self.probabilities).enumerate()
        {
            *gradient = -probability * (of_log + of_entropy * (self.log_of(option) + entropy));
        }
        out[chosen] += of_log;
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
