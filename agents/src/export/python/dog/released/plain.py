"""The dogs of the observation `plain`."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..data import PASTURE, WORLD
from ..ground import Map
from ..head import Array
from ..matcher import LOST_AFTER
from ..network import Policy, closeness, columns, many, squash
from ..pilot import Percept, pilot_of
from ..plan import Plan
from ..plane import cross, dot, unit


class Flock:
    """The sheep as they will be after this tick, if each flees its closest dog. The first `black` must go in."""

    def __init__(
        self, pasture: Map, now: Array, earlier: Array, black: Array, dogs: Array, fierceness: Array
    ) -> None:
        self.pasture, self.now, self.earlier, self.black = pasture, now, earlier, black
        distances = abs(now[:, None] - dogs) / fierceness
        self.keepers, pushes = distances.argmin(1), np.append(WORLD["pushes"], 0)
        part = distances.min(1) / WORLD["fear_radius"] * (len(pushes) - 1) + 1e-6
        push = pushes[np.minimum(part, len(pushes) - 1).astype(int)]
        pushed = PASTURE.confined(now + unit(now - dogs[self.keepers]) * push)
        self.at = np.where((part < len(pushes) - 1) & PASTURE.is_clear(now, pushed), pushed, now)

    def are_strays(self, at: Array) -> Array:
        return np.where(
            self.black, ~self.pasture.goals[0].contains(at), self.pasture.goals[1].contains(at)
        )

    def survey(self) -> None:
        self.strays = self.are_strays(self.at)
        centre = self.at[self.black].mean() if self.black.any() else self.pasture.centre
        ways = self.pasture.ways(np.append(self.at, centre), leaving=False)
        self.centre, self.centre_way, self.centre_forward = centre, ways[0][-1], ways[2][-1]
        self.way, self.straight, self.forward = (each[:-1] for each in ways)
        if not self.black.all():
            out = ~self.black
            self.way[out], self.straight[out], self.forward[out] = self.pasture.ways(
                self.at[out], leaving=True
            )
        self.total, self.longest = self.way[self.strays].sum(), self.way[self.strays].max(initial=0)

    def candidates(self, here: complex, rank: int, picked: Array) -> Array:
        """The nearest strays, the last pick, the best of this dog's own, and the farthest."""
        strays = np.flatnonzero(self.strays)
        distance, way, own = (
            abs(self.at[strays] - here),
            self.way[strays],
            self.keepers[strays] == rank,
        )
        offered = [
            strays[distance.argsort(kind="stable")[:6]],
            strays[picked[strays]],
            strays[own][(0.8 * distance - way)[own].argsort(kind="stable")[:1]],
            strays[(-way).argsort(kind="stable")[:4]],
        ]
        return np.array(list(dict.fromkeys(np.concatenate(offered))))


def observe(
    flock: Flock,
    offered: Array,
    side: Array,
    picked: Array,
    dogs: Array,
    rank: int,
    body: dict[str, float],
) -> tuple[Array, Array]:
    """All that the network sees: numbers for the dog, and for each candidate in that sheep's own frame."""
    length, here, at, forward = WORLD["unit"], dogs[rank], flock.at[offered], flock.forward[offered]

    def turn(step: Array) -> Array:
        return dot(forward, step) + 1j * side * cross(forward, step)

    def gathering(members: Array, radius: float) -> tuple[Array, Array]:
        near = members & (abs(offsets) < radius * length)
        centre = turn((offsets * near).sum(1)) / (np.maximum(near.sum(1), 1) * length)
        return many(near.sum(1), 3 + radius), squash(centre, radius / 3)

    strays, team, ticks = flock.strays.sum(), len(dogs), WORLD["repeat"]
    of_dog = columns(
        (rank + 0.5) / team,
        np.log(team) / 3,
        np.log1p(strays) / 3,
        np.log1p(strays / team) / 2,
        np.log1p(flock.total / length / team / 4) / 2,
        many(flock.longest / length, 15),
        closeness(flock.centre_way / length, 8),
        WORLD["centre_is_enough"],
        np.log1p(body["speed"] * ticks / length),
        np.log1p(WORLD["sheep_speed"] * ticks / length),
        squash((at[0] - here) / length, 2),
        forward[0],
    )
    offsets, own, way = (
        flock.at - at[:, None],
        turn(here - at) / length,
        flock.way[offered] / length,
    )
    mates = turn(np.append(np.delete(dogs, rank), here + 1e9 * length)[:, None] - at) / length
    rival = mates[abs(mates).argmin(0), np.arange(len(at))]
    behind = flock.strays & (abs(offsets) < 3 * length) & (dot(offsets, forward[:, None]) < 0)
    normals, gaps = PASTURE.sides(at)
    barrier = turn(normals[np.arange(len(at)), gaps.argmin(1)])
    of_sheep = columns(
        np.ones(len(at)),
        many(way, 15),
        closeness(way, 2),
        closeness(flock.straight[offered] / length, 3),
        closeness(flock.longest / length - way, 4),
        flock.pasture.goals[1].contains(at),
        ~flock.black[offered],
        picked[offered],
        flock.keepers[offered] == rank,
        squash(
            turn((flock.now - flock.earlier)[offered]), WORLD["sheep_speed"] + 4 * body["noise"]
        ),
        squash(turn(at - flock.now[offered]), WORLD["sheep_speed"]),
        squash(own, 2),
        squash(own, 15),
        closeness(abs(own), 4),
        rival * 12 / (16 + abs(rival) ** 2),
        many((abs(mates) < abs(own)).sum(0), 1.5),
        *gathering(flock.strays, 3),
        *gathering(flock.strays, 12),
        *gathering(~flock.strays, 3),
        many(behind.sum(1), 2),
        squash(turn(flock.centre - at) / length, 3),
        turn(flock.centre_forward),
        barrier * 2 * np.maximum(1 - gaps.min(1) / (6 * length), 0) ** 2,
    )
    return of_dog, of_sheep


class Dogs:
    """A sheep that the tracker has lost is taken to stand still for a while, and is then forgotten."""

    def __init__(self, bodies: list[Any], black: int | None, seed: int) -> None:
        self.bodies, self.black, self.seed, self.tick = bodies, black, seed, -1
        self.places, self.sheep, self.ages = (
            np.full(len(bodies), complex(np.nan)),
            np.zeros(0),
            np.zeros(0),
        )

    def take_goal(self) -> None:
        """It reads the goal anew on each tick."""

    def doing(self, number: int) -> str | None:
        return None

    def moves(self, percept: Percept) -> Array:
        dogs, seen, is_stopped = percept[:3]
        if len(seen) > len(self.sheep):
            self.sheep, self.ages = np.zeros(len(seen), complex), np.full(len(seen), np.inf)
            self.policies = [Policy(number, self.seed) for number in range(len(dogs))]
            self.plans, self.ticks_left = [Plan() for _ in dogs], np.zeros(len(dogs), int)
        is_seen, before, self.tick = np.isfinite(seen), self.sheep, self.tick + 1
        self.sheep = np.where(is_seen, seen, before)
        earlier = np.where(self.ages == 0, before, self.sheep)
        self.ages = np.where(is_seen, 0, self.ages + 1)
        self.places = np.where(np.isfinite(dogs), dogs, self.places)
        is_charged = [self.tick < it["battery"] for it in self.bodies]
        working, moves = np.flatnonzero(np.isfinite(dogs) & ~is_stopped & is_charged), dogs.copy()
        if not len(working):
            return moves
        numbers = np.flatnonzero(self.ages <= LOST_AFTER)
        black = numbers < (len(self.sheep) if self.black is None else self.black)
        fierceness = np.array([self.bodies[it]["fierceness"] for it in working])
        flock = Flock(
            self.bodies[0]["pasture"],
            self.sheep[numbers],
            earlier[numbers],
            black,
            dogs[working],
            fierceness,
        )
        is_done = len(numbers) == len(self.sheep) and not flock.are_strays(flock.now).any()
        if (self.ticks_left[working] == 0).any():
            flock.survey()
        for rank, number in enumerate(working.tolist()):
            if self.ticks_left[number] == 0:
                self.decide(number, flock, numbers, dogs[working], rank)
            self.ticks_left[number] -= 1
            pilot = pilot_of(
                number, self.bodies, self.places, flock.now, flock.now - flock.earlier, percept
            )
            plan = Plan() if is_done else self.plans[number]
            moves[number] = plan.move(
                pilot, next(iter(flock.at[numbers == plan.picked]), None), flock.now
            )
        return moves

    def decide(self, number: int, flock: Flock, numbers: Array, dogs: Array, rank: int) -> None:
        plan, policy, here = self.plans[number], self.policies[number], dogs[rank]
        self.ticks_left[number] = WORLD["repeat"]
        plan.clear()
        policy.look(flock.strays.sum() + flock.total / WORLD["unit"], 0)
        if not flock.strays.any():
            return
        offered = flock.candidates(here, rank, numbers == plan.picked)
        at, forward, body = flock.at[offered], flock.forward[offered], self.bodies[number]
        # A frame is mirrored so that the dog is on its left.
        side = np.where(cross(forward, here - at) < -1e-6 * WORLD["unit"], -1, 1)
        slot, turn, last = policy.decide(
            *observe(flock, offered, side, numbers == plan.picked, dogs, rank, body)
        )
        plan.picked = numbers[offered[slot]]
        plan.take(
            body, at[slot] - here, forward[slot], turn.conjugate() if side[slot] > 0 else turn, last
        )
