//! A world as it is drawn for one game, with all that follows from its keys worked out once.

use std::sync::{Arc, OnceLock};

use fearless_simd::Level;
use sheepdog_runtime::briefing::Briefing;
use sheepdog_runtime::flight::Flight;

use super::body::Body;
use super::ground::barriers;
use super::released::Manner;
use super::rules::Rules;
use super::scatter::scatter;
use super::starts::Pasture;
use crate::geometry::Geometry;
use crate::geometry::barriers::Barriers;
use crate::geometry::goal::Goal;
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
const FAR_AWAY: Point = Point::new(-1e12, 0.0);
const PUSHES: usize = 100;
/// Observations are f32, and must still resolve a small part of a unit.
const MOST_UNITS: f64 = 1e5;
/// The size of the shelter, against the goal's.
const SHELTER: f64 = 0.7;
/// A wandering sheep spreads like a random walk with steps of this many times its pace.
const WANDERING: f64 = 2.5;

/// A [`World`](super::World) with its ranges drawn and its obstacles scattered.
#[derive(Clone, Debug)]
pub struct Instance {
    /// With all that is scattered among the fixed shapes of its kind.
    pub rules: Rules,
    /// With the dogs' `fear` applied.
    pub model: Arc<dyn SheepModel>,
    /// The ground, as the centre of a sheep has it. Keep-out areas count as obstacles there.
    pub geometry: Arc<Geometry>,
    /// What really stops a sheep, if there are such areas.
    pub(super) solid: Option<Arc<Barriers>>,
    /// The walls, fences and obstacles themselves.
    pub barriers: Barriers,
    /// Those that a flying dog has.
    pub(super) sky: Option<Barriers>,
    /// Whether any animal is more than a point.
    pub has_bodies: bool,
    /// By kind of dog, and then the sheep's.
    pub(super) maps: Arc<[OnceLock<Arc<Map>>]>,
    /// How far inside an open edge of the goal sheep are herded.
    pub(super) margin: f64,
    pub(crate) flight: Flight,
    pub(super) pushes: OnceLock<Vec<f64>>,
    /// The standard dog, then each kind.
    pub bodies: Vec<Body>,
    /// What sheep with minds know of it.
    pub minds: Setting,
    /// Whether any sheep has a temperament or is buried.
    pub has_minds: bool,
    pub(crate) level: Level,
    pub(crate) pastures: Arc<[Pasture]>,
    /// Its world with each range at the middle, unless it is that.
    pub(super) typical: Option<Arc<Self>>,
    /// Whether its ground and its bodies are the typical one's.
    pub(super) has_typical_ground: bool,
    pub(super) briefing: OnceLock<Arc<Briefing>>,
    pub(super) repeat: OnceLock<u32>,
    /// Itself with the next of its later goals.
    pub(super) next: OnceLock<Arc<Self>>,
    pub(crate) manner: Manner,
}

impl Instance {
    /// It shares the ways of the `typical` one, if its ground is the same.
    pub(crate) fn new(
        mut rules: Rules,
        bodies: Vec<Body>,
        model: Arc<dyn SheepModel>,
        typical: Option<&Arc<Self>>,
        random: &mut Generator,
    ) -> Result<Self, Fault> {
        rules.check()?;
        model.check()?;
        let is_sound = [model.unit(), model.speed()].iter().all(|it| it.is_finite() && *it > 0.0);
        require("sheep.model", is_sound, "gives sheep that no dog can drive")?;
        let known = typical.map(|it| &**it).filter(|it| it.manner.measures_by_typical_sheep());
        let unit = known.map_or(model.unit(), |it| it.geometry.unit);
        let sheep_speed = known.map_or(model.speed().min(rules.sheep.max_speed), Self::sheep_speed);
        let mut barriers = barriers(&rules, unit);
        let starts = bodies.iter().map(|body| body.start.shape());
        let shapes: Vec<_> =
            starts.chain([rules.goal.region.clone(), rules.sheep.start.shape()]).collect();
        let corners = shapes
            .iter()
            .chain(&barriers.obstacles)
            .chain(&rules.field.keep_out)
            .chain(&rules.goal.then)
            .flat_map(Shape::bounds);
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
        let has_typical_ground = typical.is_some_and(|it| {
            let is_alike = |(a, b): (&Body, &Body)| {
                (&a.start, a.radius, a.flies) == (&b.start, b.radius, b.flies)
            };
            let [own, other] = [&rules, &it.rules].map(|it| {
                (&it.field, &it.goal.region, &it.sheep.start, it.sheep.radius, it.sheep.clearance)
            });
            own == other && bodies.iter().zip(&it.bodies).all(is_alike)
        });
        let like = typical
            .filter(|it| has_typical_ground && (unit, margin) == (it.geometry.unit, it.margin));
        let is_intricate = barriers.is_intricate();
        let barriers = like.map_or_else(|| barriers.ready(), |it| it.barriers.clone());
        let for_sheep = || match sheep_margin > 0.0 || is_intricate {
            true => barriers.thickened(sheep_margin),
            false => barriers.clone(),
        };
        let keep_out = &rules.field.keep_out;
        let solid = like.map_or_else(
            || (!keep_out.is_empty()).then(|| Arc::new(for_sheep())),
            |it| it.solid.clone(),
        );
        let ground = || {
            let for_sheep = if solid.is_some() {
                barriers.keeping_out(keep_out, sheep_margin, unit, sheep_speed)
            } else {
                for_sheep()
            };
            let [least, most] = rules.goal.region.bounds().map(|corner| for_sheep.confined(corner));
            require("goal.region", least.x < most.x && least.y < most.y, "is outside the field")?;
            let among = |barriers| {
                Geometry::new(barriers, rules.goal.region.clone(), bounds, home, unit, margin)
            };
            let mut geometry = among(for_sheep);
            if (sheep_margin > 0.0 || solid.is_some())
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
        let script = Script::new(&rules.scenarios, &rules.temperaments)?;
        let has_minds = !script.temperaments.is_empty() || rules.minds.buried > 0.0;
        let has_numbers = !has_minds || bodies.iter().all(|it| !it.anonymous);
        require(
            "dogs.anonymous",
            has_numbers,
            "cannot be true among sheep with minds, which are spoken to by their numbers",
        )?;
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
        let manner = Manner::new(
            &rules,
            &bodies,
            [unit, sheep_speed],
            is_intricate || solid.is_some() || rules.field.walkers.count > 0.0,
            known.map(|it| it.manner),
        );
        let instance = Self {
            sky: like.map_or_else(
                || bodies.iter().any(|it| it.flies).then(|| barriers.sky()),
                |it| it.sky.clone(),
            ),
            manner,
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
            typical: typical.cloned(),
            has_typical_ground,
            briefing: OnceLock::new(),
            repeat: OnceLock::new(),
            next: OnceLock::new(),
            solid,
        };
        let pastures = like.map_or_else(
            || instance.find_pastures(random).map(Arc::from),
            |it| Ok(Arc::clone(&it.pastures)),
        )?;
        let instance = Self { pastures, ..instance };
        instance.check_later_goals(random).map(|()| instance)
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

    /// Its world with each range at the middle. A dog is told only of that.
    #[inline]
    pub fn typical(&self) -> &Self {
        self.typical.as_deref().unwrap_or(self)
    }

    /// The ticks in a row for which the goal must hold, or 0.
    #[inline]
    pub fn hold(&self) -> u32 {
        (self.rules.goal.hold + 0.5) as u32
    }

    /// The ground as a dog of `kind` has it.
    #[inline]
    pub fn dog_map(&self, kind: usize) -> &Map {
        self.map(kind)
    }

    /// The same for a sheep.
    #[inline]
    pub fn sheep_map(&self) -> &Map {
        self.map(self.bodies.len())
    }

    /// That of a `kind` of dog, or after those the sheep's. Bodies of one size share theirs.
    #[inline]
    pub(super) fn map(&self, kind: usize) -> &Arc<Map> {
        self.maps[kind].get_or_init(|| match self.first_like(kind) {
            first if first < kind => Arc::clone(self.map(first)),
            _ => self.new_map(kind, &self.geometry.goal, self.geometry.unit),
        })
    }

    /// The first kind that has the same ground.
    pub(super) fn first_like(&self, kind: usize) -> usize {
        let may_share = kind < self.bodies.len() || self.solid.is_none();
        (0..kind).find(|&other| may_share && self.size(other) == self.size(kind)).unwrap_or(kind)
    }

    /// Its radius, and whether it flies.
    fn size(&self, kind: usize) -> (f64, bool) {
        let sheep = (self.rules.sheep.radius + self.rules.sheep.clearance, false);
        self.bodies.get(kind).map_or(sheep, |body| (body.radius, body.flies))
    }

    pub(super) fn new_map(&self, kind: usize, goal: &Goal, unit: f64) -> Arc<Map> {
        let barriers = match self.bodies.get(kind) {
            Some(body) => self.barriers_for(body).thickened(body.radius),
            None => self.barriers.keeping_out(
                &self.rules.field.keep_out,
                self.size(kind).0,
                unit,
                self.typical().sheep_speed(),
            ),
        };
        Arc::new(Map::new(barriers, goal, unit, self.geometry.bounds))
    }

    /// What the centre of a sheep cannot pass.
    #[inline]
    pub fn sheep_barriers(&self) -> &Barriers {
        self.solid.as_deref().unwrap_or(&self.geometry.barriers)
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
        self.sheep_barriers().bounce(from, step.cut(self.longest_sheep_step()))
    }

    /// The same for many, whose `steps` become their positions.
    pub(crate) fn sheep_moves(&self, sheep: &[Point], steps: &mut [Point]) {
        let longest = self.longest_sheep_step();
        if longest < f64::INFINITY {
            steps.iter_mut().for_each(|step| *step = step.cut(longest));
        }
        self.sheep_barriers().bounce_all(sheep, steps);
    }

    /// The first step of the first of these `sheep`, in the open and with one `dog`.
    fn probe(&self, sheep: &[Point], dog: Point) -> Point {
        let (states, mut steps) =
            (&self.model.first_state().repeat(sheep.len()), vec![Point::ZERO; sheep.len()]);
        let herd = Herd {
            sheep,
            earlier: sheep,
            states,
            dogs: &[dog],
            inverse_fear: &[],
            barriers: None,
            level: self.level,
        };
        self.model.drifts(herd, &mut steps);
        self.model.forecast(&mut steps);
        steps[0]
    }

    /// A lone sheep's step away from a dog at that `distance`. Whatever else draws it is no push of the dog's.
    fn push(&self, distance: f64) -> f64 {
        let step = |dog| self.probe(&[Point::new(distance, 0.0)], dog);
        (step(Point::ZERO) - step(FAR_AWAY)).cut(self.longest_sheep_step()).x
    }

    /// That at the middles of equal parts of its range of fear.
    pub fn pushes(&self) -> &[f64] {
        let middle = |part: usize| self.fear_radius() * (part as f64 + 0.5) / PUSHES as f64;
        self.pushes.get_or_init(|| (0..PUSHES).map(|part| self.push(middle(part))).collect())
    }

    /// How hard a sheep is drawn to mates nearby, beside the push of a dog a unit away. Some are drawn only when afraid.
    pub(crate) fn cohesion(&self) -> f64 {
        let unit = self.flight.unit;
        let flock = [[0.0, 0.0], [-0.1, 1.5], [0.1, 1.5]].map(|[x, y]| Point::new(x, y) * unit);
        let pull = |dog| (self.probe(&flock, dog) - self.probe(&flock[..1], dog)).y;
        let most = pull(FAR_AWAY).max(pull(Point::new(-unit, 0.0))).max(0.0);
        most / self.push(unit).max(1e-3 * self.flight.speed)
    }

    /// Whether every dog knows where everyone is.
    pub fn dogs_see_all(&self) -> bool {
        !self.has_minds && self.bodies.iter().all(Body::sees_all)
    }

    /// Whether a sheep's step may differ from its forecast.
    #[inline]
    pub fn is_uncertain(&self) -> bool {
        self.has_minds || self.has_bodies || self.has_nerves() || self.model.is_noisy()
    }

    /// Whether sheep differ in their flight, or lose some of it.
    #[inline]
    pub fn has_nerves(&self) -> bool {
        self.rules.sheep.boldness + self.rules.sheep.habituation > 0.0
    }

    /// The typical step of the random walk by which a sheep that is left alone gets lost.
    pub fn restlessness(&self) -> f64 {
        self.flight.restlessness
    }
}
