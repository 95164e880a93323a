//! Dogs against the value of one key of the world, to show how robust they are.

use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;
use sheepdog_env::io::Output;

use super::overall::{Stratum, estimates};
use super::table::{WIDTH, percent};
use super::{Comparison, Estimate, Method, by_configuration, strata};
use crate::columns::{Names, column, name, side_by_side};
use crate::figure::{Axis, Dot, Figure, Series};
use crate::{Results, Suite, page};

/// One comparison for each value of a key. It prints as a table, and serialises as `--json`.
#[derive(Clone, Debug, Serialize)]
pub struct Variation {
    key: String,
    /// The name of the world, before it is varied.
    world: String,
    methods: Vec<Method>,
    values: Vec<Value>,
    notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Value {
    /// As it was written.
    value: String,
    /// By method: the geometric mean over configurations of its mean ticks.
    ticks: Vec<Option<Estimate>>,
    comparison: Comparison,
}

impl Variation {
    /// A comparison of `methods` against `key`, with no values yet.
    pub fn new(key: &str, methods: &[Method]) -> Self {
        Self {
            key: key.to_owned(),
            world: String::new(),
            methods: methods.to_vec(),
            values: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Adds the results on `suite`, in whose world the key has `value`.
    pub fn add(&mut self, value: &str, suite: &Suite, results: &Results) -> Result<()> {
        ensure!(
            self.values.iter().all(|it| it.value != value),
            "the value {value:?} is given twice"
        );
        let comparison = Comparison::new(suite, results, &self.methods)?;
        suite.world().name().clone_into(&mut self.world);
        // A ratio to one tick is a number of ticks.
        let strata = strata(suite, &by_configuration(suite), results, &self.methods)?;
        let strata: Vec<_> =
            strata.into_iter().map(|it| Stratum { class_of_2013: Some(1.0), ..it }).collect();
        let ticks = estimates(&strata, &[]).into_iter().map(|[_, ticks, _]| ticks);
        self.values.push(Value {
            value: value.to_owned(),
            ticks: ticks.take(self.methods.len()).collect(),
            comparison,
        });
        Ok(())
    }

    /// Adds a sentence that goes wherever the figures go.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Writes a web page with the table and its plot.
    pub fn write_report(&self, file: impl AsRef<Path>) -> Result<()> {
        ensure!(!self.values.is_empty(), "a report needs at least one value");
        page::write(
            file.as_ref(),
            Output::Report,
            &serde_json::json!({ "variation": self, "figures": [self.figure()], "replays": [] }),
        )
    }

    /// Its chart.
    pub fn figure(&self) -> Figure {
        let numbers: Option<Vec<f64>> = self
            .values
            .iter()
            .map(|it| it.value.trim().parse().ok().filter(|it: &f64| it.is_finite()))
            .collect();
        let series = |(style, method): (usize, &Method)| {
            let dot = |(at, it): (usize, &Value)| {
                let Estimate { value, interval } = it.ticks[style]?;
                Some(Dot {
                    x: numbers.as_ref().map_or(at as f64, |numbers| numbers[at]),
                    y: value,
                    interval,
                    finished: it.comparison.overall[style].finish_rate,
                })
            };
            let mut dots = Vec::from_iter(self.values.iter().enumerate().filter_map(dot));
            dots.sort_by(|a, b| a.x.total_cmp(&b.x));
            Series { name: method.name.clone(), style, dots, is_curve: false }
        };
        let names =
            self.values.iter().filter(|_| numbers.is_none()).map(|it| it.value.clone()).collect();
        let rows = self.values.first().map_or(&[][..], |it| &it.comparison.configurations);
        Figure {
            kind: format!("ticks against {}", self.key),
            title: format!(
                "Ticks against {} in {}, {}",
                self.key,
                self.world,
                if let [only] = rows {
                    only.name.clone()
                } else {
                    format!("over {} configurations", rows.len())
                }
            ),
            x: Axis { names, is_ordered: true, ..Axis::linear(&self.key) },
            y: Axis::of("ticks"),
            series: self.methods.iter().enumerate().map(series).collect(),
            note: "Geometric means of the configurations' mean ticks. Bars are 95% intervals."
                .to_owned(),
            ..Figure::default()
        }
    }
}

impl fmt::Display for Variation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let methods = Vec::from_iter(0..self.methods.len());
        let values = Names::new(self.values.iter().map(|it| it.value.as_str()), 24);
        let of_value = |Value { value, ticks, comparison }: &Value| {
            column(&values.of(value), &methods, |&method| {
                let ticks =
                    ticks[method].map_or_else(String::new, |Estimate { value, interval }| {
                        let half =
                            interval.map(|[low, high]| format!("±{:.0}", (high - low) / 2.0));
                        format!("{value:.0}{}", half.unwrap_or_default())
                    });
                let overall = &comparison.overall[method];
                let time =
                    overall.ms_per_tick.map_or(String::new(), |ms| format!(" at {ms:.2} ms"));
                match overall.finish_rate {
                    1.0 => ticks + &time,
                    rate => format!("({}) {ticks}{time}", percent(rate)),
                }
            })
        };
        let names = Names::new(self.methods.iter().map(Method::name), 28);
        let dogs = column("dog", &self.methods, |method| names.of(&method.name));
        writeln!(
            out,
            "Ticks against {} in {}: geometric means ± half the 95% interval.\n\
             A timeout counts as the limit; the part that finished is in brackets unless all did.\n",
            name(&self.key, 40),
            name(&self.world, 20)
        )?;
        write!(out, "{}", side_by_side(&[dogs], self.values.iter().map(of_value), WIDTH))?;
        self.notes.iter().try_for_each(|note| writeln!(out, "\n{note}"))
    }
}
