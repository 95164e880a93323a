//! Observations without their empty slots, in the memory that the network reads.

use burn::backend::flex::FlexTensor;
use sheepdog_env::RowShape;

use super::fused::{matrix, tensor};
use super::operations::Starts;

/// At least one row of observations. The candidates of all rows are stacked in one matrix.
pub struct Batch {
    /// `[rows, dog features]`
    pub(super) dogs: FlexTensor,
    /// `[candidates, slot]`
    pub(super) sheep: FlexTensor,
    /// `[rows, state]`
    pub(super) states: Option<FlexTensor>,
    pub(super) starts: Starts,
}

impl Batch {
    /// Of rows as the environment writes them.
    pub fn of_rows<'a>(shape: RowShape, rows: impl Iterator<Item = &'a [f32]>) -> Self {
        Self::of_parts(shape, rows.map(|row| shape.split(row)))
    }

    /// Of each row's dog features, filled slots and global state.
    pub fn of_parts<'a>(shape: RowShape, rows: impl Iterator<Item = [&'a [f32]; 3]>) -> Self {
        let rows: Vec<_> = rows.collect();
        let joined = |part: usize, columns| {
            tensor(rows.iter().map(|row| row[part]).collect::<Vec<_>>().concat(), columns)
        };
        let ends = rows.iter().scan(0, |end, [_, slots, _]| {
            *end += slots.len() / shape.slot;
            Some(*end)
        });
        Self {
            dogs: joined(0, shape.dog),
            sheep: joined(1, shape.slot),
            states: (shape.state > 0).then(|| joined(2, shape.state)),
            starts: Starts(std::iter::once(0).chain(ends).collect()),
        }
    }

    /// How many dogs it holds.
    pub fn rows(&self) -> usize {
        self.starts.rows()
    }

    /// A row's dog features, filled slots and global state.
    pub fn parts(&self, row: usize) -> [&[f32]; 3] {
        let state = self.states.as_ref().map_or(&[][..], |states| matrix(states).row(row));
        [matrix(&self.dogs).row(row), matrix(&self.sheep).slice(self.starts.of(row)).numbers, state]
    }

    /// `[rows, slot]`: the slot that `slot_of` names in each row.
    pub(super) fn picked(&self, slot_of: impl Fn(usize) -> usize) -> FlexTensor {
        let sheep = matrix(&self.sheep);
        let picked = (0..self.rows()).map(|row| sheep.row(self.starts.0[row] + slot_of(row)));
        tensor(picked.collect::<Vec<_>>().concat(), sheep.columns)
    }
}
