"""The ground, and the ways over it."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from .data import GOALS, SKIN, WORLD
from .head import Array
from .plane import Shape, cross, direction, dot, nearest, points, unit


class Map:
    """The ground as a body's centre has it: walls, edges with a thickness, and corners to go round by."""

    def __init__(self, ground: dict[str, Any]) -> None:
        self.low, self.high = points(ground["walls"] or [[-1e300, -1e300], [1e300, 1e300]])
        edges = np.array(ground["edges"], float).reshape(-1, 5)
        self.starts, self.ends, self.radii = (
            points(edges[:, :2]),
            points(edges[:, 2:4]),
            edges[:, 4],
        )
        self.corners = points(ground.get("corners", []))
        self.goals, self.centre = GOALS, complex(*WORLD["centre"])
        self.keep_out = [Shape(shape) for shape in ground["keep_out"]]
        # From each corner into the goal, and out of it.
        self.rests = np.array(
            [[np.inf if it is None else it for it in way] for way in ground.get("rests", [])]
        )
        # Each pair of corners that see each other, both ways round.
        links = np.array(ground.get("links", []), int).reshape(-1, 2)
        self.links = np.concatenate([links, links[:, ::-1]]).T
        self.solids = [(Shape(shape), is_obstacle) for shape, is_obstacle in ground["solids"]]
        self.margin = ground["margin"]

    def with_goal(self, goals: list[Shape], centre: complex) -> Map:
        """The same ground and corners, with another goal."""
        moved, at, rests = copy.copy(self), self.corners, []
        for leaving, goal in enumerate(goals):
            ends = np.where(goal.contains(at) != leaving, at, goal.edge(at))
            rests.append(self.spread(np.where(self.is_clear(at, ends), abs(ends - at), np.inf)))
        moved.goals, moved.centre, moved.rests = goals, centre, np.array(rests)
        return moved

    def is_free(self, at: Array) -> Array:
        is_free = self.sides(at)[1].min(1) >= 0
        for shape, is_obstacle in self.solids:
            is_free &= shape.contains(at) != is_obstacle
        return is_free

    def confined(self, at: Array) -> Array:
        x = np.minimum(np.maximum(at.real, self.low.real), self.high.real)
        return x + 1j * np.minimum(np.maximum(at.imag, self.low.imag), self.high.imag)

    def is_clear(self, start: Array, end: Array) -> Array:
        """Whether each straight path meets no edge. One that starts inside an edge may leave it."""
        # Most paths are far from every edge, which the circle around them shows at little cost.
        both = np.append(start, end)
        middle = both.sum() / max(len(both), 1)
        gaps = abs(nearest(self.starts, self.ends, middle) - middle) - self.radii
        near = ~(gaps > abs(both - middle).max(initial=0))
        if not near.any():
            return np.ones(np.broadcast(start, end).shape, bool)
        a, b = np.asarray(start)[..., None], np.asarray(end)[..., None]
        p, q = self.starts[near], self.ends[near]
        crosses = cross(q - p, a - p) * cross(q - p, b - p) < 0
        crosses &= cross(b - a, p - a) * cross(b - a, q - a) < 0
        closest = np.minimum(abs(nearest(a, b, p) - p), abs(nearest(a, b, q) - q))
        closest = np.minimum(closest, abs(nearest(p, q, b) - b))
        allowed = np.minimum(self.radii[near], abs(nearest(p, q, a) - a)) * (1 - 1e-9)
        return ~(crosses | (closest < allowed)).any(-1)

    def reaches(self, start: Array, end: Array) -> Array:
        return (self.confined(end) == end) & self.is_clear(start, end)

    def sides(self, at: Array) -> tuple[Array, Array]:
        """The direction of each wall and edge, and the gap to it."""
        at = np.asarray(at)[..., None]
        low, high, offsets = at - self.low, self.high - at, nearest(self.starts, self.ends, at) - at
        normals = np.concatenate([0 * at + [-1, -1j, 1, 1j], direction(offsets)], -1)
        gaps = [low.real, low.imag, high.real, high.imag, abs(offsets) - self.radii]
        return normals, np.concatenate(gaps, -1)

    def in_reach(self, at: Array) -> Array:
        """Each point, moved within the walls and out of the edge that it is deepest in."""
        at = self.confined(at)
        normals, gaps = self.sides(at)
        normal = normals[np.arange(len(at)), gaps.argmin(1)]
        return at + normal * np.where(gaps.min(1) < 0, gaps.min(1) - SKIN, 0)

    def way_back(self, at: complex) -> complex:
        """`at`, or the nearest place outside the obstacle that it is in, or within the boundary."""
        for shape, is_obstacle in self.solids:
            if shape.contains(np.array([at]))[0] == is_obstacle:
                edge = shape.edge(np.array([at]))[0]
                return complex(edge + unit(edge - at) * (self.margin + SKIN))
        return at

    def bounce(self, at: Array, steps: Array) -> Array:
        """Where each step ends, mirrored in the first thing that it meets."""
        ends = at + steps
        for it in np.flatnonzero(~self.reaches(at, ends)):
            normals, gaps = self.sides(at[it])
            closing = dot(steps[it], normals)
            meets = (closing > 0) & (gaps < closing)
            first = np.where(meets, gaps / np.where(meets, closing, 1), np.inf).argmin()
            end = ends[it] - normals[first] * 2 * (closing[first] - gaps[first])
            ends[it] = end if meets.any() and self.reaches(at[it], end) else at[it]
        return ends

    def ways(self, at: Array, leaving: bool) -> tuple[Array, Array, Array]:
        """The shortest ways into the goal, or out: their lengths, first straight parts and directions."""
        lengths, straight, forward = self.searched_ways(at, leaving)
        for area in self.keep_out[::-1]:
            is_inside = area.contains(at)
            for it in np.flatnonzero(is_inside | (abs(area.edge(at) - at) <= self.margin)):
                feet = nearest(area.corners, np.roll(area.corners, -1), at[it])
                side = -1 if is_inside[it] and not area.radius else 1
                exits = feet + side * direction(at[it] - feet) * (
                    area.radius + self.margin + 2 * SKIN
                )
                exits = exits[self.is_free(exits)]
                if len(exits):
                    rests, _, onward = self.searched_ways(exits, leaving)
                    # A length within a keep-out area counts three times.
                    best = (3 * abs(exits - at[it]) + rests).argmin()
                    out = exits[best] - at[it]
                    lengths[it], straight[it] = 3 * abs(out) + rests[best], abs(out)
                    forward[it] = direction(unit(out) + 0.6 * onward[best])
        return lengths, straight, forward

    def searched_ways(self, at: Array, leaving: bool) -> tuple[Array, Array, Array]:
        """The same from outside any keep-out area."""
        goal, centre = self.goals[leaving], self.centre
        is_there = goal.contains(at) != leaving
        ends: Array = np.where(is_there, at, goal.edge(at))
        rests = np.zeros(len(at))
        aims = ends if leaving else ends + unit(centre - ends) * WORLD["ground_unit"] / 2
        aims = np.where(is_there, 2 * at - centre if leaving else centre, aims)
        left = np.flatnonzero(~is_there & ~self.is_clear(at, ends))
        ends[left] = aims[left] = centre
        straight = abs(self.corners - at[:, None])
        lengths = np.where(straight > SKIN, straight + self.rests[int(leaving)], np.inf)
        # The best corners are tried first, a few at a time.
        order = lengths.argsort(1, kind="stable")
        for first in range(0, len(self.corners), 8):
            if not len(left):
                break
            tried = order[left, first : first + 8]
            sees = self.is_clear(at[left, None], self.corners[tried])
            sees &= np.isfinite(lengths[left[:, None], tried])
            found, best = sees.any(1), tried[np.arange(len(left)), sees.argmax(1)]
            ends[left[found]] = aims[left[found]] = self.corners[best[found]]
            rests[left[found]], left = self.rests[int(leaving), best[found]], left[~found]
        return abs(ends - at) + rests, abs(ends - at), direction(aims - at)

    def first_turn(self, start: complex, end: complex) -> Array:
        """Where to head for on the shortest way between two points."""
        if not len(self.corners) or self.is_clear(start, end):
            return end
        out, back = abs(self.corners - start), abs(self.corners - end)
        out[(out <= SKIN) | ~self.is_clear(start, self.corners)] = np.inf
        back[~self.is_clear(self.corners, end)] = np.inf
        lengths = out + self.spread(back)
        return self.corners[lengths.argmin()] if np.isfinite(lengths.min()) else end

    def spread(self, rests: Array) -> Array:
        """The shortest ways from all corners, given what is left at some, by Bellman and Ford."""
        (sources, targets), before = self.links, np.full(len(rests), np.inf)
        while (rests < before).any():
            live, before = (rests < before)[sources], rests.copy()
            a, b = sources[live], targets[live]
            np.minimum.at(rests, b, before[a] + abs(self.corners[a] - self.corners[b]))
        return rests
