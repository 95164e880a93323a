//! The interface between a dog's program and a game.

use std::borrow::Cow;
use std::iter::Sum;
use std::sync::Arc;

use anyhow::{Result, ensure};
use sheepdog_env::internal::Beliefs;
use sheepdog_env::{Field, Generator, Place, Point, Purpose, generator};

use crate::controllers::{Copies, Entrant, Mixed};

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
    sheep: Option<usize>,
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

/// The fouls that only an outside dog can commit. The field itself counts illegal moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fouls {
    /// Moves that came after the think-time budget.
    pub late_moves: u64,
    /// Lines that were not the reply that was due.
    pub unreadable_replies: u64,
}

impl Sum for Fouls {
    fn sum<I: Iterator<Item = Self>>(fouls: I) -> Self {
        fouls.fold(Self::default(), |sum, next| Self {
            late_moves: sum.late_moves + next.late_moves,
            unreadable_replies: sum.unreadable_replies + next.unreadable_replies,
        })
    }
}

/// The error by which a team loses its trial, while other trials go on.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Forfeit(pub String);

/// The error of a program that does not compile or start, through its author's fault.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unplayable(pub String);

/// What outside dogs are told about the tournament that a game is part of.
pub(crate) type Briefing = Arc<serde_json::Value>;

/// A game as its dogs perceive it. It holds nothing that no dog knows.
#[derive(Clone, Copy)]
pub(crate) struct Seen<'a> {
    /// As all dogs have it if they see alike, and else as the first does.
    pub game: &'a Field,
    pub beliefs: &'a Beliefs,
}

impl<'a> Seen<'a> {
    pub fn by(self, dog: usize) -> &'a Field {
        self.beliefs.field(dog, self.game)
    }

    pub fn is_shared(self) -> bool {
        self.beliefs.are_shared()
    }
}

/// What chooses the moves of some dogs of one game. Every call names the same `dogs`, and `out` is by dog.
pub(crate) trait Controller: Send {
    /// Writes the kinds that they ask for, if any. Only the rules of `game` may be read.
    fn ask_for_kinds(
        &mut self,
        _game: &Field,
        _dogs: &[usize],
        _out: &mut [Option<String>],
    ) -> Result<()> {
        Ok(())
    }

    /// Writes their moves.
    fn decide(&mut self, seen: Seen<'_>, dogs: &[usize], out: &mut [Intent]) -> Result<()>;

    fn fouls(&self) -> Fouls {
        Fouls::default()
    }
}

type MakeTeam = dyn Fn(u64, Option<&Briefing>) -> Box<dyn Controller> + Send + Sync;

/// A named dog of any kind, ready to play any number of games. Clones are cheap.
#[derive(Clone)]
pub struct Player {
    name: String,
    make_team: Arc<MakeTeam>,
    briefing: Option<Briefing>,
    is_timed: bool,
}

impl Player {
    /// A player whose dogs all run `dog`.
    pub fn new(name: impl Into<String>, dog: impl Dog) -> Self {
        let dog = Arc::new(dog);
        Self::from_controllers(name.into(), move |seed, _| Copies::new(Arc::clone(&dog), seed))
    }

    /// A team of strangers. Ids are dealt to `members` in turn: 1 to the first, 2 to the second, and so on round.
    pub fn mixed(name: impl Into<String>, members: Vec<Self>) -> Result<Self> {
        ensure!(!members.is_empty(), "a team needs at least one dog");
        let is_timed = members.iter().any(Self::is_timed);
        let team = Self::from_controllers(name.into(), move |seed, briefing| {
            Mixed(members.iter().map(|member| (member.make_team)(seed, briefing)).collect())
        });
        Ok(Self { is_timed, ..team })
    }

    pub(crate) fn from_controllers<P: Controller + 'static>(
        name: String,
        make_team: impl Fn(u64, Option<&Briefing>) -> P + Send + Sync + 'static,
    ) -> Self {
        let make_team: Arc<MakeTeam> =
            Arc::new(move |seed, briefing| Box::new(make_team(seed, briefing)));
        Self { name, make_team, briefing: None, is_timed: false }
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
        Ok(Self::from_controllers(name.to_owned(), move |seed, briefing| {
            Entrant(player.as_ref().map(|it| (it.make_team)(seed, briefing)).map_err(Clone::clone))
        }))
    }

    /// The same player, with the time for its moves shown beside its results and its rivals'.
    pub fn timed(self) -> Self {
        Self { is_timed: true, ..self }
    }

    /// Whether it is [`timed`](Self::timed), as a dog that searches is.
    pub fn is_timed(&self) -> bool {
        self.is_timed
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
        let controller = (self.make_team)(seed, self.briefing.as_ref());
        Team {
            controller,
            beliefs: Beliefs::default(),
            dogs: Vec::new(),
            intents: Vec::new(),
            moves: Vec::new(),
        }
    }
}

/// A player's dogs in one game.
pub struct Team {
    controller: Box<dyn Controller>,
    beliefs: Beliefs,
    /// Those that it plays.
    dogs: Vec<usize>,
    intents: Vec<Intent>,
    moves: Vec<Point>,
}

impl Team {
    /// Lets outside dogs ask for their kinds, before the first tick. Returns how many were refused.
    pub fn choose_kinds(&mut self, field: &mut Field) -> Result<usize> {
        if field.arena().bodies.len() == 1 || field.tick() > 0 {
            return Ok(0);
        }
        let dogs = Vec::from_iter(0..field.dogs().len());
        let mut kinds = vec![None; dogs.len()];
        self.controller.ask_for_kinds(field, &dogs, &mut kinds)?;
        field.ask_for_kinds(&kinds.iter().map(Option::as_deref).collect::<Vec<_>>())
    }

    /// Each dog's next position, from what it perceives of `field`. Call it once a tick, with the same game each time.
    pub fn moves(&mut self, field: &Field) -> Result<&[Point]> {
        self.beliefs.update(field);
        let game = match self.beliefs.are_shared() {
            true => field.perceived(),
            false => Cow::Borrowed(self.beliefs.field(0, field)),
        };
        self.dogs.clear();
        self.dogs.extend(0..field.dogs().len());
        self.intents.resize(self.dogs.len(), Point::ZERO.into());
        self.controller.decide(
            Seen { game: &game, beliefs: &self.beliefs },
            &self.dogs,
            &mut self.intents,
        )?;
        self.moves.clear();
        self.moves.extend(self.intents.iter().map(|intent| intent.position));
        Ok(&self.moves)
    }

    /// Plays one tick of `field` with the dogs' moves and requests. Returns how many of those were illegal.
    pub fn play(&mut self, field: &mut Field) -> Result<usize> {
        self.moves(field)?;
        let requests =
            self.intents.iter().enumerate().filter_map(|(dog, it)| Some((dog, it.request?)));
        let refused =
            requests.filter(|&(dog, (sheep, place))| field.ask(dog, sheep, place).is_err()).count();
        Ok(refused + field.step(&self.moves)?)
    }

    /// The sheep that a dog's last move was aimed at, if it says.
    pub fn chosen_sheep(&self, dog: usize) -> Option<usize> {
        self.intents.get(dog)?.sheep
    }

    /// What a dog believed when it last moved, unless all dogs see everything.
    pub fn belief(&self, dog: usize) -> Option<&Field> {
        self.beliefs.own(dog)
    }

    #[doc(hidden)]
    pub fn fouls(&self) -> Fouls {
        self.controller.fouls()
    }

    /// The move of one dog, which believes `field`, and whose team-mates are played elsewhere.
    #[doc(hidden)]
    pub fn move_of(&mut self, field: &Field, dog: usize) -> Result<Intent> {
        self.intents.resize(field.dogs().len(), Point::ZERO.into());
        self.controller.decide(
            Seen { game: field, beliefs: &self.beliefs },
            &[dog],
            &mut self.intents,
        )?;
        Ok(self.intents[dog])
    }
}

/// The generator of one dog's own choices.
pub(crate) fn dog_generator(seed: u64, dog: usize) -> Generator {
    generator(seed, Purpose::Play, &[dog as u64])
}
