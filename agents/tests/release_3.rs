//! Fields as the third release saved them: what a dog saw of each in `plain`, and what two networks made of it.
//!
//! No game is played, so the pilot is free to change.

use serde::Deserialize;
use sheepdog_agents::LearnedDog;
use sheepdog_env::*;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/release-3");

/// A dog's second look, after it has picked its second candidate.
#[derive(Deserialize)]
struct Look {
    field: Field,
    dog: usize,
    candidates: Vec<Option<usize>>,
    /// This and the logits are without their empty slots.
    row: Vec<f32>,
    spot: Vec<f32>,
    velocity: Vec<f32>,
}

fn largest_difference(now: &[f32], released: &[f32]) -> f32 {
    assert_eq!(now.len(), released.len());
    let differences = now.iter().zip(released).map(|(now, released)| (now - released).abs());
    differences.max_by(f32::total_cmp).unwrap()
}

#[test]
fn rows_candidates_and_logits_of_plain_are_the_releases() {
    let looks = std::fs::read_to_string(format!("{DATA}/looks.jsonl")).unwrap();
    assert_eq!(looks.lines().count(), 12);
    let plain = built_in_observation("plain").unwrap();
    let shape = RowShape::new(&*plain, false);
    for (number, line) in (1..).zip(looks.lines()) {
        let Look { field, dog, candidates, row, spot, velocity } =
            serde_json::from_str(line).unwrap();
        let (mut scene, mut now) = (Scene::default(), vec![0.0; shape.width()]);
        let mut viewpoint = Viewpoint::new(dog);
        scene.survey_parts(&field, plain.needs());
        viewpoint.observe(&field, &scene, &*plain, &mut now);
        viewpoint.act(&field, Action::spot([1, 0, 0])).unwrap();
        viewpoint.observe(&field, &scene, &*plain, &mut now);
        let offered = (0..shape.split(&now)[1].len() / shape.slot).map(|slot| {
            let mut copy = viewpoint.clone();
            copy.act(&field, Action::spot([slot as u8, 0, 0])).unwrap();
            copy.picked()
        });
        assert_eq!(offered.collect::<Vec<_>>(), candidates, "line {number}");
        assert!(largest_difference(&shape.split(&now).concat(), &row) < 1e-5, "line {number}");
        for (action, released) in [("spot", spot), ("velocity", velocity)] {
            let dog = LearnedDog::load(format!("{DATA}/{action}.safetensors")).unwrap();
            let mut logits = dog.outputs([&now[..]].into_iter()).unwrap().remove(0).1;
            logits.retain(|logit| logit.is_finite());
            assert!(largest_difference(&logits, &released) < 1e-4, "line {number}, {action}");
        }
    }
}
