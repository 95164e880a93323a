//! The speed of the vector environment, the network and training, with the default config.

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use burn::tensor::{Device, Tensor};
use rayon::ThreadPool;
use serde::Serialize;
use sheepdog_agents::network::{Batch, Choice, Network, NetworkSpec, Role};
use sheepdog_env::{Action, VecEnv, World};

use super::rates;
use crate::Ranks;
use crate::config::Config;
use crate::device::Engine;
use crate::ppo::{Learner, Optimizer};
use crate::training::{env_config, network_spec};
use crate::{Settings, mix};

const FIELDS: usize = 4_096;
/// Enough ticks for the dogs to reach the sheep.
const WARM_UP_TICKS: usize = 48;

#[derive(Serialize)]
pub struct Stepping {
    pub observations: f64,
    pub observations_on_all_threads: f64,
    pub cost_of_ten_times_the_fields: f64,
}

#[derive(Serialize)]
pub struct Speed {
    pub decisions: f64,
    pub steps: f64,
    pub steps_on_all_threads: f64,
    pub speedup_with_4096_fields: f64,
    pub environment_share: f64,
    pub inference_share: f64,
    pub update_share: f64,
    pub multiply_adds: f64,
    pub matrix_multiply_gflops: f64,
    pub matrix_multiply_limit: f64,
    rows: usize,
    rollout_ticks: usize,
    minibatch: usize,
}

/// The default config, with as many rows as give about `fields` fields.
fn with_fields(world: &World, fields: usize) -> Result<Config> {
    let mut config = Settings::new().world(world).config()?;
    config.env.rows =
        config.env.rows * fields / mix::fields(&config.world, &config.mix, config.env.rows)?.len();
    Ok(config)
}

/// An environment whose dogs each drive their nearest sheep.
struct Herding(VecEnv, Vec<Action>);

impl Herding {
    fn new(config: &Config) -> Result<Self> {
        let env = VecEnv::new(
            env_config(config, config.observation()?, None),
            mix::fields(&config.world, &config.mix, config.env.rows)?,
            0,
        )?;
        let actions = vec![Action::spot([0, 0, 0]); env.rows()];
        let mut herding = Self(env, actions);
        (0..WARM_UP_TICKS).try_for_each(|_| herding.step().map(drop))?;
        Ok(herding)
    }

    fn step(&mut self) -> Result<usize> {
        self.0.step(&self.1).map(|()| self.1.len())
    }
}

pub fn stepping([one, all]: &[ThreadPool; 2], world: &World, time: Duration) -> Result<Stepping> {
    let (large, small) = (with_fields(world, FIELDS)?, with_fields(world, FIELDS / 10)?);
    let (mut alone, mut together, mut tenth) =
        (Herding::new(&large)?, Herding::new(&large)?, Herding::new(&small)?);
    let [observations, observations_on_all_threads, of_a_tenth] = rates(
        time,
        [
            &mut || one.install(|| alone.step()),
            &mut || all.install(|| together.step()),
            &mut || one.install(|| tenth.step()),
        ],
    )?;
    let cost_of_ten_times_the_fields = 10.0 * of_a_tenth / observations;
    Ok(Stepping { observations, observations_on_all_threads, cost_of_ten_times_the_fields })
}

/// A training run without its folder, which adds up where its time goes.
struct Learning {
    learner: Learner,
    optimizer: Optimizer,
    times: [f64; 3],
    candidates: f64,
}

impl Learning {
    fn new(config: &Config, spec: &NetworkSpec) -> Result<Self> {
        let learner = Learner::new(
            config,
            0,
            &env_config(config, config.observation()?, None),
            spec.clone(),
            Ranks::ALONE,
            Engine::cpu(),
        )?;
        let mut learning = Self {
            learner,
            optimizer: Optimizer::new(spec.random_weights(0)),
            times: [0.0; 3],
            candidates: 0.0,
        };
        (0..WARM_UP_TICKS.div_ceil(config.ppo.rollout_ticks))
            .try_for_each(|_| learning.iterate().map(drop))?;
        Ok(Self { times: [0.0; 3], ..learning })
    }

    fn iterate(&mut self) -> Result<usize> {
        let done = self.learner.iterate(&mut self.optimizer, 1.0)?;
        for (sum, time) in
            self.times.iter_mut().zip([done.env_time, done.inference_time, done.update_time])
        {
            *sum += time.as_secs_f64();
        }
        self.candidates = done.candidates;
        Ok(done.steps as usize)
    }
}

pub fn speed([one, all]: &[ThreadPool; 2], world: &World, time: Duration) -> Result<Speed> {
    let config = Settings::new().world(world).config()?;
    let spec = network_spec(&config, &*config.observation()?);
    let on_both = |config: &Config| {
        let (mut alone, mut together) =
            (Learning::new(config, &spec)?, Learning::new(config, &spec)?);
        let rates = rates(
            time,
            [&mut || one.install(|| alone.iterate()), &mut || all.install(|| together.iterate())],
        )?;
        anyhow::Ok((rates, alone.times, alone.candidates))
    };
    let ([steps, steps_on_all_threads], times, candidates) = on_both(&config)?;
    let ([large, large_on_all_threads], ..) = on_both(&with_fields(world, FIELDS)?)?;

    let rows = config.ppo.minibatch / config.ppo.shards;
    let (products, multiply_adds) = products(&spec, rows, candidates);
    let mut multiply = || {
        products
            .iter()
            .for_each(|(left, right)| drop(black_box(left.clone().matmul(right.clone()))));
        Ok(rows)
    };
    let [decisions, matrix_multiply_limit] =
        rates(time, [&mut decider(&config, &spec, rows)?, &mut multiply])?;
    let [environment_share, inference_share, update_share] =
        times.map(|time| time / times.iter().sum::<f64>());
    Ok(Speed {
        decisions,
        steps,
        steps_on_all_threads,
        speedup_with_4096_fields: large_on_all_threads / large,
        environment_share,
        inference_share,
        update_share,
        multiply_adds: spec.multiply_adds(candidates),
        matrix_multiply_gflops: 2e-9 * multiply_adds as f64 / rows as f64 * matrix_multiply_limit,
        matrix_multiply_limit,
        rows: config.env.rows,
        rollout_ticks: config.ppo.rollout_ticks,
        minibatch: config.ppo.minibatch,
    })
}

/// A job that takes greedy actions for `rows` real observations.
fn decider(
    config: &Config,
    spec: &NetworkSpec,
    rows: usize,
) -> Result<impl FnMut() -> Result<usize>> {
    let Herding(env, _) = Herding::new(config)?;
    let (shape, all) = (env.shape(), env.observations().iter().copied().collect::<Vec<_>>());
    let network = Network::new(spec, &spec.random_weights(0), &Device::flex());
    Ok(move || {
        let chosen = all.chunks(shape.width()).step_by((env.rows() / rows).max(1));
        Ok(network.encode(&Batch::of_rows(shape, chosen)).decide(&mut Choice::Greedy).len())
    })
}

/// The matrix products that `rows` dog-steps need, and their multiply-adds: a forward pass to act,
/// another to learn, and the gradients of each layer's weights and, past the first, its inputs.
fn products(
    spec: &NetworkSpec,
    rows: usize,
    candidates: f64,
) -> (Vec<(Tensor<2>, Tensor<2>)>, usize) {
    let matrix = |rows, columns| Tensor::<2>::full([rows, columns], 0.5, &Device::flex());
    let mut products = Vec::new();
    for (depth, layer) in spec.layers().iter().enumerate() {
        let rows =
            if layer.role == Role::Sheep { (rows as f64 * candidates) as usize } else { rows };
        let (inputs, gradients) = (matrix(rows, layer.inputs), matrix(rows, layer.outputs));
        let weights = matrix(layer.inputs, layer.outputs);
        products.extend(vec![(inputs.clone(), weights.clone()); 2]);
        products.push((inputs.transpose(), gradients.clone()));
        products.extend((depth > 0).then(|| (gradients, weights.transpose())));
    }
    let multiply_adds =
        products.iter().map(|(left, right)| left.shape().num_elements() * right.dims()[1]).sum();
    (products, multiply_adds)
}
