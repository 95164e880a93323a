//! A part of the training that owns its fields, its samples and its random generator.

use std::time::{Duration, Instant};

use anyhow::Result;
use ndarray::ArrayView2;
use rand::seq::SliceRandom;
use sheepdog_agents::internal::{Batch, Choice, Network, NetworkSpec};
use sheepdog_env::{Generator, VecEnv};

use super::advantage::{self, Ending, Sample};
use super::loss::{Loss, Totals};
use crate::config::Ppo;
use crate::device::Engine;

pub struct Shard {
    pub env: VecEnv,
    pub random: Generator,
    /// `[ticks, rows]`, as are the observations.
    pub samples: Vec<Sample>,
    pub observations: Batch,
    /// How long the last rollout spent stepping the environment, and how long in all.
    pub env_time: Duration,
    pub rollout_time: Duration,
    pub engine: Engine,
    order: Vec<usize>,
    spare: Batch,
}

impl Shard {
    pub fn new(env: VecEnv, random: Generator, ticks: usize, engine: Engine) -> Self {
        Self {
            random,
            samples: Vec::with_capacity(env.rows() * ticks),
            observations: Batch::with_capacity(env.shape(), env.rows() * ticks),
            env_time: Duration::ZERO,
            rollout_time: Duration::ZERO,
            order: Vec::new(),
            spare: Batch::with_capacity(env.shape(), env.rows().min(engine.pass_rows)),
            engine,
            env,
        }
    }

    /// Plays a rollout: act, step, and at the end estimate advantages.
    pub fn collect(&mut self, network: &Network, ppo: &Ppo) -> Result<()> {
        let started = Instant::now();
        self.samples.clear();
        self.observations.clear();
        self.env_time = Duration::ZERO;
        for _ in 0..ppo.rollout_ticks {
            let first = self.samples.len();
            self.act(network);
            let actions: Vec<_> = self.samples[first..].iter().map(|s| s.decision.action).collect();
            let stepping = Instant::now();
            self.env.step(&actions)?;
            self.env_time += stepping.elapsed();
            self.record_results(network, first);
        }
        let last = values(
            network,
            &self.engine,
            &mut self.spare,
            self.env.observations(),
            0..self.env.rows(),
        );
        advantage::estimate(&mut self.samples, &last, ppo.gamma as f32, ppo.lambda as f32);
        self.rollout_time = started.elapsed();
        Ok(())
    }

    fn act(&mut self, network: &Network) {
        let Engine { device, pass_rows } = &self.engine;
        for start in (0..self.env.rows()).step_by(*pass_rows) {
            let first = self.observations.rows();
            for row in start..self.env.rows().min(start + pass_rows) {
                self.observations.push(row_of(self.env.observations(), row));
            }
            let input = self.observations.input(first..self.observations.rows(), device);
            let decisions = network.decide(&input, &mut Choice::Sampled(&mut self.random), true);
            let unplayed = |decision| Sample {
                decision,
                reward: 0.0,
                ending: Ending::Continues,
                advantage: 0.0,
            };
            self.samples.extend(decisions.into_iter().map(unplayed));
        }
    }

    fn record_results(&mut self, network: &Network, first: usize) {
        let (env, samples) = (&self.env, &mut self.samples[first..]);
        for (row, sample) in samples.iter_mut().enumerate() {
            sample.reward = env.rewards()[row];
            if env.terminated()[row] {
                sample.ending = Ending::Terminated;
            }
        }
        let cut_off = (0..env.rows()).filter(|&row| env.truncated()[row]);
        let final_values = values(
            network,
            &self.engine,
            &mut self.spare,
            env.final_observations(),
            cut_off.clone(),
        );
        for (row, final_value) in cut_off.zip(final_values) {
            samples[row].ending = Ending::Truncated { final_value };
        }
    }

    /// Deals the samples anew, for one epoch.
    pub fn shuffle(&mut self) {
        self.order.clear();
        self.order.extend(0..self.samples.len());
        self.order.shuffle(&mut self.random);
    }

    /// The summed gradient and loss of this shard's slice of minibatch `index` out of `count`.
    pub fn gradient(
        &self,
        spec: &NetworkSpec,
        weights: &[f32],
        loss: &Loss,
        (index, count): (usize, usize),
    ) -> (Vec<f32>, Totals) {
        let samples = self.order.len();
        let slice = &self.order[index * samples / count..(index + 1) * samples / count];
        let mut totals = Totals::default();
        if slice.is_empty() {
            return (vec![0.0; weights.len()], totals);
        }
        // Shards that shared parameters would share one autodiff graph, and block each other.
        let device = self.engine.device.clone().autodiff();
        let network = Network::new(spec, weights, &device);
        let input = self.observations.input(slice.iter().copied(), &device);
        let sample_of = |row: usize| &self.samples[slice[row]];
        let gradient = network.gradient(
            &input,
            |row| sample_of(row).decision.action,
            |outputs| loss.slopes(&input, &outputs, sample_of, &mut totals),
        );
        (gradient, totals)
    }
}

fn row_of(rows: ArrayView2<'_, f32>, row: usize) -> &[f32] {
    rows.index_axis_move(ndarray::Axis(0), row).to_slice().expect("rows are contiguous")
}

/// The critic's values of some rows of `observations`.
fn values(
    network: &Network,
    engine: &Engine,
    spare: &mut Batch,
    observations: ArrayView2<'_, f32>,
    rows: impl Iterator<Item = usize>,
) -> Vec<f32> {
    let mut values = Vec::new();
    for rows in rows.collect::<Vec<_>>().chunks(engine.pass_rows) {
        spare.clear();
        rows.iter().for_each(|&row| spare.push(row_of(observations, row)));
        values.extend(network.values(&spare.input(0..rows.len(), &engine.device)));
    }
    values
}
