//! What a robot must allow for: its kind, its senses, the age of what it knows, and a place to search. `v3` adds these.

use super::group::{Group, closeness, features, flag, group, many};
use crate::observation::View;
use crate::survey::released::candidates::Candidate;

pub const FEATURES: Group = group!();

features! {
    /// All but the first two are 0 for a standard dog that sees everything.
    struct DogFeatures {
        /// In the whole team, and not only among the dogs in sight.
        whole_team_id: f32,
        whole_team_size: f32,
        /// Logs of the ratios to a standard dog's.
        relative_speed: f32,
        fierceness: f32,
        short_sight: f32,
        noise: f32,
        stopped: f32,
        mates_away: f32,
        /// The part of the sheep that is missing, and whether any are.
        missing: f32,
        any_missing: f32,
        /// The known sheep in the goal: for each dog at work, and how unsure their positions are.
        to_guard: f32,
        goal_uncertainty: f32,
    }

    /// All are 0 for a sheep in plain sight.
    struct SheepFeatures {
        is_place: f32,
        /// The sheep expected at the place.
        worth: f32,
        out_of_sight: f32,
        age: f32,
        uncertainty: f32,
        coarse_uncertainty: f32,
        /// Of the nearest other dog over this one's.
        rival_speed: f32,
    }
}

fn dog(view: View<'_>) -> DogFeatures {
    let View { field, scene, dog, .. } = view;
    let (body, units) = (field.body(dog), |length: f64| (length / scene.metric.unit) as f32);
    let (dogs, at_work) = (field.dogs().len() as f32, field.rank(dog).1 as f32);
    let (mut missing, mut in_goal, mut doubt) = (0.0, 0.0, 0.0);
    for (sheep, &at) in field.sheep().iter().enumerate().filter(|_| !body.sees_all()) {
        if field.is_missing(sheep) {
            missing += 1.0;
        } else if field.geometry().goal.region.contains(at) {
            (in_goal, doubt) = (in_goal + 1.0, doubt + units(field.uncertainty(sheep)));
        }
    }
    DogFeatures {
        whole_team_id: 2.0 * (dog as f32 + 0.5) / dogs - 1.0,
        whole_team_size: dogs.ln() / 3.0,
        relative_speed: 3.0 * ((body.speed / field.instance().bodies[0].speed) as f32).ln(),
        fierceness: 3.0 * (field.fierceness(dog) as f32).ln(),
        short_sight: closeness(units(body.sight), 15.0),
        noise: many(units(body.noise), 0.4),
        stopped: flag(field.has_stopped(dog)),
        mates_away: 1.0 - at_work / dogs,
        missing: missing / field.sheep().len() as f32,
        any_missing: many(missing, 2.0),
        to_guard: many(in_goal / at_work, 8.0),
        goal_uncertainty: many(doubt / f32::max(in_goal, 1.0), 2.0),
    }
}

fn sheep(view: View<'_>, candidate: &Candidate) -> SheepFeatures {
    let View { field, scene, dog, .. } = view;
    let age = field.last_seen(candidate.sheep).unwrap_or(0) as f32 / scene.repeat(field) as f32;
    let uncertainty = (field.uncertainty(candidate.sheep) / scene.metric.unit) as f32;
    let has_kinds = field.instance().bodies.len() > 1;
    let rival = has_kinds.then(|| view.around().rival.of(candidate.slot)).flatten();
    let place = field.place().filter(|_| candidate.is_place);
    SheepFeatures {
        is_place: 2.0 * flag(candidate.is_place),
        worth: place.map_or(0.0, |place| many(place.worth.max(0.0).sqrt(), 0.5)),
        out_of_sight: flag(age > 0.0),
        age: many(age, 60.0),
        uncertainty: many(uncertainty, 0.3),
        coarse_uncertainty: many(uncertainty, 3.0),
        rival_speed: rival
            .map_or(0.0, |it| 2.0 * ((field.speed(it) / field.speed(dog)) as f32).ln()),
    }
}
