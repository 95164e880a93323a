//! Tournaments, in the format that RoboCup's 3D simulation league proposed for 2013.
//!
//! Text is read into forms, forms into a plan of stages with any results that they have, and the
//! standings follow from that plan. Playing a game adds its result, and all is written back as forms.

mod display;
mod form;
mod game;
mod grammar;
mod plan;
mod reader;
mod record;
mod referee;
mod stage;
mod standings;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use form::Form;
use game::Layouts;
use plan::Plan;
use referee::Referee;
use sheepdog_agents::Player;
use sheepdog_env::World;
use sheepdog_env::io::{read_text, write_atomically};
use standings::Standings;

use crate::columns::indented;
use crate::{Evaluation, Outcome};

const FILE_LIMIT_MB: u64 = 16;

/// What decides results besides the file and the dogs. A tournament carries on only on the same.
#[derive(Clone, Debug)]
pub struct Terms {
    /// Where the games are played.
    pub world: World,
    /// The suite whose configurations are played where the file names none, if not `quick`.
    pub suite: Option<String>,
    /// The seed and the tick limit.
    pub evaluation: Evaluation,
    /// How learned dogs choose their actions, if not in the usual way.
    pub play: Option<&'static str>,
    /// Outside dogs' think-time budget.
    pub think_ms: Option<f64>,
}

/// A competition, its entrants, and the results so far. It prints as tables and a bracket.
pub struct Tournament {
    structure: Form,
    plan: Plan,
    names: Vec<String>,
    terms: Terms,
    standings: Standings,
    programs: record::Programs,
    /// Whether it was read from a file that [`Tournament::play`] wrote.
    is_record: bool,
}

impl Tournament {
    /// Reads and checks a file. With no `names`, the teams get stand-in ones.
    pub fn read(file: &Path, names: &[String], terms: Terms) -> Result<Self> {
        check_names(names)?;
        let text = read_text(file, FILE_LIMIT_MB)?;
        Self::parse(&text, names, terms).with_context(|| file.display().to_string())
    }

    /// One group, in which everybody plays everybody.
    pub fn round_robin(names: &[String], terms: Terms) -> Result<Self> {
        let (count, most) = (names.len(), stage::MOST_IN_GROUP);
        ensure!((2..=most).contains(&count), "a round robin takes 2 to {most} dogs, not {count}");
        check_names(names)?;
        let text = format!("(Tournament round-robin (Round 1 (Group A (NTeams {count}))))");
        Self::parse(&text, names, terms)
    }

    fn parse(text: &str, names: &[String], terms: Terms) -> Result<Self> {
        let form = plan::complete(reader::read(text)?)?;
        let plan = Plan::read(&form, &Layouts::of_suite(&terms.world, terms.suite.as_deref())?)?;
        if !names.is_empty() {
            record::check_terms(&form, &terms)?;
        }
        let names = if names.is_empty() { stand_in_names(&plan) } else { names.to_vec() };
        let standings = Standings::new(&plan, &names, terms.evaluation.seed)?;
        let is_record = form.one("PlayedWith")?.is_some();
        let (programs, structure) = (record::programs(&form)?, record::structure(form));
        Ok(Self { structure, plan, names, terms, standings, programs, is_record })
    }

    /// Records the fingerprint of a team's program. Fails if it has results from another.
    pub fn enter(&mut self, name: &str, program: String) -> Result<()> {
        let is_named = |team: usize| self.names[team] == name;
        let mut stages = self.plan.stages.iter().zip(&self.standings.tables);
        let has_played = stages.any(|(stage, table)| {
            let played = stage.games.iter().filter(|game| game.score.is_some());
            let mut seats = played.flat_map(|game| game.sides);
            table.as_ref().is_some_and(|table| seats.any(|seat| is_named(table.teams[seat])))
        });
        ensure!(
            !has_played || self.programs.get(name).is_none_or(|earlier| *earlier == program),
            "the results of {name} are from an earlier program; start again with --force, or keep \
             them by deleting its (Program ...) from the results"
        );
        self.programs.insert(name.to_owned(), program);
        Ok(())
    }

    /// Whether its file is one that [`Tournament::play`] wrote.
    pub fn is_record(&self) -> bool {
        self.is_record
    }

    /// This tournament as far as `file` has it. With `restart`, only checks that it may be replaced.
    pub fn carried_on(self, file: &Path, restart: bool) -> Result<Self> {
        let (text, name) = (read_text(file, FILE_LIMIT_MB)?, file.display());
        ensure!(
            text.contains("(PlayedWith"),
            "{name} holds no tournament's results, and would be lost; choose another with --out"
        );
        if restart {
            return Ok(self);
        }
        let earlier = Self::parse(&text, &self.names, self.terms.clone()).with_context(|| {
            format!("cannot carry on from {name} (start again with --force, or use --out)")
        })?;
        ensure!(
            earlier.structure.to_string() == self.structure.to_string(),
            "{name} holds the results of another competition; start again with --force, or use --out"
        );
        Ok(earlier)
    }

    /// The games that have been played, and the games in all.
    pub fn progress(&self) -> (usize, usize) {
        let games = self.plan.stages.iter().flat_map(|stage| &stage.games);
        (games.clone().filter(|game| game.score.is_some()).count(), games.count())
    }

    /// Plays the games that are left, writing `file` and calling `report` after each.
    ///
    /// There is one of `players` for each name, in the same order.
    pub fn play(
        &mut self,
        players: &[Player],
        file: &Path,
        mut report: impl FnMut(&str),
    ) -> Result<()> {
        ensure!(players.iter().map(Player::name).eq(&self.names), "these are not the dogs entered");
        loop {
            let text = self.text();
            write_atomically(file, text.as_bytes())?;
            let Some((stage, game)) = self.next_game() else { return Ok(()) };
            report(&self.play_game(stage, game, players, &text)?);
        }
    }

    fn next_game(&self) -> Option<(usize, usize)> {
        self.plan.order.iter().find_map(|&stage| {
            let games = &self.plan.stages[stage].games;
            Some((stage, games.iter().position(|game| game.score.is_none())?))
        })
    }

    /// Returns what there is to say about it.
    fn play_game(
        &mut self,
        at: usize,
        number: usize,
        players: &[Player],
        so_far: &str,
    ) -> Result<String> {
        const KNOWN: &str = "stages are played in an order in which their teams are known";
        let (stage, seed) = (&self.plan.stages[at], self.terms.evaluation.seed);
        let (game, is_knockout) = (&stage.games[number], stage.factors.is_none());
        let table = self.standings.tables[at].as_ref().context(KNOWN)?;
        let teams = game.sides.map(|seat| &players[table.teams[seat]]);
        let briefed = |side: usize| {
            teams[side].briefed(serde_json::json!({
                "file": so_far,
                "round": stage.round,
                "group": (!is_knockout).then_some(&stage.name),
                "game": game.id,
                "team": teams[side].name(),
                "opponent": teams[1 - side].name(),
            }))
        };
        let mut referee = Referee {
            game,
            players: [0, 1].map(briefed),
            world: &self.terms.world,
            evaluation: self.terms.evaluation,
            random: standings::stream(seed, stage, &format!("game {}", game.id)),
            score: Default::default(),
            forfeits: Vec::new(),
        };
        referee.play(is_knockout)?;
        let Referee { score, mut forfeits, .. } = referee;
        self.plan.stages[at].games[number].score = Some(score);
        self.standings = Standings::new(&self.plan, &self.names, seed)?;

        let (stage, (played, all)) = (&self.plan.stages[at], self.progress());
        let table = self.standings.tables[at].as_ref().context(KNOWN)?;
        let result = self.score_line(table, &stage.games[number]);
        let mut news =
            format!("{played}/{all}  Round {}, {}: {result}", stage.round, stage.title());
        // The first of each dog's; the rest tend to be the same.
        forfeits.sort_by(|a, b| a.player.cmp(&b.player));
        forfeits.dedup_by(|a, b| a.player == b.player);
        for Outcome { player, trial, forfeit, .. } in forfeits {
            news += &format!(
                "\n{player} forfeited {trial}: {}",
                indented(&forfeit.unwrap_or_default())
            );
        }
        Ok(news)
    }

    /// The structure and the results so far, as a file holds them.
    fn text(&self) -> String {
        let results = record::results(&self.plan, &self.standings, &self.names);
        let whole =
            self.structure.clone().holding(results).holding([record::played_with(&self.terms)]);
        let whole = whole.holding(record::programs_form(&self.programs));
        let caveat =
            "; Played under a think-time budget, so these results depend on the machine.\n";
        format!("{}{}\n", if self.terms.think_ms.is_some() { caveat } else { "" }, whole.merged())
    }
}

fn check_names(names: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        if !sheepdog_env::io::tokens::is_writable(name) {
            bail!("{name:?} cannot name a team; give the dog a short name with NAME=DOG");
        }
        ensure!(
            seen.insert(name),
            "the dog {name:?} is named twice; tell them apart with NAME=DOG"
        );
    }
    Ok(())
}

fn stand_in_names(plan: &Plan) -> Vec<String> {
    let seats = (1..).zip(plan.opening_stages().flat_map(|stage| &stage.seats));
    let name = |(number, seat): (usize, &stage::Seat)| {
        seat.named.as_ref().map_or_else(|| format!("dog-{number}"), |name| name.text.clone())
    };
    seats.map(name).collect()
}
