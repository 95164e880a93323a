//! One dog's side of the gym: from a field to a row, and from an action to a move.

use anyhow::{Result, ensure};

use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::gym::action::Action;
use crate::minds::message::Place;
use crate::observation::released::Found;
use crate::observation::{Observation, View};
use crate::survey::released::candidates::{Candidate, Candidates, Extras, choose};
use crate::survey::scene::Scene;

/// What one dog remembers, and the sheep that it was last offered.
#[derive(Clone, Debug)]
pub struct Viewpoint {
    pub(crate) dog: usize,
    /// The sheep that it picked on the step before.
    pub(crate) previous: Option<usize>,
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

    /// Looks, and writes the dog's features and slots into `row`, as [`RowShape`](crate::RowShape) lays them out.
    pub fn observe(
        &mut self,
        field: &Field,
        scene: &Scene,
        observation: &dyn Observation,
        row: &mut [f32],
    ) {
        let dog = self.dog;
        self.find_candidates(field, scene, observation.extras());
        self.candidates.truncate(observation.most_candidates().max(1));
        let view = View {
            field,
            scene,
            dog,
            candidates: &self.candidates,
            found: &Found::default(),
            row: &[],
        };
        view.describe(observation, row);
    }

    /// The legal move that `action` means in the field last looked at.
    pub fn act(&mut self, field: &Field, action: Action) -> Result<Point> {
        action.check(self.extras.requests)?;
        ensure!(!self.candidates.is_empty(), "a dog must look before it acts");
        Ok(self.carry_out(field, action))
    }

    /// The sheep in each of its slots, unless that is the place to search.
    pub(crate) fn offered(&self) -> Vec<Option<usize>> {
        self.candidates.iter().map(|it| (!it.is_place).then_some(it.sheep)).collect()
    }

    /// The work left, as it judges its progress.
    pub(crate) fn work(&self, field: &Field, scene: &Scene) -> f32 {
        match self.extras.plain {
            true => scene.plain_work(field) as f32,
            false => scene.work().tree + scene.strays().len() as f32,
        }
    }

    /// The legal move on a later tick of the same step, in a world with an action repeat.
    pub fn carry_on(&self, field: &Field) -> Point {
        let (dog, here, is_plain) = (self.dog, field.dogs()[self.dog], self.extras.plain);
        let care = if is_plain { 1.0 } else { field.instance().manner.physicality };
        let (pilot, mover) =
            (|| field.released_pilot(dog, care), (care == 0.0).then(|| field.mover(dog)));
        let stand_clear = || field.released_pilot(dog, 1.0).stand_clear(field.fierceness(dog));
        match self.plan {
            Plan::StandClear => stand_clear(),
            _ if field.needs_no_herding() => stand_clear(),
            Plan::Wait => here,
            Plan::Search => {
                let place = field.place_to_search().unwrap_or(here);
                mover.map_or_else(|| pilot().run_towards(place), |it| it.run_towards(place))
            }
            Plan::Follow { sheep, .. } if field.is_missing(sheep) => here,
            Plan::Follow { sheep, offset } => {
                let at = if is_plain { field.pushed(sheep).0 } else { field.next_sheep()[sheep] };
                mover.map_or_else(
                    || pilot().run_to_spot(at, at + offset),
                    |it| it.run_to_spot(at, at + offset),
                )
            }
            Plan::Step(step) => mover.map_or_else(|| pilot().step(step), |it| it.step(step)),
        }
    }

    /// Whether it has no stray to pick, and so stands clear whatever its action.
    pub(crate) fn is_idle(&self, field: &Field) -> bool {
        let has_none = self.candidates.first().is_some_and(|it| it.stray.is_none() && !it.is_place);
        has_none
            && (self.extras.plain
                || field.instance().manner.is_physical()
                || field.needs_no_herding())
    }

    /// The point a unit behind the nearest stray, when it last looked.
    pub(crate) fn behind_nearest(&self) -> Option<Point> {
        let Candidate { frame, .. } = self.candidates.first().filter(|it| it.stray.is_some())?;
        Some(frame.origin - frame.forward * frame.unit)
    }

    pub(crate) fn carry_out(&mut self, field: &Field, action: Action) -> Point {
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
