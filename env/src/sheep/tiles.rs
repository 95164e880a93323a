//! A large flock cut into square tiles, so that a kernel need not look at all pairs.

use crate::geometry::point::Point;
use crate::geometry::shape::bounds_of;

/// The sheep in a tile of an even flock.
const PER_TILE: f64 = 20.0;

/// Both lists are in ascending order, which is the order that the rules add in.
#[derive(Clone, Default)]
pub struct Tile {
    pub members: Vec<usize>,
    /// All that are within reach of a member, and some others.
    pub near: Vec<usize>,
}

/// `reach` must be above 0.
pub fn tiles(sheep: &[Point], reach: f64) -> Vec<Tile> {
    let [least, most] = bounds_of(sheep.iter().copied());
    let (size, share) = (most - least, PER_TILE / sheep.len() as f64);
    let side = (size.x * size.y * share).sqrt().max(size.x.max(size.y) * share).max(reach / 2.0);
    let cell = |at: Point| [at.x - least.x, at.y - least.y].map(|along| (along / side) as usize);
    let ([right, top], reach) = (cell(most), Point::new(1.001, 1.001) * reach);
    let mut tiles = vec![Tile::default(); (right + 1) * (top + 1)];
    for (number, &at) in sheep.iter().enumerate() {
        let ([x, y], [x0, y0], [x1, y1]) = (cell(at), cell(at - reach), cell(at + reach));
        tiles[y * (right + 1) + x].members.push(number);
        for row in tiles.chunks_mut(right + 1).take(y1.min(top) + 1).skip(y0) {
            row[x0..=x1.min(right)].iter_mut().for_each(|tile| tile.near.push(number));
        }
    }
    tiles
}
