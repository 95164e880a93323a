//! One dog's picture of a game, built from its own sightings alone.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sheepdog_runtime::search::{SearchMap, SearchPlace};
use sheepdog_runtime::tracker::Tracker;

use super::forecast::Nearby;
use super::sighting::Sighting;
use crate::game::crew::Status;
use crate::game::field::Field;
use crate::game::habit::Habit;
use crate::game::knowledge::Knowledge;
use crate::game::track::{Sensor, Track};
use crate::game::walkers::Walker;
use crate::geometry::RANGE;
use crate::geometry::point::Point;
use crate::geometry::shape::Shape;
use crate::minds::message::Message;
use crate::seed::{Purpose, generator};
use crate::world::configuration::Task;

/// A sheep is missing once the dog is within this part of its sight of where it should be.
const LOST_WITHIN: f64 = 0.6;
/// Or, if the dog's sight has no limit, after this many ticks without a sighting.
const LOST_AFTER: u32 = 50;

/// What one dog believes about a game. It knows the world, and nothing of the animals but its sightings.
///
/// Its [`field`](Self::field) has every dog and sheep under its true number:
///
/// - A sheep in sight is where a filter of its sightings puts it, and any other where it was last seen.
/// - A [missing](Field::last_seen) sheep is taken to need no herding. While the dog knows of no stray,
///   one of them stands at the [place to search](Field::place_to_search), so that any dog goes to look.
/// - A sheep that was last seen making for the goal of its own will is taken to walk on.
/// - A team-mate out of sight is where it was last seen, and is not [at work](Field::is_at_work).
#[derive(Clone, Debug)]
pub struct Belief {
    field: Field,
    dog: usize,
    has_looked: bool,
    map: Option<SearchMap>,
    /// The missing sheep that stands at the place to search.
    stand_in: Option<usize>,
    nearby: Nearby,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedBelief {
    dogs: Vec<Point>,
    status: Vec<Status>,
    /// A tick ago, now, and after this tick.
    sheep: [Vec<Point>; 3],
    knowledge: Knowledge,
    map: Option<SearchMap>,
    #[serde(default)]
    states: Vec<f64>,
}

impl Belief {
    /// For dog number `dog`, which has seen nothing yet. It takes only the rules from `game`.
    pub fn new(game: &Field, dog: usize) -> Self {
        let (field, map) = (Self::blank(game), search_map(game, dog));
        Self { field, dog, has_looked: false, map, stand_in: None, nearby: Nearby::default() }
    }

    /// Takes on another goal, and keeps what it knows.
    pub fn set_goal(&mut self, region: &Shape) {
        self.field.set_goal(region);
        self.take_goal();
    }

    fn take_goal(&mut self) {
        self.map = search_map(&self.field, self.dog);
        for sheep in 0..self.field.sheep.len() {
            if self.field.is_missing(sheep) {
                self.put(sheep, out_of_mind(&self.field, sheep));
            }
        }
    }

    /// The picture of a dog's own `tracker`, as a field.
    pub(crate) fn of_picture(game: &Field, tracker: &Tracker) -> Field {
        let mut field = Self::blank(game);
        for dog in (0..game.dogs.len()).filter(|&dog| tracker.status[dog] != Status::Unseen) {
            (field.dogs[dog], field.crew.status[dog]) = (tracker.dogs[dog], tracker.status[dog]);
        }
        for sheep in (0..game.sheep.len()).filter(|&sheep| tracker.knows(sheep)) {
            let (own, track) = (&mut field.knowledge.tracks[sheep], tracker.tracks[sheep]);
            (own.age, own.variance) = (track.age, track.variance);
            (field.earlier_sheep[sheep], field.sheep[sheep]) =
                (tracker.earlier[sheep], tracker.sheep[sheep]);
        }
        field.knowledge.habits.clone_from(&tracker.habits);
        field.walkers.extend(tracker.avoid.iter().copied().map(Walker::seen));
        field.next_sheep.clone_from(&field.sheep);
        let mut belief = Self {
            field,
            dog: tracker.owner,
            has_looked: true,
            map: None,
            stand_in: None,
            nearby: Nearby::default(),
        };
        belief.nearby.foresee(&mut belief.field, belief.dog);
        belief.set_place(tracker.place);
        belief.field
    }

    fn blank(game: &Field) -> Field {
        let mut field = game.clone();
        (field.seed, field.noise_seed, field.random) = (0, None, generator(0, Purpose::Play, &[]));
        (field.drifts, field.nerves, field.walkers) = Default::default();
        field.states = game.instance.model.first_state().repeat(game.sheep.len());
        (field.minds, field.held_since) = (None, None);
        field.crew.status = vec![Status::Unseen; field.dogs.len()];
        field.dogs = (0..game.dogs.len()).map(|it| game.body(it).start.shape().centre()).collect();
        field.start_motions();
        field.sheep = (0..game.sheep.len()).map(|sheep| out_of_mind(game, sheep)).collect();
        (field.earlier_sheep, field.next_sheep) = (field.sheep.clone(), field.sheep.clone());
        let habits =
            vec![Habit::default(); if game.instance.has_minds { game.sheep.len() } else { 0 }];
        field.knowledge =
            Knowledge { tracks: vec![Track::default(); game.sheep.len()], habits, place: None };
        field
    }

    /// The game as the dog believes it to be.
    pub fn field(&self) -> &Field {
        &self.field
    }

    /// Takes in one tick's sighting. Positions where nobody can be are moved to the nearest free place.
    ///
    /// Fails unless it has an entry for each animal, finite positions, and the dog's own among them.
    pub fn update(&mut self, sighting: &Sighting) -> Result<()> {
        let Sighting { dogs, sheep, .. } = sighting;
        let (all_dogs, all_sheep) = (self.field.dogs.len(), self.field.sheep.len());
        ensure!(dogs.len() == all_dogs, "{} dogs were given for a game of {all_dogs}", dogs.len());
        ensure!(
            sheep.len() == all_sheep,
            "{} sheep were given for a game of {all_sheep}",
            sheep.len()
        );
        ensure!(dogs[self.dog].is_some(), "dog {} must be given its own position", self.dog + 1);
        for at in dogs.iter().chain(sheep).flatten() {
            ensure!(
                self.field.geometry().is_in_range(*at),
                "the position ({:?}, {:?}) is not finite, or over {RANGE} units from the goal",
                at.x,
                at.y
            );
        }
        self.take_in(sighting);
        Ok(())
    }

    pub(super) fn take_in(&mut self, sighting: &Sighting) {
        while self.field.stage < sighting.stage && self.field.next_goal() {
            self.take_goal();
        }
        self.field.walkers = sighting.avoid.iter().copied().map(Walker::seen).collect();
        let is_in_doubt = self.has_looked && self.believes_it_won();
        self.field.tick = self.field.tick.saturating_add(self.has_looked.into());
        self.has_looked = true;
        self.see_dogs(sighting);
        self.field.land();
        self.notice_habits(sighting);
        self.see_sheep(sighting, is_in_doubt);
        self.listen(sighting);
        if is_in_doubt {
            let ages = self.field.knowledge.tracks.iter().map(|track| track.age);
            let stalest = ages.enumerate().max_by_key(|&(_, age)| age);
            if let Some((sheep, Some(1..))) = stalest {
                self.lose(sheep);
            }
        }
        self.nearby.foresee(&mut self.field, self.dog);
        self.plan_search();
    }

    fn believes_it_won(&self) -> bool {
        self.field.knowledge.tracks.iter().all(|track| track.age.is_some())
            && self.field.instance.hold() == 0
            && self.field.is_gathered()
    }

    fn see_dogs(&mut self, sighting: &Sighting) {
        let Field { dogs, crew, instance, .. } = &mut self.field;
        for (dog, seen) in sighting.dogs.iter().enumerate() {
            crew.status[dog] = match *seen {
                None => Status::Unseen,
                Some(at) => {
                    dogs[dog] = instance
                        .barriers_for(&instance.bodies[crew.kind(dog)])
                        .freed(at, instance.barriers.skin);
                    crew.motions
                        .get_mut(dog)
                        .zip(sighting.headings.get(dog).copied().flatten())
                        .into_iter()
                        .for_each(|(it, seen)| it.heading = seen);
                    if sighting.stopped.contains(&dog) { Status::Stopped } else { Status::Working }
                }
            };
        }
    }

    /// Compares each sheep's step with its forecast. Those out of sight that know their way are taken to walk on.
    fn notice_habits(&mut self, sighting: &Sighting) {
        let (pace, field) = (self.field.instance.rules.minds.pace, &mut self.field);
        for sheep in 0..field.knowledge.habits.len() {
            let (at, predicted, mut habit) =
                (field.sheep[sheep], field.next_sheep[sheep], field.habit(sheep));
            let way = || {
                if field.is_stray(sheep, at) {
                    field.leg(sheep, at).direction(at)
                } else {
                    Point::ZERO
                }
            };
            match (sighting.sheep[sheep], field.last_seen(sheep)) {
                (Some(seen), Some(0)) if !habit.is_buried => {
                    habit.notice(seen - predicted, way(), pace, field.tick)
                }
                (Some(_), _) => habit.drift = Point::ZERO,
                (None, Some(_)) if habit.is_self_reliant => {
                    field.next_sheep[sheep] =
                        field.instance.sheep_barriers().bounce(at, way() * pace)
                }
                (None, _) => habit.drift = Point::ZERO,
            }
            if sighting.sheep[sheep].is_some() {
                habit.is_buried = sighting.buried.contains(&sheep);
            }
            field.knowledge.habits[sheep] = habit;
        }
    }

    fn listen(&mut self, sighting: &Sighting) {
        let field = &mut self.field;
        for &message in sighting.heard.iter().filter(|_| field.instance.has_minds) {
            match (message, &mut self.map) {
                (Message::Cry { sender, .. }, _) => {
                    field
                        .sheep_with_id(sender)
                        .inspect(|&sheep| field.knowledge.habits[sheep].is_buried = true);
                }
                (Message::Request { receiver, .. }, _) => {
                    field
                        .sheep_with_id(receiver)
                        .inspect(|&sheep| field.knowledge.habits[sheep].asked = Some(field.tick));
                }
                (Message::Report { location, .. }, Some(map)) => {
                    map.reported.extend(
                        field.instance.minds.locate(location).map(|found| found.shape.centre()),
                    );
                }
                (Message::Report { .. }, None) => {}
            }
        }
        if let Some(map) = self.map.as_mut().filter(|map| !map.reported.is_empty()) {
            let known = (0..field.sheep.len()).filter(|&sheep| field.is_buried(sheep));
            let reach = field.instance.rules.minds.reach;
            map.reported
                .retain(|at| known.clone().all(|sheep| field.sheep[sheep].distance(*at) > reach));
        }
    }

    fn see_sheep(&mut self, sighting: &Sighting, is_in_doubt: bool) {
        let (body, here) = (self.field.body(self.dog), self.field.dogs[self.dog]);
        let (noise, is_short_sighted, near) =
            (body.noise, body.is_short_sighted(), LOST_WITHIN * body.sight);
        let (blink, is_occluded) = (body.blink(), body.occluded);
        for (sheep, seen) in sighting.sheep.iter().enumerate() {
            let field = &mut self.field;
            let (track, predicted) = (&mut field.knowledge.tracks[sheep], field.next_sheep[sheep]);
            let (before, was_in_sight) = (field.sheep[sheep], track.age == Some(0));
            let now = match (*seen, track.age) {
                (Some(seen), _) => {
                    let sensor = Sensor {
                        barriers: field.instance.sheep_barriers(),
                        unit: field.instance.geometry.unit,
                        noise,
                        is_in_doubt,
                    };
                    track.correct(predicted, seen, &sensor)
                }
                (None, Some(age)) => {
                    track.age = Some(age.saturating_add(1));
                    let is_buried =
                        field.knowledge.habits.get(sheep).is_some_and(|it| it.is_buried);
                    let near = if is_buried { field.instance.rules.minds.reach } else { near };
                    let is_near = (predicted - here).dot(predicted - here) < near * near
                        && f64::from(age) >= blink
                        && (!is_occluded || field.instance.barriers.is_clear(here, predicted));
                    if if is_short_sighted || is_buried { is_near } else { age >= LOST_AFTER } {
                        self.lose(sheep);
                        continue;
                    }
                    predicted
                }
                (None, None) => continue,
            };
            (field.sheep[sheep], field.next_sheep[sheep]) = (now, now);
            field.earlier_sheep[sheep] = if was_in_sight { before } else { now };
        }
    }

    fn lose(&mut self, sheep: usize) {
        if let Some(map) = &mut self.map {
            map.suspect(self.field.sheep[sheep], self.field.uncertainty(sheep));
        }
        self.field.knowledge.tracks[sheep] = Track::default();
        self.field
            .knowledge
            .habits
            .get_mut(sheep)
            .into_iter()
            .for_each(|it| *it = Habit::default());
        self.put(sheep, out_of_mind(&self.field, sheep));
    }

    fn put(&mut self, sheep: usize, at: Point) {
        let Field { earlier_sheep, sheep: now, next_sheep, .. } = &mut self.field;
        (earlier_sheep[sheep], now[sheep], next_sheep[sheep]) = (at, at, at);
    }

    fn plan_search(&mut self) {
        let Some(map) = &mut self.map else { return };
        let (field, count) = (&self.field, self.field.sheep.len());
        let place = map.update(
            field.dogs[self.dog],
            field.tick,
            (0..count).any(|sheep| field.is_missing(sheep)),
        );
        self.set_place(place);
    }

    fn set_place(&mut self, place: Option<SearchPlace>) {
        let (field, count) = (&self.field, self.field.sheep.len());
        let missing = (0..count).find(|&sheep| field.is_missing(sheep));
        let is_stray = |sheep| field.is_stray(sheep, field.next_sheep[sheep]);
        let is_idle = !(0..count).any(|sheep| !field.is_missing(sheep) && is_stray(sheep));
        let stand_in = place.filter(|_| is_idle).map(|place| place.at);
        self.field.knowledge.place = place;
        if let Some(sheep) = self.stand_in.take().filter(|&sheep| self.field.is_missing(sheep)) {
            self.put(sheep, out_of_mind(&self.field, sheep));
        }
        if let Some((sheep, at)) = missing.zip(stand_in) {
            self.put(sheep, at);
            self.stand_in = missing;
        }
    }

    pub(super) fn take_search_progress(&mut self) -> f64 {
        self.map.as_mut().map_or(0.0, |map| std::mem::take(&mut map.progress))
    }

    pub(super) fn save(&self) -> SavedBelief {
        let Field { dogs, crew, earlier_sheep, sheep, next_sheep, knowledge, states, .. } =
            self.field.clone();
        let sheep = [earlier_sheep, sheep, next_sheep];
        SavedBelief { dogs, status: crew.status, sheep, knowledge, map: self.map.clone(), states }
    }

    pub(super) fn restored(game: &Field, dog: usize, saved: SavedBelief) -> Result<Self> {
        let SavedBelief { dogs, status, sheep, knowledge, map, states } = saved;
        let Self { mut field, nearby, .. } = Self::new(game, dog);
        let mut counts = sheep.iter().map(Vec::len).chain([knowledge.tracks.len()]);
        ensure!(
            [dogs.len(), status.len()] == [game.dogs.len(); 2]
                && counts.all(|it| it == game.sheep.len())
                && (knowledge.habits.len(), states.len())
                    == (field.knowledge.habits.len(), field.states.len()),
            "a saved belief is of another game"
        );
        (field.dogs, field.crew.status, field.knowledge, field.states) =
            (dogs, status, knowledge, states);
        [field.earlier_sheep, field.sheep, field.next_sheep] = sheep;
        let stand_in = (0..game.sheep.len()).find(|&sheep| field.is_missing(sheep));
        Ok(Self { field, dog, has_looked: true, map, stand_in, nearby })
    }
}

fn search_map(game: &Field, dog: usize) -> Option<SearchMap> {
    let area = game.instance.search_area(game.body(dog), &game.instance, game.world.max_ticks())?;
    Some(SearchMap::new(&area, [dog, game.dogs.len()], game.sheep.len(), game.task != Task::Basic))
}

/// Where a missing sheep is put: somewhere that needs no herding.
fn out_of_mind(field: &Field, sheep: usize) -> Point {
    match field.task.must_cross(sheep) {
        true => field.geometry().goal.centre,
        false => field.instance.rules.sheep.start.shape().centre(),
    }
}
