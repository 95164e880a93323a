//! What a dog senses of a game, and what it makes of that over time.
//!
//! Each tick a dog gets a [`Sighting`]. Its [`Belief`] turns those into a [`Field`] of its own, so
//! that everything that reads a field works on a belief too.

pub mod belief;
pub mod sighting;

use self::belief::{Belief, SavedBelief};
use self::sighting::Sighting;
use crate::game::field::Field;

/// The beliefs of a team, by dog. There are none if all dogs see everything.
#[derive(Clone, Debug, Default)]
pub struct Beliefs(Vec<(Sighting, Belief)>);

impl Beliefs {
    /// Lets each dog look at `truth`. Call it once a tick, from the start of a game.
    pub fn update(&mut self, truth: &Field) {
        if self.0.is_empty() && !truth.instance().dogs_see_all() {
            let blank = |dog| (Sighting::default(), Belief::new(truth, dog));
            self.0.extend((0..truth.dogs().len()).map(blank));
        }
        for (dog, (sighting, belief)) in self.0.iter_mut().enumerate() {
            sighting.sense(truth, dog);
            belief.take_in(sighting);
        }
    }

    /// Makes ready for a new game.
    pub fn forget(&mut self) {
        self.0.clear();
    }

    /// Whether all dogs see everything.
    pub fn are_shared(&self) -> bool {
        self.0.is_empty()
    }

    /// The field as `dog` has it, given the field as dogs that see everything would.
    #[inline]
    pub fn field<'a>(&'a self, dog: usize, shared: &'a Field) -> &'a Field {
        self.own(dog).unwrap_or(shared)
    }

    /// The field as `dog` believes it to be, unless it sees everything.
    #[inline]
    pub fn own(&self, dog: usize) -> Option<&Field> {
        self.0.get(dog).map(|(_, belief)| belief.field())
    }

    /// What `dog` saw on this tick, unless that is everything.
    pub fn sighting(&self, dog: usize) -> Option<&Sighting> {
        self.0.get(dog).map(|(sighting, _)| sighting)
    }

    /// By dog: the length by which it has closed in on places to search, since the last call.
    pub(crate) fn take_search_progress(&mut self) -> impl Iterator<Item = f64> {
        self.0.iter_mut().map(|(_, belief)| belief.take_search_progress())
    }

    pub(crate) fn save(&self) -> Vec<SavedBelief> {
        self.0.iter().map(|(_, belief)| belief.save()).collect()
    }

    /// With nothing saved, the dogs take their first look.
    pub(crate) fn restored(truth: &Field, saved: Vec<SavedBelief>) -> anyhow::Result<Self> {
        let is_whole = saved.is_empty() || saved.len() == truth.dogs().len();
        anyhow::ensure!(is_whole, "the saved beliefs are of another team");
        let restore =
            |(dog, saved)| Ok((Sighting::default(), Belief::restored(truth, dog, saved)?));
        let mut beliefs =
            Self(saved.into_iter().enumerate().map(restore).collect::<anyhow::Result<_>>()?);
        if beliefs.are_shared() {
            beliefs.update(truth);
        }
        Ok(beliefs)
    }
}
