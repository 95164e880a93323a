"""The Gymnasium environment of one dog."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import ActionKind, Core, Floats, check_render_mode
from ._native import MAX_TICKS, Game
from ._render import render


class SheepdogEnv(gymnasium.Env[Floats, Any]):
    """One dog. `black` selects the advanced task."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        sheep: int = 10,
        black: int | None = None,
        *,
        action: ActionKind = "spot",
        observation: str = "v1",
        max_ticks: int = MAX_TICKS,
        render_mode: str | None = None,
    ) -> None:
        self._core = Core(1, (1, sheep, black), action, observation, max_ticks, False)
        self.action_space = self._core.action_space
        self.observation_space = self._core.observation_space
        self.render_mode = check_render_mode(render_mode)

    @property
    def game(self) -> Game:
        """The raw positions, the global state and the reward's terms."""
        return self._core.fields.games()[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """`options["layout"]` sets the start."""
        super().reset(seed=seed)
        self._core.reset(self.np_random, seed)
        if options and "layout" in options:
            self._core.place([options["layout"]])
        return self._observe()

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        self._core.step(np.asarray(action)[None])
        reward, terminated, truncated = self._core.fields.results()
        seen, info = self._observe()
        return seen, float(reward[0]), bool(terminated[0]), bool(truncated[0]), info

    def action_masks(self) -> NDArray[np.int8]:
        return self._core.masks(self._core.fields.observations()).ravel()

    def render(self) -> Any:
        return render(self.game) if self.render_mode else None

    def _observe(self) -> tuple[Floats, dict[str, Any]]:
        observations = self._core.fields.observations()
        return observations[0], self._core.infos(observations)[0]
