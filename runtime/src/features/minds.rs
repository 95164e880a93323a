//! What a dog hears and notices of sheep with minds: cries, reports and their own steps.

use bytemuck::Zeroable;

use super::numbers::{Offset, closeness, flag, many, squash};
use crate::candidates::{Candidate, Outlook};
use crate::features;

pub const SIZES: [usize; 2] =
    [size_of::<Dog>() / size_of::<f32>(), size_of::<Sheep>() / size_of::<f32>()];

features! {
    struct Dog {
        pace: f32,
        /// Counts among the strays.
        buried: f32,
        self_reliant: f32,
        in_earshot: f32,
        has_report: f32,
    }

    struct Sheep {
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

pub fn names() -> [Vec<String>; 2] {
    [super::names_of::<Dog>("minds"), super::names_of::<Sheep>("minds")]
}

/// `out` is empty for a network without these.
pub fn describe_dog(outlook: Outlook<'_>, out: &mut [f32]) {
    let Outlook { setup, tracker, survey, .. } = outlook;
    let Some(minds) = setup.briefing.minds.filter(|_| !out.is_empty()) else {
        return out.fill(0.0);
    };
    let count = |holds: &dyn Fn(usize) -> bool| {
        survey.strays.numbers.iter().filter(|&&it| holds(it)).count() as f32
    };
    let features = Dog {
        pace: many((minds.pace / setup.briefing.flight.speed) as f32, 0.5),
        buried: many(count(&|sheep| tracker.habits[sheep].is_buried), 1.0),
        self_reliant: count(&|sheep| tracker.habits[sheep].is_self_reliant)
            / survey.strays.len().max(1) as f32,
        in_earshot: many(count(&|sheep| outlook.is_in_earshot(&minds, sheep)), 4.0),
        has_report: flag(tracker.place.is_some_and(|it| it.is_reported)),
    };
    out.copy_from_slice(bytemuck::cast_slice(&[features]));
}

pub fn describe_sheep(outlook: Outlook<'_>, candidate: &Candidate, out: &mut [f32]) {
    let Outlook { setup, tracker, .. } = outlook;
    let Some(minds) = setup.briefing.minds.filter(|_| !out.is_empty()) else {
        return out.fill(0.0);
    };
    let of_sheep = |sheep: usize| {
        let habit = tracker.habits[sheep];
        let since_asked = habit.asked.map_or(f32::INFINITY, |tick| (tracker.tick - tick) as f32);
        Sheep {
            buried: 2.0 * flag(habit.is_buried),
            reported: 0.0,
            drift: squash(candidate.turn(habit.drift) / setup.unit, 0.3),
            homing: habit.homing as f32,
            self_reliant: flag(habit.is_self_reliant),
            sees_refuge: flag(
                setup.briefing.goal.region.is_within(minds.sight, candidate.known.at),
            ),
            in_earshot: flag(outlook.is_in_earshot(&minds, sheep)),
            just_asked: closeness(since_asked, 4.0),
            asked: closeness(since_asked, 40.0),
        }
    };
    let of_place = Sheep {
        reported: 2.0 * flag(tracker.place.is_some_and(|it| it.is_reported)),
        ..Sheep::zeroed()
    };
    out.copy_from_slice(bytemuck::cast_slice(&[candidate.sheep.map_or(of_place, of_sheep)]));
}
