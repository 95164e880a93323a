//! What dogs that see the same would all work out, once for all of them.
//!
//! It is of where the sheep will be after this tick, which no dog can change any more. Lengths are in units.

pub mod around;
pub mod cloud;
pub mod site;
pub mod tree;

use self::cloud::{ANYWHERE, Cloud, Distance};
use self::site::{Metric, Site};
use self::tree::Tree;
use crate::briefing::Setup;
use crate::geometry::Chart;
use crate::geometry::map::Way;
use crate::geometry::point::Point;
use crate::tracker::{Status, Tracker};

/// What a unit of running costs a dog, against a unit that its sheep is farther out.
pub const DETOUR: f32 = 0.8;
/// Strays this close together are driven by one dog.
const HANDFUL: f32 = 1.5;
/// The dogs at work share lanes that are this wide in all.
const LANES_WIDTH: f32 = 60.0;

/// A sheep that is not missing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Known {
    pub at: Point,
    /// Into the goal, or out of it for a white sheep that is in it.
    pub way: Way,
    pub site: Site,
}

/// The strays that two divisions of the work give to one dog, as indices among the strays.
#[derive(Clone, Copy, Default)]
pub struct Duties {
    /// Of those to which it is the closest dog, the one most worth running to, and its worth.
    pub handy: Option<(usize, f32)>,
    /// The one that it gets when strays, farthest out first, each call the nearest free dog.
    pub call: Option<usize>,
}

/// One survey serves any number of trackers, one after the other.
#[derive(Default)]
pub struct Survey {
    pub metric: Metric,
    /// By sheep.
    pub sheep: Vec<Known>,
    /// The sheep that need herding.
    pub strays: Cloud,
    /// The other known ones.
    pub bystanders: Cloud,
    /// Those that are not at work are hidden.
    pub dogs: Cloud,
    /// By dog, at work or not.
    pub dog_sites: Vec<Site>,
    pub at_work: usize,
    pub tree: Tree,
    /// By dog.
    pub duties: Vec<Duties>,
    /// The sum and the greatest of the strays' ways.
    pub total: f32,
    pub farthest: f32,
    /// The mean of the known sheep to move.
    pub centre: Known,
    pub missing: usize,
    /// How many sheep to move are in the goal, and the sum of the standard deviations of their positions.
    pub home: [f32; 2],
    keepers: Vec<(usize, f32)>,
    spared: Vec<usize>,
    free_dogs: Cloud,
    waiting: Cloud,
}

impl Survey {
    /// Surveys the picture of `tracker`, forgetting the one before.
    pub fn survey(&mut self, setup: &Setup, tracker: &Tracker) {
        let chart = Chart { origin: setup.briefing.goal.centre, axis: Point::new(1.0, 0.0) };
        self.metric = Metric::new(chart, setup.unit, false);
        self.locate_sheep(setup, tracker);
        self.sort_sheep(setup, tracker);
        self.dogs.clear(self.metric);
        self.dog_sites.clear();
        self.at_work = 0;
        for (dog, &at) in tracker.dogs.iter().enumerate() {
            self.dog_sites.push(self.known(setup, at, setup.briefing.goal.core.encloses(at)).site);
            self.dogs.push(dog, self.dog_sites[dog]);
            match tracker.status[dog] {
                Status::Working => self.at_work += 1,
                _ => self.dogs.hide(dog),
            }
        }
        self.tree.span(&self.strays);
        self.divide();
    }

    /// Anything that is `at` a place, with its way over the goal's edge.
    #[inline]
    pub fn known(&self, setup: &Setup, at: Point, is_inside: bool) -> Known {
        let way = setup.briefing.pasture.way(at, is_inside);
        Known {
            at,
            way,
            site: self.metric.site(at, || (way.length, if is_inside { -1.0 } else { 1.0 })),
        }
    }

    /// The work left, as a dog judges its progress.
    pub fn work(&self) -> f32 {
        self.tree.length + self.strays.len() as f32
    }

    fn locate_sheep(&mut self, setup: &Setup, tracker: &Tracker) {
        let (count, objective) = (tracker.sheep.len(), setup.objective(tracker.sheep.len()));
        let (mut sum, mut to_move) = (Point::ZERO, 0);
        (self.missing, self.home) = (0, [0.0; 2]);
        self.sheep.resize(count, Known::default());
        self.spared.clear();
        for sheep in 0..count {
            if !tracker.knows(sheep) {
                self.missing += 1;
                continue;
            }
            let (at, is_black) = (tracker.next[sheep], sheep < objective.to_move);
            let is_stray = objective.is_stray(sheep, at);
            self.sheep[sheep] = match is_black && !is_stray {
                true => {
                    Known { at, way: Way::default(), site: self.metric.site(at, || (0.0, -1.0)) }
                }
                false => self.known(setup, at, is_stray && !is_black),
            };
            if is_black {
                (sum, to_move) = (sum + at, to_move + 1);
                self.spared.extend((is_stray && objective.share < 1.0).then_some(sheep));
                if objective.goal.region.contains(at) {
                    let doubt = (tracker.tracks[sheep].variance as f32).sqrt() / setup.unit as f32;
                    self.home = [self.home[0] + 1.0, self.home[1] + doubt];
                }
            }
        }
        let centre = if to_move > 0 { sum / f64::from(to_move) } else { objective.goal.centre };
        self.centre = self.known(setup, centre, false);
        // The goal can do without those with the longest ways.
        self.spared.sort_by(|&a, &b| self.sheep[b].way.length.total_cmp(&self.sheep[a].way.length));
        self.spared.truncate(objective.spare().saturating_sub(self.missing));
        self.spared.sort_unstable();
    }

    fn sort_sheep(&mut self, setup: &Setup, tracker: &Tracker) {
        let objective = setup.objective(tracker.sheep.len());
        (self.total, self.farthest) = (0.0, 0.0);
        self.strays.clear(self.metric);
        self.bystanders.clear(self.metric);
        for (sheep, &Known { site, .. }) in
            self.sheep.iter().enumerate().filter(|it| tracker.knows(it.0))
        {
            if (site.side > 0.0) == (sheep < objective.to_move)
                && self.spared.binary_search(&sheep).is_err()
            {
                (self.total, self.farthest) =
                    (self.total + site.to_gate, self.farthest.max(site.to_gate));
                self.strays.push(sheep, site);
            } else {
                self.bystanders.push(sheep, site);
            }
        }
    }

    fn divide(&mut self) {
        self.duties.clear();
        self.duties.resize(self.dogs.len(), Duties::default());
        if self.at_work == 0 {
            return;
        }
        self.strays.closest_of(&self.dogs, Distance::Path, &mut self.keepers);
        for (index, &(dog, path)) in self.keepers.iter().enumerate() {
            let (handy, worth) =
                (&mut self.duties[dog].handy, self.strays.site(index).to_gate - DETOUR * path);
            if handy.is_none_or(|(_, best)| worth > best) {
                *handy = Some((index, worth));
            }
        }
        self.call();
    }

    /// At first a called dog answers for all strays on its way. Dogs left over then go to any stray that has none beside it.
    fn call(&mut self) {
        let (strays, mut free) = (&self.strays, self.at_work);
        self.free_dogs.copy_from(&self.dogs);
        for whole_way in [true, false] {
            self.waiting.copy_from(strays);
            for index in self.duties.iter().filter_map(|duties| duties.call) {
                self.waiting.hide_along(strays.site(index), Point::new(1.0, 0.0), 0.0, HANDFUL);
            }
            while let Some(index) = self.waiting.farthest_out(Site::HUB, 0.0) {
                let Known { site, way, .. } = self.sheep[strays.numbers[index]];
                let Some(dog) = self.free_dogs.nearest(site, 0.0, ANYWHERE) else { return };
                (self.duties[dog].call, free) = (Some(index), free - 1);
                if free == 0 {
                    return;
                }
                self.free_dogs.hide(dog);
                let lane = HANDFUL + LANES_WIDTH / self.at_work as f32;
                let (reach, width) = if whole_way { (site.to_gate, lane) } else { (0.0, HANDFUL) };
                self.waiting.hide_along(site, way.forward, reach, width);
                self.waiting.hide(index);
            }
        }
    }
}
