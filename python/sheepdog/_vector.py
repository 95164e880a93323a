"""The Gymnasium vector environment, stepped in Rust on all cores."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ._actions import ActionKind, Floats
from ._core import Core, Count, check_render_mode, known_options
from ._native import STATE_SIZE, Game
from ._render import render
from ._world import WorldLike, whole

Flags = NDArray[np.bool_]


class SheepdogVectorEnv(VectorEnv[Floats, Any, NDArray[Any]]):
    """`num_envs` rows, one for each dog: field by field, then in order of id.

    With `copy=False`, observations are a read-only view that the next step overwrites.
    """

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.SAME_STEP,
        "render_modes": ["rgb_array"],
        "render_fps": 10,
    }

    def __init__(
        self,
        num_envs: int,
        dogs: int = 1,
        sheep: Count = 10,
        black: Count | None = None,
        *,
        world: WorldLike = "trials",
        action: ActionKind = "spot",
        observation: str | None = None,
        reward: Mapping[str, float] | None = None,
        max_ticks: int | None = None,
        max_episode_steps: int | None = None,
        unit: float | None = None,
        action_repeat: int | None = None,
        with_state: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        copy: bool = True,
        render_mode: str | None = None,
    ) -> None:
        self.num_envs = whole("num_envs", num_envs)
        fields, spare = divmod(self.num_envs, max(whole("dogs", dogs), 1))
        if spare:
            raise ValueError(f"num_envs counts dogs, so it must be a multiple of {dogs}")
        self.autoreset_mode = AutoresetMode.__members__.get(str(autoreset_mode)) or AutoresetMode(
            autoreset_mode
        )
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._core = Core(
            fields,
            dogs,
            sheep,
            black,
            world=world,
            action=action,
            observation=observation,
            reward=reward,
            max_ticks=max_ticks,
            max_steps=max_episode_steps,
            unit=unit,
            action_repeat=action_repeat,
            with_state=with_state,
            auto_reset=self.autoreset_mode == AutoresetMode.SAME_STEP,
        )
        self.copy = copy
        self.observation_names = self._core.names
        self.single_action_space = self._core.actions.space()
        self.single_observation_space = self._core.box(len(self._core.names))
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.state_space = batch_space(self._core.box(STATE_SIZE), fields)
        self.render_mode = check_render_mode(render_mode)
        self._ended = np.zeros(fields, bool)
        self._seeds: list[int | None] = [None] * fields
        self._attributes: dict[str, tuple[Any, ...]] = {}

    @property
    def games(self) -> list[Game]:
        """Each field's raw positions, global state and reward terms."""
        return self._core.fields.games()

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        """Field i gets `seed + i`, or its entry in a list.

        The options are `layout` for all, `layouts` with one for each field, and `reset_mask`.
        """
        given, fields = (
            known_options(options, ["layout", "layouts", "reset_mask"]),
            len(self._ended),
        )
        seeds, which = self._seed_list(seed), self._fields_of(given.get("reset_mask"))
        layouts = [given["layout"]] * fields if "layout" in given else given.get("layouts", [])
        if len(layouts) and not which.all():
            raise ValueError("layouts start every field, so they cannot go with a reset_mask")
        if isinstance(seed, int):
            super().reset(seed=seed)
        self._core.reset(self.np_random, seeds, layouts, which)
        self._ended &= ~which
        for field in np.flatnonzero(which):
            self._seeds[field] = self._seeds[field] if seeds[field] is None else seeds[field]
        return self._observe(np.repeat(which, self._core.dogs))

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        if self.autoreset_mode == AutoresetMode.DISABLED and self._ended.any():
            raise ValueError("some games have ended; reset those with options={'reset_mask': ...}")
        self._core.step(actions)
        if self._ended.any():
            self._core.fields.restart(self._ended.tolist(), [None] * len(self._ended))
        rewards, terminated, truncated = self._core.fields.results()
        observations, infos = self._observe(np.ones(self.num_envs, bool))
        ended = terminated | truncated
        if self.autoreset_mode != AutoresetMode.SAME_STEP:
            self._ended = ended[:: self._core.dogs].copy()
            infos |= self._figures(ended) if ended.any() else {}
        elif ended.any():
            infos |= self._endings(ended)
        return observations, rewards, terminated, truncated, infos

    def action_masks(self) -> NDArray[np.int8]:
        return self._core.actions.masks(self._core.fields.observation_buffer())

    def state(self) -> Floats:
        """One row for each field."""
        return self._core.fields.states()

    def render(self) -> Any:
        return tuple(map(render, self.games)) if self.render_mode else None

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each row, what a single environment would give for this attribute or method."""
        of_fields: dict[str, Any] = {
            "game": lambda: self.games,
            "state": self.state,
            "render": lambda: self.render() or [None] * len(self._seeds),
            "np_random_seed": lambda: self._seeds,
            "np_random": lambda: [np_random(seed)[0] for seed in self._seeds],
        }
        if name in self._attributes:
            values = self._attributes[name]
            return tuple(each(*args, **kwargs) if callable(each) else each for each in values)
        if name in of_fields:
            return tuple(each for each in of_fields[name]() for _ in range(self._core.dogs))
        if name == "action_masks":
            return tuple(self.action_masks())
        value = getattr(
            self, f"single_{name}" if name in ("action_space", "observation_space") else name
        )
        if callable(value):
            raise AttributeError(f"{name} cannot be called row by row; call it on the environment")  # noqa: TRY004
        return (value,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Keeps a value for each row. The games' own settings are fixed."""
        each = tuple(values) if isinstance(values, list | tuple) else (values,) * self.num_envs
        if len(each) != self.num_envs:
            raise ValueError(f"{len(each)} values were given for {self.num_envs} rows")
        self._attributes[name] = each

    def _seed_list(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        fields = len(self._ended)
        if seed is None:
            return [None] * fields
        if isinstance(seed, int | np.integer):
            return [(whole("a seed", int(seed), 64) + field) % 2**64 for field in range(fields)]
        if len(seed) != fields:
            raise ValueError(f"{len(seed)} seeds were given for {fields} fields; give one each")
        return list(seed)

    def _fields_of(self, mask: ArrayLike | None) -> Flags:
        rows = np.ones(self.num_envs, bool) if mask is None else np.asarray(mask)
        if rows.shape != (self.num_envs,) or rows.dtype != bool or not rows.any():
            raise ValueError(f"reset_mask must be {self.num_envs} booleans, with at least one true")
        teams = rows.reshape(-1, self._core.dogs)
        if (teams != teams[:, :1]).any():
            raise ValueError("reset_mask must be the same for all the dogs of a field")
        return teams[:, 0]

    def _observe(self, rows: Flags) -> tuple[Floats, dict[str, Any]]:
        fields = self._core.fields
        observations = fields.observations() if self.copy else fields.observation_buffer()
        return observations, self._masks(observations, rows)

    def _masks(self, observations: Floats, rows: Flags) -> dict[str, Any]:
        if self._core.actions.kind == "move":
            return {}
        masks = np.zeros((self.num_envs, sum(self._core.actions.choices)), np.int8)
        given = self._core.actions.masks(observations)
        masks[rows] = given[rows] if len(given) == self.num_envs else given
        return {"action_mask": masks, "_action_mask": rows}

    def _figures(self, ended: Flags) -> dict[str, Any]:
        figures = np.zeros((self.num_envs, 2), np.int64)
        figures[ended] = np.repeat(self._core.fields.episodes(), self._core.dogs, axis=0)
        ticks, score = figures.T
        return {"ticks": ticks, "_ticks": ended, "score": score, "_score": ended}

    def _endings(self, ended: Flags) -> dict[str, Any]:
        rows = np.flatnonzero(ended).tolist()
        finals = self._core.fields.final_observations(rows)
        last_seen = np.full(self.num_envs, None, object)
        for row, final in zip(rows, finals, strict=True):
            last_seen[row] = final
        return {
            "final_obs": last_seen,
            "_final_obs": ended,
            "final_info": self._masks(finals, ended) | self._figures(ended),
            "_final_info": ended,
        }
