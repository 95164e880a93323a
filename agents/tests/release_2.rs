//! Games of each preset as the second release played them: what each dog saw in `v2` to `v4`, and what a
//! network made of it.
//!
//! The recorded moves are played, so the simulator must repeat its bits. All else has a tolerance.

use serde::Deserialize;
use sheepdog_agents::LearnedDog;
use sheepdog_env::*;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/release-2");
const OBSERVATIONS: [&str; 3] = ["v2", "v3", "v4"];

#[derive(Deserialize)]
struct Game {
    world: String,
    configuration: String,
    sees_all: bool,
    sheep: Vec<Point>,
    /// By tick and dog.
    moves: Vec<Vec<Point>>,
    looks: Vec<Look>,
    final_sheep: Vec<Point>,
    solved: bool,
}

#[derive(Deserialize)]
struct Look {
    tick: u32,
    dog: usize,
    observation: String,
    /// Null for the place to search.
    candidates: Vec<Option<usize>>,
    /// A weighted sum of the row, which stands in for it in most looks.
    digest: f32,
    action: [u8; 3],
    to: Point,
    /// Both without their empty slots.
    row: Option<Vec<f32>>,
    logits: Option<Vec<f32>>,
}

#[track_caller]
fn assert_close(now: &[f32], released: &[f32], tolerance: f32, what: &str) {
    assert_eq!(now.len(), released.len(), "{what}");
    for (at, (now, released)) in now.iter().zip(released).enumerate() {
        assert!((now - released).abs() <= tolerance, "{what}, number {at}: {now}, not {released}");
    }
}

fn check(look: &Look, seen: &Field, viewpoint: &mut Viewpoint) {
    let what = format!(
        "{}, tick {}, dog {}, {}",
        seen.world().name(),
        look.tick,
        look.dog,
        look.observation
    );
    let observation = built_in_observation(&look.observation).unwrap();
    let shape = RowShape::new(&*observation, false);
    let (mut scene, mut row) = (Scene::default(), vec![0.0; shape.width()]);
    scene.survey(seen);
    viewpoint.observe(seen, &scene, &*observation, &mut row);
    let offered = (0..shape.split(&row)[1].len() / shape.slot).map(|slot| {
        let mut copy = viewpoint.clone();
        copy.act(seen, Action::spot([slot as u8, 0, 0])).unwrap();
        copy.picked()
    });
    assert_eq!(offered.collect::<Vec<_>>(), look.candidates, "{what}");
    let digest: f64 =
        row.iter().enumerate().map(|(at, &it)| f64::from(it) * (1 + at % 7) as f64).sum();
    assert_close(&[digest as f32], &[look.digest], 1e-3, &what);
    if let Some((released, logits)) = look.row.as_ref().zip(look.logits.as_ref()) {
        assert_close(&shape.split(&row).concat(), released, 1e-5, &what);
        let dog = LearnedDog::load(format!("{DATA}/{}.safetensors", look.observation)).unwrap();
        let mut now = dog.outputs([&row[..]].into_iter()).unwrap().remove(0).1;
        now.retain(|logit| logit.is_finite());
        assert_close(&now, logits, 1e-4, &what);
    }
    let [candidate, angle, distance] = look.action;
    let to = viewpoint.act(seen, Action::spot([candidate, angle, distance])).unwrap();
    assert!(to.distance(look.to) < 1e-6, "{what}");
}

#[test]
fn starts_ticks_observations_candidates_moves_and_logits_are_the_releases() {
    let games = std::fs::read_to_string(format!("{DATA}/games.jsonl")).unwrap();
    assert_eq!(games.lines().count(), 6);
    for line in games.lines() {
        let game: Game = serde_json::from_str(line).unwrap();
        let (world, random) =
            (World::named(&game.world).unwrap(), &mut generator(2, Purpose::Evaluation, &[]));
        let mut field = Field::scattered(&world, game.configuration.parse().unwrap(), random);
        assert_eq!(field.sheep(), game.sheep, "{}", game.world);
        let dogs = 0..field.dogs().len();
        let mut beliefs: Vec<_> = dogs.clone().map(|dog| Belief::new(&field, dog)).collect();
        let mut viewpoints = OBSERVATIONS.map(|_| Vec::from_iter(dogs.clone().map(Viewpoint::new)));
        let mut looks = game.looks.iter().peekable();
        for moves in &game.moves {
            for (dog, belief) in beliefs.iter_mut().enumerate() {
                belief.update(&Sighting::of(&field, dog)).unwrap();
            }
            while let Some(look) = looks.next_if(|look| look.tick == field.tick()) {
                let version = OBSERVATIONS.iter().position(|it| *it == look.observation).unwrap();
                let viewpoint = &mut viewpoints[version][look.dog];
                check(
                    look,
                    if game.sees_all { &field } else { beliefs[look.dog].field() },
                    viewpoint,
                );
                viewpoint
                    .request()
                    .into_iter()
                    .for_each(|(sheep, to)| field.ask(look.dog, sheep, to).unwrap());
            }
            field.step(moves).unwrap();
        }
        assert!(looks.next().is_none() && game.looks.iter().any(|look| look.row.is_some()));
        assert_eq!(
            (field.sheep(), field.is_solved()),
            (&game.final_sheep[..], game.solved),
            "{}",
            game.world
        );
    }
}
