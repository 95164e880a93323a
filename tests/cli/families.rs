//! Families of worlds, and the dog that trained on one.

use std::path::Path;

use sheepdog_env::Family;

use crate::Desk;

const SMALL: &str = r#"
[[choice]]
option = [{ numbers = { dogs = "= 1..2.4", side = "= 12..20" } }]
[[choice]]
[[choice.option]]
numbers.sheep = "= 1 + dogs"
world = { max_ticks = 30, field = { size = ["= side", "= side"], fences = [] }, goal.region.circle = [4, 4, 3], sheep.start.circle = [9, 9, 2], dogs.start.line = [0, 0, 9, 0] }
[[choice]]
option = [{ name = "still" }, { name = "wandering", world = { sheep.model = "brownian", study.baseline = "patrol" } }]
[[choice]]
option = [{ name = "noisy", after = ["still"], world.dogs.noise = "= 0.1..0.2" }]
"#;

/// Also on another number of threads.
pub fn resumes_bit_for_bit(desk: &Desk, options: &str) {
    let train = format!(
        "train {options} --no-comparison --set env.rows=4 --set ppo={{shards=2,rollout_ticks=250,minibatch=500,hold=1}} \
         --set network={{sheep=[8],context=8,head=[8],critic=[8]}} --set run.evaluation_trials=2 --steps 4e4"
    );
    desk.run(&format!("{train} --out whole --threads 2"));
    let mut half = desk.command(&format!("{train} --out parts --threads 1 --seconds 0.15"));
    assert!(half.output().unwrap().status.success());
    assert!(
        !desk
            .warnings("train --resume --out parts --no-comparison --set seconds=0")
            .contains("from step 4")
    );
    let weights = |run: &str| {
        sheepdog_agents::LearnedDog::load(desk.path(&format!("{run}/latest.safetensors")))
            .unwrap()
            .weights()
            .to_vec()
    };
    assert!(weights("whole") == weights("parts"));
}

#[test]
fn a_seed_draws_worlds_that_keep_to_the_options() {
    let family = Family::parse("small", SMALL).unwrap();
    let worlds = Vec::from_iter((0..40).map(|number| family.member(1, number).unwrap()));
    assert!(worlds[3] == family.member(1, 3).unwrap() && worlds[3] != family.member(2, 3).unwrap());
    for world in &worlds {
        let (sizes, noise) = (world.study().watch, world.typical().bodies[0].noise);
        assert!(
            sizes.sheep() == sizes.dogs() + 1
                && (12.0..=20.0).contains(&world.typical().rules.size().unwrap().x)
        );
        assert!(if world.name() == "wandering" {
            noise == 0.0 && world.study().baseline == "patrol"
        } else {
            world.name() == "still noisy"
                && world.study().baseline == "swarm"
                && (0.1..=0.2).contains(&noise)
        });
    }
    assert!((10..30).contains(&worlds.iter().filter(|it| it.name() == "wandering").count()));
    Family::named(Family::BROAD, Path::new("")).unwrap().check().unwrap();
}

#[test]
fn a_run_on_a_family_needs_its_file_no_more_and_resumes_bit_for_bit() {
    let desk = Desk::new();
    desk.write("small.toml", SMALL);
    resumes_bit_for_bit(&desk, "--family small.toml");
    let played =
        desk.json("eval whole swarm --family small.toml --worlds 3 --json --report report.html");
    assert_eq!(
        (played["configurations"].as_array().unwrap().len(), &played["world"]),
        (3, &"small".into())
    );
    assert!(desk.run("world small.toml --member 2").contains("max_ticks = 30"));
    std::fs::remove_file(desk.path("small.toml")).unwrap();
    desk.run("train --resume --out whole --steps 4.2e4 --no-comparison");
}

#[test]
fn a_mistake_in_a_family_is_named_however_seldom_it_is_drawn() {
    let desk = Desk::new();
    for (from, to, cause) in [
        (
            "name = \"still\" }",
            "name = \"still\" }, { weight = 0.01, world.dogs.sped = 1 }",
            "sped",
        ),
        ("1 + dogs", "1 + dog", "\"dog\" is neither"),
        ("[\"still\"]", "[\"stil\"]", "no earlier option"),
        ("numbers.sheep", "numbers.flock", "numbers.sheep"),
        ("after =", "afer =", "line 11"),
    ] {
        desk.write("bad.toml", SMALL.replace(from, to));
        desk.refuses("eval swarm --family bad.toml", cause);
    }
    desk.refuses("eval --family nowhere", "use broad");
    desk.refuses("train --family broad --set world.dogs.speed=3", "draws its own worlds");
}

#[test]
fn collie_is_the_dog_of_any_world_without_a_champion() {
    let desk = Desk::new();
    desk.write("lab.toml", "base = 'robotarium'\ndogs.delay = 2");
    for (world, dog) in [("lab.toml", "collie"), ("robotarium", "champion-robotarium")] {
        let played = desk.json(&format!("eval --world {world} --no-baselines --trials 2 --json"));
        assert_eq!(
            (&played["overall"][0]["name"], &played["overall"][0]["finish_rate"]),
            (&dog.into(), &1.0.into())
        );
    }
    desk.run("export --world lab.toml --format python --out dog.py");
    assert_eq!(desk.json("eval collie champion-kubo --trials 1 --json")["world"], "kubo");
    assert!(
        std::fs::metadata(concat!(env!("CARGO_MANIFEST_DIR"), "/checkpoints/collie.safetensors"))
            .unwrap()
            .len()
            < 1 << 20
    );
}

#[test]
fn a_tune_that_does_harm_hands_back_the_dog_that_it_was_given() {
    let desk = Desk::new();
    desk.run("train --init collie --world containment --steps 3e4 --set ppo.learning_rate=0.1 --out tuned --no-comparison");
    let weights = |dog: &str| sheepdog::dogs::learned(dog).unwrap().weights().to_vec();
    let [best, latest] = ["best", "latest"]
        .map(|it| weights(desk.path(&format!("tuned/{it}.safetensors")).to_str().unwrap()));
    assert!(best == weights("collie") && latest != best);
}

#[test]
fn eval_says_how_many_dogs_are_needed() {
    let desk = Desk::new();
    let eval = "eval fetch --no-baselines --dogs 1,8,9 --sheep 8 --trials 30";
    let found = &desk.json(&format!("{eval} --max-ticks 200 --json"))["fewest_dogs"][0];
    assert_eq!(found["dogs"], 8);
    assert!((found["confidence"].as_f64().unwrap() - (1.0 - 0.9_f64.powi(30))).abs() < 1e-9);
    assert!(
        desk.run(&format!("{eval} --max-ticks 5")).contains("none of these teams finishes 90%")
    );
}
