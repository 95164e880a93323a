"""A task for BenchMARL, which must be installed, on a batched TorchRL environment."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from benchmarl.environments.common import TaskClass
from tensordict import TensorDict
from torchrl.data import Bounded, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase

from ._native import STATE_SIZE
from ._vector import SheepdogVectorEnv

GROUP = "dogs"
# BenchMARL's evaluation plays and stores every step up to the limit, whenever its games end.
MAX_STEPS = 1000


class SheepdogTorchEnv(EnvBase):
    """`fields` teams. BenchMARL takes one categorical action, so a spot's three indices are raveled."""

    def __init__(
        self,
        fields: int,
        seed: int | None = None,
        device: Any = "cpu",
        *,
        dogs: int = 3,
        **settings: Any,
    ) -> None:
        super().__init__(device=device, batch_size=[fields])
        self.games = SheepdogVectorEnv(fields * dogs, dogs, autoreset_mode="Disabled", **settings)
        self.teams = (fields, dogs)
        self.actions = self.games._core.actions
        self._set_seed(seed)

        seen = {"observation": Unbounded((*self.teams, len(self.games.observation_names)))}
        if self.actions.kind == "spot":
            spots = int(np.prod(self.actions.choices))
            action = Categorical(spots, self.teams)
            seen["action_mask"] = Categorical(2, (*self.teams, spots), dtype=torch.bool)
        else:
            action = Bounded(-1.0, 1.0, (*self.teams, 2))
        self.observation_spec = self._spec(seen, state=Unbounded((fields, STATE_SIZE)))
        self.full_action_spec = self._spec({"action": action})
        self.full_reward_spec = self._spec({"reward": Unbounded((*self.teams, 1))})
        flag = Categorical(2, (fields, 1), dtype=torch.bool)
        flags = {name: flag.clone() for name in ("done", "terminated", "truncated")}
        self.full_done_spec = Composite(flags, shape=(fields,), device=device)

    def _spec(self, of_dogs: dict[str, Any], **of_field: Any) -> Composite:
        keys = {GROUP: Composite(of_dogs, shape=self.teams), **of_field}
        return Composite(keys, shape=self.batch_size, device=self.device)

    def _set_seed(self, seed: int | None) -> None:
        self.next_seed = seed

    def _reset(self, tensordict: Any = None, **kwargs: Any) -> TensorDict:
        fields = None if tensordict is None else tensordict.get("_reset", None)
        rows = None if fields is None else np.repeat(fields.cpu().numpy().ravel(), self.teams[1])
        seed, self.next_seed = self.next_seed, None
        return self._seen(self.games.reset(seed=seed, options={"reset_mask": rows})[0])

    def _step(self, tensordict: Any) -> TensorDict:
        chosen = tensordict[GROUP, "action"].detach().cpu().numpy()
        if self.actions.kind == "spot":
            chosen = np.stack(np.unravel_index(chosen, self.actions.choices), axis=-1)
        # BenchMARL's evaluation steps on until the last game has ended, and ended games just wait.
        core = self.games._core
        core.step(chosen.reshape(self.games.num_envs, -1))
        rewards, terminated, truncated = core.fields.results()
        result = self._seen(core.fields.observations())
        result[GROUP, "reward"] = torch.as_tensor(rewards).reshape(*self.teams, 1)
        for name, flags in [
            ("terminated", terminated),
            ("truncated", truncated),
            ("done", terminated | truncated),
        ]:
            result[name] = torch.as_tensor(flags.reshape(self.teams)[:, :1])
        return result

    def _seen(self, observations: Any) -> TensorDict:
        seen = {"observation": torch.as_tensor(observations).reshape(*self.teams, -1)}
        if self.actions.kind == "spot":
            slots, angles, distances = self.actions.choices
            filled = self.actions.masks(observations)[:, :slots].astype(bool)
            seen["action_mask"] = torch.as_tensor(
                filled.repeat(angles * distances, axis=1)
            ).reshape(*self.teams, -1)
        keys = {GROUP: TensorDict(seen, self.teams), "state": torch.as_tensor(self.games.state())}
        return TensorDict(keys, self.batch_size, device=self.device)


def _part(env: EnvBase, key: str | tuple[str, str]) -> Composite:
    """One entry of a single field's observation spec."""
    spec = env.observation_spec_unbatched.clone()
    for other in [each for each in spec.keys(True, True) if each != key]:
        del spec[other]
    if key == "state":
        del spec[GROUP]
    return spec


class SheepdogTask(TaskClass):
    """Takes the arguments of `SheepdogVectorEnv`, such as `dogs`, `sheep`, `world` and `max_ticks`."""

    def __init__(
        self, name: str = "herding", config: dict[str, Any] | None = None, **settings: Any
    ) -> None:
        super().__init__(name, {**(config or {}), **settings})

    def get_env_fun(
        self, num_envs: int, continuous_actions: bool, seed: int | None, device: Any
    ) -> Callable[[], EnvBase]:
        limit = {} if "max_ticks" in self.config else {"max_episode_steps": MAX_STEPS}
        settings = {**limit, **self.config, "action": self._action()}
        return lambda: SheepdogTorchEnv(num_envs, seed, device, **settings)

    def supports_continuous_actions(self) -> bool:
        return self._action() == "move"

    def supports_discrete_actions(self) -> bool:
        return self._action() == "spot"

    def max_steps(self, env: EnvBase) -> int:
        return int(env.games._core.most_steps())

    def has_render(self, env: EnvBase) -> bool:
        return False

    def group_map(self, env: EnvBase) -> dict[str, list[str]]:
        return {GROUP: [f"dog_{number + 1}" for number in range(env.teams[1])]}

    def observation_spec(self, env: EnvBase) -> Composite:
        return _part(env, (GROUP, "observation"))

    def state_spec(self, env: EnvBase) -> Composite:
        return _part(env, "state")

    def action_mask_spec(self, env: EnvBase) -> Composite | None:
        has_mask = self.supports_discrete_actions()
        return _part(env, (GROUP, "action_mask")) if has_mask else None

    def action_spec(self, env: EnvBase) -> Composite:
        return env.full_action_spec_unbatched

    def info_spec(self, env: EnvBase) -> None:
        return None

    @staticmethod
    def env_name() -> str:
        return "sheepdog"

    def _action(self) -> str:
        return str(self.config.get("action", "spot"))
