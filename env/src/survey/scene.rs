//! What every dog would work out alike about a field, worked out once.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use sheepdog_runtime::survey::Survey;

use super::cloud::Cloud;
use super::outline::Outline;
use super::released::plain::Flock;
use super::released::team::Team;
use super::site::{Metric, Site};
use super::tree::Tree;
use super::work::{Credit, Standing, Work, soft_maximum};
use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::geometry::route::Leg;
use crate::world::World;
use crate::world::configuration::Task;
use crate::world::instance::Instance;

/// Strays within about this many steps of the last one add to the soft maximum.
const SOFTNESS: f32 = 6.0;

/// Departures from the unit of length and the action repeat that a world implies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scale {
    /// Multiplies [`Field::unit`].
    pub unit_factor: f64,
    /// The ticks in one step, for which a dog keeps to its action.
    pub action_repeat: Option<u32>,
    /// Whether it departs from a briefing's, and not from those of the released observations.
    #[serde(skip)]
    pub(crate) is_briefed: bool,
}

impl Default for Scale {
    fn default() -> Self {
        Self { unit_factor: 1.0, action_repeat: None, is_briefed: false }
    }
}

impl Scale {
    /// The scale of the settings `env.unit` and `env.action_repeat` in `world`, where 0 means the world's own.
    pub fn new(world: &World, unit: f64, action_repeat: u32) -> Self {
        let unit_factor = if unit > 0.0 { unit / world.typical().geometry.unit } else { 1.0 };
        Self {
            unit_factor,
            action_repeat: Some(action_repeat).filter(|&ticks| ticks > 0),
            is_briefed: false,
        }
    }

    /// Those two settings again.
    pub fn settings(self, world: &World) -> (f64, u32) {
        let factor = if self.unit_factor == 1.0 { 0.0 } else { self.unit_factor };
        (factor * world.typical().geometry.unit, self.action_repeat.unwrap_or(0))
    }

    /// The ticks in one step of a game on `field`.
    pub fn repeat(self, field: &Field) -> u32 {
        self.repeat_in(field.instance())
    }

    /// The same in any game of `instance`.
    pub fn repeat_in(self, instance: &Instance) -> u32 {
        let own = || {
            if self.is_briefed {
                instance.typical().briefed_repeat()
            } else {
                instance.action_repeat()
            }
        };
        self.action_repeat.unwrap_or_else(own).max(1)
    }

    /// The length in which a dog measures there.
    pub fn unit_in(self, instance: &Instance) -> f64 {
        self.unit_factor * if self.is_briefed { instance.typical() } else { instance }.geometry.unit
    }
}

/// The parts of a survey that take the most time. Those that nobody reads are left out.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parts {
    /// [`Work::tree`]
    pub tree: bool,
    /// [`Work::area`]
    pub area: bool,
    /// [`Scene::errands`]
    pub errands: bool,
    /// The division of the strays among the dogs, from which candidates are chosen.
    pub duties: bool,
}

impl Parts {
    /// Every part.
    pub const ALL: Self = Self { tree: true, area: true, errands: true, duties: true };
    /// None of them.
    pub const NONE: Self = Self { tree: false, area: false, errands: false, duties: false };

    /// Those in either.
    pub fn and(self, other: Self) -> Self {
        Self {
            tree: self.tree || other.tree,
            area: self.area || other.area,
            errands: self.errands || other.errands,
            duties: self.duties || other.duties,
        }
    }
}

/// Units in one step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Speeds {
    pub dog: f32,
    pub sheep: f32,
}

/// A survey of where the sheep will be after this tick, which no dog can change any more.
///
/// Describing that moment rather than the present one makes a move's effect show in the very next
/// reward. One scene can survey any number of fields, one after the other. Its lengths are in
/// [units](Field::unit).
pub struct Scene {
    /// Sheep that need herding.
    pub(crate) strays: Cloud,
    /// The other sheep, in the advanced task, where they are in the way.
    pub(crate) bystanders: Cloud,
    /// Those that are not at work are hidden.
    pub(crate) dogs: Cloud,
    /// By dog, at work or not.
    pub(crate) dog_sites: Vec<Site>,
    pub(crate) tree: Tree,
    pub(crate) team: Team,
    /// The largest distance of a stray to the gate.
    pub(crate) farthest: f32,
    pub(crate) credit: Credit,
    pub(crate) metric: Metric,
    pub(crate) speeds: Speeds,
    /// Room for what dogs make of their own pictures.
    pub(crate) seen: Survey,
    centre: OnceLock<(Point, Leg)>,
    flock: OnceLock<Flock>,
    /// Of the last survey.
    parts: Parts,
    pub(crate) scale: Scale,
    /// By sheep.
    standings: Vec<Standing>,
    missing: usize,
    outline: Outline,
    work: Work,
}

impl Default for Scene {
    fn default() -> Self {
        Self::with_scale(Scale::default())
    }
}

impl Scene {
    /// A scene for a dog that was trained with `scale`.
    pub fn with_scale(scale: Scale) -> Self {
        Self::with_capacity(scale, 0, 0)
    }

    /// A scene that surveys fields up to this size without allocating. It grows for larger ones.
    pub(crate) fn with_capacity(scale: Scale, dogs: usize, sheep: usize) -> Self {
        Self {
            strays: Cloud::with_capacity(sheep),
            bystanders: Cloud::with_capacity(sheep),
            dogs: Cloud::with_capacity(dogs),
            dog_sites: Vec::with_capacity(dogs),
            tree: Tree::with_capacity(sheep),
            team: Team::with_capacity(dogs, sheep),
            farthest: 0.0,
            credit: Credit::with_capacity(dogs, sheep),
            metric: Metric::default(),
            speeds: Speeds::default(),
            seen: Survey::default(),
            centre: OnceLock::new(),
            flock: OnceLock::new(),
            parts: Parts::ALL,
            scale,
            standings: Vec::with_capacity(sheep),
            missing: 0,
            outline: Outline::with_capacity(sheep),
            work: Work::default(),
        }
    }

    pub(crate) fn flock(&self, field: &Field) -> &Flock {
        self.flock.get_or_init(|| Flock::of(field))
    }

    /// The strays' number and their summed way to the goal, as the observation `plain` has them.
    pub(crate) fn plain_work(&self, field: &Field) -> f64 {
        self.flock(field).strays as f64 + self.flock(field).total / self.metric.unit
    }

    /// Surveys `field`, forgetting the one before.
    pub fn survey(&mut self, field: &Field) {
        self.survey_parts(field, Parts::ALL);
    }

    /// The same with only these `parts`.
    pub fn survey_parts(&mut self, field: &Field, parts: Parts) {
        self.parts = parts;
        let metric = Metric::new(
            field.geometry().chart,
            self.scale.unit_in(field.instance()),
            field.geometry().has_one_way,
        );
        let per_step =
            |speed: f64| (speed * f64::from(self.scale.repeat(field)) / metric.unit) as f32;
        let (dog, sheep) = (field.instance().bodies[0].speed, field.instance().sheep_speed());
        (self.metric, self.speeds) =
            (metric, Speeds { dog: per_step(dog), sheep: per_step(sheep) });
        self.centre.take();
        self.flock.take();

        self.sort_sheep(field);
        self.dogs.clear(metric);
        self.dog_sites.clear();
        for (dog, &position) in field.dogs().iter().enumerate() {
            self.dog_sites.push(super::site_of_point(&metric, field, position));
            self.dogs.push(dog, self.dog_sites[dog]);
            if !field.is_at_work(dog) {
                self.dogs.hide(dog);
            }
        }
        let farthest = self.strays.farthest_out(Site::HUB, 0.0);
        self.farthest = farthest.map_or(0.0, |index| self.strays.site(index).to_gate);
        if parts.tree {
            self.tree.span(&self.strays);
            self.work.tree = self.tree.length;
        }
        let has_sectors = parts.duties && field.rank(0).1 > 1;
        if parts.area || has_sectors {
            self.outline.sort(&self.strays);
        }
        if parts.area {
            self.work.area = self.outline.area(&self.strays);
        }
        if parts.errands || has_sectors {
            self.team.find_keepers(field, &self.dogs, &self.strays);
        }
        if parts.duties {
            self.team.divide(field, &self.dogs, &self.strays, &self.outline);
        }
    }

    fn sort_sheep(&mut self, field: &Field) {
        let (metric, next) = (self.metric, field.next_sheep());
        let mut spared = field.spared(|sheep| field.leg(sheep, next[sheep]).length(next[sheep]));
        spared.sort_unstable();
        self.standings.clear();
        self.missing = 0;
        self.strays.clear(metric);
        self.bystanders.clear(metric);
        let mut work = Work::default();
        for (sheep, &at) in next.iter().enumerate() {
            if field.is_missing(sheep) {
                self.standings.push(Standing::MISSING);
                self.missing += 1;
                continue;
            }
            let mut standing = Standing::of(field, &metric, sheep, at);
            standing.is_spared = spared.binary_search(&sheep).is_ok();
            if !work.count(sheep, &standing, &mut self.strays) && field.task() != Task::Basic {
                self.bystanders.push(sheep, standing.site);
            }
            self.standings.push(standing);
        }
        self.work = work;
    }

    /// The mean position of the known sheep to move, and its way to the goal. Only some observations ask.
    pub(crate) fn centre(&self, field: &Field) -> &(Point, Leg) {
        self.centre.get_or_init(|| {
            let to_move = field.configuration().sheep_to_move().max(1);
            let known = (0..to_move).filter(|&sheep| !field.is_missing(sheep));
            let centre = match known.clone().count() {
                0 => field.geometry().goal.centre,
                count => {
                    known.fold(Point::ZERO, |sum, sheep| sum + field.next_sheep()[sheep])
                        / count as f64
                }
            };
            (centre, field.geometry().leg(centre, false))
        })
    }

    /// The numbers of the sheep that will need herding, in ascending order.
    pub fn strays(&self) -> &[usize] {
        &self.strays.numbers
    }

    /// How many sheep are missing, if the field is a dog's belief.
    pub fn missing(&self) -> usize {
        self.missing
    }

    /// What will remain to be done.
    pub fn work(&self) -> Work {
        self.work
    }

    /// A soft maximum of the steps for a stray's closest dog to reach it and run it home.
    pub fn last_stray_ticks(&self) -> f64 {
        soft_maximum(self.errands(), SOFTNESS).into()
    }

    /// For each stray, the steps for its closest dog to reach it and run it home.
    pub fn errands(&self) -> impl Iterator<Item = f32> + Clone {
        self.team.keepers.iter().enumerate().map(|(index, &(_, path))| {
            path / self.speeds.dog + self.strays.site(index).to_gate / self.speeds.sheep
        })
    }

    /// For each dog, the fall in work over this step among the sheep to which it is the closest
    /// dog, as if it were alone with them. `field` must be the one last surveyed.
    ///
    /// It is that of the forecast for one tick, times the action repeat, so noise has no part in it.
    pub fn work_done(&mut self, field: &Field) -> &[Work] {
        self.credit.credit(
            field,
            &self.dogs,
            &self.standings,
            self.scale.repeat(field) as f32,
            self.parts,
        );
        &self.credit.done
    }

    /// The ticks in one step of a game on `field`.
    pub fn repeat(&self, field: &Field) -> u32 {
        self.scale.repeat(field)
    }

    /// Whether the fall in work over a step is all a dog's own doing, and all in the forecast.
    pub(crate) fn is_exact(&self, field: &Field) -> bool {
        !field.instance().is_uncertain() && self.scale.repeat(field) == 1
    }

    /// The index of a sheep in the cloud of strays.
    pub(crate) fn stray_index(&self, sheep: usize) -> Option<usize> {
        self.strays.numbers.binary_search(&sheep).ok()
    }
}
