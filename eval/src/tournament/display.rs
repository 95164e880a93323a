//! Tables, the bracket and the classification, for a terminal and for a web page.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use sheepdog_env::io::Output;

use super::Tournament;
use super::game::{FOULS, Game, Score};
use super::stage::Stage;
use super::standings::{Line, Table, Team};
use crate::columns::{Column, Names, column, name, render};
use crate::page;

const NAME_WIDTH: usize = 30;

#[derive(Serialize)]
struct Section {
    title: String,
    parts: Vec<Part>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    /// The first `names` columns hold text, and the rest figures.
    Table {
        columns: Vec<Column>,
        names: usize,
    },
    Lines(Vec<String>),
    /// The ways to the knockout game of the title.
    Bracket(Vec<Branch>),
}

/// A game, or where a team came from, with the ways that led there.
#[derive(Serialize)]
struct Branch {
    text: String,
    from: Vec<Branch>,
}

impl fmt::Display for Tournament {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.title())?;
        for Section { title, parts } in self.sections() {
            writeln!(out, "\n{title}")?;
            for part in parts {
                match part {
                    Part::Table { columns, names } => write!(out, "\n{}", render(&columns, names))?,
                    Part::Lines(lines) => writeln!(out, "\n{}", lines.join("\n"))?,
                    Part::Bracket(branches) => write_bracket(out, &branches, "")?,
                }
            }
        }
        Ok(())
    }
}

fn write_bracket(out: &mut fmt::Formatter<'_>, branches: &[Branch], margin: &str) -> fmt::Result {
    for (Branch { text, from }, (fork, below)) in
        branches.iter().zip([("├─", "│  "), ("└─", "   ")])
    {
        writeln!(out, "{margin}{fork} {text}")?;
        write_bracket(out, from, &format!("{margin}{below}"))?;
    }
    Ok(())
}

impl Tournament {
    /// Writes a web page with the tables and the bracket, and `notes` on top.
    pub fn write_report(&self, file: &Path, notes: &[String]) -> Result<()> {
        let tournament = serde_json::json!({ "title": self.title(), "notes": notes, "sections": self.sections() });
        page::write(
            file,
            Output::Report,
            &serde_json::json!({ "tournament": tournament, "replays": [] }),
        )
    }

    fn title(&self) -> String {
        match &self.terms.world {
            world if world.is_default() => self.plan.name.clone(),
            world => format!("{}, in the world {}", self.plan.name, world.title()),
        }
    }

    fn sections(&self) -> Vec<Section> {
        let mut sections = Vec::new();
        let mut add = |title: String, parts| sections.push(Section { title, parts });
        for (at, stage) in self.plan.stages.iter().enumerate() {
            if stage.factors.is_some() {
                add(format!("Round {}, {}", stage.round, stage.title()), self.group(at));
            } else if !self.winner_plays_on(at) {
                let bracket = vec![Part::Bracket(self.bracket(at))];
                add(format!("Round {}, {}", stage.round, self.knockout(at)), bracket);
            }
        }
        if let Some(fouls) = self.fouls() {
            add("Fouls".to_owned(), vec![fouls]);
        }
        let places: Vec<_> = self.standings.places.iter().collect();
        if !places.is_empty() {
            let columns = vec![
                column("place", &places, |(place, _)| {
                    let is_by_lot = self.standings.is_by_lot(&self.plan.places[place], &self.plan);
                    format!("{place}{}", if is_by_lot { " (lot)" } else { "" })
                }),
                column("dog", &places, |&(_, &team)| self.team(team)),
            ];
            add("Final classification".to_owned(), vec![Part::Table { columns, names: 2 }]);
        }
        sections
    }

    fn team(&self, team: Team) -> String {
        Names::new(self.names.iter().map(String::as_str), NAME_WIDTH).of(&self.names[team])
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

    fn group(&self, at: usize) -> Vec<Part> {
        let stage = &self.plan.stages[at];
        let Some(table) = &self.standings.tables[at] else {
            return vec![Part::Lines(
                stage.feeders.iter().map(|&from| self.origin(from)).collect(),
            )];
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
        let games = vec![
            column("game", &stage.games, |game| game.id.clone()),
            column("result", &stage.games, |game| self.score_line(table, game)),
            column("", &stage.games, |game| game.notes.clone()),
        ];
        vec![Part::Table { columns, names: 2 }, Part::Table { columns: games, names: 3 }]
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
    fn bracket(&self, at: usize) -> Vec<Branch> {
        let branch =
            |&(from, place): &(usize, usize)| match self.plan.stages[from].factors.is_none()
                && place == 0
            {
                true => Branch { text: self.knockout(from), from: self.bracket(from) },
                false => Branch { text: self.origin((from, place)), from: Vec::new() },
            };
        self.plan.stages[at].feeders.iter().map(branch).collect()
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

    fn fouls(&self) -> Option<Part> {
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
            return None;
        }
        let mut columns = vec![column("dog", &guilty, |(team, _)| self.team(*team))];
        for (kind, heading) in FOULS.into_iter().enumerate() {
            columns.push(column(&heading.to_lowercase(), &guilty, |(_, fouls)| {
                fouls[kind].to_string()
            }));
        }
        Some(Part::Table { columns, names: 1 })
    }
}
