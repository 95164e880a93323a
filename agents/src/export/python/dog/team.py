"""Robots in a real loop. No frame after the first is refused for what it holds."""

from __future__ import annotations

from typing import Any

import numpy as np

from .data import MAPS, WORLD
from .dogs import Dogs
from .head import Array
from .matcher import Matcher
from .plane import cut, points
from .wheels import Wheels



def checked(name: str, rows: Any, width: int) -> Array:
    """Rows that are not finite become NaN."""
    given = np.array(rows, float)
    if given.size and (given.ndim != 2 or given.shape[1] != width):
        raise ValueError(f"{name} must have the shape (n, {width}), not {given.shape}")
    given = given.reshape(-1, width)
    given[~np.isfinite(given).all(1)] = np.nan
    return given


def admitted(name: str, rows: Array, is_first: bool) -> Array:
    """Drops the rows that are far outside the field, and moves the others within its walls."""
    inside = rows.clip(*WORLD["limits"])
    is_far = np.hypot(*np.nan_to_num(inside - rows).clip(-1e100, 1e100).T) > WORLD["tolerance"]
    if is_first and is_far.any():
        raise ValueError(f"row {is_far.argmax()} of the {name} is far outside the field; check the origin and the unit")
    return np.where(is_far, np.nan, points(inside))


class Team:
    """The dogs of one game, which look for so many `sheep`, or else for as many as they have seen.

    With `black`, only the first so many sheep must go in, and the others stay out.
    """

    def __init__(self, black: int | None = None, seed: int = 0, sheep: int | None = None) -> None:
        if (sheep is not None and sheep < max(black or 0, 1)) or (black or 0) < 0:
            raise ValueError(f"there cannot be {sheep} sheep, of which {black or 'all'} are black")
        self.black, self.seed, self.sheep = black, seed, sheep
        self.reset()

    def reset(self) -> None:
        """Forgets the game, for another to begin."""
        self.bodies: list[Any] = []

    def act(self, dog_positions: Any, sheep_positions: Any, stopped: Any = ()) -> Array:
        """Each dog's next position. A row of NaN is an animal that the tracker has lost.

        Sheep may come in any order. `stopped` has the rows of dogs that have broken down.
        """
        given, is_first = checked("dog positions", dog_positions, 2), not self.bodies
        bodies, places = self._dealt(len(given)), admitted("dog positions", given, is_first)
        rows = admitted("sheep positions", checked("sheep positions", sheep_positions, 2), is_first)
        if is_first:
            self.bodies, self.blind, self.wheels = bodies, 0, [Wheels(it) for it in bodies]
            self.matcher = Matcher(self.sheep, self.black, bodies[0]["noise"])
            self.dogs = Dogs(bodies, self.black, self.seed)
        seen, dogs, known = self.matcher.number(rows), points(given), np.flatnonzero(np.isfinite(places))
        places[known] = [MAPS[bodies[it]["map"]].way_back(places[it]) for it in known]
        wanted = self.dogs.moves(places, seen, np.isin(np.arange(len(bodies)), list(stopped)))
        self.blind = 0 if np.isfinite(seen).any() else self.blind + 1
        is_blind = self.blind > (0.5 / WORLD["tick_seconds"] if WORLD["tick_seconds"] else 5)
        moves = np.full(len(bodies), complex(np.nan, np.nan))
        for it in known:
            if is_blind and not bodies[it]["is_short_sighted"]:
                moves[it] = dogs[it]
            elif places[it] == dogs[it]:
                moves[it] = wanted[it]
            else:
                moves[it] = dogs[it] + cut(wanted[it] - dogs[it], bodies[it]["speed"] * (1 - 1e-9))
        return np.stack([moves.real, moves.imag], 1)

    def drive(self, poses: Any, sheep_positions: Any, stopped: Any = ()) -> Array:
        """Each robot's (m/s, rad/s), from rows of its axle's (x, y, heading in radians).

        A robot whose pose is lost, or that does not move as it is told, is told to stop.
        """
        given = checked("poses", poses, 3)
        lookaheads = [body["lookahead"] for body in self._dealt(len(given))]
        if not (WORLD["tick_seconds"] and all(lookaheads)):
            raise ValueError("`drive` needs a world with `tick_seconds` and `dogs.turn`; use `act`")
        headings = np.nan_to_num(given[:, 2])
        if not self.bodies and abs(headings).max() > 2 * np.pi + 0.5:
            raise ValueError("the headings look like degrees; give radians, from -pi to 2 pi")
        at = points(given[:, :2]) + np.exp(1j * headings) * lookaheads
        steps = points(self.act(np.stack([at.real, at.imag], 1), sheep_positions, stopped)) - at
        speeds = [
            wheels.drive(place, heading, step) if np.isfinite(step) else wheels.stop()
            for wheels, place, heading, step in zip(self.wheels, at, headings, steps)
        ]
        return np.array(speeds) / WORLD["tick_seconds"]

    def _dealt(self, count: int) -> list[Any]:
        if count == 0 or len(self.bodies) not in (0, count):
            raise ValueError(f"{count} dogs were given for a game of {len(self.bodies) or 'at least 1'}")
        standard, *kinds = WORLD["bodies"]
        return ([kind for kind in kinds for _ in range(kind["most"])] + [standard] * count)[:count]
