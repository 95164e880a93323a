//! From loggers' records to trials: where the drives are, and which fixes to believe.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use sheepdog_env::{Anchor, Point, World};

use super::files::{Collar, Logs};
use super::roles::{Role, roles};
use super::time::{Stamp, Unit};
use super::{Fix, Fixes, Record, TrackOptions, Tracks, quantile};

/// A trial ends where nobody is heard from for this many of the usual intervals, and at least the second number of ticks.
const PAUSE: [f64; 2] = [10.0, 60.0];
/// A fix is wild if it swerves faster than the world's animals run, and by this many times the speed, or the swerve, that nine in ten keep under.
const WILD: [f64; 2] = [3.0, 10.0];
/// If more than this part of the fixes share their time with another place, trials or animals are mixed up.
const MOST_CLASHES: f64 = 0.02;

/// By role, and then by id with shorter ones first, so that numbers are in order.
type Animals = BTreeMap<(Role, usize, String), Vec<Fix>>;

impl Tracks {
    /// Reads a CSV, a GPX file or a folder of those, for the ticks and the ground of `world`.
    pub fn read(path: impl AsRef<Path>, world: &World) -> Result<Self> {
        Self::read_with(path, world, &TrackOptions::default())
    }

    /// The same, with what the files leave unsaid.
    pub fn read_with(
        path: impl AsRef<Path>,
        world: &World,
        options: &TrackOptions,
    ) -> Result<Self> {
        let logs = Logs::read(path.as_ref(), options)?;
        Self::of(logs, world, options)
            .with_context(|| format!("cannot use {}", path.as_ref().display()))
    }

    fn of(mut logs: Logs, world: &World, options: &TrackOptions) -> Result<Self> {
        let mut notes = std::mem::take(&mut logs.notes);
        let roles =
            roles(&Vec::from_iter(logs.collars.iter().map(|it| &it.0)), options, &mut notes)?;
        let drives = Vec::from_iter(options.drives.iter().map(|(from, to)| {
            let stamp = |time: &String| Stamp {
                date: String::new(),
                time: time.trim().to_owned(),
                unit: None,
            };
            [from, to].map(|time| logs.stamps.add(stamp(time), || "--drive".to_owned()))
        }));
        let times = std::mem::take(&mut logs.stamps).read(options.time_format.as_deref())?;
        let tick = match times.unit {
            Some(Unit::Ticks) => 1.0,
            _ => world.tick_seconds().with_context(|| {
                format!(
                    "it is in seconds, so the world {} needs `tick_seconds`; 0.5 suits most flocks",
                    world.name()
                )
            })?,
        };
        let anchor =
            world.anchor().or_else(|| first_place(&logs)).filter(|_| logs.is_degrees == Some(true));
        let (mut numbers, mut trials) = (HashMap::new(), Vec::<(String, Animals)>::new());
        for ((Collar { trial, id, .. }, fixes), role) in logs.collars.iter().zip(roles) {
            let Some(role) = role else { continue };
            let number = *numbers.entry(trial).or_insert(trials.len());
            trials.extend((number == trials.len()).then(|| (trial.clone(), Animals::new())));
            let fix = |&(stamp, at): &(usize, Point)| Fix {
                time: times.values[stamp] / tick,
                at: anchor.map_or(at, |anchor| anchor.metres(at)),
            };
            trials[number]
                .1
                .entry((role, id.len(), id.clone()))
                .or_default()
                .extend(fixes.iter().map(fix).filter(|it| !it.time.is_nan()));
        }
        let clashes = sort(&mut trials, &logs.spare_columns)?;
        check_overlap(&trials, (times.unit != Some(Unit::Ticks)).then_some(tick))?;

        let drives =
            Vec::from_iter(drives.iter().map(|ends| ends.map(|it| times.values[it] / tick)));
        ensure!(
            !drives.iter().flatten().any(|it| it.is_nan()),
            "write the times of --drive as the file's are"
        );
        let trials = trials.iter().flat_map(|(name, animals)| {
            let parts = if drives.is_empty() { between_pauses(animals) } else { drives.clone() };
            let count = parts.len();
            (1..).zip(parts).map(move |(number, ends)| {
                let name = match (name.as_str(), count) {
                    ("", 1) => "tracks".to_owned(),
                    ("", _) => format!("drive {number}"),
                    (_, 1) => name.clone(),
                    _ => format!("{name}, part {number}"),
                };
                record(name, animals, ends)
            })
        });
        let trials = Vec::from_iter(trials.filter(|it| !it.sheep.is_empty()));
        ensure!(
            !trials.is_empty(),
            "it has no fix {}",
            if drives.is_empty() {
                "whose role is `sheep`"
            } else {
                "of a sheep in the times of --drive"
            }
        );
        let mut tracks = Self { trials, tick_seconds: world.tick_seconds(), notes };
        let wild = tracks.tame(world);
        let garbled = logs
            .collars
            .iter()
            .flat_map(|it| &it.1)
            .filter(|it| times.values[it.0].is_nan())
            .count();
        let left_out = [
            (logs.lost, "lost"),
            (garbled, "with a garbled time"),
            (wild, "wild"),
            (clashes, "in two places at once"),
        ];
        let left_out = Vec::from_iter(
            left_out.iter().filter(|it| it.0 > 0).map(|(count, why)| format!("{count} {why}")),
        );
        tracks.notes.extend(
            (!left_out.is_empty()).then(|| format!("Fixes left out: {}.", left_out.join(", "))),
        );
        tracks.check(world, &times)?;
        Ok(tracks)
    }

    /// Leaves out the wild fixes, and counts them.
    fn tame(&mut self, world: &World) -> usize {
        let speeds =
            self.of_steps(0.9, |from, to| from.at.distance(to.at) / (to.time - from.time).max(1.0));
        let running = [world.typical().bodies[0].speed, world.typical().sheep_speed()];
        let limits = [0, 1].map(|role| {
            let swerve = quantile(self.animals(role).flat_map(Fixes::swerves), 0.9);
            (WILD[0] * speeds[role].unwrap_or(0.0))
                .min(WILD[1] * swerve.unwrap_or(0.0))
                .max(1.1 * running[role])
        });
        let mut wild = 0;
        for trial in &mut self.trials {
            for (animals, limit) in [&mut trial.dogs, &mut trial.sheep].into_iter().zip(limits) {
                for fixes in animals {
                    let tamed = fixes.tamed(limit);
                    wild += fixes.all().len() - tamed.all().len();
                    *fixes = tamed;
                }
            }
        }
        wild
    }
}

/// The first fix that is near the others.
fn first_place(logs: &Logs) -> Option<Anchor> {
    let places = || logs.collars.iter().flat_map(|it| &it.1).map(|it| it.1);
    let middle = Point::new(
        quantile(places().map(|at| at.x), 0.5)?,
        quantile(places().map(|at| at.y), 0.5)?,
    );
    Anchor::new(places().find(|at| at.distance(middle) < 0.05).unwrap_or(middle))
}

/// Puts each animal's fixes in order, with one for each time. Counts those left out because they disagree.
fn sort(trials: &mut [(String, Animals)], spare_columns: &[String]) -> Result<usize> {
    let (mut all, mut clashes, mut example) = (0, 0, None);
    for ((_, _, id), fixes) in trials.iter_mut().flat_map(|it| &mut it.1) {
        fixes.sort_by(|a, b| a.time.total_cmp(&b.time));
        let (agreed, clashing): (Vec<_>, Vec<_>) = fixes
            .chunk_by(|a, b| a.time == b.time)
            .partition(|same| same.iter().all(|it| it.at == same[0].at));
        (all, clashes) =
            (all + fixes.len(), clashes + clashing.iter().map(|it| it.len()).sum::<usize>());
        example = example.or((!clashing.is_empty()).then_some(id));
        *fixes = agreed.iter().map(|same| same[0]).collect();
    }
    if let Some(id) = example.filter(|_| clashes as f64 > MOST_CLASHES * all as f64) {
        let column =
            if spare_columns.is_empty() { "NAME".to_owned() } else { spare_columns.join(" or ") };
        bail!(
            "{clashes} of its {all} fixes put an animal, such as {id:?}, in two places at once. If a column tells drives apart, \
             give --column trial={column:.200}; if times were rounded, save them with their seconds and fractions"
        );
    }
    Ok(clashes)
}

fn ends<'a>(fixes: impl Iterator<Item = &'a Fix>) -> Option<[f64; 2]> {
    fixes.map(|it| [it.time; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// Fails if there are dogs, and none is ever logged while its sheep are.
fn check_overlap(trials: &[(String, Animals)], tick_seconds: Option<f64>) -> Result<()> {
    let gaps = trials.iter().filter_map(|(_, animals)| {
        let of = |role: Role| ends(animals.iter().filter(|it| it.0.0 == role).flat_map(|it| it.1));
        let ([dog_from, dog_to], [from, to]) = of(Role::Dog).zip(of(Role::Sheep))?;
        Some(((dog_from - to).max(from - dog_to), dog_from - from))
    });
    match gaps.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > 0.0) {
        Some((_, offset)) => bail!(
            "the dogs' times never meet the sheep's: they start {} {}; check the loggers' clocks and time zones",
            super::account::duration(offset.abs(), tick_seconds),
            if offset > 0.0 { "later" } else { "earlier" }
        ),
        None => Ok(()),
    }
}

fn between_pauses(animals: &Animals) -> Vec<[f64; 2]> {
    let intervals =
        animals.values().flat_map(|it| it.windows(2)).map(|pair| pair[1].time - pair[0].time);
    let pause = (PAUSE[0] * quantile(intervals, 0.5).unwrap_or(0.0)).max(PAUSE[1]);
    let mut times = Vec::from_iter(animals.values().flatten().map(|it| it.time));
    times.sort_by(f64::total_cmp);
    let mut parts =
        Vec::from_iter(times.chunk_by(|a, b| b - a <= pause).map(|it| [it[0], it[it.len() - 1]]));
    // A wrong date makes a fix a trial of its own.
    if parts.iter().any(|[from, to]| from < to) {
        parts.retain(|[from, to]| from < to);
    }
    parts
}

fn record(name: String, animals: &Animals, [from, to]: [f64; 2]) -> Record {
    let parts = animals.iter().map(|(key, fixes)| {
        let first = fixes.partition_point(|it| it.time < from);
        (key.0, &fixes[first..fixes.partition_point(|it| it.time <= to).max(first)])
    });
    let parts = parts.filter(|it| !it.1.is_empty());
    let start = parts.clone().map(|it| it.1[0].time).fold(f64::INFINITY, f64::min);
    let [dogs, sheep] = [Role::Dog, Role::Sheep].map(|role| {
        let since_start =
            |fixes: &[Fix]| fixes.iter().map(|it| Fix { time: it.time - start, ..*it }).collect();
        parts.clone().filter(|it| it.0 == role).map(|it| Fixes::new(since_start(it.1))).collect()
    });
    Record { name, dogs, sheep }
}
