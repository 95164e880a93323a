//! One dog's side of the gym: from a field to a row, and from an action to a move.

use anyhow::{Result, ensure};

use super::action::Action;
use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::minds::message::Place;
use crate::observation::{Found, Observation, RowShape, View};
use crate::survey::candidates::{Candidate, Candidates, Extras, choose};
use crate::survey::scene::Scene;

/// What one dog remembers, and the sheep that it was last offered.
///
/// Training and play both go through this, so a dog plays exactly as it trained.
#[derive(Clone, Debug)]
pub struct Viewpoint {
    dog: usize,
    /// The sheep that it picked on the step before.
    pub(super) previous: Option<usize>,
    candidates: Candidates,
    /// The ticks of the step that it last looked at.
    repeat: u32,
    plan: Plan,
    extras: Extras,
    request: Option<(usize, Place)>,
}

/// What an action means on each tick of its step.
#[derive(Clone, Copy, Debug)]
enum Plan {
    Wait,
    /// Keep running at this offset from the sheep, wherever that goes.
    Follow {
        sheep: usize,
        offset: Point,
    },
    Step(Point),
    /// Run to wherever the place to search is.
    Search,
    /// There was no stray to pick.
    StandClear,
}

impl Viewpoint {
    /// For dog number `dog` (from 0), at the start of a game.
    pub fn new(dog: usize) -> Self {
        Self {
            dog,
            previous: None,
            candidates: Candidates::new(),
            repeat: 1,
            plan: Plan::Wait,
            extras: Extras::default(),
            request: None,
        }
    }

    /// The number of the sheep that it last picked.
    pub fn picked(&self) -> Option<usize> {
        self.previous
    }

    /// The sheep that its last action asks to go somewhere, and the place.
    pub fn request(&self) -> Option<(usize, Place)> {
        self.request
    }

    /// Finds the dog's candidates in `field`, of which `scene` must be the survey.
    pub fn look(&mut self, field: &Field, scene: &Scene) -> &[Candidate] {
        self.find_candidates(field, scene, Extras::default());
        &self.candidates
    }

    fn find_candidates(&mut self, field: &Field, scene: &Scene, extras: Extras) {
        (self.repeat, self.extras) = (scene.repeat(field), extras);
        choose(field, scene, self.dog, self.previous, extras, &mut self.candidates);
    }

    /// Looks, and writes the dog's features and slots into `row`, as [`RowShape`] lays them out.
    pub fn observe(
        &mut self,
        field: &Field,
        scene: &Scene,
        observation: &dyn Observation,
        row: &mut [f32],
    ) {
        let (dog, shape) = (self.dog, RowShape::new(observation, false));
        self.find_candidates(field, scene, observation.extras());
        self.candidates.truncate(observation.most_candidates().max(1));
        let view =
            View { field, scene, dog, candidates: &self.candidates, found: &Found::default() };
        let (features, slots) = row[..shape.width()].split_at_mut(shape.dog);
        observation.describe_dog(view, features);
        let (filled, empty) = slots.split_at_mut(view.candidates.len() * shape.slot);
        for (candidate, slot) in view.candidates.iter().zip(filled.chunks_exact_mut(shape.slot)) {
            slot[0] = 1.0;
            observation.describe_sheep(view, candidate, &mut slot[1..]);
        }
        empty.fill(0.0);
    }

    /// The legal move that `action` means in the field last looked at.
    pub fn act(&mut self, field: &Field, action: Action) -> Result<Point> {
        action.check(self.extras.requests)?;
        ensure!(!self.candidates.is_empty(), "a dog must look before it acts");
        Ok(self.carry_out(field, action))
    }

    /// The spot whose first move comes closest to `position`, beside `sheep` if that is among the candidates.
    pub fn closest_spot(
        &self,
        field: &Field,
        position: Point,
        sheep: Option<usize>,
        asks: Option<usize>,
    ) -> Action {
        let is_meant = |it: &Candidate| !it.is_place && Some(it.sheep) == sheep;
        let only = self.candidates.iter().position(is_meant);
        let (mut trial, mut best) = (self.clone(), (f64::INFINITY, [0; 3]));
        for candidate in only.map_or(0..self.candidates.len(), |slot| slot..slot + 1) {
            for spot in 0..Action::ANGLES.len() * Action::DISTANCES.len() {
                let indices =
                    [candidate, spot / Action::DISTANCES.len(), spot % Action::DISTANCES.len()];
                let choices = indices.map(|index| index as u8);
                let miss = trial.carry_out(field, Action::spot(choices)).distance(position);
                if miss < best.0 {
                    best = (miss, choices);
                }
            }
        }
        let [candidate, angle, distance] = best.1;
        let request = self.extras.requests
            && self.candidates.get(usize::from(candidate)).map(|it| it.sheep) == asks;
        Action::Spot { candidate, angle, distance, request }
    }

    /// The legal move on a later tick of the same step, in a world with an action repeat.
    pub fn carry_on(&self, field: &Field) -> Point {
        let is_plain = self.extras.plain;
        match self.plan {
            Plan::StandClear => field.stand_clear(self.dog),
            _ if field.needs_no_herding() => field.stand_clear(self.dog),
            Plan::Wait => field.dogs()[self.dog],
            Plan::Search => field
                .run_towards(self.dog, field.place_to_search().unwrap_or(field.dogs()[self.dog])),
            Plan::Follow { sheep, .. } if field.is_missing(sheep) => field.dogs()[self.dog],
            Plan::Follow { sheep, offset } if is_plain => {
                let (sheep, _) = field.pushed(sheep);
                field.pilot(self.dog).run_to_spot(sheep, sheep + offset)
            }
            Plan::Step(step) if is_plain => field.pilot(self.dog).step(step),
            Plan::Follow { sheep, offset } => {
                let sheep = field.next_sheep()[sheep];
                field.run_to_spot(self.dog, sheep, sheep + offset)
            }
            Plan::Step(step) => field.run_along(self.dog, step),
        }
    }

    /// Whether it has no stray to pick, and so stands clear whatever its action.
    pub(super) fn is_idle(&self, field: &Field) -> bool {
        let has_none = self.candidates.first().is_some_and(|it| it.stray.is_none() && !it.is_place);
        has_none
            && (self.extras.plain || field.instance().is_physical() || field.needs_no_herding())
    }

    /// The point a unit behind the nearest stray, when it last looked.
    pub(super) fn behind_nearest(&self) -> Option<Point> {
        let Candidate { frame, .. } = self.candidates.first().filter(|it| it.stray.is_some())?;
        Some(frame.origin - frame.forward * frame.unit)
    }

    pub(super) fn carry_out(&mut self, field: &Field, action: Action) -> Point {
        self.request = None;
        let slot = action.choices().map_or(0, |[slot, ..]| usize::from(slot));
        let Candidate { sheep, frame, is_place, .. } =
            *self.candidates.get(slot).unwrap_or(&self.candidates[0]);
        self.plan = match action {
            _ if self.is_idle(field) => Plan::StandClear,
            Action::Velocity { angle, speed, .. } => {
                self.previous = Some(sheep).filter(|_| !is_place);
                let ahead = (frame.origin - field.dogs()[self.dog]).direction();
                let (sin, cos) = Action::ANGLES[usize::from(angle)].to_radians().sin_cos();
                let aside = ahead.perpendicular() * -frame.forward.cross(frame.sideways);
                Plan::Step(
                    (ahead * cos + aside * sin)
                        * (Action::SPEEDS[usize::from(speed)] * field.speed(self.dog)),
                )
            }
            Action::Spot { angle, distance, request, .. } => {
                let bulk = field.instance().bulk(field.body(self.dog));
                self.previous = Some(sheep).filter(|_| !is_place);
                let (sin, cos) = Action::ANGLES[usize::from(angle)].to_radians().sin_cos();
                let behind = frame.sideways * sin - frame.forward * cos;
                let unit = frame.unit * field.fierceness(self.dog);
                self.request = (request && !is_place).then(|| (sheep, field.next_stop(sheep)));
                let distances = Action::distances(if self.extras.plain { bulk } else { 0.0 });
                match distances[usize::from(distance)] {
                    _ if is_place => Plan::Search,
                    Some(units) => Plan::Follow { sheep, offset: behind * (units * unit) },
                    None => Plan::Wait,
                }
            }
            Action::Move { dx, dy } => {
                Plan::Step(Point::new(dx.into(), dy.into()) * frame.unit / f64::from(self.repeat))
            }
        };
        self.carry_on(field)
    }
}
