//! How a game was played, beyond who won and when: what it cost the robots and the sheep.

use std::collections::BTreeSet;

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
    /// The sheep that were ever in a keep-out area, if the world has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trespassers: Option<u32>,
    /// The times that a dog's move made it touch a walker, if the world has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub touches: Option<u32>,
    /// The numbers of those sheep, while the game is played.
    #[serde(skip)]
    pub(crate) entered: BTreeSet<usize>,
}

impl Conduct {
    /// At the start of a game.
    pub(crate) fn new(field: &Field) -> Self {
        let mut conduct = Self {
            gathered: None,
            paths: vec![0.0; field.dogs().len()],
            afraid: 0.0,
            closest: f64::INFINITY,
            trespassers: None,
            touches: (field.world().typical().rules.field.walkers.count > 0.0).then_some(0),
            entered: BTreeSet::new(),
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
            let body = field.body(dog);
            let meets = |&(walker, radius): &(Point, f64)| {
                !body.flies
                    && (at.distance(walker)..=earlier[dog].distance(walker))
                        .contains(&(radius + body.radius))
            };
            self.touches =
                self.touches.map(|count| count + field.walkers().filter(meets).count() as u32);
        }
        for area in &field.instance().rules.field.keep_out {
            self.entered
                .extend((0..field.sheep().len()).filter(|&it| area.encloses(field.sheep()[it])));
            self.trespassers = Some(self.entered.len() as u32);
        }
    }

    /// With six significant digits, which is what files hold.
    pub(crate) fn rounded(mut self) -> Self {
        self.entered.clear();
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
