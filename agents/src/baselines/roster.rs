//! The list of strays that most baselines start from. Their lengths are all in the world's unit.

use sheepdog_env::{Chart, Field, Frame, Point};

/// A stray this near a dog needs no other.
const ATTENDED: f64 = 2.5;
/// What a unit from the gate adds to a stray's claim on an idle dog.
const URGENCY: f64 = 0.5;
/// What a unit of running costs, against a unit that a sheep is farther out.
pub const DETOUR: f64 = 0.8;

/// A position, with the length of the way from there over the goal's edge.
#[derive(Clone, Copy)]
pub struct Place {
    pub position: Point,
    pub to_gate: f64,
    side: f64,
}

impl Place {
    pub fn at(field: &Field, position: Point) -> Self {
        let (geometry, at) = (field.geometry(), position * field.unit());
        let to_gate = geometry.leg_over_edge(at).length(at) / field.unit();
        Self { position, to_gate, side: geometry.side(at) }
    }

    /// The goal's entrance, or its centre.
    pub fn hub(field: &Field) -> Self {
        Self { position: chart(field).origin / field.unit(), to_gate: 0.0, side: 0.0 }
    }

    /// About how far a dog has to run: by the entrance if that is between, and never less than the
    /// difference in the ways to the goal.
    pub fn path_to(self, other: Self) -> f64 {
        match self.side * other.side < 0.0 {
            true => self.to_gate + other.to_gate,
            false => self
                .position
                .distance(other.position)
                .max((self.to_gate - other.to_gate).abs() - 1e-9),
        }
    }
}

/// A sheep that will need herding after this tick.
#[derive(Clone, Copy)]
pub struct Stray {
    pub sheep: usize,
    pub place: Place,
    /// Grows from -1 to 1 with the angle around the gate, alike on both sides of the fence.
    pub bearing: f64,
    /// The closest dog, and its path to here.
    pub keeper: usize,
    pub keeper_path: f64,
}

impl std::ops::Deref for Stray {
    type Target = Place;

    fn deref(&self) -> &Place {
        &self.place
    }
}

#[derive(Default)]
pub struct Roster {
    /// In order of bearing, if there is more than one dog.
    pub strays: Vec<Stray>,
    pub dogs: Vec<Place>,
    /// Ticks since there were last fewer sheep missing, fewer strays, or strays nearer the gate, than ever before.
    pub stalled: u32,
    record: Option<(usize, usize, f64)>,
}

impl Roster {
    pub fn survey(&mut self, field: &Field) {
        let (unit, next) = (field.unit(), field.next_sheep());
        self.dogs.clear();
        self.dogs.extend(field.dogs().iter().map(|&dog| Place::at(field, dog / unit)));
        self.strays.clear();
        let way = |sheep: usize| field.leg(sheep, next[sheep]).length(next[sheep]);
        let spared = field.spared(way);
        for (sheep, &at) in next.iter().enumerate() {
            if field.is_stray(sheep, at) && !field.is_missing(sheep) && !spared.contains(&sheep) {
                let place = Place {
                    position: at / unit,
                    to_gate: way(sheep) / unit,
                    side: field.geometry().side(at),
                };
                let paths = field.dogs_at_work().map(|dog| (dog, self.dogs[dog].path_to(place)));
                let (keeper, keeper_path) = best_by(paths, |&(_, path)| -path).unwrap_or_default();
                self.strays.push(Stray {
                    sheep,
                    place,
                    bearing: bearing(field, at),
                    keeper,
                    keeper_path,
                });
            }
        }
        if field.dogs().len() > 1 {
            self.strays.sort_by(|a, b| a.bearing.total_cmp(&b.bearing));
        }
        let (count, total) = (self.strays.len(), self.strays.iter().map(|s| s.to_gate).sum());
        self.stalled += 1;
        let missing = (0..next.len()).filter(|&sheep| field.is_missing(sheep)).count();
        if self.record.is_none_or(|record| (missing, count, total + 1.0) < record) {
            (self.record, self.stalled) = (Some((missing, count, total)), 0);
        }
    }

    /// The places of one dog's strays when all are split equally by angle. Empty only if all are.
    fn share(&self, (rank, dogs): (usize, usize)) -> std::ops::Range<usize> {
        let count = self.strays.len();
        let start = rank * count / dogs;
        start..((rank + 1) * count / dogs).max(start + 1).min(count)
    }

    /// A dog's strays: those within `grip` to which it is the closest dog, and those of its share
    /// that no other dog holds so. Shares shift as sheep go home, and would tear groups apart.
    pub fn charge(
        &self,
        dog: usize,
        field: &Field,
        grip: f64,
    ) -> impl Iterator<Item = &Stray> + Clone + use<'_> {
        let share = self.share(field.rank(dog));
        let is_own = move |&(place, stray): &(usize, &Stray)| match stray.keeper_path < grip {
            true => stray.keeper == dog,
            false => share.contains(&place),
        };
        self.strays.iter().enumerate().filter(is_own).map(|(_, stray)| stray)
    }

    /// Dogs that see differently make different plans, so each falls back on the farthest
    /// stray to which it is the closest.
    pub fn unattended(&self, field: &Field, dog: usize) -> Option<&Stray> {
        let own = self.strays.iter().filter(|stray| stray.keeper == dog);
        rearmost(own.filter(|_| !field.instance().dogs_see_all()), self.dogs[dog], DETOUR)
    }

    /// For a dog with nothing to do: the stray that its closest dog is furthest from, if this dog
    /// could help with any.
    pub fn neglected(&self, from: Place) -> Option<&Stray> {
        let unattended = self.strays.iter().filter(|stray| stray.keeper_path > ATTENDED);
        best_by(unattended, |stray| {
            stray.to_gate * URGENCY + stray.keeper_path - from.path_to(stray.place)
        })
    }
}

/// The stray farthest from the gate, counting each unit from `dog` as `detour` units less.
pub fn rearmost<'a>(
    strays: impl IntoIterator<Item = &'a Stray>,
    dog: Place,
    detour: f64,
) -> Option<&'a Stray> {
    best_by(strays, |stray| stray.to_gate - detour * dog.path_to(stray.place))
}

/// Whether no fence, gate or obstacle is between two positions.
pub fn same_side(field: &Field, a: Point, b: Point) -> bool {
    !field.geometry().barriers.separate(a * field.unit(), b * field.unit())
}

/// The direction that leads sheep number `sheep` from `position` over the goal's edge.
pub fn forward(field: &Field, sheep: usize, position: Point) -> Point {
    Frame::on_its_way(field, sheep, position * field.unit()).forward()
}

/// The end of the first straight part of that way.
pub fn waypoint(field: &Field, sheep: usize, position: Point) -> Point {
    field.leg(sheep, position * field.unit()).end / field.unit()
}

fn chart(field: &Field) -> Chart {
    field.geometry().entrance.unwrap_or(field.geometry().chart)
}

fn bearing(field: &Field, at: Point) -> f64 {
    let chart = chart(field);
    let offset = chart.turn(at - chart.origin);
    let sine = offset.y / (offset.x.abs() + offset.y.abs());
    match field.geometry().entrance.is_some() {
        true => sine,
        false if offset.x < 0.0 => sine.signum() - sine / 2.0,
        false => sine / 2.0,
    }
}

/// The item with the highest score, the first of equals.
pub fn best_by<T>(
    items: impl IntoIterator<Item = T>,
    mut score: impl FnMut(&T) -> f64,
) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item));
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, item)| item)
}
