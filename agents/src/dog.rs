//! The interface between a dog's program and a game.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use sheepdog_env::{Field, Generator, Point, Purpose, generator};

/// A dog's program. Every dog of a team runs it, and none can see another's memory.
pub trait Dog: Send + Sync + 'static {
    /// What every dog would work out alike from the positions, so that it is worked out once.
    type Shared: Default;
    /// What one dog keeps from tick to tick.
    type Memory;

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
    position: Point,
    sheep: Option<usize>,
}

impl Intent {
    /// Asks to be at `position` after this tick, on account of `sheep`, which only replays use.
    pub fn new(position: Point, sheep: Option<usize>) -> Self {
        Self { position, sheep }
    }
}

impl From<Point> for Intent {
    fn from(position: Point) -> Self {
        Self::new(position, None)
    }
}

/// The fouls that only an outside dog can commit. The field itself counts illegal moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fouls {
    /// Moves that came after the think-time budget.
    pub late_moves: u64,
    /// Lines that were not the reply that was due.
    pub unreadable_replies: u64,
}

/// The error by which a team loses its trial, while other trials go on.
#[derive(Debug)]
pub struct Forfeit(pub String);

impl fmt::Display for Forfeit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Forfeit {}

/// The error of a program that does not compile or start, through its author's fault.
#[derive(Clone, Debug)]
pub struct Unplayable(pub String);

impl fmt::Display for Unplayable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Unplayable {}

/// What outside dogs are told about the tournament that a game is part of.
pub(crate) type Briefing = Arc<serde_json::Value>;

/// The dogs of one game, however they are run.
pub(crate) trait Pack {
    /// Adds the move of each of `dogs` to `out`.
    fn decide(&mut self, field: &Field, dogs: Range<usize>, out: &mut Vec<Intent>) -> Result<()>;

    fn fouls(&self) -> Fouls {
        Fouls::default()
    }
}

type Muster = dyn Fn(u64, Option<&Briefing>) -> Box<dyn Pack> + Send + Sync;

/// A named dog of any kind, ready to play any number of games. Clones are cheap.
#[derive(Clone)]
pub struct Player {
    name: String,
    muster: Arc<Muster>,
    briefing: Option<Briefing>,
}

impl Player {
    /// A player whose dogs all run `dog`.
    pub fn new(name: impl Into<String>, dog: impl Dog) -> Self {
        let dog = Arc::new(dog);
        Self::from_packs(name.into(), move |seed, _| Copies {
            dog: Arc::clone(&dog),
            seed,
            shared: Default::default(),
            memories: Vec::new(),
        })
    }

    pub(crate) fn from_packs<P: Pack + 'static>(
        name: String,
        muster: impl Fn(u64, Option<&Briefing>) -> P + Send + Sync + 'static,
    ) -> Self {
        let muster: Arc<Muster> = Arc::new(move |seed, briefing| Box::new(muster(seed, briefing)));
        Self { name, muster, briefing: None }
    }

    #[doc(hidden)]
    pub fn briefed(&self, briefing: serde_json::Value) -> Self {
        Self { briefing: Some(Arc::new(briefing)), ..self.clone() }
    }

    /// An entrant of a competition, who forfeits its trials if it is [`Unplayable`].
    #[doc(hidden)]
    pub fn entrant(name: &str, player: Result<Self>) -> Result<Self> {
        let player = match player {
            Ok(player) => Ok(player),
            Err(error) => Err(error.downcast::<Unplayable>()?),
        };
        Ok(Self::from_packs(name.to_owned(), move |seed, briefing| {
            Entrant(player.as_ref().map(|it| (it.muster)(seed, briefing)).map_err(Clone::clone))
        }))
    }

    /// The name that results give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same player under another name.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Fresh dogs for one game. `seed` fixes any random choices that they make.
    pub fn team(&self, seed: u64) -> Team {
        let pack = (self.muster)(seed, self.briefing.as_ref());
        Team { pack, intents: Vec::new(), moves: Vec::new() }
    }
}

/// A player's dogs in one game.
pub struct Team {
    pack: Box<dyn Pack>,
    intents: Vec<Intent>,
    moves: Vec<Point>,
}

impl Team {
    /// Each dog's next position. Call it once a tick, with the same game each time.
    pub fn moves(&mut self, field: &Field) -> Result<&[Point]> {
        self.intents.clear();
        self.pack.decide(&field.perceived(), 0..field.dogs().len(), &mut self.intents)?;
        self.moves.clear();
        self.moves.extend(self.intents.iter().map(|intent| intent.position));
        Ok(&self.moves)
    }

    /// The sheep that a dog's last move was aimed at, if it says.
    pub fn chosen_sheep(&self, dog: usize) -> Option<usize> {
        self.intents.get(dog)?.sheep
    }

    #[doc(hidden)]
    pub fn fouls(&self) -> Fouls {
        self.pack.fouls()
    }

    /// The next position of one dog, whose team-mates are played elsewhere.
    pub(crate) fn move_of(&mut self, field: &Field, dog: usize) -> Result<Point> {
        self.intents.clear();
        self.pack.decide(field, dog..dog + 1, &mut self.intents)?;
        Ok(self.intents.first().context("the dog made no move")?.position)
    }
}

/// The generator of one dog's own choices.
pub(crate) fn dog_generator(seed: u64, dog: usize) -> Generator {
    generator(seed, Purpose::Play, &[dog as u64])
}

struct Entrant(Result<Box<dyn Pack>, Unplayable>);

impl Pack for Entrant {
    fn decide(&mut self, field: &Field, dogs: Range<usize>, out: &mut Vec<Intent>) -> Result<()> {
        let pack = self.0.as_mut().map_err(|reason| Forfeit(reason.to_string()))?;
        pack.decide(field, dogs, out).map_err(|error| match error.downcast() {
            Ok(Unplayable(reason)) => Forfeit(reason).into(),
            Err(error) => error,
        })
    }

    fn fouls(&self) -> Fouls {
        self.0.as_ref().map(|pack| pack.fouls()).unwrap_or_default()
    }
}

struct Copies<D: Dog> {
    dog: Arc<D>,
    seed: u64,
    shared: D::Shared,
    memories: Vec<D::Memory>,
}

impl<D: Dog> Pack for Copies<D> {
    fn decide(&mut self, field: &Field, dogs: Range<usize>, out: &mut Vec<Intent>) -> Result<()> {
        for dog in self.memories.len()..dogs.end {
            self.memories.push(self.dog.memory(dog_generator(self.seed, dog)));
        }
        self.dog.survey(field, &mut self.shared);
        for dog in dogs {
            out.push(self.dog.decide(field, &self.shared, dog, &mut self.memories[dog]));
        }
        Ok(())
    }
}
