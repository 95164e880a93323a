//! The state of one game, and the order of what happens in a tick. Training, evaluation and search all play through it.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::crew::Crew;
use super::knowledge::Knowledge;
use super::minds::Minds;
use super::nerve::Nerve;
use super::saved::SavedField;
use super::walkers::Walker;
use crate::geometry::Geometry;
use crate::geometry::point::Point;
use crate::seed::{Generator, Purpose, generator};
use crate::sheep::Herd;
use crate::world::World;
use crate::world::configuration::{Configuration, Task};
use crate::world::instance::Instance;

/// The dogs and sheep of one game. Dogs and sheep are numbered from 0; dog 0 has the id 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "SavedField", into = "SavedField")]
pub struct Field {
    pub(crate) world: World,
    /// Fixes the instance and the noise.
    pub(crate) seed: u64,
    /// Fixes the noise instead, if there is one.
    pub(crate) noise_seed: Option<u64>,
    pub(crate) random: Generator,
    pub(crate) task: Task,
    pub(crate) dogs: Vec<Point>,
    pub(crate) sheep: Vec<Point>,
    pub(crate) earlier_sheep: Vec<Point>,
    pub(crate) tick: u32,
    /// With a hold: the tick since which the goal has held without a break.
    pub(crate) held_since: Option<u32>,
    /// The goals that have been reached and held, before that of the instance.
    pub(crate) stage: usize,
    pub(crate) instance: Arc<Instance>,
    /// By sheep, if any is bold or gets used to dogs.
    pub(crate) nerves: Vec<Nerve>,
    pub(crate) walkers: Vec<Walker>,
    /// Kept only for sheep with noise or minds.
    pub(crate) drifts: Vec<Point>,
    pub(crate) next_sheep: Vec<Point>,
    /// What the sheep's model keeps for each of them, end to end.
    pub(crate) states: Vec<f64>,
    pub(crate) crew: Crew,
    pub(crate) minds: Option<Box<Minds>>,
    /// Empty unless it is a dog's belief.
    pub(crate) knowledge: Knowledge,
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        (&self.world, self.seed, &self.random) == (&other.world, other.seed, &other.random)
            && (self.task, self.tick, &self.dogs, &self.sheep)
                == (other.task, other.tick, &other.dogs, &other.sheep)
            && (&self.minds, &self.states, self.held_since)
                == (&other.minds, &other.states, other.held_since)
            && (self.stage, &self.nerves, &self.walkers)
                == (other.stage, &other.nerves, &other.walkers)
            && (&self.next_sheep, &self.crew, &self.knowledge)
                == (&other.next_sheep, &other.crew, &other.knowledge)
    }
}

impl Field {
    /// Plays one tick, with each dog asking for its position in `moves`.
    ///
    /// Returns the number of illegal moves; those dogs stay where they are, as do any that have broken
    /// down. Fails only if there is
    /// not one move per dog.
    pub fn step(&mut self, moves: &[Point]) -> Result<usize> {
        ensure!(
            moves.len() == self.dogs.len(),
            "{} moves were given for {} dogs; give one for each dog",
            moves.len(),
            self.dogs.len()
        );
        Ok(self.advance(moves))
    }

    pub(crate) fn advance(&mut self, moves: &[Point]) -> usize {
        let illegal = self.move_dogs(moves);
        if self.can_break_down() {
            self.break_down();
        }
        if self.instance.is_uncertain() {
            self.next_sheep.copy_from_slice(&self.drifts);
            self.instance.model.step(&mut self.next_sheep, &mut self.random);
            self.next_sheep
                .iter_mut()
                .zip(&self.nerves)
                .for_each(|(step, it)| *step -= it.withheld);
            self.habituate();
            self.think();
            let mut steps = std::mem::take(&mut self.next_sheep);
            match self.instance.has_bodies {
                true => self.move_bodies(&mut steps),
                false => self.instance.sheep_moves(&self.sheep, &mut steps),
            }
            self.next_sheep = steps;
        }
        std::mem::swap(&mut self.earlier_sheep, &mut self.sheep);
        std::mem::swap(&mut self.sheep, &mut self.next_sheep);
        self.tick = self.tick.saturating_add(1);
        let mut states = std::mem::take(&mut self.states);
        self.instance.model.update(self.herd(), &mut states);
        self.states = states;
        self.count_hold();
        if !self.instance.rules.goal.then.is_empty() && self.is_held() {
            self.next_goal();
            self.count_hold();
        }
        self.walk();
        self.land();
        self.foresee();
        illegal
    }

    pub(crate) fn foresee(&mut self) {
        let (model, mut steps) = (&self.instance.model, std::mem::take(&mut self.next_sheep));
        steps.resize(self.sheep.len(), Point::ZERO);
        model.drifts(self.herd(), &mut steps);
        if self.instance.is_uncertain() {
            self.drifts.clone_from(&steps);
        }
        self.steel(&steps);
        self.next_sheep = self.forecast(steps);
    }

    /// Where these drifts take the sheep without noise.
    #[inline]
    fn forecast(&self, mut steps: Vec<Point>) -> Vec<Point> {
        self.instance.model.forecast(&mut steps);
        steps.iter_mut().zip(&self.nerves).for_each(|(step, it)| *step -= it.withheld);
        self.instance.sheep_moves(&self.sheep, &mut steps);
        for sheep in
            (0..steps.len()).take_while(|_| self.minds.is_some()).filter(|&it| self.is_buried(it))
        {
            steps[sheep] = self.sheep[sheep];
        }
        steps
    }

    /// [`next_sheep`](Self::next_sheep) by the model's plain rule: the reference for tests and benchmarks.
    pub fn plain_next_sheep(&self) -> Vec<Point> {
        let mut drifts = vec![Point::ZERO; self.sheep.len()];
        self.instance.model.plain_drifts(self.herd(), &mut drifts);
        self.forecast(drifts)
    }

    /// The field as a dog that sees all may have it: stepping a copy of that tells nothing of this game's noise.
    pub fn perceived(&self) -> Cow<'_, Self> {
        if !self.instance.is_uncertain() && !self.can_break_down() {
            return Cow::Borrowed(self);
        }
        let random = generator(0, Purpose::Play, &[self.tick.into()]);
        Cow::Owned(Self { seed: 0, noise_seed: None, random, minds: None, ..self.clone() })
    }

    /// A copy that draws its noise from `random`, for a dog to try moves in.
    pub fn imagined(&self, random: Generator) -> Self {
        let mut field = Self { seed: 0, noise_seed: None, random, minds: None, ..self.clone() };
        if field.knowledge.is_complete() {
            field.knowledge = Knowledge::default();
        }
        field.foresee();
        field
    }

    /// Its world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The task.
    pub fn task(&self) -> Task {
        self.task
    }

    /// The task with the numbers of dogs and sheep.
    pub fn configuration(&self) -> Configuration {
        Configuration { task: self.task, dogs: self.dogs.len(), sheep: self.sheep.len() }
    }

    /// Where the dogs are.
    pub fn dogs(&self) -> &[Point] {
        &self.dogs
    }

    /// Where the sheep are.
    pub fn sheep(&self) -> &[Point] {
        &self.sheep
    }

    /// Where the sheep were a tick ago. At the start, that is where they are.
    pub fn earlier_sheep(&self) -> &[Point] {
        &self.earlier_sheep
    }

    /// Where the sheep will be after this tick. No move of the dogs can change that any more.
    ///
    /// For sheep with noise or minds of their own it is a forecast without those, which have yet to act.
    pub fn next_sheep(&self) -> &[Point] {
        &self.next_sheep
    }

    /// The part of the sheep that have a dog within their range of fear.
    pub fn share_afraid(&self) -> f64 {
        self.sheep.iter().filter(|&&at| self.is_afraid(at)).count() as f64 / self.sheep.len() as f64
    }

    #[inline]
    pub(super) fn is_afraid(&self, at: Point) -> bool {
        let fear = self.instance.model.fear_radii()[0];
        self.herd().threats().any(|(dog, inverse_fear)| {
            (at - dog).dot(at - dog) * inverse_fear.powi(2) < fear * fear
        })
    }

    /// The number of ticks played.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// The length in which dogs measure. A dog within about two of it drives a sheep hard.
    pub fn unit(&self) -> f64 {
        self.instance.geometry.unit
    }

    /// Its world, as it was drawn for this game.
    #[inline]
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// Its ground, as the centre of a sheep has it.
    #[inline]
    pub fn geometry(&self) -> &Geometry {
        &self.instance.geometry
    }

    pub(crate) fn herd(&self) -> Herd<'_> {
        let Self { dogs, crew, sheep, earlier_sheep: earlier, states, .. } = self;
        Herd {
            dogs,
            inverse_fear: &crew.inverse_fear,
            sheep,
            earlier,
            states,
            barriers: Some(&self.instance.barriers),
            level: self.instance.level,
        }
    }

    /// The seed of its draws, and that of its noise if that is another.
    pub fn seeds(&self) -> impl Iterator<Item = u64> {
        std::iter::once(self.seed).chain(self.noise_seed)
    }
}
