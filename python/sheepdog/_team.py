"""A dog's program on real robots."""

import contextlib
import threading
from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

if TYPE_CHECKING:
    from ._dog import Dog

Positions = NDArray[np.float64]

# A copy of a team is brought up to date by showing it the frames so far, up to this many positions.
REMEMBERED = 1_000_000


class Team:
    """Call `act` or `drive` once a tick, from any thread."""

    _team: _native.Team | None
    _frames: deque[tuple[str, Positions, Positions, list[int]]]

    def __init__(
        self, dog: "Dog", world: _native.World, sheep: int | None, black: int | None, seed: int
    ) -> None:
        self._dog, self._world, self._seed = dog, world.as_map(), seed
        self._sheep, self._black = sheep, black
        self._lock = threading.Lock()
        self.reset()

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return self.__dict__ | {"_team": None, "_lock": None, "_frames": self._frames.copy()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state | {"_lock": threading.Lock(), "_frames": deque()})
        for frame in state["_frames"]:
            # If the first frames are forgotten, one that only a first frame is refused for may lead.
            with contextlib.suppress(ValueError):
                self._play(*frame)

    def act(
        self, dog_positions: ArrayLike, sheep_positions: ArrayLike, stopped: Iterable[int] = ()
    ) -> Positions:
        """Each dog's next position. A row of NaN is an animal that the tracker has lost.

        Sheep may come in any order. `stopped` has the rows of dogs that have broken down.
        """
        dogs = _checked("dog positions", dog_positions, 2)
        return self._play("act", dogs, _checked("sheep positions", sheep_positions, 2), [*stopped])

    def drive(
        self, poses: ArrayLike, sheep_positions: ArrayLike, stopped: Iterable[int] = ()
    ) -> Positions:
        """Each robot's (m/s, rad/s), from rows of its axle's (x, y, heading in radians).

        A robot whose pose is lost, or that does not move as it is told, is told to stop.
        """
        sheep = _checked("sheep positions", sheep_positions, 2)
        return self._play("drive", _checked("poses", poses, 3), sheep, [*stopped])

    def reset(self) -> None:
        """Forgets the game, for another to begin."""
        with self._lock:
            self._team, self._frames = None, deque()

    def _play(self, call: str, dogs: Positions, sheep: Positions, stopped: list[int]) -> Positions:
        with self._lock:
            team, frames = self._team, self._frames
            if team is None:
                sizes = (len(dogs), self._sheep, self._black)
                team = _native.Team(self._dog._dog, self._world, sizes, self._seed)
                frames = deque(maxlen=REMEMBERED // (len(dogs) + len(sheep) + 20))
            rows: Positions = getattr(team, call)(dogs.tolist(), sheep.tolist(), stopped)
            frames.append((call, dogs, sheep, stopped))
            self._team, self._frames = team, frames
            return rows


def _checked(name: str, rows: ArrayLike, width: int) -> Positions:
    given = np.array(rows, np.float64)
    if given.size and (given.ndim != 2 or given.shape[1] != width):
        raise ValueError(f"{name} must have the shape (n, {width}), not {given.shape}")
    return given.reshape(-1, width)
