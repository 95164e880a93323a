//! A comparison as charts: time against the sizes of the flock and of the team, and what a larger team costs.

use std::collections::BTreeMap;

use super::{Cell, Comparison, Row};
use crate::figure::{Axis, Dot, Figure, Series};

/// The most configurations that fit side by side.
const MOST_NAMES: usize = 6;

impl Comparison {
    /// Its charts.
    pub fn figures(&self) -> Vec<Figure> {
        let (unit, tick) = self.clock();
        let time = |cell: &Cell| {
            Some((
                cell.ticks.value * tick,
                cell.ticks.interval.map(|ends| ends.map(|it| it.max(0.0) * tick)),
            ))
        };
        let (mut figures, mean_time) = (Vec::new(), Axis::of(format!("mean {unit}")));
        for (case, rows) in self.families(
            |row| row.sheep,
            |row| format!("{} dog{}", row.dogs, if row.dogs == 1 { "" } else { "s" }),
        ) {
            figures.push(self.chart(
                &format!("{unit} against sheep"),
                case,
                &rows,
                ("sheep", |row| row.sheep),
                mean_time.clone(),
                &time,
            ));
        }
        for (case, rows) in self.families(|row| row.dogs, |row| format!("{} sheep", row.sheep)) {
            let mut add = |what: &str, y: Axis, of: &dyn Fn(&Cell) -> Height| {
                figures.push(self.chart(
                    &format!("{what} against dogs"),
                    case.clone(),
                    &rows,
                    ("dogs", |row| row.dogs),
                    y,
                    of,
                ));
            };
            add(unit, mean_time.clone(), &time);
            if self.shows_conduct {
                let path = if self.tick_seconds.is_some() { "metres" } else { "length of path" };
                add(
                    "games finished",
                    Axis { most: Some(100.0), ..Axis::linear("% of the games") },
                    &|it| Some((100.0 * it.finish_rate, None)),
                );
                add("distance", Axis::of(format!("mean {path} for each dog")), &|it| {
                    Some((it.path?, None))
                });
                add("time afraid", Axis::of(format!("mean {unit} for each sheep")), &|it| {
                    Some((it.afraid? * tick, None))
                });
            }
        }
        for rows in self
            .configurations
            .chunks(MOST_NAMES)
            .filter(|_| figures.is_empty())
            .collect::<Vec<_>>()
        {
            let (names, rows) =
                (Vec::from_iter(rows.iter().map(|row| row.name.clone())), Vec::from_iter(rows));
            let case = if self.configurations.len() > MOST_NAMES {
                format!("part {}", figures.len() + 1)
            } else {
                String::new()
            };
            let mut figure = self.chart(
                &format!("{unit} by configuration"),
                case,
                &rows,
                ("configuration", |_| 0),
                mean_time.clone(),
                &time,
            );
            figure.series.iter_mut().for_each(|series| {
                (0..).zip(&mut series.dots).for_each(|(at, dot)| dot.x = f64::from(at))
            });
            figures.push(Figure { x: Axis { names, ..Axis::linear("configuration") }, ..figure });
        }
        figures
    }

    /// The sets of configurations that differ only in `key`, the largest first.
    fn families(
        &self,
        key: fn(&Row) -> usize,
        fixed: impl Fn(&Row) -> String,
    ) -> Vec<(String, Vec<&Row>)> {
        let group = |fixed: &dyn Fn(&Row) -> String| {
            let mut families = BTreeMap::<_, Vec<_>>::new();
            for row in &self.configurations {
                let task = row.black.map_or("basic".to_owned(), |black| {
                    format!("advanced, {:.0}% black", 100.0 * black as f64 / row.sheep as f64)
                });
                families.entry(format!("{task}, {}", fixed(row))).or_default().push(row);
            }
            families.values_mut().for_each(|rows| rows.sort_by_key(|row| key(row)));
            families.retain(|_, rows| key(rows[0]) != key(rows[rows.len() - 1]));
            let mut families = Vec::from_iter(families);
            families.sort_by_key(|(_, rows)| std::cmp::Reverse(rows.len()));
            families
        };
        // In a suite whose dogs and sheep grow together, each family would be a single point.
        Some(group(&fixed))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| group(&|_| "dogs and sheep growing together".to_owned()))
    }

    fn chart(
        &self,
        kind: &str,
        case: String,
        rows: &[&Row],
        (across, x): (&str, fn(&Row) -> usize),
        y: Axis,
        of: &dyn Fn(&Cell) -> Height,
    ) -> Figure {
        let of_method = |(style, method): (usize, &super::Method)| {
            let dot = |row: &&Row| {
                of(&row.methods[style]).map(|(y, interval)| Dot {
                    x: x(row) as f64,
                    y,
                    interval,
                    finished: row.methods[style].finish_rate,
                })
            };
            let name = if method.runs.len() > 1 {
                format!("{} ({} runs)", method.name, method.runs.len())
            } else {
                method.name.clone()
            };
            Series { name, style, dots: rows.iter().filter_map(dot).collect(), is_curve: false }
        };
        let mut series = Vec::from_iter(self.methods.iter().enumerate().map(of_method));
        let known = rows.iter().filter(|_| kind.starts_with("ticks against"));
        let known = Vec::from_iter(known.filter_map(|row| {
            Some(Dot { x: x(row) as f64, y: row.class_of_2013?, interval: None, finished: 1.0 })
        }));
        series.extend((!known.is_empty()).then(|| Series {
            name: "best of 2013".to_owned(),
            style: self.methods.len(),
            dots: known,
            is_curve: false,
        }));
        let has_bars = series.iter().flat_map(|it| &it.dots).any(|it| it.interval.is_some());
        let over = if self.methods.iter().any(|it| it.runs.len() > 1) {
            "layouts and runs"
        } else {
            "layouts"
        };
        let bars =
            if has_bars { format!(" Bars are 95% intervals over {over}.") } else { String::new() };
        Figure {
            title: format!("{}{} in {}", kind[..1].to_uppercase(), &kind[1..], self.title),
            note: format!(
                "{} layouts for each point.{bars}",
                rows.iter().map(|it| it.layouts).min().unwrap_or(0)
            ),
            kind: kind.to_owned(),
            x: Axis { is_counted: true, ..Axis::of(across) },
            level: None,
            case,
            y,
            series,
        }
    }
}

/// A dot's, with its interval.
type Height = Option<(f64, Option<[f64; 2]>)>;
