//! A comparison as text for a terminal.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::{Cell, Comparison, Estimate, Overall, Row};

const WIDTH: usize = 100;
const NAME_WIDTH: usize = 28;
const GAP: usize = 2;

/// A heading, then its cells.
type Column = Vec<String>;

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Mean ticks ± half the 95% interval; fewer is better.\n\n{}", ticks(self))?;
        if let Some(trouble) = trouble(self) {
            writeln!(out, "* Timeouts, which count as the limit, and illegal moves:\n\n{trouble}")?;
        }
        write!(out, "{}", ranking(self))
    }
}

/// Methods that do not fit side by side go into a further block.
fn ticks(comparison: &Comparison) -> String {
    let rows = &comparison.configurations;
    let mut fixed = vec![column("configuration", rows, |row| name(&row.name, NAME_WIDTH))];
    if rows.iter().any(|row| row.class_of_2013.is_some()) {
        fixed.push(column("2013", rows, |row| {
            or_dash(row.class_of_2013.map(|ticks| format!("{ticks:.0}")))
        }));
    }
    let mut blocks = vec![fixed.clone()];
    for (at, method) in comparison.methods.iter().enumerate() {
        let next = column(&name(&method.name, 20), rows, |row| mean_ticks(&row.methods[at]));
        let fits = |block: &Vec<Column>| {
            block.iter().chain([&next]).map(|each| width(each) + GAP).sum::<usize>() <= WIDTH + GAP
        };
        let mut block = blocks.pop_if(|block| fits(block)).unwrap_or_else(|| fixed.clone());
        block.push(next);
        blocks.push(block);
    }
    blocks.iter().map(|block| render(block, 1)).collect::<Vec<_>>().join("\n")
}

fn mean_ticks(cell: &Cell) -> String {
    let Estimate { value, interval } = cell.ticks;
    let half = interval.map_or(String::new(), |[_, high]| format!("±{:.0}", high - value));
    format!("{}{value:.0}{half}", if is_troubled(cell) { "*" } else { "" })
}

fn is_troubled(cell: &Cell) -> bool {
    cell.finish_rate < 1.0 || cell.illegal_moves.is_some_and(|count| count > 0)
}

fn trouble(comparison: &Comparison) -> Option<String> {
    let of_method = |at| comparison.configurations.iter().map(move |row| (row, &row.methods[at]));
    let cells: Vec<(&Row, &Cell)> = (0..comparison.methods.len())
        .flat_map(of_method)
        .filter(|(_, cell)| is_troubled(cell))
        .collect();
    let columns = [
        column("dog", &cells, |(_, cell)| name(&cell.name, 20)),
        column("configuration", &cells, |(row, _)| name(&row.name, NAME_WIDTH)),
        column("finished", &cells, |(_, cell)| percent(cell.finish_rate)),
        column("score on timeouts", &cells, |(_, cell)| {
            or_dash(cell.timeout_score.map(|score| format!("{score:.1}")))
        }),
        column("illegal moves", &cells, |(_, cell)| {
            or_dash(cell.illegal_moves.map(|count| count.to_string()))
        }),
    ];
    (!cells.is_empty()).then(|| render(&columns, 2))
}

pub fn ranking(comparison: &Comparison) -> String {
    let mut ranked: Vec<&Overall> = comparison.overall.iter().collect();
    let key = |each: &Overall| each.ratio_to_rival.map_or(0.0, |ratio| ratio.value);
    ranked.sort_by(|a, b| key(a).total_cmp(&key(b)));
    let ratio = |estimate: Option<Estimate>| {
        with_interval(estimate, |value| format!("{value:.*}", if value < 9.995 { 2 } else { 0 }))
    };
    let mut figures = vec![
        column("finished", &ranked, |each| percent(each.finish_rate)),
        column(&format!("vs {}", name(&comparison.rival, 14)), &ranked, |each| {
            ratio(each.ratio_to_rival)
        }),
        column("layouts won", &ranked, |each| {
            with_interval(each.win_chance, |chance| format!("{:.0}%", chance * 100.0))
        }),
    ];
    if ranked.iter().any(|each| each.ratio_to_2013.is_some()) {
        figures.push(column("vs 2013", &ranked, |each| ratio(each.ratio_to_2013)));
    }
    let room = WIDTH.saturating_sub(figures.iter().map(|each| width(each) + GAP).sum());
    figures.insert(0, column("dog", &ranked, |each| name(&each.name, room)));
    let mut text =
        format!("Geometric mean ratios of ticks, with 95% intervals.\n\n{}", render(&figures, 1));
    if comparison.best_baseline_to_2013.is_some()
        && comparison.methods.iter().filter(|each| each.baseline).count() > 1
    {
        text += &format!(
            "\nThe best baseline of each configuration, vs 2013: {}\n",
            ratio(comparison.best_baseline_to_2013)
        );
    }
    text
}

fn with_interval(estimate: Option<Estimate>, show: impl Fn(f64) -> String) -> String {
    or_dash(estimate.map(|Estimate { value, interval }| match interval {
        Some([low, high]) => format!("{} [{}, {}]", show(value), show(low), show(high)),
        None => show(value),
    }))
}

/// Rounded down, so that 100% means all.
fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-9).floor() / 10.0)
}

fn or_dash(text: Option<String>) -> String {
    text.unwrap_or_else(|| "-".to_owned())
}

/// A user's name for something, with no control characters, and cut at the front if it is too wide.
fn name(text: &str, room: usize) -> String {
    let text = text.replace(char::is_control, "?");
    if text.width() <= room {
        return text;
    }
    let tails = text.char_indices().rev().map(|(start, _)| &text[start..]);
    format!("…{}", tails.take_while(|tail| tail.width() < room).last().unwrap_or_default())
}

fn column<T>(heading: &str, items: &[T], cell: impl Fn(&T) -> String) -> Column {
    std::iter::once(heading.to_owned()).chain(items.iter().map(cell)).collect()
}

fn width(column: &Column) -> usize {
    column.iter().map(|cell| cell.width()).max().unwrap_or(0)
}

/// The first `names` columns are aligned left, and the rest right.
fn render(columns: &[Column], names: usize) -> String {
    let widths: Vec<_> = columns.iter().map(width).collect();
    let line = |row: usize| {
        let cells = columns.iter().zip(&widths).enumerate().map(|(at, (column, width))| {
            let (cell, padding) = (&column[row], " ".repeat(width - column[row].width()));
            if at < names { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        });
        cells.collect::<Vec<_>>().join(&" ".repeat(GAP)) + "\n"
    };
    (0..columns[0].len()).map(line).collect()
}
