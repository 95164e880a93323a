//! What fitting a world's sheep to tracks needs: its unknown numbers, and its sheep's steps among dogs that are replayed.

use anyhow::{Result, anyhow};
use toml::Value;

use super::draft::range;
use super::instance::Instance;
use super::{World, draw};
use crate::geometry::point::Point;
use crate::io::joined;
use crate::seed::{Generator, Purpose, generator};
use crate::sheep::Herd;

impl World {
    /// The keys of its sheep that are ranges, like `sheep.forces.0.strength`, with their ends. Starts, bodies and nerves are left out.
    pub fn sheep_ranges(&self) -> Vec<(String, [f64; 2])> {
        fn below(key: &str, value: &Value) -> Vec<(String, [f64; 2])> {
            match (range(value), value) {
                _ if [
                    "sheep.start",
                    "sheep.radius",
                    "sheep.clearance",
                    "sheep.boldness",
                    "sheep.habituation",
                ]
                .contains(&key) =>
                {
                    Vec::new()
                }
                (Some(ends), _) => vec![(key.to_owned(), ends)],
                (_, Value::Table(table)) => {
                    table.iter().flat_map(|(name, it)| below(&joined(key, name), it)).collect()
                }
                (_, Value::Array(items)) => items
                    .iter()
                    .enumerate()
                    .flat_map(|(at, it)| below(&format!("{key}.{at}"), it))
                    .collect(),
                _ => Vec::new(),
            }
        }
        below("sheep", &self.0.table["sheep"])
    }

    /// Itself with `values` for its [`sheep_ranges`](Self::sheep_ranges), and every other range at its middle.
    pub fn with_sheep_values(&self, values: &[f64]) -> Result<Instance> {
        let mut table = self.0.table.clone();
        for ((key, _), &value) in self.sheep_ranges().iter().zip(values) {
            let parts = key.split('.').skip(1);
            *parts.fold(&mut table["sheep"], |outer, part| match part.parse::<usize>() {
                Ok(index) => &mut outer[index],
                Err(_) => &mut outer[part],
            }) = value.into();
        }
        draw(&table, &mut |_| 0.5, Some(&self.0.typical), &mut generator(0, Purpose::World, &[]))
            .map_err(|it| anyhow!("`{}` {}", it.key, it.reason))
    }
}

impl Instance {
    /// Where `sheep`, which were at `earlier` a tick ago, are after a tick among standard `dogs`. Bodies and minds are left out.
    ///
    /// There is noise only with `random`. Empty `states` start as the model's first.
    pub fn next_sheep(
        &self,
        dogs: &[Point],
        [earlier, sheep]: [&[Point]; 2],
        states: &mut Vec<f64>,
        random: Option<&mut Generator>,
    ) -> Vec<Point> {
        let herd = Herd {
            sheep,
            earlier,
            states: &[],
            dogs,
            inverse_fear: &[],
            barriers: Some(&self.barriers),
            level: self.level,
        };
        match states.is_empty() {
            true => *states = self.model.first_state().repeat(sheep.len()),
            false => self.model.update(herd, states),
        }
        let mut steps = vec![Point::ZERO; sheep.len()];
        self.model.drifts(Herd { states, ..herd }, &mut steps);
        match random.filter(|_| self.model.is_noisy()) {
            Some(random) => self.model.step(&mut steps, random),
            None => self.model.forecast(&mut steps),
        }
        steps.iter().zip(sheep).map(|(&step, &at)| self.sheep_move(at, step)).collect()
    }
}
