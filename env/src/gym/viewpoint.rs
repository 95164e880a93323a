//! One dog's side of the gym: from a field to a row, and from an action to a move.

use anyhow::{Result, ensure};

use super::action::{Action, raw_move, spot_move};
use super::candidates::{Candidate, Candidates, choose};
use super::observation::{Observation, RowShape, View};
use super::scene::Scene;
use crate::{Field, Point};

/// What one dog remembers, and the sheep that it was last offered.
///
/// Training and play both go through this, so a dog plays exactly as it trained.
#[derive(Clone, Debug)]
pub struct Viewpoint {
    dog: usize,
    /// The sheep that it picked on the tick before.
    pub(super) previous: Option<usize>,
    candidates: Candidates,
}

impl Viewpoint {
    /// For dog number `dog` (from 0), at the start of a game.
    pub fn new(dog: usize) -> Self {
        Self { dog, previous: None, candidates: Candidates::new() }
    }

    /// The number of the sheep that it last picked.
    pub fn picked(&self) -> Option<usize> {
        self.previous
    }

    /// Finds the dog's candidates in `field`, of which `scene` must be the survey.
    pub fn look(&mut self, field: &Field, scene: &Scene) -> &[Candidate] {
        choose(field, scene, self.dog, self.previous, &mut self.candidates);
        &self.candidates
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
        self.look(field, scene);
        self.candidates.truncate(observation.most_candidates().max(1));
        let view = View { field, scene, dog, candidates: &self.candidates };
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
        action.check()?;
        ensure!(!self.candidates.is_empty(), "a dog must look before it acts");
        Ok(self.carry_out(field, action))
    }

    pub(super) fn carry_out(&mut self, field: &Field, action: Action) -> Point {
        let position = field.dogs()[self.dog];
        match action {
            Action::Spot { candidate, angle, distance } => {
                let picked = self.candidates.get(usize::from(candidate));
                let picked = picked.unwrap_or(&self.candidates[0]);
                self.previous = Some(picked.sheep);
                spot_move(position, &picked.frame, angle, distance)
            }
            Action::Move { dx, dy } => raw_move(position, Point::new(dx.into(), dy.into())),
        }
    }
}
