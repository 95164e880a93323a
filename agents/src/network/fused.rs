//! The whole network as one operation on the CPU: forward and backward over rows that stay in cache.

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};

use super::batch::Batch;
use super::kernel::{Matrix, Then, add_scaled, add_transposed_product, dot, multiply};
use super::model::{Pass, angle_blend};
use super::spec::{NetworkSpec, Role};

/// The matrices of a pass that no layer gives. The outputs of the layers follow them.
const DOGS: usize = 0;
const SLOTS: usize = 1;
const STATES: usize = 2;
const PICKED: usize = 3;
const POOLED: usize = 4;
const LAYERS: usize = 5;
const DISTINCT: &str = "each role has matrices of its own";

#[derive(Debug)]
struct Dense {
    role: Role,
    is_hidden: bool,
    /// The matrices that it reads side by side.
    inputs: Vec<usize>,
    /// A row for each of their columns, and perhaps one of biases.
    weights: Matrix,
    /// The one input that depends on earlier weights, with its rows of these, and their transpose.
    passes: Option<(usize, Range<usize>, OnceLock<Matrix>)>,
    is_learned: bool,
}

/// A network's weights, laid out for the kernels.
#[derive(Debug)]
pub struct Fused {
    layers: Vec<Dense>,
    /// By matrix of a pass.
    columns: Vec<usize>,
}

impl Fused {
    pub fn new(spec: &NetworkSpec, weights: &[f32]) -> Self {
        let (row, sheep) = (spec.row, spec.sizes.sheep.last().copied().unwrap_or(0));
        let mut fused = Self {
            layers: Vec::new(),
            columns: vec![row.dog, row.slot, row.state, row.slot, 2 * sheep],
        };
        for layer in spec.layers() {
            let own = Matrix::of(&weights[layer.weight.start..layer.bias.end], layer.outputs);
            fused.push(layer.role, layer.is_hidden(), own, true);
            if layer.role == Role::Action && spec.action.picks() {
                fused.push(
                    layer.role,
                    false,
                    Matrix::of(angle_blend(spec.requests), layer.outputs),
                    false,
                );
            }
        }
        fused
    }

    fn push(&mut self, role: Role, is_hidden: bool, weights: Matrix, is_learned: bool) {
        let (context, last) = (self.output(Role::Context), self.columns.len() - 1);
        let mut inputs = match role {
            _ if self.layers.last().is_some_and(|it| it.role == role) => vec![last],
            Role::Sheep => vec![SLOTS],
            Role::Context => vec![DOGS, POOLED],
            Role::Query => vec![context],
            Role::Head => vec![PICKED, context],
            Role::Critic => vec![context, STATES],
            Role::Action | Role::Value => vec![last],
        };
        inputs.retain(|&it| self.columns[it] > 0);
        let passes = inputs.iter().position(|&it| it >= POOLED).map(|at| {
            let first = inputs[..at].iter().map(|&it| self.columns[it]).sum();
            (inputs[at], first..first + self.columns[inputs[at]], OnceLock::new())
        });
        self.columns.push(weights.columns);
        self.layers.push(Dense { role, is_hidden, inputs, weights, passes, is_learned });
    }

    /// The matrix that the last layer of a role gives.
    fn output(&self, role: Role) -> usize {
        self.layers.iter().rposition(|it| it.role == role).map_or(0, |at| LAYERS + at)
    }

    pub fn pass(&self) -> FusedPass<'_> {
        let matrix = |(at, &columns): (usize, &usize)| {
            if at <= POOLED { Matrix::tight(columns) } else { Matrix::new(0, columns) }
        };
        let values = self.columns.iter().enumerate().map(matrix).collect();
        FusedPass { fused: self, values, slopes: Vec::new(), sums: Vec::new(), starts: Vec::new() }
    }
}

/// One block of rows after another goes through its matrices.
pub struct FusedPass<'a> {
    fused: &'a Fused,
    values: Vec<Matrix>,
    /// The gradient with respect to each of those.
    slopes: Vec<Matrix>,
    /// The same by layer's weights, summed over the blocks.
    sums: Vec<Matrix>,
    starts: Vec<usize>,
}

impl FusedPass<'_> {
    fn fill<'a>(&mut self, matrix: usize, rows: impl Iterator<Item = &'a [f32]> + Clone) {
        let numbers = &mut self.values[matrix].numbers;
        numbers.clear();
        numbers.reserve(rows.clone().map(<[f32]>::len).sum());
        rows.for_each(|row| numbers.extend_from_slice(row));
    }

    fn run(&mut self, roles: &[Role]) {
        for (at, layer) in
            self.fused.layers.iter().enumerate().filter(|it| roles.contains(&it.1.role))
        {
            let (earlier, own) = self.values.split_at_mut(LAYERS + at);
            let parts = [0, layer.inputs.len() - 1].map(|it| &earlier[layer.inputs[it]]);
            let then = if layer.is_hidden { Then::Relu } else { Then::Keep };
            multiply(&parts[..layer.inputs.len()], &layer.weights, then, &mut own[0]);
        }
    }

    fn result(&self, role: Role) -> Vec<f32> {
        let (matrix, mut numbers) = (&self.values[self.fused.output(role)], Vec::new());
        numbers.reserve(matrix.rows() * matrix.columns);
        matrix.append_to(&mut numbers);
        numbers
    }

    /// For each row, the mean of its candidates and then the first of them.
    fn pool(&mut self) {
        let [pooled, sheep] =
            self.values.get_disjoint_mut([POOLED, self.fused.output(Role::Sheep)]).expect(DISTINCT);
        let mut mean = vec![0.0; sheep.stride];
        pooled.numbers.clear();
        dispatch!(Level::new(), simd => for own in self.starts.windows(2) {
            mean.fill(0.0);
            for candidate in own[0]..own[1] {
                add_scaled(simd, &mut mean, 1.0 / (own[1] - own[0]) as f32, sheep.row(candidate));
            }
            pooled.numbers.extend_from_slice(&mean[..sheep.columns]);
            pooled.numbers.extend_from_slice(&sheep.row(own[0])[..sheep.columns]);
        });
    }

    /// Takes the slopes of the scores back to the queries and the candidates.
    fn point_back(&mut self, of_scores: &[f32]) {
        let (sheep, query) = (self.fused.output(Role::Sheep), self.fused.output(Role::Query));
        let [of_sheep, of_query] = self.slopes.get_disjoint_mut([sheep, query]).expect(DISTINCT);
        dispatch!(Level::new(), simd => for (row, own) in self.starts.windows(2).enumerate() {
            for (candidate, &slope) in (own[0]..own[1]).zip(&of_scores[own[0]..]) {
                add_scaled(simd, of_query.row_mut(row), slope, self.values[sheep].row(candidate));
                add_scaled(simd, of_sheep.row_mut(candidate), slope, self.values[query].row(row));
            }
        });
    }

    fn pool_back(&mut self) {
        let [of_pool, of_sheep] =
            self.slopes.get_disjoint_mut([POOLED, self.fused.output(Role::Sheep)]).expect(DISTINCT);
        let (width, mut halves) = (of_sheep.columns, Matrix::new(2, of_sheep.columns));
        dispatch!(Level::new(), simd => for (row, own) in self.starts.windows(2).enumerate() {
            for (half, slopes) in halves.rows_mut().zip(of_pool.row(row).chunks(width)) {
                half[..width].copy_from_slice(slopes);
            }
            add_scaled(simd, of_sheep.row_mut(own[0]), 1.0, halves.row(1));
            for candidate in own[0]..own[1] {
                add_scaled(simd, of_sheep.row_mut(candidate), 1.0 / (own[1] - own[0]) as f32, halves.row(0));
            }
        });
    }

    fn layer_back(&mut self, at: usize) {
        let (layer, (earlier, own)) =
            (&self.fused.layers[at], self.slopes.split_at_mut(LAYERS + at));
        let (slopes, sum, mut first) = (&mut own[0], &mut self.sums[at], 0);
        let has_bias =
            layer.weights.rows() > layer.inputs.iter().map(|&it| self.fused.columns[it]).sum();
        dispatch!(Level::new(), simd => {
            if layer.is_hidden {
                for (slope, &value) in slopes.numbers.iter_mut().zip(&self.values[LAYERS + at].numbers) {
                    *slope = if value > 0.0 { *slope } else { 0.0 };
                }
            }
            let biases = sum.row_mut(sum.rows() - 1);
            for row in slopes.rows_mut().take_while(|_| has_bias) {
                add_scaled(simd, biases, 1.0, row);
            }
        });
        for &input in layer.inputs.iter().filter(|_| layer.is_learned) {
            add_transposed_product(&self.values[input], slopes, sum, first);
            first += self.fused.columns[input];
        }
        if let Some((input, rows, back)) = &layer.passes {
            multiply(
                &[slopes],
                back.get_or_init(|| layer.weights.transposed(rows.clone())),
                Then::Add,
                &mut earlier[*input],
            );
        }
    }
}

impl Pass for FusedPass<'_> {
    fn encode(&mut self, batch: &Batch<'_>, starts: &[usize]) {
        starts.clone_into(&mut self.starts);
        for part in [DOGS, SLOTS, STATES] {
            self.fill(part, batch.rows.iter().map(|row| row[part]));
        }
        self.run(&[Role::Sheep]);
        self.pool();
        self.run(&[Role::Context]);
    }

    fn scores(&mut self) -> Vec<f32> {
        self.run(&[Role::Query]);
        let [sheep, queries] =
            [Role::Sheep, Role::Query].map(|role| &self.values[self.fused.output(role)]);
        let mut scores = vec![0.0; sheep.rows()];
        dispatch!(Level::new(), simd => for (row, own) in self.starts.windows(2).enumerate() {
            for (candidate, score) in (own[0]..own[1]).zip(&mut scores[own[0]..]) {
                *score = dot(simd, queries.row(row), sheep.row(candidate));
            }
        });
        scores
    }

    fn outputs(&mut self, batch: &Batch<'_>, slots: &[usize]) -> Vec<f32> {
        self.fill(PICKED, batch.picked(slots));
        self.run(&[Role::Head, Role::Action]);
        self.result(Role::Action)
    }

    fn values(&mut self) -> Vec<f32> {
        self.run(&[Role::Critic, Role::Value]);
        self.values[self.fused.output(Role::Value)].rows_mut().map(|row| row[0]).collect()
    }

    fn backward(&mut self, [of_scores, of_outputs, of_values]: [Vec<f32>; 3]) {
        let fused = self.fused;
        if self.sums.is_empty() {
            self.sums = fused
                .layers
                .iter()
                .map(|it| Matrix::new(it.weights.rows(), it.weights.columns))
                .collect();
            self.slopes = fused.columns.iter().map(|&columns| Matrix::new(0, columns)).collect();
        }
        self.slopes
            .iter_mut()
            .zip(&self.values)
            .skip(POOLED)
            .for_each(|(slopes, values)| slopes.clear(values.rows()));
        for (role, given) in [(Role::Action, of_outputs), (Role::Value, of_values)] {
            self.slopes[fused.output(role)] = Matrix::of(&given, fused.columns[fused.output(role)]);
        }
        if !of_scores.is_empty() {
            self.point_back(&of_scores);
        }
        for at in (0..fused.layers.len()).rev() {
            if LAYERS + at == fused.output(Role::Sheep) {
                self.pool_back();
            }
            self.layer_back(at);
        }
    }

    fn gradient(&mut self) -> Vec<f32> {
        let mut gradient = Vec::with_capacity(self.sums.iter().map(|it| it.numbers.len()).sum());
        self.sums
            .iter()
            .zip(&self.fused.layers)
            .filter(|it| it.1.is_learned)
            .for_each(|it| it.0.append_to(&mut gradient));
        gradient
    }
}
