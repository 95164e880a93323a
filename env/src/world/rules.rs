//! The values of one game's world, with every range drawn, and their limits.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::body::DogRules;
use crate::Point;
use crate::geometry::Shape;
use crate::minds::{RuleText, TemperamentText};
use crate::sheep::Model;

pub const MAX_FENCES: usize = 32;
pub const MAX_OBSTACLES: usize = 64;
const MAX_BUILDINGS: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    pub field: FieldRules,
    pub goal: GoalRules,
    pub sheep: SheepRules,
    pub dogs: DogRules,
    pub minds: MindRules,
    pub temperaments: BTreeMap<String, TemperamentText>,
    pub scenarios: BTreeMap<String, Vec<RuleText>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MindRules {
    pub pace: f64,
    pub sight: f64,
    pub hearing: f64,
    pub knows_way: f64,
    pub housed: f64,
    pub buried: f64,
    pub digging: f64,
    pub reach: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldRules {
    pub size: Size,
    pub fences: Vec<FenceRules>,
    pub obstacles: Vec<Shape>,
    pub scattered_obstacles: Scattered,
    pub fires: Vec<Shape>,
    pub scattered_fires: Scattered,
    pub buildings: Vec<Shape>,
    pub scattered_buildings: Scattered,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GoalRule {
    All,
    Centre,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SheepRules {
    pub start: Start,
    #[serde(flatten)]
    pub model: Model,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    Line([f64; 4]),
    Rectangle([f64; 4]),
    Circle([f64; 3]),
}

impl Start {
    /// The shape, or the box around the line.
    pub fn shape(self) -> Shape {
        match self {
            Self::Line([x0, y0, x1, y1]) => {
                Shape::Rectangle([x0.min(x1), y0.min(y1), x0.max(x1), y0.max(y1)])
            }
            Self::Rectangle(numbers) => Shape::Rectangle(numbers),
            Self::Circle(numbers) => Shape::Circle(numbers),
        }
    }
}

/// A key, and what is wrong with it.
#[derive(Debug)]
pub struct Fault {
    pub key: String,
    pub reason: String,
}

pub fn require(key: &str, holds: bool, reason: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault { key: key.to_owned(), reason: reason.to_owned() }) }
}

impl Rules {
    pub fn size(&self) -> Option<Point> {
        if let Size::Walls(size) = self.field.size { Some(size) } else { None }
    }

    /// Checks what spans several numbers. Each one's own range is checked as it is read.
    pub fn check(&self) -> Result<(), Fault> {
        let FieldRules {
            fences,
            obstacles,
            scattered_obstacles,
            fires,
            scattered_fires,
            buildings,
            scattered_buildings,
            ..
        } = &self.field;
        require(
            "field.size",
            self.size().is_none_or(|it| it.x > 0.0 && it.y > 0.0),
            "must be above 0",
        )?;
        require(
            "field.fences",
            fences.len() <= MAX_FENCES,
            &format!("may have at most {MAX_FENCES} entries"),
        )?;
        let key = if obstacles.len() > MAX_OBSTACLES {
            "field.obstacles"
        } else {
            "field.scattered_obstacles.count"
        };
        let count = obstacles.len() as f64 + scattered_obstacles.count.round();
        require(
            key,
            count <= MAX_OBSTACLES as f64,
            &format!("makes more than {MAX_OBSTACLES} obstacles in all"),
        )?;
        let all = count + fires.len() as f64 + scattered_fires.count.round();
        let key =
            if scattered_fires.count > 0.0 { "field.scattered_fires.count" } else { "field.fires" };
        require(
            key,
            all <= MAX_OBSTACLES as f64,
            &format!("makes more than {MAX_OBSTACLES} fires and obstacles in all"),
        )?;
        let all = buildings.len() as f64 + scattered_buildings.count.round();
        require(
            "field.scattered_buildings.count",
            all <= MAX_BUILDINGS as f64,
            &format!("makes more than {MAX_BUILDINGS} buildings in all"),
        )?;
        for (index, FenceRules { from, to, gate }) in fences.iter().enumerate() {
            let (key, length) = (format!("field.fences.{index}"), from.distance(*to));
            require(&key, length > 0.0, "has no length")?;
            let reason = format!("must be from 0 to less than the fence's length of {length}");
            require(&format!("{key}.gate"), (0.0..length).contains(gate), &reason)?;
        }
        for (key, shapes) in [("obstacles", obstacles), ("fires", fires), ("buildings", buildings)]
        {
            for (index, shape) in shapes.iter().enumerate() {
                check_shape(&format!("field.{key}.{index}"), *shape, false)?;
            }
        }
        check_shape("goal.region", self.goal.region, false)?;
        check_shape("sheep.start", self.sheep.start.shape(), true)?;
        self.dogs.check()?;
        let [reach, closest] = self.sheep.model.fear_radii();
        require("sheep.run_radius", closest <= reach, "must be at most `sheep.walk_radius`")
    }
}

pub fn check_shape(key: &str, shape: Shape, may_be_flat: bool) -> Result<(), Fault> {
    let [least, most] = shape.bounds();
    let narrowest = (most.x - least.x).min(most.y - least.y);
    let reason = match shape {
        Shape::Rectangle(_) => "is empty; write [x0, y0, x1, y1] with the lesser corner first",
        Shape::Circle(_) => "is empty; write [x, y, radius] with a radius above 0",
    };
    require(key, narrowest > 0.0 || (may_be_flat && narrowest == 0.0), reason)
}
