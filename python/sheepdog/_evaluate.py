"""Playing a Python policy on sheepdog's suites."""

from collections.abc import Callable
from itertools import groupby
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._core import ActionKind, Core, Floats, checked_actions

Policy = Callable[[Floats], ArrayLike]


def evaluate(
    policy: Policy,
    suite: str | PathLike[str] = "quick",
    csv: str | PathLike[str] | None = None,
    *,
    name: str = "python",
    trials: int | None = None,
    seed: int = 0,
    action: ActionKind = "spot",
    observation: str = "v1",
    max_ticks: int = _native.MAX_TICKS,
) -> dict[str, _native.Game]:
    """Plays `policy` on a built-in suite or a layouts file, and returns each trial's end.

    The policy gets the observations of the dogs still playing, one row each, and returns their
    actions. `sheepdog eval --merge` reads the file `csv`, given the same suite, trials and seed.
    """
    ends: dict[str, _native.Game] = {}
    starts = _native.suite(suite, trials, seed)
    for dogs, group in groupby(starts, key=lambda trial: len(trial[1].dogs)):
        names, games = zip(*group, strict=True)
        core = Core(len(games), (dogs, 1, None), action, observation, max_ticks, False)
        core.place(games)
        _play_out(policy, core, [not game.solved for game in games])
        for trial, start, end in zip(names, games, core.fields.games(), strict=True):
            ends[trial] = start if start.solved else end
    if csv is not None:
        played = [(trial, start, ends[trial]) for trial, start in starts]
        _native.write_results(csv, name, played, max_ticks)
    return ends


def _play_out(policy: Policy, core: Core, unsolved: list[bool]) -> None:
    playing = np.repeat(unsolved, core.dogs)
    actions = np.zeros((core.rows, *(core.action_space.shape or ())), np.float32)
    while playing.any():
        chosen = policy(core.fields.observations()[playing])
        actions[playing] = checked_actions(chosen, core.kind, int(playing.sum()))
        core.fields.step(actions)
        _, terminated, truncated = core.fields.results()
        playing &= ~(terminated | truncated)
