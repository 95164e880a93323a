"""Teams for Stable-Baselines3, which must be installed."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from ._vector import SheepdogVectorEnv

Indices = int | Iterable[int] | None


class SheepdogVecEnv(VecEnv):
    """One row for each dog, so that all dogs share one policy. It has masks for `MaskablePPO`.

    It takes the arguments of `SheepdogVectorEnv`.
    """

    def __init__(self, num_envs: int, *args: Any, **kwargs: Any) -> None:
        # Stable-Baselines3 stores an observation after the next step, so it needs a copy.
        kwargs |= {"autoreset_mode": "SameStep", "copy": True}
        self.env = SheepdogVectorEnv(num_envs, *args, **kwargs)
        super().__init__(num_envs, self.env.single_observation_space, self.env.single_action_space)

    def reset(self) -> Any:
        dogs = self.env._core.dogs
        seeds, each = self._seeds[::dogs], self._options[::dogs]
        options = {key: value for own in each for key, value in own.items() if key != "layout"}
        layouts = [own["layout"] for own in each if "layout" in own]
        if 0 < len(layouts) < len(each):
            raise ValueError("give every field a layout, or none")
        if layouts:
            options["layouts"] = layouts
        self._reset_seeds()
        self._reset_options()
        return self.env.reset(seed=seeds, options=options)[0]

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, given = self.env.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row in np.flatnonzero(terminated | truncated):
            infos[row] = {
                "terminal_observation": given["final_obs"][row],
                "TimeLimit.truncated": bool(truncated[row]),
                "is_success": bool(terminated[row]),
                "ticks": int(given["final_info"]["ticks"][row]),
            }
        return observations, rewards, terminated | truncated, infos

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> Any:
        return self.env.call("render")

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return self.env_method(attr_name, indices=indices)

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        values = list(
            self.env.call(attr_name) if self.has_attr(attr_name) else [None] * self.num_envs
        )
        for row in self._get_indices(indices):
            values[row] = value
        self.env.set_attr(attr_name, values)

    def env_method(
        self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any
    ) -> list[Any]:
        values = self.env.call(method_name, *args, **kwargs)
        return [values[row] for row in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
