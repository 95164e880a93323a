//! Which of many edges a straight path may meet, from a grid. Those near its start come first, so a blocked path is found out early.

use std::ops::RangeInclusive;

use super::edges::Edge;
use super::point::Point;

/// The cells along each side, for the root of the number of edges.
const FINENESS: f64 = 0.8;
/// Edges are listed this part of a cell farther than they reach, so that rounding cannot hide one.
const SLACK: f64 = 1e-3;

#[derive(Clone, Debug)]
pub(super) struct Cells {
    corner: Point,
    per_length: f64,
    side: usize,
    /// By cell, row by row: where its edges start in `listed`. One more ends the last.
    starts: Vec<u32>,
    listed: Vec<u32>,
}

impl Cells {
    /// For `edges` that lie in the box from `least` to `most`.
    pub fn new(edges: &[Edge], [least, most]: [Point; 2]) -> Self {
        let side = (FINENESS * (edges.len() as f64).sqrt()) as usize + 1;
        let per_length = side as f64 / (most.x - least.x).max(most.y - least.y);
        let mut grid =
            Self { corner: least, per_length, side, starts: Vec::new(), listed: Vec::new() };
        let mut pairs = Vec::new();
        for (number, edge) in (0..).zip(edges) {
            grid.any_cell(edge.from, edge.to, edge.radius * per_length + SLACK, |cell| {
                pairs.push((cell, number));
                false
            });
        }
        pairs.sort_unstable();
        let start = |cell| pairs.partition_point(|it| it.0 < cell) as u32;
        grid.starts = (0..=side * side).map(start).collect();
        grid.listed = pairs.iter().map(|it| it.1).collect();
        grid
    }

    /// Whether `meets` holds for the number of any edge near the path. It may be asked twice.
    #[inline]
    pub fn any_along(&self, from: Point, to: Point, meets: impl Fn(usize) -> bool) -> bool {
        self.any_cell(from, to, 0.0, |cell| {
            let own = self.starts[cell] as usize..self.starts[cell + 1] as usize;
            self.listed[own].iter().any(|&number| meets(number as usize))
        })
    }

    /// Whether `holds` is true for any cell within so many cells' `reach` of the path. It goes strip by strip along its longer axis.
    #[inline]
    fn any_cell(
        &self,
        from: Point,
        to: Point,
        reach: f64,
        mut holds: impl FnMut(usize) -> bool,
    ) -> bool {
        let is_steep = (to.y - from.y).abs() > (to.x - from.x).abs();
        let [from, to] = [from, to]
            .map(|at| (at - self.corner) * self.per_length)
            .map(|at| if is_steep { Point::new(at.y, at.x) } else { at });
        let strides = if is_steep { [self.side, 1] } else { [1, self.side] };
        let (low, high) = (from.x.min(to.x), from.x.max(to.x));
        let slope = if high > low { (to.y - from.y) / (to.x - from.x) } else { 0.0 };
        let in_strip = |strip: usize| {
            let across = |along: f64| from.y + slope * (along.max(low).min(high) - from.x);
            let (a, b) = (across(strip as f64 - reach), across(strip as f64 + 1.0 + reach));
            self.lines(a.min(b) - reach, a.max(b) + reach)
                .any(|line| holds(strip * strides[0] + line * strides[1]))
        };
        let mut strips = self.lines(low - reach, high + reach);
        if from.x <= to.x { strips.any(in_strip) } else { strips.rev().any(in_strip) }
    }

    #[inline]
    fn lines(&self, low: f64, high: f64) -> RangeInclusive<usize> {
        let line = |at: f64| (at as i32).clamp(0, self.side as i32 - 1) as usize;
        line(low)..=line(high)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::super::edges::{Edge, Edges};
    use super::Point;

    #[test]
    fn a_path_is_blocked_exactly_if_one_of_all_edges_blocks_it() {
        let (mut random, mut blocked) = (rand_pcg::Pcg64Mcg::seed_from_u64(0), 0);
        for round in 0..40 {
            // Whole numbers put ends and paths on the borders of cells.
            let mut within = |most: f64| {
                let [x, y] = [(); 2].map(|()| random.random_range(-most..most));
                if round % 2 == 0 { Point::new(x.round(), y.round()) } else { Point::new(x, y) }
            };
            let mut edge = |field, length, radius| {
                let from = within(field);
                Edge { from, to: from + within(length), radius }
            };
            let radius = f64::from(round % 5) * 0.2 + 1e-6;
            let list = Vec::from_iter((0..70 + 5 * round).map(|_| edge(40.0, 3.0, radius)));
            let edges = Edges::new(list.clone());
            for length in [2.0, 9.0, 90.0].repeat(100) {
                let path = edge(50.0, length, 0.0);
                let is_blocked = list.iter().any(|it| it.blocks(&path));
                assert_eq!(edges.block(path.from, path.to), is_blocked, "{path:?}");
                let is_covered = list.iter().any(|it| it.distance(path.to) < it.radius);
                assert_eq!(edges.cover(path.to), is_covered, "{path:?}");
                blocked += usize::from(is_blocked);
            }
        }
        assert!((2_000..10_000).contains(&blocked), "{blocked}");
    }
}
