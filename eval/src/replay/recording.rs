//! One game's positions, as small whole numbers that a page can hold.

use anyhow::Result;
use serde::Serialize;
use sheepdog_agents::Player;
use sheepdog_env::{Field, Instance, Point};

use super::ground::Ground;
use super::minds::Minds;
use super::packing::packed;
use crate::{Evaluation, Outcome, Trial};

/// Positions are kept to one part in this many of the picture's lengths.
pub const RESOLUTION: f64 = 50.0;
/// Recording stops after this many numbers, or a browser could not hold the game.
const MOST_NUMBERS: usize = 30_000_000;

/// A frame has x and y of each dog, x and y of each sheep, then each dog's chosen sheep (counted
/// from 1, or 0 for none), then the score.
#[derive(Serialize)]
pub struct Recording {
    pub outcome: Outcome,
    #[serde(serialize_with = "packed")]
    pub frames: Vec<Vec<i16>>,
    pub bodies: Vec<Body>,
    /// By tick: the hold's progress up to 10,000, and each dog's heading in hundredths of a radian. Empty without bodies or a hold.
    #[serde(serialize_with = "packed")]
    pub poses: Vec<Vec<i16>>,
    /// The tick at which each later goal became the goal.
    pub stages: Vec<u32>,
    /// By tick: x and y of each walker.
    #[serde(serialize_with = "packed")]
    pub walks: Vec<Vec<i16>>,
    pub walkers: usize,
    pub minds: Option<Minds>,
    /// In tracks, by tick: 1 for each animal that is not heard from, which is not drawn.
    #[serde(serialize_with = "packed")]
    pub unheard: Vec<Vec<i16>>,
    /// What one dog believed on each tick, if that was asked for: x and y of each sheep and of the
    /// place to search, then how each of those is [`Known`].
    #[serde(serialize_with = "packed")]
    pub beliefs: Vec<Vec<i16>>,
}

/// A dog's own traits. Lengths are the picture's.
#[derive(Default, Serialize)]
pub struct Body {
    pub radius: f64,
    pub has_wheels: bool,
    /// Absent in a world without kinds.
    pub kind: Option<String>,
    pub fierceness: f64,
    pub sight: Option<f64>,
    pub stopped_at: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Known {
    Not,
    Remembered,
    InSight,
}

impl Recording {
    pub fn play(
        evaluation: Evaluation,
        player: &Player,
        trial: &Trial,
        ground: &Ground,
        seen_by: Option<usize>,
    ) -> Result<Self> {
        let mut frames: Vec<Vec<i16>> = Vec::new();
        let (mut bodies, mut beliefs, mut poses) = (Vec::new(), Vec::new(), Vec::new());
        let (mut stages, mut walks, walkers) =
            (Vec::new(), Vec::new(), trial.field().walkers().count());
        let mut minds = trial.field().instance().has_minds.then(|| Minds::of(trial.field()));
        let outcome = evaluation.watch(player, trial, |field, team| {
            if (frames.len() + beliefs.len()) * frames.first().map_or(0, Vec::len) > MOST_NUMBERS {
                return;
            }
            bodies
                .extend((bodies.len()..field.dogs().len()).map(|dog| Body::of(field, dog, ground)));
            for (_, body) in
                bodies.iter_mut().enumerate().filter(|&(dog, _)| field.has_stopped(dog))
            {
                body.stopped_at.get_or_insert(field.tick());
            }
            beliefs.extend(
                seen_by.and_then(|dog| team.belief(dog)).map(|it| belief_frame(it, ground)),
            );
            stages.resize(field.stage(), field.tick());
            walks.extend((walkers > 0).then(|| {
                field.walkers().flat_map(|it| rounded(ground.point(it.0), ground)).collect()
            }));
            minds.iter_mut().for_each(|minds| minds.note(field));
            let held = (1e4 * f64::from(field.held_ticks())
                / f64::from(field.instance().hold().max(1))) as i16;
            let headings = (0..field.dogs().len()).map(|dog| {
                (100.0 * ground.heading(field.heading(dog).unwrap_or(0.0))).round() as i16
            });
            poses.extend(
                (field.instance().has_bodies || field.instance().hold() > 0)
                    .then(|| [held].into_iter().chain(headings).collect()),
            );
            let positions = field
                .dogs()
                .iter()
                .chain(field.sheep())
                .flat_map(|&at| rounded(ground.point(at), ground));
            let chosen = (0..field.dogs().len()).map(|dog| {
                let sheep = team.chosen_sheep(dog).filter(|&sheep| sheep < field.sheep().len());
                // A dog that numbers anonymous sheep for itself means the one nearest to where it has that.
                let meant = team
                    .belief(dog)
                    .filter(|_| field.body(dog).anonymous)
                    .zip(sheep)
                    .and_then(|(belief, own)| {
                        let distance =
                            |it: &usize| field.sheep()[*it].distance(belief.sheep()[own]);
                        (0..field.sheep().len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
                    });
                meant.or(sheep).map_or(0, |sheep| sheep as i16 + 1)
            });
            frames.push(positions.chain(chosen).chain([field.score() as i16]).collect());
        })?;
        Ok(Self {
            outcome,
            frames,
            bodies,
            poses,
            stages,
            walks,
            walkers,
            minds,
            beliefs,
            unheard: Vec::new(),
        })
    }

    /// Of recorded positions, by tick.
    pub fn of_positions(
        name: &str,
        instance: &Instance,
        [dogs, sheep]: [&[Vec<Point>]; 2],
        ground: &Ground,
    ) -> Self {
        let all = dogs.iter().zip(sheep).map(|(dogs, sheep)| dogs.iter().chain(sheep));
        let unheard = all.clone().map(|it| it.map(|at| at.x.is_nan().into()).collect()).collect();
        // The page moves animals smoothly from tick to tick, so an unheard one waits where it is last or first known.
        let mut places = vec![Point::ZERO; dogs[0].len() + sheep[0].len()];
        let note = |places: &mut [Point], now: &mut dyn Iterator<Item = &Point>| {
            places
                .iter_mut()
                .zip(now)
                .filter(|it| it.1.x.is_finite())
                .for_each(|(place, at)| *place = *at);
        };
        all.rev().for_each(|mut now| note(&mut places, &mut now));
        let frame = |(dogs, sheep): (&Vec<Point>, &Vec<Point>)| {
            note(&mut places, &mut dogs.iter().chain(sheep));
            let score =
                sheep.iter().filter(|&&at| instance.geometry.goal.region.contains(at)).count()
                    as i16;
            let positions = places.iter().flat_map(|&at| rounded(ground.point(at), ground));
            positions.chain(dogs.iter().map(|_| 0)).chain([score]).collect()
        };
        let frames = Vec::from_iter(dogs.iter().zip(sheep).map(frame));
        let outcome = Outcome {
            player: name.to_owned(),
            ticks: frames.len() as u32 - 1,
            ..Outcome::default()
        };
        let bodies = dogs[0]
            .iter()
            .map(|_| Body {
                radius: ground.length(instance.bodies[0].radius),
                fierceness: 1.0,
                ..Body::default()
            })
            .collect();
        Self {
            outcome,
            frames,
            bodies,
            poses: Vec::new(),
            stages: Vec::new(),
            walks: Vec::new(),
            walkers: 0,
            minds: None,
            beliefs: Vec::new(),
            unheard,
        }
    }
}

impl Body {
    fn of(field: &Field, dog: usize, ground: &Ground) -> Self {
        let body = field.body(dog);
        Self {
            kind: (field.instance().bodies.len() > 1).then(|| body.name.clone()),
            radius: ground.length(body.radius),
            has_wheels: body.has_wheels(),
            fierceness: field.fierceness(dog),
            sight: (body.sight < sheepdog_env::Body::NO_LIMIT).then(|| ground.length(body.sight)),
            stopped_at: None,
        }
    }
}

fn belief_frame(belief: &Field, ground: &Ground) -> Vec<i16> {
    let sheep =
        belief.sheep().iter().enumerate().map(|(sheep, &at)| match belief.last_seen(sheep) {
            None => (Point::ZERO, Known::Not),
            Some(0) => (at, Known::InSight),
            Some(_) => (at, Known::Remembered),
        });
    let place =
        belief.place_to_search().map_or((Point::ZERO, Known::Not), |at| (at, Known::Remembered));
    let all = sheep.chain([place]);
    let positions = all.clone().flat_map(|(at, _)| rounded(ground.point(at), ground));
    positions.chain(all.map(|(_, known)| known as i16)).collect()
}

pub fn position(&[x, y]: &[i16; 2]) -> Point {
    Point::new(x.into(), y.into()) / RESOLUTION
}

/// Rounded so that nobody seems to be on the other side of the goal's edge.
fn rounded(at: Point, ground: &Ground) -> [i16; 2] {
    let (x, y) = (at.x * RESOLUTION, at.y * RESOLUTION);
    let ways = [[x.round(), y.round()], [x.floor(), y.floor()], [x.ceil(), y.ceil()]];
    let ways = ways.map(|way| way.map(|number| number as i16));
    let is_true =
        |way: &[i16; 2]| ground.goal.0.contains(position(way)) == ground.goal.0.contains(at);
    ways.into_iter().find(is_true).unwrap_or(ways[0])
}
