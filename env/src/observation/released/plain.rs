//! The features of `plain`. They follow from positions, last steps and the map, and an exported dog works out the same.

use bytemuck::Zeroable;

use super::group::{Group, Offset, closeness, features, flag, group, log, many, squash};
use crate::geometry::point::Point;
use crate::observation::View;
use crate::survey::released::candidates::Candidate;
use crate::survey::released::plain::{Company, Known, NEAR, WIDE};
use crate::world::rules::GoalRule;

/// A barrier shows from this many units.
const BARRIER: f64 = 6.0;

pub const FEATURES: Group = group!();

features! {
    struct DogFeatures {
        id: f32,
        team_size: f32,
        strays: f32,
        strays_per_dog: f32,
        way_per_dog: f32,
        longest_way: f32,
        centre_way: f32,
        centre_is_enough: f32,
        speed: f32,
        sheep_speed: f32,
        // Raw moves are along the field's axes, so they need these.
        nearest: Offset,
        nearest_forward: Offset,
    }

    struct SheepFeatures {
        way: f32,
        nearly_in: f32,
        first_turn: f32,
        lead_on_farthest: f32,
        in_goal: f32,
        white: f32,
        picked: f32,
        own: f32,
        velocity: Offset,
        push: Offset,
        dog_fine: Offset,
        dog_coarse: Offset,
        dog_close: f32,
        rival: Offset,
        closer_dogs: f32,
        near: Gathering,
        wide: Gathering,
        bystanders: Gathering,
        behind: f32,
        centre: Offset,
        centre_forward: Offset,
        barrier: Offset,
    }

    struct Gathering {
        count: f32,
        centre: Offset,
    }
}

fn dog(view: View<'_>) -> DogFeatures {
    let View { field, scene, dog, candidates, .. } = view;
    let (flock, unit, nearest) = (scene.flock(field), scene.metric.unit, &candidates[0].frame);
    let (rank, dogs) = field.rank(dog);
    let (dogs, strays) = (dogs as f32, flock.strays as f32);
    DogFeatures {
        id: (rank as f32 + 0.5) / dogs,
        team_size: dogs.ln() / 3.0,
        strays: log(strays) / 3.0,
        strays_per_dog: log(strays / dogs) / 2.0,
        way_per_dog: log((flock.total / unit) as f32 / dogs / 4.0) / 2.0,
        longest_way: many((flock.longest / unit) as f32, 15.0),
        centre_way: closeness((flock.centre_way.length / unit) as f32, 8.0),
        centre_is_enough: flag(field.instance().rules.goal.rule == GoalRule::Centre),
        speed: log((field.speed(dog) * f64::from(scene.repeat(field)) / unit) as f32),
        sheep_speed: log(scene.speeds.sheep),
        nearest: squash((nearest.origin - field.dogs()[dog]) / unit, 2.0),
        nearest_forward: [nearest.forward.x as f32, nearest.forward.y as f32],
    }
}

fn sheep(view: View<'_>, candidate: &Candidate) -> SheepFeatures {
    let (View { field, scene, dog, .. }, frame) = (view, &candidate.frame);
    let (flock, unit, instance) = (scene.flock(field), frame.unit, field.instance());
    let Some(Known { number, at, way, keeper, .. }) =
        candidate.stray.map(|index| flock.sheep[index])
    else {
        return SheepFeatures::zeroed();
    };
    let (own, now) = (frame.locate(field.dogs()[dog]), field.sheep()[number]);
    let (mut rival, mut closer) = (Point::new(1e9, 0.0), 0.0);
    for mate in field
        .dogs_at_work()
        .filter(|&mate| mate != dog)
        .map(|mate| frame.locate(field.dogs()[mate]))
    {
        closer += flag(mate.dot(mate) < own.dot(own));
        rival = if mate.dot(mate) < rival.dot(rival) { mate } else { rival };
    }
    let Company { sums, behind } = view.company()[candidate.slot];
    let gathering = |(count, sum): (f64, Point), radius: f64| Gathering {
        count: many(count as f32, 3.0 + radius as f32),
        centre: squash(frame.turn(sum) / (count.max(1.0) * unit), radius as f32 / 3.0),
    };
    let mut barrier = (Point::ZERO, BARRIER * unit);
    instance.sheep_map().barriers.sides_near(at, barrier.1, |normal, gap| {
        barrier = if gap < barrier.1 { (normal, gap) } else { barrier }
    });
    let pair = |it: Point| [it.x as f32, it.y as f32];
    let [length, straight, lead] =
        [way.length, way.straight, flock.longest - way.length].map(|it| (it / unit) as f32);
    SheepFeatures {
        way: many(length, 15.0),
        nearly_in: closeness(length, 2.0),
        first_turn: closeness(straight, 3.0),
        lead_on_farthest: closeness(lead, 4.0),
        in_goal: flag(field.geometry().goal.region.contains(at)),
        white: flag(!field.task().must_cross(number)),
        picked: flag(candidate.is_previous()),
        own: flag(keeper == dog),
        velocity: squash(
            frame.turn(now - field.earlier_sheep()[number]),
            (instance.sheep_speed() + 4.0 * field.body(dog).noise) as f32,
        ),
        push: squash(frame.turn(at - now), instance.sheep_speed() as f32),
        dog_fine: squash(own, 2.0),
        dog_coarse: squash(own, 15.0),
        dog_close: closeness(own.length() as f32, 4.0),
        rival: pair(rival * (12.0 / (16.0 + rival.dot(rival)))),
        closer_dogs: many(closer, 1.5),
        near: gathering(sums[0], NEAR),
        wide: gathering(sums[1], WIDE),
        bystanders: gathering(sums[2], NEAR),
        behind: many(behind as f32, 2.0),
        centre: squash(frame.locate(flock.centre), 3.0),
        centre_forward: pair(frame.turn(flock.centre_way.forward)),
        barrier: pair(frame.turn(barrier.0) * (2.0 * (1.0 - barrier.1 / (BARRIER * unit)).powi(2))),
    }
}
