//! A fit in words and tables, for the terminal and the report alike.

use std::fmt;

use serde::Serialize;

use super::{Fit, Fitted, Look, UNLIKE};
use crate::columns::{Column, column, render};
use crate::tracks::{duration, figure};

/// Fixes that are more ticks apart than this are likely to blame for a poor fit.
const SPARSE: f64 = 2.5;
const PREDICTORS: [&str; 4] =
    ["the fitted sheep", "it keeps its own velocity", "it keeps the flock's", "it stands still"];

/// Some lines of text, and perhaps a table under them.
#[derive(Serialize)]
pub struct Section {
    title: &'static str,
    text: String,
    columns: Vec<Column>,
}

impl Fit {
    fn length(&self, length: f64) -> String {
        figure(length) + if self.world.tick_seconds().is_some() { " m" } else { "" }
    }

    fn speed(&self, speed: f64) -> String {
        figure(speed) + if self.world.tick_seconds().is_some() { " m/s" } else { " a tick" }
    }

    fn best_guess(&self) -> usize {
        (1..self.errors.len())
            .min_by(|&a, &b| self.errors[a].total_cmp(&self.errors[b]))
            .unwrap_or(1)
    }

    fn against_guess(&self) -> String {
        format!(
            "After {}, a fitted sheep is {} from the real one, and the best simple guess ({}) is {} off.",
            duration(self.ticks_ahead, self.world.tick_seconds()),
            self.length(self.errors[0]),
            PREDICTORS[self.best_guess()],
            self.length(self.errors[self.best_guess()])
        )
    }

    /// From the looks over whole rollouts, in which a replayed dog loses its sheep, and from one fix to the next, where the loggers' error counts as speed.
    pub(super) fn find_differences(
        &self,
        [[real, simulated, _], short]: [[Look; 3]; 2],
    ) -> Vec<String> {
        let is_off = |a: f64, b: f64| a.max(b) > UNLIKE[1] * a.min(b);
        let differences = [
            (self.errors[0] > UNLIKE[0] * self.errors[self.best_guess()])
                .then(|| self.against_guess()),
            (is_off(real.speed, simulated.speed) && is_off(short[0].speed, short[1].speed)).then(
                || {
                    format!(
                        "Their flock moves at {}, and the real one at {}.",
                        self.speed(simulated.speed),
                        self.speed(real.speed)
                    )
                },
            ),
            is_off(real.cohesion, simulated.cohesion).then(|| {
                format!(
                    "They keep {} from their centre, and the real ones {}.",
                    self.length(simulated.cohesion),
                    self.length(real.cohesion)
                )
            }),
        ];
        differences.into_iter().flatten().collect()
    }

    /// Whether these sheep are like the real ones and why, and then what the tracks fix. Each is a line.
    pub fn verdict(&self) -> Vec<String> {
        let keys = |is_listed: fn(&Fitted) -> bool| {
            let keys = self.numbers.iter().filter(|it| is_listed(it)).map(|it| it.key.as_str());
            Some(Vec::from_iter(keys).join(", ")).filter(|it| !it.is_empty())
        };
        let interval = duration(self.interval, self.world.tick_seconds());
        let help = match self.interval > SPARSE {
            true => format!(
                "A fix every {interval} misses much of what happens; use faster loggers, or a longer `tick_seconds`."
            ),
            false if self.is_alike() => {
                "More drives would help, with the dog both near and far.".to_owned()
            }
            false => "Try wider bounds, or other forces.".to_owned(),
        };
        let mut lines = match (self.is_alike(), keys(|it| !it.is_fixed)) {
            (false, _) => [
                &["These sheep are NOT like the real ones.".to_owned()],
                &self.differences[..],
                &[format!("Every number keeps its bounds. {help}")],
            ]
            .concat(),
            (true, _) if keys(|it| it.is_fixed).is_none() => vec![
                "The tracks do not tell what the real sheep are like.".to_owned(),
                self.against_guess(),
                format!("The tracks fix no number, so each keeps its bounds. {help}"),
            ],
            (true, open) => vec![
                "These sheep move like the real ones.".to_owned(),
                self.against_guess(),
                open.map_or("The tracks fix every number.".to_owned(), |open| {
                    format!("The tracks cannot fix these, which keep their bounds: {open}. {help}")
                }),
            ],
        };
        lines.extend(
            keys(|it| it.is_at_bound)
                .map(|it| format!("These are best at a bound, so try a wider one: {it}.")),
        );
        lines
    }

    pub(super) fn sections(&self) -> [Section; 4] {
        let tick = self.world.tick_seconds();
        let span = |[low, high]: [f64; 2]| format!("{low} to {high}");
        let errors = Vec::from_iter(PREDICTORS.into_iter().zip(self.errors));
        let names = [
            "real".to_owned(),
            format!("fitted, set back every {}", duration(self.horizon as f64, tick)),
            "fitted, for whole trials".to_owned(),
        ];
        let looks = Vec::from_iter(names.into_iter().zip(self.looks));
        let with = |name: &str, unit: &str| {
            if tick.is_some() { format!("{name}, {unit}") } else { name.to_owned() }
        };
        [
            Section { title: "Tracks", text: self.account.clone(), columns: Vec::new() },
            Section {
                title: "Numbers",
                text: "They are in the world file's own lengths and ticks. Training draws each from its range.".to_owned(),
                columns: vec![
                    column("number", &self.numbers, |it| it.key.clone()),
                    column("best", &self.numbers, |it| it.value.to_string()),
                    column("the tracks allow", &self.numbers, |it| span(it.range)),
                    column("bounds", &self.numbers, |it| span(it.bounds)),
                ],
            },
            Section {
                title: "Errors",
                text: format!(
                    "How far a forecast is from a sheep's fix after {}, on {} groups of trials left out in turn.",
                    duration(self.ticks_ahead, tick),
                    self.folds
                ),
                columns: vec![
                    column("predictor", &errors, |it| it.0.to_owned()),
                    column(&with("error", "m"), &errors, |it| format!("{:.3}", it.1)),
                    column("the fit's over this", &errors, |it| format!("{:.2}", self.errors[0] / it.1)),
                ],
            },
            Section {
                title: "Flocks",
                text: "Speed is that of the centre, and cohesion a sheep's distance from it. Polarisation is 1 if all head one way.\n\
                       The dogs' paths are replayed, so over a whole trial they lose the fitted flock.".to_owned(),
                columns: vec![
                    column("flock", &looks, |it| it.0.clone()),
                    column(&with("speed", "m/s"), &looks, |it| format!("{:.3}", it.1.speed)),
                    column(&with("cohesion", "m"), &looks, |it| format!("{:.3}", it.1.cohesion)),
                    column("polarisation", &looks, |it| format!("{:.3}", it.1.polarisation)),
                ],
            },
        ]
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.verdict().join("\n"))?;
        for Section { title, text, columns } in self.sections() {
            writeln!(out, "\n{title}. {text}")?;
            if !columns.is_empty() {
                write!(out, "\n{}", render(&columns, 1))?;
            }
        }
        Ok(())
    }
}
