//! Playing one game: two dogs on the same layouts, where a layout won is a goal.

use std::cmp::Ordering;

use anyhow::Result;
use rand::RngExt;
use sheepdog_agents::Player;
use sheepdog_env::{Generator, World};

use super::form::{Position, Word};
use super::game::{Game, Score, TieBreaker};
use crate::{Evaluation, Outcome, Suite};

pub struct Referee<'a> {
    pub game: &'a Game,
    pub players: [Player; 2],
    pub world: &'a World,
    pub evaluation: Evaluation,
    /// Draws the layouts and tosses the coin.
    pub random: Generator,
    pub score: Score,
    pub forfeits: Vec<Outcome>,
}

impl Referee<'_> {
    pub fn play(&mut self, needs_winner: bool) -> Result<()> {
        let (game, seed) = (self.game, self.random.random());
        let suite = Suite::generated(self.world, &game.configurations, Some(game.layouts), seed)?;
        self.play_layouts(&suite)?;
        for rule in game.tie_breakers.iter().chain([&TieBreaker::CoinToss]) {
            if !needs_winner || !self.is_level() {
                break;
            }
            match *rule {
                TieBreaker::Extension { ticks } => self.play_on("Extension", ticks, false)?,
                TieBreaker::GoldenGoal { ticks } => self.play_on("GoldenGoal", ticks, true)?,
                TieBreaker::CoinToss => {
                    let text = self.players[self.random.random_range(0..2)].name().to_owned();
                    self.score.coin_toss_for = Some(Word { text, at: Position::default() });
                    break;
                }
            }
        }
        Ok(())
    }

    fn is_level(&self) -> bool {
        self.score.goals[0] == self.score.goals[1]
    }

    /// Starts further layouts, taking the configurations in turn, until `ticks` are used up.
    fn play_on(&mut self, rule: &str, mut ticks: u32, first_goal_wins: bool) -> Result<()> {
        let mut configurations = self.game.configurations.chunks(1).cycle();
        while ticks > 0
            && (self.is_level() || !first_goal_wins)
            && let Some(next) = configurations.next()
        {
            let suite = Suite::generated(self.world, next, Some(1), self.random.random())?;
            ticks = ticks.saturating_sub(self.play_layouts(&suite)?.max(1));
        }
        self.score.decided_by = (!self.is_level()).then(|| rule.to_owned());
        Ok(())
    }

    /// Returns the ticks of the longest trial.
    fn play_layouts(&mut self, suite: &Suite) -> Result<u32> {
        let evaluation = Evaluation { seed: self.random.random(), ..self.evaluation };
        let results = evaluation.run(&self.players, suite, || {})?;
        let outcomes = results.outcomes();
        let (firsts, seconds) = outcomes.split_at(suite.trials().len());
        for (first, second) in firsts.iter().zip(seconds) {
            match first.rank(second) {
                Ordering::Less => self.score.goals[0] += 1,
                Ordering::Greater => self.score.goals[1] += 1,
                Ordering::Equal => {}
            }
            for (side, outcome) in [first, second].into_iter().enumerate() {
                let illegal = outcome.illegal_moves.unwrap_or(0);
                let forfeited = outcome.forfeit.is_some().into();
                let counts = [illegal, outcome.late_moves, outcome.unreadable_replies, forfeited];
                for (fouls, count) in self.score.fouls.iter_mut().zip(counts) {
                    fouls[side] += count as i64;
                }
            }
        }
        self.forfeits.extend(outcomes.iter().filter(|each| each.forfeit.is_some()).cloned());
        Ok(outcomes.iter().map(|outcome| outcome.ticks).max().unwrap_or(0))
    }
}
