//! Learning curves as figures. Those of a comparison are beside it.

use super::{Axis, Dot, Figure, Series};

/// The steps at which the runs of a group are averaged.
const STEPS: usize = 60;

/// One run's pairs of dog-steps and a figure, in order.
pub type Curve = Vec<[f64; 2]>;

/// For each method, its style, its name and the curves of its runs. It is `None` if no curve has a point.
pub fn learning(
    kind: &str,
    title: String,
    y: &str,
    level: Option<f64>,
    methods: Vec<(usize, &str, Vec<&Curve>)>,
) -> Option<Figure> {
    let series = |(style, name, mut runs): (usize, &str, Vec<&Curve>)| {
        runs.retain(|run| !run.is_empty());
        let first = runs.iter().map(|run| run[0][0]).reduce(f64::max)?;
        let last = runs.iter().map(|run| run[run.len() - 1][0]).reduce(f64::min)?;
        let steps = runs[0]
            .iter()
            .map(|point| point[0])
            .filter(|it| (first..last).contains(it))
            .chain([last]);
        let dot = |x: f64| {
            let values = runs.iter().map(|run| at(run, x));
            let ends =
                [values.clone().fold(f64::INFINITY, f64::min), values.clone().fold(0.0, f64::max)];
            Dot {
                x,
                y: values.sum::<f64>() / runs.len() as f64,
                interval: (runs.len() > 1).then_some(ends),
                finished: 1.0,
            }
        };
        let name =
            if runs.len() > 1 { format!("{name} ({} runs)", runs.len()) } else { name.to_owned() };
        Some(Series {
            name,
            style,
            dots: steps.step_by(runs[0].len().div_ceil(STEPS)).map(dot).collect(),
            is_curve: true,
        })
    };
    let series = Vec::from_iter(methods.into_iter().filter_map(series));
    let has_band = series.iter().any(|it| it.dots[0].interval.is_some());
    let note = if has_band {
        "A line is the mean of a group's runs, and its band spans the least to the greatest."
    } else {
        ""
    }
    .to_owned();
    (!series.is_empty()).then(|| Figure {
        kind: kind.to_owned(),
        title,
        x: Axis::linear("dog-steps of training"),
        y: Axis::of(y),
        series,
        level,
        note,
        ..Figure::default()
    })
}

fn at(curve: &Curve, x: f64) -> f64 {
    let next = curve.partition_point(|point| point[0] < x).min(curve.len() - 1);
    let ([x0, y0], [x1, y1]) = (curve[next.saturating_sub(1)], curve[next]);
    if x1 > x0 { y0 + (y1 - y0) * ((x - x0) / (x1 - x0)).min(1.0) } else { y1 }
}
