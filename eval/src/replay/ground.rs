//! A game's world as a picture has it: scaled so that the longer side is 100.

use serde::Serialize;
use sheepdog_env::{Field, Instance, Point, Shape, bounds_of};

pub const SIDE: f64 = 100.0;
/// The room around the animals in an open field, as a part of the view.
const OPEN_MARGIN: f64 = 0.04;

/// A shape, which a page gets as its outline.
#[derive(Clone)]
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
    /// The goals after that.
    pub then: Vec<Drawn>,
    pub keep_out: Vec<Drawn>,
    pub walker_radius: f64,
    pub fences: Vec<[Point; 2]>,
    pub obstacles: Vec<Drawn>,
    pub fires: Vec<Drawn>,
    pub buildings: Vec<Drawn>,
    /// The distances from a dog within which sheep react at all, and most.
    pub fear: [f64; 2],
    pub labels: Vec<(String, Point)>,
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
        // A picture's y runs down. Real ground is shown with y up, as on a map.
        let is_metric = instance.rules.tick_seconds > 0.0 || instance.rules.anchor().is_some();
        let (origin, far) = if is_metric {
            (Point::new(origin.x, far.y), Point::new(far.x, origin.y))
        } else {
            (origin, far)
        };
        let point = |at: Point| upright((at - origin) * scale, is_metric);
        let shape = |shape: Shape| {
            Drawn(if is_metric {
                shape.mapped(origin, scale).flipped()
            } else {
                shape.mapped(origin, scale)
            })
        };
        let mut ground = Self {
            view: (Point::ZERO, SIDE),
            walls: barriers.boundary.clone().or(barriers.walls.map(Shape::around)).map(shape),
            labels: instance
                .rules
                .labels
                .iter()
                .map(|it| (it.name.clone(), point(it.at)))
                .collect(),
            goal: shape(instance.rules.goal.region.clone()),
            then: instance.rules.goal.then.iter().cloned().map(shape).collect(),
            keep_out: instance.rules.field.keep_out.iter().cloned().map(shape).collect(),
            walker_radius: instance.rules.field.walkers.radius * scale,
            fences: barriers
                .fences
                .iter()
                .flat_map(|it| it.rails())
                .map(|it| it.map(point))
                .collect(),
            obstacles: instance.rules.field.obstacles.iter().cloned().map(shape).collect(),
            fires: instance.rules.field.fires.iter().cloned().map(shape).collect(),
            buildings: instance.rules.field.buildings.iter().cloned().map(shape).collect(),
            fear: instance.model.fear_radii().map(|radius| radius * scale),
            sheep_radius: instance.rules.sheep.radius * scale,
            is_metric,
            has_north: instance.rules.anchor().is_some(),
            origin,
            scale,
        };
        ground.show([Point::ZERO, point(far)]);
        ground
    }

    pub fn point(&self, at: Point) -> Point {
        upright((at - self.origin) * self.scale, self.is_metric)
    }

    /// The goal at a `stage`.
    pub fn goal_at(&self, stage: usize) -> &Drawn {
        stage.checked_sub(1).map_or(&self.goal, |later| &self.then[later])
    }

    /// A heading of the world, in the picture.
    pub fn heading(&self, heading: f64) -> f64 {
        if self.is_metric { -heading } else { heading }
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

fn upright(at: Point, is_flipped: bool) -> Point {
    if is_flipped { Point::new(at.x, -at.y) } else { at }
}
