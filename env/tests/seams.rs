//! The crate's layers, and a sheep model from outside it.

use std::path::Path;

use sheepdog_env::*;

/// Each may use only those after it.
const LAYERS: [&str; 14] = [
    "gym",
    "family",
    "observation",
    "reward",
    "recipe",
    "survey",
    "perception",
    "game",
    "world",
    "minds",
    "sheep",
    "geometry",
    "io",
    "seed",
];

fn check_imports(path: &Path, below: &[&str]) {
    for entry in std::fs::read_dir(path).into_iter().flatten() {
        check_imports(&entry.unwrap().path(), below);
    }
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    for used in code.flat_map(|line| line.split("crate::").skip(1)) {
        assert!(below.iter().any(|layer| used.starts_with(layer)), "{}: {used}", path.display());
    }
}

#[test]
fn each_layer_uses_only_those_below_it() {
    for (at, layer) in LAYERS.iter().enumerate() {
        check_imports(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer),
            &LAYERS[at..],
        );
    }
}

fn sources(path: &Path, all: &mut Vec<(String, String)>) {
    for entry in std::fs::read_dir(path).into_iter().flatten() {
        sources(&entry.unwrap().path(), all);
    }
    if path.extension().is_some_and(|it| it == "rs") {
        let name = path.to_str().unwrap().replace('\\', "/");
        all.push((name, std::fs::read_to_string(path).unwrap()));
    }
}

#[test]
fn released_dogs_are_reached_only_through_a_few_doors() {
    let doors = [
        "env/src/lib.rs",
        "env/src/gym/dogs.rs",
        "env/src/observation/mod.rs",
        "env/src/survey/scene.rs",
        "env/src/world/instance.rs",
        "agents/src/learned.rs",
        "agents/src/export/mod.rs",
    ];
    let (root, mut all) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), Vec::new());
    for folder in
        ["runtime/src", "env/src", "agents/src", "eval/src", "train/src", "src", "python/src"]
    {
        sources(&root.join(folder), &mut all);
    }
    for (name, text) in all.iter().filter(|it| !it.0.contains("/released/")) {
        assert_eq!(
            text.contains("released::"),
            doors.iter().any(|it| name.ends_with(it)),
            "{name}"
        );
        assert!(!text.contains("is_physical"), "{name}");
    }
}

#[test]
fn the_runtime_cannot_see_the_simulator() {
    let manifest: toml::Table = include_str!("../../runtime/Cargo.toml").parse().unwrap();
    for name in manifest["dependencies"].as_table().unwrap().keys() {
        assert!(
            !["sheepdog", "burn", "rayon", "toml"].iter().any(|it| name.starts_with(it)),
            "{name}"
        );
    }
}

/// Each sheep counts the ticks, and steps by that.
#[derive(Debug, serde::Deserialize)]
struct Counting {
    stride: f64,
}

impl SheepModel for Counting {
    fn keys() -> &'static str {
        "stride = { default = 0.01, most = 1, means = 'What each tick adds to its step.' }"
    }

    fn drifts(&self, herd: Herd<'_>, drifts: &mut [Point]) {
        drifts
            .iter_mut()
            .zip(herd.states)
            .for_each(|(drift, count)| *drift = Point::new(0.0, count * self.stride));
    }

    fn first_state(&self) -> Vec<f64> {
        vec![1.0]
    }

    fn update(&self, _: Herd<'_>, states: &mut [f64]) {
        states.iter_mut().for_each(|count| *count += 1.0);
    }

    fn unit(&self) -> f64 {
        1.0
    }

    fn speed(&self) -> f64 {
        1.0
    }
}

#[test]
fn a_model_of_ones_own_has_keys_and_a_state_that_is_saved_and_believed() {
    register_sheep::<Counting>("counting").unwrap();
    assert!(register_sheep::<Counting>("brownian").is_err());
    let world = World::parse("w", "sheep = { model = 'counting', stride = 0.5 }\ndogs.sight = 200")
        .unwrap();
    assert!(world.with("sheep.stride=2").unwrap_err().to_string().contains("from 0 to 1"));
    assert!(world.to_string().contains("# What each tick adds to its step.\nstride = 0.5"));
    let mut field =
        Field::with_sheep(&world, Task::Basic, 1, vec![Point::new(70.0, 10.0); 2], 0).unwrap();
    let mut beliefs = Beliefs::default();
    for y in [10.5, 11.5, 13.0, 15.0] {
        beliefs.update(&field);
        assert_eq!([field.next_sheep()[1].y, beliefs.own(0).unwrap().next_sheep()[1].y], [y; 2]);
        field = serde_json::from_str(&serde_json::to_string(&field).unwrap()).unwrap();
        field.step(&[field.dogs()[0]]).unwrap();
    }
}
