//! `sheepdog eval`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sheepdog_agents::{Player, baseline};
use sheepdog_eval::{Comparison, Method, Report, Results, Suite};
use sheepdog_train::metrics_file;

use super::options::{OneConfiguration, Playing, check_output};
use crate::dogs;
use crate::progress::Meter;

#[derive(clap::Args)]
pub struct Args {
    /// Built-in names, dog files, run folders, exec:COMMAND or java:FOLDER. One is compared with the baselines; none means all built-in dogs
    #[arg(value_name = "DOG")]
    named: Vec<String>,
    /// The layouts to play [default: quick]
    #[arg(long, value_name = "NAME", value_parser = Suite::NAMES.to_vec(), conflicts_with_all = ["layouts", "dogs"])]
    suite: Option<String>,
    /// Play the layouts in this file, one JSON object a line
    #[arg(long, value_name = "FILE", conflicts_with = "dogs")]
    layouts: Option<PathBuf>,
    #[command(flatten)]
    only: OneConfiguration,
    /// Layouts of each configuration [default: 10, or all of a file and of `course`]
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
    #[command(flatten)]
    playing: Playing,
    /// Treat several runs of one method as one dog, with intervals that cover the runs too
    #[arg(long, value_name = "NAME=DOG,DOG...")]
    group: Vec<String>,
    /// Add the dogs of a results CSV made elsewhere on the same layouts
    #[arg(long, value_name = "FILE")]
    merge: Vec<PathBuf>,
    /// Add the baselines, however many dogs are named
    #[arg(long)]
    baselines: bool,
    /// Never add the baselines
    #[arg(long, conflicts_with = "baselines")]
    no_baselines: bool,
    /// Write one row for each trial and dog
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// Write a web page with the table, plots and replays
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        self.csv.iter().chain(&self.report).try_for_each(|file| check_output(file))?;
        let suite = self.suite()?;
        let merged = self
            .merge
            .iter()
            .try_fold(Results::default(), |all, file| all.merge(Results::read_csv(file)?))?;
        let merged = merged.on(&suite)?;
        let methods = self.methods(&merged)?;
        let players = self.players(&methods, &merged)?;

        let meter = Meter::new((players.len() * suite.trials().len()) as u64);
        let results = self
            .playing
            .evaluation()
            .run(&players, &suite, || meter.trial_done())?
            .merge(merged)?;
        drop(meter);
        let mut comparison = Comparison::new(&suite, &results, &methods)?;
        self.playing.caveat().into_iter().for_each(|caveat| comparison.note(caveat));
        let shown = match self.json {
            true => writeln!(out, "{}", serde_json::to_string_pretty(&comparison)?),
            false => write!(out, "{comparison}"),
        };
        if let Some(file) = &self.csv {
            results.write_csv(file)?;
        }
        if let Some(file) = &self.report {
            self.report(&comparison, &players, &suite, &results)?.write(file)?;
        }
        Ok(shown?)
    }

    fn suite(&self) -> Result<Suite> {
        match (&self.layouts, self.only.get()?) {
            (Some(file), _) => Suite::read(file, self.trials),
            (_, Some(configuration)) => {
                Suite::generated(&[configuration], self.trials, self.playing.seed)
            }
            _ => Suite::named(
                self.suite.as_deref().unwrap_or("quick"),
                self.trials,
                self.playing.seed,
            ),
        }
    }

    /// The dogs named, the groups, the baselines if they are wanted, then the rest of `merged`.
    fn methods(&self, merged: &Results) -> Result<Vec<Method>> {
        let alone = |dog: &str| {
            if baseline(dog).is_some() { Method::baseline(dog) } else { Method::single(dog) }
        };
        let mut methods: Vec<_> = self.named.iter().map(|dog| alone(dog)).collect();
        for group in &self.group {
            let parts = group.split_once('=');
            let (name, runs) =
                parts.with_context(|| format!("write the group {group:?} as NAME=DOG,DOG"))?;
            methods.push(Method::group(name, runs.split(',').map(str::to_owned).collect()));
        }
        let mut more = Vec::new();
        if methods.is_empty() {
            more.push(dogs::CHAMPION.to_owned());
        }
        if self.baselines || (methods.len() <= 1 && !self.no_baselines) {
            more.extend(dogs::baseline_names());
        }
        for dog in more.iter().map(String::as_str).chain(merged.players()) {
            if !methods.iter().flat_map(Method::runs).any(|run| run == dog) {
                methods.push(alone(dog));
            }
        }
        Ok(methods)
    }

    /// Those that have to play here: a dog in `merged` has its results already.
    fn players(&self, methods: &[Method], merged: &Results) -> Result<Vec<Player>> {
        let known = merged.players();
        let to_play =
            methods.iter().flat_map(Method::runs).filter(|run| !known.contains(&run.as_str()));
        to_play.map(|dog| self.playing.player(dog)).collect()
    }

    fn report<'a>(
        &self,
        comparison: &'a Comparison,
        players: &[Player],
        suite: &Suite,
        results: &Results,
    ) -> Result<Report<'a>> {
        let mut report = Report::new(comparison);
        for player in players {
            let metrics = metrics_file(Path::new(player.name()));
            if metrics.exists() {
                report.add_curve(player.name(), metrics)?;
            }
        }
        if !players.is_empty() {
            report.add_replays(self.playing.evaluation(), players, suite, results)?;
        }
        Ok(report)
    }
}
