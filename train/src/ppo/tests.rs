//! PPO's gradients against plain ones, and its learning of a task whose answer is known.

use burn::tensor::Device;
use rand::RngExt;
use sheepdog_agents::network::{Batch, Network, NetworkSpec, Prediction};
use sheepdog_env::{
    Action, EnvConfig, FieldSpec, Generator, Purpose, VecEnv, World, built_in_observation,
    generator,
};

use super::advantage::Moments;
use super::loss::Loss;
use super::policy::{ActorCritic, Architecture, Decision};
use super::shard::Shard;
use super::{Learner, Optimizer};
use crate::config::Config;
use crate::device::Engine;
use crate::training::network_spec;
use crate::{Ranks, Settings};

/// A shard of 3 rows that has played 4 ticks, with weights large enough to have opinions.
fn played(settings: Settings, max_ticks: u32) -> (Shard, Config, NetworkSpec, Vec<f32>) {
    let config = settings
        .set("ppo.rollout_ticks=4")
        .set("network={sheep=[6,5],context=7,head=[8],critic=[4]}")
        .config()
        .unwrap();
    let spec = network_spec(&config, &*built_in_observation("v5").unwrap());
    let mut weights = spec.random_weights(0);
    for layer in spec.layers().into_iter().filter(|layer| !layer.is_hidden()) {
        weights[layer.weight].iter_mut().for_each(|weight| *weight *= 40.0);
    }
    let mut env = EnvConfig::for_world(&World::default());
    (env.max_ticks, env.with_state) = (max_ticks, spec.row.state > 0);
    let env =
        VecEnv::new(env, vec![FieldSpec::new(&World::default(), 3, 30..=30).unwrap()], 0).unwrap();
    let mut shard = Shard::new(env, generator(0, Purpose::Play, &[]), 2);
    shard.collect(&Network::new(&spec, &weights, &Device::flex()), &config.ppo).unwrap();
    shard.shuffle(1.0, Default::default());
    (shard, config, spec, weights)
}

fn loss_of(shard: &Shard, clip: f32) -> Loss {
    let advantages = Moments::of(shard.samples.iter().map(|sample| sample.advantage));
    Loss { clip, value_weight: 0.7, entropy_weight: 0.3, advantages }
}

#[test]
fn a_timeouts_target_is_the_reward_plus_the_discounted_value_of_the_final_observation() {
    let (shard, config, spec, weights) = played(Settings::new(), 4);
    let last = shard.env.final_observations();
    let last = Batch::of_rows(spec.row, last.as_slice().unwrap().chunks(spec.row.width()));
    let values = spec.with_weights(&weights, &Device::flex()).values(&last);
    for (sample, value) in shard.samples[9..].iter().zip(values) {
        assert!(value.abs() > 1e-3);
        assert!((sample.target() - (sample.reward + config.ppo.gamma as f32 * value)).abs() < 1e-6);
    }
}

#[test]
fn the_gradient_matches_finite_differences_of_the_loss() {
    for setting in ["env.action=spot", "env.action=move", "network.critic_view=global"] {
        let (shard, _, spec, mut weights) = played(Settings::new().set(setting), 100);
        let loss = loss_of(&shard, 0.05);
        let measure = |weights: &[f32]| {
            shard.gradient(&spec.with_weights(weights, &Device::flex()), &loss, (0, 1))
        };
        assert!(measure(&weights).1.kl.abs() < 1e-5, "acting and learning must agree");

        // Move away from the policy that acted, so that some samples are clipped.
        weights
            .iter_mut()
            .zip(spec.random_weights(1))
            .for_each(|(weight, nudge)| *weight += 0.15 * nudge);
        let (gradient, totals) = measure(&weights);
        assert!(totals.clipped > 0.0, "{setting}");
        for part in spec
            .layers()
            .into_iter()
            .flat_map(|layer| [layer.weight, layer.bias])
            .filter(|part| !part.is_empty())
        {
            let length = gradient[part.clone()].iter().map(|it| it * it).sum::<f32>().sqrt();
            let loss_at = |step: f32| {
                let mut moved = weights.clone();
                part.clone().for_each(|at| moved[at] += step * gradient[at] / length);
                let totals = measure(&moved).1;
                totals.policy + 0.7 * totals.value - 0.3 * totals.entropy
            };
            let measured = (loss_at(5e-4) - loss_at(-5e-4)) / 1e-3;
            assert!(
                (measured - f64::from(length)).abs() < 0.02 * measured + 0.01,
                "{setting} {part:?}: {measured} against {length}"
            );
        }
    }
}

/// A network that is not ours: it ignores what it sees, and has one weight, the log odds of waiting.
struct Coin(f32);

impl Architecture for Coin {
    type Policy = Self;

    fn with_weights(&self, weights: &[f32], _: &Device) -> Self {
        Self(1.0 / (1.0 + (-weights[0]).exp()))
    }

    fn hidden_matrices(&self) -> Vec<(std::ops::Range<usize>, usize)> {
        Vec::new()
    }
}

impl Coin {
    const WAIT: Action = Action::spot([0, 0, 6]);
    const PUSH: Action = Action::spot([0, 0, 0]);

    fn log_probability(&self, action: Action) -> f32 {
        if action == Self::WAIT { self.0.ln() } else { (1.0 - self.0).ln() }
    }
}

impl ActorCritic for Coin {
    fn act(&self, batch: &Batch, random: &mut Generator) -> Vec<Decision> {
        let actions = (0..batch.rows.len())
            .map(|_| if random.random_bool(self.0.into()) { Self::WAIT } else { Self::PUSH });
        actions
            .map(|action| Decision {
                action,
                log_probability: self.log_probability(action),
                value: 0.0,
            })
            .collect()
    }

    fn values(&self, batch: &Batch) -> Vec<f32> {
        vec![0.0; batch.rows.len()]
    }

    fn gradient(
        &self,
        _: &Batch,
        actions: &[Action],
        mut loss_gradient: impl FnMut(usize, Prediction) -> Prediction,
    ) -> Vec<f32> {
        let of_row = |(row, &action): (usize, &Action)| {
            let now = Prediction {
                log_probability: self.log_probability(action),
                entropy: 0.0,
                value: 0.0,
            };
            loss_gradient(row, now).log_probability * (f32::from(action == Self::WAIT) - self.0)
        };
        vec![actions.iter().enumerate().map(of_row).sum()]
    }
}

#[test]
fn another_network_learns_through_the_same_ppo() {
    let config = Settings::new()
        .set("mix=[{dogs=1,sheep=1}]")
        .set("env.rows=64")
        .set("ppo={rollout_ticks=16,minibatch=256,learning_rate=0.05,lambda=0}")
        .config()
        .unwrap();
    let mut learner = Learner::new(
        &config,
        0,
        &EnvConfig::for_world(&World::default()),
        Coin(0.0),
        Ranks::ALONE,
        Engine::cpu(),
    )
    .unwrap();
    let mut optimizer = Optimizer::new(vec![0.0]);
    for _ in 0..25 {
        learner.iterate(&mut optimizer, 1.0).unwrap();
    }
    assert!(
        optimizer.weights[0] < -1.0,
        "waiting should have become rare: {:?}",
        optimizer.weights
    );
}

#[cfg(feature = "wgpu")]
#[test]
fn a_gpu_agrees_with_the_cpu_on_a_forward_pass_and_an_update() {
    use super::optimizer::average_and_clip;

    let assert_close = |what: &str, cpu: &[f32], gpu: &[f32], tolerance: f32| {
        let size = cpu.iter().fold(0.0, |most: f32, number| most.max(number.abs()));
        let apart = cpu.iter().zip(gpu).fold(0.0, |most: f32, (a, b)| most.max((a - b).abs()));
        println!("{what}: at most {:.1e} of the largest apart", apart / size);
        assert!(gpu.iter().all(|number| number.is_finite()) && apart < tolerance * size, "{what}");
    };
    for setting in ["env.action=spot", "env.action=move", "network.critic_view=global"] {
        let (shard, config, spec, weights) = played(Settings::new().set(setting), 100);
        let loss = loss_of(&shard, 0.2);
        let [cpu, gpu] = [crate::Device::Cpu, crate::Device::Wgpu].map(|device| {
            let network = spec.with_weights(&weights, &Engine::open(device).unwrap().device);
            let decisions = network.act(
                &Batch::of_parts(
                    shard.env.shape(),
                    (0..shard.env.rows()).map(|row| shard.observations.parts(row)),
                ),
                &mut generator(0, Purpose::Play, &[]),
            );
            let outputs = decisions.iter().flat_map(|each| [each.log_probability, each.value]);

            let (mut gradient, _) = shard.gradient(&network, &loss, (0, 1));
            average_and_clip(&mut gradient, 12.0, 1.0);
            let mut optimizer = Optimizer::new(weights.clone());
            optimizer.step(config.ppo.optimizer, &spec.hidden_matrices(), &gradient, 0.002, 0.0);
            let steps = optimizer.weights.iter().zip(&weights).map(|(new, old)| new - old);
            [outputs.collect(), gradient, steps.collect()]
        });
        assert_close(&format!("{setting}, outputs"), &cpu[0], &gpu[0], 1e-5);
        assert_close(&format!("{setting}, gradient"), &cpu[1], &gpu[1], 1e-4);
        // The optimiser scales the smallest gradients up, and their rounding with them.
        assert_close(&format!("{setting}, step"), &cpu[2], &gpu[2], 1e-2);
    }
}
