"""Shepherding with reinforcement learning: environments, dogs, training and comparisons.

Importing it registers `Sheepdog-v2` and `Sheepdog-v1` with Gymnasium.
"""

import gymnasium

from ._compare import Replay, Results, compare, watch
from ._dog import Controller, Dog, Policy, PolicyInfo, load
from ._evaluate import evaluate
from ._fit import Fit, fit
from ._native import Game
from ._parallel import SheepdogParallelEnv
from ._single import SheepdogEnv
from ._team import Team
from ._train import Progress, Run, train
from ._vector import SheepdogVectorEnv
from ._world import PRESETS

__all__ = [
    "PRESETS",
    "Controller",
    "Dog",
    "Fit",
    "Game",
    "Policy",
    "PolicyInfo",
    "Progress",
    "Replay",
    "Results",
    "Run",
    "SheepdogEnv",
    "SheepdogParallelEnv",
    "SheepdogVectorEnv",
    "Team",
    "compare",
    "evaluate",
    "fit",
    "load",
    "train",
    "watch",
]

# By Gymnasium's conventions, what an id means never changes.
for _id, _observation in [("Sheepdog-v1", "v1"), ("Sheepdog-v2", "v5")]:
    gymnasium.register(
        _id,
        entry_point="sheepdog:SheepdogEnv",
        vector_entry_point="sheepdog:SheepdogVectorEnv",
        kwargs={"observation": _observation},
    )
