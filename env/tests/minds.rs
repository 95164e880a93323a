//! The seven scenarios of `evacuation` against their table, messages, and mistakes in rules.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sheepdog_env::*;

const FAR_DOG: [f64; 2] = [1.0, 1.0];

/// An empty field on which sheep neither crowd nor fear, with one temperament of these scenarios.
fn world(scenarios: &str, more: &str) -> World {
    let text = format!(
        "base = 'evacuation'
        goal.region = {{ circle = [16, 50, 10] }}
        sheep = {{ crowd_radius = 0, run_radius = 0.01, walk_radius = 0.01 }}
        minds = {{ pace = 0.5, sight = 20, hearing = 20, knows_way = 0, buried = 0, digging = 10 }}
        field = {{ scattered_fires.count = 0, scattered_buildings.count = 0 }}
        temperaments = {{ obedient.share = 0, volunteer.share = 0, selfish = {{ share = 1, scenarios = [{scenarios}] }} }}"
    );
    more.lines()
        .fold(World::parse("test", &text).unwrap(), |world, it| world.with(it.trim()).unwrap())
}

fn game(world: &World, dog: [f64; 2], sheep: &[[f64; 2]]) -> Field {
    Field::new(world, Task::Basic, vec![dog.into()], sheep.iter().map(|&at| at.into()).collect(), 1)
        .unwrap()
}

fn wait(field: &mut Field, ticks: u32) {
    let dogs = field.dogs().to_vec();
    (0..ticks).for_each(|_| assert_eq!(field.step(&dogs).unwrap(), 0));
}

fn doing(field: &Field, activity: &str) -> usize {
    (0..field.sheep().len()).filter(|&sheep| field.activity(sheep) == Some(activity)).count()
}

#[test]
fn building_is_left_and_ten_ticks_later_a_fifth_go_back_unless_it_burns() {
    let house = "field.buildings=[{rectangle=[78,48,82,52]}]";
    let mut field = game(&world("'building'", house), FAR_DOG, &[[81.0, 50.0]; 2000]);
    wait(&mut field, 3);
    assert_eq!((field.sheep()[0].x, doing(&field, "building: leaving")), (82.5, 2000));
    wait(&mut field, 10);
    assert_eq!(doing(&field, "building: returning"), 0);
    wait(&mut field, 1);
    let returning = doing(&field, "building: returning");
    assert!((340..460).contains(&returning), "{returning}");
    wait(&mut field, 1);
    assert_eq!(doing(&field, "building: leaving"), returning);

    let burning = world("'building'", &format!("{house}\nfield.fires=[{{circle=[70,50,2]}}]"));
    let mut field = game(&burning, FAR_DOG, &[[81.0, 50.0]; 200]);
    wait(&mut field, 14);
    assert_eq!(doing(&field, "building: returning"), 0);
}

#[test]
fn refuge_is_sought_after_ten_ticks_by_sight_by_knowledge_or_blindly_and_never_left() {
    let (near, far) = ([45.0, 50.0], [100.0, 50.0]);
    let mut field = game(&world("'refuge'", ""), FAR_DOG, &[near, far]);
    wait(&mut field, 10);
    assert_eq!(field.sheep(), [near, far].map(Point::from));
    wait(&mut field, 1);
    assert_eq!(
        (field.sheep()[0], field.activity(1)),
        (Point::new(44.5, 50.0), Some("refuge: seeking"))
    );
    assert!((field.sheep()[1].distance(far.into()) - 0.5).abs() < 1e-9);
    wait(&mut field, 60);
    let arrived = field.sheep()[0];
    wait(&mut field, 100);
    assert!(field.sheep()[0] == arrived && !field.is_stray(0, arrived));

    let mut field = game(&world("'refuge'", "minds.knows_way=0.25"), FAR_DOG, &[far; 2000]);
    wait(&mut field, 11);
    assert!((440..560).contains(&doing(&field, "refuge: going")));
}

#[test]
fn a_fire_is_fled_within_five() {
    let mut field = game(
        &world("'avoid-fire'", "field.fires=[{circle=[70,50,2]}]"),
        FAR_DOG,
        &[[76.2, 50.0], [70.0, 57.1]],
    );
    wait(&mut field, 5);
    assert_eq!(field.sheep(), [[77.2, 50.0], [70.0, 57.1]].map(Point::from));
}

#[test]
fn half_of_those_five_to_twenty_from_a_fire_watch_it_for_ten_ticks_after_the_shock() {
    let world = world("'watch-fire'", "field.fires=[{circle=[70,50,2]}]");
    for (x, expected) in [(76.9, 0..1), (77.1, 440..560), (91.9, 440..560), (92.1, 0..1)] {
        let mut field = game(&world, FAR_DOG, &[[x, 50.0]; 1000]);
        let counts = [10, 1, 9, 1, 30].map(|ticks| {
            wait(&mut field, ticks);
            doing(&field, "watch-fire: watching")
        });
        assert!(
            expected.contains(&counts[1]) && counts == [0, counts[1], counts[1], 0, 0],
            "{x}: {counts:?}"
        );
    }
}

#[test]
fn the_buried_cry_every_three_ticks_until_a_dog_has_stood_by_for_ten() {
    let world = world("'cry-for-help', 'refuge'", "minds.buried=1");
    let mut field = game(&world, [70.0, 50.0], &[[80.0, 50.0]]);
    let cries = (0..30).filter(|_| {
        wait(&mut field, 1);
        let seen = Sighting::of(&field, 0);
        assert_eq!(
            (&seen.heard[..], seen.sheep[0].is_some()),
            (field.messages(), !seen.heard.is_empty())
        );
        seen.heard == [Message::Cry { sender: 2, receiver: None }]
    });
    assert_eq!(cries.collect::<Vec<_>>(), (0..30).step_by(3).collect::<Vec<_>>());
    assert_eq!(field.sheep()[0], Point::new(80.0, 50.0));

    let mut field = game(&world, [78.1, 50.0], &[[80.0, 50.0]]);
    wait(&mut field, 9);
    assert_eq!(Sighting::of(&field, 0).buried, [0]);
    wait(&mut field, 1);
    assert!(!field.is_buried(0));
    assert!((0..9).all(|_| (wait(&mut field, 1), field.messages().is_empty()).1));
}

#[test]
fn a_request_is_obeyed_after_the_shock_within_earshot_if_its_place_is_in_sight() {
    let end = |scenarios: &str, more: &str, tick: u32, dog: f64, place: f64| {
        let mut field = game(&world(scenarios, more), [dog, 50.0], &[[80.0, 50.0]]);
        wait(&mut field, tick);
        field.ask(0, 0, Place::Point(Point::new(place, 50.0))).unwrap();
        wait(&mut field, 60);
        field.sheep()[0].x
    };
    assert_eq!(end("'obey'", "", 10, 60.1, 99.0), 98.5);
    for (scenarios, more, tick, dog, place) in [
        ("'obey'", "", 9, 70.0, 99.0),
        ("'obey'", "", 10, 59.9, 99.0),
        ("'obey'", "", 10, 70.0, 100.1),
        ("'obey'", "dogs.voice=0", 10, 70.0, 99.0),
        ("'inform'", "", 10, 70.0, 99.0),
    ] {
        assert_eq!(end(scenarios, more, tick, dog, place), 80.0, "{more} {tick} {dog} {place}");
    }
}

#[test]
fn a_volunteer_tells_twice_within_120_ticks_and_the_dog_goes_to_look() {
    let world = world(
        "'cry-for-help', 'inform'",
        "minds.buried=0.5\nfield.buildings=[{rectangle=[97,48,101,52]}]\ndogs.speed=99",
    );
    let reports = |visits: &[u32]| {
        let mut field = game(&world, [40.0, 50.0], &[[80.0, 50.0], [99.0, 50.0]]);
        let (mut belief, mut told) = (Belief::new(&field, 0), Vec::new());
        for tick in 0..200 {
            let is_visiting = visits.iter().any(|&visit| (visit..visit + 5).contains(&tick));
            field.step(&[Point::new(if is_visiting { 70.0 } else { 40.0 }, 50.0)]).unwrap();
            let seen = Sighting::of(&field, 0);
            belief.update(&seen).unwrap();
            let location = Place::Point(Point::new(99.0, 50.0));
            if !seen.heard.is_empty() {
                assert_eq!(
                    seen.heard,
                    [Message::Report { sender: 2, receiver: 1, location, time: 10 }]
                );
                assert_eq!(belief.field().place_to_search().map(Place::Point), Some(location));
                told.push(tick);
            }
        }
        told
    };
    assert_eq!(reports(&[2, 20, 40, 60]), [20, 40]);
    assert_eq!(reports(&[129, 140]), [129]);
    assert!(reports(&[130]).is_empty());
}

#[test]
fn a_saved_game_plays_on_alike_and_a_belief_knows_no_temperament() {
    let random = &mut generator(0, Purpose::Play, &[]);
    let mut field = Field::scattered(
        &World::named("evacuation").unwrap(),
        "basic-d3-s60".parse().unwrap(),
        random,
    );
    wait(&mut field, 25);
    field.ask(1, 7, field.next_stop(7)).unwrap();
    let mut restored: Field =
        serde_json::from_str(&serde_json::to_string(&field).unwrap()).unwrap();
    wait(&mut field, 100);
    wait(&mut restored, 100);
    assert_eq!(field, restored);
    let belief = Belief::new(&field, 0);
    assert!(field.temperament(0).is_some() && belief.field().temperament(0).is_none());
}

#[test]
fn a_mistake_in_a_rule_is_named_with_its_line_scenario_and_nearest_word() {
    for (rule, message) in [
        (
            "state = 'a', when = 'neer dog 3', action = 'stand'",
            "when` has no condition `neer`; did you mean `near`?",
        ),
        ("state = 'a', when = 'near dgo 3', action = 'stand'", "did you mean `dog`?"),
        ("state = 'a', when = 'near dog', action = 'stand'", "needs a number"),
        ("state = 'a', when = 'buried an not buried', action = 'stand'", "did you mean `and`?"),
        (
            "state = 'a', action = 'toward dog'",
            "action` has no action `toward`; did you mean `towards`?",
        ),
        ("state = 'a', action = 'stand cry'", "a word too many"),
        ("state = 'a', next = 'ned'", "next` has no state `ned`; did you mean `end`?"),
        (
            "state = 'aa', action = 'stand'",
            "is never reached: no rule leads to `aa`; did you mean `a`?",
        ),
        ("state = 'a', acton = 'stand'", "did you mean `action`?"),
        ("state = 'a', chance = 2, action = 'stand'", "must be from 0 to 1"),
        ("state = 'a'", "needs an `action` or a `next`"),
    ] {
        let text =
            format!("[scenarios]\nram = [\n{{ state = 'a', action = 'cry' }},\n{{ {rule} }},\n]");
        let error = format!("{:#}", World::parse("my.toml", &text).unwrap_err());
        assert!(
            error.starts_with("my.toml, line 4: `scenarios.ram.1") && error.contains(message),
            "{error}"
        );
    }
    let error =
        World::parse("my.toml", "base = 'evacuation'\ntemperaments.ram.scenarios = ['refugee']")
            .unwrap_err();
    assert!(format!("{error:#}").ends_with(
        "line 2: `temperaments.ram.scenarios.0` has no scenario `refugee`; did you mean `refuge`?"
    ));
}

#[test]
fn the_proposals_own_messages_are_read_and_written() {
    for text in [
        "(request :sender (agent :id 7) :content (do :action (help) :object (agent :id 7)))",
        "(request :sender (agent :id 1) :receiver (agent :id 7) :content (do :subject (agent :id 7) :action (move) :destination (refuge :id 1)))",
        "(inform :sender (agent :id 9) :receiver (agent :id 1) :content (do :subject (agent :id 9) :action (hear) :content (help) :location (building :id 3) :time 40))",
    ] {
        assert_eq!(text.parse::<Message>().unwrap().to_string(), text);
        assert!(
            text.replacen(":id 7", ":id 8", 1)
                .replacen(":id 9", ":id 8", 1)
                .parse::<Message>()
                .is_err()
        );
    }
    assert!("(a :b ".repeat(600).parse::<Message>().is_err());
}

fn any_message() -> impl Strategy<Value = Message> {
    let number = || {
        prop::num::f64::NORMAL
            | prop::num::f64::ZERO
            | prop::num::f64::SUBNORMAL
            | prop::num::f64::NEGATIVE
            | prop::num::f64::POSITIVE
    };
    let point = (number(), number()).prop_map(|(x, y)| Place::Point(Point::new(x, y)));
    let place = prop_oneof![
        any::<u32>().prop_map(Place::Refuge),
        any::<u32>().prop_map(Place::Building),
        point
    ];
    (any::<[u32; 3]>(), place, 0..4).prop_map(
        |([sender, receiver, time], place, kind)| match kind {
            0 | 1 => Message::Cry { sender, receiver: (kind == 1).then_some(receiver) },
            2 => Message::Request { sender, receiver, destination: place },
            _ => Message::Report { sender, receiver, location: place, time },
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn messages_read_back_as_they_were_written(message in any_message()) {
        prop_assert_eq!(message.to_string().parse::<Message>().unwrap(), message);
        prop_assert_eq!(message.to_string().replace(' ', " \r\n\t").parse::<Message>().unwrap(), message);
    }

    #[test]
    fn a_message_without_one_of_its_words_or_brackets_is_refused(message in any_message(), at in any::<prop::sample::Index>()) {
        let text = message.to_string().replace('(', " ( ").replace(')', " ) ");
        let mut words: Vec<_> = text.split_whitespace().collect();
        words.remove(at.index(words.len()));
        prop_assert!(words.join(" ").parse::<Message>().is_err());
    }
}
