//! How often the printed intervals hold the truth, in simulated experiments.

use rand::RngExt;
use rayon::prelude::*;
use sheepdog_env::{Configuration, Generator, Purpose, Task, World, generator};
use sheepdog_eval::*;

const EXPERIMENTS: u64 = 1_000;
const FIGURES: [&str; 5] = ["mean ticks", "vs rival", "vs 2013", "layouts won", "best vs 2013"];
/// Configurations that have a figure from 2013, as dogs and sheep.
const KNOWN: [(usize, usize); 6] = [(1, 5), (1, 50), (2, 50), (4, 50), (7, 50), (11, 50)];

/// A method of `runs` runs that takes `ratio` of the best baseline's 1,000 ticks. A second baseline is
/// nearly as good, so that luck often picks it.
#[derive(Clone, Copy, Debug)]
struct Design {
    configurations: usize,
    layouts: usize,
    runs: usize,
    ratio: f64,
}

/// A log-normal factor with a mean of 1, which is skewed as ticks are.
fn noise(deviation: f64, random: &mut Generator) -> f64 {
    let normal = (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
    (deviation * normal - deviation * deviation / 2.0).exp()
}

impl Design {
    fn luck(self, random: &mut Generator) -> f64 {
        self.ratio * noise(if self.runs > 1 { 0.1 } else { 0.0 }, random)
    }

    /// Configurations differ in how noisy they are.
    fn deviation(configuration: usize) -> f64 {
        [0.15, 0.05, 0.1][configuration % 3]
    }

    fn truth(self, first_2013: &[f64]) -> [f64; 5] {
        let mut random = generator(1, Purpose::Statistics, &[]);
        let wins = (0..60_000).filter(|duel| {
            let deviation = Self::deviation(duel % self.configurations);
            self.luck(&mut random) * noise(deviation, &mut random) < noise(deviation, &mut random)
        });
        let logs = first_2013.iter().map(|ticks| (1000.0 / ticks).ln());
        let best = (logs.sum::<f64>() / self.configurations as f64).exp();
        [1000.0 * self.ratio, self.ratio, self.ratio * best, wins.count() as f64 / 60_000.0, best]
    }

    fn experiment(self, suite: &Suite, number: u64) -> serde_json::Value {
        let mut random = generator(0, Purpose::Statistics, &[number]);
        let runs: Vec<_> = (0..self.runs).map(|run| run.to_string()).collect();
        let mut dogs: Vec<_> =
            runs.iter().map(|run| (run.as_str(), self.luck(&mut random))).collect();
        dogs.extend([("best", 1.0), ("second", 1.01)]);
        let mut outcomes = Vec::new();
        for (at, trial) in suite.trials().iter().enumerate() {
            let hardness = 1000.0 * noise(0.15, &mut random);
            for (dog, ratio) in &dogs {
                let mut outcome = Outcome::at(trial.name(), dog, trial.field(), 0);
                let ticks =
                    hardness * ratio * noise(Self::deviation(at / self.layouts), &mut random);
                (outcome.finished, outcome.ticks) = (true, ticks.round() as u32);
                outcomes.push(outcome);
            }
        }
        let methods = [
            Method::group("method", runs.clone()),
            Method::baseline("best"),
            Method::baseline("second"),
        ];
        serde_json::to_value(
            Comparison::new(suite, &Results::new(outcomes).unwrap(), &methods).unwrap(),
        )
        .unwrap()
    }

    /// For each figure, the share of its intervals that hold the truth, and their mean width.
    fn coverage(self) -> [(f64, f64); 5] {
        let known = KNOWN[..self.configurations].iter();
        let each =
            known.map(|&(dogs, sheep)| Configuration::new(Task::Basic, dogs, sheep).unwrap());
        let suite =
            Suite::generated(&World::default(), &each.collect::<Vec<_>>(), Some(self.layouts), 0)
                .unwrap();
        let all: Vec<_> =
            (0..EXPERIMENTS).into_par_iter().map(|it| self.experiment(&suite, it)).collect();
        let rows = all[0]["configurations"].as_array().unwrap().iter();
        let truth =
            self.truth(&rows.map(|row| row["class_of_2013"].as_f64().unwrap()).collect::<Vec<_>>());
        let places = [
            "/configurations/0/methods/0/ticks",
            "/overall/0/ratio_to_rival",
            "/overall/0/ratio_to_2013",
            "/overall/0/win_chance",
            "/best_baseline_to_2013",
        ];
        std::array::from_fn(|at| {
            let interval =
                |it: &serde_json::Value| it.pointer(places[at]).unwrap()["interval"].clone();
            let shown: Vec<[f64; 2]> =
                all.iter().filter_map(|it| serde_json::from_value(interval(it)).ok()).collect();
            assert!(shown.len() as u64 > EXPERIMENTS * 9 / 10);
            let covering =
                shown.iter().filter(|[low, high]| (low..=high).contains(&&truth[at])).count();
            let widths: f64 = shown.iter().map(|[low, high]| high - low).sum();
            (covering as f64 / shown.len() as f64, widths / shown.len() as f64)
        })
    }
}

#[test]
fn every_interval_covers_from_two_layouts_and_two_runs_up() {
    let mut least = [1.0_f64; 5];
    for (configurations, layouts) in
        [(1, 2), (1, 3), (1, 5), (1, 10), (2, 2), (3, 2), (6, 2), (6, 3), (6, 10)]
    {
        for (runs, ratio) in [(1, 0.7), (1, 1.0), (2, 0.9), (3, 0.7), (8, 0.9)] {
            let design = Design { configurations, layouts, runs, ratio };
            for (at, (share, _)) in design.coverage().into_iter().enumerate() {
                assert!(share >= 0.93, "{} covers {share} in {design:?}", FIGURES[at]);
                least[at] = least[at].min(share);
            }
        }
    }
    println!("The least coverage of {FIGURES:?} is {least:.3?}");
}

#[test]
fn a_ratio_gains_from_pairing_the_layouts() {
    let (_, width) = Design { configurations: 6, layouts: 10, runs: 1, ratio: 1.0 }.coverage()[1];
    // 2 * 1.96 * sqrt(2 * 0.0117 / 60) is 0.077. Unpaired it would be 0.13, before any doubt of the rival.
    assert!((0.077..0.125).contains(&width), "{width}");
}
