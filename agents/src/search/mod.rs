//! A learned dog that thinks ahead.
//!
//! The search follows from the positions and the team's seed alone, so every dog of a team finds the
//! same plan, in one process or in many.

mod beam;

use anyhow::{Result, ensure};
pub use beam::Guide;
use beam::{Line, children, extend, ranked};
use sheepdog_env::{Action, Field, Game, Generator, Purpose, generator};
use sheepdog_runtime::stall::Stall;

use crate::observing::Chooser;

/// Each dog adds to the cost of a game, so teams larger than this play fewer.
const LARGE_TEAM: usize = 8;
const FEWEST_GAMES: usize = 4;
/// The steps between rankings.
const STAGE: usize = 3;
/// The steps by which the plan keeps ahead of the game.
const HORIZON: usize = 30;

pub struct Search {
    guide: Guide,
    /// How many games are played side by side.
    width: usize,
    seed: u64,
    random: Generator,
    stall: Stall,
    is_stalled: bool,
    /// The game as it should be after the actions so far.
    expected: Option<Game>,
    /// The best comes first.
    lines: Vec<Line>,
    steps_since_ranking: usize,
}

impl Search {
    pub fn new(guide: Guide, width: usize, seed: u64) -> Self {
        let (stall, expected, lines) = Default::default();
        let random = generator(seed, Purpose::Search, &[]);
        Self {
            guide,
            width,
            seed,
            random,
            stall,
            is_stalled: false,
            expected,
            lines,
            steps_since_ranking: 0,
        }
    }

    /// The game as it stands. The plan is dropped if it has gone otherwise than expected.
    fn present(&mut self, field: &Field) -> Game {
        let imagined =
            || field.imagined(generator(self.seed, Purpose::Search, &[field.tick().into()]));
        let mut game =
            self.expected.take().unwrap_or_else(|| Game::new(imagined(), self.guide.scale));
        let at_work = |field: &Field| field.dogs_at_work().count();
        let is_as_expected = (game.field.dogs(), game.field.sheep(), at_work(&game.field))
            == (field.dogs(), field.sheep(), at_work(field));
        if !is_as_expected {
            game.correct(imagined());
            self.lines.clear();
        }
        game
    }

    /// Whether the plan reaches the goal.
    fn has_won(&self) -> bool {
        self.lines
            .first()
            .is_some_and(|line| line.game.field.is_solved() && !line.actions.is_empty())
    }

    /// Does one step's work on the plan from `present`.
    fn think(&mut self, present: &Line) {
        let dogs = present.game.field.dogs().len();
        let width =
            (self.width.pow(2) * LARGE_TEAM / dogs.max(LARGE_TEAM)).isqrt().max(FEWEST_GAMES);
        let ahead = self.lines.first().map_or(0, |line| line.actions.len());
        // To get ahead of the game, half as many lines go twice as fast.
        let (width, steps) = match ahead {
            0 => (width / 2, STAGE),
            _ if ahead < HORIZON => (width / 2, 2),
            _ => (width, 1),
        };
        if ahead == 0 {
            (self.lines, self.steps_since_ranking) = (vec![present.clone()], 0);
        }
        for _ in 0..steps {
            if self.has_won() {
                return;
            }
            if self.steps_since_ranking == 0 {
                self.lines = children(&self.lines, width);
            }
            extend(&mut self.lines, &mut self.guide, &mut self.random);
            self.steps_since_ranking = (self.steps_since_ranking + 1) % STAGE;
            let finished = self.lines.iter().filter(|line| line.game.field.is_solved());
            if let Some(first) = finished.min_by_key(|line| line.game.field.tick()) {
                self.lines = vec![first.clone()];
            } else if self.steps_since_ranking == 0 {
                self.lines = ranked(std::mem::take(&mut self.lines), &self.guide);
            }
        }
    }
}

impl Chooser for Search {
    fn look(&mut self, index: usize, _: usize, (work, missing): (f32, usize)) {
        if index == 0 {
            self.is_stalled = self.stall.update(work, missing);
        }
    }

    fn choose(&mut self, field: &Field, dogs: &[usize], _: &[f32]) -> Result<Vec<Action>> {
        ensure!(
            field.instance().dogs_see_all(),
            "in this world dogs see different things, so they could not work out the same search; \
             play the dog without `search:`"
        );
        let present = Line::new(self.present(field), &mut self.guide);
        if self.is_stalled && !self.has_won() {
            // The critic may be fond of a loop, which drawing actions breaks.
            self.lines = vec![present.clone().exploring()];
            extend(&mut self.lines, &mut self.guide, &mut self.random);
        } else {
            self.think(&present);
        }
        let actions = self.lines[0].actions[0].clone();
        self.lines.retain_mut(|line| line.actions.pop_front().as_ref() == Some(&actions));
        let mut expected = present.game;
        expected.step(&actions, self.guide.scene.repeat(field));
        self.expected = Some(expected);
        Ok(dogs.iter().map(|&dog| actions[dog]).collect())
    }
}
