//! One game in progress.

use anyhow::{Result, ensure};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::configuration::{Configuration, Task};
use super::fence::{in_field, is_legal_move, on_fence};
use super::point::Point;
use super::{FENCE_X, FIELD_SIZE, flock};

/// The dogs and sheep of one game. Dogs and sheep are numbered from 0; dog 0 has the id 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedField")]
pub struct Field {
    task: Task,
    dogs: Vec<Point>,
    sheep: Vec<Point>,
    tick: u32,
    #[serde(skip)]
    next_sheep: Vec<Point>,
}

impl Field {
    /// A field with everyone where given. Fails if anyone is outside it or on the middle fence.
    pub fn new(task: Task, dogs: Vec<Point>, sheep: Vec<Point>) -> Result<Self> {
        Configuration::new(task, dogs.len(), sheep.len())?;
        check_positions("dog", &dogs)?;
        check_positions("sheep", &sheep)?;
        let mut field = Self { task, dogs, sheep, tick: 0, next_sheep: Vec::new() };
        field.foresee();
        Ok(field)
    }

    /// A field with the sheep where given and `dogs` dogs at their starts on the far fence.
    pub fn with_sheep(task: Task, dogs: usize, sheep: Vec<Point>) -> Result<Self> {
        Configuration::new(task, dogs, sheep.len())?;
        Self::new(task, dog_starts(dogs).collect(), sheep)
    }

    /// A field as the game starts: the sheep uniformly at random in the half x > 50.
    pub fn scattered(configuration: Configuration, random: &mut impl Rng) -> Self {
        let mut field = Self {
            task: configuration.task,
            dogs: Vec::new(),
            sheep: Vec::new(),
            tick: 0,
            next_sheep: Vec::new(),
        };
        field.scatter(configuration, random);
        field
    }

    /// Starts a new game in this field's memory.
    pub(crate) fn scatter(&mut self, configuration: Configuration, random: &mut impl Rng) {
        self.task = configuration.task;
        self.tick = 0;
        self.dogs.clear();
        self.dogs.extend(dog_starts(configuration.dogs));
        self.sheep.clear();
        self.sheep.extend((0..configuration.sheep).map(|_| {
            let x = FENCE_X + random.random::<f64>() * (FIELD_SIZE - FENCE_X);
            Point::new(x.max(FENCE_X.next_up()), random.random::<f64>() * FIELD_SIZE)
        }));
        self.foresee();
    }

    /// Makes room for later games of up to `sheep` sheep.
    pub(crate) fn reserve(&mut self, sheep: usize) {
        let more = sheep.saturating_sub(self.sheep.len());
        self.sheep.reserve_exact(more);
        self.next_sheep.reserve_exact(more);
    }

    /// Plays one tick, with each dog asking for its position in `moves`.
    ///
    /// Returns the number of illegal moves; those dogs stay where they are. Fails only if there is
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
        for (dog, &wanted) in self.dogs.iter_mut().zip(moves) {
            if is_legal_move(*dog, wanted) {
                *dog = wanted;
            } else {
                illegal += 1;
            }
        }
        std::mem::swap(&mut self.sheep, &mut self.next_sheep);
        self.tick = self.tick.saturating_add(1);
        self.foresee();
        illegal
    }

    fn foresee(&mut self) {
        self.next_sheep.resize(self.sheep.len(), Point::ZERO);
        flock::next_sheep(&self.dogs, &self.sheep, &mut self.next_sheep);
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

    /// Where the sheep will be after this tick. No move of the dogs can change that any more.
    pub fn next_sheep(&self) -> &[Point] {
        &self.next_sheep
    }

    /// The number of ticks played.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// Whether the goal holds.
    pub fn is_solved(&self) -> bool {
        !self.sheep.iter().enumerate().any(|(sheep, &at)| self.task.is_stray(sheep, at))
    }

    /// Sheep moved, less white sheep moved in the advanced task. It ranks trials that time out.
    pub fn score(&self) -> i32 {
        let strays = self.sheep.iter().enumerate().filter(|&(i, &at)| self.task.is_stray(i, at));
        self.configuration().sheep_to_move() as i32 - strays.count() as i32
    }
}

fn dog_starts(dogs: usize) -> impl Iterator<Item = Point> {
    (1..=dogs).map(move |id| Point::new(0.0, id as f64 / (dogs + 1) as f64 * FIELD_SIZE))
}

fn check_positions(animal: &str, positions: &[Point]) -> Result<()> {
    for (number, &at) in (1..).zip(positions) {
        let Point { x, y } = at;
        ensure!(
            in_field(at),
            "{animal} {number} at ({x:?}, {y:?}) is outside the field; \
             x and y must be from 0 to {FIELD_SIZE}"
        );
        ensure!(
            !on_fence(at),
            "{animal} {number} at ({x:?}, {y:?}) is on the middle fence; move it to one side"
        );
    }
    Ok(())
}

#[derive(Deserialize)]
struct SavedField {
    task: Task,
    dogs: Vec<Point>,
    sheep: Vec<Point>,
    tick: u32,
}

impl TryFrom<SavedField> for Field {
    type Error = anyhow::Error;

    fn try_from(saved: SavedField) -> Result<Self> {
        Ok(Self { tick: saved.tick, ..Self::new(saved.task, saved.dogs, saved.sheep)? })
    }
}
