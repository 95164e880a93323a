//! One game as the gym plays it: observe, act, and run one step.

use std::borrow::Cow;

use super::action::Action;
use super::viewpoint::Viewpoint;
use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::observation::state::global_state;
use crate::observation::{Observation, RowShape};
use crate::perception::Beliefs;
use crate::survey::scene::Scene;

/// A field, with all that its dogs remember. A clone plays on by itself.
#[derive(Clone)]
pub struct Game {
    /// The truth.
    pub field: Field,
    pub(super) beliefs: Beliefs,
    pub(super) viewpoints: Vec<Viewpoint>,
    moves: Vec<Point>,
    /// By dog: where it began the last step, and how far it travelled in it.
    pub(super) trips: Vec<(Point, f64)>,
}

impl Game {
    /// With dogs that have just had their first look.
    pub fn new(field: Field) -> Self {
        let mut beliefs = Beliefs::default();
        beliefs.update(&field);
        let viewpoints = (0..field.dogs().len()).map(Viewpoint::new).collect();
        Self {
            moves: field.dogs().to_vec(),
            trips: vec![(Point::ZERO, 0.0); field.dogs().len()],
            field,
            beliefs,
            viewpoints,
        }
    }

    /// For each dog, whether its next action does nothing.
    pub(super) fn idle(&self) -> impl Iterator<Item = bool> {
        let is_idle = |(dog, it): (usize, &Viewpoint)| {
            self.field.has_stopped(dog) || it.is_idle(self.beliefs.field(dog, &self.field))
        };
        self.viewpoints.iter().enumerate().map(is_idle)
    }

    /// Makes the dogs start afresh, after the field has.
    pub(super) fn forget(&mut self) {
        self.beliefs.forget();
        self.beliefs.update(&self.field);
        self.viewpoints.iter_mut().for_each(|viewpoint| viewpoint.previous = None);
    }

    /// For each dog, the field as it has it, and its side of the gym.
    pub(super) fn viewpoints(&self) -> impl Iterator<Item = (Cow<'_, Field>, &Viewpoint)> {
        let seen =
            |dog| self.beliefs.own(dog).map_or_else(|| self.field.perceived(), Cow::Borrowed);
        self.viewpoints.iter().enumerate().map(move |(dog, viewpoint)| (seen(dog), viewpoint))
    }

    /// Writes each dog's row. `scene` must be the survey of the true field. Dogs with beliefs of their
    /// own overwrite it.
    pub fn observe(
        &mut self,
        scene: &mut Scene,
        observation: &dyn Observation,
        shape: RowShape,
        out: &mut [f32],
    ) {
        let state = (shape.state > 0).then(|| global_state(&self.field));
        for (dog, row) in out.chunks_mut(shape.width()).enumerate() {
            let field = self.beliefs.field(dog, &self.field);
            if !self.beliefs.are_shared() {
                scene.survey_parts(field, observation.needs());
            }
            self.viewpoints[dog].observe(field, scene, observation, row);
            if let Some(state) = &state {
                row[shape.width() - shape.state..].copy_from_slice(state);
            }
        }
    }

    /// Plays the dogs' valid `actions` on what they last observed, for `ticks` or until the goal holds.
    pub fn step(&mut self, actions: &[Action], ticks: u32) {
        for (dog, viewpoint) in self.viewpoints.iter_mut().enumerate() {
            self.trips[dog] = (self.field.dogs()[dog], 0.0);
            self.moves[dog] =
                viewpoint.carry_out(self.beliefs.field(dog, &self.field), actions[dog]);
            if let Some((sheep, place)) = viewpoint.request() {
                self.field
                    .ask(dog, sheep, place)
                    .expect("a viewpoint names only what its field has");
            }
        }
        self.advance();
        for _ in 1..ticks {
            if self.field.is_solved() {
                break;
            }
            for (dog, viewpoint) in self.viewpoints.iter().enumerate() {
                self.moves[dog] = viewpoint.carry_on(self.beliefs.field(dog, &self.field));
            }
            self.advance();
        }
    }

    fn advance(&mut self) {
        for ((trip, at), wanted) in self.trips.iter_mut().zip(self.field.dogs()).zip(&self.moves) {
            trip.1 += at.distance(*wanted);
        }
        self.field.advance(&self.moves);
        self.beliefs.update(&self.field);
    }
}
