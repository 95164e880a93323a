//! The terms of one game, and its result, as a file states them.

use std::sync::Arc;

use anyhow::{Context, Result};
use sheepdog_env::{Configuration, World};

use super::form::{Form, Position, Word};
use crate::Suite;

/// Of each configuration of the suite.
const DEFAULT_LAYOUTS: usize = 2;
const MOST_LAYOUTS: usize = 1_000;
const MOST_CONFIGURATIONS: usize = 100;
const MOST_EXTRA_TICKS: i64 = 1_000_000;
const MOST_POINTS: i64 = 1_000_000;
const MOST_GOALS: i64 = 1_000_000_000;
pub const FOULS: [&str; 4] = ["Illegal", "Late", "Unreadable", "Forfeits"];

/// A form, then those that give it defaults, nearest first.
#[derive(Clone)]
pub struct Scope<'a>(pub Vec<&'a Form>);

pub struct Game {
    pub id: String,
    /// Indices among its stage's teams.
    pub sides: [usize; 2],
    pub layouts: usize,
    pub configurations: Arc<[Configuration]>,
    /// For a win, a tie and a loss in a group.
    pub points: [i64; 3],
    pub tie_breakers: Vec<TieBreaker>,
    /// What the organisers wrote: the field, the referees and the time.
    pub notes: String,
    pub score: Option<Score>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TieBreaker {
    Extension { ticks: u32 },
    GoldenGoal { ticks: u32 },
    CoinToss,
}

#[derive(Clone, Debug, Default)]
pub struct Score {
    pub goals: [i64; 2],
    /// The tie-breaker whose goals are among those above.
    pub decided_by: Option<String>,
    pub coin_toss_for: Option<Word>,
    /// Each of [`FOULS`], for each side.
    pub fouls: [[i64; 2]; 4],
    pub at: Position,
}

impl<'a> Scope<'a> {
    pub fn get(&self, head: &str) -> Result<Option<&'a Form>> {
        self.0.iter().find_map(|form| form.one(head).transpose()).transpose()
    }

    /// The forms of this head in each of these.
    pub fn inner(&self, head: &str) -> Result<Self> {
        let forms = self.0.iter().filter_map(|form| form.one(head).transpose());
        Ok(Self(forms.collect::<Result<_>>()?))
    }

    /// The scope of a game that `own` describes, within this group or round.
    pub fn of_game(&self, mut own: Vec<&'a Form>) -> Result<Self> {
        for form in &self.0 {
            own.extend(form.one("EveryGame")?);
        }
        Ok(Self(own))
    }

    /// The forms `(head 1 (...))` within the nearest `list`, in the order of their numbers.
    pub fn numbered(&self, list: &str, example: &str) -> Result<Option<Vec<&'a Form>>> {
        let Some(list) = self.get(list)? else { return Ok(None) };
        let mut items = std::collections::BTreeMap::new();
        for item in &list.forms {
            let ([number], inner) = item.pair(example)?;
            if items.insert(number.number(0..=1_000)?, inner).is_some() {
                return Err(number.at.mistake(format!("there are two of {}", item.label())));
            }
        }
        Ok(Some(items.into_values().collect()))
    }
}

impl Game {
    /// `layouts` holds the nearest `(Layouts ...)` around the game, which it may overrule.
    pub fn read(scope: &Scope<'_>, sides: [usize; 2], layouts: &Layouts) -> Result<Self> {
        let Layouts(layouts, configurations) = layouts.within(scope)?;
        let mut notes = Vec::new();
        for head in ["field", "referee", "schedule"] {
            let words = |form: &Form| form.words.iter().map(|word| word.text.clone()).collect();
            let words: Option<Vec<_>> = scope.get(head)?.map(words);
            notes.extend(words.map(|words| format!("{head} {}", words.join(" "))));
        }
        let rules = scope.numbered("Tiebrakers", "(TB 1 (Extension 3000))")?.unwrap_or_default();
        Ok(Self {
            id: scope.0[0].name()?.key(),
            sides,
            layouts,
            configurations,
            points: [3, 1, 0],
            tie_breakers: rules.into_iter().map(TieBreaker::read).collect::<Result<_>>()?,
            notes: notes.join(", "),
            score: Score::read(scope.0[0])?,
        })
    }

    /// Takes a group game's points from its consequences.
    pub fn with_points(mut self, scope: &Scope<'_>) -> Result<Self> {
        const EXAMPLE: &str = "(Win Points 3) in a group";
        let consequences = scope.inner("Consequence")?;
        for (points, head) in self.points.iter_mut().zip(["Win", "Tie", "Lose"]) {
            if let Some(form) = consequences.get(head)? {
                let [unit, number] = form.exactly(EXAMPLE)?;
                if !unit.text.eq_ignore_ascii_case("Points") {
                    return Err(form.unlike(EXAMPLE));
                }
                *points = number.number(-MOST_POINTS..=MOST_POINTS)?;
            }
        }
        Ok(self)
    }
}

/// How many layouts of each of which configurations make a game.
#[derive(Clone)]
pub struct Layouts(usize, Arc<[Configuration]>);

impl Layouts {
    pub fn of_suite(world: &World, suite: Option<&str>) -> Result<Self> {
        let configurations = match suite {
            None => world.study().quick.clone(),
            Some(name) => {
                let suite = Suite::named(world, name, Some(1), 0)?;
                suite.trials().iter().map(|trial| trial.field().configuration()).collect()
            }
        };
        Ok(Self(DEFAULT_LAYOUTS, configurations.into()))
    }

    /// These, unless `scope` has its own. A count alone keeps the configurations.
    pub fn within(&self, scope: &Scope<'_>) -> Result<Self> {
        let Some(form) = scope.get("Layouts")? else { return Ok(self.clone()) };
        let parts = form.words.split_first();
        let (count, names) = parts.ok_or_else(|| form.unlike("(Layouts 3 basic-d3-s50)"))?;
        let mut configurations = Vec::new();
        for name in names {
            let configuration = name.text.parse().context(name.at)?;
            if configurations.contains(&configuration) || names.len() > MOST_CONFIGURATIONS {
                let rule = format!("name up to {MOST_CONFIGURATIONS} configurations, each once");
                return Err(name.at.mistake(rule));
            }
            configurations.push(configuration);
        }
        let configurations = if names.is_empty() { self.1.clone() } else { configurations.into() };
        Ok(Self(count.count(MOST_LAYOUTS)?, configurations))
    }
}

impl TieBreaker {
    fn read(form: &Form) -> Result<Self> {
        let ticks = || {
            let [ticks] = form.exactly(&format!("({} 3000)", form.head))?;
            anyhow::Ok(ticks.number(0..=MOST_EXTRA_TICKS)? as u32)
        };
        match (form.head, &form.words[..]) {
            ("Extension", _) => Ok(Self::Extension { ticks: ticks()? }),
            ("GoldenGoal", _) => Ok(Self::GoldenGoal { ticks: ticks()? }),
            ("CoinToss", []) => Ok(Self::CoinToss),
            (_, [what]) if what.text.eq_ignore_ascii_case("CoinToss") => Ok(Self::CoinToss),
            _ => Err(form.unlike("(ThirdTB CoinToss)")),
        }
    }
}

impl Score {
    fn read(game: &Form) -> Result<Option<Self>> {
        let Some(result) = game.one("Result")? else { return Ok(None) };
        let both = |form: &Form, most| {
            let [first, second] = form.exactly(&format!("({} 0 2)", form.head))?;
            anyhow::Ok([first.number(0..=most)?, second.number(0..=most)?])
        };
        let name = |head| game.one(head)?.map(|form| form.name().cloned()).transpose();
        let (mut fouls, counts) = ([[0; 2]; 4], Scope(vec![game]).inner("Fouls")?);
        for (fouls, head) in fouls.iter_mut().zip(FOULS) {
            *fouls = counts.get(head)?.map_or(Ok([0; 2]), |form| both(form, i64::MAX))?;
        }
        Ok(Some(Self {
            goals: both(result, MOST_GOALS)?,
            decided_by: name("DecidedBy")?.map(|word| word.text),
            coin_toss_for: name("CoinTossFor")?,
            fouls,
            at: result.at,
        }))
    }

    pub fn forms(&self) -> Vec<Form> {
        let mut forms = vec![Form::new("Result", self.goals)];
        forms.extend(self.decided_by.iter().map(|rule| Form::new("DecidedBy", [rule])));
        forms.extend(self.coin_toss_for.iter().map(|team| Form::new("CoinTossFor", [&team.text])));
        let fouls = FOULS.into_iter().zip(self.fouls).filter(|(_, counts)| *counts != [0; 2]);
        let fouls = Form::bare("Fouls").holding(fouls.map(|(head, each)| Form::new(head, each)));
        forms.extend((!fouls.forms.is_empty()).then_some(fouls));
        forms
    }
}
