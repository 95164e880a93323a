//! Dogs that perceive only part of a game.

use sheepdog_agents::*;
use sheepdog_env::*;

fn shipped(name: &str) -> Player {
    let file = format!("{}/../checkpoints/{name}.safetensors", env!("CARGO_MANIFEST_DIR"));
    LearnedDog::load(file).unwrap().player(name, Play::default()).unwrap()
}

/// Knows nothing of beliefs, and sizes its memory by the first field that it sees.
struct Nearest;

impl Dog for Nearest {
    type Shared = Vec<Point>;
    type Memory = ();

    fn memory(&self, _: Generator) {}

    fn survey(&self, field: &Field, first: &mut Vec<Point>) {
        if first.is_empty() {
            *first = [field.dogs(), field.sheep()].concat();
        }
        assert_eq!(first.len(), field.dogs().len() + field.sheep().len());
    }

    fn decide(&self, field: &Field, _: &Vec<Point>, dog: usize, (): &mut ()) -> Intent {
        let here = field.dogs()[dog];
        let strays = field.next_sheep().iter().filter(|&&at| field.is_stray(0, at));
        let nearest = strays.min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)));
        nearest
            .map_or(here, |&at| {
                field.run_to_spot(dog, at, at - Frame::on_its_way(field, 0, at).forward())
            })
            .into()
    }
}

#[test]
fn moving_what_a_dog_has_never_seen_changes_none_of_its_moves() {
    let world =
        World::parse("test", "dogs = { sight = 12, noise = 0.3, failure = 0.001 }").unwrap();
    let learned = ["champion", "champion-farm", "champion-lama"].map(shipped);
    for player in baseline_names().filter_map(|name| baseline(&name)).chain(learned) {
        let moves = |far_dog: [f64; 2], far_sheep: [f64; 2]| {
            let dogs = [[60.0, 10.0], far_dog, [62.0, 4.0]].map(Point::from).to_vec();
            let sheep = [[68.0, 14.0], far_sheep, [67.0, 8.0]].map(Point::from).to_vec();
            let (mut field, mut team) =
                (Field::new(&world, Task::Basic, dogs, sheep, 1).unwrap(), player.team(0));
            let tick = |_| {
                let moves = team.moves(&field).unwrap().to_vec();
                assert_eq!(field.step(&moves).unwrap(), 0, "{}", player.name());
                (moves[0], team.belief(0).unwrap().clone())
            };
            (0..10).map(tick).collect::<Vec<_>>()
        };
        let usual = moves([5.0, 95.0], [90.0, 90.0]);
        assert!(usual == moves([95.0, 95.0], [55.0, 99.0]), "{}", player.name());
        assert!(usual != moves([5.0, 95.0], [64.0, 15.0]), "{}", player.name());
    }
}

#[test]
fn a_dog_that_knows_nothing_of_beliefs_searches_and_finishes() {
    let world = World::default().with("dogs.sight=15").unwrap();
    let mut field = Field::scattered(
        &world,
        "basic-d2-s6".parse().unwrap(),
        &mut generator(0, Purpose::Play, &[]),
    );
    let mut team = Player::new("nearest", Nearest).team(0);
    while !field.is_solved() {
        assert_eq!(field.step(team.moves(&field).unwrap()).unwrap(), 0);
        assert!(field.tick() < 3000);
    }
}

#[test]
fn a_mixed_team_deals_ids_in_turn() {
    let field = Field::scattered(
        &World::default(),
        "basic-d5-s30".parse().unwrap(),
        &mut generator(0, Purpose::Play, &[]),
    );
    let members = vec![shipped("champion"), baseline("strombom2014").unwrap()];
    let alone =
        members.iter().map(|it| it.team(4).moves(&field).unwrap().to_vec()).collect::<Vec<_>>();
    let mixed = Player::mixed("both", members).unwrap().team(4).moves(&field).unwrap().to_vec();
    assert_eq!(mixed, (0..5).map(|dog| alone[dog % 2][dog]).collect::<Vec<_>>());
    assert!(mixed != alone[0] && mixed != alone[1]);
}

#[test]
fn a_search_draws_noise_of_its_own() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../checkpoints/champion-lama.safetensors");
    let dog = LearnedDog::load(file).unwrap();
    let (world, player) = (dog.world().unwrap(), dog.searching("search", 16).unwrap());
    let first_moves = |game_seed: u64, team_seed: u64| {
        let dogs = [[21.0, 1.0], [-3.0, 31.0]].map(Point::from).to_vec();
        let sheep = [[20.0, 0.0], [19.0, 2.0], [-2.0, 30.0]].map(Point::from).to_vec();
        let field = Field::new(&world, Task::Basic, dogs, sheep, game_seed).unwrap();
        player.team(team_seed).moves(&field).unwrap().to_vec()
    };
    assert!((1..8).all(|seed| first_moves(seed, 0) == first_moves(0, 0)));
    assert!((1..8).any(|seed| first_moves(0, seed) != first_moves(0, 0)));
}
