//! The survey and the candidates of the observation `plain`, which need only positions and the map, so that a dog can be exported.

use arrayvec::ArrayVec;
use fearless_simd::{dispatch, f64x8, prelude::*};

use super::candidates::{Candidate, Candidates, MAX_CANDIDATES};
use crate::game::field::Field;
use crate::geometry::map::Way;
use crate::geometry::point::Point;
use crate::sheep::lanes::{LANES, Lanes};
use crate::survey::frame::Frame;
use crate::survey::scene::Scene;

/// A dog is offered this many of the nearest strays, and of those farthest from the goal.
const NEAREST: usize = 6;
const FARTHEST: usize = 4;
/// What a unit of running costs a dog, against a unit that a sheep is farther out.
const DETOUR: f64 = 0.8;
/// The radii of a sheep's neighbourhoods, in units.
pub const NEAR: f64 = 3.0;
pub const WIDE: f64 = 12.0;

/// A sheep that is not missing.
#[derive(Clone, Copy)]
pub struct Known {
    pub number: usize,
    /// After this tick, by [`Field::pushed`].
    pub at: Point,
    pub way: Way,
    pub is_stray: bool,
    /// The closest dog.
    pub keeper: usize,
}

pub struct Flock {
    /// In order of number.
    pub sheep: Vec<Known>,
    pub strays: usize,
    /// Of the strays' ways.
    pub total: f64,
    pub longest: f64,
    /// Of the sheep to move.
    pub centre: Point,
    pub centre_way: Way,
    farthest: ArrayVec<usize, FARTHEST>,
}

impl Flock {
    pub fn of(field: &Field) -> Self {
        let map = field.instance().sheep_map();
        let known = |number: usize| {
            let ((at, keeper), must_cross) =
                (field.pushed(number), field.task().must_cross(number));
            Known {
                number,
                at,
                way: map.searched_way(at, !must_cross),
                is_stray: field.is_stray(number, at),
                keeper,
            }
        };
        let sheep: Vec<_> = field.known_sheep().map(known).collect();
        let to_move = sheep.iter().filter(|it| field.task().must_cross(it.number));
        let centre = match to_move.clone().count() {
            0 => map.centre,
            count => to_move.fold(Point::ZERO, |sum, it| sum + it.at) / count as f64,
        };
        let ways = sheep.iter().filter(|it| it.is_stray).map(|it| it.way.length);
        let (strays, total, longest) =
            (ways.clone().count(), ways.clone().sum(), ways.fold(0.0, f64::max));
        let farthest = least(&sheep, |it| Some(-it.way.length));
        Self {
            sheep,
            strays,
            total,
            longest,
            centre,
            centre_way: map.searched_way(centre, false),
            farthest,
        }
    }

    /// The sheep of this number, unless it is missing.
    pub fn find(&self, number: usize) -> Option<usize> {
        self.sheep.binary_search_by_key(&number, |it| it.number).ok()
    }
}

/// The sheep around a candidate.
#[derive(Clone, Copy, Default)]
pub struct Company {
    /// The count and the summed offsets of near strays, of strays in the wide neighbourhood, and of near bystanders.
    pub sums: [(f64, Point); 3],
    /// The near strays that are behind it.
    pub behind: f64,
}

impl Company {
    /// By slot. Eight candidates share each pass over the flock.
    pub fn of(field: &Field, scene: &Scene, candidates: &[Candidate]) -> [Self; MAX_CANDIDATES] {
        let (flock, mut all) = (scene.flock(field), [Self::default(); MAX_CANDIDATES]);
        let [near, wide] = [NEAR, WIDE].map(|radius| (radius * scene.metric.unit).powi(2));
        dispatch!(scene.strays.level, simd => {
            for (group, all) in candidates.chunks(LANES).zip(all.chunks_mut(LANES)) {
                let frames: [_; LANES] = std::array::from_fn(|lane| &group[lane.min(group.len() - 1)].frame);
                let (at, forward) = (frames.map(|it| it.origin), frames.map(|it| it.forward));
                let (at, forward) = (Lanes::load(simd, &at), Lanes::load(simd, &forward));
                let zero = f64x8::splat(simd, 0.0);
                let (mut sums, mut behind) = ([(zero, Lanes::zero(simd)); 3], zero);
                for other in &flock.sheep {
                    let back = at.relative_to(other.at);
                    let squared = back.length_squared();
                    let limits = if other.is_stray { [near, wide, 0.0] } else { [0.0, 0.0, near] };
                    for ((count, sum), limit) in sums.iter_mut().zip(limits) {
                        let counts = squared.simd_lt(limit);
                        (*count, *sum) = (counts.select(*count + 1.0, *count), (*sum - back).or(counts, *sum));
                    }
                    let is_behind = (back.x * forward.x + back.y * forward.y).simd_gt(0.0);
                    behind = (is_behind & squared.simd_lt(limits[0])).select(behind + 1.0, behind);
                }
                for (lane, company) in all.iter_mut().enumerate() {
                    *company = Self { sums: sums.map(|(count, sum)| (count[lane], sum.get(lane))), behind: behind[lane] };
                }
            }
        });
        all
    }
}

/// The indices of the strays with the least keys, the first of equals first.
fn least<const N: usize>(
    sheep: &[Known],
    key: impl Fn(&Known) -> Option<f64>,
) -> ArrayVec<usize, N> {
    let mut best = ArrayVec::<(f64, usize), N>::new();
    for (index, key) in sheep
        .iter()
        .enumerate()
        .filter(|(_, it)| it.is_stray)
        .filter_map(|(index, it)| Some((index, key(it)?)))
    {
        if best.is_full() && key < best[N - 1].0 {
            best.pop();
        }
        if !best.is_full() {
            best.insert(best.partition_point(|it| it.0 <= key), (key, index));
        }
    }
    best.into_iter().map(|(_, index)| index).collect()
}

/// Fills `list` with the nearest strays, the last pick, the best of the dog's own, and the farthest. It is never empty.
pub fn choose(
    field: &Field,
    scene: &Scene,
    dog: usize,
    previous: Option<usize>,
    list: &mut Candidates,
) {
    let (flock, here) = (scene.flock(field), field.dogs()[dog]);
    let nearest = least::<NEAREST>(&flock.sheep, |it| Some((it.at - here).dot(it.at - here)));
    let previous = previous.and_then(|it| flock.find(it)).filter(|&it| flock.sheep[it].is_stray);
    let own = least::<1>(&flock.sheep, |it| {
        (it.keeper == dog).then(|| DETOUR * it.at.distance(here) - it.way.length)
    });
    list.clear();
    for index in
        nearest.into_iter().chain(previous).chain(own).chain(flock.farthest.iter().copied())
    {
        let Known { number, at, way, .. } = flock.sheep[index];
        if list.iter().all(|it| it.sheep != number) {
            let frame = Frame::towards(at, way.forward, here, scene.metric.unit);
            list.push(Candidate::plain(
                list.len(),
                number,
                frame,
                Some(index),
                previous == Some(index),
            ));
        }
    }
    if list.is_empty() {
        list.push(Candidate::plain(
            0,
            0,
            Frame::towards(here, Point::new(1.0, 0.0), here, scene.metric.unit),
            None,
            false,
        ));
    }
}
