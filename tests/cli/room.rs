//! Walkers, keep-out areas, later goals, bold sheep and bad sightings.

use sheepdog_agents::{Play, Player, baseline};
use sheepdog_env::*;

use crate::Desk;

const OPEN: &str = "field = { size = [60, 40], fences = [] }\ngoal.region = { circle = [8, 20, 6] }
    sheep.start = { rectangle = [42, 14, 55, 26] }\ndogs.start = { line = [59, 0, 59, 40] }\n";

fn world(changes: &[&str]) -> World {
    changes.iter().fold(World::parse("room", OPEN).unwrap(), |world, it| world.with(it).unwrap())
}

fn scattered(world: &World, sizes: &str, seed: u64) -> Field {
    Field::scattered(world, sizes.parse().unwrap(), &mut generator(seed, Purpose::Statistics, &[]))
}

fn players() -> [Player; 3] {
    let learned =
        |name| sheepdog::dogs::learned(name).unwrap().player(name, Play::default()).unwrap();
    [learned("collie"), learned("champion"), baseline("swarm").unwrap()]
}

fn finish(player: &Player, mut field: Field, mut watch: impl FnMut(&Field)) {
    let mut team = player.team(0);
    while !field.is_solved() {
        assert!(team.play(&mut field).unwrap() == 0 && field.tick() < 5_000, "{}", player.name());
        watch(&field);
    }
}

#[test]
fn a_sheep_is_led_round_a_keep_out_area_and_out_of_it() {
    let areas = [
        "{ rectangle = [25, 10, 35, 30] }",
        "{ circle = [30, 20, 9] }",
        "{ polygon = [[25, 10], [36, 12], [33, 30], [24, 27]] }",
    ];
    for (area, player) in areas.into_iter().flat_map(|area| players().map(|it| (area, it))) {
        let world = world(&[&format!("field.keep_out=[{area}]"), "sheep.run_speed=0.3"]);
        let is_in =
            |field: &Field| world.typical().rules.field.keep_out[0].contains(field.sheep()[0]);
        finish(&player, scattered(&world, "basic-d1-s1", 0), |field| {
            assert!(!is_in(field), "{}", player.name())
        });
        let inside =
            Field::with_sheep(&world, Task::Basic, 1, vec![Point::new(30.0, 22.0)], 0).unwrap();
        inside.check_ways().unwrap();
        finish(&player, inside, |_| {});
    }
}

#[test]
fn goals_are_held_in_turn_and_a_saved_game_carries_on() {
    let changes = [
        "goal.then=[{ circle = [50, 10, 6] }, { rectangle = [20, 28, 35, 40] }]",
        "goal.hold=5",
        "sheep.boldness=0.3",
        "field.walkers.count=2",
    ];
    for (sight, player) in ["dogs.sight=inf", "dogs.sight=15"]
        .into_iter()
        .flat_map(|it| players().map(|player| (it, player)))
    {
        let (world, mut stages) = (world(&[&changes[..], &[sight]].concat()), vec![0]);
        finish(&player, scattered(&world, "basic-d2-s4", 1), |field| {
            if field.stage() == stages.len() {
                let goal =
                    &[&world.typical().rules.goal.region, &world.typical().rules.goal.then[0]]
                        [field.stage() - 1];
                assert!(field.sheep().iter().all(|&at| goal.contains(at)));
                let saved: Field =
                    serde_json::from_str(&serde_json::to_string(field).unwrap()).unwrap();
                assert!(
                    saved == *field && saved.geometry().goal.centre == field.geometry().goal.centre
                );
                stages.push(field.stage());
            }
        });
        assert_eq!(stages, [0, 1, 2]);
    }
}

#[test]
fn no_dog_touches_a_walker_and_one_that_ignores_them_is_counted() {
    let world = world(&[
        "field.walkers={ count = 12, speed = 0.3, radius = 2 }",
        "dogs.radius=0.3",
        "dogs.speed=1.2",
    ]);
    for player in players() {
        let start = scattered(&world, "basic-d2-s5", 2);
        let mut has_walked = false;
        finish(&player, start.clone(), |field| {
            has_walked |= !field.walkers().eq(start.walkers());
            assert!(field.walkers().all(|(at, radius)| {
                field.dogs().iter().all(|dog| dog.distance(at) >= radius + 0.3)
            }));
        });
        assert!(has_walked);
    }
    let rude = Player::from_function("rude", |field, dog| {
        let (at, walker) = (field.dogs()[dog], field.walkers().next().unwrap().0);
        Ok((at + (walker - at).cut(1.0)).into())
    });
    let mut evaluation = sheepdog_eval::Evaluation::for_world(&world);
    evaluation.max_ticks = 200;
    let outcome = evaluation
        .play(&rude, &sheepdog_eval::Trial::new("a", scattered(&world, "basic-d1-s1", 2)))
        .unwrap();
    assert!(outcome.conduct.unwrap().touches > Some(0));
}

#[test]
fn bold_sheep_flee_less_and_habit_leaves_a_quarter() {
    let steps = |change: &str, seed| {
        let mut field = Field::new(
            &world(&[change, "sheep.run_speed=0.1"]),
            Task::Basic,
            vec![Point::new(51.0, 20.0)],
            vec![Point::new(50.0, 20.0)],
            seed,
        )
        .unwrap();
        [(); 60].map(|()| {
            field.step(&[field.sheep()[0] + Point::new(1.0, 0.0)]).unwrap();
            field.sheep()[0].distance(field.earlier_sheep()[0]) / 0.1
        })
    };
    let bold = (0..40).map(|seed| steps("sheep.boldness=0.5", seed)[5]);
    assert!(
        bold.clone().all(|it| (0.5..=1.0).contains(&it))
            && bold.clone().any(|it| it < 0.6)
            && bold.clone().any(|it| it > 0.9)
    );
    let tame = steps("sheep.habituation=0.05", 0);
    assert!(
        [(0, 1.0), (2, 0.9025), (59, 0.25)]
            .iter()
            .all(|&(tick, part)| (tame[tick] - part).abs() < 1e-9),
        "{tame:?}"
    );
}

#[test]
fn sightings_are_missed_false_hidden_and_shuffled_as_often_as_the_keys_say() {
    let frames = |changes: &[&str]| {
        let (world, sheep) = (
            world(changes),
            Vec::from_iter((0..4).map(|it| Point::new(40.0, 5.0 + 10.0 * f64::from(it)))),
        );
        Vec::from_iter((0..500).map(|seed| {
            Sighting::of(
                &Field::new(&world, Task::Basic, vec![Point::new(20.0, 5.0)], sheep.clone(), seed)
                    .unwrap(),
                0,
            )
            .sheep
        }))
    };
    let count = |changes: &[&str]| frames(changes).iter().flatten().flatten().count();
    assert!((1_520..1_680).contains(&count(&["dogs.misses=0.2"])));
    assert!((2_120..2_180).contains(&count(&["dogs.anonymous=true", "dogs.ghosts=0.3"])));
    assert!(
        frames(&["dogs.occluded=true", "field.obstacles=[{ circle = [30, 5, 2] }]"])
            .iter()
            .all(|it| it[0].is_none() && it[3].is_some())
    );
    let firsts =
        frames(&["dogs.anonymous=true"]).iter().filter(|it| it[0].unwrap().y == 5.0).count();
    assert!((90..160).contains(&firsts));
}

#[test]
fn every_dog_herds_with_bad_sightings_and_such_a_run_resumes_bit_for_bit() {
    let changes = [
        "dogs={ anonymous = true, occluded = true, misses = 0.1, ghosts = 0.05, sight = 20 }",
        "field.obstacles=[{ circle = [30, 20, 4] }]",
    ];
    for (sizes, player) in ["basic-d2-s5", "advanced-d2-s4-b2"]
        .into_iter()
        .flat_map(|it| players().map(|player| (it, player)))
    {
        finish(&player, scattered(&world(&changes), sizes, 3), |_| {});
    }
    let desk = Desk::new();
    let more =
        ["field.walkers.count=1", "sheep.habituation=0.01", "goal.then=[{ circle = [20, 8, 5] }]"];
    desk.write("w.toml", world(&[&changes[..], &more].concat()).to_toml());
    crate::families::resumes_bit_for_bit(&desk, "--world w.toml --dogs 2 --sheep 4");
}

#[test]
fn mistakes_in_the_new_keys_are_named_and_results_keep_the_new_columns() {
    let desk = Desk::new();
    for (change, cause) in [
        ("goal.then=[{circle=[500,0,1]}]", "goal.then.0"),
        ("field.keep_out=[{circle=[70,50,0]}]", "field.keep_out.0"),
        ("field.keep_out=[{rectangle=[45,-5,60,105]}]", "no way to the goal"),
        ("field.walkers.count=1000", "from 0 to 100"),
        ("dogs.occluded=1", "dogs"),
    ] {
        desk.refuses(&format!("world trials --set world.{change}"), cause);
    }
    desk.refuses("world evacuation --set world.dogs.anonymous=true", "minds");
    desk.refuses("export --world containment --format ros2 --out dog", "dogs.turn");
    desk.refuses("export --world robotarium --format ros2 --out My-Dog", "lower-case");
    desk.refuses("export champion-robotarium --format c --out a.dog", "export collie");
    desk.write(
        "w.toml",
        world(&["field.keep_out=[{ circle = [30, 20, 2] }]", "field.walkers.count=1"]).to_toml(),
    );
    let eval = "eval fetch --no-baselines --world w.toml --dogs 1 --sheep 9 --trials 3 --json";
    let (played, merged) =
        (desk.json(&format!("{eval} --csv a.csv")), desk.json(&format!("{eval} --merge a.csv")));
    let cell = |it: &serde_json::Value| it["configurations"][0]["methods"][0].clone();
    assert!(
        cell(&played)["trespassers"].is_number()
            && cell(&played)["touches"] == 0.0
            && cell(&played) == cell(&merged)
    );
}

#[test]
fn a_map_may_have_areas_to_keep_out_of() {
    let desk = Desk::new();
    let square = |role: &str, [low, high]: [f64; 2]| {
        let ring = [[low, low], [high, low], [high, high], [low, high], [low, low]];
        serde_json::json!({ "type": "Feature", "properties": { "role": role }, "geometry": { "type": "Polygon", "coordinates": [ring] } })
    };
    let features = [
        square("field", [0.0, 4e-3]),
        square("goal", [2e-4, 8e-4]),
        square("keep_out", [2e-3, 2.5e-3]),
    ];
    desk.write(
        "map.geojson",
        serde_json::json!({ "type": "FeatureCollection", "features": features }).to_string(),
    );
    assert!(desk.run("import map.geojson --out map.toml").contains("must keep out of"));
    let field = World::named(desk.path("map.toml").to_str().unwrap())
        .unwrap()
        .typical()
        .rules
        .field
        .clone();
    assert_eq!((field.keep_out.len(), field.obstacles.len()), (1, 0));
}
