//! A spatial hash, so that finding the bodies near each body costs in proportion to their number.

use super::point::Point;

/// So few are quicker to try than to look up.
const FEW: usize = 12;

/// Numbers, in the order in which they were added, by where they are.
pub struct Grid {
    cell: f64,
    /// Each bucket's linked list.
    first: Vec<Option<u32>>,
    following: Vec<Option<u32>>,
}

impl Grid {
    /// For about `count` points, of which those within `reach` are wanted.
    pub fn new(count: usize, reach: f64) -> Self {
        let buckets = if count <= FEW { 1 } else { (4 * count).next_power_of_two() };
        Self {
            cell: reach,
            first: vec![None; buckets * count.min(1)],
            following: Vec::with_capacity(count),
        }
    }

    pub fn add(&mut self, point: Point) {
        let bucket = self.bucket(point, 0, 0);
        self.following.push(self.first[bucket].replace(self.following.len() as u32));
    }

    /// All that are within reach of `point`, and some others. One may come twice.
    pub fn near(&self, point: Point) -> impl Iterator<Item = usize> {
        let cells = if self.first.len() == 1 { 1 } else { 9 };
        let firsts =
            (0..cells).map(move |cell| self.first[self.bucket(point, cell % 3 - 1, cell / 3 - 1)]);
        firsts
            .flat_map(|first| std::iter::successors(first, |&it| self.following[it as usize]))
            .map(|it| it as usize)
    }

    #[inline]
    fn bucket(&self, point: Point, dx: i64, dy: i64) -> usize {
        if self.first.len() == 1 {
            return 0;
        }
        let [x, y] = [(point.x, dx), (point.y, dy)]
            .map(|(at, by)| ((at / self.cell).floor() as i64).wrapping_add(by));
        (x.wrapping_mul(73_856_093) ^ y.wrapping_mul(19_349_663)) as usize & (self.first.len() - 1)
    }
}
