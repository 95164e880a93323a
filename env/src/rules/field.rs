//! One game in progress.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::configuration::{Configuration, Task};
use super::crew::Crew;
use super::point::Point;
use super::saved::SavedField;
use crate::geometry::{Geometry, Leg, Mover};
use crate::minds::Minds;
use crate::perception::Knowledge;
use crate::sheep::Herd;
use crate::world::{Arena, GoalRule};
use crate::{Generator, Purpose, World, generator};

/// The dogs and sheep of one game. Dogs and sheep are numbered from 0; dog 0 has the id 1.
///
/// Constructors that take no [`World`] mean the default one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "SavedField", into = "SavedField")]
pub struct Field {
    pub(crate) world: World,
    /// Fixes the arena and the noise.
    pub(crate) seed: u64,
    /// Fixes the noise instead, if there is one.
    pub(crate) noise_seed: Option<u64>,
    pub(crate) random: Generator,
    pub(crate) task: Task,
    pub(crate) dogs: Vec<Point>,
    pub(crate) sheep: Vec<Point>,
    pub(crate) earlier_sheep: Vec<Point>,
    pub(crate) tick: u32,
    pub(crate) arena: Arc<Arena>,
    /// Kept only for sheep with noise or minds.
    pub(crate) urges: Vec<Point>,
    pub(crate) next_sheep: Vec<Point>,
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
            && self.minds == other.minds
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
        let mut illegal = 0;
        for (dog, &wanted) in moves.iter().enumerate() {
            if self.has_stopped(dog) {
                continue;
            } else if self.mover(dog).may_move_to(wanted) {
                self.dogs[dog] = wanted;
            } else {
                illegal += 1;
            }
        }
        if self.can_break_down() {
            self.break_down();
        }
        if self.arena.is_uncertain() {
            for (step, &urge) in self.next_sheep.iter_mut().zip(&self.urges) {
                *step = self.arena.model.step(urge, Some(&mut self.random));
            }
            self.think();
            for (next, &at) in self.next_sheep.iter_mut().zip(&self.sheep) {
                *next = self.arena.geometry.barriers.bounce(at, *next);
            }
        }
        std::mem::swap(&mut self.earlier_sheep, &mut self.sheep);
        std::mem::swap(&mut self.sheep, &mut self.next_sheep);
        self.tick = self.tick.saturating_add(1);
        self.foresee();
        illegal
    }

    pub(crate) fn foresee(&mut self) {
        let Arena { model, geometry, level, .. } = &*self.arena;
        let herd = Herd {
            dogs: &self.dogs,
            remoteness: &self.crew.remoteness,
            sheep: &self.sheep,
            earlier: &self.earlier_sheep,
        };
        self.next_sheep.resize(self.sheep.len(), Point::ZERO);
        model.urges(*level, herd, &mut self.next_sheep);
        if self.arena.is_uncertain() {
            self.urges.clone_from(&self.next_sheep);
            for sheep in 0..self.sheep.len() {
                let is_buried = self.minds.is_some() && self.is_buried(sheep);
                self.next_sheep[sheep] =
                    if is_buried { Point::ZERO } else { model.step(self.urges[sheep], None) };
            }
        }
        for (next, &at) in self.next_sheep.iter_mut().zip(&self.sheep) {
            *next = geometry.barriers.bounce(at, *next);
        }
    }

    /// The field as a dog that sees all may have it: stepping a copy of that tells nothing of this game's noise.
    #[doc(hidden)]
    pub fn perceived(&self) -> Cow<'_, Self> {
        if !self.arena.is_uncertain() && !self.can_break_down() {
            return Cow::Borrowed(self);
        }
        let random = generator(0, Purpose::Play, &[self.tick.into()]);
        Cow::Owned(Self { seed: 0, noise_seed: None, random, minds: None, ..self.clone() })
    }

    /// A copy that draws its noise from `random`, for a dog to try moves in.
    #[doc(hidden)]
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

    /// The number of ticks played.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// The length in which dogs measure. A dog within about two of it drives a sheep hard.
    pub fn unit(&self) -> f64 {
        self.arena.geometry.unit
    }

    /// Whether the goal holds.
    pub fn is_solved(&self) -> bool {
        let (black, white) = self.sheep.split_at(self.configuration().sheep_to_move());
        let region = &self.geometry().goal.region;
        let are_in = match self.arena.rules.goal.rule {
            GoalRule::All => {
                black.iter().filter(|&&at| !region.contains(at)).nth(self.spare_sheep()).is_none()
            }
            GoalRule::Centre => black.is_empty() || region.contains(Point::mean(black)),
        };
        are_in && !white.iter().any(|&at| region.encloses(at))
    }

    /// Whether the goal needs all the sheep to move to be in it.
    #[doc(hidden)]
    pub fn needs_every_sheep(&self) -> bool {
        self.arena.rules.goal.rule == GoalRule::All && self.spare_sheep() == 0
    }

    /// How many of the sheep to move may stay outside the goal.
    fn spare_sheep(&self) -> usize {
        let (goal, count) = (&self.arena.rules.goal, self.configuration().sheep_to_move());
        let needed = if goal.rule == GoalRule::All && goal.share < 1.0 {
            (goal.share * count as f64 - 1e-9).ceil() as usize
        } else {
            count
        };
        count - needed.max(1).min(count)
    }

    /// The strays after this tick that the goal can do without: those with the longest `way`.
    #[doc(hidden)]
    pub fn spared(&self, way: impl Fn(usize) -> f64) -> Vec<usize> {
        let (spare, to_move) = (self.spare_sheep(), self.configuration().sheep_to_move());
        let sheep = 0..if spare > 0 { to_move } else { 0 };
        let mut strays: Vec<_> =
            sheep.filter(|&it| self.is_stray(it, self.next_sheep[it])).collect();
        strays.sort_by(|&a, &b| way(b).total_cmp(&way(a)));
        strays.truncate(spare);
        strays
    }

    /// Sheep moved, less white sheep moved in the advanced task. It ranks trials that time out.
    pub fn score(&self) -> i32 {
        let (black, white) = self.sheep.split_at(self.configuration().sheep_to_move());
        let region = &self.geometry().goal.region;
        black.iter().filter(|&&at| region.contains(at)).count() as i32
            - white.iter().filter(|&&at| region.encloses(at)).count() as i32
    }

    /// Whether sheep number `sheep` would need herding at `position`.
    ///
    /// A sheep that wanders does until it is well inside an open goal.
    #[inline]
    pub fn is_stray(&self, sheep: usize, position: Point) -> bool {
        let goal = &self.geometry().goal;
        if self.task.must_cross(sheep) {
            !goal.core.contains(position)
        } else {
            goal.region.encloses(position)
        }
    }

    /// The next position of dog number `dog` on the shortest way to `target`. The move is always legal.
    pub fn run_towards(&self, dog: usize, target: Point) -> Point {
        self.mover(dog).run_towards(target)
    }

    /// The same for a `spot` from which to push the sheep at `sheep`, moved to where the dog can stand.
    pub fn run_to_spot(&self, dog: usize, sheep: Point, spot: Point) -> Point {
        self.mover(dog).run_to_spot(sheep, spot)
    }

    /// The start of the way over the goal's edge, for sheep number `sheep` at `position`.
    #[doc(hidden)]
    #[inline]
    pub fn leg(&self, sheep: usize, position: Point) -> Leg {
        self.geometry().leg(position, self.task.must_cross(sheep) != self.is_stray(sheep, position))
    }

    #[doc(hidden)]
    #[inline]
    pub fn mover(&self, dog: usize) -> Mover<'_> {
        Mover { geometry: self.geometry(), position: self.dogs[dog], speed: self.speed(dog) }
    }

    #[doc(hidden)]
    #[inline]
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    #[doc(hidden)]
    #[inline]
    pub fn geometry(&self) -> &Geometry {
        &self.arena.geometry
    }

    #[doc(hidden)]
    pub fn herd(&self) -> Herd<'_> {
        let Self { dogs, crew, sheep, earlier_sheep: earlier, .. } = self;
        Herd { dogs, remoteness: &crew.remoteness, sheep, earlier }
    }

    /// The seed of its draws, and that of its noise if that is another.
    #[doc(hidden)]
    pub fn seeds(&self) -> impl Iterator<Item = u64> {
        std::iter::once(self.seed).chain(self.noise_seed)
    }
}
