//! What the first release wrote still opens, whole.

use crate::Desk;

#[test]
fn its_dog_files_play_and_keep_their_weights() {
    let desk = Desk::new();
    for dog in ["spot-own", "spot-global", "move-own", "move-global", "champion"] {
        let file = format!("{dog}.safetensors");
        desk.fetch_released(&file);
        let played = desk
            .json(&format!("eval {file} --no-baselines --dogs 2 --sheep 3 --max-ticks 50 --json"));
        assert_eq!(played["configurations"][0]["methods"][0]["illegal_moves"], 0);
        desk.run(&format!("export {file} --format safetensors --out copy"));
        assert_eq!(desk.run("info copy"), desk.run(&format!("info {file}")));
        let load = |name: &str| sheepdog_agents::LearnedDog::load(desk.path(name)).unwrap();
        assert!(load("copy") == load(&file));
    }
}

#[test]
fn its_run_goes_on_inside_its_curriculum_with_its_own_settings() {
    let desk = Desk::new();
    desk.fetch_released("stopped");
    let (log, config) = (desk.text("stopped/metrics.csv"), desk.text("stopped/config.toml"));
    let events = desk.bytes("stopped/events.out.tfevents.sheepdog");
    desk.run("train --out stopped --resume --set seconds=0 --no-comparison");
    let resumed = desk.text("stopped/metrics.csv");
    let migrated = log.replace("ratio_to_snowball", "ratio_to_baseline");
    assert!(migrated.lines().zip(resumed.lines()).all(|(old, new)| new.starts_with(old)));
    let stage = |row: Option<&str>| row.unwrap().split(',').nth(3).unwrap().to_owned();
    assert_eq!(
        [resumed.lines().nth(log.lines().count()), resumed.lines().last()].map(stage),
        ["0", "1"]
    );
    let now = desk.text("stopped/config.toml");
    assert!(
        config.lines().all(|line| line.starts_with("seconds") || now.lines().any(|it| it == line))
    );
    assert!(desk.bytes("stopped/events.out.tfevents.sheepdog") == events);
}

#[test]
fn its_sweep_is_finished_and_ranked() {
    let desk = Desk::new();
    desk.fetch_released("sweep");
    let ranking = desk.run("sweep --config tiny.toml --steps 2000 --dogs 1 --sheep 1 --trials 2 --seeds 2 --grid ppo.clip=0.1,0.2 --out sweep");
    assert!(ranking.contains("ppo.clip=0.1") && ranking.contains("ppo.clip=0.2"), "{ranking}");
}

#[test]
fn its_tournament_is_played_to_the_end() {
    let desk = Desk::new();
    desk.fetch_released("cup-results.sexp");
    desk.fetch("examples/cup.sexp", "cup.sexp");
    let said = desk.warnings(
        "tournament cup.sexp champion sweep swarm fetch tree snowball planner strombom --seed 4",
    );
    assert!(said.starts_with("8 of 16 games have results") && said.contains("16/16"), "{said}");
}

#[test]
fn its_results_merge_and_todays_baselines_are_no_weaker() {
    let desk = Desk::new();
    desk.fetch_released("results.csv");
    desk.write("old.csv", desk.text("results.csv").replace(",tree,", ",old,"));
    let overall =
        &desk.json("eval old tree --no-baselines --trials 2 --merge old.csv --json")["overall"];
    assert_eq!(overall[0]["finish_rate"], 1.0);
    // Another maths library plays other games.
    assert!(overall[0]["ratio_to_rival"]["value"].as_f64().unwrap() > 0.95, "{overall}");
}
