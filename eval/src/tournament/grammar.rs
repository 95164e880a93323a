//! Which form may stand in which. No form can hold itself, which bounds the nesting.

/// The heads that a form may hold, each with what it may hold in turn.
#[derive(Clone, Copy)]
pub struct Rule(&'static [&'static [(&'static str, Rule)]]);

const WORDS: Rule = Rule(&[]);

pub const FILE: Rule = Rule(&[&[("Tournament", TOURNAMENT)]]);
const TOURNAMENT: Rule = Rule(&[&[
    ("Round", ROUND),
    ("ClassificationRules", PLACES),
    ("Layouts", WORDS),
    ("Classification", Rule(&[&[("Place", Rule(&[&[("Team", WORDS)]]))]])),
    ("PlayedWith", PLAYED_WITH),
    ("Programs", Rule(&[&[("Program", WORDS)]])),
]]);
const PLAYED_WITH: Rule = Rule(&[&[
    ("Seed", WORDS),
    ("MaxTicks", WORDS),
    ("Play", WORDS),
    ("ThinkMs", WORDS),
    ("World", WORDS),
    ("Suite", WORDS),
]]);
const ROUND: Rule = Rule(&[&[
    ("NTeams", WORDS),
    ("EveryGroup", Rule(&[ANY_GROUP])),
    ("EveryGame", Rule(&[ANY_GAME, TIE_BREAKERS])),
    ("Group", Rule(&[ANY_GROUP, &[("TeamName", WORDS)]])),
    ("Game", Rule(&[ANY_GAME, ONE_GAME, TIE_BREAKERS, KNOCKOUT_RESULT])),
    ("Layouts", WORDS),
]]);

const ANY_GROUP: &[(&str, Rule)] = &[
    ("NTeams", WORDS),
    ("Teams", WORDS),
    ("EveryGame", Rule(&[ANY_GAME])),
    ("Game", Rule(&[ANY_GAME, ONE_GAME])),
    ("ClassificationRules", Rule(&[&[("Factor", FACTOR)]])),
    ("Consequence", PLACES),
    ("Layouts", WORDS),
];
const FACTOR: Rule =
    Rule(&[&[("SumOfPoints", WORDS), ("GoalDiff", WORDS), ("GoalsScored", WORDS)]]);

const ANY_GAME: &[(&str, Rule)] = &[
    ("Consequence", Rule(&[&[("Win", WORDS), ("Lose", WORDS), ("Tie", WORDS)]])),
    ("Layouts", WORDS),
    ("field", WORDS),
    ("referee", WORDS),
    ("schedule", WORDS),
];
const ONE_GAME: &[(&str, Rule)] = &[("Teams", WORDS), ("Result", WORDS), ("Fouls", FOULS)];
const FOULS: Rule =
    Rule(&[&[("Illegal", WORDS), ("Late", WORDS), ("Unreadable", WORDS), ("Forfeits", WORDS)]]);
const KNOCKOUT_RESULT: &[(&str, Rule)] = &[("DecidedBy", WORDS), ("CoinTossFor", WORDS)];
const TIE_BREAKERS: &[(&str, Rule)] = &[("Tiebrakers", Rule(&[&[("TB", TIE_BREAKER)]]))];
const TIE_BREAKER: Rule = Rule(&[&[
    ("Extension", WORDS),
    ("GoldenGoal", WORDS),
    ("ThirdTB", WORDS),
    ("CoinToss", WORDS),
]]);

/// `(Place 1 (Round 2 ...))`, which says where a place leads, or where it comes from.
const PLACES: Rule = Rule(&[&[("Place", Rule(&[&[("Round", IN_ROUND)]]))]]);
const IN_ROUND: Rule =
    Rule(&[&[("Game", WORDS), ("Place", WORDS), ("Group", Rule(&[&[("Place", WORDS)]]))]]);

impl Rule {
    /// The spelling and the rule of `head`, if it may stand here.
    pub fn find(self, head: &str) -> Option<(&'static str, Self)> {
        // The misspelling is the format's own.
        let head = if head.eq_ignore_ascii_case("Tiebreakers") { "Tiebrakers" } else { head };
        self.entries().find(|(known, _)| known.eq_ignore_ascii_case(head))
    }

    pub fn heads(self) -> Vec<&'static str> {
        self.entries().map(|(head, _)| head).collect()
    }

    fn entries(self) -> impl Iterator<Item = (&'static str, Self)> {
        self.0.iter().copied().flatten().copied()
    }
}
