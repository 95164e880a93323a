"""Playing a Python policy on sheepdog's suites, with all games in one batch."""

from collections.abc import Callable
from itertools import groupby
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._actions import ActionKind
from ._core import Core
from ._dog import Policy, place_of
from ._world import WorldLike, whole


def evaluate(
    policy: Callable[..., ArrayLike],
    suite: str | PathLike[str] = "quick",
    csv: str | PathLike[str] | None = None,
    *,
    name: str = "python",
    world: WorldLike | None = None,
    trials: int | None = None,
    seed: int = 0,
    action: ActionKind | None = None,
    observation: str | None = None,
    max_ticks: int | None = None,
    unit: float | None = None,
    action_repeat: int | None = None,
    force: bool = False,
) -> dict[str, _native.Game]:
    """Plays `policy` on a built-in suite or a layouts file, and returns each trial's end.

    The policy gets the observations of the dogs still playing, one row each, and returns their
    actions. `sheepdog eval --merge` reads the file `csv`, given the same suite, trials and seed.
    """
    player = Policy(
        policy, action=action, observation=observation, unit=unit, action_repeat=action_repeat
    )
    where, ends = place_of([player], world), dict[str, _native.Game]()
    counts = trials and whole("trials", trials), whole("seed", seed, 64)
    layouts = _native.Suite(where, suite, *counts, None)
    if csv is not None:
        _native.check_output(csv, "results", layouts.inputs, force)
    starts = layouts.starts()
    for dogs, group in groupby(starts, key=lambda trial: len(trial[1].dogs)):
        names, games = zip(*group, strict=True)
        core = Core(
            len(games),
            dogs,
            1,
            None,
            world=where,
            **player.settings(where),
            reward=None,
            max_ticks=max_ticks,
            with_state=False,
            auto_reset=False,
        )
        core.fields.place(games)
        _play_out(player, core, [not game.solved for game in games], len(ends))
        for trial, start, end in zip(names, games, core.fields.games(), strict=True):
            ends[trial] = start if start.solved else end
    if csv is not None:
        played = [(trial, start, ends[trial]) for trial, start in starts]
        _native.write_results(csv, name, played, core.settings.max_ticks)
    return ends


def _play_out(policy: Policy, core: Core, unsolved: list[bool], first_game: int) -> None:
    playing = np.repeat(unsolved, core.dogs)
    fields, dogs = np.divmod(np.arange(core.rows), core.dogs)
    actions = np.zeros((core.rows, *(core.actions.space().shape or ())), np.float32)
    while playing.any():
        seen, ticks = core.fields.observations()[playing], np.array(core.fields.ticks())
        games = fields[playing]
        actions[playing] = policy.act(
            core.actions, seen, dogs[playing], first_game + games, ticks[games]
        )
        core.fields.step(actions, core.actions.kind == "velocity")
        _, terminated, truncated = core.fields.results()
        playing &= ~(terminated | truncated)
