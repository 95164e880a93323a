//! A game's world as a picture has it: scaled so that the longer side is 100.

use serde::Serialize;
use sheepdog_env::internal::{Shape, bounds_of};
use sheepdog_env::{Field, Point};

pub const SIDE: f64 = 100.0;
/// The room around the animals in an open field, as a part of the view.
const OPEN_MARGIN: f64 = 0.04;

#[derive(Serialize)]
pub struct Ground {
    /// The corner and the side of the square to show.
    pub view: (Point, f64),
    pub walls: Option<Shape>,
    pub goal: Shape,
    pub fences: Vec<[Point; 2]>,
    pub obstacles: Vec<Shape>,
    pub fires: Vec<Shape>,
    pub buildings: Vec<Shape>,
    /// The distances from a dog within which sheep react at all, and most.
    pub fear: [f64; 2],
    #[serde(skip)]
    origin: Point,
    #[serde(skip)]
    scale: f64,
}

impl Ground {
    pub fn of(field: &Field) -> Self {
        let (arena, barriers) = (field.arena(), &field.geometry().barriers);
        let animals = field.dogs().iter().chain(field.sheep()).copied();
        let [origin, far] = bounds_of(animals.chain(field.geometry().bounds));
        let scale = SIDE / (far.x - origin.x).max(far.y - origin.y);
        let point = |at: Point| (at - origin) * scale;
        let shape =
            |shape: Shape| match (shape, shape.bounds().map(|it| point(barriers.confined(it)))) {
                (Shape::Rectangle(_), [a, b]) => Shape::Rectangle([a.x, a.y, b.x, b.y]),
                (Shape::Circle([x, y, radius]), _) => {
                    Shape::Circle([(x - origin.x) * scale, (y - origin.y) * scale, radius * scale])
                }
            };
        let mut ground = Self {
            view: (Point::ZERO, SIDE),
            walls: barriers.size.map(|size| shape(Shape::Rectangle([0.0, 0.0, size.x, size.y]))),
            goal: shape(arena.rules.goal.region),
            fences: barriers
                .fences
                .iter()
                .flat_map(|it| it.rails())
                .map(|it| it.map(point))
                .collect(),
            obstacles: arena.rules.field.obstacles.iter().copied().map(shape).collect(),
            fires: arena.rules.field.fires.iter().copied().map(shape).collect(),
            buildings: arena.rules.field.buildings.iter().copied().map(shape).collect(),
            fear: arena.model.fear_radii().map(|radius| radius * scale),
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
