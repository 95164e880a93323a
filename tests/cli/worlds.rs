//! Other worlds than the default one, in every command.

use serde_json::Value;

use crate::Desk;
use crate::runs::TRAIN;

/// The first dog's finish rate and mean ticks, with half their interval, in the first configuration.
fn ticks(desk: &Desk, words: &str) -> (f64, f64, f64) {
    let cell = &desk.json(&format!("eval --no-baselines --json {words}"))["configurations"][0]["methods"]
        [0];
    let (rate, mean) =
        (cell["finish_rate"].as_f64().unwrap(), cell["ticks"]["value"].as_f64().unwrap());
    (rate, mean, cell["ticks"]["interval"][1].as_f64().map_or(0.0, |high| high - mean))
}

#[test]
fn a_printed_world_is_the_same_world_and_can_be_drawn() {
    let desk = Desk::new();
    let listed = desk.run("world");
    for name in
        listed.lines().take_while(|line| !line.is_empty()).map(|it| it.split(' ').next().unwrap())
    {
        desk.write(
            "copy.toml",
            format!("\u{feff}{}", desk.run(&format!("world {name}")).replace('\n', "\r\n")),
        );
        assert_eq!(desk.run("world copy.toml --out copy.svg"), desk.run(&format!("world {name}")));
        assert!(desk.text("copy.svg").contains("<circle"));
    }
    desk.refuses("world nowhere", "use one of trials, flock");
    desk.refuses("eval fetch --set dogs.speed=3", "--set world.dogs.speed=3");
    desk.refuses("eval fetch --world lama --suite course", "use one of quick, paper");
}

#[test]
fn the_champion_is_as_fast_in_a_world_a_thirty_second_the_size() {
    let desk = Desk::new();
    desk.fetch("examples/worlds/table-top.toml", "small.toml");
    let options = "champion --dogs 3 --sheep 30 --black 12 --trials 6";
    let (large, small) =
        (ticks(&desk, options), ticks(&desk, &format!("{options} --world small.toml")));
    assert!(
        small.0 == 1.0 && (small.1 / large.1 - 1.0).abs() < 0.05,
        "{small:?} against {large:?}"
    );
}

/// The figures are those of an independent implementation.
#[test]
fn the_papers_controllers_do_as_published() {
    let desk = Desk::new();
    let strombom = "strombom2014 --world strombom --dogs 1 --sheep 100 --trials 20";
    let (rate, mean, half) = ticks(&desk, strombom);
    assert!(rate == 1.0 && (mean - 444.0).abs() < 2.0 * half, "{mean} ± {half}");
    assert!(ticks(&desk, &format!("{strombom} --set world.sheep.neighbours=30")).0 <= 0.4);
    let (rate, mean, half) = ticks(&desk, "lama2024 --world lama --dogs 5 --sheep 20 --trials 100");
    assert!(rate == 1.0 && (mean - 3438.0).abs() < 2.0 * half, "{mean} ± {half}");
}

#[test]
fn baselines_and_the_first_champion_find_their_way_round_fences_and_obstacles() {
    let desk = Desk::new();
    for world in ["corner-pen", "two-fences", "pond"] {
        desk.fetch(&format!("examples/worlds/{world}.toml"), world);
        for sizes in ["--dogs 1 --sheep 6", "--dogs 3 --sheep 20 --black 6"] {
            let all = desk.json(&format!(
                "eval fetch snowball tree swarm champion --world {world} {sizes} --trials 3 --json"
            ));
            for cell in all["configurations"][0]["methods"].as_array().unwrap() {
                assert!(
                    cell["finish_rate"] == 1.0 && cell["illegal_moves"] == 0,
                    "{world}: {cell}"
                );
            }
            assert_eq!(all["overall"][0]["ratio_to_2013"], Value::Null);
        }
    }
}

#[test]
fn a_dog_plays_where_it_trained_and_resumes_there_bit_for_bit() {
    let desk = Desk::new();
    desk.write(
        "mine.toml",
        "base = 'lama'\nmax_ticks = 200\ndogs.speed = { between = [0.2, 0.4] }",
    );
    let train = format!(
        "{TRAIN} --world mine.toml --set world.sheep.variance=0.03 --set env.unit=2 --set ppo.hold=1"
    );
    desk.run(&format!("{train} --steps 6000 --out whole --threads 1"));
    desk.run(&format!("{train} --steps 3000 --out parts"));
    desk.refuses(
        "train --resume --out parts --set world.dogs.fear=2",
        "cannot change `world.dogs.fear`",
    );
    std::fs::remove_file(desk.path("mine.toml")).unwrap();
    desk.run("train --resume --out parts --steps 6000 --no-comparison");
    assert!(desk.bytes("whole/latest.safetensors") == desk.bytes("parts/latest.safetensors"));

    let played = desk.json("eval whole --trials 1 --json");
    assert!(
        played["world"].as_str().unwrap().starts_with("mine-")
            && played["methods"][1]["name"] == "lama2024"
    );
    assert_eq!(
        desk.json("eval whole --world trials --no-baselines --trials 1 --max-ticks 9 --json")["world"],
        "trials"
    );
    assert!(
        ["format        2", "observation   v5"]
            .iter()
            .all(|it| desk.run("info whole").contains(it))
    );
    desk.refuses("eval whole champion", "say where they play with --world");
    desk.refuses("export whole --format java --out rex", "only the world `trials`");
}

#[test]
fn results_of_different_worlds_never_merge() {
    let (desk, eval) = (Desk::new(), "eval --no-baselines --dogs 1 --sheep 3 --trials 2");
    desk.run(&format!("{eval} fetch --world flock --csv flock.csv"));
    desk.run(&format!("{eval} tree --world flock --merge flock.csv"));
    desk.refuses(&format!("{eval} tree --merge flock.csv"), "from the world flock");
    desk.refuses(
        &format!("{eval} tree --world flock --set world.dogs.speed=3 --merge flock.csv"),
        "from the world flock",
    );
    desk.fetch_released("results.csv");
    desk.refuses(
        "eval fetch --world flock --dogs 1 --sheep 10 --trials 2 --merge results.csv",
        "from the world trials",
    );

    let league = "tournament round-robin fetch tree --max-ticks 50";
    assert!(desk.run(&format!("{league} --world flock")).contains("in the world flock"));
    desk.refuses(league, "use the same options");
}

#[test]
fn layouts_may_place_the_dogs_and_scripts_play_in_any_world() {
    let desk = Desk::new();
    desk.write("in.jsonl", r#"{"name":"a","task":"basic","dogs":[[52.5,50]],"sheep":[[51.5,50]]}"#);
    assert_eq!(ticks(&desk, "fetch --layouts in.jsonl").1, 2.0);
    desk.write(
        "in.jsonl",
        r#"{"name":"a","task":"basic","dogs":[[-21,0]],"sheep":[[-20,0]],"moves":[[[-21,0]]]}"#,
    );
    let end = desk.json("simulate in.jsonl --world lama --set world.sheep.variance=0");
    assert!(
        (end["final_sheep"][0][0].as_f64().unwrap() - (-20.0 + 0.09 * 1.5)).abs() < 1e-12,
        "{end}"
    );
}

#[test]
fn a_sweep_ranks_against_its_worlds_baseline() {
    let sweep = "sweep --config tiny.toml --steps 500 --world strombom --set world.max_ticks=50 --trials 1 --seeds 1";
    assert!(
        Desk::new()
            .run(&format!("{sweep} --grid world.dogs.speed=1,2"))
            .contains("vs strombom2014")
    );
}

#[test]
fn a_ram_of_ones_own_stands_its_ground_and_is_still_brought_in() {
    let desk = Desk::new();
    desk.fetch("examples/worlds/rams.toml", "rams.toml");
    let options = "snowball --world rams.toml --dogs 1 --sheep 1 --trials 10";
    let only =
        |other: &str| ticks(&desk, &format!("{options} --set world.temperaments.{other}.share=0"));
    let (rams, ewes) = (only("ewe"), only("ram"));
    assert!(rams.0 == 1.0 && rams.1 > 1.2 * ewes.1, "{rams:?} against {ewes:?}");
}
