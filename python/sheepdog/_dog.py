"""Dogs: those that the command line knows, and policies written in Python."""

import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._actions import ActionKind, Actions, Floats
from ._parallel import SheepdogParallelEnv
from ._single import SheepdogEnv
from ._team import Team
from ._world import WorldLike, scale_of, sizes_of, whole, world_of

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

    If it has a parameter called `info`, that gets a `PolicyInfo`. The other settings are the world's
    own unless they are given, and a learned dog's own if the function is its `actions`.
    """

    def __init__(
        self,
        function: Callable[..., ArrayLike],
        name: str | None = None,
        *,
        action: ActionKind | None = None,
        observation: str | None = None,
        unit: float | None = None,
        action_repeat: int | None = None,
    ) -> None:
        self.function = function
        self.name: str = name or str(getattr(function, "__name__", type(function).__name__))
        self.action, self.observation = action, observation
        self.unit, self.action_repeat = unit, action_repeat
        owner = getattr(function, "__self__", None)
        self.dog = owner if isinstance(owner, Dog) else None
        try:
            self.wants_info = "info" in inspect.signature(function).parameters
        except ValueError:
            self.wants_info = False

    def settings(self, world: _native.World) -> dict[str, Any]:
        """The arguments of an environment in which it plays as it should."""
        usual = {
            "action": "spot",
            "observation": world.observation,
            "unit": None,
            "action_repeat": None,
        }
        own = usual if self.dog is None else self.dog._settings(world)
        return {key: getattr(self, key) or own[key] for key in usual}

    def act(
        self, actions: Actions, seen: Floats, dog: ArrayLike, game: ArrayLike, tick: ArrayLike
    ) -> Floats:
        if not self.wants_info:
            return actions.checked(self.function(seen), len(seen))
        columns = (np.full(len(seen), each, np.int64) for each in (dog, game, tick))
        info = PolicyInfo(actions.masks(seen), *columns)
        return actions.checked(self.function(seen, info=info), len(seen))

    def _player(self, name: str, world: _native.World) -> _native.Dog:
        own = self.settings(world)
        actions, games = Actions(own["action"], own["observation"], world), dict[int, int]()

        def act(seen: Floats, dogs: list[int], seed: int, tick: int) -> Floats:
            return self.act(actions, seen, dogs, games.setdefault(seed, len(games)), tick)

        scale = scale_of(own["unit"], own["action_repeat"])
        return _native.Dog.from_policy(
            name, own["observation"], world, scale, own["action"] == "velocity", act
        )


class Teacher:
    """Gives a dog's actions for the next step of one of our environments."""

    def __init__(self, dog: "Dog", env: Any, seed: int) -> None:
        self._dog, self._env, self._seed = dog, env.unwrapped, whole("seed", seed, 64)
        self._teacher = _native.Teacher(dog._dog, self._seed)
        settings = self._env._core.settings
        wanted = {"action": self._env._core.actions.kind, "observation": settings.observation}
        wanted |= dict(zip(["unit", "action_repeat"], settings.scale, strict=True))
        try:
            self._is_own = dog._settings(settings.world) == wanted
        except (ImportError, ValueError):
            self._is_own = False
        self._width = len(_native.row_names(settings.observation, settings.world, False))

    def __reduce__(self) -> tuple[Any, ...]:
        return Teacher, (self._dog, self._env, self._seed)

    def __call__(self) -> Any:
        core = self._env._core
        as_spots = core.actions.kind == "spot"
        if self._is_own and core.actions.kind != "move":
            rows = self._dog.actions(core.fields.observations()[:, : self._width])
        elif core.actions.kind == "velocity":
            raise ValueError(
                "only a dog that learned velocities with these settings can teach them"
            )
        else:
            actions = self._teacher.actions(core.fields, as_spots)
            rows = np.array(actions, np.int64 if as_spots else np.float32)
        if isinstance(self._env, SheepdogParallelEnv):
            return dict(zip(self._env.possible_agents, rows, strict=True))
        return rows[0] if isinstance(self._env, SheepdogEnv) else rows


class Dog:
    """A dog that the command line knows. `load` makes one, which holds its own weights and world."""

    def __init__(
        self, source: str, play: Play = "default", files: dict[str, bytes] | None = None
    ) -> None:
        if play not in ("default", "greedy", "sampled"):
            raise ValueError(f"play must be 'default', 'greedy' or 'sampled', not {play!r}")
        self.name, self._play = source, play
        self._dog = _native.Dog(source, play, files)

    def __repr__(self) -> str:
        return f"sheepdog.load({self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Dog, (self.name, self._play, self._dog.files())

    def team(
        self,
        world: WorldLike | None = None,
        black: int | None = None,
        seed: int = 0,
        *,
        sheep: int | None = None,
        log: str | os.PathLike[str] | None = None,
    ) -> Team:
        """The world is the dog's own unless one is given, and `sheep` as many as it has seen.

        Each game is added to the file `log`, as tracks.
        """
        counts = sheep and whole("sheep", sheep), black and whole("black", black)
        return Team(self, place_of([self], world), *counts, whole("seed", seed, 64), log)

    def export(
        self,
        out: str | os.PathLike[str],
        format: str = "python",
        world: WorldLike | None = None,
        *,
        dogs: int | None = None,
        sheep: int | None = None,
        force: bool = False,
    ) -> None:
        """Writes a learned dog as `sheepdog export` does, for the ground of its own world unless one is given."""
        sizes = sizes_of(dogs, sheep, None)
        self._network.export(
            format,
            out,
            place_of([self], world),
            sizes[:2] if sizes else None,
            self._dog.inputs(),
            force,
        )

    def teacher(self, env: Any, seed: int = 0) -> Callable[[], Any]:
        """A function that gives this dog's actions for the next step of one of our environments."""
        return Teacher(self, env, seed)

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments of an environment in which a learned dog's `actions` play as it trained."""
        world = place_of([self], None)
        return {"world": world} | self._settings(world)

    @property
    def observation(self) -> str:
        """The name of the observation that a learned dog takes."""
        return self._network.observation

    def actions(self, observations: ArrayLike) -> NDArray[Any]:
        """A learned dog's likeliest action for one observation, or for each of many."""
        actions = self._run(observations)[0]
        return actions.astype(np.int64) if self._network.action != "move" else actions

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
        return _native.network(self._dog)

    def _settings(self, world: _native.World) -> dict[str, Any]:
        unit, repeat = self._network.scale(world)
        own = {"action": self._network.action, "observation": self.observation}
        return own | {"unit": unit, "action_repeat": repeat}

    def _run(self, observations: ArrayLike) -> list[Floats]:
        given = np.ascontiguousarray(observations, np.float32)
        if given.size == 0:
            raise ValueError("there are no observations")
        outputs = self._network.run(given.reshape(-1, given.shape[-1]))
        return [np.array(each, np.float32).reshape(*given.shape[:-1], -1) for each in outputs]

    def _player(self, name: str, world: _native.World) -> _native.Dog:
        return self._dog.named(name)


class Controller(Dog):
    """A hand-written dog. `function(dog, dogs, sheep)` returns the next position of dog number `dog`.

    The positions are as that dog perceives them, with a row of NaN for an animal out of its sight.
    """

    def __init__(
        self,
        function: Callable[[int, NDArray[np.float64], NDArray[np.float64]], ArrayLike],
        name: str | None = None,
    ) -> None:
        def checked(dog: int, dogs: NDArray[np.float64], sheep: NDArray[np.float64]) -> Any:
            position = np.asarray(function(dog, dogs, sheep), np.float64)
            if position.shape != (2,):
                raise ValueError(f"{self.name} must return (x, y), not the shape {position.shape}")
            return position.tolist()

        self.function, self._play = function, "default"
        self.name = name or str(getattr(function, "__name__", type(function).__name__))
        self._dog = _native.Dog.from_function(self.name, checked)

    def __repr__(self) -> str:
        return f"sheepdog.Controller({self.name})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Controller, (self.function, self.name)


def load(dog: str | os.PathLike[str], play: Play = "default") -> Dog:
    """A built-in name, a dog file, a run folder, `exec:COMMAND`, `java:FOLDER` or `team:DOG,DOG`."""
    # A `Run` holds the dog that it ended with.
    own = getattr(dog, "dog", None)
    if isinstance(own, Dog):
        return own if play == own._play else Dog(own.name, play, own._dog.files())
    return Dog(os.fspath(dog), play)


def place_of(players: Iterable[Dog | Policy], world: WorldLike | None) -> _native.World:
    """The world given, or else the one that the learned ones among `players` trained in."""
    if world is not None:
        return world_of(world)
    dogs = (each.dog if isinstance(each, Policy) else each for each in players)
    return _native.Dog.world_of([dog._dog for dog in dogs if dog is not None])
