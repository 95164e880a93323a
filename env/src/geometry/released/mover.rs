//! A dog's legal move towards where it wants to be, so that no dog has to learn where it may not go.

use crate::geometry::Geometry;
use crate::geometry::fence::Fence;
use crate::geometry::point::Point;

/// How many units a dog keeps from fences and gate posts.
const CLEARANCE: f64 = 1e-3;

/// A dog about to move.
#[derive(Clone, Copy)]
pub struct Mover<'a> {
    pub geometry: &'a Geometry,
    pub position: Point,
    pub speed: f64,
}

impl Mover<'_> {
    pub fn may_move_to(self, to: Point) -> bool {
        let barriers = &self.geometry.barriers;
        self.position.distance(to) <= self.speed
            && barriers.is_free(to)
            && barriers.is_clear(self.position, to)
    }

    /// Takes a raw `step`, cut to its speed. It slides along whatever it meets.
    pub fn step(self, step: Point) -> Point {
        let (barriers, dog) = (&self.geometry.barriers, self.position);
        let wanted = barriers.confined(dog + self.shortened(step));
        let stops = |fence: &&Fence| fence.blocks(dog, wanted) || fence.touches(wanted);
        if let Some(fence) = barriers.fences.iter().find(stops) {
            return self.or_stay(fence.on_side_of(dog, wanted, self.clearance()));
        }
        let normal = barriers.obstacles.iter().find_map(|it| it.entry(dog, wanted)).map(|it| it.1);
        self.or_stay(normal.map_or(wanted, |normal| wanted - normal * (wanted - dog).dot(normal)))
    }

    /// Runs at `spot` in order to push `sheep`.
    ///
    /// A spot beyond a wall or in an obstacle is drawn in towards the sheep. One across a fence from
    /// both of them is moved to their side: going round would take longer than it could save.
    pub fn run_to_spot(self, sheep: Point, spot: Point) -> Point {
        let barriers = &self.geometry.barriers;
        let mut spot = if barriers.in_walls(spot) { spot } else { self.drawn_in(sheep, spot) };
        for fence in &barriers.fences {
            if fence.separates(spot, sheep) && fence.blocks(self.position, spot) {
                spot = fence.on_side_of(sheep, spot, self.clearance());
            }
        }
        for obstacle in &barriers.obstacles {
            if let Some((part, normal)) = obstacle.entry(sheep, spot) {
                spot = sheep + (spot - sheep) * part + normal * self.clearance();
            }
        }
        self.run_towards(spot)
    }

    /// Runs the shortest way to `target`.
    pub fn run_towards(self, target: Point) -> Point {
        let (Geometry { barriers, graph, .. }, dog) = (self.geometry, self.position);
        let mut target = barriers.confined(target);
        if let Some(fence) = barriers.fences.iter().find(|fence| fence.touches(target)) {
            target = fence.on_side_of(dog, target, self.clearance());
        }
        if !barriers.separate(dog, target) {
            return self.or_stay(dog + self.shortened(target - dog));
        }
        if let Some(opening) = self.only_opening(target) {
            let left_to_run = dog.distance(opening) + opening.distance(target);
            let through = dog + (opening - dog).unit() * left_to_run.min(self.stride());
            if self.may_move_to(through) || self.geometry.has_one_way {
                return self.or_stay(through);
            }
        }
        let turn = || graph.first_turn(barriers, dog, target, self.clearance());
        self.step(
            if barriers.is_clear(dog, target) { target } else { turn().unwrap_or(target) } - dog,
        )
    }

    /// Where to pass a gate that is the only thing on the way, and the only way.
    fn only_opening(self, target: Point) -> Option<Point> {
        let (barriers, dog) = (&self.geometry.barriers, self.position);
        let mut dividing = barriers.fences.iter().enumerate().filter(|(_, fence)| fence.divides());
        dividing.find_map(|(index, fence)| {
            let opening = fence.opening(dog, target, self.clearance())?;
            let is_reached = |end| !barriers.separate_but_for([Some(index), None], end, opening);
            (is_reached(dog) && is_reached(target)).then_some(opening)
        })
    }

    /// A spot in the field that pushes `sheep` as `spot` would. For a sheep right against the wall,
    /// that is the mirror image: it bounces off in the direction wanted.
    fn drawn_in(self, sheep: Point, spot: Point) -> Point {
        let (offset, room) = (spot - sheep, self.geometry.barriers.confined(spot) - sheep);
        let fit = |offset: f64, room: f64| match offset {
            _ if room == offset => (offset, 1.0),
            _ if room.abs() < self.clearance() => (-offset, 1.0),
            _ => (offset, room / offset),
        };
        let ((dx, x_share), (dy, y_share)) = (fit(offset.x, room.x), fit(offset.y, room.y));
        sheep + Point::new(dx, dy) * x_share.min(y_share)
    }

    fn clearance(self) -> f64 {
        CLEARANCE * self.geometry.unit
    }

    /// A move scaled to exactly the dog's speed often rounds to just over it.
    fn stride(self) -> f64 {
        let rounding = 1e-14 * (self.position.x.abs() + self.position.y.abs());
        self.speed - (1e-9 * self.geometry.unit).max(rounding)
    }

    fn shortened(self, step: Point) -> Point {
        let length = step.length();
        if length > self.stride() { step * (self.stride() / length) } else { step }
    }

    fn or_stay(self, wanted: Point) -> Point {
        if self.may_move_to(wanted) { wanted } else { self.position }
    }
}
