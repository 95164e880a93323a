//! Between longitude and latitude and a world's metres, by the azimuthal equidistant projection of the WGS 84 ellipsoid.

use geographiclib_rs::{DirectGeodesic, Geodesic, InverseGeodesic};

use super::point::Point;

/// The place on Earth of a world's (0, 0). From there x is east and y is north.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    degrees: Point,
    earth: Geodesic,
}

impl Anchor {
    /// At a longitude and a latitude, if those are in range.
    pub fn new(degrees: Point) -> Option<Self> {
        (degrees.x.abs() <= 180.0 && degrees.y.abs() <= 90.0)
            .then(|| Self { degrees, earth: Geodesic::wgs84() })
    }

    /// Its longitude and latitude.
    pub fn place(&self) -> Point {
        self.degrees
    }

    /// Where a longitude and a latitude are in the world.
    pub fn metres(&self, degrees: Point) -> Point {
        let (distance, azimuth, _, _): (f64, f64, f64, f64) =
            self.earth.inverse(self.degrees.y, self.degrees.x, degrees.y, degrees.x);
        Point::at_angle((90.0 - azimuth).to_radians()) * distance
    }

    /// The longitude and the latitude of a point of the world.
    pub fn degrees(&self, at: Point) -> Point {
        let (latitude, longitude): (f64, f64) = self.earth.direct(
            self.degrees.y,
            self.degrees.x,
            at.x.atan2(at.y).to_degrees(),
            at.length(),
        );
        Point::new(longitude, latitude)
    }
}
