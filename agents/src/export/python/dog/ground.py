"""The ground, and the ways over it."""

from __future__ import annotations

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
        self.corners = points(ground["corners"])
        # From each corner into the goal, and out of it.
        self.rests = np.array(
            [[np.inf if it is None else it for it in way] for way in ground["rests"]]
        )
        # Each pair of corners that see each other, both ways round.
        links = np.array(ground["links"], int).reshape(-1, 2)
        self.links = np.concatenate([links, links[:, ::-1]]).T
        self.solids = [(Shape(shape), is_obstacle) for shape, is_obstacle in ground["solids"]]
        self.margin = ground["margin"]

    def confined(self, at: Array) -> Array:
        x = np.minimum(np.maximum(at.real, self.low.real), self.high.real)
        return x + 1j * np.minimum(np.maximum(at.imag, self.low.imag), self.high.imag)

    def is_clear(self, start: Array, end: Array) -> Array:
        """Whether each straight path meets no edge. One that starts inside an edge may leave it."""
        a, b, p, q = (
            np.asarray(start)[..., None],
            np.asarray(end)[..., None],
            self.starts,
            self.ends,
        )
        if not len(p):
            return np.ones(np.broadcast(start, end).shape, bool)
        crosses = cross(q - p, a - p) * cross(q - p, b - p) < 0
        crosses &= cross(b - a, p - a) * cross(b - a, q - a) < 0
        closest = np.minimum(abs(nearest(a, b, p) - p), abs(nearest(a, b, q) - q))
        closest = np.minimum(closest, abs(nearest(p, q, b) - b))
        allowed = np.minimum(self.radii, abs(nearest(p, q, a) - a)) * (1 - 1e-9)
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
        goal, centre = GOALS[leaving], complex(*WORLD["centre"])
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
        # Bellman and Ford's algorithm, which carries on from the corners that have just come closer.
        (sources, targets), before = self.links, np.full(len(back), np.inf)
        while (back < before).any():
            live, before = (back < before)[sources], back.copy()
            a, b = sources[live], targets[live]
            np.minimum.at(back, b, before[a] + abs(self.corners[a] - self.corners[b]))
        lengths = out + back
        return self.corners[lengths.argmin()] if np.isfinite(lengths.min()) else end


