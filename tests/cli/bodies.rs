//! A body costs a dog no more than it must.

use crate::Desk;

/// The mean ticks and the share finished of each dog, in the first configuration.
fn play(desk: &Desk, words: &str) -> Vec<(f64, f64)> {
    let results = desk.json(&format!("eval {words} --no-baselines --json"));
    let cells = results["configurations"][0]["methods"].as_array().unwrap().iter();
    cells
        .map(|it| (it["ticks"]["value"].as_f64().unwrap(), it["finish_rate"].as_f64().unwrap()))
        .collect()
}

#[test]
fn a_radius_of_a_thousandth_changes_little() {
    let (desk, games) =
        (Desk::new(), "champion tree swarm sweep fetch --dogs 2 --sheep 10 --trials 20");
    let points = play(&desk, games);
    for animal in ["dogs", "sheep"] {
        let bodies = play(&desk, &format!("{games} --set world.{animal}.radius=0.001"));
        for (body, point) in bodies.iter().zip(&points) {
            assert!((body.0 / point.0 - 1.0).abs() < 0.15, "{animal}: {bodies:?}, {points:?}");
        }
    }
}

#[test]
fn a_dog_with_a_body_keeps_up_with_its_sheep_however_late_it_reacts() {
    let desk = Desk::new();
    desk.fetch_case("radius-with-delay-slows-baselines.toml");
    for games in ["--dogs 2 --sheep 10", "--world radius-with-delay-slows-baselines.toml"] {
        let games = format!("tree swarm {games} --trials 10");
        let points = play(&desk, &games);
        let bodies = play(&desk, &format!("{games} --set world.dogs.radius=0.3"));
        for (body, point) in bodies.iter().zip(&points) {
            assert!(body.0 < 1.5 * point.0, "{games}: {bodies:?}, {points:?}");
        }
    }
}

#[test]
fn the_check_names_a_trap_and_its_clearance_ends_it() {
    let desk = Desk::new();
    for world in [
        "fence-meets-wall-sheep-trapped.toml",
        "acute-corner-traps-sheep.toml",
        "one-dog-never-finishes.toml",
    ] {
        desk.fetch_case(world);
        let said = desk.warnings(&format!("world {world}"));
        assert!(said.contains("no dog fits behind"), "{world}: {said}");
        let set = format!("--set world.{}", said.split('`').nth(1).unwrap().replace(' ', ""));
        assert_eq!(desk.warnings(&format!("world {world} {set}")), "");
        assert_eq!(
            play(&desk, &format!("tree --world {world} {set} --trials 6"))[0].1,
            1.0,
            "{world}"
        );
    }
    desk.fetch_case("sheep-by-wall.jsonl");
    let said = desk.run("eval swarm --no-baselines --world fence-meets-wall-sheep-trapped.toml --layouts sheep-by-wall.jsonl");
    assert!(
        said.contains("sheep.clearance = ") && !said.contains("Raise the tick limit"),
        "{said}"
    );
    for preset in ["trials", "robotarium", "farm"] {
        assert_eq!(desk.warnings(&format!("world {preset}")), "");
    }
}

#[test]
fn a_late_dog_gets_round_its_sheep() {
    let desk = Desk::new();
    desk.fetch_case("one-dog-never-finishes.toml");
    let played = play(
        &desk,
        "tree swarm --world one-dog-never-finishes.toml --trials 6 --set world.sheep.clearance=0.76",
    );
    assert!(played.iter().all(|it| it.1 == 1.0), "{played:?}");
}

#[test]
fn a_sheep_by_a_wall_is_peeled_off_it() {
    let desk = Desk::new();
    desk.fetch_case("fence-meets-wall-sheep-trapped.toml");
    desk.write("in.jsonl", r#"{"name":"a/0","task":"basic","dogs":1,"sheep":[[25,29.6]]}"#);
    let games = "fetch tree --world fence-meets-wall-sheep-trapped.toml --layouts in.jsonl --set world.sheep.clearance=0.4";
    let played = play(&desk, games);
    assert!(played.iter().all(|it| it.0 < 130.0), "{played:?}");
}

#[test]
fn a_dog_may_start_closer_to_a_wall_than_a_sheep_can() {
    let desk = Desk::new();
    desk.fetch("examples/worlds/turtlebot3.toml", "room.toml");
    desk.write("in.jsonl", r#"{"name":"a/0","task":"basic","dogs":[[0.3,2]],"sheep":[[3,1]]}"#);
    assert_eq!(play(&desk, "swarm --world room.toml --layouts in.jsonl")[0].1, 1.0);
}
