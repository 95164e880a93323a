//! Whether sheep can get where no dog fits behind them.

use sheepdog_runtime::pilot::{DEVIATIONS, STAND_OFF};

use crate::world::instance::Instance;

/// The part of its step by which a sheep that bounces can be counted on to come off a wall.
const BOUNCE: f64 = 0.25;
/// To push a sheep out of a corner, a dog must get behind it by this part of its distance.
const BEHIND: f64 = 0.5;

impl Instance {
    /// Says so if a sheep in a corner is lost to every kind of dog, and gives the clearance that lets one behind it.
    pub fn trap(&self) -> Option<String> {
        let sheep = &self.rules.sheep;
        let clearance = |behind: f64| {
            let each = self.bodies.iter().map(|body| {
                body.radius + DEVIATIONS * body.noise + behind * STAND_OFF * self.contact(body)
            });
            each.fold(f64::INFINITY, f64::min) - sheep.radius
        };
        let is_enclosed = self.barriers.walls.is_some() || self.barriers.boundary.is_some();
        let has_bulk = self.bodies.iter().all(|body| self.contact(body) > 0.0);
        let has_room = sheep.clearance + BOUNCE * self.sheep_speed() >= clearance(BEHIND);
        (is_enclosed && has_bulk && !has_room).then(|| {
            let step = 10_f64.powf(clearance(1.0).log10().floor() - 1.0);
            let enough = ((clearance(1.0) / step).ceil() * step) as f32;
            format!(
                "Sheep can get into corners where no dog fits behind them, and are then lost for good. \
                 With `sheep.clearance = {enough}` they keep far enough from walls and fences."
            )
        })
    }
}
