//! A map's geometry in metres, and the world's shapes that are cut from it.

use anyhow::{Result, anyhow};
use geo::buffer::{BufferStyle, LineJoin};
use geo::{
    Area, BooleanOps, BoundingRect, Buffer, Coord, LineString, MultiLineString, MultiPolygon, Rect,
};
use sheepdog_env::{Anchor, Point, Polygon};

use super::geojson::Parts;

/// An edge is straight in degrees, and so gets a corner after each so many of those, up to the second number of corners.
const BENDS: [f64; 2] = [0.02, 100.0];
/// Pieces overlap by this many metres, so that rounding opens no slit between them.
const OVERLAP: f64 = 0.05;

/// A feature in metres, to the centimetre.
#[derive(Default)]
pub struct Drawn {
    pub polygons: Vec<geo::Polygon>,
    pub lines: Vec<LineString>,
    pub points: Vec<Point>,
}

impl Drawn {
    pub fn new(parts: &Parts, anchor: Anchor) -> Self {
        let line = |places: &Vec<Point>| {
            let bent = places.windows(2).flat_map(|ends| {
                let mut step = ends[1] - ends[0];
                step.x = (step.x + 180.0).rem_euclid(360.0) - 180.0;
                let count = (step.length() / BENDS[0]).ceil().clamp(1.0, BENDS[1]);
                (0..count as usize).map(move |it| ends[0] + step * (it as f64 / count))
            });
            LineString::from_iter(
                bent.chain(places.last().copied()).map(|it| coord(rounded(anchor.metres(it)))),
            )
        };
        let polygon = |rings: &Vec<Vec<Point>>| {
            geo::Polygon::new(line(&rings[0]), rings[1..].iter().map(line).collect())
        };
        Self {
            polygons: parts.polygons.iter().map(polygon).collect(),
            lines: parts.lines.iter().map(line).collect(),
            points: parts.points.iter().map(|&it| rounded(anchor.metres(it))).collect(),
        }
    }

    /// Its polygons, and the lines that close on themselves.
    pub fn enclosures(&self) -> Vec<geo::Polygon> {
        let rings = self.lines.iter().filter(|it| it.is_closed() && it.0.len() > 3);
        self.polygons
            .iter()
            .cloned()
            .chain(rings.map(|it| geo::Polygon::new(it.clone(), Vec::new())))
            .collect()
    }

    /// Its lines, and the rings of its polygons.
    pub fn outlines(&self) -> MultiLineString {
        let rings = self.polygons.iter().flat_map(|it| it.rings().cloned());
        MultiLineString::new(self.lines.iter().cloned().chain(rings).collect())
    }
}

pub fn coord(at: Point) -> Coord {
    Coord { x: at.x, y: at.y }
}

fn rounded(at: Point) -> Point {
    Point::new((at.x * 100.0).round(), (at.y * 100.0).round()) / 100.0 + Point::ZERO
}

/// To the centimetre.
pub fn points(line: &LineString) -> Vec<Point> {
    line.coords().map(|it| rounded(Point::new(it.x, it.y))).collect()
}

/// With its edges moved out by `metres`, and its corners kept sharp.
pub fn grown(shape: &impl Buffer<Scalar = f64>, metres: f64) -> MultiPolygon {
    shape.buffer_with_style(BufferStyle::new(metres).line_join(LineJoin::Miter(0.5)))
}

/// Parts that touch become one, such as the halves of a field that is cut at the antimeridian.
pub fn joined(polygons: Vec<geo::Polygon>) -> Vec<geo::Polygon> {
    if polygons.len() < 2 {
        return polygons;
    }
    let wider = Vec::from_iter(polygons.iter().map(|it| grown(it, OVERLAP)));
    grown(&geo::unary_union(&wider), -OVERLAP).0
}

/// The same ground as pieces without holes, which is all that a world has.
pub fn without_holes(polygon: geo::Polygon) -> Vec<geo::Polygon> {
    let is_wide = |hole: &Rect| hole.width() > 4.0 * OVERLAP;
    let mut holes = Vec::from_iter(
        polygon.interiors().iter().filter_map(LineString::bounding_rect).filter(is_wide),
    );
    holes.sort_by(|a, b| a.center().x.total_cmp(&b.center().x));
    let Some((hole, all)) = holes.get(holes.len() / 2).zip(polygon.bounding_rect()) else {
        return vec![geo::Polygon::new(polygon.into_inner().0, Vec::new())];
    };
    let (cut, low, high) = (hole.center().x, all.min(), all.max());
    let sides = [(low.x - 1.0, cut + OVERLAP), (cut - OVERLAP, high.x + 1.0)];
    let sides = sides
        .map(|(left, right)| Rect::new((left, low.y - 1.0), (right, high.y + 1.0)).to_polygon());
    sides.iter().flat_map(|side| polygon.intersection(side)).flat_map(without_holes).collect()
}

/// A piece that was cut out. Where rounding makes it touch itself, it is a little larger. A splinter gives none.
pub fn solid(piece: &geo::Polygon) -> Result<Vec<Polygon>> {
    let of = |it: &geo::Polygon| {
        Polygon::try_from(points(it.exterior())).map_err(|reason| anyhow!(reason))
    };
    match of(piece) {
        _ if piece.unsigned_area() < 1e-3 => Ok(Vec::new()),
        Ok(polygon) => Ok(vec![polygon]),
        Err(_) => {
            piece.buffer(OVERLAP).into_iter().flat_map(without_holes).map(|it| of(&it)).collect()
        }
    }
}

/// Where `at` is on Earth, in words.
pub fn place(at: Point, anchor: Anchor) -> String {
    let degrees = anchor.degrees(at);
    format!("longitude {:.6}, latitude {:.6}", degrees.x, degrees.y)
}
