//! How many dogs are needed: the fewest that finish most games within the limit.

use std::collections::BTreeSet;

use serde::Serialize;
use statrs::distribution::{Binomial, DiscreteCDF};

use super::{Comparison, Row};
use crate::columns::name;

/// The part of the games that is enough.
const ENOUGH: f64 = 0.9;

/// For one method and one flock.
#[derive(Clone, Debug, Serialize)]
pub struct FewestDogs {
    name: String,
    sheep: usize,
    /// Of the teams that played, if any was enough.
    dogs: Option<usize>,
    /// That such a team finishes over 90% of all games, by the exact one-sided binomial test.
    confidence: Option<f64>,
}

impl Comparison {
    /// Says for each flock and dog which of the teams is the smallest that finishes 90% of games within `max_ticks`.
    pub fn add_fewest_dogs(&mut self, max_ticks: u32) {
        let has_own = self.methods.iter().any(|it| !it.baseline);
        for sheep in BTreeSet::from_iter(self.configurations.iter().map(|row| row.sheep)) {
            for (at, method) in self.methods.iter().enumerate() {
                let is_enough =
                    |row: &&Row| row.sheep == sheep && row.methods[at].finish_rate >= ENOUGH - 1e-9;
                let found =
                    self.configurations.iter().filter(is_enough).min_by_key(|row| row.dogs).map(
                        |row| {
                            // Runs that play one layout are not independent, so only layouts count.
                            let finished =
                                (row.methods[at].finish_rate * row.layouts as f64 + 1e-9) as u64;
                            let confidence = Binomial::new(ENOUGH, row.layouts as u64)
                                .map_or(0.0, |it| it.cdf(finished.saturating_sub(1)));
                            (row.dogs, confidence, finished, row.layouts)
                        },
                    );
                let (dog, aim) = (
                    name(&method.name, 40),
                    format!("90% of games with {sheep} sheep in {max_ticks} ticks"),
                );
                self.notes.extend((!method.baseline || !has_own).then(|| match found {
                    None => format!("{dog}: none of these teams finishes {aim}."),
                    Some((dogs, confidence, finished, games)) => format!(
                        "{dog}: a team of {dogs} is the smallest of these that finishes {aim}.\nIt finished {finished} of {games}, which gives {:.0}% confidence{}.",
                        (100.0 * confidence).floor(),
                        if confidence < 0.95 { "; more --trials would tell" } else { "" }
                    ),
                }));
                self.fewest_dogs.push(FewestDogs {
                    name: method.name.clone(),
                    sheep,
                    dogs: found.map(|it| it.0),
                    confidence: found.map(|it| it.1),
                });
            }
        }
    }
}
