//! The one implementation of charts. Each is an SVG that stands alone on white paper; a page restyles it by its classes.

mod axis;
pub mod charts;

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use sheepdog_env::io::{Output, Outputs};

pub use self::axis::Axis;
use crate::columns::{Names, name};
use crate::comparison::percent;

/// So narrow that its text can be read on a phone, and in one column of a paper.
const WIDTH: f64 = 440.0;
const LEFT: f64 = 56.0;
const RIGHT: f64 = 424.0;
const PLOT: f64 = 220.0;
const LINE: f64 = 16.0;
/// The letters in a line of text.
const LETTERS: usize = 64;
/// The first eight are after Okabe and Ito's, which readers with colour blindness can tell apart.
const COLOURS: [&str; 16] = [
    "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a7fd0", "#8c8c8c",
    "#999933", "#aa3377", "#44aa99", "#8c613c", "#66a61e", "#5c4fb8", "#e7298a", "#4d6b7a",
];
/// Their number shares no factor with that of the colours, so that no pair comes twice.
const MARKERS: [&str; 9] = [
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
    "m-3.5-3.5h7v7h-7z",
    "m0-4.5l4.5 8h-9z",
    "m0-5l5 5l-5 5l-5-5z",
    "m0 4.5l4.5-8h-9z",
    "m-1.5-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
    "m-4.5 0l8 4.5v-9z",
    "m4.5 0l-8 4.5v-9z",
    "m-4-4h8l-8 8h8z",
];

/// One chart.
#[derive(Clone, Debug, Default)]
pub struct Figure {
    /// Figures of one kind share a place on a page.
    pub(crate) kind: String,
    /// What tells it from others of its kind.
    pub(crate) case: String,
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) series: Vec<Series>,
    /// A height to draw a line at.
    pub(crate) level: Option<f64>,
    /// What the bars or bands mean.
    pub(crate) note: String,
}

#[derive(Clone, Debug, Default)]
pub struct Series {
    pub name: String,
    /// A dog keeps its colour and marker in every figure.
    pub style: usize,
    pub dots: Vec<Dot>,
    /// Whether its intervals are a band about a curve.
    pub is_curve: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Dot {
    pub x: f64,
    pub y: f64,
    pub interval: Option<[f64; 2]>,
    /// The part of its games that finished.
    pub finished: f64,
}

impl Serialize for Figure {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({ "kind": self.kind, "case": self.case, "file": self.file_name(), "svg": self.svg() }).serialize(serializer)
    }
}

impl Figure {
    /// Writes each of `figures` into `folder`, which is made if need be.
    pub fn write_all(figures: &[Self], folder: &Path, outputs: &mut Outputs) -> Result<()> {
        let files = Vec::from_iter(figures.iter().map(|it| (it.file_name(), it.svg())));
        outputs.write_into(folder, Output::Figure, &files)
    }

    /// Like `ticks-against-dogs-basic-50-sheep.svg`.
    pub fn file_name(&self) -> String {
        let whole = format!("{} {}", self.kind, self.case).to_lowercase();
        Vec::from_iter(
            whole.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()),
        )
        .join("-")
            + ".svg"
    }

    /// The whole file.
    pub fn svg(&self) -> String {
        let mut body = String::new();
        let height = self.draw(&mut body).expect("a string takes any text");
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' width='{WIDTH}' height='{height}' role='img' font-family='Helvetica, Arial, sans-serif' font-size='12.5'>\n\
             <title>{}</title>\n<rect class='paper' width='{WIDTH}' height='{height}' fill='#fff'/>\n{body}</svg>\n",
            escaped(&self.title)
        )
    }

    /// Gives the height.
    fn draw(&self, out: &mut String) -> Result<f64, std::fmt::Error> {
        let top = paragraph(out, &self.title, 4.0, "font-weight='bold'", LETTERS - 6)?;
        let top = paragraph(out, &self.case, top, "", LETTERS)? + 12.0;
        let (floor, dots) = (top + PLOT, self.series.iter().flat_map(|it| &it.dots));
        let heights =
            dots.clone().flat_map(|it| [it.y].into_iter().chain(it.interval.into_iter().flatten()));
        let (x, y) = (
            self.x.over(dots.clone().map(|it| it.x), [LEFT, RIGHT]),
            self.y.over(heights.chain(self.level), [floor, top]),
        );
        for (value, label) in y.marks() {
            writeln!(
                out,
                "<path class='grid' d='M{LEFT} {0:.2}H{RIGHT}' stroke='#ddd'/>",
                y.place(value)
            )?;
            text(out, &label, [LEFT - 6.0, y.place(value) + 4.0], "text-anchor='end' class='y'")?;
        }
        let marks = x.marks();
        let is_crowded =
            marks.iter().map(|it| it.1.len() + 1).max().unwrap_or(0) * marks.len() > LETTERS - 10;
        for (number, (value, label)) in marks.iter().enumerate() {
            writeln!(
                out,
                "<path class='grid' d='M{0:.2} {top}V{floor}' stroke='#ddd'/>",
                x.place(*value)
            )?;
            let row = if is_crowded { number % 2 + 1 } else { 1 };
            text(
                out,
                label,
                [x.place(*value), floor + LINE * row as f64],
                "text-anchor='middle' class='x'",
            )?;
        }
        self.level.iter().try_for_each(|&level| writeln!(out, "<path class='level' d='M{LEFT} {:.2}H{RIGHT}' stroke='#222' stroke-dasharray='4 3'/>", y.place(level)))?;
        let below = floor + LINE * if is_crowded { 3.2 } else { 2.2 };
        text(out, &x.label(LETTERS), [(LEFT + RIGHT) / 2.0, below], "text-anchor='middle'")?;
        text(
            out,
            &y.label(LETTERS),
            [-(top + floor) / 2.0, 14.0],
            "text-anchor='middle' transform='rotate(-90)'",
        )?;

        for (number, series) in self.series.iter().enumerate() {
            // Series stand a little apart, so that no bar hides another.
            let count = self.series.len() as f64;
            let aside = if series.is_curve {
                0.0
            } else {
                (number as f64 - (count - 1.0) / 2.0) * (36.0 / count).min(6.0)
            };
            series.draw(
                out,
                self.x.names.is_empty() || self.x.is_ordered,
                |at| x.place(at) + aside,
                |at| y.place(at),
            )?;
        }
        let (mut left, mut line) = (12.0, below + 1.4 * LINE);
        let names = Names::new(self.series.iter().map(|it| it.name.as_str()), 50);
        for series in &self.series {
            let label = names.of(&series.name);
            let width = 28.0 + 7.8 * label.chars().count() as f64;
            if left + width > WIDTH {
                (left, line) = (12.0, line + LINE);
            }
            series.marker(out, [left + 4.0, line - 4.0], 1.0, "")?;
            text(out, &label, [left + 13.0, line], "class='key'")?;
            left += width;
        }
        let some = dots
            .clone()
            .any(|it| it.finished > 0.0 && it.finished < 1.0)
            .then_some(" Hollow: some games timed out, and count as the limit.");
        let none =
            dots.clone().any(|it| it.finished == 0.0).then_some(" Crossed out: no game finished.");
        Ok(paragraph(
            out,
            &format!("{}{}{}", self.note, some.unwrap_or(""), none.unwrap_or("")),
            line + 4.0,
            "font-size='11.5'",
            LETTERS + 8,
        )? + 8.0)
    }
}

impl Series {
    fn colour(&self) -> &'static str {
        COLOURS[self.style % COLOURS.len()]
    }

    fn draw(
        &self,
        out: &mut String,
        is_joined: bool,
        x: impl Fn(f64) -> f64,
        y: impl Fn(f64) -> f64,
    ) -> std::fmt::Result {
        let (colour, dots) = (self.colour(), &self.dots);
        // Where no game was finished the height is only the tick limit, so no line leads there.
        let pen = |at: usize| {
            if is_joined && at > 0 && dots[at].finished * dots[at - 1].finished > 0.0 {
                'L'
            } else {
                'M'
            }
        };
        let path = String::from_iter(
            dots.iter()
                .enumerate()
                .map(|(at, dot)| format!("{}{:.2} {:.2}", pen(at), x(dot.x), y(dot.y))),
        );
        writeln!(
            out,
            "<path class='series' d='{path}' fill='none' stroke='{colour}' stroke-width='1.6'/>"
        )?;
        let end =
            |side: usize| dots.iter().filter_map(move |dot| Some((dot.x, dot.interval?[side])));
        if self.is_curve && end(0).count() > 1 {
            let points = String::from_iter(
                end(0)
                    .chain(end(1).rev())
                    .map(|(at, height)| format!("{:.2},{:.2} ", x(at), y(height))),
            );
            writeln!(
                out,
                "<polygon class='band' points='{points}' fill='{colour}' fill-opacity='0.2'/>"
            )?;
        }
        for dot in
            dots.iter().step_by(if self.is_curve { dots.len().div_ceil(10).max(1) } else { 1 })
        {
            if let Some([low, high]) = dot.interval.filter(|_| !self.is_curve) {
                writeln!(
                    out,
                    "<line class='bar' x1='{0:.2}' x2='{0:.2}' y1='{1:.3}' y2='{2:.3}' stroke='{colour}'/>",
                    x(dot.x),
                    y(low),
                    y(high)
                )?;
            }
            let unfinished = if dot.finished < 1.0 {
                format!(", {} finished", percent(dot.finished))
            } else {
                String::new()
            };
            self.marker(
                out,
                [x(dot.x), y(dot.y)],
                dot.finished,
                &format!(
                    "<title>{}: {}{unfinished}</title>",
                    escaped(&self.name),
                    axis::compact(dot.y)
                ),
            )?;
        }
        Ok(())
    }

    fn marker(
        &self,
        out: &mut String,
        [x, y]: [f64; 2],
        finished: f64,
        title: &str,
    ) -> std::fmt::Result {
        let (colour, shape) = (self.colour(), MARKERS[self.style % MARKERS.len()]);
        let (class, fill) = if finished < 1.0 { ("dot paper", "#fff") } else { ("dot", colour) };
        writeln!(
            out,
            "<path class='{class}' d='M{x:.2} {y:.2}{shape}' fill='{fill}' stroke='{colour}' stroke-width='1.3'>{title}</path>"
        )?;
        if finished == 0.0 {
            writeln!(
                out,
                "<path class='none-finished' d='M{x:.2} {y:.2}m-7-7l14 14m0-14l-14 14' stroke='{colour}'>{title}</path>"
            )?;
        }
        Ok(())
    }
}

fn text(out: &mut String, words: &str, [x, y]: [f64; 2], style: &str) -> std::fmt::Result {
    writeln!(out, "<text x='{x:.1}' y='{y:.1}' fill='#222' {style}>{}</text>", escaped(words))
}

/// Lines of at most `letters` below `top`. Gives the last one's height.
fn paragraph(
    out: &mut String,
    words: &str,
    top: f64,
    style: &str,
    letters: usize,
) -> Result<f64, std::fmt::Error> {
    let mut lines: Vec<String> = Vec::new();
    for word in words.split_whitespace().map(|word| name(word, letters)) {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < letters)
        {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word),
        }
    }
    (1..)
        .zip(&lines)
        .try_for_each(|(row, line)| text(out, line, [8.0, top + LINE * f64::from(row)], style))?;
    Ok(top + LINE * lines.len() as f64)
}

/// Somebody's text, as XML's.
pub fn escaped(text: &str) -> String {
    text.replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), "?")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
