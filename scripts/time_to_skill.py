"""Trains MaskablePPO, BenchMARL's MAPPO and our trainer on one game, for the same time on all cores.

pip install ./python sb3-contrib benchmarl
python scripts/time_to_skill.py [SECONDS]

It fails unless our dog is the fastest.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import sheepdog
import torch
from benchmarl.algorithms import MappoConfig
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.experiment.callback import Callback
from benchmarl.models.mlp import MlpConfig
from sb3_contrib import MaskablePPO
from sheepdog.benchmarl import GROUP, SheepdogTask
from sheepdog.sb3 import SheepdogVecEnv
from tensordict import TensorDict
from torchrl.envs.utils import ExplorationType, set_exploration_type

GAME: dict[str, Any] = {"dogs": 2, "sheep": 20}
# All three get what suits short runs of our own trainer, as far as they have it.
REWARD = {"own": 0.5}
ROWS, TICKS, MINIBATCH, GAMMA, LAMBDA, ENTROPY = 256, 16, 512, 0.98, 0.8, 0.005
WIDTHS, LEARNING_RATE, GAME_TICKS = [128, 128], 1e-3, 2000

Trained = tuple[int, Callable[[bool], Any]]


def maskable_ppo(seconds: float, folder: str) -> Trained:
    env, end = (
        SheepdogVecEnv(ROWS, reward=REWARD, max_ticks=GAME_TICKS, **GAME),
        time.time() + seconds,
    )
    model = MaskablePPO(
        "MlpPolicy",
        env,
        lambda _: LEARNING_RATE * float(np.clip(2 * (end - time.time()) / seconds, 0, 1)),
        n_steps=TICKS,
        batch_size=MINIBATCH,
        n_epochs=2,
        gamma=GAMMA,
        gae_lambda=LAMBDA,
        ent_coef=ENTROPY,
        policy_kwargs={"net_arch": WIDTHS, "activation_fn": torch.nn.ReLU},
        seed=0,
    )
    model.learn(10**9, lambda *_: time.time() < end)

    def policy(greedy: bool) -> Any:
        return lambda seen, info: model.predict(seen, action_masks=info.mask, deterministic=greedy)[
            0
        ]

    return model.num_timesteps, policy


class Deadline(Callback):
    def __init__(self, end: float) -> None:
        super().__init__()
        self.end = end

    def on_batch_collected(self, batch: Any) -> None:
        if time.time() > self.end:
            raise TimeoutError


def mappo(seconds: float, folder: str) -> Trained:
    dogs, end = GAME["dogs"], time.time() + seconds
    config, algorithm = ExperimentConfig.get_from_yaml(), MappoConfig.get_from_yaml()
    config.on_policy_n_envs_per_worker = ROWS // dogs
    config.on_policy_collected_frames_per_batch = ROWS // dogs * TICKS
    config.on_policy_minibatch_size, config.on_policy_n_minibatch_iters = MINIBATCH // dogs, 2
    config.lr, config.gamma, config.max_n_frames = LEARNING_RATE, GAMMA, 10**9
    config.evaluation, config.loggers, config.create_json = False, [], False
    config.save_folder = folder
    algorithm.lmbda, algorithm.entropy_coef = LAMBDA, ENTROPY
    model = MlpConfig(WIDTHS, torch.nn.Linear, torch.nn.ReLU)
    task = SheepdogTask(reward=REWARD, max_ticks=GAME_TICKS, **GAME)
    experiment = Experiment(task, algorithm, model, 0, config, callbacks=[Deadline(end)])
    try:
        experiment.run()
    except TimeoutError:
        pass

    def policy(greedy: bool) -> Any:
        def act(seen: Any, info: sheepdog.PolicyInfo) -> Any:
            mask = torch.as_tensor(info.mask[:, :12].repeat(15 * 7, axis=1)).bool()
            team = TensorDict({"observation": seen, "action_mask": mask}, [dogs])
            with (
                torch.no_grad(),
                set_exploration_type(ExplorationType.MODE if greedy else ExplorationType.RANDOM),
            ):
                chosen = experiment.policy(TensorDict({GROUP: team}))[GROUP, "action"]
            return np.stack(np.unravel_index(chosen.numpy(), (12, 15, 7)), axis=-1)

        return act

    return experiment.total_frames * dogs, policy


def ours(seconds: float, folder: str) -> Trained:
    run = sheepdog.train(folder, seconds=seconds, force=True, progress=False, **GAME)
    return run.steps, lambda greedy: sheepdog.load(run, "default" if greedy else "sampled")


def main(seconds: float) -> None:
    torch.distributions.Distribution.set_default_validate_args(False)
    ticks = {}
    for trainer in (ours, maskable_ppo, mappo):
        with tempfile.TemporaryDirectory() as folder:
            steps, policy = trainer(seconds, folder)
            players = {"greedy": policy(True), "sampled": policy(False), "snowball": "snowball"}
            results = sheepdog.compare(
                players, trials=10, seed=101, max_ticks=GAME_TICKS, progress=False, **GAME
            )
        print(f"{trainer.__name__}: {steps} dog-steps in {seconds:.0f} s\n{results}", flush=True)
        methods = results.summary["configurations"][0]["methods"]
        ticks[trainer] = min(it["ticks"]["value"] for it in methods if it["name"] != "snowball")
    sys.exit(ticks[ours] > min(ticks.values()))


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60)
