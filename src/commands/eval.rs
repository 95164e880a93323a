//! `sheepdog eval`, which compares dogs on the same layouts.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use sheepdog_agents::{Player, baseline, baselines};
use sheepdog_env::io::{Output, Outputs, is_same, is_stream};
use sheepdog_env::{Configuration, Family, Task, World};
use sheepdog_eval::{
    Comparison, Figure, Journal, Method, Report, Results, Suite, Variation, tracks_anchor,
    write_tracks,
};
use sheepdog_train::{baseline_of_run, listed_values};

use super::options::{Playing, Replacing, changed};
use crate::dogs;
use crate::progress::Meter;
use crate::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    /// Built-in names, dog files, run folders, search:DOG, exec:COMMAND, java:FOLDER or team:DOG,DOG. NAME=DOG gives one a name. One is compared with the baselines; none means the world's champion, or collie
    #[arg(value_name = "DOG")]
    named: Vec<String>,
    /// The layouts to play [default: quick]
    #[arg(long, value_name = "NAME", value_parser = [Suite::NAMES, &["paper"]].concat(), conflicts_with_all = ["layouts", "dogs"])]
    suite: Option<String>,
    /// Play the layouts in this file, one JSON object a line
    #[arg(long, value_name = "FILE", conflicts_with = "dogs")]
    layouts: Option<PathBuf>,
    /// Play worlds that are drawn from a family: broad, or a file
    #[arg(long, value_name = "NAME|FILE", conflicts_with_all = ["suite", "layouts", "dogs", "world", "set", "max_ticks", "vary", "merge", "tracks"])]
    family: Option<String>,
    /// How many of those
    #[arg(long, value_name = "N", default_value_t = 20, requires = "family")]
    worlds: usize,
    /// The numbers of dogs, such as 3. Several, such as 1,2,3,4, also give the fewest that finish 90% of games
    #[arg(long, value_name = "D,D...", value_delimiter = ',', requires = "sheep")]
    dogs: Vec<usize>,
    /// The numbers of sheep. Each plays with each number of dogs
    #[arg(long, value_name = "S,S...", value_delimiter = ',', requires = "dogs")]
    sheep: Vec<usize>,
    /// The number of black sheep, which selects the advanced task
    #[arg(long, value_name = "B", requires = "sheep")]
    black: Option<usize>,
    /// Layouts of each configuration [default: 10, 4 of a family, or all of a file and of `course`]
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
    #[command(flatten)]
    pub playing: Playing,
    /// Treat several runs of one method as one dog, with intervals that cover the runs too
    #[arg(long, value_name = "NAME=DOG,DOG...")]
    group: Vec<String>,
    /// Add the dogs of a results CSV made elsewhere on the same layouts
    #[arg(long, value_name = "FILE")]
    merge: Vec<PathBuf>,
    /// Play at each of these values of one key of the world, such as world.dogs.noise=0,0.5,1
    #[arg(long, value_name = "world.KEY=A,B...", conflicts_with = "merge")]
    vary: Option<String>,
    /// Add the baselines, however many dogs are named
    #[arg(long)]
    baselines: bool,
    /// Never add the baselines
    #[arg(long, conflicts_with = "baselines")]
    no_baselines: bool,
    /// Write one row for each trial and dog. If it is interrupted, the same command carries on
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write everyone's tracks in the named dogs' games, as a CSV or in longitude and latitude
    #[arg(long, value_name = "FILE.csv|FILE.geojson", conflicts_with = "vary")]
    tracks: Option<PathBuf>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// Write a web page with the table, plots and replays
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write each plot into this folder, as an SVG that stands alone
    #[arg(long, value_name = "FOLDER")]
    figures: Option<PathBuf>,
    /// Write the main table for a paper
    #[arg(long, value_name = "FILE.tex|FILE.md", conflicts_with = "vary")]
    table: Vec<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let world = self.world()?;
        if let Some(varied) = &self.vary {
            return self.run_varied(&world, varied, out);
        }
        let suite = self.suite(&world, None)?;
        let (mut in_files, mut in_csv) = (Results::default(), Results::default());
        for file in &self.merge {
            let results = Results::read_csv(file)?;
            if self.is_csv(file) {
                Results::check_rewritable(file)?;
                in_csv = results.clone();
            }
            in_files = in_files.merge(results)?;
        }
        let merged = in_files.checked(&suite, self.playing.evaluation(suite.world()))?;
        // Some baselines are only for dogs that cannot see everything, which a family may have.
        let blind = suite
            .trials()
            .iter()
            .map(|it| it.field().world())
            .find(|it| !it.typical().dogs_see_all());
        let methods = self.methods(suite.world(), blind.unwrap_or(suite.world()), &merged)?;
        let players = self.players(&methods, &merged)?;
        let mut outputs = self.outputs(&world, &players)?;

        let (mut played, journal) = self.play(&players, &[(String::new(), &suite)])?;
        let results = played.remove(0).merge(merged.clone())?.grouped(&methods);
        let mut comparison = Comparison::new(&suite, &results, &methods)?;
        if self.dogs.len() > 1 {
            comparison.add_fewest_dogs(self.playing.evaluation(suite.world()).max_ticks);
        }
        let asked: HashSet<_> = methods[..self.named.len() + self.group.len()]
            .iter()
            .flat_map(Method::runs)
            .map(String::as_str)
            .collect();
        let old: Vec<_> = merged.players().into_iter().filter(|dog| asked.contains(dog)).collect();
        if !old.is_empty() {
            comparison.note(format!("From a merged file, and not played now: {}.", old.join(", ")));
        }
        if merged.outcomes().iter().any(|outcome| outcome.layout.is_none()) {
            comparison
                .note("Merged results with no `layout` were matched by their trials' names alone.");
        }
        self.playing.caveat().into_iter().for_each(|caveat| comparison.note(caveat));
        let shown = match self.json {
            true => writeln!(out, "{}", serde_json::to_string_pretty(&comparison)?),
            false => write!(out, "{comparison}"),
        };
        if let Some(file) = &self.csv {
            results.or(&in_csv).write_csv(file)?;
            journal.map_or(Ok(()), Journal::close)?;
        }
        if let Some(file) = &self.tracks {
            let named = &players[..self.entries().count().max(1).min(players.len())];
            write_tracks(file, self.playing.evaluation(suite.world()), named, &suite, &results)?;
        }
        self.table.iter().try_for_each(|file| comparison.write_table(file))?;
        if let Some(file) = &self.report {
            let mut report = self.report(&comparison, &players)?;
            if !players.is_empty() {
                report.add_replays(
                    self.playing.evaluation(suite.world()),
                    &players,
                    &suite,
                    &results,
                )?;
            }
            report.write(file)?;
        }
        // Their names are known only now, so they come last.
        if let Some(folder) = &self.figures {
            Figure::write_all(
                &self.report(&comparison, &players)?.figures(),
                folder,
                &mut outputs,
            )?;
        }
        Ok(shown?)
    }

    fn run_varied(&self, world: &World, varied: &str, out: &mut dyn Write) -> Result<()> {
        let (key, values) = listed_values(varied)?;
        let twice = (1..values.len()).find(|&at| values[..at].contains(&values[at]));
        twice.map_or(Ok(()), |at| Err(anyhow!("the value {:?} is given twice", values[at])))?;
        let suite_at = |value| self.suite(&changed(world, &[format!("{key}={value}")])?, Some(key));
        let suites = values.iter().map(suite_at).collect::<Result<Vec<_>>>()?;
        // Some baselines are only for some of the worlds, and all must play in each.
        let mut methods = Vec::new();
        for suite in &suites {
            let mut more = self.methods(world, suite.world(), &Results::default())?;
            more.retain(|method| !methods.contains(method));
            methods.extend(more);
        }
        let players = self.players(&methods, &Results::default())?;
        let mut outputs = self.outputs(world, &players)?;
        let suffixes = values.iter().map(|value| format!(" at {key}={value}"));
        let suites: Vec<_> = suffixes.zip(&suites).collect();
        let (played, journal) = self.play(&players, &suites)?;

        let (mut variation, mut all) = (Variation::new(key, &methods), Results::default());
        for ((value, (suffix, suite)), results) in values.iter().zip(&suites).zip(played) {
            variation.add(value, suite, &results)?;
            all = all.merge(results.renamed(|trial| Some(format!("{trial}{suffix}"))))?;
        }
        self.playing.caveat().into_iter().for_each(|caveat| variation.note(caveat));
        let shown = match self.json {
            true => writeln!(out, "{}", serde_json::to_string_pretty(&variation)?),
            false => write!(out, "{variation}"),
        };
        self.csv.iter().try_for_each(|file| all.clone().grouped(&methods).write_csv(file))?;
        journal.map_or(Ok(()), Journal::close)?;
        self.report.iter().try_for_each(|file| variation.write_report(file))?;
        if let Some(folder) = &self.figures {
            Figure::write_all(&[variation.figure()], folder, &mut outputs)?;
        }
        Ok(shown?)
    }

    fn is_csv(&self, file: &Path) -> bool {
        self.csv.as_ref().is_some_and(|csv| is_same(csv, file))
    }

    /// The CSV may be a merged file, which it then adds to.
    fn outputs(&self, world: &World, players: &[Player]) -> Result<Outputs> {
        let merged = self.merge.iter().filter(|file| !self.is_csv(file));
        let dogs = players.iter().flat_map(|player| dogs::files(self.source(player.name())));
        let inputs = merged
            .chain(&self.layouts)
            .cloned()
            .chain(dogs)
            .chain(world.files())
            .chain(self.family.iter().map(PathBuf::from));
        let mut outputs = self.replacing.outputs(inputs);
        match &self.csv {
            Some(csv) if self.merge.iter().any(|file| self.is_csv(file)) => {
                outputs.add_continued(csv, Output::Results)?
            }
            Some(csv) => outputs.add(csv, Output::Results)?,
            None => {}
        }
        for file in &self.table {
            Output::Table.check_ending(file)?;
            outputs.add(file, Output::Table)?;
        }
        ensure!(
            self.figures.as_ref().is_none_or(|it| it.is_dir() || !it.exists()),
            "--figures names a file; name a folder"
        );
        if let Some(file) = &self.tracks {
            outputs.add(file, Output::Tracks)?;
            tracks_anchor(file, world)?;
        }
        self.report.iter().try_for_each(|file| outputs.add(file, Output::Report))?;
        Ok(outputs)
    }

    /// With a CSV to write, each trial is kept as it ends, and the same command carries on from there.
    /// Each suite comes with what the CSV adds to the names of its trials.
    fn play(
        &self,
        players: &[Player],
        suites: &[(String, &Suite)],
    ) -> Result<(Vec<Results>, Option<Journal>)> {
        let open = |csv| {
            let dogs: Vec<_> =
                players.iter().map(|dog| dogs::fingerprint(self.source(dog.name()))).collect();
            let worlds: String = suites.iter().map(|(_, suite)| suite.world().to_toml()).collect();
            Journal::open(csv, &format!("{:?} {dogs:?} {worlds}", self.playing))
        };
        let csv = self.csv.as_deref().filter(|csv| !is_stream(csv));
        let (journal, kept) = csv.map(open).transpose()?.unzip();
        let kept = kept.unwrap_or_default();
        let trials: usize = suites.iter().map(|(_, suite)| suite.trials().len()).sum();
        let done = kept.outcomes().len();
        if done > 0 {
            note(&format!("Carrying on from the {done} trials that were finished."));
        }
        let meter = Meter::new((players.len() * trials).saturating_sub(done) as u64);
        let play = |(suffix, suite): &(String, &Suite)| {
            let kept = kept.renamed(|trial| trial.strip_suffix(suffix).map(str::to_owned));
            self.playing.evaluation(suite.world()).carry_on(players, suite, &kept, |outcome| {
                meter.trial_done();
                let mut outcome = outcome.clone();
                outcome.trial += suffix;
                journal.iter().try_for_each(|journal| journal.add(&outcome))
            })
        };
        Ok((suites.iter().map(play).collect::<Result<_>>()?, journal))
    }

    /// The name and the dog of each that is named, alone or in a group.
    fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        let grouped =
            self.group.iter().filter_map(|it| it.split_once('=')).flat_map(|it| it.1.split(','));
        self.named.iter().map(String::as_str).chain(grouped).map(dogs::name_and_dog)
    }

    /// The dog that goes by `name`.
    fn source<'a>(&'a self, name: &'a str) -> &'a str {
        self.entries().find(|entry| entry.0 == name).map_or(name, |(_, dog)| dog)
    }

    fn world(&self) -> Result<World> {
        self.playing.world.get(self.entries().filter(|_| self.family.is_none()).map(|(_, dog)| dog))
    }

    fn suite(&self, world: &World, varied: Option<&str>) -> Result<Suite> {
        let (trials, seed) = (self.trials, self.playing.seed);
        if let Some(name) = &self.family {
            return Suite::of_family(
                &Family::named(name, Path::new(""))?,
                self.worlds,
                trials,
                seed,
            );
        }
        let mut sizes = Vec::from_iter(
            self.sheep.iter().flat_map(|&sheep| self.dogs.iter().map(move |&dogs| (sheep, dogs))),
        );
        sizes.sort_unstable();
        sizes.dedup();
        let sizes = sizes
            .into_iter()
            .map(|(sheep, dogs)| Configuration::new(Task::with_black(self.black), dogs, sheep));
        let suite = match (&self.layouts, &sizes.collect::<Result<Vec<_>>>()?[..]) {
            (Some(file), _) => Suite::read(world, file, trials, seed),
            (_, sizes @ [_, ..]) => Suite::generated(world, sizes, trials, seed),
            _ => Suite::named(world, self.suite.as_deref().unwrap_or("quick"), trials, seed),
        }?;
        // Outside dogs may ask for other kinds than they would be dealt.
        if !self.entries().any(|(_, dog)| dogs::is_outside(dog)) {
            self.playing.world.check_reach(varied, &suite)?;
        }
        Ok(suite)
    }

    /// The dogs named, the groups, the baselines if they are wanted, then the rest of `merged`.
    fn methods(&self, world: &World, changed: &World, merged: &Results) -> Result<Vec<Method>> {
        let is_taken = |&(name, dog): &(&str, &str)| name != dog && dogs::is_built_in(name);
        if let Some((name, dog)) = self.entries().find(is_taken) {
            bail!("{name} is the name of a built-in dog; give {dog} another");
        }
        let alone = |name: &str| match baseline(self.source(name)) {
            Some(_) => Method::baseline(name),
            None => Method::single(name),
        };
        let name_of = |entry: &str| dogs::name_and_dog(entry).0.to_owned();
        let mut methods: Vec<_> = self.named.iter().map(|entry| alone(&name_of(entry))).collect();
        for group in &self.group {
            let parts = group.split_once('=');
            let (name, runs) =
                parts.with_context(|| format!("write the group {group:?} as NAME=DOG,DOG"))?;
            methods.push(Method::group(name, runs.split(',').map(name_of).collect()));
        }
        let mut more = Vec::new();
        if methods.is_empty() {
            more.push(
                if self.family.is_some() { dogs::COLLIE } else { dogs::champion_of(world) }
                    .to_owned(),
            );
        }
        let networks = self.entries().map(|(_, dog)| dogs::network_alone(dog));
        let unnamed = networks.filter(|network| self.entries().all(|(_, dog)| dog != *network));
        more.extend(unnamed.map(str::to_owned));
        if self.baselines || (methods.len() <= 1 && !self.no_baselines) {
            more.extend(baselines(changed).iter().map(|it| it.name().to_owned()));
        }
        let is_new = |group: &Method| {
            methods.iter().all(|it| {
                it.name() != group.name() && it.runs().iter().all(|run| !group.runs().contains(run))
            })
        };
        let groups = Vec::from_iter(merged.groups().into_iter().filter(is_new));
        methods.extend(groups);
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
        to_play.map(|name| self.playing.player(name, self.source(name))).collect()
    }

    fn report<'a>(&self, comparison: &'a Comparison, players: &[Player]) -> Result<Report<'a>> {
        let mut report = Report::new(comparison);
        for player in players {
            if let Some(metrics) = dogs::metrics_of(self.source(player.name())) {
                report.add_curve(player.name(), &metrics)?;
                report.name_baseline(player.name(), metrics.parent().and_then(baseline_of_run));
            }
        }
        Ok(report)
    }
}
