//! A group or a knockout game: teams come in, play, and leave in an order.

use std::collections::BTreeMap;

use anyhow::Result;

use super::form::{Form, Position, Word};
use super::game::{Game, Layouts, Scope};

pub const MOST_IN_GROUP: usize = 256;
pub const MOST_TEAMS: usize = 100_000;

pub struct Stage {
    pub round: String,
    pub name: String,
    pub at: Position,
    /// How a group's table is ordered. A knockout game has none.
    pub factors: Option<Vec<Factor>>,
    pub seats: Vec<Seat>,
    pub games: Vec<Game>,
    /// Where its places lead.
    pub leads: Vec<Lead>,
    /// The places that lead here, as a stage and its place from 0. With none, it takes entrants.
    pub feeders: Vec<(usize, usize)>,
}

pub struct Seat {
    /// The team's number within its group.
    pub number: usize,
    /// The team that the file puts here.
    pub named: Option<Word>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    Points,
    GoalDifference,
    Goals,
}

pub struct Lead {
    /// From 0; a knockout game's winner, then its loser.
    pub place: usize,
    pub to: Target,
}

pub enum Target {
    /// A game may be named without its round.
    Stage { round: Option<Word>, head: &'static str, name: Word },
    /// A place in this round.
    Place(Word),
}

impl Stage {
    /// `scope` is the group and its round's `EveryGroup`.
    pub fn group(scope: &Scope<'_>, round: &Form, layouts: &Layouts) -> Result<Self> {
        let (group, numbers) = (scope.0[0], team_numbers(scope)?);
        let seat_of = |team: &Word| {
            let number = team.count(MOST_TEAMS)?;
            let unknown = || team.at.mistake(format!("{} has no team {team}", group.label()));
            numbers.iter().position(|&known| known == number).ok_or_else(unknown)
        };
        let mut seats: Vec<_> =
            numbers.iter().map(|&number| Seat { number, named: None }).collect();
        for form in group.all("TeamName") {
            let [team, name] = form.exactly("(TeamName 1 NAME)")?;
            if seats[seat_of(team)?].named.replace(name.clone()).is_some() {
                return Err(form.at.mistake(format!("team {team} is named twice")));
            }
        }

        let around = Scope([&scope.0[..], &[round]].concat());
        let layouts = layouts.within(scope)?;
        let defaults = around.of_game(Vec::new())?;
        let game = |own: Vec<&Form>| {
            let scope = Scope([own, defaults.0.clone()].concat());
            let unknown = || {
                let (game, group) = (scope.0[0].label(), group.label());
                scope.0[0]
                    .at
                    .mistake(format!("{game} is unknown in {group}; it has no (Teams 1 2)"))
            };
            let teams = scope.get("Teams")?.ok_or_else(unknown)?;
            let [first, second] = teams.exactly("(Teams 1 2)")?;
            let sides = [seat_of(first)?, seat_of(second)?];
            if sides[0] == sides[1] {
                return Err(second.at.mistake(format!("team {second} cannot play itself")));
            }
            Game::read(&scope, sides, &layouts)?.with_points(&scope)
        };
        let games = games_of(scope)?.into_iter().map(game).collect::<Result<_>>()?;
        Ok(Self {
            factors: Some(factors(scope)?),
            leads: group_leads(scope, seats.len())?,
            ..Self::new(group, round, seats, games)?
        })
    }

    pub fn knockout(game: &Form, round: &Form, layouts: &Layouts) -> Result<Self> {
        const EXAMPLE: &str = "(Win Game Final) or (Win Place 1) in a knockout game";
        let scope = Scope(vec![round]).of_game(vec![game])?;
        let named = match game.one("Teams")? {
            Some(teams) => teams.exactly::<2>("(Teams NAME NAME)")?.clone().map(Some),
            None => [None, None],
        };
        let seats = (1..).zip(named).map(|(number, named)| Seat { number, named }).collect();
        let mut stage = Self::new(game, round, seats, vec![Game::read(&scope, [0, 1], layouts)?])?;

        let consequences = scope.inner("Consequence")?;
        if let Some(tie) = consequences.get("Tie")? {
            return Err(tie.at.mistake("a knockout game cannot end in a tie"));
        }
        for (place, head) in ["Win", "Lose"].into_iter().enumerate() {
            if let Some(form) = consequences.get(head)? {
                let [kind, name] = form.exactly::<2>(EXAMPLE)?.clone();
                let to = match kind.text.to_lowercase().as_str() {
                    "game" => Target::Stage { round: None, head: "Game", name },
                    "group" => Target::Stage { round: None, head: "Group", name },
                    "place" => Target::Place(name),
                    _ => return Err(form.unlike(EXAMPLE)),
                };
                stage.leads.push(Lead { place, to });
            }
        }
        Ok(stage)
    }

    fn new(form: &Form, round: &Form, seats: Vec<Seat>, games: Vec<Game>) -> Result<Self> {
        let (round, name, at) = (round.name()?.key(), form.name()?.key(), form.at);
        let (leads, feeders) = Default::default();
        Ok(Self { round, name, at, factors: None, seats, games, leads, feeders })
    }

    pub fn head(&self) -> &'static str {
        if self.factors.is_some() { "Group" } else { "Game" }
    }

    /// Like `group A` or `game Final`.
    pub fn title(&self) -> String {
        format!("{} {}", self.head().to_lowercase(), self.name)
    }
}

/// A game of everybody against everybody, for a group that lists no games.
pub fn missing_fixtures(scope: &Scope<'_>) -> Result<Vec<Form>> {
    let mut games = scope.0.iter().flat_map(|form| form.all("Game"));
    if games.any(|game| game.all("Teams").next().is_some()) {
        return Ok(Vec::new());
    }
    let teams = team_numbers(scope)?;
    // By distance in the list, so that all teams get going early.
    let pairs = (1..teams.len()).flat_map(|gap| teams.iter().zip(&teams[gap..]));
    let game = |(id, (first, second))| {
        Form::new("Game", [id]).holding([Form::new("Teams", [first, second])])
    };
    Ok((1..).zip(pairs).map(game).collect())
}

fn team_numbers(scope: &Scope<'_>) -> Result<Vec<usize>> {
    let group = scope.0[0];
    let size = |form: &Form| form.exactly::<1>("(NTeams 4)")?[0].count(MOST_IN_GROUP);
    let stated = scope.get("NTeams")?.map(size).transpose()?;
    let Some(teams) = scope.get("Teams")? else {
        let needs = format!("{} needs (Teams 1 2 3 4) or (NTeams 4)", group.label());
        return Ok((1..=stated.ok_or_else(|| group.at.mistake(needs))?).collect());
    };
    let count = teams.words.len();
    if !(1..=MOST_IN_GROUP).contains(&count) {
        return Err(teams.at.mistake(format!("a group has 1 to {MOST_IN_GROUP} teams")));
    }
    if let Some(stated) = stated.filter(|&stated| stated != count) {
        return Err(teams.at.mistake(format!("here are {count} teams, but NTeams is {stated}")));
    }
    let mut numbers = Vec::new();
    for team in &teams.words {
        let number = team.count(MOST_TEAMS)?;
        if numbers.contains(&number) {
            return Err(team.at.mistake(format!("team {team} is listed twice")));
        }
        numbers.push(number);
    }
    Ok(numbers)
}

/// Each game's forms: the group's own, then that of `EveryGroup`.
fn games_of<'a>(scope: &Scope<'a>) -> Result<Vec<Vec<&'a Form>>> {
    let (mut places, mut games) = (BTreeMap::new(), Vec::<Vec<_>>::new());
    for game in scope.0.iter().rev().flat_map(|form| form.all("Game")) {
        let place = *places.entry(game.name()?.key()).or_insert(games.len());
        games.resize(places.len(), Vec::new());
        games[place].insert(0, game);
    }
    if let Some(result) = scope.0[1..]
        .iter()
        .flat_map(|every| every.all("Game"))
        .find_map(|game| game.all("Result").next())
    {
        return Err(result.at.mistake("a result belongs in its own group, not in EveryGroup"));
    }
    Ok(games)
}

fn factors(scope: &Scope<'_>) -> Result<Vec<Factor>> {
    let factor = |form: &Form| match form.head {
        "SumOfPoints" => Factor::Points,
        "GoalDiff" => Factor::GoalDifference,
        _ => Factor::Goals,
    };
    Ok(match scope.numbered("ClassificationRules", "(Factor 1 (SumOfPoints))")? {
        Some(rules) => rules.into_iter().map(factor).collect(),
        None => vec![Factor::Points, Factor::GoalDifference, Factor::Goals],
    })
}

fn group_leads(scope: &Scope<'_>, teams: usize) -> Result<Vec<Lead>> {
    const EXAMPLE: &str = "(Place 1 (Round 2 (Game Final))) or (Place 1 (Round 2 (Group E)))";
    let mut leads = BTreeMap::new();
    // The group's own come last, and replace the defaults.
    for consequence in scope.inner("Consequence")?.0.into_iter().rev() {
        let mut given = Vec::new();
        for form in &consequence.forms {
            let ([number], round) = form.pair(EXAMPLE)?;
            let ([round], target) = round.pair(EXAMPLE)?;
            let place = number.count(MOST_TEAMS)?;
            if target.head == "Place" || !target.forms.is_empty() {
                return Err(form.unlike(EXAMPLE));
            } else if place > teams {
                let trouble = format!("nobody can reach place {place} in a group of {teams}");
                return Err(number.at.mistake(trouble));
            } else if given.contains(&place) {
                return Err(number.at.mistake(format!("place {place} already leads somewhere")));
            }
            let (round, name) = (Some(round.clone()), target.name()?.clone());
            leads.insert(place - 1, Target::Stage { round, head: target.head, name });
            given.push(place);
        }
    }
    Ok(leads.into_iter().map(|(place, to)| Lead { place, to }).collect())
}
