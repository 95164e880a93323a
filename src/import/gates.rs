//! Gates, which open the fences that they stand on.

use geo::{BooleanOps, Buffer, MultiLineString};
use sheepdog_env::{Edge, Point};

use super::geojson::Feature;
use super::shapes::{Drawn, coord, points};

/// In metres: the width of a gate that is drawn as a point, and how far beside its fence it may be.
const WIDTH: f64 = 4.0;
const BESIDE: f64 = 2.5;
/// A longer line is a fence, whatever its name.
const LONGEST: f64 = 15.0;

/// The middle and the width of each gate that a feature is.
pub fn gates(feature: &Feature, drawn: &Drawn) -> Vec<(Point, f64)> {
    let has_role = feature.has_role(&["gate"]);
    let of_lines = drawn.lines.iter().map(points).filter_map(|line| {
        let (from, to) = (*line.first()?, *line.last()?);
        Some(((from + to) / 2.0, from.distance(to)))
    });
    let all = Vec::from_iter(
        drawn.points.iter().map(|&at| (at, feature.width.unwrap_or(WIDTH))).chain(of_lines),
    );
    let is_named = feature.role.is_none() && feature.says_gate && drawn.polygons.is_empty();
    if has_role || (is_named && all.iter().all(|it| (0.1..=LONGEST).contains(&it.1))) {
        all
    } else {
        Vec::new()
    }
}

/// The piece of `fence` that is nearest to `at`, if it is near enough for a gate.
pub fn piece_beside(fence: &MultiLineString, at: Point) -> Option<Edge> {
    let point = |it: geo::Coord| Point::new(it.x, it.y);
    let pieces = fence.iter().flat_map(|line| line.lines());
    let pieces = pieces.map(|it| Edge { from: point(it.start), to: point(it.end), radius: 0.0 });
    pieces
        .filter(|it| it.from != it.to && it.distance(at) <= BESIDE)
        .min_by(|a, b| a.distance(at).total_cmp(&b.distance(at)))
}

/// Cuts a gap into the nearest of `fences`, and into any that is drawn on top of that. Gives their numbers.
pub fn open(fences: &mut [(usize, MultiLineString)], (at, width): (Point, f64)) -> Vec<usize> {
    let pieces = Vec::from_iter(fences.iter().map(|it| piece_beside(&it.1, at)));
    let nearest = pieces.iter().flatten().map(|it| it.distance(at)).fold(f64::INFINITY, f64::min);
    let cut = |((number, fence), piece): (&mut (usize, MultiLineString), Option<Edge>)| {
        let piece = piece.filter(|it| it.distance(at) < nearest + 0.5)?;
        let aside = (piece.to - piece.from).unit().cross(at - piece.from);
        *fence = geo::Point(coord(at)).buffer(aside.hypot(width / 2.0)).clip(fence, true);
        Some(*number)
    };
    fences.iter_mut().zip(pieces).filter_map(cut).collect()
}
