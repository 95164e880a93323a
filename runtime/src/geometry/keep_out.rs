//! Areas that sheep can enter and must not. Ways lead round them as if they were obstacles, and out of them first.

use super::barriers::Barriers;
use super::point::Point;
use super::shape::Shape;

/// Ways keep at least so many units and so many steps of a sheep from such an area.
const BERTH: [f64; 2] = [0.5, 1.5];
/// A length within one counts this many times.
const TOLL: f64 = 3.0;
/// The weight of the way onward in the push out of one.
const ONWARD: f64 = 0.6;

impl Barriers {
    /// What ways lead round, for sheep of that `speed` which keep `margin` from barriers.
    pub fn keeping_out(&self, areas: &[Shape], margin: f64, unit: f64, speed: f64) -> Self {
        let (mut all, berth) = (self.clone(), BERTH[0] * unit + BERTH[1] * speed);
        all.keep_out = areas.iter().map(|it| it.grown((berth - margin).max(0.0))).collect();
        all.add_obstacles(all.keep_out.clone());
        all.thickened(margin)
    }

    /// The length and the direction of the best way from `point`, if that is in or beside a keep-out area, and where it comes out.
    ///
    /// `onward` gives the first two from any point outside.
    #[inline]
    pub fn way_out(
        &self,
        point: Point,
        onward: impl Fn(Point) -> (f64, Point),
    ) -> Option<(f64, Point, Point)> {
        let area = self.keep_out.iter().find(|it| it.is_within(self.margin, point))?;
        let exits = area.edges(self.margin + 2.0 * self.skin).into_iter().map(|edge| {
            let (foot, is_behind) =
                (edge.nearest(point), edge.from != edge.to && area.contains(point));
            foot + (point - foot).direction() * if is_behind { -edge.radius } else { edge.radius }
        });
        let ways = exits.filter(|&exit| self.is_free(exit)).map(|exit| {
            let (rest, forward) = onward(exit);
            (
                TOLL * point.distance(exit) + rest,
                ((exit - point).unit() + forward * ONWARD).direction(),
                exit,
            )
        });
        ways.min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
