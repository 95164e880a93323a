"""Robots in a real loop. No frame after the first is refused for what it holds."""

from __future__ import annotations

from typing import Any

import numpy as np

from .data import MAPS, PASTURE, WORLD
from .dogs import Dogs
from .frame import Clock, admitted, between, checked
from .goal import goals_of, holds, with_goal
from .head import Array
from .log import Log
from .matcher import Matcher
from .pilot import Percept
from .plane import cut, points
from .report import WORDS, Gauge
from .wheels import Wheels


class Team:
    """The dogs of one game, which look for so many `sheep`, or else for as many as they have seen.

    With `black`, only the first so many sheep must go in, and the others stay out. Each game is
    added to the file `log`, as tracks.
    """

    def __init__(
        self, black: int | None = None, seed: int = 0, sheep: int | None = None, log: Any = None
    ) -> None:
        if (sheep is not None and sheep < max(black or 0, 1)) or (black or 0) < 0:
            raise ValueError(f"there cannot be {sheep} sheep, of which {black or 'all'} are black")
        self.black, self.seed, self.sheep, self.path = black, seed, sheep, log
        self.reset()

    def reset(self) -> None:
        """Forgets the game and any goal that was set, for another to begin."""
        # The standard dog and each kind, with the maps of this team's goal.
        self.kinds: list[Any] = [
            dict(it, ground=MAPS[it["map"]], pasture=PASTURE) for it in WORLD["bodies"]
        ]
        self.bodies: list[Any] = []
        self.doing: list[str] = []
        self.then, self.held, self.blind = WORLD["then"], 0, 0
        self.clock, self.gauge, self.log = Clock(), Gauge(), Log(self.path) if self.path else None

    def set_goal(self, goal: Any) -> None:
        """Takes a shape like {"circle": [3, 2, 0.6]}, in place of all goals. The dogs keep what they know."""
        goals, centre = goals_of(goal)
        maps = [it.with_goal(goals, centre) for it in MAPS]
        for kind in self.kinds:
            kind.update(ground=maps[kind["map"]], pasture=maps[WORLD["sheep_map"]])
            kind["search"] = kind["search"] and with_goal(kind["search"], goals[1])
        self.then, self.held = [], 0
        if self.bodies:
            self.dogs.take_goal()

    @property
    def status(self) -> dict[str, Any]:
        """What each robot is doing and why, how these sheep differ from the briefing, and the ticks held."""
        return {
            "robots": [dict(zip(("doing", "why"), WORDS[it])) for it in self.doing],
            "sheep": self.gauge.difference(),
            "held": self.held,
            "finished": self.held >= max(WORLD["hold"], 1),
        }

    def act(
        self,
        dog_positions: Any,
        sheep_positions: Any,
        stopped: Any = (),
        *,
        time: float | None = None,
        avoid: Any = (),
    ) -> Array:
        """Each dog's next position. A row of NaN is an animal that the tracker has lost.

        Sheep may come in any order. `stopped` has the rows of dogs that have broken down. `time` is the
        frame's in seconds, and `avoid` has rows of x, y and a radius.
        """
        given, is_first = checked("dog positions", dog_positions, 2), not self.bodies
        bodies, places = self._dealt(len(given)), admitted("dog positions", given, is_first)
        rows = admitted("sheep positions", checked("sheep positions", sheep_positions, 2), is_first)
        people, dogs = checked("things to avoid", avoid, 3), points(given)
        people = people[(abs(np.nan_to_num(people, nan=np.inf)) < 1e100).all(1)]
        people[:, 2], is_stopped = abs(people[:, 2]), np.isin(np.arange(len(bodies)), list(stopped))
        for it in np.flatnonzero(np.isfinite(places)):
            places[it] = bodies[it]["ground"].way_back(places[it])
        self.ticks = self.clock.advance(time)
        if is_first:
            self._begin(bodies, Percept(places, rows[:0], is_stopped, people, 0))
        if self.ticks:
            self._play(
                dogs, Percept(places, self.matcher.number(rows), is_stopped, people, self.ticks - 1)
            )
        moves = np.where(np.isfinite(places), dogs + self.steps, complex(np.nan, np.nan))
        return np.stack([moves.real, moves.imag], 1)

    def drive(
        self,
        poses: Any,
        sheep_positions: Any,
        stopped: Any = (),
        *,
        time: float | None = None,
        avoid: Any = (),
    ) -> Array:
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
        moves = self.act(
            np.stack([at.real, at.imag], 1), sheep_positions, stopped, time=time, avoid=avoid
        )
        for it, wheels in enumerate(self.wheels):
            if np.isnan(moves[it, 0]):
                self.speeds[it] = wheels.stop()
            elif self.ticks:
                self.speeds[it] = wheels.drive(at[it], headings[it], self.steps[it])
                self.doing[it] = "stuck" if wheels.resting > 0 else self.doing[it]
        return self.speeds / WORLD["tick_seconds"]

    def _begin(self, bodies: list[Any], percept: Percept) -> None:
        self.bodies, self.percept, self.wheels = bodies, percept, [Wheels(it) for it in bodies]
        self.steps, self.speeds = np.zeros(len(bodies), complex), np.zeros((len(bodies), 2))
        self.matcher = Matcher(self.sheep, self.black, bodies[0]["noise"])
        self.dogs: Dogs = Dogs(bodies, self.black, self.seed)

    def _play(self, given: Array, percept: Percept) -> None:
        """Plays the ticks that are due, up to `percept`."""
        for left in range(self.ticks, 0, -1):
            dogs, sheep = (between(a, b, 1 / left) for a, b in zip(self.percept[:2], percept[:2]))
            now = percept._replace(dogs=dogs, sheep=sheep)
            self.gauge.notice(self.bodies, self.percept, now)
            wanted, self.percept, last_seen = self.dogs.moves(now), now, self.matcher.sheep
            is_won = np.isfinite(last_seen).all() and holds(
                self.kinds[0]["pasture"].goals[1], last_seen, self.black
            )
            self.held = self.held + 1 if is_won else 0
            self.blind = 0 if np.isfinite(sheep).any() else self.blind + 1
        self.doing = [self._carry_out(it, given[it], wanted[it]) for it in range(len(given))]
        if self.log:
            self.log.add(
                self.clock.ticks * (WORLD["tick_seconds"] or 1), percept.dogs, percept.sheep
            )
        if self.then and self.held >= max(WORLD["hold"], 1):
            goal, *then = self.then
            self.set_goal(goal)
            self.then = then

    def _carry_out(self, dog: int, at: complex, to: complex) -> str:
        """Sets its step, and says what it is doing."""
        body, place, people = self.bodies[dog], self.percept.dogs[dog], self.percept.avoid
        patience = 0.5 / WORLD["tick_seconds"] if WORLD["tick_seconds"] else 5
        self.steps[dog] = 0
        if np.isnan(place):
            return "lost"
        if self.percept.is_stopped[dog]:
            return "broken down"
        if self.blind > patience and not body["is_short_sighted"]:
            return "blind"
        if place != at:
            self.steps[dog] = cut(to - at, body["speed"] * (1 - 1e-9))
            return "returning"
        self.steps[dog] = to - at
        if (
            not body["flies"]
            and (abs(points(people[:, :2]) - at) < 1.5 * (people[:, 2] + body["radius"])).any()
        ):
            return "giving way"
        return self.dogs.doing(dog) or ("standing clear" if self.held else "herding")

    def _dealt(self, count: int) -> list[Any]:
        if count == 0 or len(self.bodies) not in (0, count):
            raise ValueError(
                f"{count} dogs were given for a game of {len(self.bodies) or 'at least 1'}"
            )
        standard, *kinds = self.kinds
        return ([kind for kind in kinds for _ in range(kind["most"])] + [standard] * count)[:count]
