"""What the three environments share: spaces, checks and layouts."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from . import _native

ActionKind = Literal["spot", "move"]
Floats = NDArray[np.float32]
Layout = _native.Game | Mapping[str, Any]

# No number of an observation or of the global state comes near this.
BOUND = 10.0
SLOTS = _native.SPOT_CHOICES[0]


def action_space(kind: ActionKind) -> spaces.Space[Any]:
    if kind == "spot":
        return spaces.MultiDiscrete(list(_native.SPOT_CHOICES))
    if kind == "move":
        return spaces.Box(-1.0, 1.0, (2,), np.float32)
    raise ValueError(f"action must be 'spot' or 'move', not {kind!r}")


def box(size: int) -> spaces.Space[Any]:
    return spaces.Box(-BOUND, BOUND, (size,), np.float32)


def checked_actions(actions: ArrayLike, kind: ActionKind, rows: int) -> Floats:
    given = np.asarray(actions, np.float32)
    shape = (rows, 3 if kind == "spot" else 2)
    if given.shape != shape:
        raise ValueError(f"actions must have the shape {shape}, one row a dog, not {given.shape}")
    if not np.isfinite(given).all():
        raise ValueError("actions must be finite, and these hold NaN or infinity")
    if kind == "spot":
        wrong = (given < 0) | (given >= _native.SPOT_CHOICES) | (given != given.round())
        wanted = f"whole numbers from 0 to below {_native.SPOT_CHOICES}"
    else:
        wrong, wanted = np.abs(given) > 1, "from -1 to 1"
    if wrong.any():
        row = int(wrong.any(axis=1).argmax())
        raise ValueError(
            f"the action {given[row].tolist()} in row {row} is out of range: use {wanted}"
        )
    return given


def check_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "rgb_array"):
        raise ValueError(f"render_mode must be 'rgb_array' or None, not {mode!r}")
    return mode


class Core:
    """Fields of one configuration, with one row for each dog."""

    def __init__(
        self,
        count: int,
        configuration: tuple[int, int, int | None],
        action: ActionKind,
        observation: str,
        max_ticks: int,
        auto_reset: bool,
    ) -> None:
        if min(count, max_ticks, *(number or 0 for number in configuration)) < 0:
            raise ValueError("numbers of fields, dogs, sheep and ticks cannot be negative")
        self.fields = _native.Fields(count, configuration, observation, max_ticks, auto_reset)
        self.dogs = configuration[0]
        self.rows = count * self.dogs
        self.kind = action
        self.action_space = action_space(action)
        dog, slot = self.fields.row_shape
        self.observation_space = box(dog + SLOTS * slot)
        self._slot_starts = slice(dog, None, slot)

    def reset(self, random: np.random.Generator, seed: int | None) -> None:
        """Without a seed, the games follow from `random`."""
        if seed is not None and not 0 <= seed < 2**64:
            raise ValueError(f"a seed must be from 0 to 2**64 - 1, not {seed}")
        self.fields.reset(int(random.integers(2**63)) if seed is None else seed)

    def place(self, layouts: Sequence[Layout]) -> None:
        self.fields.place([self._game(layout) for layout in layouts])

    def step(self, actions: ArrayLike) -> None:
        self.fields.step(checked_actions(actions, self.kind, self.rows))

    def masks(self, observations: Floats) -> NDArray[np.int8]:
        """1 for each filled slot, then for every angle and distance."""
        masks = np.ones((len(observations), sum(_native.SPOT_CHOICES)), np.int8)
        masks[:, :SLOTS] = observations[:, self._slot_starts]
        return masks

    def infos(self, observations: Floats) -> list[dict[str, Any]]:
        if self.kind == "move":
            return [{} for _ in observations]
        # One mask for each part of the action, as `MultiDiscrete.sample` takes them.
        ends = np.cumsum(_native.SPOT_CHOICES)[:-1]
        return [{"action_mask": tuple(np.split(mask, ends))} for mask in self.masks(observations)]

    def _game(self, layout: Layout) -> _native.Game:
        if isinstance(layout, _native.Game):
            return layout
        sheep = np.asarray(layout.get("sheep", ()), np.float64)
        if sheep.ndim != 2 or sheep.shape[1] != 2:
            raise ValueError("a layout needs 'sheep': a list of [x, y]")
        black = layout.get("black")
        task = layout.get("task", "basic" if black is None else "advanced")
        if task != "basic" and (task != "advanced" or black is None):
            raise ValueError("a layout's 'task' is 'basic', or 'advanced' with 'black'")
        dogs = layout.get("dogs", self.dogs)
        return _native.Game(dogs, sheep.tolist(), None if task == "basic" else black)
