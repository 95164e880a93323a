"""The PettingZoo environment of one team."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from ._actions import ActionKind, Floats
from ._core import Core, Count, check_render_mode, known_options
from ._native import STATE_SIZE, Game
from ._render import render
from ._world import WorldLike

Infos = dict[str, dict[str, Any]]


class SheepdogParallelEnv(ParallelEnv):
    """A team, named `dog_1` and up. `black` selects the advanced task."""

    metadata = {"name": "sheepdog_v1", "render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        dogs: int = 3,
        sheep: Count = 50,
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
            dogs,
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
        self.possible_agents = [f"dog_{number + 1}" for number in range(self._core.dogs)]
        self.agents: list[str] = []
        self.action_spaces = {dog: self._core.actions.space() for dog in self.possible_agents}
        self.observation_names = self._core.names
        self.observation_spaces = dict.fromkeys(
            self.possible_agents, self._core.box(len(self._core.names))
        )
        self.state_space = self._core.box(STATE_SIZE)
        self.render_mode = check_render_mode(render_mode)

    @property
    def game(self) -> Game:
        """The raw positions, the global state and the reward's terms."""
        return self._core.fields.games()[0]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Floats], Infos]:
        """`options["layout"]` sets the start."""
        given = known_options(options, ["layout"])
        layouts = [given["layout"]] if "layout" in given else []
        self._core.reset(np.random.default_rng(), [seed], layouts)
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
        return self._by_dog(observations), self._by_dog(
            self._core.actions.infos(observations, self._flat_mask)
        )

    def _by_dog(self, values: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values, strict=True))
