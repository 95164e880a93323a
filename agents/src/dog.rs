//! What a hand-written dog implements. The trait's shape keeps dogs from sharing anything but what all can see.

use sheepdog_env::{Field, Generator, Place, Point};

/// A dog's program. Every dog of a team runs it, and none can see another's memory.
///
/// Where dogs have short sight or noise, the field that it is given is one dog's
/// [`Belief`](sheepdog_env::Belief), and each dog has a `Shared` of its own.
pub trait Dog: Send + Sync + 'static {
    /// What every dog would work out alike from the positions, so that it is worked out once.
    type Shared: Default + Send;
    /// What one dog keeps from tick to tick.
    type Memory: Send;

    /// A dog's memory at the start of a game. `random` is that dog's alone.
    fn memory(&self, random: Generator) -> Self::Memory;

    /// Brings `shared` up to date, once a tick, before any dog moves.
    fn survey(&self, field: &Field, shared: &mut Self::Shared);

    /// The move of dog number `dog` (from 0).
    fn decide(
        &self,
        field: &Field,
        shared: &Self::Shared,
        dog: usize,
        memory: &mut Self::Memory,
    ) -> Intent;
}

/// One dog's move. A [`Point`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intent {
    pub(crate) position: Point,
    pub(crate) sheep: Option<usize>,
    pub(crate) request: Option<(usize, Place)>,
}

impl Intent {
    /// Asks to be at `position` after this tick, on account of `sheep`, which only replays use.
    pub fn new(position: Point, sheep: Option<usize>) -> Self {
        Self { position, sheep, request: None }
    }

    /// Where the dog asks to be.
    pub fn position(self) -> Point {
        self.position
    }

    /// The sheep that the move is on account of.
    pub fn sheep(self) -> Option<usize> {
        self.sheep
    }

    /// The sheep that it asks to go somewhere, and the place.
    pub fn request(self) -> Option<(usize, Place)> {
        self.request
    }

    /// The same move, with a request that sheep number `sheep` go to `destination`.
    pub fn asking(self, sheep: usize, destination: Place) -> Self {
        Self { request: Some((sheep, destination)), ..self }
    }
}

impl From<Point> for Intent {
    fn from(position: Point) -> Self {
        Self::new(position, None)
    }
}
