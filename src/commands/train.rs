//! `sheepdog train`, which makes a dog and says how good it is.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use sheepdog_agents::{LearnedDog, Play, baselines};
use sheepdog_env::{Configuration, Task};
use sheepdog_eval::{Comparison, Evaluation, Method, Suite};
use sheepdog_train::{Device, Ranks, Settings, Trained, Training};

use super::options::{Configuring, check_run_folder};
use crate::dogs;
use crate::progress::Meter;
use crate::signals::stop_flag;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    configuring: Configuring,
    /// Fixes the first weights, the layouts and every random choice
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The run's folder [default: the next runs/dog-N, or with --resume the last]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Carry on the run in the folder
    #[arg(long, conflicts_with = "force")]
    resume: bool,
    /// Start from this dog's weights
    #[arg(long, value_name = "DOG")]
    init: Option<String>,
    /// Replace the run in the folder
    #[arg(long)]
    force: bool,
    /// Where inference and updates run; wgpu, a graphics card, needs the cargo feature of that name
    #[arg(long, value_name = "NAME", value_parser = ["cpu", "wgpu"], default_value = "cpu")]
    device: String,
    /// Print the default config with every key explained, or the one that the other options give
    #[arg(long)]
    print_config: bool,
    /// Leave out the closing comparison with the baselines
    #[arg(long)]
    no_comparison: bool,
}

impl Args {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let folder = self.out.clone().unwrap_or_else(|| default_folder(self.resume));
        if self.print_config {
            let is_plain = self.settings()?.is_empty() && self.init.is_none() && !self.resume;
            let config =
                if is_plain { Settings::DEFAULTS } else { &self.training(&folder)?.resolved()? };
            return Ok(write!(out, "{config}")?);
        }
        check_run_folder(&folder)?;
        let stop = stop_flag()?;
        let Some((trained, first_step)) = Ranks::join(|ranks| self.train(&folder, ranks, &stop))?
        else {
            return Ok(());
        };
        // Nothing is left to save, so the next signal may end the process.
        let was_interrupted = stop.swap(true, Ordering::Relaxed);

        let (millions, seconds) = (trained.steps as f64 / 1e6, trained.seconds);
        let name = quoted(&folder);
        let resume = format!("  sheepdog train --resume --out {name}");
        if !trained.complete {
            writeln!(out, "Stopped and saved after {millions:.1}M dog-steps. To carry on:\n")?;
            writeln!(out, "{resume}\n")?;
            // Whoever asked only for some seconds wants to see the dog, even if the plan was too long.
            if was_interrupted || !self.configuring.is_timed() {
                return Ok(());
            }
        } else if trained.steps == first_step {
            writeln!(
                out,
                "The run had finished already, at {millions:.1}M dog-steps. To extend it:\n"
            )?;
            writeln!(out, "{resume} --steps {}\n", 2 * trained.steps)?;
        } else {
            writeln!(out, "Trained for {millions:.1}M dog-steps in {seconds:.0} s.\n")?;
        }
        self.show(&trained, &folder, out)
    }

    fn show(&self, trained: &Trained, folder: &Path, out: &mut dyn Write) -> Result<()> {
        let (world, name) = (trained.best.world()?, quoted(folder));
        if !self.no_comparison {
            let suite = match (&trained.family, trained.configuration) {
                (Some(family), _) => Suite::of_family(family, 10, None, 0)?,
                (_, Some(configuration)) => Suite::generated(&world, &[configuration], None, 0)?,
                _ => Suite::named(&world, "quick", None, 0)?,
            };
            writeln!(out, "{}", beside_baselines(&trained.best, &suite)?)?;
        }
        let file = folder.join(LearnedDog::BEST_OF_RUN);
        writeln!(out, "The dog is {}. To try next:\n", file.display())?;
        // A dog plays in its own world unless it is told otherwise, so that needs no option.
        let sizes = trained.configuration.map_or(String::new(), options_for);
        writeln!(out, "  sheepdog watch {name} {}{sizes}", trained.baseline)?;
        let games = if sizes.is_empty() && trained.family.is_none() && world.is_default() {
            " --suite course"
        } else {
            &sizes
        };
        writeln!(out, "  sheepdog eval {name}{games} --report report.html")?;
        writeln!(out, "  tensorboard --logdir {name}")?;
        Ok(trained.advice.iter().try_for_each(|advice| writeln!(out, "\n{advice}"))?)
    }

    fn settings(&self) -> Result<Settings> {
        let seed = self.seed.map(|seed| format!("seed={seed}"));
        Ok(seed.into_iter().fold(self.configuring.settings()?, Settings::set))
    }

    fn training(&self, folder: &Path) -> Result<Training> {
        let training =
            Training::new(folder, self.settings()?).resume(self.resume).force(self.force);
        let init = self.init.as_ref().map(|dog| dogs::name_and_dog(dog).1);
        let inputs = init.into_iter().flat_map(dogs::files).chain(self.configuring.config.clone());
        Ok(init
            .map(dogs::learned)
            .transpose()?
            .into_iter()
            .fold(training.inputs(inputs), Training::init))
    }

    /// Only rank 0 reads the user's files, and only it has anything to show.
    fn train(
        &self,
        folder: &Path,
        ranks: Ranks,
        stop: &Arc<AtomicBool>,
    ) -> Result<Option<(Trained, u64)>> {
        let device = if self.device == "wgpu" { Device::Wgpu } else { Device::Cpu };
        let placed =
            |training: Training| training.device(device).ranks(ranks).stop_on(Arc::clone(stop));
        if !ranks.leads() {
            return placed(Training::new(folder, Settings::new())).run(|_| {}).map(|_| None);
        }
        with_meter(placed(self.training(folder)?), folder).map(Some)
    }
}

/// Also gives the step that it started from.
fn with_meter(training: Training, folder: &Path) -> Result<(Trained, u64)> {
    let (meter, mut first_step) = (Meter::new(1), None);
    let trained = training.run(|progress| {
        if first_step.is_none() {
            first_step = Some(progress.steps);
            let (fields, step) = (progress.fields, progress.steps);
            meter.note(&format!(
                "Training in {} with {fields} fields, from step {step}.",
                folder.display()
            ));
        }
        meter.training("", progress);
    })?;
    Ok((trained, first_step.unwrap_or(0)))
}

fn beside_baselines(dog: &LearnedDog, suite: &Suite) -> Result<Comparison> {
    let (mut players, mut methods) =
        (vec![dog.player("new dog", Play::default())?], vec![Method::single("new dog")]);
    for baseline in baselines(suite.world()) {
        methods.push(Method::baseline(baseline.name()));
        players.push(baseline);
    }
    let meter = Meter::new((players.len() * suite.trials().len()) as u64);
    let results =
        Evaluation::for_world(suite.world()).run(&players, suite, || meter.trial_done())?;
    Comparison::new(suite, &results, &methods)
}

fn default_folder(resume: bool) -> PathBuf {
    let entries = std::fs::read_dir("runs").into_iter().flatten().flatten();
    let numbers = entries
        .filter_map(|entry| entry.file_name().to_str()?.strip_prefix("dog-")?.parse::<u32>().ok());
    let last = u64::from(numbers.max().unwrap_or(0));
    Path::new("runs").join(format!("dog-{}", if resume { last.max(1) } else { last + 1 }))
}

fn options_for(configuration: Configuration) -> String {
    let black = match configuration.task() {
        Task::Basic => String::new(),
        Task::Advanced { black } => format!(" --black {black}"),
    };
    format!(" --dogs {} --sheep {}{black}", configuration.dogs(), configuration.sheep())
}

/// The folder as one word of a command.
fn quoted(folder: &Path) -> String {
    let name = dogs::path_to(folder);
    if !cfg!(windows) {
        return shell_words::quote(&name).into_owned();
    }
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || r"\/:._-".contains(it));
    if is_plain { name } else { format!("\"{name}\"") }
}
