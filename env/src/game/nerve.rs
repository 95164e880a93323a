//! Bold sheep, and sheep that get used to dogs. Whatever their model, they leave out a part of what dogs add to their step.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::field::Field;
use crate::geometry::point::Point;
use crate::seed::{Purpose, generator};
use crate::sheep::Herd;

/// Habit leaves a sheep at least this part of its flight.
const LEAST: f64 = 0.25;

/// One sheep's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nerve {
    /// The part of the model's flight that it has by birth, and the part of that which habit has left.
    born: f64,
    left: f64,
    /// What it leaves out of its next step.
    pub withheld: Point,
}

impl Field {
    pub(super) fn draw_nerves(&mut self) {
        let (boldness, mut random) =
            (self.instance.rules.sheep.boldness, generator(self.seed, Purpose::Nerves, &[]));
        let draw = |_| Nerve {
            born: 1.0 - boldness * random.random::<f64>(),
            left: 1.0,
            withheld: Point::ZERO,
        };
        self.nerves =
            (0..if self.instance.has_nerves() { self.sheep.len() } else { 0 }).map(draw).collect();
    }

    pub(super) fn habituate(&mut self) {
        let kept = 1.0 - self.instance.rules.sheep.habituation;
        for sheep in 0..self.nerves.len() {
            if self.is_afraid(self.sheep[sheep]) {
                self.nerves[sheep].left = (self.nerves[sheep].left * kept).max(LEAST);
            }
        }
    }

    /// Works out what each withholds, given their `drifts`.
    pub(super) fn steel(&mut self, drifts: &[Point]) {
        if self.nerves.is_empty() {
            return;
        }
        let (model, mut afraid, mut calm) =
            (&self.instance.model, drifts.to_vec(), drifts.to_vec());
        model.drifts(
            Herd { dogs: &[Point::new(-1e12, 0.0)], inverse_fear: &[], ..self.herd() },
            &mut calm,
        );
        let longest = self.instance.longest_sheep_step();
        [&mut afraid, &mut calm].into_iter().for_each(|steps| model.forecast(steps));
        for ((nerve, afraid), calm) in self.nerves.iter_mut().zip(afraid).zip(calm) {
            let step = calm + (afraid.cut(longest) - calm) * (nerve.born * nerve.left);
            nerve.withheld = afraid - step;
        }
    }
}
