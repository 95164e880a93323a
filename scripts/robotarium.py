"""Plays an exported folder in the Robotarium's own simulator (robotarium/robotarium_python_simulator).

pip install numpy matplotlib cvxopt
sheepdog export --world robotarium --format robotarium --out experiment
python scripts/robotarium.py SIMULATOR-FOLDER experiment [--delay 3 --noise 0.002]

It fails if more than 2% of the flocks are not held, or the simulator counts an error.
"""

import argparse
import importlib
import sys
from collections import deque
from statistics import mean
from typing import Any

import numpy as np


def add_flaws(simulator: Any, delay: int, noise: float, seed: int) -> Any:
    """The same simulator, with late commands and a noisy tracker. Its own checks see the truth."""

    class Flawed(simulator):
        def __init__(self, **options: Any) -> None:
            self.commands, self.random = deque[Any](), np.random.default_rng(seed)
            self.initializing = True
            super().__init__(**options)

        def get_poses(self) -> Any:
            poses = super().get_poses()
            poses[:2] += self.random.normal(0, noise * (not self.initializing), poses[:2].shape)
            return poses

        def set_velocities(self, ids: Any, velocities: Any) -> None:
            if self.initializing:
                super().set_velocities(ids, velocities)
                return
            self.commands.append(velocities)
            super().set_velocities(
                ids, self.commands.popleft() if len(self.commands) > delay else 0 * velocities
            )

    return Flawed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simulator")
    parser.add_argument("experiment")
    parser.add_argument("--games", type=int, default=50)
    parser.add_argument("--delay", type=int, default=0, help="in steps of 33 ms")
    parser.add_argument("--noise", type=float, default=0, help="in metres")
    given = parser.parse_args()
    sys.path[:0] = [given.experiment, given.simulator]
    script: Any = importlib.import_module("main")
    simulator, settled, faulty = script.Robotarium, [], 0
    for seed in range(given.games):
        # It draws where the robots drive to their starts from.
        np.random.seed(seed)
        script.Robotarium = add_flaws(simulator, given.delay, given.noise, seed)
        tick, arena = script.play(seed, fast=True)
        settled += [] if tick is None else [tick]
        faulty += any(arena._errors.values())
    print(
        f"{len(settled)} of {given.games} held, from a mean tick of {mean(settled or [0]):.0f}; {faulty} had errors."
    )
    sys.exit(faulty > 0 or len(settled) < 0.98 * given.games)


if __name__ == "__main__":
    main()
