"""Sheepdog Trials for Gymnasium and PettingZoo. Importing it registers `Sheepdog-v1`."""

import gymnasium

from ._evaluate import evaluate
from ._native import Game
from ._parallel import SheepdogParallelEnv
from ._single import SheepdogEnv
from ._vector import SheepdogVectorEnv

__all__ = [
    "Game",
    "SheepdogEnv",
    "SheepdogParallelEnv",
    "SheepdogVectorEnv",
    "evaluate",
]

gymnasium.register(
    "Sheepdog-v1",
    entry_point="sheepdog:SheepdogEnv",
    vector_entry_point="sheepdog:SheepdogVectorEnv",
)
