//! The few sheep that a dog chooses among, however large the flock.

use arrayvec::ArrayVec;

use super::team::DETOUR;
use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::geometry::route::Leg;
use crate::survey::cloud::ANYWHERE;
use crate::survey::frame::Frame;
use crate::survey::scene::Scene;
use crate::survey::site::Site;

pub use sheepdog_runtime::action::MAX_CANDIDATES;

/// Strays within this distance of one another count as a group.
pub const GROUP: f32 = 3.0;
/// The wider neighbourhood of a stray.
const PATCH: f32 = 10.0;
/// A bystander is offered if it is this near the gate and the dog.
const AT_RISK: f32 = 10.0;
/// The weight of the tree in a heading, against 1 for the gate, and the strays per dog that halve it.
const MOST_LEAN: f64 = 5.0;
const HALF_LEAN_LOAD: f64 = 10.0;
/// The length of link that halves it. Short links wind about within one mass of sheep.
const HALF_LEAN_GAP: f64 = 2.5;

/// Why a sheep is offered, in the order in which the slots are filled.
#[derive(Clone, Copy)]
enum Reason {
    Nearest,
    Previous,
    Call,
    RearOfGroup,
    InnerOfGroup,
    OuterOfGroup,
    Worthwhile,
    Territory,
    Sector,
    TipOfBranch,
    NextGroup,
    Bystander,
    RearOfPatch,
    InnerOfPatch,
    OuterOfPatch,
    /// Only for an observation that asks for it, in the slot after the call's.
    Handy,
}

/// Those that `v1` knows.
pub const REASONS: usize = Reason::OuterOfPatch as usize + 1;

/// A sheep that a dog may pick.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub(crate) sheep: usize,
    /// Its place in the dog's list.
    pub(crate) slot: usize,
    pub(crate) frame: Frame,
    pub(crate) site: Site,
    pub(crate) leg: Leg,
    /// One bit for each [`Reason`].
    pub(crate) reasons: u16,
    /// Its index among the strays, unless it is a bystander.
    pub(crate) stray: Option<usize>,
    /// Whether it is the place to search, offered under the number of a missing sheep.
    pub(crate) is_place: bool,
}

impl Candidate {
    /// One of the observation `plain`, for which `stray` is an index into its flock.
    pub(super) fn plain(
        slot: usize,
        sheep: usize,
        frame: Frame,
        stray: Option<usize>,
        is_previous: bool,
    ) -> Self {
        let leg = Leg { end: frame.origin, rest: 0.0, aim: frame.origin, away: Point::ZERO };
        Self {
            slot,
            sheep,
            frame,
            site: Site::HUB,
            leg,
            reasons: u16::from(is_previous) << Reason::Previous as u16,
            stray,
            is_place: false,
        }
    }

    /// One of `v5`, as an observation of a user's own sees it.
    pub(crate) fn briefed(slot: usize, sheep: usize, frame: Frame) -> Self {
        Self::plain(slot, sheep, frame, None, false)
    }

    pub(crate) fn is_previous(&self) -> bool {
        self.reasons >> Reason::Previous as u16 & 1 == 1
    }

    /// Its number in the field.
    pub fn sheep(&self) -> usize {
        self.sheep
    }

    pub(crate) fn is_handy(&self) -> bool {
        self.reasons >> Reason::Handy as u16 & 1 == 1
    }

    /// Its axes, at the position that it will have after this tick.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }
}

/// The candidates that an observation asks for beyond those of `v1`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Extras {
    /// The stray most worth running to among those to which the dog is the closest.
    pub handy: bool,
    /// The place to search. A dog that knows of no stray is offered that in any case.
    pub place: bool,
    /// The nearest buried sheep, the stray in earshot that was asked longest ago, and the best of
    /// those that are not walking home. It also selects actions 2.
    pub requests: bool,
    /// In place of all these, the nearest and the farthest strays. Spots then need only positions and the map.
    pub plain: bool,
    /// In place of all these, those of `v5`, with its actions. An observation that builds on `v5` must pass this on.
    pub briefed: bool,
}

pub type Candidates = ArrayVec<Candidate, MAX_CANDIDATES>;

/// Fills `list` for one dog. It is never empty, and starts with the nearest stray if there is one.
pub fn choose(
    field: &Field,
    scene: &Scene,
    dog: usize,
    previous: Option<usize>,
    extras: Extras,
    list: &mut Candidates,
) {
    if extras.plain {
        return super::plain::choose(field, scene, dog, previous, list);
    }
    list.clear();
    let mut offers = Offers { field, scene, list };
    let (strays, here) = (&scene.strays, scene.dog_sites[dog]);
    let Some(nearest) = strays.nearest(here, 0.0, ANYWHERE) else {
        offers.place();
        if offers.list.is_empty() {
            // As far as the dog knows, the game ends with this tick whatever it does.
            offers.sheep(Reason::Bystander, 0, None);
        }
        return;
    };
    offers.stray(Reason::Nearest, Some(nearest));
    offers.stray(Reason::Previous, previous.and_then(|sheep| scene.stray_index(sheep)));
    let duties = scene.team.duties[dog];
    offers.stray(Reason::Call, duties.call);
    offers.stray(Reason::Handy, duties.handy.filter(|_| extras.handy).map(|(index, _)| index));
    if extras.place {
        offers.place();
    }
    if extras.requests && field.instance().has_minds {
        offers.by_habit(dog);
    }

    let Candidate { frame, site, .. } = offers.list[0];
    let group = strays.rim(site, [frame.forward, frame.sideways], GROUP);
    offers.stray(Reason::RearOfGroup, group.rear);
    offers.stray(Reason::InnerOfGroup, group.inner);
    offers.stray(Reason::OuterOfGroup, group.outer);

    let worthwhile = duties.worthwhile.map(|(index, _)| index);
    offers.stray(Reason::Worthwhile, worthwhile.or_else(|| strays.farthest_out(here, DETOUR)));
    offers.stray(Reason::Territory, duties.territory);
    offers.stray(Reason::Sector, duties.sector);
    let base = scene.tree.last_within(strays, nearest, nearest, GROUP);
    offers.stray(Reason::TipOfBranch, Some(scene.tree.branches[base].tip as usize));
    offers.stray(Reason::NextGroup, strays.nearest(strays.site(nearest), GROUP, ANYWHERE));
    offers.bystander(here);

    let patch = strays.rim(site, [frame.forward, frame.sideways], PATCH);
    offers.stray(Reason::RearOfPatch, patch.rear);
    offers.stray(Reason::InnerOfPatch, patch.inner);
    offers.stray(Reason::OuterOfPatch, patch.outer);
}

struct Offers<'a> {
    field: &'a Field,
    scene: &'a Scene,
    list: &'a mut Candidates,
}

impl Offers<'_> {
    fn stray(&mut self, reason: Reason, index: Option<usize>) {
        if let Some(index) = index {
            self.sheep(reason, self.scene.strays.numbers[index], Some(index));
        }
    }

    fn place(&mut self) {
        let (field, metric) = (self.field, &self.scene.metric);
        let Some(at) = field.place_to_search() else { return };
        let sheep = (0..field.sheep().len()).find(|&sheep| field.is_missing(sheep)).unwrap_or(0);
        let leg = field.geometry().leg_over_edge(at);
        let (frame, site) = (
            Frame::along(at, &leg, metric.unit),
            crate::survey::site_of(metric, field, at, || leg.length(at)),
        );
        let reasons = if self.list.is_empty() { 1 << Reason::Nearest as u16 } else { 0 };
        self.list.push(Candidate {
            slot: self.list.len(),
            sheep,
            frame,
            site,
            leg,
            reasons,
            stray: None,
            is_place: true,
        });
    }

    fn by_habit(&mut self, dog: usize) {
        let (field, strays, here) = (self.field, &self.scene.strays, self.scene.dog_sites[dog]);
        let mut best = [(f32::NEG_INFINITY, None); 3];
        for (index, &sheep) in strays.numbers.iter().enumerate() {
            let (habit, site) = (field.habit(sheep), strays.site(index));
            let (path, is_free) = (here.path_to(site), !habit.is_buried && !habit.is_self_reliant);
            let unasked = habit
                .asked
                .map_or(f32::from(u16::MAX), |tick| field.tick().saturating_sub(tick) as f32);
            let scores = [
                habit.is_buried.then_some(-path),
                (is_free && field.is_in_earshot(dog, sheep)).then_some(unasked - path),
                (is_free && habit.homing < 0.5).then_some(site.to_gate - DETOUR * path),
            ];
            for (best, score) in best.iter_mut().zip(scores) {
                *best = score
                    .filter(|&score| score > best.0)
                    .map_or(*best, |score| (score, Some(index)));
            }
        }
        for index in best.into_iter().filter_map(|(_, index)| index) {
            self.offer(0, strays.numbers[index], Some(index));
        }
    }

    fn bystander(&mut self, dog: Site) {
        let bystanders = &self.scene.bystanders;
        if let Some(index) = bystanders.nearest(dog, 0.0, ANYWHERE.start..AT_RISK)
            && bystanders.site(index).path_to(dog) < AT_RISK
            && !self.field.task().must_cross(bystanders.numbers[index])
        {
            self.sheep(Reason::Bystander, bystanders.numbers[index], None);
        }
    }

    /// Forward leans from the gate towards the next group along the spanning tree, the more so the
    /// more strays each dog has to bring. Driving a group then looks alike wherever it is bound.
    fn heading(&self, position: Point, leg: &Leg, index: usize) -> Frame {
        let Scene { tree, strays, metric, .. } = self.scene;
        let to_gate = Frame::along(position, leg, metric.unit);
        let base = tree.last_within(strays, index, index, GROUP);
        let barriers = &self.field.geometry().barriers;
        let is_in_reach = |&parent: &usize| {
            self.field.geometry().has_one_way
                || !barriers.separate(position, strays.position(parent))
        };
        let Some(parent) = tree.parent(base).filter(is_in_reach) else {
            return to_gate;
        };
        let load = strays.len() as f64 / self.field.rank(0).1 as f64;
        let lean = MOST_LEAN * load / (load + HALF_LEAN_LOAD);
        let gap = f64::from(tree.branches[base].link).powi(4);
        let lean = lean * gap / (gap + HALF_LEAN_GAP.powi(4));
        let forward = (to_gate.forward + (strays.position(parent) - position).unit() * lean).unit();
        if forward == Point::ZERO {
            to_gate
        } else {
            Frame::facing(position, forward, leg, metric.unit)
        }
    }

    fn sheep(&mut self, reason: Reason, sheep: usize, stray: Option<usize>) {
        self.offer(1 << reason as u16, sheep, stray);
    }

    fn offer(&mut self, reasons: u16, sheep: usize, stray: Option<usize>) {
        if let Some(known) = self.list.iter_mut().find(|known| known.sheep == sheep) {
            known.reasons |= reasons;
        } else if !self.list.is_full() {
            let position = self.field.next_sheep()[sheep];
            let (leg, metric) = (self.field.leg(sheep, position), &self.scene.metric);
            let frame = match stray {
                Some(index) => self.heading(position, &leg, index),
                None => Frame::facing(position, leg.direction(position) * -1.0, &leg, metric.unit),
            };
            let site =
                crate::survey::site_of(metric, self.field, position, || leg.length(position));
            self.list.push(Candidate {
                slot: self.list.len(),
                sheep,
                frame,
                site,
                leg,
                reasons,
                stray,
                is_place: false,
            });
        }
    }
}
