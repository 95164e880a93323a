//! The minds of one game's sheep: their hidden state, burial, and what is said.
//!
//! A sheep's own step is added to its model's, so fear and crowding still act. Like noise, it is decided
//! only when the tick is played.

use anyhow::{Context, Result, ensure};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use serde::{Deserialize, Serialize};

use super::field::Field;
use crate::geometry::point::Point;
use crate::minds::engine::{Found, Move, Run, Sheep};
use crate::minds::message::{Message, Place};
use crate::minds::script::Script;
use crate::seed::{Purpose, generator};

/// What a dog did that moved no sheep by fear. Lengths are in [units](Field::unit).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Deeds {
    /// How far it closed in on its [place to search](Field::place_to_search).
    pub searched: f64,
    /// How many sheep it dug out, parts included.
    pub dug: f64,
    /// How far towards the goal sheep walked at its request.
    pub led: f64,
    /// How far it closed in on the point a unit behind the nearest stray.
    #[serde(skip)]
    pub approached: f64,
    /// How far it set out to travel.
    #[serde(skip)]
    pub travelled: f64,
}

/// A guided sheep is sent this part of its sight ahead, so that it still sees the place after a step back.
const GUIDING: f64 = 0.9;

/// The sheep's hidden state in one game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Minds {
    sheep: Vec<Mind>,
    /// On the last tick.
    said: Vec<Message>,
    /// For this tick.
    requests: Vec<Message>,
    /// By dog, since they were last taken.
    pub(crate) deeds: Vec<Deeds>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Mind {
    temperament: Option<usize>,
    runs: Vec<Run>,
    knows_way: bool,
    /// The ticks for which a dog has yet to stand beside it.
    digging_left: u32,
    /// The state that made its last move.
    moved_by: Option<usize>,
    #[serde(skip)]
    request: Option<Found>,
}

impl Minds {
    pub fn check(&self, field: &Field) -> Result<()> {
        let Script { states, temperaments } = &field.instance.minds.script;
        let fits = |mind: &Mind| {
            mind.runs
                .iter()
                .map(|run| run.state)
                .chain(mind.moved_by)
                .all(|state| state < states.len())
                && mind.temperament.is_none_or(|it| it < temperaments.len())
        };
        let counts = (self.sheep.len(), self.deeds.len());
        ensure!(
            counts == (field.sheep.len(), field.dogs.len()) && self.sheep.iter().all(fits),
            "the sheep's minds are of another game"
        );
        Ok(())
    }
}

impl Field {
    /// Draws the minds of a game that is about to begin, if its world has any.
    pub(crate) fn wake(&mut self) {
        self.minds = self.instance.has_minds.then(|| {
            let (rules, temperaments) =
                (&self.instance.rules, &self.instance.minds.script.temperaments);
            let random = &mut generator(self.seed, Purpose::Minds, &[]);
            let mind = |_| {
                let knows_way = random.random_bool(rules.minds.knows_way);
                let mut left =
                    random.random::<f64>() * temperaments.iter().map(|it| it.share).sum::<f64>();
                let temperament = temperaments.iter().position(|it| {
                    left -= it.share;
                    left <= 0.0
                });
                let starts = temperament.iter().flat_map(|&it| &temperaments[it].starts);
                let runs = starts.copied().map(Run::new).collect();
                Mind {
                    temperament,
                    runs,
                    knows_way,
                    digging_left: 0,
                    moved_by: None,
                    request: None,
                }
            };
            let mut sheep: Vec<_> = (0..self.sheep.len()).map(mind).collect();
            let mut order: Vec<_> =
                (0..sheep.len()).filter(|&it| self.is_stray(it, self.sheep[it])).collect();
            order.shuffle(random);
            order.sort_by_key(|&it| {
                !rules.field.buildings.iter().any(|building| building.contains(self.sheep[it]))
            });
            for &buried in
                order.iter().take((rules.minds.buried * sheep.len() as f64).round() as usize)
            {
                sheep[buried].digging_left = rules.minds.digging.round().max(1.0) as u32;
            }
            Box::new(Minds {
                sheep,
                deeds: vec![Deeds::default(); self.dogs.len()],
                ..Minds::default()
            })
        });
    }

    /// Moves some of the sheep that were just scattered into buildings.
    pub(crate) fn house(&mut self, random: &mut impl rand::Rng) {
        let (rules, pastures) = (&self.instance.rules, self.instance.pastures_of(&self.dogs));
        for at in self.sheep.iter_mut().filter(|_| rules.minds.housed > 0.0) {
            let building = rules
                .field
                .buildings
                .choose(random)
                .filter(|_| random.random_bool(rules.minds.housed));
            *at = self
                .instance
                .first_in(pastures.clone(), building.map(|it| it.sample(random)))
                .unwrap_or(*at);
        }
    }

    /// Adds each sheep's own step to the one in `next_sheep`, and lets dogs dig.
    pub(crate) fn think(&mut self) {
        let Some(mut minds) = self.minds.take() else { return };
        let Minds { sheep: all, said, requests, deeds } = &mut *minds;
        let (instance, rules) = (&*self.instance, &self.instance.rules.minds);
        let crier = |message: &Message| {
            matches!(message, Message::Cry { .. }).then(|| self.position_of(message.parties().0))?
        };
        let cries: Vec<_> = said.iter().filter_map(crier).collect();
        said.clear();
        said.append(requests);
        for &message in said.iter() {
            let Message::Request { sender, receiver, destination } = message else { continue };
            let dog = (sender as usize).wrapping_sub(1);
            if let Some(sheep) = self
                .sheep_with_id(receiver)
                .filter(|&sheep| dog < self.dogs.len() && self.is_in_earshot(dog, sheep))
            {
                all[sheep].request = instance
                    .minds
                    .locate(destination)
                    .map(|found| Found { dog: Some(dog), ..found });
            }
        }
        let diggers: Vec<_> = self.dogs_at_work().collect();
        for (number, mind) in all.iter_mut().enumerate() {
            let (at, is_buried) = (self.sheep[number], mind.digging_left > 0);
            let mut sheep = Sheep {
                setting: &instance.minds,
                geometry: &instance.geometry,
                tick: self.tick,
                dogs: &self.dogs,
                cries: &cries,
                id: self.id_of_sheep(number),
                at,
                last_step: at - self.earlier_sheep[number],
                is_buried,
                knows_way: mind.knows_way,
                request: mind.request.take(),
                said,
                random: &mut self.random,
            };
            let own = sheep.think(&mut mind.runs).filter(|_| !is_buried);
            mind.moved_by = own.as_ref().map(|it| it.state);
            if is_buried {
                self.next_sheep[number] = Point::ZERO;
                if let Some(&dog) =
                    diggers.iter().find(|&&dog| self.dogs[dog].distance(at) <= rules.reach)
                {
                    mind.digging_left -= 1;
                    deeds[dog].dug += 1.0 / rules.digging.round().max(1.0);
                }
            } else if let Some(Move { step, led_by, .. }) = own {
                self.next_sheep[number] += step;
                if let Some(dog) = led_by.filter(|_| self.is_stray(number, at)) {
                    deeds[dog].led += step.dot(self.leg(number, at).direction(at));
                }
            }
        }
        self.minds = Some(minds);
    }

    /// Has dog number `dog` ask sheep number `sheep` to go to `destination`, on this tick.
    ///
    /// Only a sheep within earshot hears it, and a dog's later request replaces its earlier one.
    /// Fails if there is no such dog, sheep or place.
    pub fn ask(&mut self, dog: usize, sheep: usize, destination: Place) -> Result<()> {
        ensure!(
            dog < self.dogs.len() && sheep < self.sheep.len(),
            "the game has no such dog or sheep"
        );
        self.instance
            .minds
            .locate(destination)
            .with_context(|| format!("the world has no {destination}"))?;
        let (sender, receiver, can_speak) =
            (dog as u32 + 1, self.id_of_sheep(sheep), self.is_at_work(dog));
        if let Some(minds) = self.minds.as_mut().filter(|_| can_speak) {
            minds.requests.retain(|request| request.parties().0 != sender);
            minds.requests.push(Message::Request { sender, receiver, destination });
        }
        Ok(())
    }

    /// Whether sheep number `sheep` would hear a request of dog number `dog`.
    pub fn is_in_earshot(&self, dog: usize, sheep: usize) -> bool {
        let reach = self.instance.rules.minds.hearing.min(self.body(dog).voice);
        self.instance.has_minds && self.dogs[dog].distance(self.sheep[sheep]) < reach
    }

    /// The farthest place on its way to the goal that sheep number `sheep` can see.
    pub fn next_stop(&self, sheep: usize) -> Place {
        self.next_stop_from(sheep, self.sheep[sheep])
    }

    /// The same, if it were `at` that position.
    pub(crate) fn next_stop_from(&self, sheep: usize, at: Point) -> Place {
        let reach = GUIDING * self.instance.rules.minds.sight;
        if self
            .instance
            .minds
            .locate(Place::Refuge(1))
            .is_some_and(|refuge| refuge.shape.is_within(reach, at))
        {
            return Place::Refuge(1);
        }
        let (way, barriers) = (self.leg(sheep, at).direction(at), &self.geometry().barriers);
        let ahead = [1.0, 0.5, 0.25].map(|part| at + way * (part * reach));
        Place::Point(ahead.into_iter().find(|&to| barriers.is_clear(at, to)).unwrap_or(ahead[2]))
    }

    /// All that was said on the last tick. A dog's belief holds none of it.
    pub fn messages(&self) -> &[Message] {
        self.minds.as_ref().map_or(&[], |minds| &minds.said)
    }

    /// Whether sheep number `sheep` is buried or, in a dog's belief, was when last noticed.
    #[inline]
    pub fn is_buried(&self, sheep: usize) -> bool {
        match &self.minds {
            Some(minds) => minds.sheep[sheep].digging_left > 0,
            None => self.habit(sheep).is_buried,
        }
    }

    /// The name of its temperament. No dog is told that.
    pub fn temperament(&self, sheep: usize) -> Option<&str> {
        Some(
            &self.instance.minds.script.temperaments
                [self.minds.as_ref()?.sheep[sheep].temperament?]
                .name,
        )
    }

    /// The scenario and state that made its last move, like `refuge: seeking`. No dog is told that.
    pub fn activity(&self, sheep: usize) -> Option<&str> {
        Some(&self.instance.minds.script.states[self.minds.as_ref()?.sheep[sheep].moved_by?].name)
    }

    /// The id by which messages name sheep number `sheep`.
    pub fn id_of_sheep(&self, sheep: usize) -> u32 {
        (self.dogs.len() + 1 + sheep) as u32
    }

    /// The number of the sheep that messages name by `id`.
    pub fn sheep_with_id(&self, id: u32) -> Option<usize> {
        (id as usize).checked_sub(self.dogs.len() + 1).filter(|&sheep| sheep < self.sheep.len())
    }

    pub(crate) fn position_of(&self, id: u32) -> Option<Point> {
        self.sheep_with_id(id).map(|sheep| self.sheep[sheep])
    }
}
