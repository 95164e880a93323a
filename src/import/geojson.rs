//! The parts of a GeoJSON file (RFC 7946), as mapping programs really write it.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use sheepdog_env::Point;

/// In longitude and latitude, until the map is projected.
pub enum Geometry {
    /// The outer ring, then the holes.
    Polygon(Vec<Vec<Point>>),
    Line(Vec<Point>),
    Point(Point),
}

/// One part of a feature.
pub struct Part {
    /// The feature's own, if it has one.
    pub name: Option<String>,
    /// What messages call it.
    pub label: String,
    /// In lower case.
    pub role: Option<String>,
    pub geometry: Geometry,
}

impl Geometry {
    pub fn points(&mut self) -> Vec<&mut Point> {
        match self {
            Self::Polygon(rings) => rings.iter_mut().flatten().collect(),
            Self::Line(points) => points.iter_mut().collect(),
            Self::Point(point) => vec![point],
        }
    }
}

pub fn parts(text: &str) -> Result<Vec<Part>> {
    let root: Value = serde_json::from_str(text).context("it is not GeoJSON")?;
    if let Some(name) = root["crs"]["properties"]["name"].as_str() {
        // WGS 84, and the national datums that are within a metre or two of it.
        let is_degrees = ["CRS84", "4326", "4979", "4258", "4269", "4283", "7844", "4167"]
            .iter()
            .any(|it| name.ends_with(it));
        ensure!(
            is_degrees,
            "its coordinates are in {name:?}; export it in longitude and latitude (WGS 84, EPSG:4326)"
        );
    }
    let features = root["features"].as_array().map_or(std::slice::from_ref(&root), Vec::as_slice);
    let mut parts = Vec::new();
    for (number, feature) in (1..).zip(features) {
        let property = |key: &str| {
            let (_, value) = feature["properties"]
                .as_object()?
                .iter()
                .find(|(name, it)| name.eq_ignore_ascii_case(key) && !it.is_null())?;
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            Some(text.replace(char::is_control, " ").trim().chars().take(64).collect::<String>())
                .filter(|it| !it.is_empty())
        };
        let (name, role) = (property("name"), property("role").map(|it| it.to_lowercase()));
        let label = name.as_ref().map_or(format!("feature {number}"), |name| format!("{name:?}"));
        let all = geometries(feature.get("geometry").unwrap_or(feature))
            .with_context(|| format!("{label} is not valid"))?;
        let count = all.len();
        parts.extend((1..).zip(all).map(|(part, geometry)| {
            let label = if count > 1 { format!("{label}, part {part}") } else { label.clone() };
            Part { name: name.clone(), label, role: role.clone(), geometry }
        }));
    }
    Ok(parts)
}

fn geometries(geometry: &Value) -> Result<Vec<Geometry>> {
    let (line, coordinates) = (|it: &Value| list(it, position), &geometry["coordinates"]);
    let polygon = |it: &Value| list(it, line).map(Geometry::Polygon);
    Ok(match geometry["type"].as_str() {
        _ if geometry.is_null() => Vec::new(),
        Some("Polygon") => vec![polygon(coordinates)?],
        Some("MultiPolygon") => list(coordinates, polygon)?,
        Some("LineString") => vec![Geometry::Line(line(coordinates)?)],
        Some("MultiLineString") => list(coordinates, |it| line(it).map(Geometry::Line))?,
        Some("Point") => vec![Geometry::Point(position(coordinates)?)],
        Some("MultiPoint") => list(coordinates, |it| position(it).map(Geometry::Point))?,
        Some("GeometryCollection") => {
            list(&geometry["geometries"], geometries)?.into_iter().flatten().collect()
        }
        other => bail!("{:?} is no type of geometry", other.unwrap_or_default()),
    })
}

fn list<T>(items: &Value, read: impl Fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    items
        .as_array()
        .filter(|it| !it.is_empty())
        .context("its coordinates are missing or empty")?
        .iter()
        .map(read)
        .collect()
}

/// A height is left out.
fn position(numbers: &Value) -> Result<Point> {
    let (x, y) = numbers[0]
        .as_f64()
        .zip(numbers[1].as_f64())
        .context("a position must be [longitude, latitude]")?;
    ensure!(
        x.abs() <= 180.0 && y.abs() <= 180.0,
        "({x}, {y}) is in projected coordinates; export the map in longitude and latitude (WGS 84, EPSG:4326)"
    );
    ensure!(y.abs() <= 90.0, "({x}, {y}) has its latitude first; GeoJSON has the longitude first");
    Ok(Point::new(x, y))
}
