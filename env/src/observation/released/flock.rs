//! What differs from world to world: speeds, the whole flock and the nearest barrier. `v2` adds these.

use super::group::{Group, Offset, closeness, features, flag, group, log, squash};
use crate::geometry::point::Point;
use crate::observation::View;
use crate::survey::released::candidates::Candidate;
use crate::world::rules::GoalRule;

pub const FEATURES: Group = group!();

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

fn dog(view: View<'_>) -> DogFeatures {
    let View { field, scene, .. } = view;
    let (instance, unit, outside) = (field.instance(), scene.metric.unit, scene.work().to_cross);
    let (centre, centre_leg) = scene.centre(field);
    let wandering = instance.model.restlessness() * f64::from(scene.repeat(field)).sqrt();
    DogFeatures {
        speed: log(scene.speeds.dog),
        sheep_speed: log(scene.speeds.sheep),
        restlessness: log((wandering / unit) as f32),
        fear_radius: log((instance.model.fear_radii()[0] / unit) as f32) / 2.0,
        centre_is_enough: flag(instance.rules.goal.rule == GoalRule::Centre),
        outside: outside / field.configuration().sheep_to_move().max(1) as f32,
        nearly_done: closeness(outside, 2.0),
        centre_to_goal: closeness((centre_leg.length(*centre) / unit) as f32, 8.0),
    }
}

fn sheep(view: View<'_>, candidate: &Candidate) -> SheepFeatures {
    let (View { field, scene, dog, .. }, frame) = (view, &candidate.frame);
    let (dog, geometry) = (field.dogs()[dog], field.geometry());
    let last_step = field.sheep()[candidate.sheep] - field.earlier_sheep()[candidate.sheep];
    let (centre, centre_leg) = scene.centre(field);
    let centre_forward = frame.turn(centre_leg.direction(*centre));
    let barrier = geometry.barriers.nearest_with_walls(frame.origin).map_or(Point::ZERO, |at| {
        let offset = frame.locate(at);
        offset.unit() * f64::from(closeness(offset.length() as f32, 2.0))
    });
    SheepFeatures {
        handy: flag(candidate.is_handy()),
        velocity: squash(frame.turn(last_step), field.instance().sheep_speed() as f32),
        in_goal: flag(geometry.goal.region.contains(frame.origin)),
        centre: squash(frame.locate(*centre), 3.0),
        centre_forward: [centre_forward.x as f32, centre_forward.y as f32],
        dog_from_centre: squash(frame.turn(dog - *centre) / frame.unit, 4.0),
        afraid: flag(dog.distance(frame.origin) < field.instance().model.fear_radii()[0]),
        barrier: [barrier.x as f32, barrier.y as f32],
    }
}
