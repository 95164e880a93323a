"""Action spaces, checks and masks."""

from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from . import _native

ActionKind = Literal["spot", "velocity", "move"]
Floats = NDArray[np.float32]


class Actions:
    """One kind of action, with one observation."""

    def __init__(self, kind: ActionKind, observation: str, world: _native.World) -> None:
        if kind not in ("spot", "velocity", "move"):
            raise ValueError(f"action must be 'spot', 'velocity' or 'move', not {kind!r}")
        self.kind = kind
        self.choices = _native.spot_choices(observation, world)
        names = _native.row_names(observation, world, False)
        first, second = (names.index(f"slot.{slot}.filled") for slot in (0, 1))
        self._slot_starts = slice(first, len(names), second - first)

    def space(self) -> spaces.Space[Any]:
        if self.kind != "move":
            return spaces.MultiDiscrete(list(self.choices))
        return spaces.Box(-1.0, 1.0, (2,), np.float32)

    def checked(self, actions: ArrayLike, rows: int) -> Floats:
        given = np.asarray(actions, np.float32)
        shape = (rows, 2 if self.kind == "move" else 3)
        if given.shape != shape:
            raise ValueError(
                f"actions must have the shape {shape}, one row a dog, not {given.shape}"
            )
        if not np.isfinite(given).all():
            raise ValueError("actions must be finite, and these hold NaN or infinity")
        if self.kind != "move":
            wrong = (given < 0) | (given >= self.choices) | (given != given.round())
            wanted = f"whole numbers from 0 to below {self.choices}"
        else:
            wrong, wanted = np.abs(given) > 1, "from -1 to 1"
        if wrong.any():
            row = int(wrong.any(axis=1).argmax())
            raise ValueError(
                f"the action {given[row].tolist()} in row {row} is out of range: use {wanted}"
            )
        return given

    def masks(self, observations: Floats) -> NDArray[np.int8]:
        """1 for each filled slot, then for every angle and distance."""
        masks = np.ones((len(observations), sum(self.choices)), np.int8)
        masks[:, : self.choices[0]] = observations[:, self._slot_starts]
        return masks

    def infos(self, observations: Floats, flat: bool) -> list[dict[str, Any]]:
        if self.kind == "move":
            return [{} for _ in observations]
        # `MultiDiscrete.sample` takes one mask for each part of the action.
        ends = np.cumsum(self.choices)[:-1]
        return [
            {"action_mask": mask if flat else tuple(np.split(mask, ends))}
            for mask in self.masks(observations)
        ]
