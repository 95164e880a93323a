"""The Gymnasium environment of one dog."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._actions import ActionKind, Floats
from ._core import Core, Count, check_render_mode, known_options
from ._native import Game
from ._render import render
from ._world import WorldLike


class SheepdogEnv(gymnasium.Env[Floats, Any]):
    """One dog. `black` selects the advanced task."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        sheep: Count = 10,
        black: Count | None = None,
        *,
        world: WorldLike = "trials",
        action: ActionKind = "spot",
        observation: str | None = None,
        reward: Mapping[str, float] | None = None,
        max_ticks: int | None = None,
        unit: float | None = None,
        action_repeat: int | None = None,
        with_state: bool = False,
        flat_mask: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self._core = Core(
            1,
            1,
            sheep,
            black,
            world=world,
            action=action,
            observation=observation,
            reward=reward,
            max_ticks=max_ticks,
            unit=unit,
            action_repeat=action_repeat,
            with_state=with_state,
            auto_reset=False,
        )
        self._flat_mask = flat_mask
        self.action_space = self._core.actions.space()
        self.observation_names = self._core.names
        self.observation_space = self._core.box(len(self._core.names))
        self.render_mode = check_render_mode(render_mode)

    @property
    def game(self) -> Game:
        """The raw positions, the global state and the reward's terms."""
        return self._core.fields.games()[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """`options["layout"]` sets the start."""
        given = known_options(options, ["layout"])
        super().reset(seed=seed)
        self._core.reset(self.np_random, [seed], [given["layout"]] if "layout" in given else [])
        return self._observe()

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        self._core.step(np.asarray(action)[None])
        reward, terminated, truncated = self._core.fields.results()
        seen, info = self._observe()
        for ticks, score in self._core.fields.episodes():
            info |= {"ticks": ticks, "score": score}
        return seen, float(reward[0]), bool(terminated[0]), bool(truncated[0]), info

    def action_masks(self) -> NDArray[np.int8]:
        return self._core.actions.masks(self._core.fields.observations()).ravel()

    def state(self) -> Floats:
        return self.game.state

    def render(self) -> Any:
        return render(self.game) if self.render_mode else None

    def _observe(self) -> tuple[Floats, dict[str, Any]]:
        observations = self._core.fields.observations()
        return observations[0], self._core.actions.infos(observations, self._flat_mask)[0]
