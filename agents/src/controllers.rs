//! Ways to run the dogs of one game: copies of a program, a mixed team, and an entrant that may forfeit.

use std::sync::Arc;

use anyhow::Result;
use sheepdog_env::Field;

use crate::dog::{Controller, Dog, Forfeit, Fouls, Intent, Seen, Unplayable, dog_generator};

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
