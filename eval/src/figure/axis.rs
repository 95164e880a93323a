//! Placing values along one side of a chart, and choosing round ones to mark.

use crate::columns::Names;

/// Values that span this many times their least are placed by their ratios, if the axis allows it.
const WIDE: f64 = 6.0;

#[derive(Clone, Debug, Default)]
pub struct Axis {
    pub label: String,
    pub may_be_logarithmic: bool,
    /// Whether the values themselves are marked, as counts of dogs are.
    pub is_counted: bool,
    /// If there are any, each value is an index into these.
    pub names: Vec<String>,
    /// Whether lines may join those.
    pub is_ordered: bool,
    /// The most that a value can be.
    pub most: Option<f64>,
}

/// An axis that has been fitted to its values.
pub struct Scale<'a> {
    axis: &'a Axis,
    is_logarithmic: bool,
    values: Vec<f64>,
    /// As they are placed.
    span: [f64; 2],
    ends: [f64; 2],
}

impl Axis {
    pub fn of(label: impl Into<String>) -> Self {
        Self { label: label.into(), may_be_logarithmic: true, ..Self::default() }
    }

    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// With `values` between the picture's `ends`.
    pub fn over(&self, values: impl Iterator<Item = f64>, ends: [f64; 2]) -> Scale<'_> {
        let mut values = Vec::from_iter(values.filter(|it| it.is_finite()));
        values.sort_by(f64::total_cmp);
        values.dedup();
        let [least, most] = [values.first(), values.last()].map(|it| it.copied().unwrap_or(1.0));
        let is_logarithmic = self.may_be_logarithmic && least > 0.0 && most > WIDE * least;
        let [least, most] = [least, most].map(|it| if is_logarithmic { it.log10() } else { it });
        let margin = match most - least {
            _ if !self.names.is_empty() => 0.5,
            0.0 if least == 0.0 => 1.0,
            0.0 => least.abs() / 10.0,
            span => span * 0.08,
        };
        // Amounts are never below 0, nor shares above all.
        let floor =
            if least >= 0.0 && !is_logarithmic && self.names.is_empty() { 0.0 } else { f64::MIN };
        let span =
            [(least - margin).max(floor), (most + margin).min(self.most.unwrap_or(f64::MAX))];
        Scale { axis: self, is_logarithmic, values, span, ends }
    }
}

impl Scale<'_> {
    /// That of its axis, which says so if it is logarithmic.
    pub fn label(&self, room: usize) -> String {
        let suffix = if self.is_logarithmic { " (log scale)" } else { "" };
        crate::columns::name(&self.axis.label, room.saturating_sub(suffix.len())) + suffix
    }

    fn part(&self, value: f64) -> f64 {
        ((if self.is_logarithmic { value.log10() } else { value }) - self.span[0])
            / (self.span[1] - self.span[0])
    }

    pub fn place(&self, value: f64) -> f64 {
        self.ends[0] + self.part(value) * (self.ends[1] - self.ends[0])
    }

    /// Values with their labels.
    pub fn marks(&self) -> Vec<(f64, String)> {
        if !self.axis.names.is_empty() {
            let names = Names::new(self.axis.names.iter().map(String::as_str), 20);
            return (0..)
                .map(f64::from)
                .zip(self.axis.names.iter().map(|it| names.of(it)))
                .collect();
        }
        let ([low, high], digits) = (self.span, [1.0, 2.0, 5.0, 10.0]);
        let power = 10_f64.powf(((high - low) / 7.0).log10().floor());
        let step = digits
            .into_iter()
            .map(|it| it * power)
            .find(|step| (high - low) / step < 7.0)
            .unwrap_or(power * 10.0);
        let mut marks: Vec<f64> = match self.is_logarithmic {
            _ if self.axis.is_counted => self.values.clone(),
            true => (-9..12)
                .flat_map(|it| {
                    digits[..if high - low > 2.5 { 1 } else { 3 }]
                        .iter()
                        .map(move |digit| digit * 10_f64.powi(it))
                })
                .collect(),
            false => (0..8).map(|it| ((low / step).ceil() + f64::from(it)) * step + 0.0).collect(),
        };
        marks.retain(|&it| (0.0..=1.0).contains(&self.part(it)));
        marks.dedup_by(|next, last| self.part(*next) - self.part(*last) < 0.07);
        marks.into_iter().map(|it| (it, compact(it))).collect()
    }
}

/// With at most four digits, like 0.25, 1500 or 2.5M.
pub fn compact(number: f64) -> String {
    let (number, unit) = [(1e9, "G"), (1e6, "M"), (1e4, "k")]
        .into_iter()
        .find(|it| number.abs() >= it.0)
        .map_or((number, ""), |(size, unit)| (number / if unit == "k" { 1e3 } else { size }, unit));
    format!("{}{unit}", format!("{number:.3e}").parse().unwrap_or(number))
}
