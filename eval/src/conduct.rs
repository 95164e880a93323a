//! How a game was played, beyond who won and when: what it cost the robots and the sheep.

use serde::Serialize;
use sheepdog_env::{Field, Point};

/// Lengths are in the world's own unit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Conduct {
    /// The first tick at which the goal held, if it ever did.
    pub gathered: Option<u32>,
    /// The length of each dog's path.
    pub paths: Vec<f64>,
    /// The ticks for which the average sheep had a dog within its range of fear.
    pub afraid: f64,
    /// The least distance between the centres of a dog and any other animal.
    pub closest: f64,
}

impl Conduct {
    /// At the start of a game.
    pub(crate) fn new(field: &Field) -> Self {
        let mut conduct = Self {
            gathered: None,
            paths: vec![0.0; field.dogs().len()],
            afraid: 0.0,
            closest: f64::INFINITY,
        };
        conduct.add(field.dogs(), field);
        Self { afraid: 0.0, ..conduct }
    }

    /// Counts a tick, before which the dogs were at `earlier`.
    pub(crate) fn add(&mut self, earlier: &[Point], field: &Field) {
        self.gathered = self.gathered.or_else(|| field.is_gathered().then_some(field.tick()));
        self.afraid += field.share_afraid();
        for (dog, &at) in field.dogs().iter().enumerate() {
            self.paths[dog] += at.distance(earlier[dog]);
            let others = field.dogs()[..dog].iter().chain(field.sheep());
            let least = others
                .map(|&other| (other - at).dot(other - at))
                .fold(f64::INFINITY, |a, b| if b < a { b } else { a });
            self.closest = self.closest.min(least.sqrt());
        }
    }

    /// With six significant digits, which is what files hold.
    pub(crate) fn rounded(mut self) -> Self {
        for number in self.paths.iter_mut().chain([&mut self.afraid, &mut self.closest]) {
            *number = format!("{number:.5e}").parse().unwrap_or(*number);
        }
        self
    }

    /// The length of the average dog's path.
    pub fn path(&self) -> f64 {
        self.paths.iter().sum::<f64>() / self.paths.len() as f64
    }
}
