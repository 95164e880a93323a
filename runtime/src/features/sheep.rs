//! The features of a candidate, in its own axes. Lengths are in units.

use bytemuck::Zeroable;

use super::numbers::{Offset, closeness, flag, many, squash};
use crate::candidates::{Candidate, GROUP, Outlook, REASONS};
use crate::features;
use crate::geometry::point::Point;
use crate::survey::Known;
use crate::survey::around::{Around, Crowds, RADII};

/// A barrier shows from this many units.
const BARRIER: f64 = 6.0;
pub const SIZE: usize = size_of::<Features>() / size_of::<f32>();

features! {
    struct Features {
        offered_as: Reasons,
        own: Own,
        way: Way,
        dogs: Dogs,
        neighbours: Neighbours,
        tree: Tree,
        bystanders: Bystanders,
        flock: Flock,
    }

    /// In the order of the reasons' bits.
    struct Reasons {
        nearest: f32,
        previous: f32,
        call: f32,
        handy: f32,
        rear_of_group: f32,
        far_side_of_group: f32,
        near_side_of_group: f32,
        worthwhile: f32,
        tip_of_branch: f32,
        next_group: f32,
        at_risk: f32,
        rear_of_patch: f32,
        far_side_of_patch: f32,
        near_side_of_patch: f32,
    }

    struct Own {
        /// For the place to search: that it is one, and the sheep expected there.
        is_place: f32,
        worth: f32,
        white: f32,
        in_goal: f32,
        velocity: Offset,
        push: Offset,
        age: f32,
        uncertainty: f32,
    }

    struct Way {
        length: f32,
        nearly_in: f32,
        lead_on_farthest: f32,
        first_turn: Offset,
        barrier: Offset,
        keep_out: Offset,
    }

    struct Dogs {
        fine: Offset,
        coarse: Offset,
        path: f32,
        hidden: f32,
        rival: Offset,
        closer: f32,
        behind: f32,
    }

    struct Neighbours {
        huddle: Gathering,
        group: Gathering,
        surroundings: Gathering,
        extent: Extent,
        next_inward: Offset,
        next_outward: Offset,
        behind: f32,
    }

    struct Gathering {
        count: f32,
        centre: Offset,
    }

    struct Extent {
        back: f32,
        front: f32,
        far_side: f32,
        near_side: f32,
    }

    /// The way along the spanning tree to the goal, and what hangs behind the sheep.
    struct Tree {
        out_of_group: Offset,
        out_of_surroundings: Offset,
        own_depth: f32,
        group_depth: f32,
        group_load: f32,
    }

    struct Bystanders {
        nearest: Offset,
        near: Gathering,
    }

    /// Its centre, and the direction in which that has to go.
    struct Flock {
        centre: Offset,
        forward: Offset,
    }
}

pub fn names() -> Vec<String> {
    super::names_of::<Features>("")
}

pub fn describe(
    outlook: Outlook<'_>,
    candidate: &Candidate,
    (around, slot): (&Around, usize),
    out: &mut [f32],
) {
    let subject =
        Subject { outlook, candidate, around, slot, per_length: outlook.setup.unit.recip() };
    let centre = &outlook.survey.centre;
    let features = Features {
        offered_as: bytemuck::cast::<[f32; REASONS], _>(std::array::from_fn(|bit| {
            flag(candidate.reasons >> bit & 1 == 1)
        })),
        own: subject.own(),
        way: subject.way(),
        dogs: subject.dogs(),
        neighbours: subject.neighbours(),
        tree: candidate.stray.map_or(Tree::zeroed(), |index| subject.tree(index)),
        bystanders: Bystanders {
            nearest: subject.beacon(
                around.bystander.of(slot).map(|it| outlook.survey.bystanders.position(it)),
                3.0,
            ),
            near: subject.gathering(&around.bystanders, GROUP),
        },
        flock: Flock {
            centre: squash(subject.locate(centre.at), 3.0),
            forward: pair(candidate.turn(centre.way.forward)),
        },
    };
    out.copy_from_slice(bytemuck::cast_slice(&[features]));
}

fn pair(point: Point) -> Offset {
    [point.x as f32, point.y as f32]
}

/// The candidate being described.
struct Subject<'a> {
    outlook: Outlook<'a>,
    candidate: &'a Candidate,
    around: &'a Around,
    slot: usize,
    per_length: f64,
}

impl Subject<'_> {
    #[inline(always)]
    fn locate(&self, point: Point) -> Point {
        self.candidate.turn(point - self.candidate.known.at) * self.per_length
    }

    fn own(&self) -> Own {
        let (Outlook { setup, tracker, dog, .. }, candidate) = (self.outlook, self.candidate);
        let Some(sheep) = candidate.sheep else {
            let worth = tracker.place.map_or(0.0, |place| many(place.worth.max(0.0).sqrt(), 0.5));
            return Own { is_place: 2.0, worth, ..Own::zeroed() };
        };
        let (now, track, speed) =
            (tracker.sheep[sheep], tracker.tracks[sheep], setup.briefing.flight.speed);
        Own {
            white: flag(setup.black.is_some_and(|black| sheep >= black)),
            in_goal: flag(setup.briefing.goal.region.contains(candidate.known.at)),
            velocity: squash(
                candidate.turn(now - tracker.earlier[sheep]),
                (speed + setup.body(dog).noise) as f32,
            ),
            push: squash(candidate.turn(candidate.known.at - now), speed as f32),
            age: many(track.age.unwrap_or(0) as f32 / setup.repeat as f32, 10.0),
            uncertainty: many((track.variance as f32).sqrt() * self.per_length as f32, 1.0),
            ..Own::zeroed()
        }
    }

    fn way(&self) -> Way {
        let (Outlook { setup, survey, .. }, Known { at, way, site }) =
            (self.outlook, self.candidate.known);
        let (reach, mut barrier) = (BARRIER * setup.unit, (Point::ZERO, BARRIER * setup.unit));
        setup.briefing.pasture.barriers.sides_near(at, reach, |normal, gap| {
            barrier = if gap < barrier.1 { (normal, gap) } else { barrier }
        });
        let areas = setup.briefing.pasture.barriers.keep_out.iter();
        let keep_out = areas.filter(|it| it.is_within(reach, at)).fold(Point::ZERO, |sum, area| {
            let (offset, is_inside) = (area.nearest_on_edge(at) - at, area.contains(at));
            sum + offset.unit()
                * if is_inside { -3.0 } else { 2.0 * (1.0 - offset.length() / reach) }
        });
        Way {
            keep_out: pair(self.candidate.turn(keep_out.cut(3.0))),
            length: many(site.to_gate, 30.0),
            nearly_in: closeness(site.to_gate, 2.5),
            lead_on_farthest: closeness((survey.farthest - site.to_gate).max(0.0), 6.0),
            first_turn: squash(self.locate(at + way.forward * way.straight), 2.0),
            barrier: pair(
                self.candidate.turn(barrier.0) * (2.0 * (1.0 - barrier.1.max(0.0) / reach).powi(2)),
            ),
        }
    }

    fn dogs(&self) -> Dogs {
        let (Outlook { setup, tracker, survey, dog }, known) =
            (self.outlook, &self.candidate.known);
        let own = self.locate(tracker.dogs[dog]);
        Dogs {
            fine: squash(own, 2.0),
            coarse: squash(own, 15.0),
            path: closeness(survey.dog_sites[dog].path_to(known.site), 5.0),
            hidden: flag(!setup.briefing.pasture.barriers.is_clear(tracker.dogs[dog], known.at)),
            rival: self.beacon(self.around.rival.of(self.slot).map(|it| tracker.dogs[it]), 4.0),
            closer: many(self.around.closer_dogs[self.slot], 1.5),
            behind: many(self.around.dogs_behind[self.slot], 1.5),
        }
    }

    fn neighbours(&self) -> Neighbours {
        let (strays, around, slot) = (&self.outlook.survey.strays, self.around, self.slot);
        let next =
            |way: usize| self.beacon(around.next[way].of(slot).map(|it| strays.position(it)), 10.0);
        let gathering = |size: usize| self.gathering(&around.strays[size], RADII[size]);
        Neighbours {
            huddle: gathering(0),
            group: gathering(1),
            surroundings: gathering(2),
            extent: bytemuck::cast::<[f32; 4], _>(std::array::from_fn(|side| {
                around.extent[side][slot] / 2.0
            })),
            next_inward: next(0),
            next_outward: next(1),
            behind: many(around.strays_behind[slot], 3.0),
        }
    }

    fn tree(&self, index: usize) -> Tree {
        let (tree, strays, Known { at, way, .. }) =
            (&self.outlook.survey.tree, &self.outlook.survey.strays, self.candidate.known);
        let base = tree.last_within(strays, index, index, GROUP);
        let exit = |base| {
            let next =
                tree.parent(base).map_or(at + way.forward * way.straight, |it| strays.position(it));
            squash(self.locate(next), 6.0)
        };
        Tree {
            out_of_group: exit(base),
            out_of_surroundings: exit(tree.last_within(strays, index, base, RADII[2])),
            own_depth: many(tree.branches[index].depth, 4.0),
            group_depth: many(tree.branches[base].depth, 10.0),
            group_load: many(tree.branches[base].length, 40.0),
        }
    }

    #[inline(always)]
    fn gathering(&self, crowds: &Crowds, radius: f32) -> Gathering {
        let crowd = crowds.of(self.slot, &self.outlook.survey.metric);
        Gathering {
            count: many(crowd.count, 3.0 + radius),
            centre: squash(self.locate(crowd.centre), radius / 3.0),
        }
    }

    /// The direction of `point`, fading with distance, so that far away is like not being there.
    #[inline(always)]
    fn beacon(&self, point: Option<Point>, scale: f32) -> Offset {
        let [x, y] = point.map_or([0.0; 2], |it| pair(self.locate(it)));
        let strength = 3.0 * scale / (scale * scale + x * x + y * y);
        [x * strength, y * strength]
    }
}
