//! A learned dog and its briefing as plain data, for a program that has no simulator. Their fields are a stored format.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::body::Body;
use crate::briefing::{Briefing, Kind, Setup};
use crate::flight::Flight;
use crate::geometry::barriers::Barriers;
use crate::geometry::fence::Fence;
use crate::geometry::goal::Goal;
use crate::geometry::map::Map;
use crate::geometry::point::Point;
use crate::geometry::shape::Shape;
use crate::learned::{Learned, Play};
use crate::objective::GoalRule;
use crate::pack::Pack;
use crate::policy::Policy;
use crate::search::SearchArea;
use crate::team::Team;

/// What a file of notes starts with. The CRC-32 of their JSON follows in eight hex digits, and then a new line and that JSON.
pub const MAGIC: &str = "sheepdog-runtime 1 ";
const MOST_DOGS: usize = 1_000;
const MOST_SHEEP: usize = 10_000;

/// All that a [`Team`] is made from, among sheep without minds.
#[derive(Serialize, Deserialize)]
pub struct Notes {
    unit: f64,
    repeat: u32,
    flight: Flight,
    pushes: Vec<f64>,
    pasture: Ground,
    solid: Option<Ground>,
    walls: Option<[Point; 2]>,
    bounds: [Point; 2],
    goal: Goal,
    then: Vec<Shape>,
    margin: f64,
    rule: GoalRule,
    share: f64,
    hold: u32,
    kinds: Vec<(Body, Ground, f64, Option<SearchArea>)>,
    tick_seconds: f64,
    policy: Policy,
}

/// Barriers that have been thickened.
#[derive(Serialize, Deserialize)]
struct Ground {
    walls: Option<[Point; 2]>,
    rails: Vec<[Point; 2]>,
    obstacles: Vec<Shape>,
    keep_out: Vec<Shape>,
    boundary: Option<Shape>,
    is_simple: bool,
    margin: f64,
}

impl Ground {
    fn of(barriers: &Barriers) -> Self {
        let Barriers { walls, fences, obstacles, keep_out, boundary, is_simple, margin, .. } =
            barriers.clone();
        Self {
            walls,
            rails: fences.iter().flat_map(Fence::rails).collect(),
            obstacles,
            keep_out,
            boundary,
            is_simple,
            margin,
        }
    }

    fn barriers(self, unit: f64) -> Barriers {
        let fences = self.rails.iter().map(|&[from, to]| Fence::new(from, to, 0.0, None));
        let mut barriers = Barriers::new(self.walls, fences.collect(), unit);
        barriers.add_obstacles(self.obstacles);
        (barriers.keep_out, barriers.boundary, barriers.is_simple) =
            (self.keep_out, self.boundary, self.is_simple);
        barriers.with_edges(0.0, self.margin.max(barriers.skin))
    }
}

impl Notes {
    /// For a network that measures in `unit`, and decides every `repeat` ticks.
    pub fn new(briefing: &Briefing, policy: Policy, unit: f64, repeat: u32) -> Self {
        let Briefing {
            flight,
            pushes,
            pasture,
            solid,
            walls,
            goal,
            then,
            margin,
            rule,
            share,
            hold,
            kinds,
            tick_seconds,
            ..
        } = briefing.clone();
        let [core, region] = pasture.goals.clone();
        Self {
            unit,
            repeat,
            flight,
            pushes,
            pasture: Ground::of(&pasture.barriers),
            solid: solid.as_deref().map(Ground::of),
            walls,
            bounds: pasture.bounds,
            goal: Goal { core, region, ..goal },
            then,
            margin,
            rule,
            share,
            hold,
            kinds: kinds
                .into_iter()
                .map(|it| (it.body, Ground::of(&it.map.barriers), it.fierceness, it.search))
                .collect(),
            tick_seconds,
            policy,
        }
    }

    /// So many `dogs`, which look for so many `sheep` if that is given. With `black`, only the first so many must go in.
    pub fn team(self, dogs: usize, [sheep, black]: [Option<usize>; 2], seed: u64) -> Result<Team> {
        ensure!((1..=MOST_DOGS).contains(&dogs), "a team has 1 to {MOST_DOGS} dogs, not {dogs}");
        let most = sheep.unwrap_or(MOST_SHEEP);
        ensure!(
            (1..=MOST_SHEEP).contains(&most) && black <= Some(most),
            "a flock has 1 to {MOST_SHEEP} sheep, and no more black ones than that"
        );
        let Self {
            flight,
            pushes,
            walls,
            bounds,
            goal,
            then,
            margin,
            rule,
            share,
            hold,
            tick_seconds,
            ..
        } = self;
        let map = |ground: Ground| {
            Arc::new(Map::new(ground.barriers(flight.unit), &goal, flight.unit, bounds))
        };
        let kind = |(body, ground, fierceness, search)| Kind {
            body,
            map: map(ground),
            fierceness,
            search,
        };
        let (kinds, pasture) =
            (Vec::from_iter(self.kinds.into_iter().map(kind)), map(self.pasture));
        let dealt =
            (1..kinds.len()).flat_map(|kind| std::iter::repeat_n(kind, kinds[kind].body.most));
        let dealt = dealt.chain(std::iter::repeat(0)).take(dogs).collect();
        let (see_the_same, solid) = (
            kinds.iter().all(|it| it.search.is_none()),
            self.solid.map(|it| Arc::new(it.barriers(flight.unit))),
        );
        let briefing = Briefing {
            flight,
            pushes,
            pasture,
            solid,
            walls,
            goal,
            then,
            margin,
            rule,
            share,
            hold,
            kinds,
            tick_seconds,
            minds: None,
        };
        let setup = Setup {
            briefing: Arc::new(briefing),
            kinds: dealt,
            black,
            unit: self.unit,
            repeat: self.repeat,
        };
        let brain = Learned::new(
            Pack::new(setup.clone(), 0..dogs, see_the_same),
            Arc::new(self.policy),
            Play::default(),
            seed,
        );
        Ok(Team::new(setup, Box::new(brain), sheep))
    }
}
