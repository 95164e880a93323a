//! The features that herding needs in any world: the strays, the team and the way to the goal. They are all of `v1`.
//!
//! Lengths are in units. In other worlds "the gate" is the end of the first leg of the way to the
//! goal, and "the middle fence" is the nearest fence or obstacle. The team is the dogs at work.

use bytemuck::Zeroable;

use super::group::{Group, Offset, closeness, features, flag, group, log, many, squash};
use crate::geometry::point::Point;
use crate::geometry::route::Leg;
use crate::observation::View;
use crate::survey::frame::Frame;
use crate::survey::released::around::{Around, Crowds, RADII};
use crate::survey::released::candidates::{Candidate, GROUP, REASONS};
use crate::survey::site::Site;
use crate::world::configuration::Task;

/// The distance to a barrier that the world does not have.
const FAR: f32 = 1e9;
const COMPANY: f32 = 4.0;

pub const FEATURES: Group = group!();

features! {
    struct DogFeatures {
        id: f32,
        team_size: f32,
        advanced: f32,
        side: f32,
        to_gate: f32,
        strays: f32,
        strays_per_dog: f32,
        tree_per_dog: f32,
        distance_per_dog: f32,
        farthest: f32,
        to_move: f32,
        uncalled: f32,
        call_path: f32,
        call_to_gate: f32,
        company: f32,
        // Raw moves are along the field's axes, so they need these.
        gate: Offset,
        nearest: Offset,
        nearest_forward: Offset,
    }

    struct SheepFeatures {
        offered_as: Reasons,
        white: f32,
        last_step: Offset,
        ground: Ground,
        dogs: Dogs,
        neighbours: Neighbours,
        way: Way,
        bystanders: Bystanders,
    }

    struct Ground {
        to_gate: f32,
        at_gate: f32,
        lead_on_farthest: f32,
        at_middle_fence: f32,
        at_outer_fence: f32,
        square_to_fence: f32,
        gate: Offset,
    }

    struct Dogs {
        own_fine: Offset,
        own_coarse: Offset,
        own_path: f32,
        fence_between: f32,
        rival: Offset,
        rival_path: f32,
        closer: f32,
        behind: f32,
    }

    struct Neighbours {
        huddle: Gathering,
        group: Gathering,
        surroundings: Gathering,
        group_extent: Extent,
        next_inward: Offset,
        next_outward: Offset,
        behind: f32,
    }

    struct Gathering {
        count: f32,
        centre: Offset,
    }

    /// The way along the spanning tree to the gate, and what hangs behind the sheep.
    struct Way {
        out_of_group: Offset,
        out_of_surroundings: Offset,
        own_depth: f32,
        group_depth: f32,
        group_load: f32,
    }

    struct Bystanders {
        nearest: Offset,
        ahead: Gathering,
    }

    /// In the order of the reasons' bits.
    struct Reasons {
        nearest: f32,
        previous: f32,
        call: f32,
        rear_of_group: f32,
        inner_of_group: f32,
        outer_of_group: f32,
        worthwhile: f32,
        territory: f32,
        sector: f32,
        tip_of_branch: f32,
        next_group: f32,
        bystander: f32,
        rear_of_patch: f32,
        inner_of_patch: f32,
        outer_of_patch: f32,
    }

    struct Extent {
        back: f32,
        front: f32,
        inner: f32,
        outer: f32,
    }
}

fn dog(view: View<'_>) -> DogFeatures {
    let View { field, scene, dog, candidates, .. } = view;
    let (position, (rank, dogs)) = (field.dogs()[dog], field.rank(dog));
    let dogs = dogs as f32;
    let (strays, nearest) = (scene.strays.len() as f32, &candidates[0].frame);
    let here = scene.dog_sites[dog];
    let call = scene.team.duties[dog].call.map(|index| scene.strays.site(index));
    DogFeatures {
        id: (rank as f32 + 0.5) / dogs,
        team_size: dogs.ln() / 3.0,
        advanced: flag(field.task() != Task::Basic),
        side: if field.geometry().goal.region.encloses(position) { -1.0 } else { 1.0 },
        to_gate: here.to_gate / 50.0,
        strays: log(strays) / 3.0,
        strays_per_dog: log(strays / dogs) / 2.0,
        tree_per_dog: log(scene.tree.length / dogs / 10.0) / 2.0,
        distance_per_dog: log(scene.work().to_gate / dogs / 10.0) / 3.0,
        farthest: scene.farthest / 50.0,
        to_move: log(field.configuration().sheep_to_move() as f32) / 3.0,
        uncalled: flag(call.is_none()),
        call_path: call.map_or(0.0, |call| call.path_to(here) / 30.0),
        call_to_gate: call.map_or(0.0, |call| call.to_gate / 30.0),
        company: many((scene.dogs.crowd(here, COMPANY).count - 1.0).max(0.0), 1.0),
        gate: squash(
            (field.geometry().leg_over_edge(position).end - position) / nearest.unit,
            10.0,
        ),
        nearest: squash((nearest.origin - position) / nearest.unit, 2.0),
        nearest_forward: [nearest.forward.x as f32, nearest.forward.y as f32],
    }
}

fn sheep(view: View<'_>, candidate: &Candidate) -> SheepFeatures {
    let frame = &candidate.frame;
    let subject = Subject {
        view,
        frame,
        site: candidate.site,
        leg: &candidate.leg,
        around: view.around(),
        slot: candidate.slot,
    };
    let before =
        if candidate.is_place { frame.origin } else { view.field.sheep()[candidate.sheep] };
    let last_step = frame.locate(before);
    SheepFeatures {
        offered_as: bytemuck::cast::<[f32; REASONS], _>(std::array::from_fn(|reason| {
            flag(candidate.reasons >> reason & 1 == 1)
        })),
        white: flag(!view.field.task().must_cross(candidate.sheep)),
        last_step: [-last_step.x as f32, -last_step.y as f32],
        ground: subject.ground(),
        dogs: subject.dogs(),
        neighbours: subject.neighbours(),
        way: candidate.stray.map_or(Way::zeroed(), |index| subject.way(index)),
        bystanders: subject.bystanders(),
    }
}

/// The sheep being described.
struct Subject<'a> {
    view: View<'a>,
    frame: &'a Frame,
    site: Site,
    leg: &'a Leg,
    around: &'a Around,
    slot: usize,
}

impl Subject<'_> {
    fn ground(&self) -> Ground {
        let (to_gate, Frame { origin, unit, .. }) = (self.site.to_gate, *self.frame);
        let barriers = &self.view.field.geometry().barriers;
        let to_fence =
            barriers.nearest(origin).map_or(FAR, |(_, distance)| (distance / unit) as f32);
        let room = |at: f64, low: f64, high: f64| {
            ((high - low) / 2.0 / unit) as f32 - (((at - (low + high) / 2.0) / unit) as f32).abs()
        };
        let to_wall = barriers.walls.map_or(FAR, |[low, high]| {
            room(origin.x, low.x, high.x).min(room(origin.y, low.y, high.y))
        });
        let is_open = self.leg.away == Point::ZERO;
        Ground {
            to_gate: to_gate / 50.0,
            at_gate: closeness(to_gate, 3.0),
            lead_on_farthest: closeness((self.view.scene.farthest - to_gate).max(0.0), 8.0),
            at_middle_fence: closeness(to_fence, 2.0),
            at_outer_fence: closeness(to_wall, 2.0),
            square_to_fence: if is_open {
                1.0
            } else {
                self.frame.forward.dot(self.leg.away).abs() as f32
            },
            gate: squash(self.frame.locate(self.leg.end), 2.0),
        }
    }

    fn dogs(&self) -> Dogs {
        let View { field, scene, dog, .. } = self.view;
        let own = self.frame.locate(field.dogs()[dog]);
        let own_path = scene.dog_sites[dog].path_to(self.site);
        let alone = Dogs {
            own_fine: squash(own, 2.0),
            own_coarse: squash(own, 15.0),
            own_path: closeness(own_path, 6.0),
            fence_between: flag(
                field.geometry().barriers.separate(field.dogs()[dog], self.frame.origin),
            ),
            ..Dogs::zeroed()
        };
        let Some(rival) = self.around.rival.of(self.slot) else { return alone };
        Dogs {
            rival: self.beacon(scene.dogs.position(rival), 4.0),
            rival_path: closeness(scene.dogs.site(rival).path_to(self.site), 6.0),
            closer: many(self.around.closer_dogs[self.slot], 1.5),
            behind: many(self.around.dogs_behind[self.slot], 1.5),
            ..alone
        }
    }

    fn neighbours(&self) -> Neighbours {
        let (strays, around, slot) = (&self.view.scene.strays, self.around, self.slot);
        let next = |way: usize| {
            around.next[way]
                .of(slot)
                .map_or([0.0; 2], |index| self.beacon(strays.position(index), 10.0))
        };
        let gathering = |size: usize| self.gathering(&around.strays[size], RADII[size]);
        let reach = |side: usize| around.extent[side][slot] / 2.0;
        Neighbours {
            huddle: gathering(0),
            group: gathering(1),
            surroundings: gathering(2),
            group_extent: Extent {
                back: reach(0),
                front: reach(1),
                inner: reach(2),
                outer: reach(3),
            },
            next_inward: next(0),
            next_outward: next(1),
            behind: many(around.strays_behind[slot], 3.0),
        }
    }

    fn way(&self, index: usize) -> Way {
        let (tree, strays) = (&self.view.scene.tree, &self.view.scene.strays);
        let base = tree.last_within(strays, index, index, GROUP);
        let far_base = tree.last_within(strays, index, base, RADII[2]);
        let exit = |base| {
            let next = tree.parent(base).map_or(self.leg.end, |parent| strays.position(parent));
            squash(self.frame.locate(next), 6.0)
        };
        Way {
            out_of_group: exit(base),
            out_of_surroundings: exit(far_base),
            own_depth: many(tree.branches[index].depth, 4.0),
            group_depth: many(tree.branches[base].depth, 10.0),
            group_load: many(tree.branches[base].length, 40.0),
        }
    }

    fn bystanders(&self) -> Bystanders {
        let bystanders = &self.view.scene.bystanders;
        if bystanders.is_empty() {
            return Bystanders::zeroed();
        }
        let nearest = self.around.bystander.of(self.slot);
        Bystanders {
            nearest: nearest.map_or([0.0; 2], |index| self.beacon(bystanders.position(index), 3.0)),
            ahead: self.gathering(&self.around.ahead, GROUP),
        }
    }

    #[inline(always)]
    fn gathering(&self, crowds: &Crowds, radius: f32) -> Gathering {
        let crowd = crowds.of(self.slot, &self.view.scene.metric);
        let centre = self.frame.locate(crowd.centre);
        Gathering { count: many(crowd.count, 3.0 + radius), centre: squash(centre, radius / 3.0) }
    }

    /// The direction of `point`, fading with distance, so that far away is like not being there.
    #[inline(always)]
    fn beacon(&self, point: Point, scale: f32) -> Offset {
        let offset = self.frame.locate(point);
        let (x, y) = (offset.x as f32, offset.y as f32);
        let strength = 3.0 * scale / (scale * scale + x * x + y * y);
        [x * strength, y * strength]
    }
}
