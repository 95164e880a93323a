//! The features of a dog. Lengths are in units, and times in decisions.

use super::numbers::{Offset, closeness, flag, log, many, squash};
use crate::candidates::{Candidate, Outlook};
use crate::features;
use crate::geometry::point::Point;
use crate::objective::GoalRule;
use crate::tracker::Status;

/// Dogs within this many units keep each other company.
const COMPANY: f32 = 4.0;
pub const SIZE: usize = size_of::<Features>() / size_of::<f32>();

features! {
    struct Features {
        team: Team,
        work: Work,
        body: Body,
        senses: Senses,
        lore: Lore,
        // Raw moves are along the field's axes, so they need these.
        nearest: Offset,
        nearest_forward: Offset,
    }

    struct Team {
        id: f32,
        size: f32,
        away: f32,
        company: f32,
        uncalled: f32,
        call_path: f32,
    }

    struct Work {
        has_white: f32,
        centre_is_enough: f32,
        hold: f32,
        in_goal: f32,
        own_way: f32,
        strays: f32,
        strays_per_dog: f32,
        tree_per_dog: f32,
        way_per_dog: f32,
        farthest: f32,
        centre_way: f32,
        home: f32,
    }

    struct Body {
        speed: f32,
        sheep_speed: f32,
        restlessness: f32,
        contact: f32,
        lag: f32,
        fierceness: f32,
    }

    struct Senses {
        short_sight: f32,
        noise: f32,
        missing: f32,
        any_missing: f32,
        doubt_at_home: f32,
    }

    /// In steps of a driven sheep.
    struct Lore {
        push: Pushes,
        inertia: f32,
        cohesion: f32,
        alignment: f32,
        unexplained: f32,
        experience: f32,
    }

    struct Pushes {
        touching: f32,
        close: f32,
        near: f32,
        far: f32,
        distant: f32,
    }
}

pub fn names() -> Vec<String> {
    super::names_of::<Features>("")
}

pub fn describe(outlook: Outlook<'_>, first: Option<&Candidate>, out: &mut [f32]) {
    let Outlook { setup, tracker, survey, dog } = outlook;
    let (briefing, kind, here) = (&*setup.briefing, setup.kind(dog), survey.dog_sites[dog]);
    let (flight, body, repeat) = (&briefing.flight, &kind.body, f64::from(setup.repeat));
    let units = |length: f64| (length / setup.unit) as f32;
    let (dogs, at_work, sheep) =
        (tracker.dogs.len() as f32, survey.at_work.max(1) as f32, tracker.sheep.len());
    let (strays, call) =
        (survey.strays.len() as f32, survey.duties[dog].call.map(|it| survey.strays.site(it)));
    let (lore, [home, doubt]) = (&tracker.lore, survey.home);
    let [inertia, cohesion, alignment] = lore.social().map(|it| it as f32);
    let (nearest, forward) =
        first.map_or(Default::default(), |it| (it.known.at - tracker.dogs[dog], it.forward));
    let is_seen = tracker.status[dog] != Status::Unseen;
    let features = Features {
        team: Team {
            id: 2.0 * (dog as f32 + 0.5) / dogs - 1.0,
            size: dogs.ln() / 3.0,
            away: 1.0 - at_work / dogs,
            company: many((survey.dogs.crowd(here, COMPANY).count - 1.0).max(0.0), 1.0),
            uncalled: flag(call.is_none()),
            call_path: call.map_or(0.0, |it| many(it.path_to(here), 30.0)),
        },
        work: Work {
            has_white: flag(setup.black.is_some()),
            centre_is_enough: flag(briefing.rule == GoalRule::Centre),
            hold: many((f64::from(briefing.hold) / repeat) as f32, 20.0),
            in_goal: flag(here.side < 0.0),
            own_way: many(here.to_gate, 30.0),
            strays: log(strays) / 3.0,
            strays_per_dog: log(strays / at_work) / 2.0,
            tree_per_dog: log(survey.tree.length / at_work / 10.0) / 2.0,
            way_per_dog: log(survey.total / at_work / 10.0) / 3.0,
            farthest: many(survey.farthest, 30.0),
            centre_way: closeness(survey.centre.site.to_gate, 8.0),
            home: home / setup.objective(sheep).to_move.max(1) as f32,
        },
        body: Body {
            speed: log(units(body.speed * repeat)),
            sheep_speed: log(units(flight.speed * repeat)),
            restlessness: log(units(flight.restlessness * repeat.sqrt())),
            contact: units(flight.contact(body)).min(2.0),
            lag: many((body.lag() / repeat) as f32, 2.0),
            fierceness: 3.0 * (kind.fierceness as f32).ln(),
        },
        senses: Senses {
            short_sight: closeness(units(body.sight), 15.0),
            noise: many(units(body.noise), 0.4),
            missing: survey.missing as f32 / sheep.max(1) as f32,
            any_missing: many(survey.missing as f32, 2.0),
            doubt_at_home: many(doubt / home.max(1.0), 2.0),
        },
        lore: Lore {
            push: bytemuck::cast(lore.pushes(briefing).map(|it| it as f32 / 2.0)),
            inertia,
            cohesion: squash(Point::new(cohesion.into(), 0.0), 0.5)[0],
            alignment,
            unexplained: many(lore.unexplained() as f32, 1.0),
            experience: many(lore.experience() as f32, 20.0) / 2.0,
        },
        nearest: squash(nearest * f64::from(is_seen) / setup.unit, 2.0),
        nearest_forward: [forward.x as f32, forward.y as f32],
    };
    out.copy_from_slice(bytemuck::cast_slice(&[features]));
}
