//! Ways to divide the strays among the dogs. Each dog could work them out alone, from positions.

use crate::game::field::Field;
use crate::geometry::point::Point;
use crate::survey::cloud::{ANYWHERE, Cloud, Distance};
use crate::survey::outline::Outline;
use crate::survey::site::Site;

/// Strays this close together are driven by one dog.
const HANDFUL: f32 = 1.5;
/// A stray this near its closest dog is in that dog's grip.
const GRIP: f32 = 3.0;
/// What a metre of running costs a dog, against a metre that its sheep is farther out.
pub const DETOUR: f32 = 0.8;

/// The strays that three divisions give to one dog, as indices in the cloud of strays.
#[derive(Clone, Copy, Default)]
pub struct Duties {
    /// The farthest out in its share, when strays are split by id and angle around the gate.
    pub sector: Option<usize>,
    /// The one of that share most worth running to, and its worth. A lone dog has none.
    pub worthwhile: Option<(usize, f32)>,
    /// The farthest out of those to which it is the closest dog.
    pub territory: Option<usize>,
    /// The one of those most worth running to, and its worth.
    pub handy: Option<(usize, f32)>,
    /// The one it gets when strays, farthest out first, each call the nearest free dog.
    pub call: Option<usize>,
}

impl Duties {
    fn charge(&mut self, index: usize, dog: Site, strays: &Cloud) {
        keep_farther(&mut self.sector, index, strays);
        let stray = strays.site(index);
        let worth = stray.to_gate - DETOUR * dog.path_to(stray);
        if self.worthwhile.is_none_or(|(_, best)| worth > best) {
            self.worthwhile = Some((index, worth));
        }
    }
}

pub struct Team {
    /// By dog.
    pub duties: Vec<Duties>,
    /// By stray: its closest dog and the path from there.
    pub keepers: Vec<(usize, f32)>,
    free_dogs: Cloud,
    waiting: Cloud,
}

impl Team {
    pub fn with_capacity(dogs: usize, strays: usize) -> Self {
        Self {
            duties: Vec::with_capacity(dogs),
            keepers: Vec::with_capacity(strays),
            free_dogs: Cloud::with_capacity(dogs),
            waiting: Cloud::with_capacity(strays),
        }
    }

    pub fn find_keepers(&mut self, field: &Field, dogs: &Cloud, strays: &Cloud) {
        strays.closest_of(dogs, Distance::Path, &mut self.keepers);
        if field.dogs_at_work().next().is_none() {
            self.keepers.fill((0, 0.0));
        }
    }

    /// With several dogs at work, it needs the keepers and the outline's order.
    pub fn divide(&mut self, field: &Field, dogs: &Cloud, strays: &Cloud, outline: &Outline) {
        self.duties.clear();
        self.duties.resize(dogs.len(), Duties::default());
        let (first, at_work) = (field.dogs_at_work().next(), field.rank(0).1);
        let Some(first) = first else { return };
        if at_work == 1 {
            let farthest = strays.farthest_out(Site::HUB, 0.0);
            self.duties[first] = Duties {
                sector: farthest,
                territory: farthest,
                call: farthest,
                ..Duties::default()
            };
        } else if !strays.is_empty() {
            self.by_sector(field, dogs, strays, outline);
            self.by_territory(strays);
            self.by_call(dogs, at_work, strays);
        }
    }

    /// Shares shift as sheep go home, so a stray in a dog's grip stays with that dog.
    fn by_sector(&mut self, field: &Field, dogs: &Cloud, strays: &Cloud, outline: &Outline) {
        let (count, at_work) = (strays.len(), field.rank(0).1);
        for (sector, dog) in field.dogs_at_work().enumerate() {
            let start = sector * count / at_work;
            let end = ((sector + 1) * count / at_work).max(start + 1);
            for index in (start..end).map(|rank| outline.index_by_angle(rank)) {
                if self.keepers[index].1 >= GRIP {
                    self.duties[dog].charge(index, dogs.site(dog), strays);
                }
            }
        }
        for (index, &(dog, path)) in self.keepers.iter().enumerate() {
            if path < GRIP {
                self.duties[dog].charge(index, dogs.site(dog), strays);
            }
        }
    }

    fn by_territory(&mut self, strays: &Cloud) {
        for (index, &(dog, path)) in self.keepers.iter().enumerate() {
            let (duties, worth) =
                (&mut self.duties[dog], strays.site(index).to_gate - DETOUR * path);
            keep_farther(&mut duties.territory, index, strays);
            if duties.handy.is_none_or(|(_, best)| worth > best) {
                duties.handy = Some((index, worth));
            }
        }
    }

    /// At first a called dog answers for all strays on its way to the gate. Dogs left over then
    /// go to any stray that has none beside it.
    fn by_call(&mut self, dogs: &Cloud, at_work: usize, strays: &Cloud) {
        self.free_dogs.copy_from(dogs);
        let lane = HANDFUL + 60.0 / at_work as f32;
        let inward = |index| {
            Point::new(strays.site(index).x.into(), strays.site(index).y.into()).unit() * -1.0
        };
        for whole_way in [true, false] {
            self.waiting.copy_from(strays);
            for index in self.duties.iter().filter_map(|duties| duties.call) {
                self.waiting.hide_along(strays.site(index), inward(index), 0.0, HANDFUL);
            }
            while let Some(index) = self.waiting.farthest_out(Site::HUB, 0.0) {
                let site = strays.site(index);
                let Some(dog) = self.free_dogs.nearest(site, 0.0, ANYWHERE) else {
                    return;
                };
                self.duties[dog].call = Some(index);
                self.free_dogs.hide(dog);
                let (reach, width) = if whole_way { (site.to_gate, lane) } else { (0.0, HANDFUL) };
                self.waiting.hide_along(site, inward(index), reach, width);
                self.waiting.hide(index);
            }
        }
    }
}

fn keep_farther(best: &mut Option<usize>, index: usize, strays: &Cloud) {
    if best.is_none_or(|best| strays.site(index).to_gate > strays.site(best).to_gate) {
        *best = Some(index);
    }
}
