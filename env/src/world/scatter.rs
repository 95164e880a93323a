//! Placing obstacles, fires and buildings anew for each game, so that a dog cannot learn one ground by heart.

use super::rules::{Rules, Start};
use crate::geometry::barriers::Barriers;
use crate::geometry::point::Point;
use crate::geometry::shape::Shape;
use crate::io::{Fault, require};
use crate::seed::Generator;

/// The units that a scattered obstacle keeps from everything else, so that there is a way round it.
const OBSTACLE_GAP: f64 = 3.0;
pub const TRIES: usize = 1_000;

/// Adds what `rules` scatter to their fixed shapes, and to `barriers`. Circles that touch nothing cannot close a way.
pub fn scatter(
    rules: &mut Rules,
    barriers: &mut Barriers,
    ([least, most], dog_start): ([Point; 2], &Start),
    unit: f64,
    random: &mut Generator,
) -> Result<(), Fault> {
    let starts = [&rules.sheep.start, dog_start].map(|start| start.shape().centre());
    let (field, goal) = (&mut rules.field, &rules.goal.region);
    let kinds = [
        ("obstacles", &mut field.scattered_obstacles, &mut field.obstacles, true),
        ("fires", &mut field.scattered_fires, &mut field.fires, true),
        ("buildings", &mut field.scattered_buildings, &mut field.buildings, false),
    ];
    for (name, scattered, shapes, is_solid) in kinds {
        let (radius, reach) = (scattered.radius, scattered.radius + OBSTACLE_GAP * unit);
        let area =
            Shape::Rectangle([least.x + reach, least.y + reach, most.x - reach, most.y - reach]);
        for _ in 0..std::mem::take(&mut scattered.count).round() as usize {
            let has_room = |&at: &Point| {
                area.contains(at)
                    && barriers.in_field(at)
                    && barriers.nearest(at).is_none_or(|(_, distance)| distance > reach)
                    && goal.distance(at) > reach
                    && match is_solid {
                        true => starts.iter().all(|start| start.distance(at) > reach),
                        false => {
                            rules.sheep.start.shape().contains(at)
                                && shapes.iter().all(|it| it.distance(at) > reach)
                        }
                    }
            };
            let centre = (0..TRIES).map(|_| area.sample(random)).find(has_room);
            let reason = "do not fit with room to pass; use fewer or smaller ones";
            require(&format!("field.scattered_{name}"), centre.is_some(), reason)?;
            let Point { x, y } = centre.unwrap_or_default();
            if is_solid {
                shapes.push(Shape::Circle([x, y, radius]));
                barriers.add_obstacles(shapes.last().cloned());
            } else {
                shapes.push(Shape::Rectangle([x - radius, y - radius, x + radius, y + radius]));
            }
        }
    }
    Ok(())
}
