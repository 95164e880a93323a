//! A game's world as a picture has it: scaled so that the longer side is 100.

use serde::Serialize;
use sheepdog_env::{Field, Instance, Point, Shape, bounds_of};

pub const SIDE: f64 = 100.0;
/// The room around the animals in an open field, as a part of the view.
const OPEN_MARGIN: f64 = 0.04;

/// A shape, which a page gets as its outline.
#[derive(Clone, Copy)]
pub struct Drawn(pub Shape);

impl Serialize for Drawn {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(
            self.0.outline().into_iter().map(|at| [at.x, at.y].map(|it| (it * 1e3).round() / 1e3)),
        )
    }
}

#[derive(Serialize)]
pub struct Ground {
    /// The corner and the side of the square to show.
    pub view: (Point, f64),
    pub walls: Option<Drawn>,
    pub goal: Drawn,
    pub fences: Vec<[Point; 2]>,
    pub obstacles: Vec<Drawn>,
    pub fires: Vec<Drawn>,
    pub buildings: Vec<Drawn>,
    /// The distances from a dog within which sheep react at all, and most.
    pub fear: [f64; 2],
    pub sheep_radius: f64,
    pub is_metric: bool,
    pub has_north: bool,
    #[serde(skip)]
    origin: Point,
    /// The picture's lengths for one of the world's.
    pub scale: f64,
}

impl Ground {
    pub fn of(field: &Field) -> Self {
        Self::around(
            field.instance(),
            field.dogs().iter().chain(field.sheep()).copied().chain(field.geometry().bounds),
        )
    }

    /// Scaled to hold `points`.
    pub fn around(instance: &Instance, points: impl Iterator<Item = Point>) -> Self {
        let (barriers, [origin, far]) = (&instance.barriers, bounds_of(points));
        let scale = SIDE / (far.x - origin.x).max(far.y - origin.y).max(1e-9);
        let point = |at: Point| (at - origin) * scale;
        let shape = |shape: Shape| Drawn(shape.mapped(origin, scale));
        let mut ground = Self {
            view: (Point::ZERO, SIDE),
            walls: barriers.walls.map(|walls| shape(Shape::around(walls))),
            goal: shape(instance.rules.goal.region),
            fences: barriers
                .fences
                .iter()
                .flat_map(|it| it.rails())
                .map(|it| it.map(point))
                .collect(),
            obstacles: instance.rules.field.obstacles.iter().copied().map(shape).collect(),
            fires: instance.rules.field.fires.iter().copied().map(shape).collect(),
            buildings: instance.rules.field.buildings.iter().copied().map(shape).collect(),
            fear: instance.model.fear_radii().map(|radius| radius * scale),
            sheep_radius: instance.rules.sheep.radius * scale,
            is_metric: instance.rules.tick_seconds > 0.0 || instance.rules.anchor().is_some(),
            has_north: instance.rules.anchor().is_some(),
            origin,
            scale,
        };
        ground.show([Point::ZERO, point(far)]);
        ground
    }

    pub fn point(&self, at: Point) -> Point {
        (at - self.origin) * self.scale
    }

    pub fn length(&self, length: f64) -> f64 {
        length * self.scale
    }

    /// Centres the view on `points` of the picture.
    pub fn show(&mut self, points: impl IntoIterator<Item = Point>) {
        let [least, most] = bounds_of(points);
        let margin = if self.walls.is_some() { 0.0 } else { OPEN_MARGIN };
        let side = (most.x - least.x).max(most.y - least.y) * (1.0 + 2.0 * margin);
        self.view = ((least + most - Point::new(side, side)) / 2.0, side);
    }
}
