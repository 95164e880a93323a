//! Figures over all configurations, with intervals from the jackknife over layouts and over runs.

use super::interval::{Estimate, Variance, half_width, mean};
use crate::Outcome;

/// One configuration's outcomes.
pub struct Stratum<'a> {
    /// `[method][run][layout]`
    pub outcomes: Vec<Vec<Vec<&'a Outcome>>>,
    pub class_of_2013: Option<f64>,
}

/// A method for each configuration and layout.
type Choice = Vec<Vec<usize>>;

/// For each method, then for the best rival of each configuration: the ratio to that rival, the
/// ratio to 2013, and the chance of beating that rival on a layout.
///
/// The best rival on these layouts owes some of that to luck, and one picked without the layout that
/// it is measured on may not be the best. The truth lies between, so intervals hold both.
pub fn estimates(strata: &[Stratum<'_>], rivals: &[usize]) -> Vec<[Option<Estimate>; 3]> {
    let rivals = if rivals.is_empty() { &[0] } else { rivals };
    let [best, held_out]: [Choice; 2] =
        [false, true].map(|held_out| strata.iter().map(|it| it.best(rivals, held_out)).collect());
    let figures = |own: &Choice, rival: &Choice| {
        [ratio(strata, own, Some(rival)), ratio(strata, own, None), win_chance(strata, own, rival)]
    };
    let both = |plain: [Option<Estimate>; 3], other: [Option<Estimate>; 3]| {
        std::array::from_fn(|at| Some(plain[at]?.widened_to(other[at]?)))
    };
    let of_method = |method| {
        let own = strata.iter().map(|stratum| vec![method; stratum.layouts()]).collect();
        both(figures(&own, &best), figures(&own, &held_out))
    };
    let of_best = both(figures(&best, &best), figures(&held_out, &best));
    (0..strata[0].outcomes.len()).map(of_method).chain([of_best]).collect()
}

impl Stratum<'_> {
    fn layouts(&self) -> usize {
        self.outcomes[0][0].len()
    }

    fn on_layout(&self, method: usize, layout: usize) -> impl Iterator<Item = &Outcome> {
        self.outcomes[method].iter().map(move |run| run[layout])
    }

    /// By layout: the mean ticks over the runs of the method chosen for it.
    fn ticks(&self, methods: &[usize]) -> Vec<f64> {
        let of = |(layout, &method)| mean(self.on_layout(method, layout).map(|it| it.ticks.into()));
        methods.iter().enumerate().map(of).collect()
    }

    /// By layout: the fastest of `rivals` over all layouts, or over all but that one.
    fn best(&self, rivals: &[usize], held_out: bool) -> Vec<usize> {
        let ticks = rivals.iter().map(|&rival| self.ticks(&vec![rival; self.layouts()]));
        let ticks: Vec<_> = ticks.map(|each| (each.iter().sum::<f64>(), each)).collect();
        let best = |layout: usize| {
            let total =
                |at: &usize| ticks[*at].0 - if held_out { ticks[*at].1[layout] } else { 0.0 };
            rivals[(0..rivals.len()).min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(0)]
        };
        (0..self.layouts()).map(best).collect()
    }
}

/// The log of a mean of ticks, and its jackknife pseudo-values, whose mean is free of the log's bias.
fn log_mean(ticks: &[f64]) -> (f64, Vec<f64>) {
    let (count, sum) = (ticks.len() as f64, ticks.iter().sum::<f64>());
    // A game that is over before it starts would divide by zero.
    let log = |sum: f64, count: f64| (sum / count).max(1.0).ln();
    let whole = log(sum, count);
    let pseudo = |left_out: &f64| count * whole - (count - 1.0) * log(sum - left_out, count - 1.0);
    (whole, ticks.iter().map(pseudo).collect())
}

/// The geometric mean of `own` ticks over the rival's, or over 2013's if there is no rival.
fn ratio(strata: &[Stratum<'_>], own: &Choice, rival: Option<&Choice>) -> Option<Estimate> {
    let (mut used, mut logs, mut unbiased, mut of_layouts) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (at, stratum) in strata.iter().enumerate() {
        let theirs = match (rival, stratum.class_of_2013) {
            (Some(rival), _) => stratum.ticks(&rival[at]),
            (None, Some(ticks)) => vec![ticks; stratum.layouts()],
            (None, None) => continue,
        };
        // A dog that finished nothing would look as good as its rival, or better, only for the tick limit.
        let has_finished = (0..stratum.layouts())
            .any(|layout| stratum.on_layout(own[at][layout], layout).any(|it| it.finished));
        if !has_finished && stratum.ticks(&own[at]).iter().sum::<f64>() <= theirs.iter().sum() {
            continue;
        }
        used.push(at);
        let (ours, theirs) = (log_mean(&stratum.ticks(&own[at])), log_mean(&theirs));
        let pseudo: Vec<_> = ours.1.iter().zip(theirs.1).map(|(a, b)| a - b).collect();
        logs.push(ours.0 - theirs.0);
        unbiased.push(mean(pseudo.iter().copied()));
        of_layouts.push(Variance::of_mean(&pseudo));
    }
    let (value, unbiased) = (mean(logs.into_iter()), mean(unbiased.into_iter()));
    let sides = [Some(own), rival].into_iter().flatten().filter(|_| Some(own) != rival);
    let of_runs = sides.map(|side| variance_of_runs(strata, &used, side[0][0]));
    let half =
        value.is_finite().then(|| half_width(of_runs.chain([Variance::pooled(&of_layouts)])))?;
    let half = half.filter(|_| used.iter().all(|&at| strata[at].layouts() > 1));
    let bounds = |half: f64| [value.min(unbiased) - half, value.max(unbiased) + half].map(f64::exp);
    Some(Estimate { value: value.exp(), interval: half.map(bounds) })
}

/// What the luck of a method's runs adds to the variance of its mean log ticks.
fn variance_of_runs(strata: &[Stratum<'_>], used: &[usize], method: usize) -> Variance {
    let mut pseudo = vec![0.0; strata[0].outcomes[method].len()];
    for &at in used {
        let runs = strata[at].outcomes[method].iter();
        let ticks: Vec<_> = runs.map(|run| mean(run.iter().map(|it| it.ticks.into()))).collect();
        for (sum, each) in pseudo.iter_mut().zip(log_mean(&ticks).1) {
            *sum += each / used.len() as f64;
        }
    }
    Variance::of_mean(&pseudo)
}

fn win_chance(strata: &[Stratum<'_>], own: &Choice, rival: &Choice) -> Option<Estimate> {
    let of_stratum = |(at, stratum): (usize, &Stratum<'_>)| {
        mean((0..stratum.layouts()).map(|layout| {
            let mut theirs: Vec<_> = stratum.on_layout(rival[at][layout], layout).collect();
            theirs.sort_by(|a, b| a.rank(b));
            let points = |ours: &Outcome| {
                let better = theirs.partition_point(|each| each.rank(ours).is_lt());
                let no_worse = theirs.partition_point(|each| each.rank(ours).is_le());
                1.0 - (better + no_worse) as f64 / (2 * theirs.len()) as f64
            };
            mean(stratum.on_layout(own[at][layout], layout).map(points))
        }))
    };
    // Layouts and each side's runs are samples, and their variances add.
    let of_layouts = mean(strata.iter().map(|it| 1.0 / it.layouts() as f64)) / strata.len() as f64;
    let runs = [own, rival].map(|side| strata[0].outcomes[side[0][0]].len());
    let of_runs: f64 = runs.iter().filter(|&&runs| runs > 1).map(|&runs| 1.0 / runs as f64).sum();
    let can_vary = own != rival && strata.iter().any(|stratum| stratum.layouts() > 1);
    let samples = can_vary.then(|| 1.0 / (of_layouts + of_runs));
    Some(Estimate::chance(mean(strata.iter().enumerate().map(of_stratum)), samples))
}
