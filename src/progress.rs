//! Progress on standard error: a bar on a terminal, and plain lines otherwise.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use sheepdog_env::io::printable;
use sheepdog_train::Progress;

use crate::terminal::note;

const PLAIN_INTERVAL: Duration = Duration::from_secs(10);

pub struct Meter {
    bar: ProgressBar,
    /// When the last plain line was written. Absent on a terminal.
    last_line: Option<Mutex<Instant>>,
}

impl Meter {
    pub fn new(total: u64) -> Self {
        let style = ProgressStyle::with_template("{bar:24.green} {percent:>3}% {wide_msg}");
        let bar = ProgressBar::new(total)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        Self { bar, last_line: (!io::stderr().is_terminal()).then(|| Mutex::new(Instant::now())) }
    }

    /// Counts one of `total` trials.
    pub fn trial_done(&self) {
        self.bar.inc(1);
        let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
        self.say(format!("{done} of {total} trials, {} left", HumanDuration(self.bar.eta())));
    }

    pub fn training(&self, label: &str, progress: &Progress<'_>) {
        let Progress { steps, planned_steps, seconds, stage, skill, baseline, .. } = *progress;
        let speed = steps as f64 / seconds.max(1e-3);
        let mut line = format!("{label}{:.1}M steps, {:.0}k/s", steps as f64 / 1e6, speed / 1e3);
        if planned_steps > 0 && steps > 0 {
            self.bar.set_length(planned_steps);
            self.bar.set_position(steps);
            let left = (planned_steps.saturating_sub(steps) as f64 / speed) as u64;
            line += &format!(", {}:{:02} left", left / 60, left % 60);
        }
        line.extend(stage.map(|stage| format!(", stage {stage}")));
        let age = match progress.skill_steps {
            Some(then) if then == steps => String::new(),
            Some(then) => format!(" back at {:.1}M", then as f64 / 1e6),
            None => " earlier".to_owned(),
        };
        line.extend(skill.map(|skill| format!(", {:.2} of {baseline}'s ticks{age}", skill.ratio)));
        self.say(line);
    }

    /// A line that stays.
    pub fn note(&self, line: &str) {
        self.bar.suspend(|| note(line));
    }

    fn say(&self, line: String) {
        match &self.last_line {
            None => self.bar.set_message(printable(&line)),
            Some(last) => {
                if let Ok(mut last) = last.lock()
                    && last.elapsed() >= PLAIN_INTERVAL
                {
                    *last = Instant::now();
                    note(&line);
                }
            }
        }
    }
}
