//! Which of a farm's polygons is the field.

use anyhow::{Context, Result, anyhow, bail, ensure};
use geo::{Area, BooleanOps, BoundingRect, Contains, Intersects, MultiPolygon, Rect};
use sheepdog_env::{Anchor, Point, Polygon};

use super::geojson::Feature;
use super::shapes::{Drawn, coord, grown, joined, place, points};

/// The projection is good to 0.01% this many metres from its middle.
const FARTHEST: f64 = 100_000.0;
/// A field farther than this from the map's first corner is projected from its own.
const NEAR: f64 = 5_000.0;
/// A neighbour that shares a fence may be drawn this far into the field.
const SLIP: f64 = 0.5;
/// What crosses the boundary is kept this far beyond it, so that nothing slips round its end.
const OVERHANG: f64 = 1.0;

/// A map in metres, with its field picked.
pub struct Field {
    pub anchor: Anchor,
    /// By feature.
    pub drawn: Vec<Drawn>,
    /// The number of its own.
    pub feature: usize,
    pub boundary: Polygon,
    pub ground: geo::Polygon,
    /// How many parts of its feature are not joined to it.
    pub other_parts: usize,
    /// A little smaller than its boundary, and a little larger.
    pub inner: MultiPolygon,
    pub outer: MultiPolygon,
}

impl Field {
    /// The feature called `name`, else the one with the role, else the largest that one of the `goals` is in.
    pub fn pick(features: &[Feature], name: Option<&str>, goals: &[usize]) -> Result<Self> {
        let first = |feature: &Feature| {
            let parts = feature.parts.as_ref().ok()?;
            Anchor::new(*parts.polygons.iter().flatten().chain(&parts.lines).flatten().next()?)
        };
        let has_polygon = |it: &&Feature| it.parts.as_ref().is_ok_and(|it| !it.polygons.is_empty());
        let anchor = features.iter().filter(has_polygon).chain(features).find_map(first);
        let Some(anchor) = anchor else {
            features.iter().try_for_each(check)?;
            bail!("it has no polygon to be the field; draw the boundary as one");
        };
        let project = |anchor: Anchor| {
            let each = |it: &Feature| {
                it.parts.as_ref().map_or(Drawn::default(), |it| Drawn::new(it, anchor))
            };
            Vec::from_iter(features.iter().map(each))
        };
        let drawn = project(anchor);
        let feature = choose(features, &drawn, name, goals)?;
        let own = first(&features[feature]).unwrap_or(anchor);
        let (anchor, drawn) = if anchor.metres(own.place()).length() > NEAR {
            (own, project(own))
        } else {
            (anchor, drawn)
        };

        let (label, parts) = (&features[feature].label, drawn[feature].enclosures());
        let corners = parts.iter().flat_map(|it| points(it.exterior()));
        let reach = corners.map(Point::length).fold(0.0, f64::max);
        ensure!(
            reach < FARTHEST || parts.len() > 1,
            "{label} reaches {:.0} km across the map; if its coordinates are metres, export it in longitude and latitude, and else name the field with --field",
            reach / 1e3
        );
        parts
            .iter()
            .flat_map(|it| it.rings())
            .try_for_each(|ring| check_ring(ring, label, anchor, |_| true))?;
        let parts = joined(parts);
        let merit = |it: &geo::Polygon| (holds_goal(it, &drawn, goals), it.unsigned_area());
        let ground = parts
            .iter()
            .max_by(|a, b| merit(a).partial_cmp(&merit(b)).unwrap_or(std::cmp::Ordering::Equal));
        let ground =
            ground.with_context(|| format!("{label} must be a polygon to be the field"))?.clone();
        let boundary = Polygon::try_from(points(ground.exterior()))
            .map_err(|reason| anyhow!("{label} cannot be the field: {reason}"))?;
        let filled = geo::Polygon::new(ground.exterior().clone(), Vec::new());
        let (inner, outer) = (grown(&filled, -SLIP), grown(&filled, OVERHANG));
        Ok(Self {
            anchor,
            drawn,
            feature,
            boundary,
            ground,
            other_parts: parts.len() - 1,
            inner,
            outer,
        })
    }

    fn is_near(&self, bounds: Option<Rect>) -> bool {
        bounds.zip(self.outer.bounding_rect()).is_some_and(|(a, b)| a.intersects(&b))
    }

    /// Whether what can be read of a broken `feature` lies well away from it.
    pub fn is_far_from(&self, feature: &Feature) -> bool {
        let places = geo::MultiPoint::from_iter(
            feature.remains.iter().map(|&it| coord(self.anchor.metres(it))),
        );
        !feature.remains.is_empty() && !self.is_near(places.bounding_rect())
    }

    /// Whether `polygon` has more of it than a neighbour would.
    pub fn meets(&self, polygon: &geo::Polygon) -> bool {
        self.is_near(polygon.bounding_rect())
            && polygon.intersection(&self.inner).unsigned_area() > 1e-3
    }

    /// Whether any part of a feature is in it.
    pub fn has(&self, drawn: &Drawn) -> bool {
        drawn.polygons.iter().any(|it| self.meets(it))
            || drawn
                .lines
                .iter()
                .any(|it| self.is_near(it.bounding_rect()) && it.intersects(&self.inner))
            || drawn.points.iter().any(|&it| self.outer.contains(&coord(it)))
    }

    /// Whether `polygon` takes in all of it, as a farm's outline does.
    pub fn is_within(&self, polygon: &geo::Polygon) -> bool {
        self.inner.difference(polygon).unsigned_area() < 0.02 * self.inner.unsigned_area()
    }
}

/// Fails if the geometry of `feature` cannot be read.
pub fn check(feature: &Feature) -> Result<()> {
    feature
        .parts
        .as_ref()
        .map(drop)
        .map_err(|reason| anyhow!("{} is not valid: {reason}", feature.label))
}

/// Fails if `ring` crosses itself at a place that `matters`.
pub fn check_ring(
    ring: &geo::LineString,
    label: &str,
    anchor: Anchor,
    matters: impl Fn(Point) -> bool,
) -> Result<()> {
    match Polygon::crossing_of(&points(ring)).filter(|&at| matters(at)) {
        Some(at) => bail!(
            "{label} cannot be used: it crosses or touches itself at {}; mend it in the map",
            place(at, anchor)
        ),
        None => Ok(()),
    }
}

/// The numbers of the features called `name`. Fails if there is none.
pub fn called(features: &[Feature], name: &str) -> Result<Vec<usize>> {
    let found = Vec::from_iter((0..features.len()).filter(|&it| features[it].is_called(name)));
    ensure!(
        !found.is_empty(),
        "no feature is named {name:?}; it has {:.300}",
        labels(features.iter())
    );
    found.iter().try_for_each(|&it| check(&features[it]))?;
    Ok(found)
}

pub fn labels<'a>(features: impl Iterator<Item = &'a Feature>) -> String {
    Vec::from_iter(features.map(|it| it.label.as_str())).join(", ")
}

/// Whether more than the edge of one of the `goals` is in `polygon`.
pub fn holds_goal(polygon: &geo::Polygon, drawn: &[Drawn], goals: &[usize]) -> bool {
    goals.iter().map(|&it| &drawn[it]).any(|goal| {
        let is_in =
            |it: &geo::Polygon| it.intersection(polygon).unsigned_area() > 0.1 * it.unsigned_area();
        goal.enclosures().iter().any(is_in)
            || goal.points.iter().any(|&at| polygon.contains(&coord(at)))
    })
}

fn choose(
    features: &[Feature],
    drawn: &[Drawn],
    name: Option<&str>,
    goals: &[usize],
) -> Result<usize> {
    let has_role = (0..features.len()).filter(|&it| features[it].has_role(&["field", "boundary"]));
    let mut named = name.map_or_else(|| Ok(has_role.collect()), |name| called(features, name))?;
    named.iter().try_for_each(|&it| check(&features[it]))?;
    // A pin may carry the name of its paddock.
    named.sort_by_key(|&it| drawn[it].enclosures().is_empty());
    if let [first, second, ..] = named[..]
        && !drawn[second].enclosures().is_empty()
    {
        let [a, b] =
            [first, second].map(|it| format!("{} (feature {})", features[it].label, it + 1));
        bail!(
            "{a} and {b} may both be the field; pick one, as with --field \"feature {}\"",
            first + 1
        );
    }
    let merit = |&number: &usize| {
        let all = &drawn[number].polygons;
        // Areas are never negative, so their bits are in order.
        (
            all.iter().any(|it| holds_goal(it, drawn, goals)),
            all.iter().map(Area::unsigned_area).sum::<f64>().to_bits(),
        )
    };
    let is_free = |it: &usize| {
        features[*it].role.is_none() && !goals.contains(it) && !drawn[*it].polygons.is_empty()
    };
    let chosen =
        named.first().copied().or_else(|| (0..features.len()).filter(is_free).max_by_key(merit));
    features.iter().filter(|it| chosen.is_none() && !it.is_point).try_for_each(check)?;
    chosen.context("no polygon is left to be the field; draw its boundary as one, or name a closed line with --field")
}
