//! From outcomes to the figures that compare dogs.

mod figures;
mod interval;
mod overall;
mod table;
mod team_size;
mod typeset;
mod variation;

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};
pub use interval::Estimate;
use interval::mean;
use overall::Stratum;
use serde::Serialize;
use sheepdog_env::Task;
pub use table::percent;
pub use variation::Variation;

use crate::trial::configuration_of;
use crate::{Conduct, Outcome, Results, Suite, Trial};

/// One column of a comparison: a dog, or several runs of one way of training it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Method {
    name: String,
    /// The players' names in the results.
    runs: Vec<String>,
    baseline: bool,
}

impl Method {
    /// The player called `name`.
    pub fn single(name: &str) -> Self {
        Self::group(name, vec![name.to_owned()])
    }

    /// The player called `name`, as one of those that the others are measured against.
    pub fn baseline(name: &str) -> Self {
        Self { baseline: true, ..Self::single(name) }
    }

    /// Several players under one name. Its intervals cover the runs as well as the layouts.
    pub fn group(name: &str, runs: Vec<String>) -> Self {
        Self { name: name.to_owned(), runs, baseline: false }
    }

    /// Its own.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of its players.
    pub fn runs(&self) -> &[String] {
        &self.runs
    }
}

/// One method's figures over all configurations, each of which counts alike.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Overall {
    /// The method's name.
    pub name: String,
    /// The part of its trials that finished.
    pub finish_rate: f64,
    /// The geometric mean of its mean ticks over those of each configuration's best baseline, or of
    /// the first method if there is no baseline.
    pub ratio_to_rival: Option<Estimate>,
    /// The same over the 2013 class's ticks, in the configurations that have them.
    pub ratio_to_2013: Option<Estimate>,
    /// The chance that it beats that rival on the same layout. A tie counts half.
    pub win_chance: Option<Estimate>,
    /// The milliseconds that a tick took with all its dogs' moves, if the dogs were timed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms_per_tick: Option<f64>,
}

/// One method in one configuration.
#[derive(Clone, Debug, Serialize)]
struct Cell {
    name: String,
    finish_rate: f64,
    /// A timeout or a forfeit counts as the limit.
    ticks: Estimate,
    /// The same in seconds, if a tick has a length.
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<Estimate>,
    /// The means of each game's [`Conduct`], unless some results lack it. `gathered` is of the flocks that were, and `closest` is the least.
    gathered: Option<f64>,
    path: Option<f64>,
    afraid: Option<f64>,
    closest: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trespassers: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    touches: Option<f64>,
    timeout_score: Option<f64>,
    illegal_moves: Option<u64>,
    late_moves: u64,
    unreadable_replies: u64,
    forfeits: Vec<Forfeit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ms_per_tick: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
struct Forfeit {
    trial: String,
    reason: String,
}

#[derive(Clone, Debug, Serialize)]
struct Row {
    name: String,
    /// Of its first layout.
    dogs: usize,
    sheep: usize,
    black: Option<usize>,
    layouts: usize,
    class_of_2013: Option<f64>,
    methods: Vec<Cell>,
}

/// Methods side by side. It prints as a table of at most 100 columns, and serialises as `--json`.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The label of the world.
    world: String,
    /// What people call it.
    pub(crate) title: String,
    tick_seconds: Option<f64>,
    /// Whether the tables show how games were played, as in worlds with bodies, a hold or real units.
    shows_conduct: bool,
    /// What the ratios and win chances are measured against.
    rival: String,
    pub(crate) methods: Vec<Method>,
    configurations: Vec<Row>,
    overall: Vec<Overall>,
    /// The best baseline of each configuration, taken together.
    best_baseline_to_2013: Option<Estimate>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fewest_dogs: Vec<team_size::FewestDogs>,
    /// What a reader must know to judge the figures.
    notes: Vec<String>,
    /// What to change so that more games finish.
    advice: Vec<String>,
}

impl Comparison {
    /// Compares `methods` on `suite`. Each of their runs needs a result for every trial.
    pub fn new(suite: &Suite, results: &Results, methods: &[Method]) -> Result<Self> {
        ensure!(!methods.is_empty(), "a comparison needs at least one dog");
        let mut names = HashSet::new();
        for Method { name, runs, .. } in methods {
            ensure!(!runs.is_empty(), "the group {name:?} has no runs");
            ensure!(names.insert(name), "two dogs or groups are named {name:?}; name each once");
        }
        let groups = by_configuration(suite);
        let strata = strata(suite, &groups, results, methods)?;
        let baselines: Vec<_> = (0..methods.len()).filter(|&at| methods[at].baseline).collect();
        let mut estimates = overall::estimates(&strata, &baselines);
        let best_baseline = estimates.pop().filter(|_| !baselines.is_empty());

        let overall = methods.iter().enumerate().zip(estimates).map(|((at, method), estimates)| {
            let [ratio_to_rival, ratio_to_2013, win_chance] = estimates;
            let outcomes = strata.iter().flat_map(|stratum| stratum.outcomes[at].iter().flatten());
            let finish_rate = mean(outcomes.clone().map(|outcome| outcome.finished.into()));
            Overall {
                name: method.name.clone(),
                finish_rate,
                ratio_to_rival,
                ratio_to_2013,
                win_chance,
                ms_per_tick: ms_per_tick(outcomes.copied()),
            }
        });
        let none_finished = |stratum: &&Stratum<'_>| {
            !stratum.outcomes.iter().flatten().flatten().any(|it| it.finished)
        };
        let notes = match strata.iter().filter(none_finished).count() {
            0 => Vec::new(),
            count => vec![format!(
                "No dog finished in {count} of the configurations, which no ratio counts."
            )],
        };
        Ok(Self {
            advice: advice(suite, &strata, !notes.is_empty()),
            world: suite.family.clone().unwrap_or_else(|| suite.world().label()),
            title: suite
                .family
                .as_ref()
                .map_or_else(|| suite.world().title(), |name| format!("the family {name}")),
            tick_seconds: suite.world().tick_seconds().filter(|_| suite.family.is_none()),
            fewest_dogs: Vec::new(),
            shows_conduct: suite.world().typical().has_bodies
                || suite.world().typical().hold() > 0
                || suite.world().tick_seconds().is_some()
                || results
                    .outcomes()
                    .iter()
                    .flat_map(|it| &it.conduct)
                    .any(|it| it.trespassers.or(it.touches).is_some()),
            rival: match baselines[..] {
                [] => methods[0].name.clone(),
                [only] => methods[only].name.clone(),
                _ => "best baseline".to_owned(),
            },
            methods: methods.to_vec(),
            configurations: groups
                .iter()
                .zip(&strata)
                .map(|(trials, stratum)| row(trials, stratum, methods))
                .collect(),
            overall: overall.collect(),
            best_baseline_to_2013: best_baseline.and_then(|[_, to_2013, _]| to_2013),
            notes,
        })
    }

    /// Adds a sentence that goes wherever the figures go.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Each method's overall figures, in the order given.
    pub fn overall(&self) -> &[Overall] {
        &self.overall
    }

    /// The overall figures and the notes alone, as a table with the best method first.
    pub fn ranking(&self) -> String {
        table::ranking(self)
    }
}

/// Why games may have timed out, with the mend. Only if some configuration `is_lost` to all dogs can the limit be to blame.
fn advice(suite: &Suite, strata: &[Stratum<'_>], is_lost: bool) -> Vec<String> {
    let outcomes = strata.iter().flat_map(|it| it.outcomes.iter().flatten().flatten());
    let timeouts = outcomes.filter(|it| !it.finished && it.forfeit.is_none());
    let Some(limit) = timeouts.map(|it| it.ticks).max() else { return Vec::new() };
    let runs_flat = |trial: &Trial| {
        let field = trial.field();
        (0..field.dogs().len()).all(|dog| field.body(dog).battery < f64::from(limit))
    };
    let flat = suite.trials().iter().any(runs_flat).then(|| {
        "The batteries run flat before the tick limit. Raise `dogs.battery`, or use more dogs."
            .to_owned()
    });
    let short = is_lost.then(|| "Raise the tick limit.".to_owned());
    Vec::from_iter(flat.or_else(|| suite.world().typical().trap()).or(short))
}

/// The suite's trials by configuration, in order of first appearance.
fn by_configuration(suite: &Suite) -> Vec<Vec<&Trial>> {
    let (mut indices, mut groups) = (HashMap::new(), Vec::<Vec<_>>::new());
    for trial in suite.trials() {
        let index = *indices.entry(configuration_of(trial.name())).or_insert(groups.len());
        groups.resize(indices.len(), Vec::new());
        groups[index].push(trial);
    }
    groups
}

fn strata<'a>(
    suite: &Suite,
    groups: &[Vec<&Trial>],
    results: &'a Results,
    methods: &[Method],
) -> Result<Vec<Stratum<'a>>> {
    let find = results.index();
    let stratum = |trials: &Vec<&Trial>| {
        let of_run = |run: &String| trials.iter().map(|trial| find(run, trial)).collect();
        let outcomes = methods.iter().map(|method| method.runs.iter().map(of_run).collect());
        let class_of_2013 = suite.class_of_2013(configuration_of(trials[0].name()));
        let stratum = Stratum { outcomes: outcomes.collect::<Result<_>>()?, class_of_2013 };
        (0..trials.len()).try_for_each(|layout| check_one_limit(&stratum, layout)).map(|()| stratum)
    };
    groups.iter().map(stratum).collect()
}

/// A timeout counts as the limit, so one under a shorter limit would beat dogs that finish.
fn check_one_limit(stratum: &Stratum<'_>, layout: usize) -> Result<()> {
    let all = stratum.outcomes.iter().flatten().map(|run| run[layout]);
    let longest = all.clone().map(|each| each.ticks).max().unwrap_or(0);
    if let Some(Outcome { player, trial, ticks, .. }) =
        all.into_iter().find(|each| !each.finished && each.ticks < longest)
    {
        bail!(
            "{player:?} had only {ticks} ticks in {trial:?}, and another dog {longest}; give all the same limit"
        );
    }
    Ok(())
}

fn row(trials: &[&Trial], stratum: &Stratum<'_>, methods: &[Method]) -> Row {
    let configuration = trials[0].field().configuration();
    Row {
        name: configuration_of(trials[0].name()).to_owned(),
        dogs: configuration.dogs(),
        sheep: configuration.sheep(),
        black: (configuration.task() != Task::Basic).then(|| configuration.sheep_to_move()),
        layouts: trials.len(),
        class_of_2013: stratum.class_of_2013,
        methods: methods
            .iter()
            .zip(&stratum.outcomes)
            .map(|(method, runs)| cell(method, runs, trials[0].field().world().tick_seconds()))
            .collect(),
    }
}

fn cell(method: &Method, runs: &[Vec<&Outcome>], tick_seconds: Option<f64>) -> Cell {
    let all = || runs.iter().flatten();
    let ticks = |run: &Vec<&Outcome>| run.iter().map(|outcome| outcome.ticks.into()).collect();
    let timeouts = all().filter(|each| !each.finished && each.forfeit.is_none());
    let timeout_score = mean(timeouts.map(|each| each.score.into()));
    let total = |of: fn(&Outcome) -> u64| all().map(|each| of(each)).fold(0, u64::saturating_add);
    let forfeit = |each: &&Outcome| {
        Some(Forfeit { trial: each.trial.clone(), reason: each.forfeit.clone()? })
    };
    let ticks = Estimate::mean(&runs.iter().map(ticks).collect::<Vec<_>>());
    let conducts: Vec<_> =
        all().map(|it| it.conduct.as_ref()).collect::<Option<_>>().unwrap_or_default();
    let mean_of = |of: fn(&Conduct) -> Option<f64>| {
        Some(mean(conducts.iter().filter_map(|it| of(it)))).filter(|it| it.is_finite())
    };
    Cell {
        name: method.name.clone(),
        seconds: tick_seconds.map(|tick| Estimate {
            value: ticks.value * tick,
            interval: ticks.interval.map(|ends| ends.map(|it| it * tick)),
        }),
        gathered: mean_of(|it| it.gathered.map(f64::from)),
        path: mean_of(|it| Some(it.path())),
        afraid: mean_of(|it| Some(it.afraid)),
        closest: conducts.iter().map(|it| it.closest).reduce(f64::min),
        trespassers: mean_of(|it| it.trespassers.map(f64::from)),
        touches: mean_of(|it| it.touches.map(f64::from)),
        finish_rate: mean(all().map(|outcome| outcome.finished.into())),
        ticks,
        timeout_score: timeout_score.is_finite().then_some(timeout_score),
        illegal_moves: all()
            .try_fold(0_u64, |sum, each| Some(sum.saturating_add(each.illegal_moves?))),
        late_moves: total(|each| each.late_moves),
        unreadable_replies: total(|each| each.unreadable_replies),
        forfeits: all().filter_map(forfeit).collect(),
        ms_per_tick: ms_per_tick(all().copied()),
    }
}

fn ms_per_tick<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> Option<f64> {
    let timed =
        outcomes.filter_map(|it| Some(1e3 * it.time?.as_secs_f64() / f64::from(it.ticks.max(1))));
    Some(mean(timed)).filter(|mean| mean.is_finite())
}
