//! A world as it is drawn for one game.

use fearless_simd::Level;
use rand::{Rng, RngExt};

use super::Body;
use super::rules::{Fault, Rules, Start, require};
use super::scatter::{TRIES, scatter};
use crate::geometry::{Barriers, Fence, Geometry, Shape, bounds_of};
use crate::minds::{Found, Place, Script};
use crate::sheep::Model;
use crate::{Generator, Point};

/// A gate wider than this many units is an open gap, which sheep need not take in the middle.
const WIDEST_GATE: f64 = 6.0;
/// Sheep that wander are herded this many of their steps beyond an open edge of the goal.
const MARGIN_STEPS: f64 = 20.0;
/// Observations are f32, and must still resolve a small part of a unit.
const MOST_UNITS: f64 = 1e5;
const MOST_REPEAT: f64 = 50.0;
/// Restless sheep take steps of their own that are this part of a driven one's.
const RESTLESS: f64 = 0.5;
/// The size of the shelter, against the goal's.
const SHELTER: f64 = 0.7;
/// A wandering sheep spreads like a random walk with steps of this many times its pace.
const WANDERING: f64 = 2.5;
/// Starting positions that are tried for a way to the goal.
const PROBES: usize = 24;

#[derive(Debug)]
pub struct Arena {
    /// With all that is scattered among the fixed shapes of its kind.
    pub rules: Rules,
    /// With the dogs' `fear` applied.
    pub model: Model,
    pub geometry: Geometry,
    /// The standard dog, then each kind.
    pub bodies: Vec<Body>,
    pub script: Script,
    /// Whether any sheep has a temperament or is buried.
    pub has_minds: bool,
    /// The part of the goal that sheep make for, so that crowding does not push them out again.
    pub(crate) shelter: Shape,
    pub(crate) level: Level,
    action_repeat: u32,
}

impl Arena {
    pub(super) fn new(mut rules: Rules, random: &mut Generator) -> Result<Self, Fault> {
        rules.check()?;
        let model = rules.sheep.model.clone().with_fear(rules.dogs.fear);
        let (unit, mut barriers) = (model.unit(), barriers(&rules, model.unit()));
        let bodies = rules.dogs.bodies();
        let starts = bodies.iter().map(|body| body.start.shape());
        let shapes: Vec<_> = starts.chain([rules.goal.region, rules.sheep.start.shape()]).collect();
        let corners = shapes.iter().chain(&barriers.obstacles).flat_map(Shape::bounds);
        let content = bounds_of(corners.chain(barriers.fences.iter().flat_map(|fence| fence.ends)));
        let bounds = rules.size().map_or(content, |size| [Point::ZERO, size]);
        let too_wide =
            format!("spans over {MOST_UNITS} times the {unit} at which its sheep are driven");
        require("field.size", bounds.iter().all(|it| it.length() < MOST_UNITS * unit), &too_wide)?;

        scatter(&mut rules, &mut barriers, bounds, unit, random)?;
        let (home, margin) =
            (rules.sheep.start.shape().centre(), MARGIN_STEPS * model.restlessness());
        let [least, most] = rules.goal.region.bounds().map(|corner| barriers.confined(corner));
        require("goal.region", least.x < most.x && least.y < most.y, "is outside the field")?;
        let geometry = Geometry::new(barriers, rules.goal.region, bounds, home, unit, margin);
        let fastest = rules.dogs.speed.max(model.speed());
        let action_repeat = (unit / fastest).round().clamp(1.0, MOST_REPEAT) as u32;
        let script = Script::new(&rules.scenarios, &rules.temperaments)?;
        let has_minds = !script.temperaments.is_empty() || rules.minds.buried > 0.0;
        let shelter = match rules.goal.region {
            Shape::Rectangle(_) => {
                Shape::Rectangle([least.x, least.y, most.x, most.y]).scaled(SHELTER)
            }
            circle => circle.scaled(SHELTER),
        };
        let arena = Self {
            rules,
            model,
            geometry,
            bodies,
            script,
            has_minds,
            shelter,
            level: Level::new(),
            action_repeat,
        };
        arena.check_playable(random).map(|()| arena)
    }

    /// The ticks for which a learned dog keeps to a decision: about those that it needs to run a unit.
    pub fn action_repeat(&self) -> u32 {
        self.action_repeat
    }

    /// Whether every dog knows where everyone is.
    pub fn dogs_see_all(&self) -> bool {
        !self.has_minds && self.bodies.iter().all(Body::sees_all)
    }

    /// Whether a sheep's step may differ from its forecast.
    #[inline]
    pub fn is_uncertain(&self) -> bool {
        self.has_minds || self.model.is_noisy()
    }

    /// The typical step of the random walk by which a sheep that is left alone gets lost.
    pub fn restlessness(&self) -> f64 {
        let is_wilful = !self.script.temperaments.is_empty();
        self.model.restlessness().max(if is_wilful {
            WANDERING * self.rules.minds.pace
        } else {
            0.0
        })
    }

    /// Where `place` is, if the world has it.
    pub fn locate(&self, place: Place) -> Option<Found> {
        let shape = match place {
            Place::Refuge(id) => (id == 1).then_some(self.shelter),
            Place::Building(id) => {
                self.rules.field.buildings.get((id as usize).wrapping_sub(1)).copied()
            }
            Place::Point(at) => return at.dot(at).is_finite().then(|| Found::point(at, None)),
        };
        shape.map(|shape| Found { place, shape, dog: None })
    }

    /// Whether sheep stray so much by themselves that they leave an open goal again.
    pub fn has_restless_sheep(&self) -> bool {
        self.model.restlessness() > RESTLESS * self.model.speed()
    }

    /// Where animal number `index` (from 0) of `count` starts, unless no free place turns up.
    pub(crate) fn start(
        &self,
        start: Start,
        index: usize,
        count: usize,
        random: &mut impl Rng,
    ) -> Option<Point> {
        let position = |attempt: usize| match start {
            Start::Line([x0, y0, x1, y1]) => {
                let part = if attempt == 0 {
                    (index + 1) as f64 / (count + 1) as f64
                } else {
                    random.random()
                };
                Point::new(x0 + (x1 - x0) * part, y0 + (y1 - y0) * part)
            }
            _ => start.shape().sample(random),
        };
        (0..TRIES).map(position).find(|&at| self.geometry.barriers.is_free(at))
    }

    fn check_playable(&self, random: &mut Generator) -> Result<(), Fault> {
        let (Rules { goal, sheep, .. }, geometry) = (&self.rules, &self.geometry);
        let [least, most] = goal.region.bounds().map(|corner| geometry.barriers.confined(corner));
        let in_field = Shape::Rectangle([least.x, least.y, most.x, most.y]);
        let is_usable = |at| goal.region.contains(at) && geometry.barriers.is_free(at);
        let has_room = (0..TRIES).any(|_| is_usable(in_field.sample(random)));
        require("goal.region", has_room, "is inside an obstacle or outside the field")?;
        let mut has_work = false;
        for index in 0..PROBES {
            let mut start = |key: &str, start| {
                let at = self.start(start, index, PROBES, random);
                require(
                    key,
                    at.is_some(),
                    "is outside the field, on a fence or inside an obstacle",
                )?;
                Ok(at.unwrap_or_default())
            };
            let sheep = start("sheep.start", sheep.start)?;
            let is_home = geometry.goal.region.contains(sheep);
            let has_way = is_home || geometry.route(sheep, false).is_some();
            let shut_out = |at: Point, to| {
                format!(
                    "has no way to the {to} from ({:.3}, {:.3}); is a gate missing?",
                    at.x, at.y
                )
            };
            if !has_way {
                return require("sheep.start", false, &shut_out(sheep, "goal"));
            }
            let standard = &self.bodies[0];
            let starts = self
                .bodies
                .iter()
                .enumerate()
                .filter(|&(kind, it)| kind == 0 || it.start != standard.start);
            for (kind, body) in starts {
                let key = if kind == 0 {
                    "dogs.start"
                } else {
                    &format!("dogs.kinds.{}.start", kind - 1)
                };
                let dog = start(key, body.start)?;
                if !is_home && !geometry.connects(dog, sheep) {
                    return require(key, false, &shut_out(dog, "sheep"));
                }
            }
            has_work |= !is_home;
        }
        require("sheep.start", has_work, "is inside the goal, so there is nothing to do")
    }
}

fn barriers(rules: &Rules, unit: f64) -> Barriers {
    let walls = rules.size().map(|size| Shape::Rectangle([0.0, 0.0, size.x, size.y]));
    let fences = rules.field.fences.iter().flat_map(|it| {
        let fence = Fence::new(it.from, it.to, it.gate, walls.as_ref());
        let rail = |[from, to]: [Point; 2]| Fence::new(from, to, 0.0, walls.as_ref());
        if it.gate > WIDEST_GATE * unit {
            fence.rails().into_iter().map(rail).collect()
        } else {
            vec![fence]
        }
    });
    let mut barriers = Barriers::new(rules.size(), fences.collect());
    barriers.add_obstacles(rules.field.obstacles.iter().chain(&rules.field.fires).copied());
    barriers
}
