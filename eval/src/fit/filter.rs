//! A Kalman filter for one sheep's position and step, from fixes at any times. Variances are in units of a fix's own.

use sheepdog_env::Point;

use crate::tracks::Fix;

/// The variance of what is not known at all.
const UNKNOWN: f64 = 1e7;

/// Its numbers are fitted with the sheep's.
#[derive(Clone, Copy)]
pub struct Filter {
    /// The variance that each tick adds to a step.
    pub noise: f64,
    /// The part of an error in a step that is left a tick later.
    pub memory: f64,
    /// The part of the correction of a step that is its flock's and not its own. Without it, alignment would be fitted to do that job.
    pub pooling: f64,
}

impl Filter {
    pub const NUMBERS: usize = 3;

    /// From a point of the unit cube.
    pub fn at(point: &[f64]) -> Self {
        Self { noise: 1e-3 * 1e6_f64.powf(point[0]), memory: point[1], pooling: point[2] }
    }
}

/// The variance of a position, its covariance with the step, and the step's variance.
type Covariance = [f64; 3];

/// What the filter has of one sheep.
#[derive(Clone, Copy, Default)]
pub struct Belief {
    covariance: Covariance,
    /// The last two since it was not heard from, the later one last.
    pub fixes: [Option<Fix>; 2],
}

impl Belief {
    /// Those two, once they give it a position and a step.
    pub fn course(&self) -> Option<[&Fix; 2]> {
        Some([self.fixes[0].as_ref()?, self.fixes[1].as_ref()?])
    }
}

impl Filter {
    fn ahead(self, [place, both, step]: Covariance) -> Covariance {
        let (both, step) = (self.memory * both, self.memory.powi(2) * step + self.noise);
        [place + 2.0 * both + step, both + step, step]
    }

    /// Lets a tick pass. A sheep whose last fix is older than `silence` is unknown again.
    pub fn predict(self, belief: &mut Belief, tick: usize, silence: f64) {
        belief.covariance = self.ahead(belief.covariance);
        if belief.fixes[1].is_some_and(|last| tick as f64 - last.time > silence + 1.0) {
            belief.fixes = [None; 2];
        }
    }

    /// Takes in a `fix` from within the last tick that was off by `error`. Gives the corrections of the position and of the step.
    pub fn correct(self, belief: &mut Belief, tick: usize, fix: Fix, error: Point) -> [Point; 2] {
        let before = belief.fixes[1];
        belief.fixes = [before, Some(fix)];
        let [place, both, step] = belief.covariance;
        let lag = tick as f64 - fix.time;
        if before.is_none() {
            belief.covariance = [1.0 + lag * lag * UNKNOWN, lag * UNKNOWN, UNKNOWN];
            return [error, Point::ZERO];
        }
        let (of_place, of_step) = (place - lag * both, both - lag * step);
        let gains = [of_place, of_step].map(|it| it / (of_place - lag * of_step + 1.0));
        belief.covariance =
            [place - gains[0] * of_place, both - gains[0] * of_step, step - gains[1] * of_step];
        gains.map(|gain| error * gain)
    }

    /// The part of the squared error after some `ticks` that comes from the sheep's own noise, and not from the fixes.
    pub fn own_share(self, belief: &Belief, ticks: usize) -> f64 {
        let after = |start: Covariance| (0..ticks).fold(start, |it, _| self.ahead(it))[0];
        after([0.0; 3]) / (after(belief.covariance) + 1.0)
    }
}
