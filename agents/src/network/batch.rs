//! Observations without their empty slots, and their form as tensors.

use burn::tensor::{Device, Int, Tensor, TensorData};
use sheepdog_env::{MAX_CANDIDATES, RowShape};

/// Rows of observations, packed end to end.
pub struct Batch {
    shape: RowShape,
    numbers: Vec<f32>,
    /// Where each row starts, and where the last one ends.
    starts: Vec<usize>,
}

impl Batch {
    pub fn with_capacity(shape: RowShape, rows: usize) -> Self {
        let mut starts = Vec::with_capacity(rows + 1);
        starts.push(0);
        Self { shape, numbers: Vec::with_capacity(rows * shape.width()), starts }
    }

    pub fn clear(&mut self) {
        self.numbers.clear();
        self.starts.truncate(1);
    }

    pub fn push(&mut self, row: &[f32]) {
        for part in self.shape.split(row) {
            self.numbers.extend_from_slice(part);
        }
        self.starts.push(self.numbers.len());
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The filled slots in all rows.
    pub fn candidates(&self) -> usize {
        (self.numbers.len() - self.rows() * (self.shape.dog + self.shape.state)) / self.shape.slot
    }

    /// The given rows, ready for the network.
    pub fn input(&self, rows: impl ExactSizeIterator<Item = usize>, device: &Device) -> Input {
        self.gather(rows.len(), rows, false, device)
    }

    /// All rows, padded so that the tensors' shapes depend on `tile` alone.
    ///
    /// Matrix kernels change with the shape, and a last bit can flip a choice.
    pub fn tile(&self, tile: usize, device: &Device) -> Input {
        self.gather(tile, 0..self.rows(), true, device)
    }

    fn gather(
        &self,
        count: usize,
        rows: impl Iterator<Item = usize>,
        padded: bool,
        device: &Device,
    ) -> Input {
        let RowShape { dog, slot, state, .. } = self.shape;
        let mut dogs = Vec::with_capacity(count * dog);
        let mut sheep = Vec::with_capacity(count * MAX_CANDIDATES * slot);
        let mut states = Vec::with_capacity(count * state);
        let mut owners = Vec::with_capacity(count * MAX_CANDIDATES);
        let mut shares = Vec::with_capacity(count);
        let mut starts = Vec::with_capacity(count + 1);
        starts.push(0);
        for (owner, row) in (0..).zip(rows) {
            let row = &self.numbers[self.starts[row]..self.starts[row + 1]];
            let slots = &row[dog..row.len() - state];
            dogs.extend_from_slice(&row[..dog]);
            sheep.extend_from_slice(slots);
            states.extend_from_slice(&row[row.len() - state..]);
            owners.resize(owners.len() + slots.len() / slot, owner);
            shares.push(slot as f32 / slots.len() as f32);
            starts.push(owners.len());
        }
        // Padding slots belong to one more row, whose results nobody reads.
        let count = count + usize::from(padded);
        if padded {
            owners.resize(count * MAX_CANDIDATES, count as i32 - 1);
        }
        let matrix = |mut numbers: Vec<f32>, rows: usize, columns: usize| {
            numbers.resize(rows * columns, 0.0);
            Tensor::from_data(TensorData::new(numbers, [rows, columns]), device)
        };
        Input {
            dogs: matrix(dogs, count, dog),
            sheep: matrix(sheep, owners.len(), slot),
            states: (state > 0).then(|| matrix(states, count, state)),
            shares: matrix(shares, count, 1),
            owners: indices(owners, device),
            starts,
        }
    }
}

/// Rows as tensors. The candidates of all rows are stacked in one matrix.
pub struct Input {
    /// `[rows, dog features]`
    pub(super) dogs: Tensor<2>,
    /// `[candidates, slot]`
    pub(super) sheep: Tensor<2>,
    /// `[rows, state]`
    pub(super) states: Option<Tensor<2>>,
    /// `[rows, 1]`: one over the row's number of candidates.
    pub(super) shares: Tensor<2>,
    /// `[candidates]`: the row of each.
    pub(super) owners: Tensor<1, Int>,
    starts: Vec<usize>,
}

impl Input {
    /// The rows, padding aside.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// Where a row's candidates are among all candidates.
    pub fn candidates_of(&self, row: usize) -> std::ops::Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    /// `[rows]`: the place among all candidates of the slot that `slot_of` names in each row.
    pub(super) fn pick(&self, slot_of: impl Fn(usize) -> usize) -> Tensor<1, Int> {
        let mut places: Vec<_> =
            (0..self.rows()).map(|row| (self.starts[row] + slot_of(row)) as i32).collect();
        places.resize(self.dogs.dims()[0], 0);
        indices(places, &self.dogs.device())
    }
}

fn indices(places: Vec<i32>, device: &Device) -> Tensor<1, Int> {
    let count = places.len();
    Tensor::from_data(TensorData::new(places, [count]), device)
}
