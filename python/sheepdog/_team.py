"""A dog's program on real robots."""

import threading
from collections import deque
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
    """Call `act` once a tick, from any thread."""

    _team: _native.Team | None
    _count: int
    _advances: Positions
    _frames: deque[tuple[Positions, Positions]]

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
        self.__dict__.update(state | {"_lock": threading.Lock()})
        if self._frames:
            self._team = team = self._new_team(len(self._frames[0][0]), self._count)
            for dogs, sheep in self._frames:
                team.act(_rows(dogs), _rows(sheep))

    def act(self, dog_positions: ArrayLike, sheep_positions: ArrayLike) -> Positions:
        """Each dog's next position. A row of NaN is an animal that the tracker has lost.

        A shorter list of sheep is matched to those that the dogs know by position.
        """
        dogs, sheep = _checked("dog", dog_positions), _checked("sheep", sheep_positions)
        with self._lock:
            team, frames = self._team, self._frames
            count = self._sheep or max(len(sheep), self._count, self._black or 1)
            if team is None or count > self._count:
                team = self._new_team(len(frames[0][0]) if frames else len(dogs), count)
                frames = deque(maxlen=REMEMBERED // (len(dogs) + count + 20))
            moves = team.act(_rows(dogs), _rows(sheep))
            frames.append((dogs, sheep))
            self._team, self._count, self._frames = team, count, frames
            return moves

    def drive(self, poses: ArrayLike, sheep_positions: ArrayLike) -> Positions:
        """Each robot's (m/s, rad/s), from rows of its axle's (x, y, heading). Call it in place of `act`.

        A robot whose pose is lost or not finite is told to stop.
        """
        given = np.array(poses, np.float64)
        if given.ndim != 2 or given.shape[1] != 3:
            raise ValueError(f"poses must have the shape (n, 3), not {given.shape}")
        given[~np.isfinite(given).all(1)] = np.nan
        speed, turn, lookahead, acceleration = np.array(self._world.wheels(len(given))).T
        cos, sin = np.cos(given[:, 2]), np.sin(given[:, 2])
        at = given[:, :2] + np.stack([cos, sin], 1) * lookahead[:, None]
        x, y = (self.act(at, sheep_positions) - at).T
        ahead, rate, most = x * cos + y * sin, (y * cos - x * sin) / lookahead, 1 - 1e-6
        effort = np.maximum((abs(ahead) / speed + abs(rate) / turn) / most, 1)
        last, change = self._advances, most * acceleration
        ahead = np.clip(ahead / effort, last - change, last + change)
        room = turn * np.maximum(most - abs(ahead) / speed, 0)
        speeds: Positions = np.nan_to_num(np.stack([ahead, np.clip(rate / effort, -room, room)], 1))
        self._advances = speeds[:, 0]
        return speeds / self._world.tick_seconds

    def reset(self) -> None:
        """Forgets the game, for another to begin."""
        with self._lock:
            self._team, self._count, self._frames = None, 0, deque()
            self._advances = np.zeros(1)

    def _new_team(self, dogs: int, sheep: int) -> _native.Team:
        return _native.Team(self._dog._dog, self._world, (dogs, sheep, self._black), self._seed)


def _checked(animal: str, positions: ArrayLike) -> Positions:
    given = np.array(positions, np.float64)
    if given.size and (given.ndim != 2 or given.shape[1] != 2):
        raise ValueError(f"{animal} positions must have the shape (n, 2), not {given.shape}")
    return given.reshape(-1, 2)


def _rows(positions: Positions) -> list[list[float] | None]:
    return [None if np.isnan(row).any() else row.tolist() for row in positions]
