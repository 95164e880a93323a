"""Plays an exported dog in the Python environment: `pip install onnxruntime`.

sheepdog export champion --format onnx --out dog.onnx
python play_onnx.py dog.onnx
sheepdog eval champion --merge onnx.csv
"""

import sys

import numpy as np
import onnxruntime
import sheepdog
from numpy.typing import NDArray

# That of `champion`. `sheepdog.load(DOG).settings` has what another dog needs.
OBSERVATION = "v1"

session = onnxruntime.InferenceSession(sys.argv[1])


def policy(observations: NDArray[np.float32]) -> NDArray[np.int64]:
    return np.asarray(session.run(["action"], {"observation": observations})[0])


env = sheepdog.SheepdogParallelEnv(dogs=3, sheep=50, observation=OBSERVATION)
observations, _ = env.reset(seed=0)
while env.agents:
    actions = policy(np.stack([observations[dog] for dog in env.agents]))
    observations = env.step(dict(zip(env.agents, actions, strict=True)))[0]
print(f"Three dogs moved {env.game.score} sheep in {env.game.tick} ticks.")

ends = sheepdog.evaluate(policy, "quick", "onnx.csv", name="onnx", observation=OBSERVATION)
finished = sum(end.solved for end in ends.values())
print(f"It finished {finished} of {len(ends)} trials; see onnx.csv.")
