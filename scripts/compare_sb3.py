"""Times Stable-Baselines3's PPO, on an environment that costs nothing, beside sheepdog's.

Both get the same multiply-adds in a forward pass, batch sizes and threads.

    pip install stable-baselines3
    python scripts/compare_sb3.py target/release/sheepdog
"""

import json
import os
import subprocess
import sys
import time
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

FEATURES = 64
CHOICES = [12, 15, 7]
TIMED_ROLLOUTS = 12
LEAST_RATIO = 0.7


class FreeEnv(VecEnv):
    """Returns the same arrays at every step."""

    def __init__(self, rows: int) -> None:
        observations = spaces.Box(-5, 5, (FEATURES,), np.float32)
        super().__init__(rows, observations, spaces.MultiDiscrete(CHOICES))
        random = np.random.default_rng(0)
        self.result: tuple[Any, ...] = (
            random.normal(size=(rows, FEATURES)).astype(np.float32),
            random.normal(size=rows).astype(np.float32),
            np.zeros(rows, bool),
            [{} for _ in range(rows)],
        )

    def reset(self) -> Any:
        return self.result[0]

    def step_wait(self) -> Any:
        return self.result

    def per_row_none(self, *args: Any, **kwargs: Any) -> list[None]:
        return [None] * int(self.num_envs)

    step_async = close = get_attr = set_attr = per_row_none
    env_method = env_is_wrapped = per_row_none


def multiply_adds(width: int) -> int:
    """Of a policy and a critic with two hidden layers each."""
    return 2 * (FEATURES * width + width * width) + width * (sum(CHOICES) + 1)


def sb3_steps_per_second(ours: dict[str, Any], width: int, threads: int) -> float:
    torch.set_num_threads(threads)
    model = PPO(
        "MlpPolicy",
        FreeEnv(ours["rows"]),
        n_steps=ours["rollout_ticks"],
        batch_size=ours["minibatch"],
        n_epochs=1,
        policy_kwargs={"net_arch": [width, width], "activation_fn": torch.nn.ReLU},
        device="cpu",
    )
    rollout: int = ours["rows"] * ours["rollout_ticks"]
    model.learn(rollout)
    started = time.perf_counter()
    model.learn(rollout * TIMED_ROLLOUTS)
    return rollout * TIMED_ROLLOUTS / (time.perf_counter() - started)


def main(binary: str) -> None:
    cores = os.cpu_count() or 1
    bench = [binary, "bench", "training", "--json", "--threads", str(cores)]
    ours = json.loads(subprocess.check_output(bench))["training"]
    widths = range(8, 1024, 8)
    width = min(widths, key=lambda w: abs(multiply_adds(w) - ours["multiply_adds"]))
    print(f"Multiply-adds: {ours['multiply_adds']:.0f} and {multiply_adds(width)}")
    ratios = []
    for threads, speed in [(1, ours["steps"]), (cores, ours["steps_on_all_threads"])]:
        theirs = sb3_steps_per_second(ours, width, threads)
        ratios.append(speed / theirs)
        print(
            f"{threads} thread(s): sheepdog {speed:.0f} steps/s, "
            f"Stable-Baselines3 {theirs:.0f}, ratio {ratios[-1]:.2f}"
        )
    sys.exit(min(ratios) < LEAST_RATIO)


if __name__ == "__main__":
    main(sys.argv[1])
