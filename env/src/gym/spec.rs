//! Which games one field of the gym plays. Its number of dogs is fixed, so that its rows are.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use rand::{Rng, RngExt};

use crate::game::field::Field;
use crate::reward::TreeReward;
use crate::seed::{Purpose, generator};
use crate::world::World;
use crate::world::configuration::{Configuration, Task};

/// A fixed number of dogs, and the ranges from which each game's task and sheep are drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldSpec {
    world: World,
    dogs: usize,
    sheep: RangeInclusive<usize>,
    advanced: f64,
    black: RangeInclusive<usize>,
    /// In place of the environment's.
    pub(super) reward: Option<TreeReward>,
    pub(super) max_ticks: Option<u32>,
}

impl FieldSpec {
    /// The basic task in `world`, with the number of sheep drawn log-uniformly from `sheep`.
    pub fn new(world: &World, dogs: usize, sheep: RangeInclusive<usize>) -> Result<Self> {
        Configuration::new(Task::Basic, dogs, *sheep.start())?;
        Configuration::new(Task::Basic, dogs, *sheep.end())?;
        ensure!(!sheep.is_empty(), "the range of sheep runs backwards; put the least first");
        Ok(Self {
            world: world.clone(),
            dogs,
            sheep,
            advanced: 0.0,
            black: 1..=1,
            reward: None,
            max_ticks: None,
        })
    }

    /// Makes a `share` of the games advanced. Their number of black sheep is drawn uniformly from
    /// the part of `black` that the flock allows.
    pub fn with_advanced(self, share: f64, black: RangeInclusive<usize>) -> Result<Self> {
        ensure!(
            (0.0..=1.0).contains(&share),
            "the advanced share must be from 0 to 1, not {share}"
        );
        ensure!(!black.is_empty(), "the range of black sheep runs backwards; put the least first");
        ensure!(*black.start() > 0, "a game without black sheep is over at once; use at least 1");
        Configuration::new(Task::Advanced { black: *black.start() }, self.dogs, *self.sheep.end())?;
        Ok(Self { advanced: share, black, ..self })
    }

    /// Gives it a tick limit of its own, and perhaps a reward, in place of the environment's.
    pub fn with_terms(self, max_ticks: u32, reward: Option<TreeReward>) -> Self {
        Self { max_ticks: Some(max_ticks.max(1)), reward, ..self }
    }

    /// The world of its games.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The number of dogs, which is also this field's number of rows.
    pub fn dogs(&self) -> usize {
        self.dogs
    }

    /// The most sheep in any of its games.
    pub fn most_sheep(&self) -> usize {
        *self.sheep.end()
    }

    /// About the bytes that this field needs in a [`VecEnv`](crate::VecEnv) with rows of `width` numbers, and in a snapshot.
    pub fn bytes(&self, width: usize) -> f64 {
        let sheep = self.most_sheep() as f64;
        // A dog with a belief of its own has a copy of the animals, and a map to search by.
        let belief = if self.world.typical().dogs_see_all() {
            0.0
        } else {
            sheep * 400.0 + self.dogs as f64 * 100.0 + 40_000.0
        };
        self.dogs as f64 * (8.0 * width as f64 + 2_500.0 + belief) + sheep * 200.0
    }

    /// Fails if its largest or smallest games are over before they begin.
    pub fn check_unsolved(&self) -> Result<()> {
        let random = &mut generator(0, Purpose::World, &[]);
        [*self.sheep.start(), *self.sheep.end()].into_iter().try_for_each(|sheep| {
            let configuration = Self { sheep: sheep..=sheep, ..self.clone() }.draw(random);
            Field::scattered(&self.world, configuration, random).check_unsolved()
        })
    }

    /// Draws the configuration of one game.
    pub fn draw(&self, random: &mut impl Rng) -> Configuration {
        let (least, most) = (*self.sheep.start(), *self.sheep.end());
        let span = (most + 1) as f64 / least as f64;
        let sheep = ((least as f64 * span.powf(random.random())) as usize).clamp(least, most);
        let black = random.random_bool(self.advanced).then(|| {
            let most = sheep.clamp(*self.black.start(), *self.black.end());
            random.random_range(*self.black.start()..=most)
        });
        Configuration::new(Task::with_black(black), self.dogs, sheep.max(black.unwrap_or(0)))
            .expect("the ranges were checked when the spec was made")
    }
}
