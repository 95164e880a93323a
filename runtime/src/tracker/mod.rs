//! Where each animal is now, what is lost, and where to search. It has no sheep model but the briefing's and the lore.

mod filter;
mod forecast;
mod minds;

use serde::{Deserialize, Serialize};

pub use self::filter::Track;
use crate::briefing::Setup;
use crate::geometry::point::Point;
use crate::habit::Habit;
use crate::lore::Lore;
use crate::search::{SearchMap, SearchPlace};

/// A sheep is missing once the dog is within this part of its sight of where it should be.
const LOST_WITHIN: f64 = 0.6;
/// No obstacle hides it within this many units.
const BESIDE: f64 = 2.0;
/// Or, if the dog's sight has no limit, after this many ticks without a sighting.
pub const LOST_AFTER: u32 = 50;
/// The unforeseen step of a sheep, as a part of a driven one's: left alone, and beside a dog.
const CALM_ERROR: f64 = 0.03;
const DRIVEN_ERROR: f64 = 0.2;
/// How far beyond a fence a sheep's sightings must be on average, in standard deviations of one.
const CONVINCING: f64 = 0.6;
/// Where a dog is put that has never been seen.
const NOWHERE: Point = Point::new(1e12, 1e12);

/// How a dog stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// It herds.
    Working,
    /// It has broken down or landed.
    Stopped,
    /// It is out of sight.
    Unseen,
}

/// What one dog perceives on one tick, with each animal under its number.
#[derive(Clone, Debug, Default)]
pub struct Percept {
    /// By dog: where it seems to be, unless it is out of sight.
    pub dogs: Vec<Option<Point>>,
    /// The same by sheep. The list may grow from tick to tick.
    pub sheep: Vec<Option<Point>>,
    /// People, carts and the like, each with its radius.
    pub avoid: Vec<(Point, f64)>,
    /// The ticks by which the next move is expected to come late.
    pub lateness: f64,
    /// The dogs that are seen to have broken down.
    pub stopped: Vec<usize>,
    /// The sheep that are seen or heard to be buried.
    pub buried: Vec<usize>,
    /// Those that it asked to go somewhere on the last tick.
    pub asked: Vec<usize>,
    /// Where sheep have told it of cries.
    pub reported: Vec<Point>,
}

/// One dog's picture of a game, or that of all dogs if they see the same.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tracker {
    /// The dog whose senses it has.
    pub owner: usize,
    /// The ticks since its first look.
    pub tick: u32,
    /// By dog: where it was last seen.
    pub dogs: Vec<Point>,
    /// By dog.
    pub status: Vec<Status>,
    /// By sheep: where it is believed to be, which means nothing if it is missing.
    pub sheep: Vec<Point>,
    /// The same a tick ago, if it was in sight on both ticks.
    pub earlier: Vec<Point>,
    /// The same after this tick. One that is out of sight stays.
    pub next: Vec<Point>,
    /// By sheep.
    pub tracks: Vec<Track>,
    /// By sheep, if they have minds.
    pub habits: Vec<Habit>,
    /// As last perceived.
    pub avoid: Vec<(Point, f64)>,
    /// The same.
    pub lateness: f64,
    /// What it has learned of them.
    pub lore: Lore,
    /// Where to look for missing sheep.
    pub place: Option<SearchPlace>,
    /// Absent for a dog that can never miss a sheep.
    pub search: Option<SearchMap>,
    /// The ticks in a row for which it has believed the goal to hold.
    held: u32,
    /// The dogs that sheep flee from, each with the inverse square of its fierceness.
    threats: Vec<(Point, f64)>,
    /// The numbers of the sheep in sight, and their mean position and step.
    in_sight: Vec<usize>,
    flock: [Point; 2],
}

impl Tracker {
    /// For dog number `owner`, which has seen nothing yet.
    pub fn new(owner: usize) -> Self {
        Self { owner, ..Self::default() }
    }

    /// Whether sheep number `sheep` is not missing.
    #[inline]
    pub fn knows(&self, sheep: usize) -> bool {
        self.tracks[sheep].age.is_some()
    }

    /// Takes in one tick.
    pub fn see(&mut self, setup: &Setup, percept: &Percept) {
        match self.dogs.is_empty() {
            true => self.begin(setup, percept.sheep.len()),
            false => self.tick = self.tick.saturating_add(1),
        }
        let count = percept.sheep.len();
        self.sheep.resize(count, Point::ZERO);
        self.earlier.resize(count, Point::ZERO);
        self.next.resize(count, Point::ZERO);
        self.tracks.resize(count, Track::default());
        self.habits.resize(setup.briefing.minds.map_or(0, |_| count), Habit::default());

        // The game goes on, so something that the dog believes is wrong.
        let is_in_doubt = self.held > setup.briefing.hold;
        let learns = self.tick.is_multiple_of(setup.repeat);
        if learns {
            self.learn(setup, percept);
        }
        self.see_sheep(setup, percept, is_in_doubt);
        if learns {
            self.lore.conclude(&setup.briefing, setup.body(self.owner).noise);
        }
        self.see_dogs(setup, percept);
        self.avoid.clone_from(&percept.avoid);
        self.lateness = percept.lateness;
        setup.briefing.minds.iter().for_each(|minds| self.listen(minds, percept));
        if is_in_doubt && self.search.is_some() {
            let ages = self.tracks.iter().map(|track| track.age).enumerate();
            if let Some((stalest, Some(1..))) = ages.max_by_key(|it| it.1) {
                self.lose(stalest);
            }
        }
        self.sum_up(setup);
    }

    /// Takes the animals to be just where `percept` has them, after the sheep were at `earlier`. No time passes.
    pub fn assume(&mut self, setup: &Setup, percept: &Percept, earlier: &[Point]) {
        self.sheep.iter_mut().zip(&percept.sheep).for_each(|(at, seen)| *at = seen.unwrap_or(*at));
        self.earlier.copy_from_slice(earlier);
        self.see_dogs(setup, percept);
        self.sum_up(setup);
    }

    fn begin(&mut self, setup: &Setup, sheep: usize) {
        let dogs = setup.kinds.len();
        (self.dogs, self.status) = (vec![NOWHERE; dogs], vec![Status::Unseen; dogs]);
        self.take_goal(setup, sheep);
    }

    /// Starts on the goal of `setup`, for so many `sheep`.
    pub(crate) fn take_goal(&mut self, setup: &Setup, sheep: usize) {
        let (dogs, area) = (setup.kinds.len(), &setup.kind(self.owner).search);
        (self.held, self.place) = (0, None);
        self.search = area
            .as_ref()
            .map(|it| SearchMap::new(it, [self.owner, dogs], sheep, setup.black.is_some()));
    }

    fn see_sheep(&mut self, setup: &Setup, percept: &Percept, is_in_doubt: bool) {
        let (briefing, noise) = (&*setup.briefing, setup.body(self.owner).noise);
        let (flight, convincing) =
            (&briefing.flight, if is_in_doubt { 0.0 } else { CONVINCING * noise });
        let drift = flight.restlessness.max(CALM_ERROR * flight.speed).powi(2);
        let driven = (DRIVEN_ERROR * flight.speed).powi(2);
        for (sheep, &seen) in percept.sheep.iter().enumerate() {
            briefing.minds.iter().for_each(|minds| self.notice_habit(setup, minds, sheep, percept));
            let (before, mut track) = (self.sheep[sheep], self.tracks[sheep]);
            let was_in_sight = track.age == Some(0);
            let now = match (seen, track.age) {
                (Some(seen), _) if noise == 0.0 => {
                    track = Track::new(0.0);
                    seen
                }
                (Some(seen), _) => {
                    track.variance += drift + f64::from(was_in_sight && track.is_driven) * driven;
                    let predicted = if was_in_sight { self.next[sheep] } else { before };
                    track.correct([predicted, seen], noise, briefing.solid(), convincing)
                }
                (None, Some(age)) if self.is_lost(setup, sheep, age) => {
                    self.lose(sheep);
                    continue;
                }
                (None, Some(age)) => {
                    (track.age, track.variance) =
                        (Some(age.saturating_add(1)), track.variance + drift);
                    before
                }
                (None, None) => continue,
            };
            (self.sheep[sheep], self.tracks[sheep]) = (now, track);
            self.earlier[sheep] = if was_in_sight { before } else { now };
        }
    }

    /// Whether a sheep that is out of sight, and has been for `age` ticks, is no longer where it was.
    fn is_lost(&self, setup: &Setup, sheep: usize, age: u32) -> bool {
        let (body, offset) = (setup.body(self.owner), self.sheep[sheep] - self.dogs[self.owner]);
        match setup.briefing.minds.filter(|_| self.habits[sheep].is_buried) {
            Some(minds) => offset.length() < minds.reach,
            None if body.is_short_sighted() => {
                let is_in_view = || {
                    offset.length() < BESIDE * setup.briefing.flight.unit
                        || setup.briefing.solid().is_clear(self.sheep[sheep], self.dogs[self.owner])
                };
                offset.dot(offset) < (LOST_WITHIN * body.sight).powi(2)
                    && f64::from(age) >= body.blink()
                    && (!body.occluded || is_in_view())
            }
            None => age >= LOST_AFTER,
        }
    }

    fn lose(&mut self, sheep: usize) {
        if let Some(map) = &mut self.search {
            map.suspect(self.sheep[sheep], self.tracks[sheep].variance.sqrt());
        }
        self.tracks[sheep] = Track::default();
        self.habits.get_mut(sheep).into_iter().for_each(|it| *it = Habit::default());
    }

    fn see_dogs(&mut self, setup: &Setup, percept: &Percept) {
        self.threats.clear();
        for (dog, seen) in percept.dogs.iter().enumerate() {
            let kind = setup.kind(dog);
            let has_landed = f64::from(self.tick) >= kind.body.battery;
            self.dogs[dog] = seen.unwrap_or(self.dogs[dog]);
            self.status[dog] = match seen {
                None => Status::Unseen,
                Some(_) if has_landed || percept.stopped.contains(&dog) => Status::Stopped,
                Some(_) => Status::Working,
            };
            self.threats
                .extend(seen.filter(|_| !has_landed).map(|at| (at, kind.fierceness.powi(-2))));
        }
    }

    fn sum_up(&mut self, setup: &Setup) {
        self.in_sight.clear();
        self.in_sight
            .extend((0..self.tracks.len()).filter(|&sheep| self.tracks[sheep].age == Some(0)));
        self.foresee(setup);
        let (in_sight, known) =
            (self.in_sight.len(), self.tracks.iter().filter(|it| it.age.is_some()).count());
        let (count, is_exact) = (self.sheep.len(), setup.body(self.owner).noise == 0.0);
        let holds = known == count
            && !(is_exact && in_sight == count)
            && setup.objective(count).holds(&self.sheep);
        self.held = if holds { self.held.saturating_add(1) } else { 0 };
        if let Some(map) =
            self.search.as_mut().filter(|_| self.status[self.owner] != Status::Unseen)
        {
            self.place = map.update(self.dogs[self.owner], self.tick, known < count);
        }
    }
}
