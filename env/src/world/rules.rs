//! A world's keys as types, with every range drawn, and the limits that span several of them.
//!
//! Each field is the key of that name, which `sheepdog world NAME` explains.
#![expect(missing_docs, reason = "keys.toml explains each key once")]

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
pub use sheepdog_runtime::body::Start;
pub use sheepdog_runtime::objective::GoalRule;

use crate::geometry::earth::Anchor;
use crate::geometry::point::Point;
use crate::geometry::polygon::MAX_CORNERS;
use crate::geometry::shape::Shape;
use crate::io::{Fault, require};
use crate::minds::MindRules;
use crate::minds::script::{RuleText, TemperamentText};

/// The most fences in a field.
pub const MAX_FENCES: usize = 1_000;
/// The most obstacles in a field.
pub const MAX_OBSTACLES: usize = 500;
const MAX_BUILDINGS: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    pub tick_seconds: f64,
    pub labels: Vec<Label>,
    pub field: FieldRules,
    pub goal: GoalRules,
    pub sheep: SheepRules,
    pub dogs: toml::Table,
    pub minds: MindRules,
    pub temperaments: BTreeMap<String, TemperamentText>,
    pub scenarios: BTreeMap<String, Vec<RuleText>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Label {
    pub name: String,
    pub at: Point,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldRules {
    #[serde(deserialize_with = "shape_or_none", skip_serializing_if = "Option::is_none")]
    pub boundary: Option<Shape>,
    pub origin: Point,
    pub size: Size,
    pub anchor: Vec<f64>,
    pub fences: Vec<FenceRules>,
    pub obstacles: Vec<Shape>,
    pub scattered_obstacles: Scattered,
    pub fires: Vec<Shape>,
    pub scattered_fires: Scattered,
    pub buildings: Vec<Shape>,
    pub scattered_buildings: Scattered,
    pub keep_out: Vec<Shape>,
    pub walkers: Walkers,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Walkers {
    pub count: f64,
    pub speed: f64,
    pub radius: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "it must be like [100, 100], or \"open\"")]
pub enum Size {
    Walls(Point),
    Open(Open),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Open {
    Open,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FenceRules {
    pub from: Point,
    pub to: Point,
    pub gate: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scattered {
    pub count: f64,
    pub radius: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalRules {
    pub region: Shape,
    pub rule: GoalRule,
    pub share: f64,
    pub hold: f64,
    pub then: Vec<Shape>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SheepRules {
    pub start: Start,
    pub radius: f64,
    pub clearance: f64,
    pub max_speed: f64,
    pub boldness: f64,
    pub habituation: f64,
    /// The model's name and its own keys.
    #[serde(flatten)]
    pub model: toml::Table,
}

pub(super) fn check_start(key: &str, start: &Start) -> Result<(), Fault> {
    let is_sound =
        !matches!(*start, Start::Ring([.., inner, outer]) if !(0.0..=outer).contains(&inner));
    require(key, is_sound, "is empty; write [x, y, inner, outer] with the lesser radius first")?;
    check_shape(key, &start.shape(), true)
}

impl Rules {
    pub fn size(&self) -> Option<Point> {
        self.walls().map(|[low, high]| high - low)
    }

    /// The least and the greatest corner of the walls.
    pub fn walls(&self) -> Option<[Point; 2]> {
        let FieldRules { boundary, origin, size, .. } = &self.field;
        boundary.as_ref().map(Shape::bounds).or(if let Size::Walls(size) = size {
            Some([*origin, *origin + *size])
        } else {
            None
        })
    }

    pub fn anchor(&self) -> Option<Anchor> {
        Anchor::new(<[f64; 2]>::try_from(&self.field.anchor[..]).ok()?.into())
    }

    /// Checks what spans several numbers. Each one's own range is checked as it is read.
    pub fn check(&self) -> Result<(), Fault> {
        let FieldRules { fences, obstacles, fires, buildings, keep_out, .. } = &self.field;
        self.field.boundary.iter().try_for_each(|it| check_shape("field.boundary", it, false))?;
        let corners: usize = obstacles
            .iter()
            .chain(fires)
            .chain(keep_out)
            .chain(&self.field.boundary)
            .map(Shape::polygon_corners)
            .sum();
        require(
            "field.obstacles",
            corners <= MAX_CORNERS,
            &format!("and the boundary have over {MAX_CORNERS} corners in all; simplify them"),
        )?;
        require(
            "field.size",
            self.size().is_none_or(|it| it.x > 0.0 && it.y > 0.0),
            "must be above 0",
        )?;
        require(
            "field.anchor",
            self.field.anchor.is_empty() || self.anchor().is_some(),
            "must be [longitude, latitude] in degrees",
        )?;
        let mut count = 0.0;
        for (key, more, most, things) in [
            ("fences", fences.len() as f64, MAX_FENCES, "fences"),
            ("buildings", buildings.len() as f64, MAX_BUILDINGS, "buildings"),
            (
                "scattered_buildings.count",
                self.field.scattered_buildings.count,
                MAX_BUILDINGS,
                "buildings",
            ),
            ("obstacles", obstacles.len() as f64, MAX_OBSTACLES, "obstacles"),
            (
                "scattered_obstacles.count",
                self.field.scattered_obstacles.count,
                MAX_OBSTACLES,
                "obstacles",
            ),
            ("fires", fires.len() as f64, MAX_OBSTACLES, "fires and obstacles"),
            (
                "scattered_fires.count",
                self.field.scattered_fires.count,
                MAX_OBSTACLES,
                "fires and obstacles",
            ),
            (
                "keep_out",
                keep_out.len() as f64,
                MAX_OBSTACLES,
                "keep-out areas, fires and obstacles",
            ),
        ] {
            count = more.round() + if key == things { 0.0 } else { count };
            require(
                &format!("field.{key}"),
                count <= most as f64,
                &format!("makes more than {most} {things} in all"),
            )?;
        }
        for (index, FenceRules { from, to, gate }) in fences.iter().enumerate() {
            let (key, length) = (format!("field.fences.{index}"), from.distance(*to));
            require(&key, length > 0.0, "has no length")?;
            let reason = format!("must be from 0 to less than the fence's length of {length}");
            require(&format!("{key}.gate"), (0.0..length).contains(gate), &reason)?;
        }
        for (key, shapes) in [
            ("obstacles", obstacles),
            ("fires", fires),
            ("buildings", buildings),
            ("keep_out", keep_out),
        ] {
            for (index, shape) in shapes.iter().enumerate() {
                check_shape(&format!("field.{key}.{index}"), shape, false)?;
            }
        }
        check_shape("goal.region", &self.goal.region, false)?;
        for (index, shape) in self.goal.then.iter().enumerate() {
            check_shape(&format!("goal.then.{index}"), shape, false)?;
        }
        check_start("sheep.start", &self.sheep.start)
    }
}

fn shape_or_none<'de, D: serde::Deserializer<'de>>(given: D) -> Result<Option<Shape>, D::Error> {
    let given = Some(toml::Value::deserialize(given)?).filter(|it| it.as_str() != Some("none"));
    given
        .map(toml::Value::try_into)
        .transpose()
        .map_err(|error: toml::de::Error| serde::de::Error::custom(error.message()))
}

fn check_shape(key: &str, shape: &Shape, may_be_flat: bool) -> Result<(), Fault> {
    let [least, most] = shape.bounds();
    let narrowest = (most.x - least.x).min(most.y - least.y);
    require(
        key,
        narrowest > 0.0 || (may_be_flat && narrowest == 0.0),
        &format!("is empty; write {}", shape.usage()),
    )
}
