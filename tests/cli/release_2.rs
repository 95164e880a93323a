//! What the second release wrote still opens, whole.

use sheepdog_agents::LearnedDog;

use crate::Desk;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.fetch_tree("tests/data/release-2", "");
    desk
}

impl Desk {
    /// Checks that a stopped run keeps its log, its settings and its world.
    pub fn resumes_as_it_was(&self, run: &str) {
        let [log, config] =
            ["metrics.csv", "config.toml"].map(|file| self.text(&format!("{run}/{file}")));
        let world = LearnedDog::load(self.path(run)).unwrap().world().unwrap();
        self.run(&format!(
            "train --out {run} --resume --steps 3000 --set seconds=0 --no-comparison"
        ));
        let [resumed, now] =
            ["metrics.csv", "config.toml"].map(|file| self.text(&format!("{run}/{file}")));
        let figures = |row: &str| row.split(',').take(17).collect::<Vec<_>>().join(",");
        assert!(log.lines().zip(resumed.lines()).all(|(old, new)| figures(old) == figures(new)));
        assert!(resumed.lines().count() > log.lines().count());
        let is_kept = |line: &str| {
            line.starts_with("seconds")
                || line.starts_with("steps")
                || now.lines().any(|it| it == line)
        };
        assert!(config.lines().all(is_kept), "{now}");
        assert!(LearnedDog::load(self.path(run)).unwrap().world().unwrap() == world);
    }
}

#[test]
fn its_dog_files_play_in_their_own_worlds_and_keep_their_weights() {
    let desk = desk();
    for (dog, world) in
        [("v2", "strombom"), ("v3", "farm"), ("v4", "evacuation"), ("scaled-move", "lama")]
    {
        let file = format!("{dog}.safetensors");
        let played = desk.json(&format!(
            "eval {file} --no-baselines --dogs 2 --sheep 3 --trials 2 --max-ticks 50 --json"
        ));
        assert_eq!(played["world"], world);
        assert_eq!(played["configurations"][0]["methods"][0]["illegal_moves"], 0);
        desk.run(&format!("export {file} --format safetensors --out copy"));
        let load = |name: &str| LearnedDog::load(desk.path(name)).unwrap();
        assert!(load("copy") == load(&file));
    }
}

#[test]
fn its_stopped_runs_go_on_with_their_own_settings() {
    let desk = desk();
    for run in ["stopped-farm", "stopped-evacuation", "stopped-ranges"] {
        desk.resumes_as_it_was(run);
    }
}

#[test]
fn its_sweep_over_a_key_of_the_world_is_finished_and_ranked() {
    let ranking = desk().run(
        "sweep --world flock --steps 480 --grid world.dogs.speed=2,3 --seeds 2 --dogs 1 --sheep 3 --trials 2 --out sweep",
    );
    assert!(ranking.contains("speed=2") && ranking.contains("speed=3"), "{ranking}");
}

#[test]
fn its_results_merge_in_every_world() {
    let desk = desk();
    let presets = ["trials", "flock", "strombom", "lama", "farm", "evacuation"];
    for world in presets.into_iter().chain(["ranges.toml", "calm.toml", "short.toml"]) {
        let file = format!("results/{}.csv", world.trim_end_matches(".toml"));
        let merged = desk.json(&format!("eval old --no-baselines --world {world} --dogs 2 --sheep 5 --trials 2 --merge {file} --json"));
        assert_eq!(merged["configurations"][0]["layouts"], 2, "{world}");
    }
    desk.run(
        "eval old --no-baselines --world lama --layouts layouts.jsonl --merge results/layouts.csv",
    );
    desk.refuses(
        "eval old --world lama --dogs 2 --sheep 5 --trials 2 --merge results/calm.csv",
        "from the world calm-",
    );
}

#[test]
fn its_tournaments_in_worlds_are_read_back() {
    let desk = desk();
    for world in ["calm", "short"] {
        let said = desk.warnings(&format!("tournament round-robin swarm tree --world {world}.toml --max-ticks 300 --out results/{world}.sexp"));
        assert!(said.starts_with("1 of 1 games have results"), "{said}");
    }
}
