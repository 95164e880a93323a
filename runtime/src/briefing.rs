//! What a dog is told before a game. A real robot could know all of it.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::body::Body;
use crate::flight::Flight;
use crate::geometry::barriers::Barriers;
use crate::geometry::goal::Goal;
use crate::geometry::map::Map;
use crate::geometry::point::Point;
use crate::geometry::shape::Shape;
use crate::objective::{GoalRule, Objective};
use crate::search::SearchArea;

/// The ground, the goal, the dogs' bodies, and a rough table of the sheep's flight.
#[derive(Clone, Debug)]
pub struct Briefing {
    /// That of typical sheep.
    pub flight: Flight,
    /// A lone sheep's step away from one dog, at the middles of equal parts of its range of fear.
    pub pushes: Vec<f64>,
    /// The ways of sheep, which lead round any keep-out areas.
    pub pasture: Arc<Map>,
    /// What really stops a sheep, if there are such areas.
    pub solid: Option<Arc<Barriers>>,
    /// The least and the greatest corner of the walls.
    pub walls: Option<[Point; 2]>,
    /// Where sheep have to go.
    pub goal: Goal,
    /// The goals after that.
    pub then: Vec<Shape>,
    /// How far inside an open edge of a goal sheep are herded.
    pub margin: f64,
    /// What must be there.
    pub rule: GoalRule,
    /// The part of the sheep to move that is enough.
    pub share: f64,
    /// The ticks in a row for which that must hold, or 0.
    pub hold: u32,
    /// The standard dog, then each other kind.
    pub kinds: Vec<Kind>,
    /// The length of a tick, or 0 if it has none.
    pub tick_seconds: f64,
    /// If the sheep have any.
    pub minds: Option<Minds>,
}

impl Briefing {
    /// What a sheep cannot pass.
    #[inline]
    pub fn solid(&self) -> &Barriers {
        self.solid.as_deref().unwrap_or(&self.pasture.barriers)
    }

    /// Fails unless `region` has room for a sheep.
    pub fn check_goal(&self, region: &Shape) -> Result<()> {
        const PROBES: u32 = 32;
        let ([least, most], barriers) = (region.bounds(), &self.pasture.barriers);
        let size = most - least;
        ensure!(
            size.x > 0.0 && size.y > 0.0 && size.length().is_finite(),
            "the goal is empty; write {}",
            region.usage()
        );
        let (corner, size) =
            (barriers.confined(least), barriers.confined(most) - barriers.confined(least));
        let part = |line: u32| (f64::from(line) + 0.5) / f64::from(PROBES);
        let mut probes = (0..PROBES * PROBES)
            .map(|it| corner + Point::new(part(it % PROBES) * size.x, part(it / PROBES) * size.y));
        ensure!(
            probes.any(|at| region.encloses(at) && barriers.is_free(at)),
            "the goal has no room for a sheep: it is outside the field, or in an obstacle or a keep-out area"
        );
        Ok(())
    }

    /// The same with a goal that passed that check, and the goals after it.
    pub fn with_goal(&self, region: Shape, then: &[Shape]) -> Self {
        let goal = Goal::new(region, &self.pasture.barriers, self.flight.unit, self.margin);
        let kind = |kind: &Kind| Kind {
            map: Arc::new(kind.map.with_goal(&goal)),
            search: kind.search.as_ref().map(|it| it.with_goal(&goal.region)),
            ..kind.clone()
        };
        let (kinds, pasture) =
            (self.kinds.iter().map(kind).collect(), Arc::new(self.pasture.with_goal(&goal)));
        Self { kinds, pasture, goal, then: then.to_vec(), ..self.clone() }
    }
}

/// One kind of dog.
#[derive(Clone, Debug)]
pub struct Kind {
    /// What it can do and sense.
    pub body: Body,
    /// The ground as it has it.
    pub map: Arc<Map>,
    /// How many times as far from it sheep react as from a standard dog.
    pub fierceness: f64,
    /// Absent if it can never miss a sheep.
    pub search: Option<SearchArea>,
}

/// What dogs are told of sheep with minds of their own.
#[derive(Clone, Copy, Debug)]
pub struct Minds {
    /// The step that a sheep takes of its own will.
    pub pace: f64,
    /// How near a dog must be to dig one out.
    pub reach: f64,
    /// How far a sheep sees.
    pub sight: f64,
    /// How far it hears.
    pub hearing: f64,
}

/// A briefing, with what is particular to one game and one network.
#[derive(Clone, Debug)]
pub struct Setup {
    /// That of the game's world.
    pub briefing: Arc<Briefing>,
    /// By dog, an index into the briefing's kinds.
    pub kinds: Vec<usize>,
    /// If given, only the first so many sheep must go in, and the others must stay out.
    pub black: Option<usize>,
    /// The length in which the network measures.
    pub unit: f64,
    /// The ticks for which a dog keeps to a decision.
    pub repeat: u32,
}

impl Setup {
    /// That of dog number `dog`.
    #[inline]
    pub fn kind(&self, dog: usize) -> &Kind {
        &self.briefing.kinds[self.kinds[dog]]
    }

    /// The same.
    #[inline]
    pub fn body(&self, dog: usize) -> &Body {
        &self.kind(dog).body
    }

    /// That of a flock of so many `sheep`.
    #[inline]
    pub fn objective(&self, sheep: usize) -> Objective<'_> {
        let Briefing { ref goal, rule, share, .. } = *self.briefing;
        Objective { goal, rule, share, to_move: self.black.map_or(sheep, |black| black.min(sheep)) }
    }
}
