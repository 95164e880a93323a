//! Trials, statistics and the files that evaluation reads and writes.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sheepdog_agents::baseline;
use sheepdog_env::{Configuration, EnvConfig, FieldSpec, Task, VecEnv, World};
use sheepdog_eval::*;

const LAYOUT: &str =
    r#"{"name":"a/0","task":"advanced","dogs":2,"black":1,"sheep":[[60,20],[70.5,80]]}"#;
const HEADER: &str = "trial,player,finished,ticks,score\n";

fn read<T>(
    contents: &[u8],
    reader: impl Fn(std::path::PathBuf) -> anyhow::Result<T>,
) -> Result<T, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("given"), contents).unwrap();
    reader(folder.path().join("given")).map_err(|error| format!("{error:#}"))
}

fn layouts(text: &str) -> Result<Suite, String> {
    read(text.as_bytes(), |file| Suite::read(&World::default(), file, None, 0))
}

fn results(rows: &str) -> Results {
    read(format!("{HEADER}{rows}").as_bytes(), Results::read_csv).unwrap()
}

/// `count` layouts each of basic-d1-s1, basic-d1-s2 and so on.
fn suite(configurations: usize, count: usize) -> Suite {
    let each = (1..=configurations).map(|sheep| Configuration::new(Task::Basic, 1, sheep).unwrap());
    Suite::generated(&World::default(), &each.collect::<Vec<_>>(), Some(count), 0).unwrap()
}

#[test]
fn results_are_the_same_whether_1_7_or_64_fields_run_at_once_on_any_threads() {
    let (suite, players) = (suite(8, 8), [baseline("swarm").unwrap(), baseline("random").unwrap()]);
    let mut evaluation = Evaluation::for_world(&World::default());
    evaluation.max_ticks = 300;
    let run = |batch: usize, threads: usize, evaluation: Evaluation| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let parts =
            suite.trials().chunks(batch).map(|trials| Suite::from_trials(trials.to_vec()).unwrap());
        let played =
            parts.map(|part| pool.install(|| evaluation.run(&players, &part, || {}).unwrap()));
        played.reduce(|all, part| all.merge(part).unwrap()).unwrap().on(&suite).unwrap()
    };
    assert_eq!(run(1, 1, evaluation), run(64, 3, evaluation));
    assert_eq!(run(7, 2, evaluation), run(64, 1, evaluation));
    let mut reseeded = evaluation;
    reseeded.seed = 1;
    assert_ne!(run(64, 2, evaluation), run(64, 2, reseeded));
}

#[test]
fn no_layout_is_shared_between_seeds_or_with_training() {
    let first_sheep = |seed| {
        let suite = Suite::named(&World::default(), "quick", Some(20), seed).unwrap();
        suite.trials().iter().map(|trial| trial.field().sheep()[0]).collect::<Vec<_>>()
    };
    let training = VecEnv::new(
        EnvConfig::for_world(&World::default()),
        vec![FieldSpec::new(&World::default(), 1, 10..=10).unwrap(); 200],
        0,
    )
    .unwrap();
    let mut others = first_sheep(1);
    others.extend(training.fields().flat_map(|field| field.sheep()));
    assert!(first_sheep(0).iter().all(|sheep| !others.contains(sheep)));
}

#[test]
fn timeouts_count_as_the_limit_and_rank_after_finishers_by_score() {
    let results = results(
        "basic-d1-s1/00,a,false,400,1\nbasic-d1-s1/01,a,false,400,0\nbasic-d1-s1/02,a,true,100,1\nbasic-d1-s1/03,a,true,100,1\n\
         basic-d1-s1/00,b,true,400,1\nbasic-d1-s1/01,b,false,400,-1\nbasic-d1-s1/02,b,true,100,1\nbasic-d1-s1/03,b,true,350,1\n",
    );
    let comparison =
        Comparison::new(&suite(1, 4), &results, &[Method::single("a"), Method::baseline("b")])
            .unwrap();
    let a = &comparison.overall()[0];
    assert_eq!(a.finish_rate, 0.5);
    assert!((a.ratio_to_rival.unwrap().value - 0.8).abs() < 1e-12);
    // A loss, a win on score, a tie and a win.
    assert_eq!(a.win_chance.unwrap().value, 2.5 / 4.0);
    let json = serde_json::to_value(&comparison).unwrap();
    assert_eq!(json["configurations"][0]["methods"][0]["timeout_score"], 0.5);
}

#[test]
fn the_ratio_is_to_the_best_baseline_of_each_configuration() {
    let rows = [("a", 100, 100), ("b", 50, 900), ("c", 900, 800)].map(|(dog, one, two)| {
        format!("basic-d1-s1/00,{dog},true,{one},1\nbasic-d1-s2/00,{dog},true,{two},2\n")
    });
    let methods = [Method::single("a"), Method::baseline("b"), Method::baseline("c")];
    let comparison = Comparison::new(&suite(2, 1), &results(&rows.concat()), &methods).unwrap();
    let ratio = comparison.overall()[0].ratio_to_rival.unwrap();
    // The geometric mean of 2 and 1/8.
    assert!((ratio.value - 0.5).abs() < 1e-12);
    assert_eq!(ratio.interval, None);
}

#[test]
fn names_that_a_spreadsheet_would_run_are_escaped_and_read_back() {
    let results = results("\"=1+1\",'@dog,true,5,-3\n\"a,\"\"b\",'twas,false,9,0\n");
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("out.csv");
    results.write_csv(&file).unwrap();
    assert_eq!(
        fs::read_to_string(&file).unwrap().lines().nth(1),
        Some("'=1+1,'@dog,true,5,-3,,0,0,,,,,,,,,,,,")
    );
    assert_eq!(Results::read_csv(&file).unwrap(), results);
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let typed =
        format!("\u{feff}\r\n{}  \r\n\r\n", LAYOUT.replace(":2,", ": 2.0,").replace("60", "6e1"));
    assert_eq!(layouts(&typed).unwrap().trials(), layouts(LAYOUT).unwrap().trials());
    let utf16: Vec<_> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(
        read(&utf16, |file| Suite::read(&World::default(), file, None, 0)).unwrap().trials(),
        layouts(LAYOUT).unwrap().trials()
    );

    let sheet =
        "My results\r\nScore;Trial;Player;Finished;Ticks\r\n3;a/0; dog ;TRUE;50.0\r\n;;;;\r\n";
    assert_eq!(read(sheet.as_bytes(), Results::read_csv).unwrap(), results("a/0,dog,true,50,3"));
}

#[test]
fn a_bad_layout_is_named_by_file_line_and_key() {
    for (from, to, message) in [
        ("\"dogs\":2", "\"dogs\":0", "key `dogs`: a field needs 1 to 1000 dogs"),
        ("\"dogs\":2", "\"dogs\":2.5", "key `dogs`"),
        ("\"black\":1", "\"black\":3", "key `black`: 3 black sheep"),
        ("\"black\":1,", "", "key `black`"),
        ("70.5", "170.5", "key `sheep`: sheep 2 at (170.5, 80.0) is outside the field"),
        ("70.5", "\"x\"", "key `sheep[1][0]`"),
        ("advanced", "hard", "key `task`"),
        ("a/0", "first", "key `name`"),
    ] {
        let error =
            layouts(&format!("{}\n\n{}", LAYOUT.replace("a/0", "first"), LAYOUT.replace(from, to)))
                .unwrap_err();
        assert!(error.contains(&format!("given, line 3: {message}")), "{error}");
    }
}

#[test]
fn only_the_courses_own_layouts_get_its_2013_figures() {
    let first = include_str!("../data/layouts.jsonl").lines().next().unwrap();
    let figure = |line: &str| {
        let comparison = Comparison::new(
            &layouts(line).unwrap(),
            &results("basic-d1-s10/00,a,true,9,1"),
            &[Method::single("a")],
        );
        serde_json::to_value(comparison.unwrap()).unwrap()["configurations"][0]["class_of_2013"]
            .as_f64()
    };
    assert_eq!(figure(first), Some(480.0));
    assert_eq!(figure(&first.replace("55.939", "56")), None);
}

fn damaged(sound: String) -> impl Strategy<Value = Vec<u8>> {
    let scraps = [
        "",
        "9999999999999999999999",
        "-1",
        "1e999",
        "[[[[",
        "\"",
        "\n",
        ",",
        "0",
        "null",
        "\u{feff}é",
    ];
    let edit = (any::<prop::sample::Index>(), 0..4_usize, prop::sample::select(scraps.to_vec()));
    prop::collection::vec(edit, 1..4).prop_map(move |edits| {
        let mut bytes = sound.clone().into_bytes();
        for (at, length, scrap) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), scrap.bytes());
        }
        bytes
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::with_cases(1000)
    })]

    #[test]
    fn damaged_layouts_are_read_or_refused_by_name(bytes in damaged(LAYOUT.into())) {
        let refusal = read(&bytes, |file| Suite::read(&World::default(), file, None, 0)).err();
        prop_assert!(refusal.is_none_or(|error| error.contains("given, line")));
    }

    #[test]
    fn damaged_results_are_read_or_refused_by_name(bytes in damaged(format!("{HEADER}a/0,dog,true,50,3\na/1,dog,false,99,-1\n"))) {
        prop_assert!(read(&bytes, Results::read_csv).err().is_none_or(|error| error.contains("given")));
    }
}

#[test]
fn a_large_group_that_is_its_own_rival_is_level_with_itself() {
    let (suite, runs) = (suite(6, 10), (0..2_000).map(|run| run.to_string()).collect::<Vec<_>>());
    let outcomes = runs.iter().enumerate().flat_map(|(ticks, run)| {
        suite.trials().iter().map(move |trial| {
            let mut outcome = Outcome::at(trial.name(), run, trial.field(), 0);
            (outcome.finished, outcome.ticks) = (true, 100 + ticks as u32);
            outcome
        })
    });
    let results = Results::new(outcomes.collect()).unwrap();
    let comparison = Comparison::new(&suite, &results, &[Method::group("all", runs)]).unwrap();
    let chance = comparison.overall()[0].win_chance.unwrap();
    assert!((chance.value - 0.5).abs() < 1e-9 && chance.interval.is_none());
}
