//! `sheepdog tournament`, which runs a class's or a league's competition.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sheepdog_agents::Player;
use sheepdog_env::io::{Output, is_stream};
use sheepdog_eval::{Suite, Terms, Tournament};

use super::options::Playing;
use crate::dogs;
use crate::terminal::note;

const ROUND_ROBIN: &str = "round-robin";

#[derive(clap::Args)]
pub struct Args {
    /// The competition, or `round-robin` for everybody against everybody
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The entrants, in the order of the file's teams. NAME=DOG gives one a name
    #[arg(value_name = "DOG", required_unless_present = "check")]
    named: Vec<String>,
    /// Play this suite's configurations wherever the file names none [default: quick]
    #[arg(long, value_name = "NAME", value_parser = [Suite::NAMES, &["paper"]].concat())]
    suite: Option<String>,
    #[command(flatten)]
    pub playing: Playing,
    /// The results, written after every game and carried on from [default: FILE's name with `-results`]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write a web page with the tables and the bracket
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Replace earlier results rather than carry on from them, and a report that sheepdog did not write
    #[arg(long)]
    force: bool,
    /// Check the file and print it as tables, without playing
    #[arg(long, conflicts_with_all = ["force", "out", "report"])]
    check: bool,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let entries: Vec<_> = self.named.iter().map(|entry| dogs::name_and_dog(entry)).collect();
        let names: Vec<_> = entries.iter().map(|(name, _)| (*name).to_owned()).collect();
        let (play, think_ms) = (self.playing.choosing.flag(), self.playing.think_ms);
        let world = self.playing.world.get(entries.iter().map(|(_, dog)| *dog))?;
        let world_files = world.files();
        let suite = self.suite.clone().filter(|name| name != "quick");
        let terms =
            Terms { evaluation: self.playing.evaluation(&world), world, suite, play, think_ms };
        let mut tournament = match self.file == Path::new(ROUND_ROBIN) {
            true => Tournament::round_robin(&names, terms)?,
            false => Tournament::read(&self.file, &names, terms)?,
        };
        if self.check {
            return Ok(write!(out, "{tournament}")?);
        }
        ensure!(
            !(self.force && tournament.is_record()),
            "{} holds results; to start again, name the competition's own file",
            self.file.display()
        );
        let results = self.out.clone().unwrap_or_else(|| self.results_file(&tournament));
        let competition = (!tournament.is_record()).then(|| self.file.clone());
        let inputs = entries
            .iter()
            .flat_map(|(_, dog)| dogs::files(dog))
            .chain(competition)
            .chain(world_files);
        let mut outputs = sheepdog_train::outputs(inputs, self.force);
        outputs.add_continued(&results, Output::Tournament)?;
        self.report.iter().try_for_each(|file| outputs.add(file, Output::Report))?;
        if results.is_file() && !is_stream(&results) {
            tournament = tournament.carried_on(&results, self.force)?;
        }
        let mut players = Vec::new();
        for (name, dog) in entries {
            players.push(Player::entrant(name, self.playing.player(name, dog))?);
            tournament.enter(name, dogs::fingerprint(dog))?;
        }
        if let (played @ 1.., all) = tournament.progress() {
            note(&format!("{played} of {all} games have results already; --force starts again."));
        }
        tournament.play(&players, &results, note)?;
        let caveat = self.playing.caveat();
        self.report.iter().try_for_each(|file| tournament.write_report(file, caveat.as_slice()))?;
        writeln!(out, "{tournament}")?;
        caveat.iter().try_for_each(|caveat| writeln!(out, "{caveat}"))?;
        Ok(writeln!(out, "The results are in {}.", results.display())?)
    }

    /// In the current folder, since the competition's may be somebody else's.
    fn results_file(&self, tournament: &Tournament) -> PathBuf {
        if tournament.is_record() {
            return self.file.clone();
        }
        let mut name = self.file.file_stem().unwrap_or_default().to_owned();
        name.push("-results.sexp");
        name.into()
    }
}
