//! Dogs that are other programs: one process for each dog, speaking JSON lines.

mod java;
mod leftovers;
mod process;
mod processes;
mod protocol;
mod robots;
mod serve;
mod tracker;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
pub use leftovers::stop_outside_dogs;
pub use robots::Robots;
pub use serve::serve;

use crate::Player;

/// A program that plays by the protocol of `docs/outside-dogs.md`.
#[derive(Clone, Debug)]
pub struct OutsideDog {
    /// The program, then its arguments.
    words: Vec<OsString>,
    /// Where it runs, so that its words keep their meaning if this process changes folder.
    folder: Option<PathBuf>,
    think_time: Option<Duration>,
    patience: Duration,
    /// Compiled classes, which last as long as anyone can still play them.
    classes: Option<Arc<leftovers::Scratch>>,
    /// Its first unreadable reply is quoted, however many games it plays.
    warning: Arc<Once>,
}

impl OutsideDog {
    /// How long a dog may take over one reply, unless told otherwise.
    pub const PATIENCE: Duration = Duration::from_secs(10);

    /// The dog that `command` starts. It is split into words with quotes honoured, and no shell.
    pub fn command(command: &str) -> Result<Self> {
        // On Windows a backslash is part of a path, not an escape.
        let escaped = if cfg!(windows) { &command.replace('\\', r"\\") } else { command };
        // A shell would take `#` for the start of a comment. No command can hold a NUL.
        let words = shell_words::split(&escaped.replace('#', "\0"))
            .map_err(|_| anyhow!("the command {command:?} has a quote that is not closed"))?;
        ensure!(!words.is_empty(), "the command is empty; write it like \"exec:python3 dog.py\"");
        Ok(Self::new(words.iter().map(|word| word.replace('\0', "#").into()).collect(), None))
    }

    /// Compiles the player in `folder`, which was written for the course's Java simulator.
    pub fn java(folder: impl AsRef<Path>) -> Result<Self> {
        let (words, classes) = java::compile(folder.as_ref())?;
        Ok(Self::new(words, Some(Arc::new(classes))))
    }

    /// The files among the words of its command.
    pub fn files(&self) -> Vec<PathBuf> {
        self.words.iter().map(PathBuf::from).filter(|word| word.is_file()).collect()
    }

    fn new(words: Vec<OsString>, classes: Option<Arc<leftovers::Scratch>>) -> Self {
        Self {
            words,
            folder: std::env::current_dir().ok(),
            think_time: None,
            patience: Self::PATIENCE,
            classes,
            warning: Arc::new(Once::new()),
        }
    }

    /// A move that takes longer than `budget` is late, and takes effect one tick later.
    ///
    /// Results under a budget depend on the machine.
    pub fn think_time(self, budget: Option<Duration>) -> Self {
        Self { think_time: budget, ..self }
    }

    /// A dog that takes longer than this over a reply has hung, and forfeits its trial.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// This dog as a player. Its processes start with each game and end with it.
    pub fn player(self, name: impl Into<String>) -> Player {
        let dog = Arc::new(self);
        Player::from_controllers(name.into(), move |seed, briefing| {
            processes::Processes::new(Arc::clone(&dog), seed, briefing.cloned())
        })
    }
}
