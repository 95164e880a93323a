//! Some dogs' side of the gym: from what they perceive to rows, and from actions to moves.

use std::borrow::Cow;

use anyhow::Result;
use sheepdog_runtime::briefing::Setup;
use sheepdog_runtime::features;
use sheepdog_runtime::pack::Pack;

use super::action::{Action, MAX_CANDIDATES};
use super::released::viewpoint::Viewpoint;
use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::minds::message::Place;
use crate::observation::{Candidate, Observation, V5, View};
use crate::perception::Seen;
use crate::perception::belief::Belief;
use crate::survey::frame::Frame;
use crate::survey::scene::{Scale, Scene};
use crate::world::configuration::Task;

impl Field {
    /// What its dogs are told, if their network has that `scale`.
    pub fn setup(&self, mut scale: Scale) -> Setup {
        scale.is_briefed = true;
        Setup {
            briefing: self.briefing().clone(),
            kinds: (0..self.dogs.len()).map(|dog| self.crew.kind(dog)).collect(),
            black: if let Task::Advanced { black } = self.task { Some(black) } else { None },
            unit: scale.unit_in(&self.instance),
            repeat: scale.repeat(self),
        }
    }

    /// The dogs of these `numbers`, before their first look.
    pub fn pack(&self, scale: Scale, numbers: impl Iterator<Item = usize>) -> Pack {
        Pack::new(self.setup(scale), numbers, self.instance.dogs_see_all())
    }

    /// The sheep that a dog of `pack` asks to go somewhere, and the place.
    pub fn request_of(&self, pack: &Pack, index: usize) -> Option<(usize, Place)> {
        pack.dogs[index]
            .request
            .map(|sheep| (sheep, self.next_stop_from(sheep, pack.tracker(index).sheep[sheep])))
    }
}

/// Its methods name a dog by its index among those that it plays.
#[derive(Clone)]
pub struct Dogs(pub(super) Side);

#[derive(Clone)]
pub(super) enum Side {
    Briefed(Box<Pack>),
    Released(Vec<Viewpoint>),
}

impl Dogs {
    /// The dogs of these `numbers` in `game`, before their first look. `scale` must be [that of their observation](Scale::for_observation).
    pub fn new(game: &Field, scale: Scale, numbers: impl Iterator<Item = usize>) -> Self {
        Self(match scale.is_briefed {
            true => Side::Briefed(Box::new(game.pack(scale, numbers))),
            false => Side::Released(numbers.map(Viewpoint::new).collect()),
        })
    }

    /// Starts on a new `game`.
    pub(super) fn restart(&mut self, game: &Field, scale: Scale) {
        match &mut self.0 {
            Side::Briefed(pack) => **pack = game.pack(scale, 0..game.dogs().len()),
            Side::Released(all) => all.iter_mut().for_each(|it| *it = Viewpoint::new(it.dog)),
        }
    }

    /// Takes in one tick.
    pub fn see(&mut self, seen: Seen<'_>) {
        if let Side::Briefed(pack) = &mut self.0 {
            pack.brief(seen.game.briefing());
            pack.see(|dog, percept| seen.perceive(dog, percept));
        }
    }

    /// The field as a dog has it.
    pub fn field<'a>(&self, index: usize, seen: Seen<'a>) -> Cow<'a, Field> {
        match &self.0 {
            _ if seen.is_shared() => seen.game.perceived(),
            Side::Briefed(pack) => Cow::Owned(Belief::of_picture(seen.game, pack.tracker(index))),
            Side::Released(all) => Cow::Borrowed(seen.by(all[index].dog)),
        }
    }

    /// Writes a dog's features and slots over an earlier `row`, or one of zeros. Gives the work that it sees left, and how many sheep it misses.
    ///
    /// The dogs take their turns in order. If they see the same, `scene` must be the survey that the observation needs.
    pub fn observe(
        &mut self,
        index: usize,
        seen: Seen<'_>,
        scene: &mut Scene,
        observation: &dyn Observation,
        row: &mut [f32],
    ) -> (f32, usize) {
        let with_minds = observation.extras().requests;
        let [of_dog, of_sheep] = features::sizes(with_minds);
        let width = of_dog + MAX_CANDIDATES * (1 + of_sheep);
        match &mut self.0 {
            Side::Briefed(pack) if observation.name() == V5 => {
                let filled = pack.observe(index, &mut scene.seen, with_minds, row);
                let spare = row[of_dog..width].chunks_exact_mut(1 + of_sheep).skip(filled);
                spare.filter(|slot| slot[0] != 0.0).for_each(|slot| slot.fill(0.0));
            }
            Side::Briefed(pack) => {
                let mut own = vec![0.0; width];
                pack.observe(index, &mut scene.seen, with_minds, &mut own);
                pack.dogs[index].candidates.truncate(observation.most_candidates().max(1));
                let (dog, candidates) = (pack.dogs[index].number, candidates_of(pack, index));
                let field = &*self.field(index, seen);
                if !seen.is_shared() {
                    scene.survey_parts(field, observation.needs());
                }
                View {
                    field,
                    scene,
                    dog,
                    candidates: &candidates,
                    found: &Default::default(),
                    row: &own,
                }
                .describe(observation, row);
            }
            Side::Released(all) => {
                let field = seen.by(all[index].dog);
                if !seen.is_shared() {
                    scene.survey_parts(field, observation.needs());
                }
                all[index].observe(field, scene, observation, row);
                return (all[index].work(field, scene), scene.missing());
            }
        }
        (scene.seen.work(), scene.seen.missing)
    }

    /// Takes on a valid `action` for what a dog last observed, and gives its move.
    pub(super) fn carry_out(&mut self, index: usize, seen: Seen<'_>, action: Action) -> Point {
        match &mut self.0 {
            Side::Briefed(pack) => {
                pack.act(index, action);
                pack.next_position(index)
            }
            Side::Released(all) => {
                let field = seen.by(all[index].dog);
                all[index].carry_out(field, action)
            }
        }
    }

    /// The same for any action of a dog with that `observation`.
    pub fn act(
        &mut self,
        index: usize,
        seen: Seen<'_>,
        observation: &dyn Observation,
        action: Action,
    ) -> Result<Point> {
        action.check(observation.extras().requests).map(|()| self.carry_out(index, seen, action))
    }

    /// A dog's move on a later tick of the same step.
    pub fn carry_on(&self, index: usize, seen: Seen<'_>) -> Point {
        match &self.0 {
            Side::Briefed(pack) => pack.next_position(index),
            Side::Released(all) => all[index].carry_on(seen.by(all[index].dog)),
        }
    }

    /// The number of the sheep that a dog last picked.
    pub fn picked(&self, index: usize) -> Option<usize> {
        match &self.0 {
            Side::Briefed(pack) => pack.dogs[index].picked,
            Side::Released(all) => all[index].previous,
        }
    }

    /// The sheep that its last action asks to go somewhere, and the place.
    pub fn request(&self, index: usize, game: &Field) -> Option<(usize, Place)> {
        match &self.0 {
            Side::Briefed(pack) => game.request_of(pack, index),
            Side::Released(all) => all[index].request(),
        }
    }

    /// Whether it has nothing to pick, and so stands clear whatever its action.
    pub(super) fn is_idle(&self, index: usize, seen: Seen<'_>) -> bool {
        match &self.0 {
            Side::Briefed(pack) => pack.dogs[index].candidates.is_empty(),
            Side::Released(all) => all[index].is_idle(seen.by(all[index].dog)),
        }
    }

    /// The point a unit behind its nearest stray, when it last looked.
    pub(super) fn behind_nearest(&self, index: usize) -> Option<Point> {
        match &self.0 {
            Side::Briefed(pack) => {
                let nearest =
                    pack.dogs[index].candidates.first().filter(|it| it.sheep.is_some())?;
                Some(nearest.known.at - nearest.forward * pack.setup.unit)
            }
            Side::Released(all) => all[index].behind_nearest(),
        }
    }

    /// The spot whose first move comes closest to `position`, beside `sheep` if that is offered. It has a request if it is beside `asks`.
    pub fn closest_spot(
        &self,
        index: usize,
        seen: Seen<'_>,
        position: Point,
        [sheep, asks]: [Option<usize>; 2],
    ) -> Action {
        let offered = match &self.0 {
            Side::Briefed(pack) => pack.dogs[index].candidates.iter().map(|it| it.sheep).collect(),
            Side::Released(all) => all[index].offered(),
        };
        let only = offered.iter().position(|it| it.is_some() && *it == sheep);
        let (mut trial, mut best, distances) =
            (self.clone(), (f64::INFINITY, [0; 3]), Action::DISTANCES.len());
        for candidate in only.map_or(0..offered.len(), |slot| slot..slot + 1) {
            for spot in 0..Action::ANGLES.len() * distances {
                let choices = [candidate, spot / distances, spot % distances].map(|it| it as u8);
                let miss = trial.carry_out(index, seen, Action::spot(choices)).distance(position);
                best = if miss < best.0 { (miss, choices) } else { best };
            }
        }
        let [candidate, angle, distance] = best.1;
        Action::Spot {
            candidate,
            angle,
            distance,
            request: asks.is_some() && offered.get(usize::from(candidate)) == Some(&asks),
        }
    }
}

/// A dog's candidates, as an observation of a user's own sees them. There is at least one.
fn candidates_of(pack: &Pack, index: usize) -> Vec<Candidate> {
    let (dog, unit) = (&pack.dogs[index], pack.setup.unit);
    let here = pack.tracker(index).dogs[dog.number];
    let all = dog.candidates.iter().map(|it| (it.sheep.unwrap_or(0), it.known.at, it.forward));
    let all = all.chain(dog.candidates.is_empty().then_some((0, here, Point::new(1.0, 0.0))));
    all.enumerate()
        .map(|(slot, (sheep, at, forward))| {
            Candidate::briefed(slot, sheep, Frame::towards(at, forward, here, unit))
        })
        .collect()
}
