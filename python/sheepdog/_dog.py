"""Dogs: those that the command line knows, and policies written in Python."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._actions import ActionKind, Actions, Floats
from ._parallel import SheepdogParallelEnv
from ._single import SheepdogEnv
from ._world import WorldLike, whole, world_of

Play = Literal["default", "greedy", "sampled"]


def require_learning() -> None:
    if not _native.HAS_LEARNING:
        raise ImportError("this sheepdog was built with --no-default-features; reinstall it whole")


@dataclass(frozen=True)
class PolicyInfo:
    """One entry for each row of observations."""

    mask: NDArray[np.int8]
    dog: NDArray[np.int64]
    game: NDArray[np.int64]
    tick: NDArray[np.int64]


class Policy:
    """A function from observations to actions, one row for each dog.

    If it has a parameter called `info`, that gets a `PolicyInfo`. The observation is the world's
    own unless one is named.
    """

    def __init__(
        self,
        function: Callable[..., ArrayLike],
        name: str | None = None,
        *,
        action: ActionKind = "spot",
        observation: str | None = None,
    ) -> None:
        self.function = function
        self.name: str = name or str(getattr(function, "__name__", type(function).__name__))
        self.action = action
        self.observation = observation
        try:
            self.wants_info = "info" in inspect.signature(function).parameters
        except ValueError:
            self.wants_info = False

    def act(
        self, actions: Actions, seen: Floats, dog: ArrayLike, game: ArrayLike, tick: ArrayLike
    ) -> Floats:
        if not self.wants_info:
            return actions.checked(self.function(seen), len(seen))
        columns = (np.full(len(seen), each, np.int64) for each in (dog, game, tick))
        info = PolicyInfo(actions.masks(seen), *columns)
        return actions.checked(self.function(seen, info=info), len(seen))

    def _player(self, name: str, world: _native.World) -> _native.Dog:
        observation = self.observation or world.observation
        actions, games = Actions(self.action, observation), dict[int, int]()

        def act(seen: Floats, dogs: list[int], seed: int, tick: int) -> Floats:
            return self.act(actions, seen, dogs, games.setdefault(seed, len(games)), tick)

        return _native.Dog.from_policy(name, observation, act)


class Team:
    """A dog's program on real robots. Call `act` once a tick."""

    def __init__(
        self,
        dog: _native.Dog,
        world: _native.World,
        sheep: int | None,
        black: int | None,
        seed: int,
    ) -> None:
        self._dog, self._world, self._seed = dog, world, seed
        self._sheep, self._black = sheep, black
        self._team: _native.Team | None = None

    def act(self, dog_positions: ArrayLike, sheep_positions: ArrayLike) -> NDArray[np.float64]:
        """Each dog's next position. A row of NaN is an animal that the tracker has lost.

        A shorter list of sheep is matched to those that the dogs know by position.
        """
        dogs, sheep = _rows("dog", dog_positions), _rows("sheep", sheep_positions)
        sizes = (len(dogs), self._sheep or len(sheep), self._black)
        team = self._team or _native.Team(self._dog, self._world, sizes, self._seed)
        moves = team.act(dogs, sheep)
        self._team = team
        return moves

    def reset(self) -> None:
        """Forgets the game, for another to begin."""
        self._team = None


def _rows(animal: str, positions: ArrayLike) -> list[list[float] | None]:
    given = np.asarray(positions, np.float64)
    if given.size and (given.ndim != 2 or given.shape[1] != 2):
        raise ValueError(f"{animal} positions must have the shape (n, 2), not {given.shape}")
    return [None if np.isnan(row).any() else row.tolist() for row in given.reshape(-1, 2)]


class Dog:
    """A dog that the command line knows. `load` makes one."""

    def __init__(self, source: str, play: Play = "default") -> None:
        if play not in ("default", "greedy", "sampled"):
            raise ValueError(f"play must be 'default', 'greedy' or 'sampled', not {play!r}")
        self.name, self._play = source, play
        self._dog = _native.Dog(source, source, play)

    def __repr__(self) -> str:
        return f"sheepdog.load({self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Dog, (self.name, self._play)

    def team(
        self,
        world: WorldLike | None = None,
        black: int | None = None,
        seed: int = 0,
        *,
        sheep: int | None = None,
    ) -> Team:
        """The world is the dog's own unless one is given, and `sheep` is as many as `act` first gets."""
        where = _native.Dog.world_of([self.name]) if world is None else world_of(world)
        counts = sheep and whole("sheep", sheep), black and whole("black", black)
        return Team(self._dog, where, *counts, whole("seed", seed, 64))

    def teacher(self, env: Any, seed: int = 0) -> Callable[[], Any]:
        """A function that gives this dog's actions for the next step of one of our environments."""
        inner = env.unwrapped
        core, teacher = inner._core, _native.Teacher(self._dog, whole("seed", seed, 64))
        as_spots = core.actions.kind == "spot"
        is_own = self._plays((core.settings.observation, "spot")) and as_spots
        width = len(_native.row_names(core.settings.observation, False))

        def actions() -> Any:
            if is_own:
                rows = self.actions(core.fields.observations()[:, :width])
            else:
                rows = np.array(
                    teacher.actions(core.fields, as_spots), np.int64 if as_spots else np.float32
                )
            if isinstance(inner, SheepdogParallelEnv):
                return dict(zip(inner.possible_agents, rows, strict=True))
            return rows[0] if isinstance(inner, SheepdogEnv) else rows

        return actions

    @property
    def observation(self) -> str:
        """The name of the observation that a learned dog takes."""
        return self._network.observation

    def actions(self, observations: ArrayLike) -> NDArray[Any]:
        """A learned dog's likeliest action for one observation, or for each of many."""
        actions = self._run(observations)[0]
        return actions.astype(np.int64) if self._network.action == "spot" else actions

    def logits(self, observations: ArrayLike) -> dict[str, Floats]:
        """Of `candidate`, and of `angle` and `distance` given the likeliest candidate.

        A dog with raw moves has `mean` and `log_std`, in units of length.
        """
        slots, angles, _ = _native.SPOT_CHOICES
        candidate, rest = np.split(self._run(observations)[1], [slots], axis=-1)
        if self._network.action == "move":
            return {"mean": rest[..., ::2], "log_std": rest[..., 1::2]}
        return {"candidate": candidate, "angle": rest[..., :angles], "distance": rest[..., angles:]}

    @cached_property
    def _network(self) -> "_native.Network":
        require_learning()
        return _native.network(self.name)

    def _plays(self, interface: tuple[str, str]) -> bool:
        try:
            return (self._network.observation, self._network.action) == interface
        except (ImportError, ValueError):
            return False

    def _run(self, observations: ArrayLike) -> list[Floats]:
        given = np.ascontiguousarray(observations, np.float32)
        if given.size == 0:
            raise ValueError("there are no observations")
        outputs = self._network.run(given.reshape(-1, given.shape[-1]))
        return [np.array(each, np.float32).reshape(*given.shape[:-1], -1) for each in outputs]

    def _player(self, name: str, world: _native.World) -> _native.Dog:
        return self._dog.named(name)


def load(dog: str | os.PathLike[str], play: Play = "default") -> Dog:
    """A built-in name, a dog file, a run folder, `exec:COMMAND`, `java:FOLDER` or `team:DOG,DOG`."""
    return Dog(os.fspath(dog), play)
