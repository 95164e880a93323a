//! What a dog hears and notices of sheep with minds: cries, reports and their own steps. `v4` adds these.

use bytemuck::Zeroable;

use super::group::{Group, Offset, closeness, features, flag, group, many, squash};
use crate::observation::View;
use crate::survey::released::candidates::Candidate;

pub const FEATURES: Group = group!();

features! {
    /// All are 0 in a world without minds, as are a sheep's.
    struct DogFeatures {
        pace: f32,
        /// Counts among the strays.
        buried: f32,
        self_reliant: f32,
        in_earshot: f32,
        has_report: f32,
    }

    struct SheepFeatures {
        buried: f32,
        reported: f32,
        drift: Offset,
        homing: f32,
        self_reliant: f32,
        sees_refuge: f32,
        in_earshot: f32,
        /// How recently this dog asked it.
        just_asked: f32,
        asked: f32,
    }
}

fn dog(view: View<'_>) -> DogFeatures {
    let View { field, scene, dog, .. } = view;
    if !field.instance().has_minds {
        return DogFeatures::zeroed();
    }
    let count = |holds: &dyn Fn(usize) -> bool| {
        scene.strays().iter().filter(|&&it| holds(it)).count() as f32
    };
    DogFeatures {
        pace: many(
            (field.instance().rules.minds.pace / field.instance().sheep_speed()) as f32,
            0.5,
        ),
        buried: many(count(&|sheep| field.is_buried(sheep)), 1.0),
        self_reliant: count(&|sheep| field.habit(sheep).is_self_reliant)
            / scene.strays().len().max(1) as f32,
        in_earshot: many(count(&|sheep| field.is_in_earshot(dog, sheep)), 4.0),
        has_report: flag(field.has_report()),
    }
}

fn sheep(view: View<'_>, candidate: &Candidate) -> SheepFeatures {
    let (View { field, dog, .. }, frame) = (view, &candidate.frame);
    let (habit, minds) = (field.habit(candidate.sheep), &field.instance().rules.minds);
    let since_asked =
        habit.asked.map_or(f32::INFINITY, |tick| field.tick().saturating_sub(tick) as f32);
    match field.place().filter(|_| candidate.is_place) {
        Some(place) => {
            SheepFeatures { reported: 2.0 * flag(place.is_reported), ..Zeroable::zeroed() }
        }
        None if !field.instance().has_minds => SheepFeatures::zeroed(),
        None => SheepFeatures {
            buried: 2.0 * flag(habit.is_buried),
            reported: 0.0,
            drift: squash(frame.turn(habit.drift) / frame.unit, 0.3),
            homing: habit.homing as f32,
            self_reliant: flag(habit.is_self_reliant),
            sees_refuge: flag(field.geometry().goal.region.is_within(minds.sight, frame.origin)),
            in_earshot: flag(field.is_in_earshot(dog, candidate.sheep)),
            just_asked: closeness(since_asked, 4.0),
            asked: closeness(since_asked, 40.0),
        },
    }
}
