//! From a map to a world, and from a world to tracks, figures, tables and a dog's own file.

use serde_json::Value;
use sheepdog_env::{Point, World};

use crate::Desk;

/// An L of about 1.5 ha with a hole, a yard in one arm, a shed, a fence and a trough, as mapping programs write them.
pub const MAP: &str = r#"{"type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}}, "features": [
{"type": "Feature", "properties": {"Name": "Yard"}, "geometry": {"type": "Polygon", "coordinates": [[[10, 60], [10, 60.0003], [10.0006, 60.0003], [10.0006, 60], [10, 60]]]}},
{"type": "Feature", "properties": null, "geometry": {"type": "MultiPolygon", "coordinates": [[
    [[10, 60, 5], [10.003, 60, 5], [10.003, 60.0012, 5], [10.0015, 60.0012, 5], [10.0015, 60.0005, 5], [10, 60.0005, 5], [10, 60, 5]],
    [[10.002, 60.0006], [10.0022, 60.0006], [10.0021, 60.0007], [10.002, 60.0006]]]]}},
{"type": "Feature", "properties": {"name": "shed \"\n]<b>"}, "geometry": {"type": "Polygon", "coordinates": [[[10.0024, 60.0002], [10.0026, 60.0002], [10.0026, 60.0003], [10.0024, 60.0002]]]}},
{"type": "Feature", "properties": {}, "geometry": {"type": "LineString", "coordinates": [[10.0012, 60], [10.0012, 60.0001], [10.0013, 60.0002]]}},
{"type": "Feature", "properties": {"name": "trough"}, "geometry": {"type": "Point", "coordinates": [10.002, 60.0001]}}]}"#;

#[test]
fn a_map_becomes_a_world_whose_tracks_go_back_on_the_map() {
    let desk = Desk::new();
    desk.write("map.geojson", MAP);
    let said = desk.run("import map.geojson --goal yard --out map.toml");
    for line in [
        "feature 2: the field, of 1.59 ha",
        "hole 1: an obstacle",
        "\"Yard\": the goal",
        "feature 4: a fence",
        "\"trough\": left out",
    ] {
        assert!(said.contains(line), "{said}");
    }
    desk.run("world map.toml --out map.svg");
    assert!(
        ["&lt;b&gt;", ">Yard<", " m<", ">N<"].iter().all(|it| desk.text("map.svg").contains(it))
    );

    let games = "eval swarm --no-baselines --world map.toml --set world.dogs.flies=true --dogs 2,3 --sheep 10 --trials 2";
    let table =
        desk.run(&format!("{games} --tracks t.csv --figures figures --table t.tex --table t.md"));
    assert!(table.contains("afraid") && !table.contains('*'), "{table}");
    assert!(
        ["distance", "time-afraid", "games-finished"]
            .iter()
            .all(|it| desk.path(&format!("figures/{it}-against-dogs-basic-10-sheep.svg")).exists())
    );
    assert!(desk.text("t.tex").contains("$\\pm$") && desk.text("t.md").contains("| swarm |"));
    desk.run(&format!("{games} --tracks t.geojson"));
    let (map, csv): (Value, _) =
        (serde_json::from_str(&desk.text("t.geojson")).unwrap(), desk.text("t.csv"));
    let anchor = World::named(desk.path("map.toml").to_str().unwrap()).unwrap().anchor().unwrap();
    let rows = Vec::from_iter(
        csv.lines().filter(|row| row.starts_with("basic-d2-s10/00,") && row.contains(",dog,1,")),
    );
    let line = map["features"][0]["geometry"]["coordinates"].as_array().unwrap();
    assert!(rows.len() == line.len() && rows.len() > 20);
    for (row, place) in rows.iter().zip(line) {
        let cells = Vec::from_iter(row.split(',').skip(4).map(|it| it.parse::<f64>().unwrap()));
        assert!(
            anchor
                .metres(serde_json::from_value(place.clone()).unwrap())
                .distance(Point::new(cells[0], cells[1]))
                < 0.02
        );
    }
    desk.run("watch --tracks t.csv --world map.toml --trial 3 --out t.gif");
}

#[test]
fn a_map_that_cannot_be_used_says_which_feature_and_what_to_do() {
    let desk = Desk::new();
    for (map, words, reason) in [
        (MAP.to_owned(), "", "name one with --goal"),
        (MAP.to_owned(), "--goal pen", "no feature is named \"pen\""),
        (MAP.replace("OGC:1.3:CRS84", "EPSG::28356"), "--goal yard", "EPSG::28356"),
        (
            MAP.replace("[10.0013, 60.0002]", "[500000, 6650000]"),
            "--goal yard",
            "projected coordinates",
        ),
        (
            MAP.replace("[10, 60.0003], [10.0006, 60.0003]", "[10.0006, 60.0003], [10, 60.0003]"),
            "--goal yard",
            "itself at longitude 10.000300, latitude 60.000150",
        ),
        (
            MAP.replace("{}", r#"{"role": "moat"}"#),
            "--goal yard",
            "feature 4 cannot have the role \"moat\"",
        ),
    ] {
        desk.write("map.geojson", map);
        desk.refuses(&format!("import map.geojson {words} --out map.toml"), reason);
    }
    assert!(!desk.path("map.toml").exists());
}

#[test]
fn a_dog_that_cannot_leave_is_told_how_to_train_one_and_no_name_or_file_is_at_risk() {
    let desk = Desk::new();
    let export = |words: &str| format!("export {words} --format python --out dog.py");
    desk.refuses(&export("champion-lama"), "`sheepdog train --world lama` trains one");
    desk.refuses(&export("champion-robotarium --set world.dogs.sight=1"), "short sight");
    desk.refuses(&export("champion-evacuation"), "minds");
    desk.refuses(
        &export("champion-kubo --set world.field.scattered_obstacles.count=1"),
        "drawn anew",
    );
    desk.refuses("export champion-kubo --format robotarium --out folder", "tick_seconds = 0.033");
    desk.write("odd.toml", "base = 'robotarium'\nname = 'mischief'\nlabels = [{ name = 'mischief', at = [0, 0] }]\ndogs.kinds = [{ name = 'mischief' }]");
    desk.run("export champion-robotarium --world odd.toml --format robotarium --out folder");
    assert!(!(desk.text("folder/dog.py") + &desk.text("folder/main.py")).contains("mischief"));
    desk.write("dog.py", "mine");
    desk.refuses(&export("champion-kubo"), "would be lost");
}

#[test]
fn a_group_goes_through_the_csv_and_is_a_band_in_the_figures() {
    let desk = Desk::new();
    desk.run("sweep --config tiny.toml --seeds 2 --out . --dogs 1 --sheep 1 --trials 1");
    let games = "--dogs 1 --sheep 1 --trials 2 --max-ticks 200 --no-baselines";
    let played = desk.json(&format!(
        "eval tree --group runs=base/seed-0,base/seed-1 {games} --csv r.csv --figures . --json"
    ));
    assert!(
        desk.text("training-games.svg").contains("class='band'")
            && desk.text("learning.svg").contains("those of snowball")
    );
    assert_eq!(
        desk.json(&format!("eval tree --merge r.csv {games} --json"))["overall"],
        played["overall"]
    );
}
