"""Trains Stable-Baselines3's PPO to fetch one sheep: `pip install stable-baselines3`."""

import sheepdog
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

env = make_vec_env(lambda: sheepdog.SheepdogEnv(sheep=1, max_ticks=400), 32, seed=0)
model = PPO("MlpPolicy", env, 1e-3, n_steps=64, batch_size=512, n_epochs=2, seed=0)
for steps in [0, 150_000]:
    model.learn(steps)
    _, ticks = evaluate_policy(model, env, 32, return_episode_rewards=True)
    print(f"After {steps} steps, games take {sum(ticks) / len(ticks):.0f} ticks.")
