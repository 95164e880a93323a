//! A world as it is drawn for one game, with all that follows from its keys worked out once.

use std::sync::{Arc, OnceLock};

use fearless_simd::Level;
use sheepdog_runtime::flight::{BULKY, Flight};

use super::body::Body;
use super::ground::barriers;
use super::rules::Rules;
use super::scatter::scatter;
use super::starts::Pasture;
use crate::geometry::Geometry;
use crate::geometry::barriers::Barriers;
use crate::geometry::map::Map;
use crate::geometry::point::Point;
use crate::geometry::shape::{Shape, bounds_of};
use crate::io::{Fault, require};
use crate::minds::Setting;
use crate::minds::script::Script;
use crate::seed::Generator;
use crate::sheep::{Herd, SheepModel};

/// Sheep that wander are herded this many of their steps beyond an open edge of the goal.
const MARGIN_STEPS: f64 = 20.0;
/// With a hold, that is at least this many units.
const HELD_MARGIN: f64 = 0.25;
/// A sheep among bodies takes steps of at most this many times its usual ones.
const LEAP: f64 = 4.0;
const PUSHES: usize = 100;
/// Observations are f32, and must still resolve a small part of a unit.
const MOST_UNITS: f64 = 1e5;
const MOST_REPEAT: f64 = 50.0;
/// Restless sheep take steps of their own that are this part of a driven one's.
const RESTLESS: f64 = 0.5;
/// The size of the shelter, against the goal's.
const SHELTER: f64 = 0.7;
/// A wandering sheep spreads like a random walk with steps of this many times its pace.
const WANDERING: f64 = 2.5;

/// A [`World`](super::World) with its ranges drawn and its obstacles scattered.
///
/// In a physical world, its unit, action repeat, sheep's speed, range of fear and pushes are the same in all games.
#[derive(Debug)]
pub struct Instance {
    /// With all that is scattered among the fixed shapes of its kind.
    pub rules: Rules,
    /// With the dogs' `fear` applied.
    pub model: Arc<dyn SheepModel>,
    /// The ground, as the centre of a sheep has it.
    pub geometry: Arc<Geometry>,
    /// The walls, fences and obstacles themselves.
    pub barriers: Barriers,
    /// Those that a flying dog has.
    sky: Option<Barriers>,
    /// Whether any animal is more than a point.
    pub has_bodies: bool,
    /// By kind of dog, and then the sheep's.
    maps: Arc<[OnceLock<Map>]>,
    /// How far inside an open edge of the goal sheep are herded.
    margin: f64,
    pub(crate) flight: Flight,
    pushes: OnceLock<Vec<f64>>,
    /// The standard dog, then each kind.
    pub bodies: Vec<Body>,
    /// What sheep with minds know of it.
    pub minds: Setting,
    /// Whether any sheep has a temperament or is buried.
    pub has_minds: bool,
    pub(crate) level: Level,
    pub(crate) pastures: Arc<[Pasture]>,
    action_repeat: u32,
    physicality: f64,
}

impl Instance {
    /// It shares the ways of the `typical` one, if its ground is the same.
    pub(crate) fn new(
        mut rules: Rules,
        bodies: Vec<Body>,
        model: Arc<dyn SheepModel>,
        typical: Option<&Self>,
        random: &mut Generator,
    ) -> Result<Self, Fault> {
        rules.check()?;
        model.check()?;
        let is_sound = [model.unit(), model.speed()].iter().all(|it| it.is_finite() && *it > 0.0);
        require("sheep.model", is_sound, "gives sheep that no dog can drive")?;
        // A real robot cannot know which sheep were drawn, so all that it measures by is that of the typical ones.
        let known = typical.filter(|it| it.is_physical());
        let unit = known.map_or(model.unit(), |it| it.geometry.unit);
        let sheep_speed = known.map_or(model.speed().min(rules.sheep.max_speed), Self::sheep_speed);
        let mut barriers = barriers(&rules, unit);
        let starts = bodies.iter().map(|body| body.start.shape());
        let shapes: Vec<_> =
            starts.chain([rules.goal.region.clone(), rules.sheep.start.shape()]).collect();
        let corners = shapes.iter().chain(&barriers.obstacles).flat_map(Shape::bounds);
        let content = bounds_of(corners.chain(barriers.fences.iter().flat_map(|fence| fence.ends)));
        let bounds = rules.walls().unwrap_or(content);
        let (room, sheep_margin) = (
            rules.size().map_or(f64::INFINITY, |it| it.x.min(it.y) / 2.0),
            rules.sheep.radius + rules.sheep.clearance,
        );
        require(
            "sheep.radius",
            sheep_margin < room,
            "with `sheep.clearance` leaves no room between the walls",
        )?;
        require(
            "dogs.radius",
            bodies.iter().all(|body| body.radius < room),
            "leaves no room between the walls",
        )?;
        let too_wide =
            format!("spans over {MOST_UNITS} times the {unit} at which its sheep are driven");
        require("field.size", bounds[0].distance(bounds[1]) < MOST_UNITS * unit, &too_wide)?;

        scatter(&mut rules, &mut barriers, (bounds, &bodies[0].start), unit, random)?;
        let held = if rules.goal.hold > 0.0 { HELD_MARGIN * unit } else { 0.0 };
        let margin = known.map_or((MARGIN_STEPS * model.restlessness()).max(held), |it| it.margin);
        let home = rules.sheep.start.shape().centre();
        let like = typical.filter(|it| {
            let is_alike = |(a, b): (&Body, &Body)| {
                (&a.start, a.radius, a.flies) == (&b.start, b.radius, b.flies)
            };
            let [own, other] = [&rules, &it.rules].map(|it| {
                (&it.field, &it.goal.region, &it.sheep.start, it.sheep.radius, it.sheep.clearance)
            });
            own == other
                && (unit, margin) == (it.geometry.unit, it.margin)
                && bodies.iter().zip(&it.bodies).all(is_alike)
        });
        let is_intricate = barriers.is_intricate();
        let barriers = like.map_or_else(|| barriers.ready(), |it| it.barriers.clone());
        let ground = || {
            let for_sheep = if sheep_margin > 0.0 || is_intricate {
                barriers.thickened(sheep_margin)
            } else {
                barriers.clone()
            };
            let [least, most] = rules.goal.region.bounds().map(|corner| for_sheep.confined(corner));
            require("goal.region", least.x < most.x && least.y < most.y, "is outside the field")?;
            let among = |barriers| {
                Geometry::new(barriers, rules.goal.region.clone(), bounds, home, unit, margin)
            };
            let mut geometry = among(for_sheep);
            if sheep_margin > 0.0
                && !is_intricate
                && barriers.fences.iter().any(|it| it.gate().is_some())
            {
                geometry.entrance = among(barriers.clone()).entrance;
            }
            Ok(Arc::new(geometry))
        };
        let geometry = like.map_or_else(ground, |it| Ok(Arc::clone(&it.geometry)))?;
        let [least, most] =
            rules.goal.region.bounds().map(|corner| geometry.barriers.confined(corner));
        let has_bodies = sheep_margin > 0.0 || !bodies.iter().all(Body::is_point);
        let fastest = bodies[0].speed.max(sheep_speed);
        // A body cannot run through a sheep to mend a late decision.
        let clumsiness = |body: &Body| {
            let size = (body.radius + sheep_margin) / (BULKY * unit);
            size.max(body.lag()).max(f64::from(body.has_wheels())).min(1.0)
        };
        let clumsiness = bodies.iter().map(clumsiness).fold(0.0, f64::max);
        let own = unit / fastest / (1.0 + clumsiness);
        // On a map a decision costs far more than a tick, so a fast dog's lasts until a sheep has gone most of a unit.
        let on_maps = (0.75 * unit / sheep_speed).min(4.0 * unit / fastest);
        let freedom = if bodies[0].flies { 1.0 } else { 1.0 - clumsiness };
        let longer = if is_intricate { freedom * (on_maps - own).max(0.0) } else { 0.0 };
        let action_repeat = (own + longer).round().clamp(1.0, MOST_REPEAT) as u32;
        let script = Script::new(&rules.scenarios, &rules.temperaments)?;
        let has_minds = !script.temperaments.is_empty() || rules.minds.buried > 0.0;
        let wandering =
            if script.temperaments.is_empty() { 0.0 } else { WANDERING * rules.minds.pace };
        let minds = Setting {
            script,
            rules: rules.minds.clone(),
            fires: rules.field.fires.clone(),
            buildings: rules.field.buildings.clone(),
            shelter: rules.goal.region.cut_to([least, most]).scaled(SHELTER),
        };
        let (level, pastures) = (Level::new(), Arc::default());
        let needs_pilot = is_intricate
            || bodies.iter().any(|it| it.flies)
            || rules.goal.hold >= 0.5
            || rules.sheep.model["model"].as_str() == Some("forces");
        let instance = Self {
            sky: like.map_or_else(
                || bodies.iter().any(|it| it.flies).then(|| barriers.sky()),
                |it| it.sky.clone(),
            ),
            physicality: if needs_pilot { 1.0 } else { clumsiness },
            barriers,
            has_bodies,
            maps: like.map_or_else(
                || (0..=bodies.len()).map(|_| OnceLock::new()).collect(),
                |it| Arc::clone(&it.maps),
            ),
            margin,
            flight: Flight {
                unit,
                radius: rules.sheep.radius,
                speed: sheep_speed,
                fear_radius: known.map_or(model.fear_radii()[0], Self::fear_radius),
                restlessness: model.restlessness().max(wandering),
            },
            pushes: known.map_or_else(OnceLock::new, |it| it.pushes().to_vec().into()),
            rules,
            model,
            geometry,
            bodies,
            minds,
            has_minds,
            level,
            pastures,
            action_repeat: known.map_or(action_repeat, |it| it.action_repeat),
        };
        let pastures = like.map_or_else(
            || instance.find_pastures(random).map(Arc::from),
            |it| Ok(Arc::clone(&it.pastures)),
        )?;
        Ok(Self { pastures, ..instance })
    }

    /// The kind of each dog: `requests` are granted in order of id while the kinds last, and the rest are dealt.
    /// Also counts those refused.
    pub fn deal(&self, requests: &[Option<&str>]) -> (Vec<usize>, usize) {
        let bodies = &self.bodies;
        let mut left: Vec<_> = bodies.iter().map(|body| body.most).collect();
        let mut take = |wanted: &dyn Fn(usize) -> bool| {
            let kind = (0..bodies.len()).find(|&kind| wanted(kind) && left[kind] > 0)?;
            left[kind] -= 1;
            Some(kind)
        };
        let granted: Vec<_> = requests
            .iter()
            .map(|name| name.map(|name| take(&|kind| bodies[kind].name == name)))
            .collect();
        let kinds =
            granted.iter().map(|own| own.unwrap_or_else(|| take(&|kind| kind > 0)).unwrap_or(0));
        (kinds.collect(), granted.iter().filter(|own| **own == Some(None)).count())
    }

    /// The ticks for which a learned dog keeps to a decision: about those that it needs to run a unit, or half one with bodies.
    pub fn action_repeat(&self) -> u32 {
        self.action_repeat
    }

    /// The ticks in a row for which the goal must hold, or 0.
    #[inline]
    pub fn hold(&self) -> u32 {
        (self.rules.goal.hold + 0.5) as u32
    }

    /// Whether it has bodies, a hold, drones, polygons or sheep of forces. All dogs then go round sheep and keep apart.
    #[inline]
    pub fn is_physical(&self) -> bool {
        self.physicality > 0.0
    }

    /// How far that holds, from 0 to 1, so that the smallest body changes little.
    pub(crate) fn physicality(&self) -> f64 {
        self.physicality
    }

    /// The ground as a dog of `kind` has it.
    pub fn dog_map(&self, kind: usize) -> &Map {
        let body = &self.bodies[kind];
        self.maps[kind].get_or_init(|| self.map(self.barriers_for(body).thickened(body.radius)))
    }

    fn map(&self, barriers: Barriers) -> Map {
        Map::new(barriers, &self.geometry.goal, self.geometry.unit, self.geometry.bounds)
    }

    /// The same for a sheep.
    pub fn sheep_map(&self) -> &Map {
        let margin = self.rules.sheep.radius + self.rules.sheep.clearance;
        match self.bodies.iter().position(|body| body.radius == margin && !body.flies) {
            Some(kind) => self.dog_map(kind),
            None => self.maps[self.bodies.len()]
                .get_or_init(|| self.map(self.barriers.thickened(margin))),
        }
    }

    /// The distance at which a dog touches a sheep.
    pub fn contact(&self, body: &Body) -> f64 {
        self.flight.contact(body)
    }

    /// How much it matters that a dog can touch a sheep, from 0 for points to 1.
    pub fn bulk(&self, body: &Body) -> f64 {
        self.flight.bulk(self.contact(body))
    }

    /// What a dog may not move through.
    #[inline]
    pub fn barriers_for(&self, body: &Body) -> &Barriers {
        self.sky.as_ref().filter(|_| body.flies).unwrap_or(&self.barriers)
    }

    /// Bodies that start a tick farther apart than this have no bearing on each other in it.
    pub(crate) fn body_reach(&self) -> f64 {
        let dogs = self.bodies.iter().map(|body| body.radius + body.speed * (2.0 + body.lag()));
        2.0 * dogs.fold(self.rules.sheep.radius + 2.0 * self.longest_sheep_step(), f64::max)
    }

    /// The step of a sheep that a dog drives well.
    pub fn sheep_speed(&self) -> f64 {
        self.flight.speed
    }

    /// The range of fear that dogs reckon with.
    pub fn fear_radius(&self) -> f64 {
        self.flight.fear_radius
    }

    /// Among bodies there is always a limit, far above a driven sheep's step, so that nobody jumps over another.
    #[inline]
    pub fn longest_sheep_step(&self) -> f64 {
        match self.rules.sheep.max_speed {
            f64::INFINITY if self.has_bodies => LEAP * (self.model.speed() + self.restlessness()),
            given => given,
        }
    }

    /// Where a sheep's `step` takes it, other bodies aside.
    #[inline(always)]
    pub(crate) fn sheep_move(&self, from: Point, step: Point) -> Point {
        self.geometry.barriers.bounce(from, step.cut(self.longest_sheep_step()))
    }

    /// The same for many, whose `steps` become their positions.
    pub(crate) fn sheep_moves(&self, sheep: &[Point], steps: &mut [Point]) {
        let longest = self.longest_sheep_step();
        if longest < f64::INFINITY {
            steps.iter_mut().for_each(|step| *step = step.cut(longest));
        }
        self.geometry.barriers.bounce_all(sheep, steps);
    }

    /// A lone sheep's step away from one dog, at the middles of equal parts of its range of fear.
    pub fn pushes(&self) -> &[f64] {
        let step = |sheep: Point, dog: Point| {
            let (sheep, states, mut step) = (&[sheep], &self.model.first_state(), [Point::ZERO]);
            let herd = Herd {
                sheep,
                earlier: sheep,
                states,
                dogs: &[dog],
                inverse_fear: &[],
                barriers: None,
                level: self.level,
            };
            self.model.drifts(herd, &mut step);
            self.model.forecast(&mut step);
            step[0]
        };
        let probe = |part: usize| {
            let at = Point::new(self.fear_radius() * (part as f64 + 0.5) / PUSHES as f64, 0.0);
            // Whatever else draws it is no push of the dog's.
            (step(at, Point::ZERO) - step(at, Point::new(-1e12, 0.0)))
                .cut(self.longest_sheep_step())
                .x
        };
        self.pushes.get_or_init(|| (0..PUSHES).map(probe).collect())
    }

    /// Whether every dog knows where everyone is.
    pub fn dogs_see_all(&self) -> bool {
        !self.has_minds && self.bodies.iter().all(Body::sees_all)
    }

    /// Whether its dogs differ, miss things or break down.
    pub fn has_flawed_dogs(&self) -> bool {
        self.bodies.len() > 1 || !self.dogs_see_all() || self.bodies[0].failure > 0.0
    }

    /// Whether its dogs can do their work with positions alone.
    pub fn suits_plain(&self) -> bool {
        !self.has_minds
            && self.bodies.iter().all(|body| !body.is_short_sighted() && body.failure == 0.0)
    }

    /// The names of the ways in which it differs from the default game, in the order in which their recipes apply.
    pub fn traits(&self) -> impl Iterator<Item = &'static str> + use<> {
        let (is_restless, is_centre) =
            (self.has_restless_sheep(), self.rules.goal.rule == super::rules::GoalRule::Centre);
        let all = [
            ("centre_goal", is_centre),
            ("restless_sheep", is_restless && !is_centre),
            ("flawed_dogs", self.has_flawed_dogs()),
            ("guarded_goal", is_restless && self.bodies[0].is_short_sighted()),
            ("minds", self.has_minds),
            ("physical", self.is_physical() && self.suits_plain()),
            (
                "lone_sheep",
                self.is_physical() && self.suits_plain() && !self.model.is_social() && !is_centre,
            ),
        ];
        all.into_iter().filter_map(|(name, holds)| holds.then_some(name))
    }

    /// Whether a sheep's step may differ from its forecast.
    #[inline]
    pub fn is_uncertain(&self) -> bool {
        self.has_minds || self.has_bodies || self.model.is_noisy()
    }

    /// The typical step of the random walk by which a sheep that is left alone gets lost.
    pub fn restlessness(&self) -> f64 {
        self.flight.restlessness
    }

    /// Whether sheep stray so much by themselves that they leave an open goal again.
    pub fn has_restless_sheep(&self) -> bool {
        self.model.restlessness() > RESTLESS * self.sheep_speed()
    }
}
