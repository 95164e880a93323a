//! From a map to a world: what each feature is taken for, in metres.

mod geojson;
mod write;

use anyhow::{Context, Result, anyhow, bail, ensure};
use sheepdog_env::{Anchor, Point, Polygon, Shape};

use self::geojson::{Geometry, Part};

/// The radius of a goal or a start that is given as a point, in metres.
const RADIUS: f64 = 15.0;
/// The projection is good to 0.01% this far from its middle.
const FARTHEST: f64 = 100_000.0;
const ROLES: &str = "field, goal, obstacle, fence, sheep, dogs or ignore";

/// A map in metres. Each shape has the name of its feature, if that has one.
pub struct Paddock {
    anchor: Anchor,
    field: Polygon,
    goal: (Shape, Option<String>),
    obstacles: Vec<(Shape, Option<String>)>,
    fences: Vec<([Point; 2], Option<String>)>,
    /// Of the sheep and of the dogs.
    starts: [Option<Shape>; 2],
    /// What each feature was taken for.
    pub account: Vec<String>,
}

impl Paddock {
    /// `goal` is the name of a feature.
    pub fn read(text: &str, goal: Option<&str>) -> Result<Self> {
        let mut parts = geojson::parts(text)?;
        let anchor = project(&mut parts)?;
        name_goal(&mut parts, goal)?;
        let field_part = parts.remove(field_of(&parts)?);
        let Geometry::Polygon(rings) = &field_part.geometry else {
            bail!("{} must be a polygon to be the field", field_part.label)
        };
        let field = polygon(&rings[0], &field_part, anchor)?;
        let (ground, mut account) = (
            Shape::Polygon(field.clone()),
            vec![format!("{}: the field, of {:.2} ha", field_part.label, field.area() / 1e4)],
        );
        let (mut obstacles, mut fences, mut starts, mut goals) =
            (Vec::new(), Vec::new(), [None, None], Vec::new());
        for (number, hole) in (1..).zip(&rings[1..]) {
            obstacles.push((Shape::Polygon(polygon(hole, &field_part, anchor)?), None));
            account.push(format!("{}, hole {number}: an obstacle", field_part.label));
        }
        let mut unnamed = Vec::new();
        for part in &parts {
            let shape = || match &part.geometry {
                Geometry::Polygon(rings) => polygon(&rings[0], part, anchor).map(Shape::Polygon),
                Geometry::Point(at) => Ok(Shape::Circle([at.x, at.y, RADIUS])),
                Geometry::Line(_) => bail!(
                    "{} is a line; draw it as a polygon, or give it the role fence",
                    part.label
                ),
            };
            let taken_for = match (part.role.as_deref(), &part.geometry) {
                (Some("ignore"), _) => "left out, as its role says",
                (None, Geometry::Point(_)) => "left out, since a point has no size",
                (Some("fence") | None, Geometry::Line(line)) => add_fence(&mut fences, line, part),
                (Some("fence"), Geometry::Polygon(rings)) => {
                    add_fence(&mut fences, &rings[0], part)
                }
                (None, _) if !overlaps(&ground, &shape()?) => {
                    "left out, since it is outside the field"
                }
                (Some("obstacle") | None, Geometry::Polygon(_)) => {
                    unnamed.extend(part.role.is_none().then_some(part.label.as_str()));
                    obstacles.push((shape()?, part.name.clone()));
                    "an obstacle"
                }
                (Some("goal"), _) => {
                    ensure!(
                        overlaps(&ground, &shape()?),
                        "the goal {} is outside the field {}; draw the field so that it takes the goal in",
                        part.label,
                        field_part.label
                    );
                    goals.push((shape()?, part));
                    "the goal"
                }
                (Some(role @ ("sheep" | "dogs")), _) => {
                    ensure!(
                        starts[usize::from(role == "dogs")].replace(shape()?).is_none(),
                        "{} is a second feature with the role {role}; keep one",
                        part.label
                    );
                    if role == "dogs" { "where the dogs start" } else { "where the sheep start" }
                }
                (role, _) => bail!(
                    "{} cannot have the role {:?}; roles are {ROLES}, and an obstacle is a polygon",
                    part.label,
                    role.unwrap_or_default()
                ),
            };
            account.push(format!("{}: {taken_for}", part.label));
        }
        let goal = match &goals[..] {
            [(shape, part)] => (shape.clone(), part.name.clone()),
            [(_, first), (_, second), ..] => bail!(
                "{} and {} are both the goal; rename one, or take its `role` away",
                first.label,
                second.label
            ),
            [] if unnamed.is_empty() => {
                account.push(format!("No feature is a goal, so that is a circle of {RADIUS} m in the middle. Move `goal.region` to where yours is."));
                (Shape::Circle([ground.centre().x, ground.centre().y, RADIUS]), None)
            }
            [] => bail!(
                "it does not say which polygon is the goal; name one with --goal, or give it the property role = goal. It has {:.300}",
                unnamed.join(", ")
            ),
        };
        Ok(Self { anchor, field, goal, obstacles, fences, starts, account })
    }
}

/// Turns all points into metres, to the centimetre, from the first corner of the first polygon.
fn project(parts: &mut [Part]) -> Result<Anchor> {
    let first = parts.iter().find_map(|it| {
        if let Geometry::Polygon(rings) = &it.geometry { Some(rings[0][0]) } else { None }
    });
    let anchor = first
        .and_then(Anchor::new)
        .context("it has no polygon to be the field; draw the boundary as one, not as lines")?;
    for Part { label, geometry, .. } in parts {
        for point in geometry.points() {
            let at = anchor.metres(*point);
            ensure!(
                at.length() < FARTHEST,
                "{label} reaches {:.0} km across the map; if its coordinates are metres, export it in longitude and latitude",
                at.length() / 1e3
            );
            *point =
                Point::new((at.x * 100.0).round(), (at.y * 100.0).round()) / 100.0 + Point::ZERO;
        }
    }
    Ok(anchor)
}

/// A feature's own role overrules its name.
fn name_goal(parts: &mut [Part], goal: Option<&str>) -> Result<()> {
    let Some(goal) = goal else { return Ok(()) };
    let is_named = |part: &Part| {
        part.name.as_ref().is_some_and(|name| name.to_lowercase() == goal.trim().to_lowercase())
    };
    let labels = Vec::from_iter(parts.iter().map(|it| it.label.as_str())).join(", ");
    ensure!(parts.iter().any(is_named), "no feature is named {goal:?}; it has {labels:.300}");
    if parts.iter().all(|it| it.role.as_deref() != Some("goal")) {
        for part in parts.iter_mut().filter(|it| is_named(it)) {
            ensure!(
                part.role.is_none(),
                "{} has the role {:?}, and so cannot be the goal",
                part.label,
                part.role.take().unwrap_or_default()
            );
            part.role = Some("goal".to_owned());
        }
    }
    Ok(())
}

fn field_of(parts: &[Part]) -> Result<usize> {
    let area = |part: &Part| match &part.geometry {
        Geometry::Polygon(rings) if part.role.is_none() => Some(
            rings[0]
                .iter()
                .zip(rings[0].iter().cycle().skip(1))
                .map(|(a, b)| a.cross(*b))
                .sum::<f64>()
                .abs(),
        ),
        _ => None,
    };
    let named = Vec::from_iter(
        (0..parts.len())
            .filter(|&it| matches!(parts[it].role.as_deref(), Some("field" | "boundary"))),
    );
    if let [first, second, ..] = named[..] {
        bail!(
            "{} and {} both have the role field; give one the role ignore",
            parts[first].label,
            parts[second].label
        );
    }
    let largest = || {
        (0..parts.len())
            .filter_map(|it| Some((area(&parts[it])?, it)))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|it| it.1)
    };
    named
        .first()
        .copied()
        .or_else(largest)
        .context("no polygon is left to be the field; draw its boundary as one")
}

fn polygon(ring: &[Point], part: &Part, anchor: Anchor) -> Result<Polygon> {
    Polygon::try_from(ring.to_vec()).map_err(|reason| {
        let place = Polygon::crossing_of(ring).map(|at| anchor.degrees(at));
        let reason = place.map_or(reason, |at| {
            format!("it crosses or touches itself at longitude {:.6}, latitude {:.6}", at.x, at.y)
        });
        anyhow!("{} cannot be used: {reason}; mend it in the map", part.label)
    })
}

fn add_fence(
    fences: &mut Vec<([Point; 2], Option<String>)>,
    line: &[Point],
    part: &Part,
) -> &'static str {
    let pieces = line.windows(2).filter(|ends| ends[0] != ends[1]).enumerate();
    fences.extend(
        pieces
            .map(|(number, ends)| ([ends[0], ends[1]], part.name.clone().filter(|_| number == 0))),
    );
    "a fence"
}

fn overlaps(field: &Shape, shape: &Shape) -> bool {
    // A neighbour that shares a fence has corners on the boundary.
    let is_inside = |at: Point| field.contains(at) && field.nearest_on_edge(at).distance(at) > 0.5;
    shape.outline().into_iter().chain([shape.centre()]).any(is_inside)
}
