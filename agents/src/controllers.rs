//! Ways to run the dogs of one game behind one interface: copies of a program, a mixed team, and an entrant that may forfeit.

use std::iter::Sum;
use std::sync::Arc;

use anyhow::Result;
pub(crate) use sheepdog_env::Seen;
use sheepdog_env::{Field, Generator, Purpose, generator};

use crate::dog::{Dog, Intent};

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

/// The generator of one dog's own choices.
pub(crate) fn dog_generator(seed: u64, dog: usize) -> Generator {
    generator(seed, Purpose::Play, &[dog as u64])
}

pub struct Copies<D: Dog> {
    dog: Arc<D>,
    seed: u64,
    /// One for all if they see alike, and else one each.
    surveys: Vec<D::Shared>,
    memories: Vec<D::Memory>,
}

impl<D: Dog> Copies<D> {
    pub fn new(dog: Arc<D>, seed: u64) -> Self {
        Self { dog, seed, surveys: Vec::new(), memories: Vec::new() }
    }
}

impl<D: Dog> Controller for Copies<D> {
    fn decide(&mut self, seen: Seen<'_>, dogs: &[usize], out: &mut [Intent]) -> Result<()> {
        for &dog in dogs.iter().skip(self.memories.len()) {
            self.memories.push(self.dog.memory(dog_generator(self.seed, dog)));
        }
        self.surveys.resize_with(if seen.is_shared() { 1 } else { dogs.len() }, Default::default);
        for (index, (&dog, memory)) in dogs.iter().zip(&mut self.memories).enumerate() {
            let (field, own) = (seen.by(dog), index.min(self.surveys.len() - 1));
            if own == index {
                self.dog.survey(field, &mut self.surveys[own]);
            }
            out[dog] = self.dog.decide(field, &self.surveys[own], dog, memory);
        }
        Ok(())
    }
}

/// Dogs with no memory, whose moves are a function of what each perceives.
pub struct Function<F>(pub Arc<F>);

impl<F: Fn(&Field, usize) -> Result<Intent> + Send + Sync> Controller for Function<F> {
    fn decide(&mut self, seen: Seen<'_>, dogs: &[usize], out: &mut [Intent]) -> Result<()> {
        dogs.iter().try_for_each(|&dog| self.0(seen.by(dog), dog).map(|intent| out[dog] = intent))
    }
}

/// Ids are dealt to its members in turn.
pub struct Mixed(pub Vec<Box<dyn Controller>>);

impl Mixed {
    fn each(
        &mut self,
        dogs: &[usize],
        mut play: impl FnMut(&mut dyn Controller, &[usize]) -> Result<()>,
    ) -> Result<()> {
        let count = self.0.len();
        self.0.iter_mut().enumerate().try_for_each(|(member, controller)| {
            let own: Vec<_> = dogs.iter().copied().filter(|dog| dog % count == member).collect();
            if own.is_empty() { Ok(()) } else { play(&mut **controller, &own) }
        })
    }
}

impl Controller for Mixed {
    fn ask_for_kinds(
        &mut self,
        game: &Field,
        dogs: &[usize],
        out: &mut [Option<String>],
    ) -> Result<()> {
        self.each(dogs, |controller, own| controller.ask_for_kinds(game, own, out))
    }

    fn decide(&mut self, seen: Seen<'_>, dogs: &[usize], out: &mut [Intent]) -> Result<()> {
        self.each(dogs, |controller, own| controller.decide(seen, own, out))
    }

    fn fouls(&self) -> Fouls {
        self.0.iter().map(|controller| controller.fouls()).sum()
    }
}

pub struct Entrant(pub Result<Box<dyn Controller>, Unplayable>);

impl Entrant {
    fn or_forfeit(&mut self, play: impl FnOnce(&mut dyn Controller) -> Result<()>) -> Result<()> {
        let controller = self.0.as_mut().map_err(|reason| Forfeit(reason.to_string()))?;
        play(&mut **controller).map_err(|error| match error.downcast() {
            Ok(Unplayable(reason)) => Forfeit(reason).into(),
            Err(error) => error,
        })
    }
}

impl Controller for Entrant {
    fn ask_for_kinds(
        &mut self,
        game: &Field,
        dogs: &[usize],
        out: &mut [Option<String>],
    ) -> Result<()> {
        self.or_forfeit(|controller| controller.ask_for_kinds(game, dogs, out))
    }

    fn decide(&mut self, seen: Seen<'_>, dogs: &[usize], out: &mut [Intent]) -> Result<()> {
        self.or_forfeit(|controller| controller.decide(seen, dogs, out))
    }

    fn fouls(&self) -> Fouls {
        self.0.as_ref().map(|controller| controller.fouls()).unwrap_or_default()
    }
}
