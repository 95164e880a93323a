//! Farm maps as they come give the ground that was drawn.

use std::f64::consts::TAU;

use rand::RngExt;
use serde_json::{Value, json};
use sheepdog_env::{Anchor, Generator, Point, Purpose, World, generator};

use crate::Desk;

/// Draws features in metres.
struct Farm(Anchor);

impl Farm {
    fn at(longitude: f64, latitude: f64) -> Self {
        Self(Anchor::new(Point::new(longitude, latitude)).unwrap())
    }

    fn line(&self, points: &[Point]) -> Value {
        points.iter().map(|&at| json!(self.0.degrees(at))).collect()
    }

    fn ring(&self, points: &[Point]) -> Value {
        self.line(&[points, &points[..1]].concat())
    }

    fn rectangle(&self, name: &str, [left, low, right, high]: [f64; 4]) -> Value {
        let corners = [[left, low], [right, low], [right, high], [left, high]].map(Point::from);
        feature(name, "Polygon", json!([self.ring(&corners)]))
    }

    /// A field of 200 × 150 m with its yard, and `more`.
    fn with(&self, more: impl IntoIterator<Item = Value>) -> Vec<Value> {
        let own = [
            self.rectangle("field", [0.0, 0.0, 200.0, 150.0]),
            self.rectangle("yard", [5.0, 5.0, 45.0, 45.0]),
        ];
        own.into_iter().chain(more).collect()
    }

    fn import(&self, features: Vec<Value>, words: &str) -> Ground {
        let desk = Desk::new();
        desk.write(
            "map.geojson",
            json!({ "type": "FeatureCollection", "features": features }).to_string(),
        );
        Ground::of(&desk, &format!("map.geojson {words}"), self.0)
    }
}

fn feature(name: &str, kind: &str, coordinates: Value) -> Value {
    json!({ "type": "Feature", "properties": { "name": name }, "geometry": { "type": kind, "coordinates": coordinates } })
}

/// An imported world, asked in the farm's metres.
struct Ground {
    said: String,
    world: World,
    farm: Anchor,
}

impl Ground {
    fn of(desk: &Desk, words: &str, farm: Anchor) -> Self {
        let said = desk.run(&format!("import {words} --out map.toml"));
        Self { said, world: World::named(desk.path("map.toml").to_str().unwrap()).unwrap(), farm }
    }

    fn of_case(name: &str) -> Self {
        let desk = Desk::new();
        desk.fetch_case(name);
        Self::of(&desk, &format!("{name} --goal yard"), Farm::at(-1.5, 52.3).0)
    }

    fn own(&self, at: impl Into<Point>) -> Point {
        self.world.anchor().unwrap().metres(self.farm.degrees(at.into()))
    }

    fn is_free(&self, at: impl Into<Point>) -> bool {
        self.world.typical().barriers.is_free(self.own(at))
    }

    fn is_clear(&self, from: impl Into<Point>, to: impl Into<Point>) -> bool {
        self.world.typical().barriers.is_clear(self.own(from), self.own(to))
    }

    fn says(&self, parts: &[&str]) {
        parts.iter().for_each(|part| assert!(self.said.contains(part), "{part}: {}", self.said));
    }
}

#[test]
fn a_river_that_crosses_the_field_blocks_it_and_the_far_bank_is_named() {
    let ground = Ground::of_case("river-crossing-the-field.geojson");
    assert!(!ground.is_free([125.0, 75.0]) && ground.is_free([110.0, 75.0]));
    ground.says(&["\"river\": an obstacle, cut off", "shut off from the goal by \"river\""]);
}

#[test]
fn a_gate_opens_its_fence_as_a_point_or_as_a_line() {
    let ground = Ground::of_case("fence-with-gate-point.geojson");
    assert!(
        ground.is_clear([90.0, 70.0], [110.0, 70.0])
            && !ground.is_clear([90.0, 73.0], [110.0, 73.0])
    );
    assert!(!ground.said.contains("shut off"), "{}", ground.said);

    let farm = Farm::at(150.0, -33.0);
    let line = |name: &str, ends: [[f64; 2]; 2]| {
        feature(name, "LineString", farm.line(&ends.map(Point::from)))
    };
    let fence = line("fence", [[100.0, -30.0], [100.0, 180.0]]);
    farm.import(farm.with([fence.clone()]), "--goal yard")
        .says(&["1.499 ha around", "by \"fence\""]);
    let ground = farm.import(
        farm.with([fence, line("Top gate", [[100.3, 60.0], [100.3, 66.0]])]),
        "--goal yard",
    );
    let is_open = [59.5, 60.5, 65.5, 66.5].map(|y| ground.is_clear([90.0, y], [110.0, y]));
    assert_eq!(is_open, [false, true, true, false]);
}

#[test]
fn the_goal_flag_overrules_a_role() {
    let ground = Ground::of_case("goal-flag-vs-role.geojson");
    assert!(ground.world.typical().geometry.goal.region.contains(ground.own([25.0, 25.0])));
    assert!(ground.is_free([25.0, 25.0]) && ground.is_free([170.0, 120.0]));
}

#[test]
fn one_paddock_of_a_farm_is_picked_and_bad_features_elsewhere_are_left_out() {
    let farm = Farm::at(-47.9, -15.8);
    let bow = [[300.0, 0.0], [400.0, 90.0], [400.0, 0.0], [300.0, 150.0]].map(Point::from);
    let mut features = farm.with([
        farm.rectangle("farm", [-50.0, -50.0, 900.0, 900.0]),
        farm.rectangle("big neighbour", [-40.0, 149.8, 800.0, 800.0]),
        farm.rectangle("yard", [100.0, 200.0, 130.0, 230.0]),
        feature("bow", "Polygon", json!([farm.ring(&bow)])),
        feature("road", "LineString", farm.line(&[[-9.0, -9.0], [300.0, -9.0]].map(Point::from))),
        feature("home", "Point", json!([10, 50])),
        feature("typo", "Point", json!([500_000, 6_650_000])),
        feature("torn", "Polygon", json!([[[-47.0, -15.0], null, [-47.1, -15.1]]])),
        feature("nothing", "Polygon", json!([])),
    ]);
    (features[0]["id"], features[0]["properties"]) = (json!(17), Value::Null);
    features.rotate_right(3);
    let ground = farm.import(features.clone(), "--field 17 --goal yard");
    ground.says(&[
        "\"17\": the field, of 3.00 ha",
        "\"bow\": left out",
        "\"road\": left out",
        "\"nothing\": left out",
    ]);
    let rules = &ground.world.typical().rules.field;
    assert!(rules.fences.is_empty() && rules.obstacles.is_empty());

    let desk = Desk::new();
    desk.write("map.geojson", json!({ "features": features }).to_string());
    desk.refuses("import map.geojson --goal yard --out map.toml", "give --field \"17\"");
}

#[test]
fn a_field_that_is_cut_at_the_antimeridian_is_whole() {
    let farm = Farm::at(180.0, -16.8);
    let half = |from: f64, to: f64| {
        json!([[[from, -16.8], [to, -16.8], [to, -16.799], [from, -16.799], [from, -16.8]]])
    };
    let mut field =
        feature("field", "MultiPolygon", json!([half(179.999, 180.0), half(-180.0, -179.999)]));
    field["properties"]["role"] = json!("field");
    let ground =
        farm.import(vec![field, farm.rectangle("yard", [5.0, 5.0, 45.0, 45.0])], "--goal yard");
    assert!(
        ground.is_free([-90.0, 50.0])
            && ground.is_free([90.0, 50.0])
            && ground.is_clear([-90.0, 50.0], [90.0, 50.0])
    );
}

#[test]
fn other_names_of_degrees_are_degrees() {
    let desk = Desk::new();
    for name in
        ["urn:ogc:def:crs:EPSG::4674", "EPSG:4171", "http://www.opengis.net/def/crs/OGC/0/CRS84h"]
    {
        let crs = json!({ "properties": { "name": name } });
        desk.write(
            "map.geojson",
            json!({ "crs": crs, "features": Farm::at(2.0, 46.0).with([]) }).to_string(),
        );
        desk.run("import map.geojson --goal yard --out map.toml");
    }
}

#[test]
fn a_fence_of_a_thousand_pieces_has_a_corner_for_each_and_is_gone_round() {
    let farm = Farm::at(-1.5, 52.3);
    let zigzag = Vec::from_iter(
        (0..=1000).map(|it| Point::new(100.0 + f64::from(it % 2), -0.5 + 0.13 * f64::from(it))),
    );
    let ground =
        farm.import(farm.with([feature("fence", "LineString", farm.line(&zigzag))]), "--goal yard");
    let (instance, map) = (ground.world.typical(), ground.world.typical().sheep_map());
    assert!(instance.rules.field.fences.len() == 1000 && map.corners().count() < 2100);
    let way = map.way(ground.own([150.0, 25.0]), false);
    assert!((215.0..235.0).contains(&way.length), "{way:?}");
}

fn star(random: &mut Generator, centre: Point, [least, most]: [f64; 2]) -> Vec<Point> {
    let count = random.random_range(6..14);
    let corner = |it| {
        centre
            + Point::at_angle(f64::from(it) * TAU / f64::from(count))
                * random.random_range(least..most)
    };
    (0..count).map(corner).collect()
}

fn sides(ring: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    (0..ring.len()).map(|it| [ring[it], ring[(it + 1) % ring.len()]])
}

fn is_inside(ring: &[Point], at: Point) -> bool {
    sides(ring).map(|[a, b]| (a - at).cross(b - at).atan2((a - at).dot(b - at))).sum::<f64>().abs()
        > 3.0
}

fn to_segment(at: Point, [a, b]: [Point; 2]) -> f64 {
    at.distance(a + (b - a) * ((at - a).dot(b - a) / (b - a).dot(b - a)).clamp(0.0, 1.0))
}

fn cross(one: [Point; 2], other: [Point; 2]) -> bool {
    let straddles =
        |[a, b]: [Point; 2], [c, d]: [Point; 2]| (b - a).cross(c - a) * (b - a).cross(d - a) < 0.0;
    straddles(one, other) && straddles(other, one)
}

/// The map is asked by arithmetic that shares no code with the import.
#[test]
fn random_ground_is_blocked_exactly_where_its_map_blocks_it() {
    let mut blocked = [0; 3];
    for seed in 0..40 {
        let random = &mut generator(seed, Purpose::World, &[]);
        let farm = Farm::at(random.random_range(-180.0..180.0), random.random_range(-70.0..70.0));
        let away = |random: &mut Generator, least: f64| {
            Point::at_angle(random.random_range(0.0..TAU)) * random.random_range(least..330.0)
        };
        let field = star(random, Point::ZERO, [130.0, 260.0]);
        let mut features = vec![
            feature("field", "Polygon", json!([farm.ring(&field)])),
            farm.rectangle("yard", [-10.0, -10.0, 10.0, 10.0]),
        ];
        let (mut obstacles, mut fences) = (Vec::new(), Vec::new());
        for _ in 0..8 {
            let centre = away(random, 120.0);
            let mut rings = vec![star(random, centre, [40.0, 80.0])];
            rings.extend(random.random_bool(0.4).then(|| star(random, centre, [8.0, 25.0])));
            // A river has no corner in the field, nor its middle.
            if random.random_bool(0.2) {
                let (along, across) = (centre.unit().perpendicular(), centre.unit() * 6.0);
                let [a, b] = [centre - along * 400.0, centre + along * 2500.0];
                rings = vec![vec![a, b, b + across, a + across]];
            }
            // Edges are straight in degrees, so long ones get corners.
            let fine =
                |ring: &Vec<Point>| {
                    Vec::from_iter(sides(ring).flat_map(|[a, b]| {
                        (0..9).map(move |it| a + (b - a) * (f64::from(it) / 9.0))
                    }))
                };
            features.push(feature(
                "",
                "Polygon",
                rings.iter().map(|it| farm.ring(&fine(it))).collect(),
            ));
            obstacles.push(rings);
            let start = away(random, 150.0);
            let line = [start, start + away(random, 0.0) / 3.0, start * 1.8];
            features.push(feature("", "LineString", farm.line(&line)));
            fences.extend([[line[0], line[1]], [line[1], line[2]]]);
        }
        let ground = farm.import(features, "--field field --goal yard");
        let edges = Vec::from_iter(
            obstacles
                .iter()
                .flatten()
                .chain([&field])
                .flat_map(|it| sides(it))
                .chain(fences.iter().copied()),
        );
        // The file has centimetres, and a neighbour may be drawn half a metre into the field.
        let is_sure = |at: Point| {
            edges.iter().all(|&it| to_segment(at, it) > 0.1)
                && sides(&field).all(|it| to_segment(at, it) > 0.6)
        };
        let is_free = |at: Point| {
            is_inside(&field, at)
                && obstacles
                    .iter()
                    .all(|rings| rings.iter().filter(|it| is_inside(it, at)).count() != 1)
        };
        for _ in 0..1500 {
            let (at, step) =
                (away(random, 0.0), Point::at_angle(random.random_range(0.0..TAU)) * 9.0);
            if is_sure(at) {
                assert_eq!(ground.is_free(at), is_free(at), "seed {seed}, {at:?}");
                blocked[0] += usize::from(is_inside(&field, at) && !is_free(at));
            }
            let path = [at, at + step];
            let grazes = edges.iter().flatten().any(|&corner| to_segment(corner, path) < 0.1);
            if path.iter().all(|&it| is_sure(it) && is_free(it)) && !grazes {
                let is_crossed = edges.iter().any(|&it| cross(it, path));
                assert_eq!(ground.is_clear(at, at + step), !is_crossed, "seed {seed}, {path:?}");
                blocked[1 + usize::from(is_crossed)] += 1;
            }
        }
    }
    assert!(blocked.iter().all(|&count| count > 100), "{blocked:?}");
}
