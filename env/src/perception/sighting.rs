//! What one dog sees on one tick. Beliefs are built from this alone, so nothing hidden reaches a dog.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::geometry::shape::Shape;
use crate::minds::message::Message;
use crate::seed::{Generator, Purpose, generator};
use crate::world::search::BURIED_SEEN;

/// What one dog sees on one tick.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sighting {
    /// By dog: where it seems to be, unless it is out of sight.
    pub dogs: Vec<Option<Point>>,
    /// The same by sheep. If sightings are anonymous, [`of`](Self::of) lists only those in sight, in any order.
    pub sheep: Vec<Option<Point>>,
    /// In such a list, how many at the front are of sheep to move.
    pub(super) to_move: usize,
    /// The walkers in sight, each with their radius.
    pub avoid: Vec<(Point, f64)>,
    /// The game's [stage](Field::stage), of which every dog is told.
    pub stage: usize,
    /// By dog, if any has wheels: its [heading](Field::heading), unless it is out of sight.
    pub headings: Vec<Option<f64>>,
    /// The numbers of the dogs in sight that have broken down.
    pub stopped: Vec<usize>,
    /// The numbers of the sheep that are close enough to be seen to be buried.
    pub buried: Vec<usize>,
    /// Of the last tick: cries within its hearing, reports to it, and its own request. It sees any sheep that it hears cry.
    pub heard: Vec<Message>,
}

impl Sighting {
    /// What dog number `dog` sees of `field`. It depends on the game's seed and tick, and on nothing out of sight.
    pub fn of(field: &Field, dog: usize) -> Self {
        let mut sighting = Self::default();
        sighting.sense(field, dog);
        sighting
    }

    pub(super) fn sense(&mut self, field: &Field, dog: usize) {
        let (body, here) = (field.body(dog), field.dogs[dog]);
        let seed = field.noise_seed.unwrap_or(field.seed);
        let mut random = generator(seed, Purpose::Sensing, &[field.tick.into(), dog as u64]);
        let is_within = |reach: f64, at: Point| (at - here).dot(at - here) <= reach * reach;
        let obstacles = &field.instance.barriers.obstacles;
        let is_hidden =
            |at: Point| body.occluded && obstacles.iter().any(|it| it.entry(here, at).is_some());
        let mut look = |at: Point, reach: f64| {
            let is_seen = is_within(reach, at)
                && !is_hidden(at)
                && !(body.misses > 0.0 && random.random_bool(body.misses));
            is_seen.then(|| match body.noise {
                0.0 => at,
                noise => {
                    at + Point::new(random.sample(StandardNormal), random.sample(StandardNormal))
                        * noise
                }
            })
        };
        self.dogs.clear();
        self.dogs.extend(field.dogs.iter().map(|&at| look(at, body.sight)));
        self.dogs[dog] = Some(here);
        self.headings.clear();
        self.headings.extend(
            (0..field.crew.motions.len()).map(|mate| self.dogs[mate].and(field.heading(mate))),
        );
        self.sheep.clear();
        self.buried.clear();
        let close = body.sight.min(BURIED_SEEN * field.instance.rules.minds.reach);
        for (sheep, &at) in field.sheep.iter().enumerate() {
            let is_buried = field.minds.is_some() && field.is_buried(sheep);
            self.sheep.push(look(at, if is_buried { close } else { body.sight }));
            self.buried.extend((is_buried && self.sheep[sheep].is_some()).then_some(sheep));
        }
        self.heard.clear();
        for &message in field.messages() {
            let ((sender, receiver), own_id) = (message.parties(), dog as u32 + 1);
            let crier =
                field.sheep_with_id(sender).filter(|_| matches!(message, Message::Cry { .. }));
            let crier = crier.filter(|&sheep| is_within(body.hearing, field.sheep[sheep]));
            if let Some(sheep) = crier.filter(|&sheep| self.sheep[sheep].is_none()) {
                self.sheep[sheep] = look(field.sheep[sheep], body.hearing);
            }
            if crier.is_some() || sender == own_id || receiver == Some(own_id) {
                self.heard.push(message);
            }
        }
        self.stopped.clear();
        let seen = (0..self.dogs.len()).filter(|&mate| self.dogs[mate].is_some());
        self.stopped.extend(seen.filter(|&mate| field.has_stopped(mate)));
        self.avoid.clear();
        self.avoid.extend(field.walkers().filter(|it| is_within(body.sight + it.1, it.0)));
        self.stage = field.stage;
        if body.anonymous || body.ghosts > 0.0 {
            self.confuse(field, dog, &mut random);
        }
    }

    /// Adds ghosts, each under some sheep's number unless sightings have none.
    fn confuse(&mut self, field: &Field, dog: usize, random: &mut Generator) {
        let (body, here, [low, high]) = (field.body(dog), field.dogs[dog], field.geometry().bounds);
        let reach = Point::new(body.sight, body.sight);
        let view =
            Shape::around([(here - reach).max(low).min(here), (here + reach).min(high).max(here)]);
        let mut rows = Vec::from_iter(
            self.sheep.iter().enumerate().filter_map(|(sheep, at)| Some((sheep, (*at)?))),
        );
        for _ in 0..(body.ghosts + random.random::<f64>()) as usize {
            let (sheep, at) = (random.random_range(0..self.sheep.len()), view.sample(random));
            rows.push((sheep, here + (at - here).cut(body.sight)));
        }
        if !body.anonymous {
            return rows.into_iter().for_each(|(sheep, at)| self.sheep[sheep] = Some(at));
        }
        rows.shuffle(random);
        rows.sort_by_key(|it| !field.task.must_cross(it.0));
        self.to_move = rows.partition_point(|it| field.task.must_cross(it.0));
        self.sheep = rows.into_iter().map(|it| Some(it.1)).collect();
    }
}
