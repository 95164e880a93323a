//! A spatial hash, so that finding the bodies near each body costs in proportion to their number.

use super::point::Point;

/// So few are quicker to try than to look up.
const FEW: usize = 12;

/// Numbers, in the order in which they were added, by where they are.
pub struct Grid {
    cell: f64,
    count: usize,
    /// Each bucket's linked list. There are none for a few points.
    first: Vec<Option<u32>>,
    following: Vec<Option<u32>>,
}

impl Grid {
    /// For about `count` points, of which those within `reach` are wanted.
    pub fn new(count: usize, reach: f64) -> Self {
        let buckets = if count <= FEW { 0 } else { (4 * count).next_power_of_two() };
        Self {
            cell: reach,
            count: 0,
            first: vec![None; buckets],
            following: Vec::with_capacity(buckets / 4),
        }
    }

    #[inline]
    pub fn add(&mut self, point: Point) {
        if !self.first.is_empty() {
            let bucket = self.bucket(self.cell_of(point));
            self.following.push(self.first[bucket].replace(self.count as u32));
        }
        self.count += 1;
    }

    /// Visits all that are within reach of `point`, and some others. One may come twice.
    #[inline]
    pub fn for_each_near(&self, point: Point, mut visit: impl FnMut(usize)) {
        if self.first.is_empty() {
            return (0..self.count).rev().for_each(visit);
        }
        let [x, y] = self.cell_of(point);
        for cell in 0..9 {
            let first = self.first
                [self.bucket([x.wrapping_add(cell % 3 - 1), y.wrapping_add(cell / 3 - 1)])];
            std::iter::successors(first, |&it| self.following[it as usize])
                .for_each(|it| visit(it as usize));
        }
    }

    fn cell_of(&self, point: Point) -> [i64; 2] {
        [point.x, point.y].map(|at| (at / self.cell).floor() as i64)
    }

    fn bucket(&self, [x, y]: [i64; 2]) -> usize {
        (x.wrapping_mul(73_856_093) ^ y.wrapping_mul(19_349_663)) as usize & (self.first.len() - 1)
    }
}
