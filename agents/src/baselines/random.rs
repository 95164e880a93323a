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
        let counts =
            [viewpoint.look(field, scene).len(), Action::ANGLES.len(), Action::DISTANCES.len()];
        let action = Action::spot(counts.map(|count| random.random_range(0..count as u8)));
        Intent::new(viewpoint.act(field, action).unwrap_or(field.dogs()[dog]), viewpoint.picked())
    }
}
