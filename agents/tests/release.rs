//! Whole games of the first release's champion: what each dog saw, thought, did and earned.
//!
//! The recorded moves are played, so the simulator must repeat its bits. All else has a tolerance,
//! since other CPUs and maths libraries round the last bit differently.

use burn::tensor::Device;
use serde::Deserialize;
use sheepdog_agents::LearnedDog;
use sheepdog_agents::network::{Batch, Network};
use sheepdog_env::*;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/release-1");

#[derive(Deserialize)]
struct Game {
    configuration: String,
    sheep: Vec<Point>,
    turns: Vec<Vec<Turn>>,
    /// By tick, in games of one dog.
    rewards: Vec<f32>,
    final_sheep: Vec<Point>,
}

#[derive(Deserialize)]
struct Turn {
    candidates: Vec<usize>,
    /// A weighted sum of the row, which stands in for it on most ticks.
    digest: f32,
    action: [u8; 3],
    to: Point,
    detail: Option<Detail>,
}

#[derive(Deserialize)]
struct Detail {
    /// Without its empty slots.
    row: Vec<f32>,
    /// Of the candidates, angles and distances, then the critic's value.
    logits: Vec<f32>,
}

fn digest(row: &[f32]) -> f32 {
    row.iter().enumerate().map(|(at, &number)| f64::from(number) * (1 + at % 7) as f64).sum::<f64>()
        as f32
}

fn logits(dog: &LearnedDog, row: &[f32], action: Action) -> Vec<f32> {
    let spec = &dog.header().network;
    let network = Network::new(spec, dog.weights(), &Device::flex());
    let batch = Batch::of_rows(spec.row, [row].into_iter());
    let mut encoding = network.encode(&batch);
    [encoding.logits(&[action])[0].concat(), encoding.values()].concat()
}

#[track_caller]
fn assert_close(now: &[f32], released: &[f32], tolerance: f32, what: &str) {
    assert_eq!(now.len(), released.len(), "{what}");
    for (at, (now, released)) in now.iter().zip(released).enumerate() {
        assert!((now - released).abs() <= tolerance, "{what}, number {at}: {now}, not {released}");
    }
}

#[test]
fn observations_candidates_moves_rewards_and_logits_are_the_releases() {
    let champion = LearnedDog::load(format!("{DATA}/champion.safetensors")).unwrap();
    let shape = RowShape::new(&*built_in_observation("v1").unwrap(), false);
    let games = std::fs::read_to_string(format!("{DATA}/games.jsonl")).unwrap();
    assert_eq!(games.lines().count(), 6);
    for line in games.lines() {
        let game: Game = serde_json::from_str(line).unwrap();
        let configuration: Configuration = game.configuration.parse().unwrap();
        let (task, dogs) = (configuration.task(), configuration.dogs());
        let mut field = Field::with_sheep(&World::default(), task, dogs, game.sheep, 0).unwrap();
        let mut viewpoints: Vec<_> = (0..dogs).map(Viewpoint::new).collect();
        let (mut scene, mut row) = (Scene::default(), vec![0.0; shape.width()]);
        let reward = TreeReward::default();
        scene.survey(&field);
        for (tick, turns) in game.turns.iter().enumerate() {
            for (dog, (turn, viewpoint)) in turns.iter().zip(&mut viewpoints).enumerate() {
                let what = format!("{configuration}, tick {tick}, dog {dog}");
                let offered = viewpoint.look(&field, &scene).iter().map(Candidate::sheep);
                assert_eq!(offered.collect::<Vec<_>>(), turn.candidates, "{what}");
                viewpoint.observe(&field, &scene, &*built_in_observation("v1").unwrap(), &mut row);
                assert_close(&[digest(&row)], &[turn.digest], 1e-3, &what);
                let [candidate, angle, distance] = turn.action;
                let action = Action::spot([candidate, angle, distance]);
                if let Some(detail) = &turn.detail {
                    assert_close(&shape.split(&row).concat(), &detail.row, 1e-5, &what);
                    assert_close(&logits(&champion, &row, action), &detail.logits, 1e-3, &what);
                }
                assert!(viewpoint.act(&field, action).unwrap().distance(turn.to) < 1e-9, "{what}");
            }
            let before = reward.cost(&field, &scene);
            let moves: Vec<_> = turns.iter().map(|turn| turn.to).collect();
            assert_eq!(field.step(&moves).unwrap(), 0);
            scene.survey(&field);
            if dogs == 1 {
                let after = if field.is_solved() { 0.0 } else { reward.cost(&field, &scene) };
                let mut earned = [0.0];
                reward.pay(&field, &mut scene, before - after, &mut earned);
                assert_close(&earned, &game.rewards[tick..=tick], 1e-6, "the reward");
            }
        }
        assert!(field.is_solved() && field.sheep() == game.final_sheep, "{configuration}");
    }
}
