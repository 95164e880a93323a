//! The features of a GeoJSON file (RFC 7946), as mapping programs really write it.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use sheepdog_env::Point;

/// WGS 84, and the national datums that are within a metre or two of it, by their EPSG codes.
const DEGREES: &str = "CRS84 CRS84h CRS83 4326 4979 4258 4937 4269 4152 4759 6318 4617 4283 7843 7844 \
    4167 4959 4674 4170 4171 4148 4151 4490 4612 6668 4619 4686 4737 5340 5360 6706 4173";
/// The properties that name a feature, the likeliest first.
const NAMES: &str = "name title label paddock paddockname fieldname id paddockid fieldid";

/// In longitude and latitude.
#[derive(Default)]
pub struct Parts {
    /// Each has its outer ring, then its holes.
    pub polygons: Vec<Vec<Vec<Point>>>,
    pub lines: Vec<Vec<Point>>,
    pub points: Vec<Point>,
}

pub struct Feature {
    /// Its own, if it has one.
    pub name: Option<String>,
    /// All that an option may call it, in lower case.
    names: Vec<String>,
    /// What messages call it.
    pub label: String,
    /// In lower case.
    pub role: Option<String>,
    /// Whether its name or its kind has the word.
    pub says_gate: bool,
    pub width: Option<f64>,
    pub is_point: bool,
    /// An error counts only if the feature does.
    pub parts: Result<Parts>,
    /// With an error: those of its positions that can be read.
    pub remains: Vec<Point>,
}

impl Feature {
    pub fn is_called(&self, name: &str) -> bool {
        self.names.contains(&name.trim().to_lowercase())
    }

    pub fn has_role(&self, roles: &[&str]) -> bool {
        self.role.as_deref().is_some_and(|role| roles.contains(&role))
    }

    fn new(number: usize, feature: &Value) -> Self {
        let text = |value: &Value| {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let text =
                String::from_iter(text.replace(char::is_control, " ").trim().chars().take(64));
            Some(text).filter(|it| !it.is_empty() && !value.is_null())
        };
        let property = |key: &str| {
            let all = feature["properties"].as_object()?.iter();
            all.filter(|it| it.0.replace(['_', ' ', '-'], "").eq_ignore_ascii_case(key))
                .find_map(|it| text(it.1))
        };
        let names =
            Vec::from_iter(NAMES.split(' ').filter_map(property).chain(text(&feature["id"])));
        let label = names.first().map_or(format!("feature {number}"), |name| format!("{name:?}"));
        let words = ["barrier", "type", "kind"]
            .into_iter()
            .filter_map(property)
            .chain(names.first().cloned());
        let has_gate = |it: String| {
            it.to_lowercase()
                .split(|it: char| !it.is_alphabetic())
                .any(|it| ["gate", "gates", "gateway"].contains(&it))
        };
        let (geometry, mut parts) = (feature.get("geometry").unwrap_or(feature), Parts::default());
        let parts = parts.add(geometry).map(|()| parts);
        Self {
            name: names.first().filter(|it| it.contains(char::is_alphabetic)).cloned(),
            role: property("role").map(|it| it.to_lowercase()),
            says_gate: words.into_iter().any(has_gate),
            width: property("width")
                .and_then(|it| it.trim_end_matches(['m', ' ']).replace(',', ".").parse().ok())
                .filter(|it| (0.1..=100.0).contains(it)),
            is_point: geometry["type"].as_str().is_some_and(|it| it.ends_with("Point")),
            remains: if parts.is_ok() { Vec::new() } else { positions(&geometry["coordinates"]) },
            parts,
            names: names
                .iter()
                .map(|it| it.to_lowercase())
                .chain([format!("feature {number}")])
                .collect(),
            label,
        }
    }
}

pub fn features(text: &str) -> Result<Vec<Feature>> {
    let root: Value = serde_json::from_str(text).context("it is not GeoJSON")?;
    if let Some(name) = root["crs"]["properties"]["name"].as_str() {
        let code = name.trim().rsplit([':', '/']).next().unwrap_or_default();
        ensure!(
            DEGREES.split(' ').any(|it| it.eq_ignore_ascii_case(code)),
            "its coordinates are in {name:?}; export it in longitude and latitude (WGS 84, EPSG:4326)"
        );
    }
    let all = root["features"]
        .as_array()
        .or(root.as_array())
        .map_or(std::slice::from_ref(&root), Vec::as_slice);
    Ok((1..).zip(all).map(|(number, it)| Feature::new(number, it)).collect())
}

impl Parts {
    fn add(&mut self, geometry: &Value) -> Result<()> {
        let coordinates = &geometry["coordinates"];
        let line = |it: &Value| list(it, position);
        let polygon = |it: &Value| list(it, line);
        // Empty coordinates are no geometry (section 3.1).
        match geometry["type"].as_str() {
            _ if geometry.is_null() || coordinates.as_array().is_some_and(Vec::is_empty) => {}
            Some("Polygon") => self.polygons.push(polygon(coordinates)?),
            Some("MultiPolygon") => self.polygons.extend(list(coordinates, polygon)?),
            Some("LineString") => self.lines.push(line(coordinates)?),
            Some("MultiLineString") => self.lines.extend(list(coordinates, line)?),
            Some("Point") => self.points.push(position(coordinates)?),
            Some("MultiPoint") => self.points.extend(line(coordinates)?),
            Some("GeometryCollection") => geometry["geometries"]
                .as_array()
                .into_iter()
                .flatten()
                .try_for_each(|it| self.add(it))?,
            other => bail!("{:?} is no type of geometry", other.unwrap_or_default()),
        }
        self.polygons.retain(|rings| rings.first().is_some_and(|it| !it.is_empty()));
        Ok(())
    }
}

fn list<T>(items: &Value, read: impl Fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    items.as_array().context("its coordinates are missing")?.iter().map(read).collect()
}

fn positions(nested: &Value) -> Vec<Point> {
    let inner = |_| nested.as_array().into_iter().flatten().flat_map(positions).collect();
    position(nested).map_or_else(inner, |it| vec![it])
}

/// A height is left out.
fn position(numbers: &Value) -> Result<Point> {
    let (x, y) = numbers[0]
        .as_f64()
        .zip(numbers[1].as_f64())
        .context("a position must be [longitude, latitude]")?;
    ensure!(
        (-180.0..=360.0).contains(&x) && y.abs() <= 180.0,
        "({x}, {y}) is in projected coordinates; export the map in longitude and latitude (WGS 84, EPSG:4326)"
    );
    ensure!(y.abs() <= 90.0, "({x}, {y}) has its latitude first; GeoJSON has the longitude first");
    Ok(Point::new(if x > 180.0 { x - 360.0 } else { x }, y))
}
