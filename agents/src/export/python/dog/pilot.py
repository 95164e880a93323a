"""The way round barriers and sheep, and keeping apart."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .data import SKIN, WORLD
from .ground import Map
from .head import Array
from .plane import cross, cut, direction, dot, points, unit


def within(step: complex, normals: Array, limits: Array, longest: float) -> complex:
    """`step`, changed so that it has at most its limit along each normal."""
    if not len(limits):
        return cut(step, longest)
    for _ in range(2):
        excess = dot(step, normals) - limits
        step = step - normals[excess.argmax()] * max(excess.max(), 0)
    closing, allowed = dot(step, normals), np.maximum(limits, 0)
    over = closing > allowed + 1e-12 * longest
    return cut(step * (allowed[over] / closing[over]).min(initial=1), longest)


class Percept(NamedTuple):
    """One tick, with each animal under its number. One that is out of sight is at NaN."""

    dogs: Array
    sheep: Array
    is_stopped: Array
    # Rows of x, y and a radius, and the ticks by which the next move is expected to come late.
    avoid: Array
    lateness: int


class Others(NamedTuple):
    """The bodies that a robot must not touch."""

    at: Array
    contacts: Array
    # How far each is expected to go in this tick, and the part of each gap that is this robot's to close.
    steps: Array = 0j
    shares: Array = 0.5


class Pilot:
    """Turns an aim into a next position."""

    def __init__(self, ground: Map, body: dict[str, float], at: complex, others: Others) -> None:
        self.ground, self.body, self.at, self.others = ground, body, at, others
        # A robot that reacts late asks for only a part of the way, so that it does not overshoot.
        self.gain = 0.5 / max(body["lag"], 0.5)

    def where_it_fits(self, sheep: complex, spot: complex, side: complex) -> tuple[complex, float]:
        """The spot's direction and distance, drawn in from behind any barrier, or else turned along it."""
        behind, parts = direction(spot - sheep), np.array([1, 0.8, 0.6, 0.4, 0.25, 0.12, 0.05])
        distances = np.maximum(abs(spot - sheep) * parts, 1.1 * self.body["contact"])
        asked = np.array([sheep + behind * distances[0]])
        if self.ground.reaches(sheep, asked)[0] and self.ground.sides(asked)[1].min() >= 0:
            return behind, distances[0]
        turns = np.outer(np.arange(1, 60), [1, 1, -1, -1]) * np.copysign(
            1, cross(behind, side) + 1e-9
        )
        ways = behind * np.exp(1j * np.pi / 60 * np.append(0 * parts, turns))
        closest, far = distances[-1], max(distances[-1], 1.6 * WORLD["ground_unit"])
        distances = np.append(distances, np.resize([closest, far], turns.size))
        spots = sheep + ways * distances
        first = (
            self.ground.reaches(sheep, spots) & (self.ground.sides(spots)[1].min(1) >= 0)
        ).argmax()
        return ways[first], distances[first]

    def run_to_spot(self, sheep: complex, spot: complex) -> complex:
        """Goes round the sheep to the spot."""
        length, side = WORLD["ground_unit"], direction(self.at - sheep)
        behind, distance = self.where_it_fits(sheep, spot, side)
        spot, care = sheep + behind * distance, max(self.body["detour"], self.body["bulk"])
        orbit = distance + max(1.6 * length - distance, 0) * min(1 - dot(side, behind), 1)
        cos = min(care * 1.82 - 1, orbit / max(abs(self.at - sheep), orbit))
        sin = np.copysign(np.sqrt(1 - cos * cos), cross(side, behind) + 1e-9)
        target = sheep + side * complex(cos, sin) * orbit
        if (
            dot(side, behind) < cos
            and self.ground.reaches(np.array([self.at, sheep]), target).all()
        ):
            ahead, rest = target - self.at, abs(spot - target) * (1 - self.gain)
            return self.step((ahead + unit(ahead) * rest) * self.gain)
        return self.run_towards(spot)

    def run_towards(self, target: complex) -> complex:
        target = self.ground.in_reach(np.array([target]))[0]
        return self.step((self.ground.first_turn(self.at, target) - self.at) * self.gain)

    def stand_clear(self, sheep: Array) -> complex:
        """Leaves the goal, and every sheep's range of fear."""
        offsets, fear = self.at - sheep, WORLD["fear_radius"] * self.body["fierceness"]
        away = unit((unit(offsets) * np.maximum(1 - abs(offsets) / fear, 0)).sum())
        length, _, forward = self.ground.searched_ways(np.array([self.at]), leaving=True)
        out = forward[0] * (length[0] > 0)
        return self.step(cut(away + out - away * min(dot(out, away), 0), 1) * self.body["speed"])

    def step(self, step: complex, slides: bool = True) -> complex:
        """Closes only a part of each gap, so that robots keep apart without a word."""
        speed, lag, noise = self.body["speed"], self.body["lag"], 3 * self.body["noise"]
        stride = speed * (1 - 1e-9) - 1e-14 * (abs(self.at.real) + abs(self.at.imag))
        (at, contacts, steps, shares), step = self.others, cut(step, stride)
        normals, distances = direction(at - self.at), abs(at - self.at)
        least = contacts + noise * np.minimum(contacts / (0.02 * WORLD["ground_unit"]), 1)
        share = shares * 0.36 / (lag + 0.4)
        limits = share * (distances - least) + dot(steps, normals)
        # A step that passes well to one side is safe at any speed.
        reach = (speed + WORLD["sheep_speed"]) / share
        width = least + np.minimum(4 * contacts, reach)
        past = abs(step) * np.sqrt(1 - (width / np.maximum(distances, width + 1e-300)) ** 2)
        limits = np.where(distances > width, np.maximum(limits, past), limits)
        near = (contacts > 0) & (distances < least + reach)
        normals, limits = normals[near], limits[near]
        excess = dot(step, normals) - limits
        if slides and excess.max(initial=0) > 0:
            normal, limit = normals[excess.argmax()], limits[excess.argmax()]
            aside = np.sqrt(max(dot(step, step) - limit * limit, 0))
            step = normal * complex(limit, np.copysign(aside, cross(normal, step) + 1e-6 * aside))
        step = within(step, normals, limits, stride)
        if not self.ground.reaches(self.at, self.at + step * (1 + 2 * lag)):
            sides, gaps = self.ground.sides(self.at)
            room = (gaps - SKIN - noise * self.body["care"]) * self.gain
            normals, limits = (
                np.append(normals, sides[room < stride]),
                np.append(limits, room[room < stride]),
            )
            step = within(step, normals, limits, stride)
        return self.at + step


def pilot_of(
    number: int, bodies: list[Any], dogs: Array, sheep: Array, steps: Array, seen: Percept
) -> Pilot:
    """That of one of the `dogs`, among `sheep` that have just taken `steps`. A dog at NaN is not there."""
    body, mates = bodies[number], [it for it in np.flatnonzero(np.isfinite(dogs)) if it != number]
    # One that flies touches none that walks.
    contacts = [
        (body["radius"] + bodies[it]["radius"]) * (body["flies"] == bodies[it]["flies"])
        for it in mates
    ]
    people = seen.avoid[: 0 if body["flies"] else None]
    halves = np.full(len(mates) + len(people), 0.5)
    others = Others(
        np.concatenate([dogs[mates], points(people[:, :2]), sheep]),
        np.concatenate(
            [contacts, body["radius"] + 1.2 * people[:, 2], np.full(len(sheep), body["contact"])]
        ),
        np.append(0 * halves, unit(steps) * np.minimum(abs(steps), WORLD["sheep_speed"])),
        np.append(halves, np.ones(len(sheep))),
    )
    return Pilot(body["ground"], dict(body, lag=body["lag"] + seen.lateness), dogs[number], others)
