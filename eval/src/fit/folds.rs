//! The stretches of tracks that can be fitted, in groups that are left out in turn.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};

use super::rollout::LEAD_IN;
use crate::tracks::{Frames, Record, duration};
use crate::{Tracks, configuration_of};

/// At most so many groups. Fewer stretches than the least are cut into pieces.
const FOLDS: RangeInclusive<usize> = 4..=10;

/// Stretches in which all dogs of their trial are heard from.
pub struct Folds<'a> {
    /// Each with the number of its group.
    stretches: Vec<(usize, &'a Record, RangeInclusive<usize>)>,
    /// What was left out, if that is much.
    pub note: Option<String>,
}

impl<'a> Folds<'a> {
    /// A sheep has a fix every `interval` ticks. Trials whose names start alike, like `walk-2/1` and `walk-2/2`, stay together if there are enough such groups.
    pub fn new(
        tracks: &'a Tracks,
        interval: f64,
        horizon: usize,
        tick_seconds: Option<f64>,
    ) -> Result<Self> {
        // Where other trials have a dog, one without is taken to have lost its collar.
        let has_dogs = tracks.trials.iter().any(|it| !it.dogs.is_empty());
        let lead_in = LEAD_IN.max((2.0 * interval) as usize);
        let trials = tracks.trials.iter().filter(|it| !(has_dogs && it.dogs.is_empty()));
        let all =
            trials.flat_map(|trial| trial.stretches().into_iter().map(move |ticks| (trial, ticks)));
        let length = |ticks: &RangeInclusive<usize>| ticks.end() - ticks.start();
        let mut all = Vec::from_iter(all);
        let longest = all.iter().map(|it| length(&it.1)).max().unwrap_or(0);
        all.retain(|it| length(&it.1) >= lead_in + 2);
        Tracks::check_size(all.iter().cloned())?;
        let used: usize = all.iter().map(|it| length(&it.1)).sum();
        let least = lead_in + horizon + 1;
        let too_short = || {
            format!(
                "the tracks are too short to fit; it needs {} stretches of {} in which every dog is heard from, and their longest is {}",
                FOLDS.start(),
                duration(least as f64, tick_seconds),
                duration(longest as f64, tick_seconds)
            )
        };
        while all.len() < *FOLDS.start() {
            let longest = all.iter_mut().max_by_key(|it| length(&it.1));
            let (trial, ticks) =
                longest.filter(|it| length(&it.1) >= 2 * least).with_context(too_short)?;
            let (first, last) = ticks.clone().into_inner();
            *ticks = first..=first.midpoint(last);
            let later = (*trial, first.midpoint(last) + 1..=last);
            all.push(later);
        }
        all.retain(|(trial, ticks)| trial.sheep.iter().any(|it| !it.within(ticks).is_empty()));
        ensure!(
            all.len() >= *FOLDS.start() && all.iter().any(|it| length(&it.1) + 1 >= least),
            too_short()
        );

        all.sort_by_key(|(trial, ticks)| (&trial.name, *ticks.start()));
        let are_alike = |a: &(&Record, _), b: &(&Record, _)| {
            configuration_of(&a.0.name) == configuration_of(&b.0.name)
        };
        let is_grouped = all.chunk_by(are_alike).count() >= *FOLDS.start();
        let groups = all.chunk_by(|a, b| is_grouped && are_alike(a, b)).enumerate();
        let stretches = groups.flat_map(|(number, group)| {
            group.iter().map(move |(trial, ticks)| (number % FOLDS.end(), *trial, ticks.clone()))
        });
        let whole: usize = tracks.trials.iter().map(|it| length(&it.ticks())).sum();
        let note = (10 * used < 9 * whole).then(|| {
            format!(
                "Only {} are fitted, since in the rest a dog is not heard from, or no sheep is.",
                duration(used as f64, tick_seconds)
            )
        });
        Ok(Self { stretches: stretches.collect(), note })
    }

    pub fn count(&self) -> usize {
        self.stretches.iter().map(|it| it.0 + 1).max().unwrap_or(0)
    }

    /// The number of the group of each stretch.
    pub fn groups(&self) -> Vec<usize> {
        self.stretches.iter().map(|it| it.0).collect()
    }

    /// Each stretch, with all fixes or with every second one.
    pub fn frames(&self, is_thinned: bool) -> Vec<Frames> {
        let by_trial = self.stretches.chunk_by(|a, b| std::ptr::eq(a.1, b.1)).flat_map(|same| {
            let trial = if is_thinned { same[0].1.thinned() } else { same[0].1.clone() };
            same.iter().map(move |it| trial.frames(it.2.clone()))
        });
        by_trial.collect()
    }
}
