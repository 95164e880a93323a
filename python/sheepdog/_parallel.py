"""The PettingZoo environment of one team."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from ._core import ActionKind, Core, Floats, action_space, box, check_render_mode
from ._native import MAX_TICKS, STATE_SIZE, Game
from ._render import render

Infos = dict[str, dict[str, Any]]


class SheepdogParallelEnv(ParallelEnv):
    """A team, named `dog_1` and up. `black` selects the advanced task."""

    metadata = {"name": "sheepdog_v1", "render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        dogs: int = 3,
        sheep: int = 50,
        black: int | None = None,
        *,
        action: ActionKind = "spot",
        observation: str = "v1",
        max_ticks: int = MAX_TICKS,
        render_mode: str | None = None,
    ) -> None:
        self._core = Core(1, (dogs, sheep, black), action, observation, max_ticks, False)
        self._random = np.random.default_rng()
        self.possible_agents = [f"dog_{number + 1}" for number in range(dogs)]
        self.agents: list[str] = []
        self.action_spaces = {dog: action_space(action) for dog in self.possible_agents}
        self.state_space = box(STATE_SIZE)
        self.render_mode = check_render_mode(render_mode)

    @property
    def game(self) -> Game:
        """The raw positions, the global state and the reward's terms."""
        return self._core.fields.games()[0]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self._core.observation_space

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Floats], Infos]:
        """`options["layout"]` sets the start."""
        self._core.reset(self._random, seed)
        if seed is not None:
            self._random = np.random.default_rng(seed)
        if options and "layout" in options:
            self._core.place([options["layout"]])
        self.agents = list(self.possible_agents)
        return self._observe()

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[dict[str, Floats], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise ValueError("no game is in progress; call reset")
        if set(actions) != set(self.agents):
            raise ValueError(f"give one action for each of {self.agents}")
        self._core.step([actions[dog] for dog in self.agents])
        rewards, terminated, truncated = (
            self._by_dog(each.tolist()) for each in self._core.fields.results()
        )
        if any(terminated.values()) or any(truncated.values()):
            self.agents = []
        observations, infos = self._observe()
        return observations, rewards, terminated, truncated, infos

    def state(self) -> Floats:
        return self.game.state

    def render(self) -> NDArray[np.uint8] | None:
        return render(self.game) if self.render_mode else None

    def _observe(self) -> tuple[dict[str, Floats], Infos]:
        observations = self._core.fields.observations()
        return self._by_dog(observations), self._by_dog(self._core.infos(observations))

    def _by_dog(self, values: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values, strict=True))
