//! Observation `v2`: all of `v1`, and then what differs from world to world.

use super::names::{Named, features};
use super::v1::{ObservationV1, Offset, closeness, flag, squash};
use super::{Observation, View};
use crate::Point;
use crate::gym::candidates::{Candidate, Extras};
use crate::world::GoalRule;

/// [`ObservationV1`] with the dog's body, the sheep's velocities, the whole flock and the nearest barrier.
#[derive(Clone, Copy, Debug, Default)]
pub struct ObservationV2;

features! {
    /// Speeds are in units a step.
    struct DogFeatures {
        speed: f32,
        sheep_speed: f32,
        restlessness: f32,
        fear_radius: f32,
        centre_is_enough: f32,
        /// The part of the sheep to move that is outside the goal, and whether that is nearly none.
        outside: f32,
        nearly_done: f32,
        centre_to_goal: f32,
    }

    struct SheepFeatures {
        /// Why it is offered, beyond the reasons of `v1`.
        handy: f32,
        velocity: Offset,
        in_goal: f32,
        /// The flock's centre, and the direction in which that has to go.
        centre: Offset,
        centre_forward: Offset,
        /// This dog, from the flock's centre.
        dog_from_centre: Offset,
        afraid: f32,
        /// The direction of the nearest wall, fence or obstacle, fading with distance.
        barrier: Offset,
    }
}

impl Observation for ObservationV2 {
    fn name(&self) -> &str {
        "v2"
    }

    fn dog_features(&self) -> usize {
        ObservationV1.dog_features() + size_of::<DogFeatures>() / size_of::<f32>()
    }

    fn sheep_features(&self) -> usize {
        ObservationV1.sheep_features() + size_of::<SheepFeatures>() / size_of::<f32>()
    }

    fn extras(&self) -> Extras {
        Extras { handy: true, ..Extras::default() }
    }

    fn feature_names(&self) -> [Vec<String>; 2] {
        let [dog, sheep] = ObservationV1.feature_names();
        [[dog, DogFeatures::names()].concat(), [sheep, SheepFeatures::names()].concat()]
    }

    fn describe_dog(&self, view: View<'_>, out: &mut [f32]) {
        let (first, out) = out.split_at_mut(ObservationV1.dog_features());
        ObservationV1.describe_dog(view, first);
        let View { field, scene, .. } = view;
        let (arena, unit, outside) = (field.arena(), scene.ruler.unit, scene.work().to_cross);
        let (centre, centre_leg) = scene.centre(field);
        let wandering = arena.model.restlessness() * f64::from(scene.repeat(field)).sqrt();
        let features = DogFeatures {
            speed: scene.speeds.dog.ln_1p(),
            sheep_speed: scene.speeds.sheep.ln_1p(),
            restlessness: ((wandering / unit) as f32).ln_1p(),
            fear_radius: ((arena.model.fear_radii()[0] / unit) as f32).ln_1p() / 2.0,
            centre_is_enough: flag(arena.rules.goal.rule == GoalRule::Centre),
            outside: outside / field.configuration().sheep_to_move().max(1) as f32,
            nearly_done: closeness(outside, 2.0),
            centre_to_goal: closeness((centre_leg.length(*centre) / unit) as f32, 8.0),
        };
        out.copy_from_slice(bytemuck::cast_slice(&[features]));
    }

    fn describe_sheep(&self, view: View<'_>, candidate: &Candidate, out: &mut [f32]) {
        let (first, out) = out.split_at_mut(ObservationV1.sheep_features());
        ObservationV1.describe_sheep(view, candidate, first);
        let (View { field, scene, dog, .. }, frame) = (view, &candidate.frame);
        let (dog, geometry) = (field.dogs()[dog], field.geometry());
        let last_step = field.sheep()[candidate.sheep] - field.earlier_sheep()[candidate.sheep];
        let (centre, centre_leg) = scene.centre(field);
        let centre_forward = frame.turn(centre_leg.direction(*centre));
        let barrier =
            geometry.barriers.nearest_with_walls(frame.origin).map_or(Point::ZERO, |at| {
                let offset = frame.locate(at);
                offset.unit() * f64::from(closeness(offset.length() as f32, 2.0))
            });
        let features = SheepFeatures {
            handy: flag(candidate.is_handy()),
            velocity: squash(frame.turn(last_step), field.arena().model.speed() as f32),
            in_goal: flag(geometry.goal.region.contains(frame.origin)),
            centre: squash(frame.locate(*centre), 3.0),
            centre_forward: [centre_forward.x as f32, centre_forward.y as f32],
            dog_from_centre: squash(frame.turn(dog - *centre) / frame.unit, 4.0),
            afraid: flag(dog.distance(frame.origin) < field.arena().model.fear_radii()[0]),
            barrier: [barrier.x as f32, barrier.y as f32],
        };
        out.copy_from_slice(bytemuck::cast_slice(&[features]));
    }
}
