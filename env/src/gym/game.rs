//! One game as the gym plays it: observe, act, and run one step.

use anyhow::{Result, ensure};
use sheepdog_runtime::matcher::Matcher;
use sheepdog_runtime::tracker::{Percept, Tracker};

use super::action::Action;
use super::dogs::{Dogs, Side};
use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::observation::state::global_state;
use crate::observation::{Observation, RowShape};
use crate::perception::belief::SavedBelief;
use crate::perception::{Beliefs, Seen};
use crate::survey::scene::{Scale, Scene};

/// A field, with all that its dogs remember. A clone plays on by itself.
#[derive(Clone)]
pub struct Game {
    /// The truth.
    pub field: Field,
    /// Their side of the gym.
    pub dogs: Dogs,
    beliefs: Beliefs,
    scale: Scale,
    moves: Vec<Point>,
    /// By dog: where it began the last step, and how far it travelled in it.
    pub(super) trips: Vec<(Point, f64)>,
}

/// What the dogs of a game remember between steps. Without any of it, they take their first look.
pub struct Memories {
    pub previous_picks: Vec<Option<usize>>,
    pub beliefs: Vec<SavedBelief>,
    pub trackers: Vec<Tracker>,
    pub matchers: Vec<[Matcher; 2]>,
}

impl Game {
    /// With dogs that have just had their first look. `scale` must be [that of their observation](Scale::for_observation).
    pub fn new(field: Field, scale: Scale) -> Self {
        let (count, beliefs) = (field.dogs().len(), Beliefs::default());
        let (dogs, trips) = (Dogs::new(&field, scale, 0..count), vec![(Point::ZERO, 0.0); count]);
        let mut game = Self { moves: field.dogs().to_vec(), field, dogs, beliefs, scale, trips };
        game.look();
        game
    }

    /// What its dogs perceive.
    pub fn seen(&self) -> Seen<'_> {
        Seen { game: &self.field, beliefs: &self.beliefs, sighting: None }
    }

    fn look(&mut self) {
        match self.dogs.0 {
            Side::Briefed(_) => self.beliefs.sense(&self.field),
            Side::Released(_) => self.beliefs.update(&self.field),
        }
        self.dogs.see(Seen { game: &self.field, beliefs: &self.beliefs, sighting: None });
    }

    /// Makes the dogs start afresh, after the field has.
    pub(super) fn forget(&mut self) {
        self.beliefs.forget();
        self.dogs.restart(&self.field, self.scale);
        self.look();
    }

    /// Puts `field` in the place of its own, for dogs that see everything and keep their memories.
    pub fn correct(&mut self, field: Field) {
        self.field = field;
        let mut percept = Percept::default();
        self.seen().perceive(0, &mut percept);
        if let Side::Briefed(pack) = &mut self.dogs.0 {
            pack.trackers[0].assume(&pack.setup, &percept, self.field.earlier_sheep());
        }
    }

    pub(super) fn memories(&self) -> Memories {
        Memories {
            previous_picks: (0..self.moves.len()).map(|dog| self.dogs.picked(dog)).collect(),
            beliefs: self.beliefs.save(),
            matchers: self.beliefs.matchers.clone(),
            trackers: if let Side::Briefed(pack) = &self.dogs.0 {
                pack.trackers.clone()
            } else {
                Vec::new()
            },
        }
    }

    pub(super) fn remember(
        &mut self,
        Memories { previous_picks, beliefs, trackers, matchers }: Memories,
    ) -> Result<()> {
        match &mut self.dogs.0 {
            Side::Briefed(pack) => {
                let sizes = |it: &Tracker| {
                    [
                        it.owner,
                        it.dogs.len(),
                        it.status.len(),
                        it.sheep.len(),
                        it.earlier.len(),
                        it.tracks.len(),
                        it.habits.len(),
                    ]
                };
                ensure!(
                    trackers.is_empty()
                        || trackers.iter().map(sizes).eq(pack.trackers.iter().map(sizes)),
                    "the saved trackers are of another game"
                );
                pack.trackers.iter_mut().zip(trackers).for_each(|(own, saved)| *own = saved);
                pack.dogs
                    .iter_mut()
                    .zip(previous_picks)
                    .for_each(|(dog, picked)| dog.picked = picked);
            }
            Side::Released(all) => {
                self.beliefs = Beliefs::restored(&self.field, beliefs)?;
                all.iter_mut().zip(previous_picks).for_each(|(dog, picked)| dog.previous = picked);
            }
        }
        if !matchers.is_empty() {
            self.beliefs.matchers = matchers;
        }
        Ok(())
    }

    /// For each dog, whether its next action does nothing.
    pub(super) fn idle(&self) -> impl Iterator<Item = bool> {
        (0..self.moves.len())
            .map(|dog| self.field.has_stopped(dog) || self.dogs.is_idle(dog, self.seen()))
    }

    /// The length by which `dog` has closed in on places to search, since the last call.
    pub(super) fn take_search_progress(&mut self, dog: usize) -> f64 {
        let Side::Briefed(pack) = &mut self.dogs.0 else {
            return self.beliefs.take_search_progress(dog);
        };
        pack.trackers
            .get_mut(dog)
            .and_then(|it| it.search.as_mut())
            .map_or(0.0, |it| std::mem::take(&mut it.progress))
    }

    /// Writes each dog's row. `scene` must be the survey of the true field, which dogs with beliefs of their own may overwrite.
    pub fn observe(
        &mut self,
        scene: &mut Scene,
        observation: &dyn Observation,
        shape: RowShape,
        out: &mut [f32],
    ) {
        let state = (shape.state > 0).then(|| global_state(&self.field));
        let seen = Seen { game: &self.field, beliefs: &self.beliefs, sighting: None };
        for (dog, row) in out.chunks_mut(shape.width()).enumerate() {
            self.dogs.observe(dog, seen, scene, observation, row);
            if let Some(state) = &state {
                row[shape.width() - shape.state..].copy_from_slice(state);
            }
        }
    }

    /// Plays the dogs' valid `actions` on what they last observed, for `ticks` or until the goal holds.
    pub fn step(&mut self, actions: &[Action], ticks: u32) {
        for (dog, &action) in actions.iter().enumerate() {
            let seen = Seen { game: &self.field, beliefs: &self.beliefs, sighting: None };
            (self.trips[dog], self.moves[dog]) =
                ((self.field.dogs()[dog], 0.0), self.dogs.carry_out(dog, seen, action));
            if let Some((sheep, place)) = self.dogs.request(dog, &self.field) {
                self.field.ask(dog, sheep, place).expect("a dog names only what its field has");
            }
        }
        self.advance();
        for _ in 1..ticks {
            if self.field.is_solved() {
                break;
            }
            for dog in 0..self.moves.len() {
                self.moves[dog] = self.dogs.carry_on(dog, self.seen());
            }
            self.advance();
        }
    }

    fn advance(&mut self) {
        for ((trip, at), wanted) in self.trips.iter_mut().zip(self.field.dogs()).zip(&self.moves) {
            trip.1 += at.distance(*wanted);
        }
        self.field.advance(&self.moves);
        self.look();
    }
}
