//! Tournaments from their files to their winners, with every way to break a tie.

use proptest::prelude::*;
use sheepdog_agents::baseline;

use super::*;

const CUP: &str = include_str!("../../../examples/cup.sexp");

fn names(count: usize) -> Vec<String> {
    (b'a'..).take(count).map(|letter| char::from(letter).to_string()).collect()
}

fn parse(text: &str, teams: usize) -> Result<Tournament> {
    Tournament::parse(text, &names(teams), terms())
}

fn terms() -> Terms {
    let world = World::default();
    Terms {
        evaluation: Evaluation::for_world(&world),
        world,
        suite: None,
        play: None,
        think_ms: None,
    }
}

fn complaint(text: &str) -> String {
    format!("{:#}", parse(text, 0).err().expect("the file is wrong"))
}

/// Where `part` first stands in `text`, as messages say it.
fn place_of(text: &str, part: &str) -> String {
    let before = &text[..text.find(part).unwrap()];
    let column = before.rsplit('\n').next().unwrap().len() + 1;
    format!("line {}, column {column}: ", before.matches('\n').count() + 1)
}

fn classification(tournament: &Tournament) -> String {
    tournament.standings.places.values().map(|&team| tournament.names[team].as_str()).collect()
}

/// The score of a final between `dogs` that is level after its one layout, and its winner.
fn level_final(dogs: [&str; 2], tie_breakers: &str, seed: u64) -> (game::Score, String) {
    // Nobody has anything to do in the first configuration, so its layouts are always tied.
    let text = format!(
        "(Tournament t (Layouts 1 advanced-d1-s1-b0 basic-d1-s3)
           (Round 1 (Game Final (Tiebreakers {tie_breakers}))))"
    );
    let mut terms = terms();
    (terms.evaluation.seed, terms.evaluation.max_ticks) = (seed, 500);
    let mut tournament = Tournament::parse(&text, &names(2), terms.clone()).unwrap();
    tournament.plan.stages[0].games[0].layouts = 1;
    let game = &tournament.plan.stages[0].games[0];
    let player = |side: usize| baseline(dogs[side]).unwrap().named(&names(2)[side]);
    let mut referee = Referee {
        game,
        players: [0, 1].map(player),
        world: &terms.world,
        evaluation: terms.evaluation,
        random: standings::stream(seed, &tournament.plan.stages[0], ""),
        // A head start that the better dog makes up in normal time.
        score: game::Score { goals: [0, i64::from(dogs[0] != dogs[1])], ..Default::default() },
        forfeits: Vec::new(),
    };
    referee.play(true).unwrap();
    let score = referee.score;
    tournament.plan.stages[0].games[0].score = Some(score.clone());
    let again = Tournament::parse(&tournament.text(), &names(2), terms.clone()).unwrap();
    (score, classification(&again))
}

#[test]
fn an_extension_starts_layouts_until_its_ticks_are_used_up() {
    // `random` uses all 500 ticks of every second layout, and the others count as 1.
    let extension =
        |ticks| level_final(["snowball", "random"], &format!("(TB 1 (Extension {ticks}))"), 0);
    let (score, order) = extension(1002);
    assert_eq!((score.goals, score.decided_by.as_deref()), ([3, 1], Some("Extension")));
    assert_eq!(order, "ab");
    assert_eq!(extension(1004).0.goals, [4, 1]);
}

#[test]
fn a_golden_goal_stops_at_the_first_layout_won() {
    let rules = "(TB 2 (GoldenGoal 5000)) (TB 1 (Extension 1)) (TB 3 (Extension 5000))";
    let (score, _) = level_final(["snowball", "random"], rules, 0);
    assert_eq!((score.goals, score.decided_by.as_deref()), ([2, 1], Some("GoldenGoal")));
}

#[test]
fn a_coin_is_tossed_between_equals_and_falls_both_ways() {
    let rules = "(TB 1 (Extension 300)) (TB 2 (GoldenGoal 300)) (TB 3 (ThirdTB CoinToss))";
    let toss = |rules, seed| {
        let (score, order) = level_final(["snowball"; 2], rules, seed);
        assert_eq!((score.goals, score.decided_by), ([0, 0], None));
        assert!(order.starts_with(&score.coin_toss_for.unwrap().text));
        order
    };
    assert_eq!((0..12).map(|seed| toss(rules, seed)).collect::<HashSet<_>>().len(), 2);
    assert_eq!(toss("", 3), toss("", 3));
}

#[test]
fn a_table_follows_its_rules_in_their_order() {
    // a: 4 points, +1, 1 goal. b: 1 point, -1, 5 goals. c: 2 points, 0, 5 goals.
    let order = |rules: &str| {
        let text = format!(
            "(Tournament t (Round 1 (EveryGroup {rules}) (Group A (Teams 1 2 3)
               (Game 1 (Teams 1 2)) (Game 2 (Teams 2 3)) (Game 3 (Teams 1 3))))
             (Round 1 (Group A (Game 1 (Result 1 0)) (Game 2 (Result 5 5)) (Game 3.0 (Result 0 0)))))"
        );
        classification(&parse(&text, 3).unwrap())
    };
    assert_eq!(order(""), "acb");
    assert_eq!(
        order("(ClassificationRules (Factor 2 (GoalDiff)) (Factor 1 (GoalsScored)))"),
        "cba"
    );
    assert_eq!(order("(EveryGame (Consequence (Win Points 0) (Lose Points 5)))"), "bca");
}

#[test]
fn consequences_carry_teams_through_a_second_group_round() {
    let text = "(Tournament t
      (Round 1 (EveryGroup (NTeams 2) (Consequence (Place 1 (Round 2 (Group C)))))
        (Group A (TeamName 1 d) (Game 1 (Result 0 2))) (Group B (Game 1 (Result 9 1))))
      (Round 2 (Group C (NTeams 2) (Game 1 (Result 0 1))))
      (ClassificationRules (Place 1 (Round 2 (Place 1))) (Place 2 (Round 2 (Place 2)))
        (Place 3 (Round 1 (Place 3))) (Place 4 (Round 1 (Group B (Place 2))))))";
    assert_eq!(classification(&parse(text, 4).unwrap()), "badc");
}

#[test]
fn mistakes_are_shown_where_they_are() {
    for (right, wrong, blamed, cause) in [
        ("(Game 2 (Teams 3 4))", "(Game 2 (Teams 3 9))", "9))", "has no team 9"),
        ("(Game 2 (Teams 3 4))", "(Game 2 (Teams 3 4)", "(Game 2", "left open"),
        ("(Game 2 (Teams 3 4))", "(Game 2 (Teams 3 4)))", "(EveryGroup", "closed early"),
        ("(Game 2 (Teams 3 4))", "(Game 2 (Teams 3) 4))", "4))", "no form of its own"),
        ("(Game 2 (Teams 3 4))", "(Game 2 (Tems 3 4))", "(Tems", "has no place"),
        (
            "(Place 2 (Round 2 (Game SemiFinalB)))",
            "(Place 5 (Round 2 (Game SemiFinalB)))",
            "5 (Round 2",
            "nobody can reach",
        ),
        ("(Game SemiFinalB)))", "(Game SemiFinalX)))", "SemiFinalX", "has no game"),
        ("(Win Place 3)", "(Win Place 1)", "1) (Lose Place 2)", "given twice"),
        ("(Round 2 (Place 4))", "(Round 2 (Place 9))", "9))", "nobody can reach"),
        ("(NTeams 8)", "(NTeams 9)", "9)", "8 teams reach round 1"),
        ("(Win Place 1)", "(Win Game SemiFinalA)", "SemiFinalA) (Lose Place", "teams already"),
        ("basic-d1-s10", "basic-d0-s10", "basic-d0", "1 to 1000 dogs"),
    ] {
        assert!(CUP.contains(right), "{right}");
        let text = CUP.replacen(right, wrong, 1);
        let message = complaint(&text);
        assert!(
            message.starts_with(&place_of(&text, blamed)) && message.contains(cause),
            "{wrong}: {message}"
        );
    }
    let named = CUP.replacen("(Group B", "(Group B (TeamName 1 rex)", 1);
    let message = parse(&named, 8).err().unwrap().to_string();
    assert!(message.starts_with(&place_of(&named, "rex")), "{message}");
    assert!(complaint(&"(".repeat(100_000)).starts_with("line 1, column 1"));
    assert!(complaint(&"(Tournament ".repeat(100_000)).starts_with("line 1, column 1"));
}

#[test]
fn any_lost_or_doubled_bracket_is_blamed_on_a_form_around_it() {
    let start = CUP.find("(Tournament").unwrap();
    let last_line = CUP.trim_end().lines().count();
    for (at, _) in CUP.match_indices(')').filter(|(at, _)| *at > start) {
        let line = CUP[..at].matches('\n').count() + 1;
        for brackets in ["", "))"] {
            let message = complaint(&format!("{}{brackets}{}", &CUP[..at], &CUP[at + 1..]));
            let numbers =
                message.split("line ").skip(1).map(|rest| rest.split(',').next().unwrap());
            let lines: Vec<usize> = numbers.map(|number| number.parse().unwrap()).collect();
            let is_near = lines.iter().any(|named| named.abs_diff(line) <= 3);
            assert!(lines[0] <= line && (is_near || line == last_line), "line {line}: {message}");
        }
    }
}

fn word() -> impl Strategy<Value = String> {
    prop_oneof![
        3 => prop::sample::select(CUP.split_inclusive([' ', ')']).collect::<Vec<_>>()).prop_map(String::from),
        1 => "[()\"; \n0-9.é-]{0,4}",
        1 => "\\((Result|Teams|TeamName|CoinTossFor|NTeams|Place) [0-9a] ?[0-9b]?\\)",
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 2_000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_edit_makes_the_reader_panic(edits in prop::collection::vec((any::<prop::sample::Index>(), word(), any::<bool>()), 1..4)) {
        let mut words: Vec<_> = CUP.split_inclusive([' ', ')']).map(String::from).collect();
        for (at, word, keep) in edits {
            let at = at.index(words.len());
            words[at] = if keep { word + &words[at] } else { word };
        }
        match parse(&words.concat(), 0) {
            Ok(tournament) => prop_assert!(!tournament.to_string().is_empty()),
            Err(error) => prop_assert!(error.to_string().starts_with("line "), "{error:#}"),
        }
    }

    #[test]
    fn what_is_written_reads_back_the_same(
        names in prop::collection::btree_set("[a-c0-9 ()\";é\\\\.]{0,5}", 8),
        goals in prop::collection::vec([0..3_i64, 0..3], 0..=16),
    ) {
        let (names, terms): (Vec<_>, _) = (names.into_iter().collect(), terms());
        let mut cup = Tournament::parse(CUP, &names, terms.clone()).unwrap();
        for goals in goals {
            let (stage, game) = cup.next_game().unwrap();
            let lucky = names[cup.standings.tables[stage].as_ref().unwrap().teams[1]].clone();
            let needs_toss = goals[0] == goals[1] && cup.plan.stages[stage].factors.is_none();
            let coin_toss_for = needs_toss.then(|| form::Word { text: lucky, at: Default::default() });
            let score = game::Score { goals, coin_toss_for, fouls: [goals; 4], ..Default::default() };
            cup.plan.stages[stage].games[game].score = Some(score);
            cup.standings = Standings::new(&cup.plan, &names, 0).unwrap();
        }
        let again = Tournament::parse(&cup.text(), &names, terms.clone()).unwrap();
        prop_assert_eq!(again.text(), cup.text());
        prop_assert_eq!(again.to_string(), cup.to_string());
        prop_assert_eq!(again.structure.to_string(), cup.structure.to_string());
    }
}
