"""A dog's program on real robots."""

import contextlib
import json
import os
import threading
from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._log import Log

if TYPE_CHECKING:
    from ._dog import Dog

Positions = NDArray[np.float64]

# A copy of a team is brought up to date by showing it the frames so far, up to this many positions.
REMEMBERED = 1_000_000


class Team:
    """Call `act` or `drive` for each frame, from any thread."""

    _team: _native.Team | None
    _frames: deque[tuple[str, Positions, tuple[Any, ...], str | None]]
    # The JSON of the last goal that was set.
    _goal: str | None

    def __init__(
        self,
        dog: "Dog",
        world: _native.World,
        sheep: int | None,
        black: int | None,
        seed: int,
        log: str | os.PathLike[str] | None,
    ) -> None:
        self._dog, self._world, self._seed = dog, world.as_map(), seed
        self._sheep, self._black, self._path = sheep, black, log
        self._lock = threading.RLock()
        self.reset()

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return self.__dict__ | {"_team": None, "_lock": None, "_frames": self._frames.copy()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(
            state | {"_lock": threading.RLock(), "_frames": deque(), "_goal": None, "_log": None}
        )
        for *frame, goal in [*state["_frames"], (state["_goal"],)]:
            if goal != self._goal:
                self.set_goal(json.loads(goal))
            # If the first frames are forgotten, one that only a first frame is refused for may lead.
            with contextlib.suppress(ValueError):
                if frame:
                    self._play(*frame)
        self._log = Log(self._path) if self._path else None

    def act(
        self,
        dog_positions: ArrayLike,
        sheep_positions: ArrayLike,
        stopped: Iterable[int] = (),
        *,
        time: float | None = None,
        avoid: ArrayLike = (),
    ) -> Positions:
        """Each dog's next position. A row of NaN is an animal that the tracker has lost.

        Sheep may come in any order. `stopped` has the rows of dogs that have broken down. `time` is the
        frame's in seconds, and `avoid` has rows of x, y and a radius.
        """
        dogs = _checked("dog positions", dog_positions, 2)
        return self._play("act", dogs, _frame(sheep_positions, stopped, avoid, time))

    def drive(
        self,
        poses: ArrayLike,
        sheep_positions: ArrayLike,
        stopped: Iterable[int] = (),
        *,
        time: float | None = None,
        avoid: ArrayLike = (),
    ) -> Positions:
        """Each robot's (m/s, rad/s), from rows of its axle's (x, y, heading in radians).

        A robot whose pose is lost, or that does not move as it is told, is told to stop.
        """
        frame = _frame(sheep_positions, stopped, avoid, time)
        return self._play("drive", _checked("poses", poses, 3), frame)

    def set_goal(self, goal: dict[str, Any]) -> None:
        """Takes a shape like {"circle": [3, 2, 0.6]}, in place of all goals. The dogs keep what they know."""
        shape = json.dumps(goal, default=lambda numbers: np.asarray(numbers, float).tolist())
        with self._lock:
            (self._team or self._new(1)).set_goal(shape)
            self._goal = shape

    @property
    def status(self) -> dict[str, Any]:
        """What each robot is doing and why, how these sheep differ from the briefing, and the ticks held."""
        with self._lock:
            status: dict[str, Any] = json.loads((self._team or self._new(1)).status())
            return status if self._team else status | {"robots": []}

    def reset(self) -> None:
        """Forgets the game and any goal that was set, for another to begin."""
        with self._lock:
            self._team, self._frames, self._goal, self._logged = None, deque(), None, -1.0
            self._log = Log(self._path) if self._path else None

    def _new(self, dogs: int) -> _native.Team:
        team = _native.Team(
            self._dog._dog, self._world, (dogs, self._sheep, self._black), self._seed
        )
        if self._goal:
            team.set_goal(self._goal)
        return team

    def _play(self, call: str, dogs: Positions, frame: tuple[Any, ...]) -> Positions:
        with self._lock:
            team, frames = self._team or self._new(len(dogs)), self._frames
            if self._team is None:
                frames = deque(maxlen=REMEMBERED // (len(dogs) + len(frame[0]) + 20))
            sheep, stopped, avoid, time = frame
            rows: Positions = getattr(team, call)(
                dogs.tolist(), (sheep.tolist(), stopped, avoid.tolist(), time)
            )
            frames.append((call, dogs, frame, self._goal))
            self._team, self._frames = team, frames
            if self._log:
                seconds, animals = team.percept()
                if seconds > self._logged:
                    self._log.add(seconds, *(it @ np.array([1, 1j]) for it in animals))
                self._logged = seconds
            return rows


def _frame(
    sheep: ArrayLike, stopped: Iterable[int], avoid: ArrayLike, time: float | None
) -> tuple[Any, ...]:
    return (
        _checked("sheep positions", sheep, 2),
        [*stopped],
        _checked("things to avoid", avoid, 3),
        time,
    )


def _checked(name: str, rows: ArrayLike, width: int) -> Positions:
    given = np.array(rows, np.float64)
    if given.size and (given.ndim != 2 or given.shape[1] != width):
        raise ValueError(f"{name} must have the shape (n, {width}), not {given.shape}")
    return given.reshape(-1, width)
