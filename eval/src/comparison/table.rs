//! A comparison as text, kept within 100 columns so that a terminal does not wrap it.

use std::fmt;

use super::{Cell, Comparison, Estimate, Overall, Row};
use crate::columns::{GAP, Names, column, indented, name, render, side_by_side, width};

pub const WIDTH: usize = 100;
const NAME_WIDTH: usize = 28;
/// For each dog. A broken one tends to forfeit every trial for the same reason.
const FORFEITS_SHOWN: usize = 3;

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "Mean ticks ± half the 95% interval in {}; fewer is better.\n\n{}",
            name(&self.title, 40),
            ticks(self)
        )?;
        if let Some(trouble) = trouble(self) {
            writeln!(
                out,
                "* Unfinished trials, which count as the limit, and fouls:\n\n{trouble}"
            )?;
        }
        if self.shows_conduct {
            writeln!(out, "{}", conduct(self))?;
        }
        write!(out, "{}{}", forfeits(self), ranking(self))
    }
}

impl Comparison {
    fn dogs(&self, room: usize) -> Names<'_> {
        Names::new(self.methods.iter().map(|it| it.name.as_str()), room)
    }

    fn rows(&self, room: usize) -> Names<'_> {
        Names::new(self.configurations.iter().map(|it| it.name.as_str()), room)
    }

    /// The unit in which people would give its games' times, and a tick in that.
    pub(crate) fn clock(&self) -> (&'static str, f64) {
        let best =
            |row: &Row| row.methods.iter().map(|it| it.ticks.value).fold(f64::INFINITY, f64::min);
        match self.tick_seconds {
            None => ("ticks", 1.0),
            Some(tick) if self.configurations.iter().any(|row| best(row) * tick > 180.0) => {
                ("minutes", tick / 60.0)
            }
            Some(tick) => ("seconds", tick),
        }
    }
}

/// With three digits, or all that are before the point.
pub fn figure(number: f64) -> String {
    format!(
        "{number:.*}",
        if number == 0.0 {
            0
        } else {
            (2.0 - number.abs().log10().floor()).clamp(0.0, 6.0) as usize
        }
    )
}

/// The dogs that were asked for and the best baseline, in each configuration.
fn conduct<'a>(comparison: &'a Comparison) -> String {
    let (unit, tick) = comparison.clock();
    let shown = |row: &'a Row| {
        let methods = &row.methods;
        let (baselines, own): (Vec<_>, Vec<_>) =
            methods.iter().zip(&comparison.methods).partition(|it| it.1.baseline);
        let best = baselines.into_iter().min_by(|a, b| a.0.ticks.value.total_cmp(&b.0.ticks.value));
        own.into_iter().chain(best).map(move |it| (row, it.0))
    };
    let cells: Vec<(&Row, &Cell)> = comparison.configurations.iter().flat_map(shown).collect();
    let of = |heading, number: &dyn Fn(&Cell) -> Option<f64>| {
        column(heading, &cells, |(_, cell)| or_dash(number(cell).map(figure)))
    };
    let (rows, dogs) = (comparison.rows(23), comparison.dogs(20));
    let columns = [
        column("configuration", &cells, |(row, _)| rows.of(&row.name)),
        column("dog", &cells, |(_, cell)| dogs.of(&cell.name)),
        of(unit, &|it| Some(it.ticks.value * tick)),
        of("gathered", &|it| Some(it.gathered? * tick)),
        of("afraid", &|it| Some(it.afraid? * tick)),
        of("path", &|it| it.path),
        of("closest", &|it| it.closest),
    ];
    let mishaps = [
        columns[0].clone(),
        columns[1].clone(),
        of("trespassers", &|it| it.trespassers),
        of("touches", &|it| it.touches),
    ];
    let mishaps = match cells.iter().any(|(_, cell)| cell.trespassers.or(cell.touches).is_some()) {
        true => format!(
            "\nIn a mean game: the sheep that entered a keep-out area, and the times that a dog ran into a walker.\n\n{}",
            render(&mishaps, 2)
        ),
        false => String::new(),
    };
    let lengths = if comparison.tick_seconds.is_some() { ", in metres" } else { "" };
    format!(
        "Mean {unit} to settle, to gather first (of the flocks that did), and that a sheep is afraid. Then\na dog's mean path, and the least distance from a dog's centre to another animal's{lengths}.\n\n{}{mishaps}",
        render(&columns, 2)
    )
}

fn ticks(comparison: &Comparison) -> String {
    let rows = &comparison.configurations;
    let (names, dogs) = (comparison.rows(NAME_WIDTH), comparison.dogs(20));
    let mut fixed = vec![column("configuration", rows, |row| names.of(&row.name))];
    if rows.iter().any(|row| row.class_of_2013.is_some()) {
        fixed.push(column("2013", rows, |row| {
            or_dash(row.class_of_2013.map(|ticks| format!("{ticks:.0}")))
        }));
    }
    let methods = comparison.methods.iter().enumerate().map(|(at, method)| {
        column(&dogs.of(&method.name), rows, |row| mean_ticks(&row.methods[at]))
    });
    side_by_side(&fixed, methods, WIDTH)
}

fn mean_ticks(cell: &Cell) -> String {
    let Estimate { value, interval } = cell.ticks;
    let half = interval.map_or(String::new(), |[_, high]| format!("±{:.0}", high - value));
    format!("{}{value:.0}{half}", if is_troubled(cell) { "*" } else { "" })
}

fn is_troubled(cell: &Cell) -> bool {
    cell.finish_rate < 1.0
        || cell.illegal_moves.is_some_and(|count| count > 0)
        || has_outside_fouls(cell)
}

fn has_outside_fouls(cell: &Cell) -> bool {
    cell.late_moves > 0 || cell.unreadable_replies > 0 || !cell.forfeits.is_empty()
}

fn trouble(comparison: &Comparison) -> Option<String> {
    let of_method = |at| comparison.configurations.iter().map(move |row| (row, &row.methods[at]));
    let cells: Vec<(&Row, &Cell)> = (0..comparison.methods.len())
        .flat_map(of_method)
        .filter(|(_, cell)| is_troubled(cell))
        .collect();
    let (rows, dogs) = (comparison.rows(23), comparison.dogs(16));
    let mut columns = vec![
        column("dog", &cells, |(_, cell)| dogs.of(&cell.name)),
        column("configuration", &cells, |(row, _)| rows.of(&row.name)),
        column("finished", &cells, |(_, cell)| percent(cell.finish_rate)),
        column("timeout score", &cells, |(_, cell)| {
            or_dash(cell.timeout_score.map(|score| format!("{score:.1}")))
        }),
        column("illegal", &cells, |(_, cell)| {
            or_dash(cell.illegal_moves.map(|count| count.to_string()))
        }),
    ];
    if cells.iter().any(|(_, cell)| has_outside_fouls(cell)) {
        columns.extend([
            column("late", &cells, |(_, cell)| cell.late_moves.to_string()),
            column("unreadable", &cells, |(_, cell)| cell.unreadable_replies.to_string()),
            column("forfeit", &cells, |(_, cell)| cell.forfeits.len().to_string()),
        ]);
    }
    (!cells.is_empty()).then(|| render(&columns, 2))
}

fn forfeits(comparison: &Comparison) -> String {
    let mut text = String::new();
    for (at, method) in comparison.methods.iter().enumerate() {
        let rows = comparison.configurations.iter();
        let all: Vec<_> = rows.flat_map(|row| &row.methods[at].forfeits).collect();
        let dog = name(&method.name, WIDTH);
        let mut shown = all.clone();
        shown.dedup_by_key(|forfeit| &forfeit.reason);
        shown.truncate(FORFEITS_SHOWN);
        for forfeit in &shown {
            let (trial, reason) = (name(&forfeit.trial, WIDTH), indented(&forfeit.reason));
            text += &format!("{dog} forfeited {trial}: {reason}\n\n");
        }
        if let more @ 1.. = all.len() - shown.len() {
            text += &format!("{dog} forfeited {more} more; --csv and --json give each reason.\n\n");
        }
    }
    text
}

pub fn ranking(comparison: &Comparison) -> String {
    let mut ranked: Vec<&Overall> = comparison.overall.iter().collect();
    let key = |each: &Overall| each.ratio_to_rival.map_or(f64::INFINITY, |ratio| ratio.value);
    ranked.sort_by(|a, b| key(a).total_cmp(&key(b)));
    let ratio = |estimate: Option<Estimate>| {
        with_interval(estimate, |value| format!("{value:.*}", if value < 9.995 { 2 } else { 0 }))
    };
    let mut figures = vec![
        column("finished", &ranked, |each| percent(each.finish_rate)),
        column(
            &format!(
                "vs {}",
                comparison
                    .methods
                    .iter()
                    .find(|it| it.name == comparison.rival)
                    .map_or(comparison.rival.clone(), |it| comparison.dogs(14).of(&it.name))
            ),
            &ranked,
            |each| ratio(each.ratio_to_rival),
        ),
        column("layouts won", &ranked, |each| {
            with_interval(each.win_chance, |chance| format!("{:.0}%", chance * 100.0))
        }),
    ];
    if ranked.iter().any(|each| each.ratio_to_2013.is_some()) {
        figures.push(column("vs 2013", &ranked, |each| ratio(each.ratio_to_2013)));
    }
    if ranked.iter().any(|each| each.ms_per_tick.is_some()) {
        figures.push(column("ms/tick", &ranked, |each| {
            or_dash(each.ms_per_tick.map(|ms| format!("{ms:.2}")))
        }));
    }
    let room = WIDTH.saturating_sub(figures.iter().map(|each| width(each) + GAP).sum());
    let dogs = comparison.dogs(room);
    figures.insert(0, column("dog", &ranked, |each| dogs.of(&each.name)));
    let mut text = format!(
        "Geometric mean ratios of ticks in {}, with 95% intervals.\n\n{}",
        name(&comparison.title, 40),
        render(&figures, 1)
    );
    if comparison.best_baseline_to_2013.is_some()
        && comparison.methods.iter().filter(|each| each.baseline).count() > 1
    {
        text += &format!(
            "\nThe best baseline of each configuration, vs 2013: {}\n",
            ratio(comparison.best_baseline_to_2013)
        );
    }
    text.extend(
        comparison.notes.iter().chain(&comparison.advice).map(|note| format!("\n{note}\n")),
    );
    text
}

fn with_interval(estimate: Option<Estimate>, show: impl Fn(f64) -> String) -> String {
    or_dash(estimate.map(|Estimate { value, interval }| match interval {
        Some([low, high]) => format!("{} [{}, {}]", show(value), show(low), show(high)),
        None => show(value),
    }))
}

/// Rounded down, so that 100% means all.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-9).floor() / 10.0)
}

fn or_dash(text: Option<String>) -> String {
    text.unwrap_or_else(|| "-".to_owned())
}
