//! `random`: any sheep and spot among those offered to the network. It is the floor for learning.

use rand::RngExt;
use sheepdog_env::{Action, Field, Generator, Scene, Viewpoint};

use crate::{Dog, Intent};

pub struct Random;

impl Dog for Random {
    type Shared = Scene;
    type Memory = (Generator, Option<Viewpoint>);

    fn memory(&self, random: Generator) -> Self::Memory {
        (random, None)
    }

    fn survey(&self, field: &Field, scene: &mut Scene) {
        scene.survey(field);
    }

    fn decide(
        &self,
        field: &Field,
        scene: &Scene,
        dog: usize,
        (random, viewpoint): &mut Self::Memory,
    ) -> Intent {
        let viewpoint = viewpoint.get_or_insert_with(|| Viewpoint::new(dog));
        let mut below = |count: usize| random.random_range(0..count as u8);
        let action = Action::Spot {
            candidate: below(viewpoint.look(field, scene).len()),
            angle: below(Action::ANGLES.len()),
            distance: below(Action::DISTANCES.len()),
        };
        Intent::new(viewpoint.act(field, action).unwrap_or(field.dogs()[dog]), viewpoint.picked())
    }
}
