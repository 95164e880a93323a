//! Who stands where, worked out from the results so far.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use rand::RngExt;
use sheepdog_env::{Generator, Purpose, generator};

use super::form::Word;
use super::plan::{Plan, Source};
use super::stage::{Factor, Stage};

/// A team is an index among the entrants.
pub type Team = usize;

pub struct Standings {
    /// For each stage, once its teams are known.
    pub tables: Vec<Option<Table>>,
    /// Those of the final places that are settled.
    pub places: BTreeMap<usize, Team>,
}

pub struct Table {
    /// By seat.
    pub teams: Vec<Team>,
    /// Best first.
    pub lines: Vec<Line>,
    pub is_final: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Line {
    pub team: Team,
    /// Games won, tied and lost.
    pub record: [usize; 3],
    pub scored: i64,
    pub conceded: i64,
    pub points: i64,
    /// Orders teams that no rule separates.
    lot: u64,
}

/// The generator for one matter in one stage, whatever else has been drawn or played.
pub fn stream(seed: u64, stage: &Stage, matter: &str) -> Generator {
    let path = format!("{}\n{}\n{matter}", stage.round, stage.name);
    generator(seed, Purpose::Evaluation, &path.bytes().map(u64::from).collect::<Vec<_>>())
}

impl Standings {
    pub fn new(plan: &Plan, names: &[String], seed: u64) -> Result<Self> {
        let (wanted, given) = (plan.entrants(), names.len());
        ensure!(
            wanted == given,
            "the tournament is for {wanted} dogs, not {given}; name one for each team"
        );
        let opening = plan.opening_stages().flat_map(|stage| &stage.seats);
        let named: Vec<_> = opening.map(|seat| seat.named.as_ref()).collect();
        let mut entrants = seated((0..given).collect(), &named, names)?.into_iter();
        let mut opening_teams: Vec<Vec<Team>> = Vec::new();
        for stage in &plan.stages {
            let count = if stage.feeders.is_empty() { stage.seats.len() } else { 0 };
            opening_teams.push(entrants.by_ref().take(count).collect());
        }

        let tables = plan.stages.iter().map(|_| None).collect();
        let mut standings = Self { tables, places: BTreeMap::new() };
        for &at in &plan.order {
            let stage = &plan.stages[at];
            let arrivals =
                stage.feeders.iter().map(|&(from, place)| standings.team_at(from, place));
            let named: Vec<_> = stage.seats.iter().map(|seat| seat.named.as_ref()).collect();
            let teams = match arrivals.collect::<Option<Vec<_>>>() {
                Some(arrivals) if arrivals.is_empty() => std::mem::take(&mut opening_teams[at]),
                Some(arrivals) => seated(arrivals, &named, names)?,
                None => match stage.games.iter().find_map(|game| game.score.as_ref()) {
                    Some(score) => {
                        return Err(score.at.mistake(format!(
                            "{} has a result, but a game that leads to it has none",
                            stage.title()
                        )));
                    }
                    None => continue,
                },
            };
            standings.tables[at] = Some(Table::new(stage, teams, names, seed)?);
        }
        let places = plan.places.iter();
        standings.places = places
            .filter_map(|(&place, source)| Some((place, standings.team_from(source, plan)?)))
            .collect();
        Ok(standings)
    }

    pub fn team_at(&self, stage: usize, place: usize) -> Option<Team> {
        Some(self.tables[stage].as_ref().filter(|table| table.is_final)?.lines[place].team)
    }

    /// Whether a lot or a coin toss gave the team from `source` its place, against one that did as well.
    pub fn is_by_lot(&self, source: &Source, plan: &Plan) -> bool {
        let stages = match source {
            Source::Stage(stage, _) => std::slice::from_ref(stage),
            Source::Groups(groups, _) => groups,
        };
        let merits = |line: &Line| match &plan.stages[stages[0]].factors {
            Some(factors) => line.merits(factors),
            None => vec![line.scored],
        };
        let tables = stages.iter().filter_map(|&it| Some((it, self.tables[it].as_ref()?)));
        let lines = tables.flat_map(|(stage, table)| {
            (0..).zip(&table.lines).map(move |(place, line)| (stage, place, line))
        });
        let team = self.team_from(source, plan);
        lines.clone().find(|it| Some(it.2.team) == team).is_some_and(|(stage, place, own)| {
            let mut rivals =
                lines.filter(|it| Some(it.2.team) != team && (it.0 == stage || it.1 == place));
            rivals.any(|it| merits(it.2) == merits(own))
        })
    }

    fn team_from(&self, source: &Source, plan: &Plan) -> Option<Team> {
        let (groups, wanted) = match source {
            Source::Stage(stage, place) => return self.team_at(*stage, *place),
            Source::Groups(groups, place) => (groups, *place),
        };
        let (mut all, factors) = (Vec::new(), plan.stages[groups[0]].factors.as_deref()?);
        for &group in groups {
            all.extend(
                self.tables[group]
                    .as_ref()
                    .filter(|table| table.is_final)?
                    .lines
                    .iter()
                    .enumerate(),
            );
        }
        all.sort_by_cached_key(|(place, line)| (*place, Reverse(line.merits(factors)), line.lot));
        Some(all.get(wanted)?.1.team)
    }
}

impl Table {
    fn new(stage: &Stage, teams: Vec<Team>, names: &[String], seed: u64) -> Result<Self> {
        let mut lots = stream(seed, stage, "lots");
        let line = |&team| Line { team, lot: lots.random(), ..Line::default() };
        let mut lines: Vec<_> = teams.iter().map(line).collect();
        for game in &stage.games {
            let Some(score) = &game.score else { continue };
            let mut goals = score.goals;
            if stage.factors.is_none() && goals[0] == goals[1] {
                let undecided =
                    || score.at.mistake("a tied knockout game needs (CoinTossFor NAME)");
                let winner = score.coin_toss_for.as_ref().ok_or_else(undecided)?;
                goals[find(&teams, winner, names)?] += 1;
            }
            for (side, seat) in game.sides.into_iter().enumerate() {
                let (line, outcome) =
                    (&mut lines[seat], (1 + (goals[1 - side] - goals[side]).signum()) as usize);
                line.record[outcome] += 1;
                line.points += game.points[outcome];
                line.scored += score.goals[side];
                line.conceded += score.goals[1 - side];
            }
        }
        let factors = stage.factors.as_deref().unwrap_or(&[Factor::Points]);
        lines.sort_by_cached_key(|line| (Reverse(line.merits(factors)), line.lot));
        Ok(Self { teams, lines, is_final: stage.games.iter().all(|game| game.score.is_some()) })
    }
}

impl Line {
    pub fn merits(&self, factors: &[Factor]) -> Vec<i64> {
        let merit = |factor: &Factor| match factor {
            Factor::Points => self.points,
            Factor::GoalDifference => self.scored - self.conceded,
            Factor::Goals => self.scored,
        };
        factors.iter().map(merit).collect()
    }
}

/// Teams go to the seats that name them, and the rest fill the other seats in order.
fn seated(arrivals: Vec<Team>, named: &[Option<&Word>], names: &[String]) -> Result<Vec<Team>> {
    let mut waiting: Vec<_> = arrivals.iter().copied().map(Some).collect();
    let mut take = |name: &Word| {
        let team = waiting[find(&arrivals, name, names)?].take();
        team.ok_or_else(|| name.at.mistake(format!("the team {name} is in two places at once")))
    };
    let seats: Vec<_> =
        named.iter().map(|name| name.map(&mut take).transpose()).collect::<Result<_>>()?;
    let mut rest = waiting.into_iter().flatten();
    Ok(seats.into_iter().filter_map(|team| team.or_else(|| rest.next())).collect())
}

/// Where among `teams` the one called `name` is. A number means that dog of the command line.
fn find(teams: &[Team], name: &Word, names: &[String]) -> Result<usize> {
    let by_name = names.iter().position(|known| *known == name.text);
    let team = by_name.or_else(|| Some(name.count(names.len()).ok()? - 1));
    teams.iter().position(|&each| Some(each) == team).ok_or_else(|| {
        let here: Vec<_> = teams.iter().take(20).map(|&team| names[team].as_str()).collect();
        let mend = if team.is_none() { "; name a dog so with NAME=DOG" } else { "" };
        name.at.mistake(format!("the team {name} is not among {}{mend}", here.join(", ")))
    })
}
