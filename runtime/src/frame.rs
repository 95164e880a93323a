//! What a real tracker gives: positions that may be anywhere, at times that may be late or uneven.

use anyhow::{Result, ensure};

use crate::briefing::Briefing;
use crate::geometry::map::Map;
use crate::geometry::point::Point;

/// Positions may be outside the walls by this part of the field's longer side, and by this many times the noise.
const OUTSIDE: f64 = 0.1;
const DEVIATIONS: f64 = 10.0;
/// In an open field, they may be this many units from the goal.
const RANGE: f64 = 9.9e6;
/// A frame stands for at most this many ticks.
const MOST_TICKS: f64 = 10.0;

/// All of one frame but the dogs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame<'a> {
    /// Detections, in any order.
    pub sheep: &'a [Option<Point>],
    /// The numbers of the dogs that have broken down.
    pub stopped: &'a [usize],
    /// The x, y and radius of each person, cart or strange robot.
    pub avoid: &'a [[f64; 3]],
    /// In seconds. Without it, a frame is one tick after the last.
    pub time: Option<f64>,
}

/// The time of the last tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock(Option<f64>);

impl Clock {
    /// The ticks that are due at `time`, which are none for a frame that is early or old.
    pub fn advance(&mut self, time: Option<f64>, tick_seconds: f64) -> u32 {
        let time = time.filter(|it| it.is_finite() && tick_seconds > 0.0);
        let Some((now, last)) = time.zip(self.0) else {
            self.0 = time.or(self.0.map(|last| last + tick_seconds));
            return 1;
        };
        let due = ((now - last) / tick_seconds + 0.5).floor();
        self.0 =
            Some(if due.abs() < MOST_TICKS { last + due.max(0.0) * tick_seconds } else { now });
        // A clock that leaps back has been set anew.
        if due <= -MOST_TICKS { 1 } else { due.min(MOST_TICKS) as u32 }
    }
}

impl Briefing {
    /// The least and the greatest corner of where anybody can be.
    pub fn limits(&self) -> [Point; 2] {
        let range = Point::new(RANGE, RANGE) * self.flight.unit;
        self.walls.unwrap_or([self.goal.centre - range, self.goal.centre + range])
    }

    /// How far outside the walls a tracker may put an animal.
    pub fn tolerance(&self) -> f64 {
        let [low, high] = self.walls.unwrap_or_default();
        OUTSIDE * (high.x - low.x).max(high.y - low.y) + DEVIATIONS * self.kinds[0].body.noise
    }

    /// Drops the `positions` that are far outside the field, and moves the others within its walls.
    ///
    /// In the first frame, one of those shows a wrong unit or origin, which no dog could cope with.
    pub fn admit(
        &self,
        animal: &str,
        positions: &mut [Option<Point>],
        is_first: bool,
    ) -> Result<()> {
        let [low, high] = self.limits();
        for (number, position) in (1..).zip(positions) {
            let Some(at) = position.take().filter(|it| it.x.is_finite() && it.y.is_finite()) else {
                continue;
            };
            let is_in_range = at.distance(self.goal.centre) <= RANGE * self.flight.unit;
            *position = Some(at.max(low).min(high))
                .filter(|it| is_in_range && it.distance(at) <= self.tolerance());
            ensure!(
                position.is_some() || !is_first,
                "{animal} {number} at ({:?}, {:?}) is far outside the field; x must be from {} to {} and y from {} to {}",
                at.x,
                at.y,
                low.x,
                high.x,
                low.y,
                high.y
            );
        }
        Ok(())
    }
}

impl Map {
    /// `at`, or else the nearest place outside the obstacle that it is in, or within the boundary that it has left.
    pub(crate) fn way_back(&self, at: Point) -> Point {
        let barriers = &self.barriers;
        let mut solids = barriers
            .obstacles
            .iter()
            .filter(|it| it.contains(at))
            .chain(barriers.boundary.iter().filter(|it| !it.contains(at)));
        let edge = solids.next().map(|shape| shape.nearest_on_edge(at));
        edge.map_or(at, |edge| edge + (edge - at).unit() * (barriers.margin + barriers.skin))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn frames_count_for_the_ticks_that_have_passed() {
        let mut clock = super::Clock::default();
        let times = [5.0, 5.11, 5.13, 5.19, 5.5, 5.3, f64::NAN, 5.7, 90.0, 0.0, 0.1];
        assert_eq!(
            times.map(|it| clock.advance(Some(it), 0.1)),
            [1, 1, 0, 1, 3, 0, 1, 1, 10, 1, 1]
        );
    }
}
