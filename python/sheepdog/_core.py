"""What the three environments share: settings, seeds, layouts and pickling."""

import difflib
import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from . import _native
from ._actions import ActionKind, Actions
from ._world import WorldLike, scale_of, whole, world_of

Count = int | Sequence[int]
Layout = _native.Game | Mapping[str, Any]

# No number of an observation or of the global state comes near this in the default world.
BOUND = 10.0
# In others, distances grow with the field.
ANY_WORLD_BOUND = 1e6


@dataclass(frozen=True)
class Settings:
    count: int
    dogs: int
    sheep: tuple[int, int]
    black: tuple[int, int] | None
    world: _native.World
    observation: str
    reward: dict[str, float]
    max_ticks: int
    with_state: bool
    auto_reset: bool
    scale: tuple[float, int] = (0.0, 0)
    max_steps: int = 2**32 - 1


def check_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "rgb_array"):
        raise ValueError(f"render_mode must be 'rgb_array' or None, not {mode!r}")
    return mode


def known_options(options: Mapping[str, Any] | None, known: Sequence[str]) -> Mapping[str, Any]:
    """Wrappers and checkers pass options of their own, so an unknown one is no error."""
    for name in options or ():
        if name not in known:
            (nearest,) = difflib.get_close_matches(str(name), known, 1, 0)
            message = f"the reset option {name!r} is ignored; did you mean {nearest!r}?"
            warnings.warn(message, stacklevel=3)
    return options or {}


def _range(name: str, count: Count) -> tuple[int, int]:
    ends = np.ravel(count).tolist()
    if len(ends) not in (1, 2):
        raise ValueError(f"{name} must be a number or (least, most), not {count!r}")
    return whole(name, ends[0]), whole(name, ends[-1])


class Core:
    """Fields of one team size, with one row for each dog."""

    def __init__(
        self,
        count: int,
        dogs: int,
        sheep: Count,
        black: Count | None,
        *,
        world: WorldLike,
        action: ActionKind,
        observation: str | None,
        reward: Mapping[str, float] | None,
        max_ticks: int | None,
        with_state: bool,
        auto_reset: bool,
        unit: float | None,
        action_repeat: int | None,
        max_steps: int | None = None,
    ) -> None:
        checked = world_of(world)
        self.settings = Settings(
            whole("the number of fields", count),
            whole("dogs", dogs),
            _range("sheep", sheep),
            None if black is None else _range("black", black),
            checked,
            checked.observation if observation is None else observation,
            dict(reward or {}),
            checked.max_ticks if max_ticks is None else whole("max_ticks", max_ticks),
            with_state,
            auto_reset,
            scale_of(unit, action_repeat),
            Settings.max_steps if max_steps is None else whole("max_episode_steps", max_steps),
        )
        self.dogs = self.settings.dogs
        self.rows = self.settings.count * self.dogs
        self.actions = Actions(action, self.settings.observation, checked)
        self.names = _native.row_names(self.settings.observation, checked, with_state)
        self._check_memory()
        self.fields = _native.Fields(self.settings)
        self._is_seeded = np.zeros(self.settings.count, bool)
        self._layout_seeds = dict[int, int]()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"fields": self.fields.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update({"_layout_seeds": {}} | state)
        self.fields = _native.Fields(self.settings)
        self.fields.restore(state["fields"])

    def box(self, size: int) -> spaces.Space[Any]:
        is_default = self.settings.world.is_default and self.settings.scale == Settings.scale
        bound = BOUND if is_default else ANY_WORLD_BOUND
        return spaces.Box(-bound, bound, (size,), np.float32)

    def reset(
        self,
        random: np.random.Generator,
        seeds: Sequence[int | None],
        layouts: Sequence[Layout],
        which: ArrayLike = True,
    ) -> None:
        """A field's last seed fixes all its games. One that never had any gets it from `random`."""
        wanted = np.broadcast_to(np.asarray(which, bool), self._is_seeded.shape)
        checked = [None if seed is None else whole("a seed", seed, 64) for seed in seeds]
        for field in np.flatnonzero(wanted & ~self._is_seeded):
            if checked[field] is None:
                checked[field] = int(random.integers(2**63))
        starts = self._layout_seeds | {
            at: it for at, it in enumerate(checked) if it is not None and wanted[at]
        }
        games = [self._game(layout, starts.get(at, 0)) for at, layout in enumerate(layouts)]
        self.fields.restart(wanted.tolist(), checked)
        self._is_seeded = self._is_seeded | wanted
        if games:
            self.fields.place(games)
            # The next layout gets other noise, which follows from this seed.
            starts = {
                at: int(np.random.default_rng(it).integers(1, 2**63)) for at, it in starts.items()
            }
        self._layout_seeds = starts

    def most_steps(self) -> int:
        """The steps after which the games in progress are truncated."""
        by_ticks = -(-self.settings.max_ticks // min(self.fields.repeats()))
        return min(self.settings.max_steps, by_ticks)

    def step(self, actions: ArrayLike) -> None:
        self.fields.step(self.actions.checked(actions, self.rows), self.actions.kind == "velocity")

    def _game(self, layout: Layout, seed: int) -> _native.Game:
        if isinstance(layout, _native.Game):
            return layout._with_noise(seed)
        task = "basic" if layout.get("black") is None else "advanced"
        keys = {"name": "layout", "task": task, "dogs": self.dogs, **layout}
        line = json.dumps(keys, default=lambda value: np.asarray(value).tolist())
        return _native.Game._from_layout(self.settings.world, line, seed)

    def _check_memory(self) -> None:
        """Rust would abort the interpreter where NumPy raises."""
        sheep = self.settings.count * self.settings.sheep[1]
        needed = int(_native.bytes_needed(self.settings))
        try:
            np.empty(needed, np.uint8)
        except (MemoryError, ValueError):
            raise MemoryError(
                f"{self.rows} dogs and {sheep} sheep need about {needed / 2**30:.0f} GB; use fewer"
            ) from None
