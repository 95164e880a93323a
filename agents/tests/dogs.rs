//! The baselines, the network and the dog file.

use burn::tensor::Device;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sheepdog_agents::network::*;
use sheepdog_agents::*;
use sheepdog_env::*;

fn scattered(dogs: usize, sheep: usize, black: Option<usize>) -> Field {
    let configuration = Configuration::new(Task::with_black(black), dogs, sheep).unwrap();
    Field::scattered(&World::default(), configuration, &mut generator(1, Purpose::Play, &[]))
}

/// Plays up to `ticks` ticks, none of them with an illegal move.
fn play(player: &Player, mut field: Field, ticks: u32) -> Field {
    let mut team = player.team(0);
    while !field.is_solved() && field.tick() < ticks {
        assert_eq!(field.step(team.moves(&field).unwrap()).unwrap(), 0, "{}", player.name());
    }
    field
}

#[test]
fn baselines_play_both_tasks_and_bring_white_sheep_back() {
    let sheep = [[80.0, 30.0], [30.0, 70.0], [49.0, 50.5], [100.0, 100.0]].map(Point::from);
    let with_strays =
        Field::with_sheep(&World::default(), Task::Advanced { black: 1 }, 2, sheep.to_vec(), 0)
            .unwrap();
    let on_fences = [[100.0, 0.0], [100.0, 50.0], [50.001, 100.0]].map(Point::from);
    let on_fences =
        Field::with_sheep(&World::default(), Task::Basic, 1, on_fences.to_vec(), 0).unwrap();
    let in_line = (52..100).step_by(4).chain((54..100).step_by(4));
    let in_line = in_line.map(|x| Point::new(x.into(), 50.0));
    let fields = [
        scattered(1, 8, None),
        scattered(3, 30, Some(10)),
        scattered(20, 5, None),
        with_strays,
        on_fences,
        Field::with_sheep(&World::default(), Task::Advanced { black: 12 }, 1, in_line.collect(), 0)
            .unwrap(),
    ];
    for player in baselines(&World::default()) {
        for (number, field) in fields.iter().enumerate() {
            let solved = play(&player, field.clone(), 5_000).is_solved();
            assert!(solved || player.name() == "random", "{} in field {number}", player.name());
        }
    }
}

fn spec(action: ActionKind) -> NetworkSpec {
    let sizes = Sizes { sheep: vec![24, 16], context: 20, head: vec![40], critic: vec![8] };
    NetworkSpec {
        row: RowShape::new(&*built_in_observation("v1").unwrap(), false),
        action,
        sizes,
        requests: false,
    }
}

fn untrained(action: ActionKind) -> LearnedDog {
    LearnedDog::new(
        Header::new("v1", spec(action), Origin::default(), &World::default(), Scale::default()),
        &spec(action).random_weights(1),
    )
}

fn file_of(dog: &LearnedDog) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    dog.save(folder.path().join("dog")).unwrap();
    std::fs::read(folder.path().join("dog")).unwrap()
}

#[test]
fn a_dog_reads_back_equal_and_plays_any_field_legally() {
    for action in [ActionKind::Spot, ActionKind::Move] {
        let (dog, file) = (untrained(action), file_of(&untrained(action)));
        assert_eq!(LearnedDog::from_bytes(&file).unwrap(), dog);
        assert_eq!(file, file_of(&dog));
        for field in [scattered(1, 1, None), scattered(37, 200, Some(50))] {
            let end = play(&dog.player("dog", Play::Sampled).unwrap(), field.clone(), 60);
            assert_ne!(end.dogs(), field.dogs());
        }
    }
}

#[test]
fn every_flipped_bit_of_a_dog_file_is_refused() {
    let sizes = Sizes { sheep: vec![2], context: 2, head: vec![2], critic: vec![2] };
    let spec = NetworkSpec { sizes, ..spec(ActionKind::Spot) };
    let weights = spec.random_weights(1);
    let mut file = file_of(&LearnedDog::new(
        Header::new("v1", spec, Origin::default(), &World::default(), Scale::default()),
        &weights,
    ));
    for bit in 0..8 * file.len() {
        file[bit / 8] ^= 1 << (bit % 8);
        assert!(LearnedDog::from_bytes(&file).is_err(), "bit {bit}");
        file[bit / 8] ^= 1 << (bit % 8);
    }
    assert!(LearnedDog::from_bytes(&file).is_ok());
}

#[test]
fn a_dog_of_a_later_format_or_another_observation_is_refused() {
    let (spec, weights) = (spec(ActionKind::Spot), untrained(ActionKind::Spot).weights().to_vec());
    let later = Header {
        format: 3,
        ..Header::new("v1", spec.clone(), Origin::default(), &World::default(), Scale::default())
    };
    let error = LearnedDog::from_bytes(&file_of(&LearnedDog::new(later, &weights))).unwrap_err();
    assert!(error.to_string().contains("upgrade sheepdog"));
    let foreign = LearnedDog::new(
        Header::new("mine", spec, Origin::default(), &World::default(), Scale::default()),
        &weights,
    );
    assert!(foreign.player("dog", Play::Greedy).err().unwrap().to_string().contains("`mine`"));
}

#[test]
fn a_rows_result_does_not_depend_on_the_rest_of_its_batch() {
    let mut config = EnvConfig::for_world(&World::default());
    config.observation = built_in_observation("v1").unwrap();
    let env = VecEnv::new(config, vec![FieldSpec::new(&World::default(), 11, 60..=60).unwrap()], 0)
        .unwrap();
    let network = Network::new(
        &spec(ActionKind::Spot),
        untrained(ActionKind::Spot).weights(),
        &Device::flex(),
    );
    let decide = |rows: std::ops::Range<usize>| {
        let (all, width) = (env.observations().to_slice().unwrap(), env.shape().width());
        let batch =
            Batch::of_rows(env.shape(), all[rows.start * width..rows.end * width].chunks(width));
        let mut encoding = network.encode(&batch);
        encoding.decide(&mut Choice::Greedy).into_iter().zip(encoding.values()).collect::<Vec<_>>()
    };
    let alone: Vec<_> = (0..11).flat_map(|row| decide(row..row + 1)).collect();
    assert_eq!(alone, decide(0..11));
}

/// A dog file without its checksum, as one edited by hand, so that damage reaches the parser.
fn unchecked_file() -> Vec<u8> {
    let mut file = file_of(&untrained(ActionKind::Spot));
    let key = br#"\"checksum\":\"crc32:"#;
    let start = file.windows(key.len()).position(|it| it == key).unwrap();
    file[start..start + key.len() + br#"00000000\","#.len()].fill(b' ');
    assert!(LearnedDog::from_bytes(&file).is_ok());
    file
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::with_cases(1500)
    })]

    #[test]
    fn a_damaged_dog_file_is_refused_or_plays(
        edits in prop::collection::vec((0..1500_usize, prop_oneof![b'0'..=b'9', any::<u8>()]), 1..3),
        cut in prop::option::weighted(0.2, any::<prop::sample::Index>()),
    ) {
        static FILE: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(unchecked_file);
        let mut file = FILE.clone();
        edits.into_iter().for_each(|(at, byte)| file[at] = byte);
        file.truncate(cut.map_or(file.len(), |cut| cut.index(file.len())));
        let player = LearnedDog::from_bytes(&file).and_then(|dog| dog.player("dog", Play::Greedy));
        prop_assert!(cut.is_none() || player.is_err());
        if let Ok(player) = player {
            prop_assert_eq!(play(&player, scattered(2, 5, None), 1).tick(), 1);
        }
    }
}

#[test]
fn weights_follow_their_features_by_name_to_another_observation_and_back() {
    let of = |name| {
        let observation = built_in_observation(name).unwrap();
        let (row, requests) = (RowShape::new(&*observation, false), observation.extras().requests);
        (NetworkSpec { row, requests, ..spec(ActionKind::Spot) }, observation.feature_names())
    };
    let ((small, few), (large, mut many)) = (of("v1"), of("v4"));
    many.iter_mut().for_each(|names| names.reverse());
    let weights = small.random_weights(1);
    let wide = large.matched(&many, (&small, &few), &weights).unwrap();
    let width = large.sizes.sheep[0];
    assert_eq!(wide[many[1].len() * width..][..width], weights[width..][..width]);
    assert_eq!(small.matched(&few, (&large, &many), &wide).unwrap(), weights);
}

#[test]
fn a_baseline_does_not_chase_coasting_sheep_round_the_goal() {
    let world = World::parse("coasting", "base = 'pasture'\nsheep.inertia = 0.98").unwrap();
    let (swarm, size) =
        (baseline("swarm").unwrap(), Configuration::new(Task::Basic, 2, 30).unwrap());
    let finishes = |&seed: &u64| {
        let field = Field::scattered(&world, size, &mut generator(seed, Purpose::Statistics, &[]));
        play(&swarm, field, 600).is_solved()
    };
    assert!((0..40).filter(finishes).count() >= 38);
}
