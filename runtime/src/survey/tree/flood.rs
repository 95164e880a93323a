//! Prim's algorithm along short links only, which a grid finds without looking at all pairs.
//!
//! While any link out of the tree is short, the shortest of the short ones is the shortest of all.
//! In a large scattered flock nearly all links are short. No path is shorter than the straight line, so the grid misses none.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::{Link, ROOT};
use crate::survey::cloud::{Block, Cloud, FAR, LANES};
use crate::survey::site::{Metric, Site};

/// Below this many strays, all pairs on vector lanes are faster.
const FEWEST: usize = 900;
/// The strays in a cell of a scattered flock. Links as long as a cell then connect nearly all.
const PER_CELL: f32 = 1.7;
/// In a flock more clumped than this, all pairs are faster too.
const MOST_CELL_MATES: usize = 40;
const JOINED: f32 = -1.0;

/// Strays are kept in seats sorted by cell, so that three cells in a row are one run of seats.
#[derive(Default)]
pub struct Flood {
    cell_size: f32,
    corner: [f32; 2],
    columns: usize,
    /// The first seat of each cell, and the end of the last.
    starts: Vec<u32>,
    /// By index among the strays.
    seats: Vec<u32>,
    /// By seat, as are the rest.
    indices: Vec<u32>,
    x: Vec<f32>,
    y: Vec<f32>,
    to_gate: Vec<f32>,
    side: Vec<f32>,
    best_squared: Vec<f32>,
    best_parent: Vec<u32>,
    /// The bits of a squared length, then a seat. Some are out of date.
    offers: BinaryHeap<Reverse<u64>>,
}

impl Flood {
    pub fn with_capacity(strays: usize) -> Self {
        let room = if strays < FEWEST { 0 } else { strays + LANES };
        Self {
            starts: Vec::with_capacity(2 * room),
            seats: Vec::with_capacity(room),
            indices: Vec::with_capacity(room),
            x: Vec::with_capacity(room),
            y: Vec::with_capacity(room),
            to_gate: Vec::with_capacity(room),
            side: Vec::with_capacity(room),
            best_squared: Vec::with_capacity(room),
            best_parent: Vec::with_capacity(room),
            offers: BinaryHeap::with_capacity(2 * room),
            ..Self::default()
        }
    }

    /// Sorts the strays into the grid. Returns false if flooding would not pay.
    pub fn start(&mut self, strays: &Cloud) -> bool {
        let count = strays.len();
        if count < FEWEST {
            return false;
        }
        let span = |along: fn(Site) -> f32| {
            strays
                .sites()
                .map(along)
                .fold([FAR, -FAR], |[low, high], at| [low.min(at), high.max(at)])
        };
        let ([left, right], [bottom, top]) = (span(|it| it.x), span(|it| it.y));
        let (width, height, share) = (right - left, top - bottom, 1.0 / count as f32);
        // A flock in a thin line must not get more cells than there is room for.
        let least = (8.0 * width.max(height) * share).max(1e-3);
        (self.cell_size, self.corner) =
            ((PER_CELL * width * height * share).sqrt().max(least), [left, bottom]);
        let [columns, rows] = [width, height].map(|length| (length / self.cell_size) as usize + 3);
        self.columns = columns;
        refill(&mut self.starts, columns * rows + 1, 0);
        for index in 0..count {
            let cell = self.cell(strays.site(index));
            self.starts[cell] += 1;
        }
        if self.starts.iter().map(|&size| (size as usize).pow(2)).sum::<usize>()
            > MOST_CELL_MATES * count
        {
            return false;
        }
        for cell in 1..self.starts.len() {
            self.starts[cell] += self.starts[cell - 1];
        }
        self.seat(strays);
        true
    }

    /// Turns each cell's end in `starts` into its start.
    fn seat(&mut self, strays: &Cloud) {
        let (count, short) = (strays.len(), self.cell_size * self.cell_size);
        refill(&mut self.seats, count, 0);
        refill(&mut self.indices, count, 0);
        refill(&mut self.x, count + LANES, FAR);
        refill(&mut self.y, count + LANES, FAR);
        refill(&mut self.to_gate, count + LANES, FAR);
        refill(&mut self.side, count + LANES, 0.0);
        refill(&mut self.best_squared, count + LANES, short);
        refill(&mut self.best_parent, count, ROOT);
        for index in 0..count {
            let site = strays.site(index);
            let cell = self.cell(site);
            self.starts[cell] -= 1;
            let seat = self.starts[cell] as usize;
            (self.seats[index], self.indices[seat]) = (seat as u32, index as u32);
            (self.x[seat], self.y[seat]) = (site.x, site.y);
            (self.to_gate[seat], self.side[seat]) = (site.to_gate, site.side);
            if site.to_gate * site.to_gate < short {
                self.offer(seat, site.to_gate * site.to_gate, ROOT);
            }
        }
    }

    /// Adds to `links` every stray that short links reach from the last of them, or from the gate.
    pub fn spread(&mut self, strays: &Cloud, links: &mut Vec<Link>) {
        dispatch!(strays.level, simd => {
            if let Some(last) = links.last() {
                self.join(simd, &strays.metric, self.seats[last.index as usize] as usize);
            }
            while let Some(Reverse(offer)) = self.offers.pop() {
                let seat = offer as u32 as usize;
                let squared = self.best_squared[seat];
                if squared != JOINED {
                    links.push(Link { index: self.indices[seat], parent: self.best_parent[seat], squared });
                    self.join(simd, &strays.metric, seat);
                }
            }
        });
    }

    #[inline(always)]
    fn join<S: Simd>(&mut self, simd: S, metric: &Metric, seat: usize) {
        self.best_squared[seat] = JOINED;
        let site = Site {
            x: self.x[seat],
            y: self.y[seat],
            to_gate: self.to_gate[seat],
            side: self.side[seat],
        };
        let cell = self.cell(site);
        for middle in [cell - self.columns, cell, cell + self.columns] {
            // Lanes past the end of the run hold other strays, and a short link to one is as good.
            for first in
                (self.starts[middle - 1] as usize..self.starts[middle + 2] as usize).step_by(LANES)
            {
                let lanes =
                    |all: &[f32]| *all[first..].first_chunk().expect("there are spare lanes");
                let block = Block {
                    x: lanes(&self.x),
                    y: lanes(&self.y),
                    to_gate: lanes(&self.to_gate),
                    side: lanes(&self.side),
                };
                let squared = block.seen_from(simd, metric, site).path_squared;
                let mut better = squared
                    .simd_lt(f32x16::simd_from(simd, lanes(&self.best_squared)))
                    .to_bitmask();
                while better != 0 {
                    let lane = better.trailing_zeros() as usize;
                    self.offer(first + lane, squared[lane], self.indices[seat]);
                    better &= better - 1;
                }
            }
        }
    }

    fn offer(&mut self, seat: usize, squared: f32, parent: u32) {
        (self.best_squared[seat], self.best_parent[seat]) = (squared, parent);
        if self.offers.len() == self.offers.capacity() {
            let best = &self.best_squared;
            self.offers.retain(|&Reverse(offer)| {
                best[offer as u32 as usize].to_bits() == (offer >> 32) as u32
            });
        }
        self.offers.push(Reverse(u64::from(squared.to_bits()) << 32 | seat as u64));
    }

    #[inline(always)]
    fn cell(&self, site: Site) -> usize {
        let line = |along: f32| (along / self.cell_size) as u32 as usize + 1;
        line(site.y - self.corner[1]) * self.columns + line(site.x - self.corner[0])
    }
}

fn refill<T: Clone>(vector: &mut Vec<T>, length: usize, value: T) {
    vector.clear();
    vector.resize(length, value);
}
