//! From a map to a world: what each feature is taken for, in metres.

mod field;
mod gates;
mod geojson;
mod reach;
mod shapes;
mod write;

use anyhow::{Context, Result, bail, ensure};
use geo::{BooleanOps, Buffer, Contains, Intersects, MultiLineString, MultiPolygon, Simplify};
use sheepdog_env::{Anchor, MAX_FENCES, MAX_OBSTACLES, Point, Polygon, Shape};

use self::field::{Field, called, check, check_ring, holds_goal, labels};
use self::geojson::Feature;
use self::reach::{HALF_GAP, shut_off};
use self::shapes::{coord, grown, joined, points, solid, without_holes};

/// The radius of a goal or a start that is given as a point, in metres.
const RADIUS: f64 = 15.0;
/// A fence's corner that is within this many metres of the line between its neighbours is dropped.
const STRAIGHT: f64 = 0.02;
/// More features outside the field than this share one line.
const LISTED: usize = 10;
const ROLES: &str = "field, goal, obstacle, keep_out, fence, gate, sheep, dogs or ignore";
const OUTSIDE: &str = "left out, since it is outside the field";

/// A map in metres. Each shape has the name of its feature, if that has one.
pub struct Paddock {
    anchor: Anchor,
    field: Polygon,
    goal: (Shape, Option<String>),
    obstacles: Vec<(Shape, Option<String>)>,
    keep_out: Vec<(Shape, Option<String>)>,
    fences: Vec<([Point; 2], Option<String>)>,
    /// Of the sheep and of the dogs.
    starts: [Option<Shape>; 2],
    /// What each feature was taken for.
    pub account: Vec<String>,
}

/// The features, as far as they are sorted. Each entry has the number of its own.
struct Sorting<'a> {
    features: &'a [Feature],
    field: &'a Field,
    /// Those that may be the goal.
    goals: &'a [usize],
    goal: Option<(usize, Shape)>,
    starts: [Option<Shape>; 2],
    obstacles: Vec<(usize, MultiPolygon)>,
    keep_out: Vec<(Shape, Option<String>)>,
    fences: Vec<(usize, MultiLineString)>,
}

impl Paddock {
    /// `field` and `goal` are names of features, and overrule any role.
    pub fn read(text: &str, field: Option<&str>, goal: Option<&str>) -> Result<Self> {
        let features = &geojson::features(text)?;
        let by_role = (0..features.len()).filter(|&it| features[it].has_role(&["goal"]));
        let goals = &goal.map_or_else(|| Ok(by_role.collect()), |name| called(features, name))?;
        let field = &Field::pick(features, field, goals)?;
        let (goal, starts, obstacles, keep_out, fences) = Default::default();
        let mut sorting =
            Sorting { features, field, goals, goal, starts, obstacles, keep_out, fences };
        let mut uses =
            (0..features.len()).map(|it| sorting.take(it)).collect::<Result<Vec<_>>>()?;
        sorting.open_gates(&mut uses);

        let own = &features[field.feature].label;
        let mut account =
            vec![format!("{own}: the field, of {:.2} ha", field.boundary.area() / 1e4)];
        account.extend(
            (1..=field.ground.interiors().len()).map(|it| format!("{own}, hole {it}: an obstacle")),
        );
        account.extend((field.other_parts > 0).then(|| {
            format!(
                "{own}: {} of its parts left out, since they are not joined to that",
                field.other_parts
            )
        }));
        let others = features.iter().zip(&uses).filter(|it| !it.1.is_empty());
        let outside = Vec::from_iter(others.clone().filter(|it| it.1 == OUTSIDE).map(|it| it.0));
        let listed = others.filter(|it| it.1 != OUTSIDE || outside.len() <= LISTED);
        account
            .extend(listed.map(|(feature, taken_for)| format!("{}: {taken_for}", feature.label)));
        if outside.len() > LISTED {
            account.push(format!(
                "{} features are outside the field, and left out: {:.200}",
                outside.len(),
                labels(outside.iter().copied())
            ));
        }
        sorting.finish(account)
    }
}

impl Sorting<'_> {
    /// Says what feature number `number` is taken for.
    fn take(&mut self, number: usize) -> Result<String> {
        let (feature, drawn) = (&self.features[number], &self.field.drawn[number]);
        let (label, is_goal) = (&feature.label, self.goals.contains(&number));
        let role = if is_goal { Some("goal") } else { feature.role.as_deref() };
        let is_empty =
            drawn.polygons.is_empty() && drawn.lines.is_empty() && drawn.points.is_empty();
        Ok(match (role, &feature.parts) {
            _ if number == self.field.feature => "",
            (Some("ignore"), _) => "left out, as its role says",
            (_, Err(reason)) if (role.is_none() && feature.is_point) || self.field.is_far_from(feature) => return Ok(format!("left out, since {reason}")),
            (_, Err(_)) => return check(feature).map(|()| String::new()).context("mend the map, or give this feature the role ignore"),
            _ if is_empty => "left out, since it has no coordinates",
            _ if !self.field.has(drawn) && !drawn.enclosures().iter().any(|it| is_goal && self.field.meets(it)) => OUTSIDE,
            (Some("field" | "boundary"), _) => "left out, since another is the field",
            (Some("goal"), _) if !is_goal => "left out, since --goal names another",
            (Some("goal"), _) => {
                if let Some((first, _)) = self.goal.replace((number, self.region(number)?)) {
                    let first = format!("{} (feature {})", self.features[first].label, first + 1);
                    bail!("{first} and {label} are both the goal; pick one, as with --goal \"feature {}\"", number + 1);
                }
                "the goal"
            }
            (Some(role @ ("sheep" | "dogs")), _) => {
                let earlier = self.starts[usize::from(role == "dogs")].take();
                ensure!(earlier.is_none(), "{label} is a second feature with the role {role}; keep one");
                self.starts[usize::from(role == "dogs")] = Some(self.region(number)?);
                if role == "dogs" { "where the dogs start" } else { "where the sheep start" }
            }
            (Some("keep_out" | "keep-out" | "keep out"), _) => {
                self.keep_out.push((self.region(number)?, feature.name.clone()));
                "an area that sheep must keep out of"
            }
            _ if !gates::gates(feature, drawn).is_empty() => "a gate",
            (Some("fence"), _) if drawn.points.is_empty() => self.add_fence(number, &drawn.outlines()),
            (Some("obstacle"), _) if !drawn.enclosures().is_empty() => self.add_obstacle(number, &drawn.enclosures())?,
            (None, _) => {
                let fence = self.add_fence(number, &MultiLineString::new(drawn.lines.clone()));
                match (self.add_obstacle(number, &drawn.polygons)?, fence) {
                    (OUTSIDE, OUTSIDE) => "left out, since a point has no size",
                    (OUTSIDE, one) | (one, OUTSIDE) => one,
                    (obstacle, fence) => return Ok(format!("{obstacle}, and {fence}")),
                }
            }
            (Some(role), _) => bail!("{label} cannot have the role {role:?}; roles are {ROLES}. An obstacle is a polygon, a fence is no point, and a gate no polygon"),
        }
        .to_owned())
    }

    /// The part in the field of a goal, a start or a keep-out area.
    fn region(&self, number: usize) -> Result<Shape> {
        let (label, drawn, field) =
            (&self.features[number].label, &self.field.drawn[number], self.field);
        let mut polygons = drawn.enclosures();
        polygons.retain(|it| field.meets(it));
        polygons
            .iter()
            .try_for_each(|it| check_ring(it.exterior(), label, field.anchor, |_| true))?;
        let piece = match (&joined(polygons)[..], &drawn.points[..]) {
            ([], [at]) => return Ok(Shape::Circle([at.x, at.y, RADIUS])),
            ([], []) => bail!("{label} is a line; draw it as a polygon, or give it the role fence"),
            ([whole], _) => <[_; 1]>::try_from(whole.intersection(&field.outer).0)
                .map_or(whole.clone(), |[it]| it),
            _ => bail!("{label} has several separate parts in the field, and must be one"),
        };
        solid(&piece)?.pop().map(Shape::Polygon).with_context(|| format!("{label} has no area"))
    }

    fn add_fence(&mut self, number: usize, lines: &MultiLineString) -> &'static str {
        // One that runs along the boundary blocks nothing.
        let inside = lines.iter().filter(|it| it.intersects(&self.field.inner));
        let outer = &self.field.outer;
        let clipped =
            |line: &geo::LineString| match outer.iter().any(|it| it.exterior().intersects(line)) {
                true => outer.clip(&line.clone().into(), false).0,
                false => vec![line.clone()],
            };
        let inside = MultiLineString::from_iter(inside.flat_map(clipped));
        if inside.0.is_empty() {
            return OUTSIDE;
        }
        self.fences.push((number, inside));
        "a fence"
    }

    fn add_obstacle(&mut self, number: usize, polygons: &[geo::Polygon]) -> Result<&'static str> {
        let (feature, field) = (&self.features[number], self.field);
        let inside = Vec::from_iter(polygons.iter().filter(|it| field.meets(it)));
        if inside.is_empty() {
            return Ok(OUTSIDE);
        } else if feature.role.is_none() && inside.iter().any(|it| field.is_within(it)) {
            return Ok("left out, since it takes in the whole field");
        }
        let matters = |at: Point| field.inner.contains(&coord(at));
        inside
            .iter()
            .flat_map(|it| it.rings())
            .try_for_each(|it| check_ring(it, &feature.label, field.anchor, matters))?;
        let covers = |it: &&geo::Polygon| {
            self.goals.iter().any(|&goal| {
                field.drawn[goal].polygons.iter().any(|goal| grown(*it, 1.0).contains(goal))
            })
        };
        ensure!(
            feature.role.is_some()
                || !inside.iter().any(|it| holds_goal(it, &field.drawn, self.goals) && covers(it)),
            "{0} would be an obstacle over the goal; if it is the paddock, give --field {0}, and else the role ignore",
            feature.label
        );
        self.obstacles
            .push((number, inside.iter().flat_map(|it| it.intersection(&field.outer)).collect()));
        Ok(if inside.iter().all(|it| field.outer.contains(*it)) {
            "an obstacle"
        } else {
            "an obstacle, cut off at the boundary"
        })
    }

    fn open_gates(&mut self, uses: &mut [String]) {
        for ((feature, drawn), taken_for) in self.features.iter().zip(&self.field.drawn).zip(uses) {
            let is_on_fence =
                |&at: &Point| self.fences.iter().any(|it| gates::piece_beside(&it.1, at).is_some());
            if taken_for == "a gate" {
                let opened = Vec::from_iter(
                    gates::gates(feature, drawn)
                        .into_iter()
                        .flat_map(|it| gates::open(&mut self.fences, it)),
                );
                *taken_for = match opened.is_empty() {
                    true => "a gate, which is left out, since it is on no fence within the field"
                        .to_owned(),
                    false => format!(
                        "a gate in {:.200}",
                        labels(opened.iter().map(|&it| &self.features[it]))
                    ),
                };
            } else if taken_for.ends_with("no size") && drawn.points.iter().any(is_on_fence) {
                *taken_for += "; with the role gate it would open the fence there";
            }
        }
    }

    fn finish(self, mut account: Vec<String>) -> Result<Paddock> {
        let (features, field) = (self.features, self.field);
        let unnamed =
            labels(self.obstacles.iter().map(|it| &features[it.0]).filter(|it| it.role.is_none()));
        let goal = match (self.goal, self.goals.first()) {
            (Some((number, shape)), _) => (shape, features[number].name.clone()),
            (None, Some(&number)) => bail!(
                "the goal {} is outside the field {}; pick its paddock with --field, or draw the field so that it takes the goal in",
                features[number].label,
                features[field.feature].label
            ),
            (None, None) if unnamed.is_empty() => {
                account.push(format!("No feature is a goal, so that is a circle of {RADIUS} m in the middle. Move `goal.region` to where yours is."));
                let middle = Shape::Polygon(field.boundary.clone()).centre();
                (Shape::Circle([middle.x, middle.y, RADIUS]), None)
            }
            (None, None) => bail!(
                "it does not say which polygon is the goal; name one with --goal, or give it the property role = goal. It has {unnamed:.300}"
            ),
        };
        let holes =
            field.ground.interiors().iter().map(|it| geo::Polygon::new(it.clone(), Vec::new()));
        let blocked =
            Vec::from_iter([(field.feature, holes.collect())].into_iter().chain(self.obstacles));
        let mut obstacles = Vec::new();
        for (number, ground) in &blocked {
            let mut name = features[*number].name.clone().filter(|_| *number != field.feature);
            for piece in ground.iter().cloned().flat_map(without_holes) {
                let solid = solid(&piece).with_context(|| {
                    format!("{} cannot be an obstacle", features[*number].label)
                })?;
                obstacles.extend(solid.into_iter().map(|it| (Shape::Polygon(it), name.take())));
            }
        }
        let mut fences = Vec::new();
        for (number, lines) in &self.fences {
            let mut name = features[*number].name.clone();
            for line in lines.iter().map(|it| points(&it.simplify(STRAIGHT))) {
                let pieces = line.windows(2).filter(|ends| ends[0] != ends[1]);
                fences.extend(pieces.map(|ends| ([ends[0], ends[1]], name.take())));
            }
        }
        for (count, most, what) in [
            (fences.len(), MAX_FENCES, "pieces of fence"),
            (obstacles.len(), MAX_OBSTACLES, "obstacles"),
        ] {
            ensure!(
                count <= most,
                "the field has {count} {what}, and the limit is {most}; simplify them in the map, or pick a smaller paddock with --field"
            );
        }
        let barriers = blocked.iter().map(|it| (it.0, grown(&it.1, HALF_GAP)));
        let barriers = barriers.chain(self.fences.iter().map(|it| (it.0, it.1.buffer(HALF_GAP))));
        let barriers = Vec::from_iter(
            barriers.map(|(number, ground)| (features[number].label.as_str(), ground)),
        );
        account.extend(shut_off(field, &goal.0, &barriers)?);
        Ok(Paddock {
            anchor: field.anchor,
            field: field.boundary.clone(),
            goal,
            obstacles,
            fences,
            keep_out: self.keep_out,
            starts: self.starts,
            account,
        })
    }
}
