//! Observations without their empty slots, wherever they are in memory.

use sheepdog_env::RowShape;

/// At least one row of observations.
pub struct Batch<'a> {
    pub(super) shape: RowShape,
    /// Each row's dog features, filled slots and global state.
    pub rows: Vec<[&'a [f32]; 3]>,
}

impl<'a> Batch<'a> {
    /// Of rows as the environment writes them.
    pub fn of_rows(shape: RowShape, rows: impl Iterator<Item = &'a [f32]>) -> Self {
        Self::of_parts(shape, rows.map(|row| shape.split(row)))
    }

    /// Of rows that are split already.
    pub fn of_parts(shape: RowShape, rows: impl Iterator<Item = [&'a [f32]; 3]>) -> Self {
        Self { shape, rows: rows.collect() }
    }

    /// Where each row's candidates start among those of all rows, and where the last row's end.
    pub(super) fn starts(&self) -> Vec<usize> {
        let ends = self.rows.iter().scan(0, |end, [_, slots, _]| {
            *end += slots.len() / self.shape.slot;
            Some(*end)
        });
        std::iter::once(0).chain(ends).collect()
    }

    /// For each row, the slot of that number.
    pub(super) fn picked(&self, slots: &[usize]) -> impl Iterator<Item = &'a [f32]> + Clone {
        let width = self.shape.slot;
        self.rows.iter().zip(slots).map(move |([_, all, _], slot)| &all[slot * width..][..width])
    }
}
