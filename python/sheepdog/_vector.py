"""The Gymnasium vector environment, stepped in Rust on all cores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ._core import ActionKind, Core, Floats, box, check_render_mode
from ._native import MAX_TICKS, STATE_SIZE, Game
from ._render import render


class SheepdogVectorEnv(VectorEnv[Floats, Any, NDArray[Any]]):
    """`num_envs` rows, one for each dog: field by field, then in order of id."""

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.SAME_STEP,
        "render_modes": ["rgb_array"],
        "render_fps": 10,
    }

    def __init__(
        self,
        num_envs: int,
        dogs: int = 1,
        sheep: int = 10,
        black: int | None = None,
        *,
        action: ActionKind = "spot",
        observation: str = "v1",
        max_ticks: int = MAX_TICKS,
        render_mode: str | None = None,
    ) -> None:
        fields, spare = divmod(num_envs, max(dogs, 1))
        if spare:
            raise ValueError(f"num_envs counts dogs, so it must be a multiple of {dogs}")
        self._core = Core(fields, (dogs, sheep, black), action, observation, max_ticks, True)
        self.num_envs = num_envs
        self.single_action_space = self._core.action_space
        self.single_observation_space = self._core.observation_space
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.state_space = batch_space(box(STATE_SIZE), fields)
        self.render_mode = check_render_mode(render_mode)

    @property
    def games(self) -> list[Game]:
        """Each field's raw positions, global state and reward terms."""
        return self._core.fields.games()

    def reset(
        self,
        *,
        seed: int | Sequence[int] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        """Takes one seed, or one for each field. `options["layouts"]` sets the starts."""
        if isinstance(seed, Sequence):
            self._core.fields.reset_each(seed)
        else:
            super().reset(seed=seed)
            self._core.reset(self.np_random, seed)
        if options and "layouts" in options:
            self._core.place(options["layouts"])
        return self._observe()

    def step(
        self, actions: ArrayLike
    ) -> tuple[Floats, Floats, NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        self._core.step(actions)
        rewards, terminated, truncated = self._core.fields.results()
        observations, infos = self._observe()
        ended = terminated | truncated
        if ended.any():
            infos |= self._endings(ended)
        return observations, rewards, terminated, truncated, infos

    def state(self) -> Floats:
        """One row for each field."""
        return np.stack([game.state for game in self.games])

    def render(self) -> Any:
        return tuple(map(render, self.games)) if self.render_mode else None

    def _observe(self) -> tuple[Floats, dict[str, Any]]:
        observations = self._core.fields.observations()
        if self._core.kind == "move":
            return observations, {}
        masks, everyone = self._core.masks(observations), np.ones(self.num_envs, bool)
        return observations, {"action_mask": masks, "_action_mask": everyone}

    def _endings(self, ended: NDArray[np.bool_]) -> dict[str, Any]:
        last_seen = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended).tolist():
            last_seen[row] = self._core.fields.final_observation(row)
        figures = np.zeros((self.num_envs, 2), np.int64)
        figures[ended] = np.repeat(self._core.fields.episodes(), self._core.dogs, axis=0)
        ticks, score = figures.T
        return {
            "final_obs": last_seen,
            "_final_obs": ended,
            "final_info": {"ticks": ticks, "_ticks": ended, "score": score, "_score": ended},
            "_final_info": ended,
        }
