//! Playing trials, each by itself, so that no result depends on the threads or on the rest of its suite.

use std::collections::HashSet;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use rand::RngExt;
use rayon::prelude::*;
use sheepdog_agents::{Forfeit, Player, Team};
use sheepdog_env::io::fingerprint;
use sheepdog_env::{Field, Purpose, World, generator};

use crate::{Conduct, Outcome, Results, Suite};

/// A named starting position.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    name: String,
    field: Field,
    /// In place of an evaluation's, among trials of unlike worlds.
    pub(crate) max_ticks: Option<u32>,
}

impl Trial {
    /// Results are grouped by the part of `name` before its last `/`: `configuration/number`.
    pub fn new(name: impl Into<String>, field: Field) -> Self {
        Self { name: name.into(), field, max_ticks: None }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its starting position.
    pub fn field(&self) -> &Field {
        &self.field
    }

    /// A short name for its world and starting position, by which results tell layouts of one name apart.
    pub fn fingerprint(&self) -> String {
        let mut bytes = self.field.configuration().to_string().into_bytes();
        let animals = self.field.dogs().iter().chain(self.field.sheep());
        bytes.extend(animals.flat_map(|at| [at.x, at.y]).flat_map(f64::to_le_bytes));
        if !self.field.world().is_default() {
            bytes.extend(self.field.world().fingerprint().bytes());
            bytes.extend(self.field.seeds().flat_map(u64::to_le_bytes));
        }
        fingerprint(&bytes)
    }
}

/// The name of a trial's configuration.
pub fn configuration_of(trial: &str) -> &str {
    trial.rsplit_once('/').map_or(trial, |(configuration, _)| configuration)
}

/// The terms on which trials are played.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// A trial times out after this many ticks.
    pub max_ticks: u32,
    /// Fixes any random choices of the dogs.
    pub seed: u64,
    /// A trial that is still being played then fails with [`OutOfTime`].
    pub deadline: Option<Instant>,
}

/// The error of a trial that passed its [deadline](Evaluation::deadline).
#[derive(Debug, thiserror::Error)]
#[error("the time for the evaluation is over")]
pub struct OutOfTime;

impl Evaluation {
    /// The default terms, with the tick limit of `world`.
    pub fn for_world(world: &World) -> Self {
        Self { max_ticks: world.max_ticks(), seed: 0, deadline: None }
    }

    /// Plays every player on every trial, in parallel, calling `on_trial` as each one ends.
    ///
    /// Each trial is played by itself, to its own end. Its result depends neither on the number of
    /// threads nor on what else is in the suite.
    pub fn run(
        self,
        players: &[Player],
        suite: &Suite,
        on_trial: impl Fn() + Sync,
    ) -> Result<Results> {
        self.carry_on(players, suite, &Results::default(), |_| {
            on_trial();
            Ok(())
        })
    }

    /// Like [`run`](Self::run), but takes the outcomes in `kept` as played, and hands on new ones.
    pub fn carry_on(
        self,
        players: &[Player],
        suite: &Suite,
        kept: &Results,
        on_trial: impl Fn(&Outcome) -> Result<()> + Sync,
    ) -> Result<Results> {
        let mut names = HashSet::new();
        if let Some(twice) = players.iter().find(|player| !names.insert(player.name())) {
            bail!("the dog {:?} is named twice; name each once", twice.name());
        }
        let games: Vec<_> = players
            .iter()
            .flat_map(|player| suite.trials().iter().map(move |trial| (player, trial)))
            .collect();
        let (kept, is_timed) = (kept.index(), players.iter().any(Player::is_timed));
        let outcomes = games.into_par_iter().with_max_len(1).map(|(player, trial)| {
            kept(player.name(), trial).cloned().or_else(|_| {
                let (started, mut outcome) = (Instant::now(), self.play(player, trial)?);
                outcome.time = is_timed.then(|| started.elapsed());
                on_trial(&outcome).map(|()| outcome)
            })
        });
        Results::new(outcomes.collect::<Result<_>>()?)
    }

    /// Plays one trial.
    pub fn play(self, player: &Player, trial: &Trial) -> Result<Outcome> {
        self.watch(player, trial, |_, _| {})
    }

    /// Plays one trial, calling `watch` at the start and after every tick.
    pub(crate) fn watch(
        mut self,
        player: &Player,
        trial: &Trial,
        mut watch: impl FnMut(&Field, &Team),
    ) -> Result<Outcome> {
        self.max_ticks = trial.max_ticks.unwrap_or(self.max_ticks);
        ensure!(self.max_ticks > 0, "a trial needs a limit of at least 1 tick");
        let path: Vec<_> = trial.name.bytes().map(u64::from).collect();
        let mut team = player.team(generator(self.seed, Purpose::Play, &path).random());
        let (mut field, mut illegal_moves) = (trial.field.clone(), 0);
        let kinds = team.choose_kinds(&mut field);
        watch(&field, &team);
        let (mut conduct, mut earlier) = (Conduct::new(&field), field.dogs().to_vec());
        let played = kinds.and_then(|refused| {
            illegal_moves += refused as u64;
            while !field.is_solved() && field.tick() < self.max_ticks {
                ensure!(self.deadline.is_none_or(|it| Instant::now() < it), OutOfTime);
                illegal_moves += team.play(&mut field)? as u64;
                conduct.add(&earlier, &field);
                earlier.copy_from_slice(field.dogs());
                watch(&field, &team);
            }
            Ok(())
        });
        let failed = || format!("{} failed in trial {}", player.name(), trial.name);
        let forfeit =
            played.err().map(|error| error.downcast().map_err(|error| error.context(failed())));
        let forfeit = forfeit.transpose()?.map(|Forfeit(reason)| reason);
        Ok(Outcome {
            ticks: if forfeit.is_some() { self.max_ticks } else { field.settling_tick() },
            conduct: Some(conduct.rounded()),
            seconds: field.world().tick_seconds().map(|tick| {
                (tick
                    * 1e6
                    * f64::from(if forfeit.is_some() {
                        self.max_ticks
                    } else {
                        field.settling_tick()
                    }))
                .round()
                    / 1e6
            }),
            late_moves: team.fouls().late_moves,
            unreadable_replies: team.fouls().unreadable_replies,
            forfeit,
            ..Outcome::at(&trial.name, player.name(), &field, illegal_moves)
                .played_on(trial, self.max_ticks)
        })
    }
}
