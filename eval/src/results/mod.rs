//! One outcome for each trial and dog, which is all that any figure is worked out from.

mod check;
mod file;
mod journal;

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use anyhow::{Context, Result, bail};
pub use journal::Journal;
use serde::Serialize;
use sheepdog_env::Field;

use crate::{Conduct, Method, Suite, Trial};

/// How one dog did in one trial.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The trial's name.
    pub trial: String,
    /// The dog's name.
    pub player: String,
    /// Whether it reached the goal in time.
    pub finished: bool,
    /// The ticks that it took before any hold, or the limit if it timed out or forfeited.
    pub ticks: u32,
    /// Sheep moved, less white sheep moved in the advanced task.
    pub score: i32,
    /// Unknown for results made elsewhere that do not say.
    pub illegal_moves: Option<u64>,
    /// An outside dog's moves that came after its think-time budget.
    pub late_moves: u64,
    /// An outside dog's lines that were not the reply that was due.
    pub unreadable_replies: u64,
    /// Why an outside dog lost the trial by crashing, hanging or flooding, if it did.
    pub forfeit: Option<String>,
    /// The [fingerprint](Trial::fingerprint) of the layout, if known.
    pub layout: Option<String>,
    /// The tick limit, if known.
    pub max_ticks: Option<u32>,
    /// The [label](sheepdog_env::World::label) of the world. Results that have none are of the default one.
    pub world: Option<String>,
    /// The name of the group of runs that the dog was compared in, if any.
    pub group: Option<String>,
    /// Its ticks in seconds, if the world's tick has a length.
    pub seconds: Option<f64>,
    /// Unknown for results that do not say.
    #[serde(flatten)]
    pub conduct: Option<Conduct>,
    /// The time that playing it took, if any dog of its evaluation is [timed](sheepdog_agents::Player::timed).
    #[serde(skip)]
    pub time: Option<Duration>,
}

impl Outcome {
    /// The outcome of a trial that has come to `end`.
    pub fn at(trial: &str, player: &str, end: &Field, illegal_moves: u64) -> Self {
        Self {
            trial: trial.to_owned(),
            player: player.to_owned(),
            finished: end.is_solved(),
            ticks: end.settling_tick(),
            group: None,
            seconds: None,
            conduct: None,
            score: end.score(),
            illegal_moves: Some(illegal_moves),
            late_moves: 0,
            unreadable_replies: 0,
            forfeit: None,
            layout: None,
            max_ticks: None,
            world: Some(end.world().label()),
            time: None,
        }
    }

    /// This outcome, recording that it was played on `trial` with a limit of `max_ticks`.
    pub fn played_on(self, trial: &Trial, max_ticks: u32) -> Self {
        Self { layout: Some(trial.fingerprint()), max_ticks: Some(max_ticks), ..self }
    }

    fn key(&self) -> (&str, &str) {
        (self.player.trim(), self.trial.trim())
    }

    /// The better outcome is the lesser: finished ones by ticks, then timeouts by score, then forfeits.
    pub fn rank(&self, other: &Self) -> Ordering {
        let key = |outcome: &Self| match outcome.finished {
            true => (Some(Reverse(outcome.ticks)), None),
            false => (None, outcome.forfeit.is_none().then_some(outcome.score)),
        };
        key(other).cmp(&key(self))
    }
}

/// Outcomes, at most one for each trial and dog.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    outcomes: Vec<Outcome>,
}

impl Results {
    /// Fails if a dog has two outcomes for one trial.
    pub fn new(outcomes: Vec<Outcome>) -> Result<Self> {
        let mut seen = HashSet::new();
        if let Some(twice) = outcomes.iter().find(|each| !seen.insert(each.key())) {
            bail!("{:?} has two results for the trial {:?}; rename one", twice.player, twice.trial);
        }
        Ok(Self { outcomes })
    }

    /// The outcomes, dog by dog.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The dogs' names, in order of first appearance.
    pub fn players(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        self.outcomes
            .iter()
            .map(|each| each.player.as_str())
            .filter(|name| seen.insert(*name))
            .collect()
    }

    /// The results for the trials of `suite` alone. Fails if any dog lacks one of them, or played
    /// another layout of that name.
    pub fn on(self, suite: &Suite) -> Result<Self> {
        let index = self.index();
        let wanted = self
            .players()
            .into_iter()
            .flat_map(|player| suite.trials().iter().map(move |trial| (player, trial)));
        let outcomes = wanted.map(|(player, trial)| {
            Ok(Outcome { trial: trial.name().to_owned(), ..index(player, trial)?.clone() })
        });
        Ok(Self { outcomes: outcomes.collect::<Result<_>>()? })
    }

    /// Finds a dog's outcome in a trial. A CSV does not keep the spaces around a name.
    pub(crate) fn index<'a>(&'a self) -> impl Fn(&str, &Trial) -> Result<&'a Outcome> {
        let known: HashMap<_, _> = self.outcomes.iter().map(|each| (each.key(), each)).collect();
        move |player, trial| {
            let name = trial.name();
            let outcome = known.get(&(player.trim(), name.trim())).copied().with_context(|| {
                format!(
                    "{player:?} has no result for the trial {name:?}; use the suite that it played"
                )
            })?;
            outcome.check_layout(trial).map(|()| outcome)
        }
    }

    /// These results, and those of `other` for any other trial or dog.
    pub fn or(&self, other: &Self) -> Self {
        let own: HashSet<_> = self.outcomes.iter().map(Outcome::key).collect();
        let more = other.outcomes.iter().filter(|each| !own.contains(&each.key()));
        Self { outcomes: self.outcomes.iter().chain(more).cloned().collect() }
    }

    /// Those whose trial `rename` gives a name for, under that name.
    pub fn renamed(&self, rename: impl Fn(&str) -> Option<String>) -> Self {
        let renamed =
            |each: &Outcome| Some(Outcome { trial: rename(&each.trial)?, ..each.clone() });
        Self { outcomes: self.outcomes.iter().filter_map(renamed).collect() }
    }

    /// These results, with each run of a group of `methods` marked as such.
    pub fn grouped(mut self, methods: &[Method]) -> Self {
        for outcome in &mut self.outcomes {
            let own = methods
                .iter()
                .find(|it| it.name() != outcome.player && it.runs().contains(&outcome.player));
            outcome.group = own.map(|it| it.name().to_owned()).or(outcome.group.take());
        }
        self
    }

    /// The groups that they are marked with.
    pub fn groups(&self) -> Vec<Method> {
        let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
        self.outcomes
            .iter()
            .filter_map(|it| Some((it.group.as_ref()?, &it.player)))
            .for_each(|(group, run)| groups.entry(group).or_default().extend([run]));
        groups
            .into_iter()
            .map(|(name, runs)| Method::group(name, runs.into_iter().cloned().collect()))
            .collect()
    }

    /// These results and then `other`. Fails if both hold a dog's result for one trial.
    pub fn merge(mut self, other: Self) -> Result<Self> {
        self.outcomes.extend(other.outcomes);
        Self::new(self.outcomes)
    }
}
