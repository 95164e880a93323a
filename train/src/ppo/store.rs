//! A rollout's observations without their empty slots. One buffer serves every rollout, so memory is neither scattered nor asked for again.

use sheepdog_agents::network::Batch;
use sheepdog_env::RowShape;

pub struct Store {
    shape: RowShape,
    numbers: Vec<f32>,
    /// Where each row starts, and where the last ends.
    starts: Vec<usize>,
}

impl Store {
    pub fn new(shape: RowShape) -> Self {
        Self { shape, numbers: Vec::new(), starts: vec![0] }
    }

    /// Makes room for this many `rows`. What stays unused takes no real memory.
    pub fn clear(&mut self, rows: usize) {
        self.numbers.clear();
        self.numbers.reserve_exact(rows * self.shape.width());
        self.starts.truncate(1);
    }

    pub fn push(&mut self, batch: &Batch) {
        for row in &batch.rows {
            row.iter().for_each(|part| self.numbers.extend_from_slice(part));
            self.starts.push(self.numbers.len());
        }
    }

    /// A row's dog features, filled slots and global state.
    pub fn parts(&self, row: usize) -> [&[f32]; 3] {
        let (dog, rest) =
            self.numbers[self.starts[row]..self.starts[row + 1]].split_at(self.shape.dog);
        let (slots, state) = rest.split_at(rest.len() - self.shape.state);
        [dog, slots, state]
    }

    /// The filled slots in all rows.
    pub fn candidates(&self) -> usize {
        (self.numbers.len() - (self.starts.len() - 1) * (self.shape.dog + self.shape.state))
            / self.shape.slot
    }
}
