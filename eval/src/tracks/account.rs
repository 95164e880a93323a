//! What was read, in words, and whether animals could have done it.

use std::fmt;

use anyhow::{Result, ensure};
use sheepdog_env::World;

use super::time::{Times, Unit};
use super::{Fixes, Record, Tracks};

/// More than this part of the sheep's fixes outside the field shows another origin or unit.
const MOST_OUTSIDE: f64 = 0.25;
/// In metres a second. No sheep, dog or herding drone keeps this up.
const FASTEST: f64 = 40.0;
/// Times with no unit may be milliseconds if fixes are this many seconds apart, or everyone is this many times slower than the world's dog.
const SUSPECT: [f64; 2] = [60.0, 100.0];

impl Tracks {
    /// The speeds that nine steps in ten keep under, in lengths a tick.
    fn speeds(&self) -> [Option<f64>; 2] {
        self.of_steps(0.9, |from, to| from.at.distance(to.at) / (to.time - from.time))
    }

    pub(super) fn check(&self, world: &World, times: &Times) -> Result<()> {
        let instance = world.typical();
        let fastest = self.speeds().into_iter().flatten().fold(0.0, f64::max);
        if let Some(tick) = self.tick_seconds.filter(|_| times.unit != Some(Unit::Ticks)) {
            ensure!(
                fastest <= (FASTEST * tick).max(2.0 * instance.bodies[0].speed),
                "its animals would often move at {} m/s, which none can; positions must be metres or degrees, \
                 --time-format gives the unit of the times, and each animal needs an id of its own",
                figure(fastest / tick)
            );
            let interval = self.intervals()[1].unwrap_or(0.0) * tick;
            let is_slow = interval > 5.0 && fastest * SUSPECT[1] < instance.bodies[0].speed;
            ensure!(
                !times.is_assumed || !(interval > SUSPECT[0] || is_slow),
                "its times step by {}, which may be seconds or milliseconds; give --time-format seconds or --time-format milliseconds",
                figure(interval)
            );
        }
        let fixes = self.animals(1).flat_map(Fixes::all);
        let outside = fixes.clone().filter(|fix| !instance.barriers.in_field(fix.at)).count();
        let all = fixes.count();
        ensure!(
            outside as f64 <= MOST_OUTSIDE * all as f64,
            "{outside} of its {all} sheep's fixes are outside the field of {}; give it the tracks' `field.origin` or `field.anchor`, or `field.size = \"open\"` and no fences",
            world.name()
        );
        Ok(())
    }
}

impl fmt::Display for Tracks {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tick, count) = (self.tick_seconds, self.trials.len());
        let ticks = self.trials.iter().map(|it| *it.ticks().end() as f64).sum();
        write!(
            out,
            "Read {count} {}, {} in all.",
            if count == 1 { "trial" } else { "trials" },
            duration(ticks, tick)
        )?;
        let counts: [fn(&Record) -> usize; 2] = [|it| it.dogs.len(), |it| it.sheep.len()];
        for (role, name) in ["Dogs", "Sheep"].into_iter().enumerate() {
            let counts = self.trials.iter().map(counts[role]);
            let (least, most) = (counts.clone().min().unwrap_or(0), counts.max().unwrap_or(0));
            let from = if least < most { format!("{least} to ") } else { String::new() };
            write!(out, "\n{name}: {from}{most} in a trial")?;
            if let Some((interval, speed)) = self.intervals()[role].zip(self.speeds()[role]) {
                let speed = tick.map_or(format!("{} a tick", figure(speed)), |it| {
                    format!("{} m/s", figure(speed / it))
                });
                write!(
                    out,
                    ", with a fix every {}, and mostly slower than {speed}",
                    duration(interval, tick)
                )?;
            }
            write!(out, ".")?;
        }
        self.notes
            .iter()
            .try_for_each(|note| write!(out, "\n{}", note.replace(char::is_control, "?")))
    }
}

/// Some `ticks`, in the unit in which people would give them.
pub fn duration(ticks: f64, tick_seconds: Option<f64>) -> String {
    match tick_seconds.map(|tick| ticks * tick) {
        None => format!("{} ticks", figure(ticks)),
        Some(seconds @ ..120.0) => format!("{} s", figure(seconds)),
        Some(seconds @ ..3000.0) => format!("{} min", figure(seconds / 60.0)),
        Some(seconds) => format!("{} h", figure(seconds / 3600.0)),
    }
}

/// With two significant digits, or all that are whole.
pub fn figure(number: f64) -> String {
    let rounded = format!("{number:.1e}").parse().unwrap_or(number);
    if number.abs() >= 100.0 { number.round() } else { rounded }.to_string()
}
