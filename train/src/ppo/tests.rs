use burn::tensor::Device;
use sheepdog_agents::internal::{Batch, Network, NetworkSpec};
use sheepdog_env::{EnvConfig, FieldSpec, ObservationV1, Purpose, VecEnv, generator};

use super::advantage::Moments;
use super::loss::Loss;
use super::shard::Shard;
use crate::Settings;
use crate::config::Config;
use crate::device::Engine;
use crate::training::network_spec;

/// A shard of 3 rows that has played 4 ticks, with weights large enough to have opinions.
fn played(settings: Settings, max_ticks: u32) -> (Shard, Config, NetworkSpec, Vec<f32>) {
    let config = settings
        .set("ppo.rollout_ticks=4")
        .set("network={sheep=[6,5],context=7,head=[8],critic=[4]}")
        .config()
        .unwrap();
    let spec = network_spec(&config, &ObservationV1);
    let mut weights = spec.random_weights(0);
    for layer in spec.layers().into_iter().filter(|layer| !layer.is_hidden()) {
        weights[layer.weight].iter_mut().for_each(|weight| *weight *= 40.0);
    }
    let mut env = EnvConfig::default();
    (env.max_ticks, env.with_state) = (max_ticks, spec.row.state > 0);
    let env = VecEnv::new(env, vec![FieldSpec::new(3, 30..=30).unwrap()], 0).unwrap();
    let mut shard = Shard::new(env, generator(0, Purpose::Play, &[]), 4, Engine::cpu());
    shard.collect(&Network::new(&spec, &weights, &Device::flex()), &config.ppo).unwrap();
    shard.shuffle();
    (shard, config, spec, weights)
}

fn loss_of(shard: &Shard, spec: &NetworkSpec, clip: f32) -> Loss {
    let advantages = Moments::of(shard.samples.iter().map(|sample| sample.advantage));
    Loss { kind: spec.action, clip, value_weight: 0.7, entropy_weight: 0.3, advantages }
}

#[test]
fn a_timeouts_target_is_the_reward_plus_the_discounted_value_of_the_final_observation() {
    let (shard, config, spec, weights) = played(Settings::new(), 4);
    let mut last = Batch::with_capacity(spec.row, 3);
    shard.env.final_observations().rows().into_iter().for_each(|row| last.push(&row.to_vec()));
    let values =
        Network::new(&spec, &weights, &Device::flex()).values(&last.input(0..3, &Device::flex()));
    for (sample, value) in shard.samples[9..].iter().zip(values) {
        assert!(value.abs() > 1e-3);
        assert!((sample.target() - (sample.reward + config.ppo.gamma as f32 * value)).abs() < 1e-6);
    }
}

#[test]
fn the_gradient_matches_finite_differences_of_the_loss() {
    for setting in ["env.action=spot", "env.action=move", "network.critic_view=global"] {
        let (shard, _, spec, mut weights) = played(Settings::new().set(setting), 100);
        let loss = loss_of(&shard, &spec, 0.05);
        let measure = |weights: &[f32]| shard.gradient(&spec, weights, &loss, (0, 1));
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
            let length =
                gradient[part.clone()].iter().map(|slope| slope * slope).sum::<f32>().sqrt();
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

#[cfg(feature = "wgpu")]
#[test]
fn a_gpu_agrees_with_the_cpu_on_a_forward_pass_and_an_update() {
    use sheepdog_agents::internal::Choice;

    use super::optimizer::{Optimizer, average_and_clip};

    let assert_close = |what: &str, cpu: &[f32], gpu: &[f32], tolerance: f32| {
        let size = cpu.iter().fold(0.0, |most: f32, number| most.max(number.abs()));
        let apart = cpu.iter().zip(gpu).fold(0.0, |most: f32, (a, b)| most.max((a - b).abs()));
        println!("{what}: at most {:.1e} of the largest apart", apart / size);
        assert!(gpu.iter().all(|number| number.is_finite()) && apart < tolerance * size, "{what}");
    };
    for setting in ["env.action=spot", "env.action=move", "network.critic_view=global"] {
        let (mut shard, config, spec, weights) = played(Settings::new().set(setting), 100);
        let loss = loss_of(&shard, &spec, 0.2);
        let [cpu, gpu] = [crate::Device::Cpu, crate::Device::Wgpu].map(|device| {
            shard.engine = Engine::open(device).unwrap();
            let input = shard.observations.input(0..12, &shard.engine.device);
            let network = Network::new(&spec, &weights, &shard.engine.device);
            let decisions = network.decide(&input, &mut Choice::Greedy, true);
            let outputs = decisions.iter().flat_map(|each| [each.log_probability, each.value]);

            let (mut gradient, _) = shard.gradient(&spec, &weights, &loss, (0, 1));
            average_and_clip(&mut gradient, 12.0, 1.0);
            let mut optimizer = Optimizer::new(weights.clone());
            optimizer.step(config.ppo.optimizer, &spec.layers(), &gradient, 0.002, 0.0);
            let steps = optimizer.weights.iter().zip(&weights).map(|(new, old)| new - old);
            [outputs.collect(), gradient, steps.collect()]
        });
        assert_close(&format!("{setting}, outputs"), &cpu[0], &gpu[0], 1e-5);
        assert_close(&format!("{setting}, gradient"), &cpu[1], &gpu[1], 1e-4);
        // The optimiser scales the smallest slopes up, and their rounding with them.
        assert_close(&format!("{setting}, step"), &cpu[2], &gpu[2], 1e-2);
    }
}
