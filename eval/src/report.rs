//! A comparison as a web page, with plots and replays.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Context, Result};
use sheepdog_agents::Player;
use sheepdog_env::io::{Output, read_text};

use crate::figure::{Figure, charts};
use crate::json_lines::FILE_LIMIT_MB;
use crate::table::{Row, Table};
use crate::trial::configuration_of;
use crate::{Comparison, Evaluation, Outcome, Replay, Results, Suite, page};

const CURVE_POINTS: usize = 300;

/// One HTML file that works offline.
pub struct Report<'a> {
    comparison: &'a Comparison,
    curves: Vec<Curve>,
    replays: Vec<Replay>,
}

/// Pairs of dog-steps and a figure.
struct Curve {
    run: String,
    baseline: Option<String>,
    ratio: Vec<[f64; 2]>,
    length: Vec<[f64; 2]>,
}

const STEPS: &str = "time/total_timesteps";

impl<'a> Report<'a> {
    /// The tables and plots of `comparison`.
    pub fn new(comparison: &'a Comparison) -> Self {
        Self { comparison, curves: Vec::new(), replays: Vec::new() }
    }

    /// Adds the learning curve of the player called `run`, from its run folder's `metrics.csv`.
    pub fn add_curve(&mut self, run: &str, metrics: impl AsRef<Path>) -> Result<()> {
        let text = read_text(metrics.as_ref(), FILE_LIMIT_MB)?;
        // A trainer may be halfway through the last line.
        let whole_lines = text.rsplit_once('\n').map_or("", |(whole, _)| whole);
        let table = Table::parse(&metrics.as_ref().display().to_string(), whole_lines, &[STEPS])?;
        let thinned = |column: &str| {
            let point = |row: Row<'_>| Some([row.number(STEPS)?, logged(&row, column)?]);
            let points: Vec<_> = table
                .rows()
                .filter_map(point)
                .filter(|it| it[0].is_finite() && it[1].is_finite() && it[1] > 0.0)
                .collect();
            points.iter().step_by(points.len().div_ceil(CURVE_POINTS).max(1)).copied().collect()
        };
        self.curves.push(Curve {
            run: run.to_owned(),
            baseline: None,
            ratio: thinned("eval/ratio_to_baseline"),
            length: thinned("rollout/ep_len_mean"),
        });
        Ok(())
    }

    /// Says which baseline the curve of `run` is measured against.
    pub fn name_baseline(&mut self, run: &str, baseline: Option<String>) {
        self.curves
            .iter_mut()
            .filter(|it| it.run == run)
            .for_each(|it| it.baseline.clone_from(&baseline));
    }

    /// The comparison's charts, and the learning curves.
    pub fn figures(&self) -> Vec<Figure> {
        let methods = |of: fn(&Curve) -> &charts::Curve| {
            let curves = |runs: &[String]| {
                self.curves.iter().filter(|it| runs.contains(&it.run)).map(of).collect()
            };
            self.comparison
                .methods
                .iter()
                .enumerate()
                .map(|(style, it)| (style, it.name(), curves(it.runs())))
                .collect()
        };
        let baselines = BTreeSet::from_iter(self.curves.iter().map(|it| it.baseline.as_deref()));
        let baseline = baselines
            .first()
            .copied()
            .flatten()
            .filter(|_| baselines.len() == 1)
            .unwrap_or("each run's baseline");
        let title =
            |what: &str| format!("{what} of the dogs compared in {}", self.comparison.title);
        let curves = [
            charts::learning(
                "learning",
                title("Learning"),
                &format!("ticks over those of {baseline}"),
                Some(1.0),
                methods(|it| &it.ratio),
            ),
            charts::learning(
                "training games",
                title("Training games"),
                "mean ticks of a training game",
                None,
                methods(|it| &it.length),
            ),
        ];
        self.comparison.figures().into_iter().chain(curves.into_iter().flatten()).collect()
    }

    /// Adds replays of the typical and the worst trial of the first player, or of its group, each beside
    /// the best of the other players on that layout. Trials are judged against their configuration's median.
    pub fn add_replays(
        &mut self,
        evaluation: Evaluation,
        players: &[Player],
        suite: &Suite,
        results: &Results,
    ) -> Result<()> {
        let first = players.first().context("a replay needs a dog")?;
        let method = self
            .comparison
            .methods
            .iter()
            .find(|it| it.runs().iter().any(|run| run == first.name()));
        let method = method.context("the first dog is not in the comparison")?;
        let player_of = |outcome: &Outcome| players.iter().find(|it| it.name() == outcome.player);
        let played = results.outcomes().iter().filter(|it| player_of(it).is_some());
        let (own, others): (Vec<_>, Vec<_>) =
            played.partition(|it| method.runs().contains(&it.player));
        let ranked = worst_last(own);
        for (label, outcome) in
            [("Typical", ranked.get(ranked.len() / 2)), ("Worst", ranked.last())]
        {
            let outcome = *outcome.context("the first dog has no results")?;
            let name = &outcome.trial;
            let trial = suite.trials().iter().find(|trial| trial.name() == name);
            let rival =
                others.iter().copied().filter(|it| it.trial == *name).min_by(|a, b| a.rank(b));
            let shown =
                Vec::from_iter([outcome].into_iter().chain(rival).filter_map(player_of).cloned());
            let mut replay = Replay::record(
                evaluation,
                &shown,
                trial.context("the results are of another suite")?,
                None,
            )?;
            replay.title = format!("{label} trial of {}: {name}", method.name());
            self.replays.push(replay);
        }
        Ok(())
    }

    /// Writes the page.
    pub fn write(&self, file: impl AsRef<Path>) -> Result<()> {
        page::write(
            file.as_ref(),
            Output::Report,
            &serde_json::json!({ "comparison": self.comparison, "clock": self.comparison.clock(), "figures": self.figures(), "replays": self.replays }),
        )
    }
}

/// The figure `tag` in a row of a run's log, under the name that any release gave it.
pub fn logged(row: &Row<'_>, tag: &str) -> Option<f64> {
    row.number(tag).or_else(|| row.number(&tag.replace("to_baseline", "to_snowball")))
}

fn worst_last(mut outcomes: Vec<&Outcome>) -> Vec<&Outcome> {
    outcomes.sort_by_key(|outcome| outcome.ticks);
    let mut ticks: HashMap<&str, Vec<u32>> = HashMap::new();
    for outcome in &outcomes {
        ticks.entry(configuration_of(&outcome.trial)).or_default().push(outcome.ticks);
    }
    let slowness = |outcome: &Outcome| {
        let sorted = &ticks[configuration_of(&outcome.trial)];
        f64::from(outcome.ticks) / f64::from(sorted[(sorted.len() - 1) / 2].max(1))
    };
    outcomes.sort_by(|a, b| match a.finished && b.finished {
        true => slowness(a).total_cmp(&slowness(b)),
        false => a.rank(b),
    });
    outcomes
}
