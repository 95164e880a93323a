//! `rescuer`: dig out the buried, follow up reports, ask every sheep in earshot on, and drive the rest.

use sheepdog_env::Field;

use super::drive::Driver;
use super::roster::{DETOUR, Stray, best_by, rearmost};
use super::swarm::appeal;
use crate::Intent;

/// A sheep within this part of its sight of the goal walks in by itself.
const IN_VIEW: f64 = 0.9;
/// At the start, dogs spread out for this many ticks before they drive anything.
const SCOUTING: u32 = 40;
/// How far behind its sheep a dog stands.
const STAND_OFF: f64 = 0.7;

/// It drives even sheep that know the way, since they run faster than they walk.
pub fn decide(driver: Driver<'_>) -> Intent {
    let Driver { field, roster, dog, .. } = driver;
    let in_view = if field.instance().has_minds {
        IN_VIEW * field.instance().rules.minds.sight / field.unit()
    } else {
        0.0
    };
    let own = roster.strays.iter().filter(|stray| stray.keeper == dog);
    let buried = best_by(own.clone().filter(|it| field.is_buried(it.sheep)), |it| -it.keeper_path);
    let far = best_by(own.filter(|it| it.to_gate >= in_view), |it| appeal(roster, dog, it));
    let intent = match (buried, field.place_to_search(), far) {
        (Some(stray), ..) => driver.bring_in(Some(stray), STAND_OFF),
        (_, Some(place), _) if far.is_none() || field.has_report() || field.tick() < SCOUTING => {
            field.run_towards(dog, place).into()
        }
        _ => driver.bring_in(
            far.or_else(|| rearmost(&roster.strays, roster.dogs[dog], DETOUR)),
            STAND_OFF,
        ),
    };
    next_to_ask(field, dog, &roster.strays)
        .map_or(intent, |sheep| intent.asking(sheep, field.next_stop(sheep)))
}

/// Asking costs nothing, so it goes round all who might need it.
fn next_to_ask(field: &Field, dog: usize, strays: &[Stray]) -> Option<usize> {
    let might_follow = |&sheep: &usize| {
        let habit = field.habit(sheep);
        field.last_seen(sheep) == Some(0)
            && field.is_in_earshot(dog, sheep)
            && !habit.is_self_reliant
            && !habit.is_buried
    };
    strays
        .iter()
        .map(|stray| stray.sheep)
        .filter(might_follow)
        .min_by_key(|&sheep| field.habit(sheep).asked)
}
