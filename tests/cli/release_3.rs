//! What the third release wrote still opens, whole.

use sheepdog_agents::LearnedDog;
use sheepdog_env::World;

use crate::Desk;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.fetch_tree("tests/data/release-3", "");
    desk
}

#[test]
fn its_dog_files_play_in_their_own_worlds_and_can_be_exported() {
    let desk = desk();
    for (dog, world) in [("spot", "robotarium"), ("velocity", "containment")] {
        let file = format!("{dog}.safetensors");
        let played = desk.json(&format!(
            "eval {file} --no-baselines --dogs 2 --sheep 3 --trials 2 --max-ticks 50 --json"
        ));
        assert_eq!(played["world"], world);
        assert_eq!(played["configurations"][0]["methods"][0]["illegal_moves"], 0);
        desk.run(&format!("export {file} --format python --out {dog}.py"));
        desk.run(&format!("export {file} --format safetensors --out {dog}"));
        let load = |name: &str| LearnedDog::load(desk.path(name)).unwrap();
        assert!(load(dog) == load(&file));
    }
}

#[test]
fn its_stopped_runs_go_on_with_their_own_settings() {
    let desk = desk();
    for run in ["stopped-wheels", "stopped-forces", "stopped-polygon"] {
        desk.resumes_as_it_was(run);
    }
}

#[test]
fn its_results_merge_with_every_column() {
    let desk = desk();
    for world in ["wheels", "forces", "polygon", "imported", "fitted"] {
        let (file, games) = (format!("results/{world}.csv"), "--dogs 2 --sheep 5 --trials 2");
        let merged = desk.json(&format!(
            "eval --group old=a=swarm,b=tree --no-baselines --world {world}.toml {games} --merge {file} --csv {world}.csv --json"
        ));
        assert!(merged["configurations"][0]["methods"][0]["path"].as_f64().unwrap() > 0.0);
        let with_newer_columns =
            desk.text(&file).replace('\n', ",,\n").replacen(",,\n", ",trespassers,touches\n", 1);
        assert_eq!(desk.text(&format!("{world}.csv")), with_newer_columns);
    }
}

#[test]
fn its_imported_and_fitted_worlds_are_the_same_worlds() {
    let desk = desk();
    for name in ["imported", "fitted"] {
        let world = World::named(desk.path(&format!("{name}.toml")).to_str().unwrap()).unwrap();
        assert!(desk.text(&format!("results/{name}.csv")).contains(&world.label()));
    }
}

#[test]
fn its_tracks_are_replayed_and_give_its_fit() {
    let desk = desk();
    desk.run("watch --tracks tracks.csv --trial 3 --out tracks.html");
    desk.run("fit tracks.csv --world fit-start.toml --out again.toml");
    let [released, now] = ["fitted.toml", "again.toml"]
        .map(|file| World::named(desk.path(file).to_str().unwrap()).unwrap().sheep_ranges());
    assert_eq!(released.len(), 4);
    for ((key, [least, most]), (_, [low, high])) in released.into_iter().zip(now) {
        assert!(low <= most && least <= high, "{key}: {low} to {high}, not {least} to {most}");
    }
}
