//! A fit as text.

use std::fmt;

use super::Fit;
use crate::columns::{column, render};

impl fmt::Display for Fit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let span = |[low, high]: [f64; 2]| format!("{low} to {high}");
        let numbers = [
            column("number", &self.numbers, |it| it.key.clone()),
            column("best", &self.numbers, |it| it.value.to_string()),
            column("the tracks allow", &self.numbers, |it| span(it.range)),
            column("bounds", &self.numbers, |it| span(it.bounds)),
        ];
        writeln!(out, "{}", render(&numbers, 1))?;
        let open =
            Vec::from_iter(self.numbers.iter().filter(|it| !it.is_fixed).map(|it| it.key.as_str()));
        match open.is_empty() {
            true => writeln!(out, "The tracks fix every number.\n")?,
            false => writeln!(
                out,
                "The tracks cannot fix these, which stay wide or end at a bound: {}.\n",
                open.join(", ")
            )?,
        }

        let horizon = self.world.tick_seconds().map_or(format!("{} ticks", self.horizon), |tick| {
            format!("{:.1} s", tick * self.horizon as f64)
        });
        let errors = Vec::from_iter(
            ["the fitted sheep", "it keeps its own velocity", "it keeps the flock's"]
                .into_iter()
                .zip(self.errors),
        );
        let errors = [
            column("predictor", &errors, |it| it.0.to_owned()),
            column("error", &errors, |it| format!("{:.3}", it.1)),
            column("the fit's over this", &errors, |it| format!("{:.2}", self.errors[0] / it.1)),
        ];
        writeln!(
            out,
            "A sheep's mean error after {horizon}, on {} groups of trials left out in turn:\n\n{}",
            self.folds,
            render(&errors, 1)
        )?;

        let names = [
            "real".to_owned(),
            format!("simulated for {horizon} at a time"),
            "simulated for whole trials".to_owned(),
        ];
        let looks = Vec::from_iter(names.into_iter().zip(self.looks));
        let looks = [
            column("flock", &looks, |it| it.0.clone()),
            column("speed", &looks, |it| format!("{:.3}", it.1.speed)),
            column("cohesion", &looks, |it| format!("{:.3}", it.1.cohesion)),
            column("polarisation", &looks, |it| format!("{:.3}", it.1.polarisation)),
        ];
        write!(
            out,
            "{}\nThe dogs' paths are replayed, so over a whole trial they do not follow the simulated flock.\n",
            render(&looks, 1)
        )
    }
}
