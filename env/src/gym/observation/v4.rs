//! Observation `v4`: all of `v3`, and then what a dog hears and notices of sheep with minds.

use bytemuck::Zeroable;

use super::names::{Named, features};
use super::v1::{Offset, closeness, flag, many, squash};
use super::{Observation, ObservationV3, View};
use crate::gym::candidates::{Candidate, Extras};

/// [`ObservationV3`] with cries, reports and the sheep's own steps. Its dogs may make
/// [requests](crate::Action::distance_count).
#[derive(Clone, Copy, Debug, Default)]
pub struct ObservationV4;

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

impl Observation for ObservationV4 {
    fn name(&self) -> &str {
        "v4"
    }

    fn dog_features(&self) -> usize {
        ObservationV3.dog_features() + size_of::<DogFeatures>() / size_of::<f32>()
    }

    fn sheep_features(&self) -> usize {
        ObservationV3.sheep_features() + size_of::<SheepFeatures>() / size_of::<f32>()
    }

    fn extras(&self) -> Extras {
        Extras { requests: true, ..ObservationV3.extras() }
    }

    fn feature_names(&self) -> [Vec<String>; 2] {
        let [dog, sheep] = ObservationV3.feature_names();
        [[dog, DogFeatures::names()].concat(), [sheep, SheepFeatures::names()].concat()]
    }

    fn describe_dog(&self, view: View<'_>, out: &mut [f32]) {
        let (first, out) = out.split_at_mut(ObservationV3.dog_features());
        ObservationV3.describe_dog(view, first);
        let View { field, scene, dog, .. } = view;
        if !field.arena().has_minds {
            return out.fill(0.0);
        }
        let count = |holds: &dyn Fn(usize) -> bool| {
            scene.strays().iter().filter(|&&it| holds(it)).count() as f32
        };
        let features = DogFeatures {
            pace: many((field.arena().rules.minds.pace / field.arena().model.speed()) as f32, 0.5),
            buried: many(count(&|sheep| field.is_buried(sheep)), 1.0),
            self_reliant: count(&|sheep| field.habit(sheep).is_self_reliant)
                / scene.strays().len().max(1) as f32,
            in_earshot: many(count(&|sheep| field.is_in_earshot(dog, sheep)), 4.0),
            has_report: flag(field.has_report()),
        };
        out.copy_from_slice(bytemuck::cast_slice(&[features]));
    }

    fn describe_sheep(&self, view: View<'_>, candidate: &Candidate, out: &mut [f32]) {
        let (first, out) = out.split_at_mut(ObservationV3.sheep_features());
        ObservationV3.describe_sheep(view, candidate, first);
        let (View { field, dog, .. }, frame) = (view, &candidate.frame);
        let (habit, minds) = (field.habit(candidate.sheep), &field.arena().rules.minds);
        let since_asked =
            habit.asked.map_or(f32::INFINITY, |tick| field.tick().saturating_sub(tick) as f32);
        let features = match field.place().filter(|_| candidate.is_place) {
            Some(place) => {
                SheepFeatures { reported: 2.0 * flag(place.is_reported), ..Zeroable::zeroed() }
            }
            None if !field.arena().has_minds => SheepFeatures::zeroed(),
            None => SheepFeatures {
                buried: 2.0 * flag(habit.is_buried),
                reported: 0.0,
                drift: squash(frame.turn(habit.drift) / frame.unit, 0.3),
                homing: habit.homing as f32,
                self_reliant: flag(habit.is_self_reliant),
                sees_refuge: flag(
                    field.geometry().goal.region.is_within(minds.sight, frame.origin),
                ),
                in_earshot: flag(field.is_in_earshot(dog, candidate.sheep)),
                just_asked: closeness(since_asked, 4.0),
                asked: closeness(since_asked, 40.0),
            },
        };
        out.copy_from_slice(bytemuck::cast_slice(&[features]));
    }
}
