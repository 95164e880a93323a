//! Tables, the bracket and the classification, as text for a terminal.

use std::fmt;

use super::Tournament;
use super::game::{FOULS, Game, Score};
use super::stage::Stage;
use super::standings::{Line, Table, Team};
use crate::columns::{column, name, render};

const NAME_WIDTH: usize = 30;

impl fmt::Display for Tournament {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.terms.world {
            world if world.is_course() => writeln!(out, "{}", self.plan.name)?,
            world => writeln!(out, "{}, in the world {}", self.plan.name, world.label())?,
        }
        for (at, stage) in self.plan.stages.iter().enumerate() {
            if stage.factors.is_some() {
                writeln!(out, "\nRound {}, {}\n", stage.round, stage.title())?;
                self.write_group(out, at)?;
            } else if !self.winner_plays_on(at) {
                writeln!(out, "\nRound {}, {}", stage.round, self.knockout(at))?;
                self.write_bracket(out, at, "")?;
            }
        }
        self.write_fouls(out)?;
        let places: Vec<_> = self.standings.places.iter().collect();
        if !places.is_empty() {
            let columns = [
                column("place", &places, |(place, _)| place.to_string()),
                column("dog", &places, |&(_, &team)| self.team(team)),
            ];
            write!(out, "\nFinal classification\n\n{}", render(&columns, 2))?;
        }
        Ok(())
    }
}

impl Tournament {
    fn team(&self, team: Team) -> String {
        name(&self.names[team], NAME_WIDTH)
    }

    /// Like `tree 7:5 fetch`.
    pub(super) fn score_line(&self, table: &Table, game: &Game) -> String {
        let [first, second] = game.sides.map(|seat| self.team(table.teams[seat]));
        let Some(Score { goals: [own, other], decided_by, coin_toss_for, .. }) = &game.score else {
            return format!("{first} v {second}");
        };
        let how = match (coin_toss_for, decided_by) {
            (Some(team), _) => format!(", coin toss for {}", name(&team.text, NAME_WIDTH)),
            (_, Some(rule)) => format!(", by {rule}"),
            _ => String::new(),
        };
        format!("{first} {own}:{other} {second}{how}")
    }

    fn write_group(&self, out: &mut fmt::Formatter<'_>, at: usize) -> fmt::Result {
        let stage = &self.plan.stages[at];
        let Some(table) = &self.standings.tables[at] else {
            return stage
                .feeders
                .iter()
                .try_for_each(|&from| writeln!(out, "{}", self.origin(from)));
        };
        let lines: Vec<(usize, &Line)> = (1..).zip(&table.lines).collect();
        let merits = |line: &Line| line.merits(stage.factors.as_deref().unwrap_or_default());
        let by_lot = |line: &Line| {
            table.is_final
                && table.lines.iter().filter(|other| merits(other) == merits(line)).count() > 1
        };
        let mut columns = vec![
            column("place", &lines, |(place, line)| {
                format!("{place}{}", if by_lot(line) { " (lot)" } else { "" })
            }),
            column("dog", &lines, |(_, line)| self.team(line.team)),
        ];
        for (outcome, heading) in ["won", "tied", "lost"].into_iter().enumerate() {
            columns.push(column(heading, &lines, |(_, line)| line.record[outcome].to_string()));
        }
        columns.push(column("goals", &lines, |(_, line)| {
            format!("{}:{}", line.scored, line.conceded)
        }));
        columns.push(column("points", &lines, |(_, line)| line.points.to_string()));
        writeln!(out, "{}", render(&columns, 2))?;
        let games = [
            column("game", &stage.games, |game| game.id.clone()),
            column("result", &stage.games, |game| self.score_line(table, game)),
            column("", &stage.games, |game| game.notes.clone()),
        ];
        write!(out, "{}", render(&games, 3))
    }

    fn winner_plays_on(&self, at: usize) -> bool {
        let is_next = |stage: &Stage| stage.factors.is_none() && stage.feeders.contains(&(at, 0));
        self.plan.stages.iter().any(is_next)
    }

    fn knockout(&self, at: usize) -> String {
        let (stage, table) = (&self.plan.stages[at], self.standings.tables[at].as_ref());
        let (game, mut text) = (&stage.games[0], stage.name.clone());
        text.extend(table.map(|table| format!(": {}", self.score_line(table, game))));
        text.extend((!game.notes.is_empty()).then(|| format!(" ({})", game.notes)));
        text
    }

    /// The ways by which the teams of a knockout game came to it.
    fn write_bracket(&self, out: &mut fmt::Formatter<'_>, at: usize, margin: &str) -> fmt::Result {
        let branches = [("├─", "│  "), ("└─", "   ")];
        for (&(from, place), (branch, below)) in self.plan.stages[at].feeders.iter().zip(branches) {
            if self.plan.stages[from].factors.is_none() && place == 0 {
                writeln!(out, "{margin}{branch} {}", self.knockout(from))?;
                self.write_bracket(out, from, &format!("{margin}{below}"))?;
            } else {
                writeln!(out, "{margin}{branch} {}", self.origin((from, place)))?;
            }
        }
        Ok(())
    }

    fn origin(&self, (from, place): (usize, usize)) -> String {
        let stage = &self.plan.stages[from];
        let origin = match stage.factors {
            Some(_) => format!("place {} in {}", place + 1, stage.title()),
            None => format!("{} of {}", ["winner", "loser"][place], stage.name),
        };
        let team = self.standings.team_at(from, place);
        team.map_or(origin.clone(), |team| format!("{}, {origin}", self.team(team)))
    }

    fn write_fouls(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut totals = vec![[0_i64; FOULS.len()]; self.names.len()];
        for (stage, table) in self.plan.stages.iter().zip(&self.standings.tables) {
            for game in &stage.games {
                let Some((table, score)) = table.as_ref().zip(game.score.as_ref()) else {
                    continue;
                };
                for (side, seat) in game.sides.into_iter().enumerate() {
                    for (total, fouls) in totals[table.teams[seat]].iter_mut().zip(score.fouls) {
                        *total = total.saturating_add(fouls[side]);
                    }
                }
            }
        }
        let guilty: Vec<_> =
            totals.iter().enumerate().filter(|(_, fouls)| **fouls != [0; 4]).collect();
        if guilty.is_empty() {
            return Ok(());
        }
        let mut columns = vec![column("dog", &guilty, |(team, _)| self.team(*team))];
        for (kind, heading) in FOULS.into_iter().enumerate() {
            columns.push(column(&heading.to_lowercase(), &guilty, |(_, fouls)| {
                fouls[kind].to_string()
            }));
        }
        write!(out, "\nFouls\n\n{}", render(&columns, 1))
    }
}
