//! A part of the training that owns its fields, its samples and its random generator.

use std::time::{Duration, Instant};

use anyhow::Result;
use ndarray::{ArrayView2, Axis};
use rand::RngExt;
use rand::seq::SliceRandom;
use sheepdog_agents::network::Batch;
use sheepdog_env::{Generator, VecEnv};

use super::advantage::{self, Ending, Moments, Sample};
use super::loss::{Loss, Totals};
use super::policy::ActorCritic;
use super::store::Store;
use crate::config::Ppo;
use crate::tour::Tour;

/// A sample with no advantage is kept as if it had this part of the mean one, since the critic and the entropy learn from it.
const FLOOR: f32 = 0.3;

pub struct Shard {
    pub env: VecEnv,
    pub random: Generator,
    /// If it trains on a family.
    pub tour: Option<Tour>,
    /// `[ticks, rows]`
    pub samples: Vec<Sample>,
    /// `[ticks, rows]`
    pub observations: Store,
    /// How long the last rollout spent stepping the environment, and how long in all.
    pub env_time: Duration,
    pub rollout_time: Duration,
    /// The most rows that go through the network at once.
    pass_rows: usize,
    /// The samples of this epoch, each with its weight.
    order: Vec<(usize, f32)>,
}

impl Shard {
    pub fn new(env: VecEnv, random: Generator, pass_rows: usize) -> Self {
        let ((samples, order), observations) = (Default::default(), Store::new(env.shape()));
        let (env_time, rollout_time) = Default::default();
        Self {
            env,
            random,
            tour: None,
            samples,
            observations,
            env_time,
            rollout_time,
            pass_rows,
            order,
        }
    }

    /// Plays a rollout: act, step, and at the end estimate advantages.
    pub fn collect(&mut self, policy: &impl ActorCritic, ppo: &Ppo) -> Result<()> {
        let started = Instant::now();
        let rows = Vec::from_iter(0..self.env.rows());
        self.samples.clear();
        self.observations.clear(rows.len() * ppo.rollout_ticks);
        self.env_time = Duration::ZERO;
        for _ in 0..ppo.rollout_ticks {
            let mut decisions = Vec::with_capacity(rows.len());
            for pass in rows.chunks(self.pass_rows) {
                let batch = self.batch(self.env.observations(), pass);
                decisions.extend(policy.act(&batch, &mut self.random));
                self.observations.push(&batch);
            }
            let actions: Vec<_> = decisions.iter().map(|decision| decision.action).collect();
            let (stopped, stepping) = (Vec::from_iter(self.env.stopped()), Instant::now());
            self.env.step(&actions)?;
            self.env_time += stepping.elapsed();

            let outcomes = self.endings(policy).into_iter().zip(self.env.rewards());
            let sample = |((decision, is_stopped), (ending, &reward))| Sample {
                decision,
                reward,
                ending,
                advantage: 0.0,
                is_stopped,
            };
            self.samples.extend(decisions.into_iter().zip(stopped).zip(outcomes).map(sample));
            self.tour.iter_mut().try_for_each(|tour| tour.step(&mut self.env, &mut self.random))?;
        }
        let last = self.values(policy, self.env.observations(), &rows);
        advantage::estimate(&mut self.samples, &last, ppo.gamma as f32, ppo.lambda as f32);
        self.rollout_time = started.elapsed();
        Ok(())
    }

    /// How the last step left each row's game.
    fn endings(&self, policy: &impl ActorCritic) -> Vec<Ending> {
        let ending = |&is_over: &bool| if is_over { Ending::Terminated } else { Ending::Continues };
        let mut endings: Vec<_> = self.env.terminated().iter().map(ending).collect();
        let cut_off: Vec<_> = (0..endings.len()).filter(|&row| self.env.truncated()[row]).collect();
        let values = self.values(policy, self.env.final_observations(), &cut_off);
        for (row, final_value) in cut_off.into_iter().zip(values) {
            endings[row] = Ending::Truncated { final_value };
        }
        endings
    }

    fn values(
        &self,
        policy: &impl ActorCritic,
        all: ArrayView2<'_, f32>,
        rows: &[usize],
    ) -> Vec<f32> {
        rows.chunks(self.pass_rows).flat_map(|pass| policy.values(&self.batch(all, pass))).collect()
    }

    fn batch<'a>(&self, all: ArrayView2<'a, f32>, rows: &[usize]) -> Batch<'a> {
        let row = |&row: &usize| {
            all.index_axis_move(Axis(0), row).to_slice().expect("rows are contiguous")
        };
        Batch::of_rows(self.env.shape(), rows.iter().map(row))
    }

    /// Deals the samples anew for one epoch. About a part `keep` of them stays, with weights that leave the gradient unbiased.
    pub fn shuffle(&mut self, keep: f32, advantages: Moments) {
        let size = |sample: &Sample| advantages.standardise(sample.advantage).abs();
        let mean = self.samples.iter().map(size).sum::<f32>() / self.samples.len() as f32;
        self.order.clear();
        for (at, sample) in self.samples.iter().enumerate() {
            let chance =
                if keep < 1.0 { keep * (size(sample) / mean + FLOOR) / (1.0 + FLOOR) } else { 1.0 };
            // Where all advantages are equal it is NaN, and every sample stays.
            let chance = chance.min(1.0);
            if chance == 1.0 || self.random.random::<f32>() < chance {
                self.order.push((at, chance.recip()));
            }
        }
        self.order.shuffle(&mut self.random);
    }

    /// The summed gradient and loss of this shard's slice of minibatch `index` out of `count`. An empty
    /// slice has an empty gradient.
    pub fn gradient(
        &self,
        policy: &impl ActorCritic,
        loss: &Loss,
        (index, count): (usize, usize),
    ) -> (Vec<f32>, Totals) {
        let samples = self.order.len();
        let slice = &self.order[index * samples / count..(index + 1) * samples / count];
        let mut totals = Totals::default();
        let passes = slice.len().div_ceil(self.pass_rows).max(1);
        let gradients = slice.chunks(slice.len().div_ceil(passes).max(1)).map(|pass| {
            let batch = Batch::of_parts(
                self.env.shape(),
                pass.iter().map(|&(at, _)| self.observations.parts(at)),
            );
            let actions: Vec<_> =
                pass.iter().map(|&(at, _)| self.samples[at].decision.action).collect();
            policy.gradient(&batch, &actions, |row, now| {
                loss.gradient(&self.samples[pass[row].0], pass[row].1, now, &mut totals)
            })
        });
        (gradients.fold(Vec::new(), sum), totals)
    }
}

/// The sum of two gradients, either of which may be empty.
pub fn sum(mut sum: Vec<f32>, more: Vec<f32>) -> Vec<f32> {
    sum.iter_mut().zip(&more).for_each(|(sum, more)| *sum += more);
    if sum.is_empty() { more } else { sum }
}
