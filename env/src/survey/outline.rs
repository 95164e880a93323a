//! The convex hull of the gate and the strays on the home side.
//!
//! A dense flock is best brought in by running round it, at a cost that follows this area.

use super::cloud::Cloud;
use super::site::Site;

pub struct Outline {
    /// Every stray, in order of angle around the gate: the bits of a key, then its index.
    by_angle: Vec<u64>,
    corners: Vec<Site>,
}

impl Outline {
    pub fn with_capacity(strays: usize) -> Self {
        Self { by_angle: Vec::with_capacity(strays), corners: Vec::with_capacity(strays) }
    }

    pub fn sort(&mut self, strays: &Cloud) {
        self.by_angle.clear();
        self.by_angle.extend((0..strays.len()).map(|index| {
            let site = strays.site(index);
            // Grows with the angle, and is positive, so its bits sort as it does.
            let sine = site.y / (site.x.abs() + site.y.abs());
            let behind = if sine < 0.0 { 0.0 } else { 4.0 } - sine;
            let turn = if (site.x < 0.0) & (site.side >= 0.0) { behind } else { 2.0 + sine };
            u64::from(turn.to_bits()) << 32 | index as u64
        }));
        self.by_angle.sort_unstable();
    }

    /// By Graham's scan, once the strays are sorted.
    pub fn area(&mut self, strays: &Cloud) -> f32 {
        self.corners.clear();
        let sites = self.by_angle.iter().map(|&key| strays.site(key as u32 as usize));
        for site in sites.filter(|site| site.side >= 0.0) {
            while let [.., before, last] = self.corners[..]
                && (last.x - before.x) * (site.y - last.y)
                    <= (last.y - before.y) * (site.x - last.x)
            {
                self.corners.pop();
            }
            self.corners.push(site);
        }
        self.corners
            .windows(2)
            .map(|pair| pair[0].x * pair[1].y - pair[0].y * pair[1].x)
            .sum::<f32>()
            / 2.0
    }

    /// The index of the stray that is `rank`-th by angle.
    pub fn index_by_angle(&self, rank: usize) -> usize {
        self.by_angle[rank] as u32 as usize
    }
}
