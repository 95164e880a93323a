//! The task, and how many dogs and sheep play it. They are apart from the world, since one dog plays any number.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::sheep::MAX_SHEEP;

/// The most dogs in one field.
pub const MAX_DOGS: usize = 1_000;

/// Which sheep have to go through the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// All of them.
    Basic,
    /// The black ones, while the white ones stay at home.
    Advanced {
        /// How many of the first sheep are black.
        black: usize,
    },
}

impl Task {
    /// The advanced task if `black` is given, else the basic one.
    pub fn with_black(black: Option<usize>) -> Self {
        black.map_or(Self::Basic, |black| Self::Advanced { black })
    }

    /// Whether sheep number `sheep` (from 0) has to end in the goal.
    #[inline]
    pub fn must_cross(self, sheep: usize) -> bool {
        match self {
            Self::Basic => true,
            Self::Advanced { black } => sheep < black,
        }
    }
}

/// A task with its numbers of dogs and sheep. Its name is like `basic-d3-s50` or `advanced-d3-s50-b10`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Configuration {
    pub(crate) task: Task,
    pub(crate) dogs: usize,
    pub(crate) sheep: usize,
}

impl Configuration {
    /// Fails unless the numbers are within the game's limits.
    pub fn new(task: Task, dogs: usize, sheep: usize) -> Result<Self> {
        ensure!((1..=MAX_DOGS).contains(&dogs), "a field needs 1 to {MAX_DOGS} dogs, not {dogs}");
        ensure!(
            (1..=MAX_SHEEP).contains(&sheep),
            "a field needs 1 to {MAX_SHEEP} sheep, not {sheep}"
        );
        if let Task::Advanced { black } = task {
            ensure!(
                black <= sheep,
                "{black} black sheep are more than the {sheep} sheep in all; use at most {sheep}"
            );
        }
        Ok(Self { task, dogs, sheep })
    }

    /// The task.
    pub fn task(self) -> Task {
        self.task
    }

    /// The number of dogs.
    pub fn dogs(self) -> usize {
        self.dogs
    }

    /// The number of sheep of both colours.
    pub fn sheep(self) -> usize {
        self.sheep
    }

    /// The number of sheep that have to end in the goal.
    pub fn sheep_to_move(self) -> usize {
        match self.task {
            Task::Basic => self.sheep,
            Task::Advanced { black } => black,
        }
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { task, dogs, sheep } = self;
        match task {
            Task::Basic => write!(out, "basic-d{dogs}-s{sheep}"),
            Task::Advanced { black } => write!(out, "advanced-d{dogs}-s{sheep}-b{black}"),
        }
    }
}

impl FromStr for Configuration {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let number = |part: &str, letter| part.strip_prefix(letter)?.parse().ok();
        let read = || match name.to_ascii_lowercase().split('-').collect::<Vec<_>>()[..] {
            ["basic", dogs, sheep] => Some((None, number(dogs, 'd')?, number(sheep, 's')?)),
            ["advanced", dogs, sheep, black] => {
                Some((Some(number(black, 'b')?), number(dogs, 'd')?, number(sheep, 's')?))
            }
            _ => None,
        };
        let (black, dogs, sheep) = read().with_context(|| {
            format!("{name:?} is not a configuration like basic-d3-s50 or advanced-d3-s50-b10")
        })?;
        Self::new(Task::with_black(black), dogs, sheep)
    }
}
