//! The few sheep that a dog chooses among, however large the flock.

use arrayvec::ArrayVec;

use crate::action::MAX_CANDIDATES;
use crate::briefing::{Minds, Setup};
use crate::geometry::point::Point;
use crate::survey::cloud::ANYWHERE;
use crate::survey::site::Site;
use crate::survey::{DETOUR, Known, Survey};
use crate::tracker::Tracker;

/// Strays within this many units of one another count as a group.
pub const GROUP: f32 = 3.0;
/// The wider neighbourhood of a stray.
const PATCH: f32 = 10.0;
/// A white sheep is offered if it is this near the goal and the dog.
const AT_RISK: f32 = 10.0;
/// The weight of the tree in a heading, against 1 for the goal, and the strays for each dog that halve it.
const MOST_LEAN: f64 = 5.0;
const HALF_LEAN_LOAD: f64 = 10.0;
/// The length of link that halves it. Short links wind about within one mass of sheep.
const HALF_LEAN_GAP: f64 = 2.5;

/// Why a sheep is offered.
#[derive(Clone, Copy)]
pub(crate) enum Reason {
    Nearest,
    Previous,
    Call,
    Handy,
    RearOfGroup,
    FarSideOfGroup,
    NearSideOfGroup,
    Worthwhile,
    TipOfBranch,
    NextGroup,
    AtRisk,
    RearOfPatch,
    FarSideOfPatch,
    NearSideOfPatch,
}

pub(crate) const REASONS: usize = Reason::NearSideOfPatch as usize + 1;

/// What a dog may pick, with axes in which driving it looks the same wherever it is.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// Its number, unless it is the place to search.
    pub sheep: Option<usize>,
    /// Where it will be after this tick, and its way.
    pub known: Known,
    /// The unit vector along which it should go.
    pub forward: Point,
    /// The one across that which leads to the dog's side, so that mirror images look the same.
    pub sideways: Point,
    /// Its index among the strays, if it is one.
    pub(crate) stray: Option<usize>,
    /// One bit for each [`Reason`].
    pub(crate) reasons: u16,
}

impl Candidate {
    /// A direction of the field, in its axes.
    #[inline(always)]
    pub fn turn(&self, step: Point) -> Point {
        Point::new(step.dot(self.forward), step.dot(self.sideways))
    }
}

/// One dog's. There are none if it knows of nothing to do.
pub type Candidates = ArrayVec<Candidate, MAX_CANDIDATES>;

/// What one dog has before it at a decision.
#[derive(Clone, Copy)]
pub(crate) struct Outlook<'a> {
    pub setup: &'a Setup,
    pub tracker: &'a Tracker,
    pub survey: &'a Survey,
    pub dog: usize,
}

impl Outlook<'_> {
    /// Fills `list`, starting with the nearest stray if there is one.
    pub fn choose(self, previous: Option<usize>, list: &mut Candidates) {
        let Survey { strays, tree, .. } = self.survey;
        let (here, duties) = (self.survey.dog_sites[self.dog], self.survey.duties[self.dog]);
        list.clear();
        let Some(nearest) = strays.nearest(here, 0.0, ANYWHERE) else {
            return self.offer_place(list);
        };
        let offer = |list: &mut Candidates, reason: Reason, index: Option<usize>| {
            if let Some(index) = index {
                self.offer(list, 1 << reason as u16, strays.numbers[index], Some(index));
            }
        };
        offer(list, Reason::Nearest, Some(nearest));
        offer(
            list,
            Reason::Previous,
            previous.and_then(|it| strays.numbers.binary_search(&it).ok()),
        );
        offer(list, Reason::Call, duties.call);
        offer(list, Reason::Handy, duties.handy.map(|it| it.0));
        self.offer_place(list);
        for index in
            self.setup.briefing.minds.iter().flat_map(|minds| self.by_habit(minds)).flatten()
        {
            self.offer(list, 0, strays.numbers[index], Some(index));
        }

        let Candidate { known: Known { site, .. }, forward, sideways, .. } = list[0];
        let group = strays.rim(site, [forward, sideways], GROUP);
        offer(list, Reason::RearOfGroup, group.rear);
        offer(list, Reason::FarSideOfGroup, group.inner);
        offer(list, Reason::NearSideOfGroup, group.outer);
        offer(list, Reason::Worthwhile, strays.farthest_out(here, DETOUR));
        let base = tree.last_within(strays, nearest, nearest, GROUP);
        offer(list, Reason::TipOfBranch, Some(tree.branches[base].tip as usize));
        offer(list, Reason::NextGroup, strays.nearest(site, GROUP, ANYWHERE));
        if let Some(sheep) = self.at_risk(here) {
            self.offer(list, 1 << Reason::AtRisk as u16, sheep, None);
        }
        let patch = strays.rim(site, [forward, sideways], PATCH);
        offer(list, Reason::RearOfPatch, patch.rear);
        offer(list, Reason::FarSideOfPatch, patch.inner);
        offer(list, Reason::NearSideOfPatch, patch.outer);
    }

    /// The nearest white sheep that may slip into the goal.
    fn at_risk(self, here: Site) -> Option<usize> {
        let (black, bystanders) = (self.setup.black?, &self.survey.bystanders);
        let index = bystanders.nearest(here, 0.0, 0.0..AT_RISK)?;
        Some(bystanders.numbers[index])
            .filter(|&it| it >= black && bystanders.site(index).path_to(here) < AT_RISK)
    }

    /// The nearest buried stray, the one in earshot that was asked longest ago, and the best of those that are not walking home.
    fn by_habit(self, minds: &Minds) -> [Option<usize>; 3] {
        let (strays, here) = (&self.survey.strays, self.survey.dog_sites[self.dog]);
        let mut best = [(f32::NEG_INFINITY, None); 3];
        for (index, &sheep) in strays.numbers.iter().enumerate() {
            let (habit, site) = (self.tracker.habits[sheep], strays.site(index));
            let (path, is_free) = (here.path_to(site), !habit.is_buried && !habit.is_self_reliant);
            let unasked =
                habit.asked.map_or(f32::from(u16::MAX), |tick| (self.tracker.tick - tick) as f32);
            let scores = [
                habit.is_buried.then_some(-path),
                (is_free && self.is_in_earshot(minds, sheep)).then_some(unasked - path),
                (is_free && habit.homing < 0.5).then_some(site.to_gate - DETOUR * path),
            ];
            for (best, score) in best.iter_mut().zip(scores) {
                *best = score
                    .filter(|&score| score > best.0)
                    .map_or(*best, |score| (score, Some(index)));
            }
        }
        best.map(|it| it.1)
    }

    pub fn is_in_earshot(self, minds: &Minds, sheep: usize) -> bool {
        let reach = minds.hearing.min(self.setup.body(self.dog).voice);
        self.tracker.dogs[self.dog].distance(self.tracker.sheep[sheep]) < reach
    }

    fn offer_place(self, list: &mut Candidates) {
        if let Some(place) = self.tracker.place {
            let known = self.survey.known(
                self.setup,
                place.at,
                self.setup.briefing.goal.core.encloses(place.at),
            );
            list.push(self.candidate(None, known, known.way.forward));
        }
    }

    fn offer(self, list: &mut Candidates, reasons: u16, sheep: usize, stray: Option<usize>) {
        if let Some(offered) = list.iter_mut().find(|it| it.sheep == Some(sheep)) {
            offered.reasons |= reasons;
        } else if !list.is_full() {
            let known = self.survey.sheep[sheep];
            let forward =
                stray.map_or(known.way.forward * -1.0, |index| self.heading(&known, index));
            list.push(Candidate { reasons, stray, ..self.candidate(Some(sheep), known, forward) });
        }
    }

    fn candidate(self, sheep: Option<usize>, known: Known, forward: Point) -> Candidate {
        let is_right =
            forward.cross(self.tracker.dogs[self.dog] - known.at) < -1e-6 * self.setup.unit;
        let sideways = forward.perpendicular() * if is_right { -1.0 } else { 1.0 };
        Candidate { sheep, known, forward, sideways, stray: None, reasons: 0 }
    }

    /// Forward leans from the goal towards the next group along the spanning tree, the more so the more strays each dog has
    /// to bring. Driving a group then looks alike wherever it is bound.
    fn heading(self, known: &Known, index: usize) -> Point {
        let Survey { tree, strays, sheep, at_work, .. } = self.survey;
        let base = tree.last_within(strays, index, index, GROUP);
        let next = tree.parent(base).map(|parent| sheep[strays.numbers[parent]].at);
        let Some(next) =
            next.filter(|&it| self.setup.briefing.pasture.barriers.is_clear(known.at, it))
        else {
            return known.way.forward;
        };
        let (load, gap) = (
            strays.len() as f64 / (*at_work).max(1) as f64,
            f64::from(tree.branches[base].link).powi(4),
        );
        let lean = MOST_LEAN * load / (load + HALF_LEAN_LOAD) * gap / (gap + HALF_LEAN_GAP.powi(4));
        (known.way.forward + (next - known.at).unit() * lean).direction()
    }
}
