//! What all dogs would work out alike about a field. Observations and rewards both need it, so it is worked out once a step.

pub mod frame;
mod outline;
pub mod released;
pub mod scene;
pub mod work;

pub use sheepdog_runtime::survey::{cloud, site, tree};

use self::site::{Metric, Site};
use crate::game::field::Field;
use crate::geometry::point::Point;

/// The site of `position` in `field`, given the length of its `way` over the goal's edge.
#[inline(always)]
pub fn site_of(metric: &Metric, field: &Field, position: Point, way: impl FnOnce() -> f64) -> Site {
    metric.site(position, || (way(), field.geometry().side(position)))
}

/// That of anything but a sheep.
#[inline(always)]
pub fn site_of_point(metric: &Metric, field: &Field, position: Point) -> Site {
    let geometry = field.geometry();
    site_of(metric, field, position, || {
        geometry.way_length(position, geometry.goal.core.encloses(position))
    })
}
