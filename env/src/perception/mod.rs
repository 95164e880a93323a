//! What a dog senses of a game, and what it makes of that over time.
//!
//! Each tick a dog gets a [`Sighting`]. Its [`Belief`] turns those into a [`Field`] of its own, so
//! that everything that reads a field works on a belief too.

pub mod belief;
mod forecast;
pub mod sighting;

use sheepdog_runtime::matcher::Matcher;
use sheepdog_runtime::tracker::{Percept, Status};

use self::belief::{Belief, SavedBelief};
use self::sighting::Sighting;
use crate::game::field::Field;
use crate::minds::message::Message;

/// What a team sees and believes, by dog. There is nothing if all dogs see everything.
#[derive(Clone, Debug, Default)]
pub struct Beliefs {
    sightings: Vec<Sighting>,
    beliefs: Vec<Belief>,
    /// If any dog's sightings are anonymous, by dog: what numbers the sheep to move, and what the others.
    pub(crate) matchers: Vec<[Matcher; 2]>,
}

impl Beliefs {
    /// Lets each dog look at `truth`. Call it once a tick, from the start of a game.
    pub fn update(&mut self, truth: &Field) {
        self.sense(truth);
        self.beliefs
            .extend((self.beliefs.len()..self.sightings.len()).map(|dog| Belief::new(truth, dog)));
        self.beliefs
            .iter_mut()
            .zip(&self.sightings)
            .for_each(|(belief, sighting)| belief.take_in(sighting));
    }

    /// The same for dogs that keep pictures of their own, and so need only sightings.
    pub(crate) fn sense(&mut self, truth: &Field) {
        let dogs = if truth.instance().dogs_see_all() { 0 } else { truth.dogs().len() };
        self.sightings.resize_with(dogs, Sighting::default);
        self.sightings
            .iter_mut()
            .enumerate()
            .for_each(|(dog, sighting)| sighting.sense(truth, dog));
        if truth.instance.bodies.iter().any(|it| it.anonymous) {
            self.number(truth);
        }
    }

    /// Every dog tells anonymous sheep apart as a robot does, so its numbers need not be the true ones.
    fn number(&mut self, truth: &Field) {
        let to_move = truth.configuration().sheep_to_move();
        let counts = [to_move, truth.sheep.len() - to_move];
        let new = |dog| {
            counts.map(|count| {
                Matcher::new(&truth.briefing().flight, truth.body(dog), Some(count), None)
            })
        };
        self.matchers.extend((self.matchers.len()..truth.dogs.len()).map(new));
        for (dog, sighting) in
            self.sightings.iter_mut().enumerate().filter(|it| truth.body(it.0).anonymous)
        {
            let rows: [_; 2] = sighting.sheep.split_at(sighting.to_move).into();
            let numbered = (0..2).flat_map(|colour| {
                self.matchers[dog][colour].number(rows[colour]).into_iter().take(counts[colour])
            });
            sighting.sheep = numbered.collect();
        }
    }

    /// Makes ready for a new game.
    pub fn forget(&mut self) {
        self.beliefs.clear();
        self.matchers.clear();
    }

    /// Whether all dogs see everything.
    pub fn are_shared(&self) -> bool {
        self.sightings.is_empty()
    }

    /// The field as `dog` has it, given the field as dogs that see everything would.
    #[inline]
    pub fn field<'a>(&'a self, dog: usize, shared: &'a Field) -> &'a Field {
        self.own(dog).unwrap_or(shared)
    }

    /// The field as `dog` believes it to be, unless it sees everything.
    #[inline]
    pub fn own(&self, dog: usize) -> Option<&Field> {
        self.beliefs.get(dog).map(Belief::field)
    }

    /// What `dog` saw on this tick, unless that is everything.
    pub fn sighting(&self, dog: usize) -> Option<&Sighting> {
        self.sightings.get(dog)
    }

    /// The length by which `dog` has closed in on places to search, since the last call.
    pub(crate) fn take_search_progress(&mut self, dog: usize) -> f64 {
        self.beliefs.get_mut(dog).map_or(0.0, Belief::take_search_progress)
    }

    pub(crate) fn save(&self) -> Vec<SavedBelief> {
        self.beliefs.iter().map(Belief::save).collect()
    }

    /// With nothing saved, the dogs take their first look.
    pub(crate) fn restored(truth: &Field, saved: Vec<SavedBelief>) -> anyhow::Result<Self> {
        let is_whole = saved.is_empty() || saved.len() == truth.dogs().len();
        anyhow::ensure!(is_whole, "the saved beliefs are of another team");
        let restore = |(dog, saved)| Belief::restored(truth, dog, saved);
        let beliefs: Vec<_> =
            saved.into_iter().enumerate().map(restore).collect::<anyhow::Result<_>>()?;
        let mut restored = Self {
            sightings: vec![Sighting::default(); beliefs.len()],
            beliefs,
            matchers: Vec::new(),
        };
        if restored.are_shared() {
            restored.update(truth);
        }
        Ok(restored)
    }
}

/// A game as its dogs perceive it.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    /// As all dogs have it if they see alike. Otherwise, read only its rules.
    pub game: &'a Field,
    /// What each has if they do not.
    pub beliefs: &'a Beliefs,
    /// What a tracker outside this program gave, if `game` is a dog's belief of that.
    pub sighting: Option<&'a Sighting>,
}

impl<'a> Seen<'a> {
    /// The field as `dog` has it.
    pub fn by(self, dog: usize) -> &'a Field {
        self.beliefs.field(dog, self.game)
    }

    /// Whether that is the same for all dogs.
    pub fn is_shared(self) -> bool {
        self.beliefs.are_shared()
    }

    /// Writes what `dog` perceives, as the runtime takes it.
    pub fn perceive(self, dog: usize, percept: &mut Percept) {
        let (game, Percept { dogs, sheep, avoid, stopped, buried, asked, reported, .. }) =
            (self.game, percept);
        [&mut *stopped, &mut *buried, &mut *asked].into_iter().for_each(Vec::clear);
        reported.clear();
        avoid.clear();
        let Some(sighting) = self.sighting.or(self.beliefs.sighting(dog)) else {
            avoid.extend(game.walkers());
            dogs.clear();
            dogs.extend(
                game.dogs
                    .iter()
                    .enumerate()
                    .map(|(dog, &at)| (game.crew.status(dog) != Status::Unseen).then_some(at)),
            );
            sheep.clear();
            sheep.extend(
                game.sheep
                    .iter()
                    .enumerate()
                    .map(|(sheep, &at)| (game.last_seen(sheep) == Some(0)).then_some(at)),
            );
            stopped.extend((0..game.crew.status.len()).filter(|&dog| game.has_stopped(dog)));
            return buried
                .extend((0..game.knowledge.habits.len()).filter(|&sheep| game.is_buried(sheep)));
        };
        dogs.clone_from(&sighting.dogs);
        sheep.clone_from(&sighting.sheep);
        dogs.iter_mut()
            .chain(sheep)
            .flatten()
            .for_each(|at| *at = game.instance.barriers.confined(*at));
        avoid.extend(&sighting.avoid);
        stopped.extend(&sighting.stopped);
        buried.extend(&sighting.buried);
        for &message in sighting.heard.iter().filter(|_| game.instance.has_minds) {
            match message {
                Message::Cry { sender, .. } => buried.extend(game.sheep_with_id(sender)),
                Message::Request { receiver, .. } => asked.extend(game.sheep_with_id(receiver)),
                Message::Report { location, .. } => reported
                    .extend(game.instance.minds.locate(location).map(|it| it.shape.centre())),
            }
        }
    }
}
