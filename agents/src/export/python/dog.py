# Written by `sheepdog export`.
"""A learned herding dog, with its weights and its ground. It needs only NumPy.

    team = Team()
    moves = team.act(dogs, sheep)      # rows of (x, y), to each dog's next position
    speeds = team.drive(poses, sheep)  # rows of the axle's (x, y, heading), to (m/s, rad/s)

Call one of them once a tick. Dogs share nothing, so each robot can run its own copy and read its own row.
In here, a point is the complex number x + iy. `WORLD` and `LAYERS` are at the end.
"""

from __future__ import annotations

import base64
import json
from typing import Any, NamedTuple

import numpy as np

Array = Any

# A sheep that the tracker has lost is taken to stand still for this many ticks, and is then forgotten.
MEMORY = 50
# After this many decisions without progress, a dog draws its actions at random, so that it cannot loop.
PATIENCE = 60


def dot(a: Array, b: Array) -> Array:
    return a.real * b.real + a.imag * b.imag


def cross(a: Array, b: Array) -> Array:
    return a.real * b.imag - a.imag * b.real


def unit(step: Array) -> Array:
    return step / (abs(step) + (step == 0))


def direction(step: Array) -> Array:
    return unit(step + (step == 0))


def cut(step: complex, longest: float) -> complex:
    return step * (longest / abs(step)) if abs(step) > longest else step


def points(rows: Any) -> Array:
    return np.array(rows, float).reshape(-1, 2) @ np.array([1, 1j])


def nearest(start: Array, end: Array, at: Array) -> Array:
    """The point of each segment that is nearest to `at`."""
    along = end - start
    return start + along * (dot(at - start, along) / (dot(along, along) + 1e-300)).clip(0, 1)


class Shape:
    """A circle or a polygon."""

    def __init__(self, shape: dict[str, Any]) -> None:
        self.radius, self.corners = shape["radius"], points(shape["corners"])

    def contains(self, at: Array) -> Array:
        if self.radius:
            return abs(at - self.corners[0]) <= self.radius
        a, b = self.corners - at[:, None], np.roll(self.corners, -1) - at[:, None]
        crossed = ((a.imag > 0) != (b.imag > 0)) & ((cross(a, b) > 0) == (b.imag > a.imag))
        return crossed.sum(1) % 2 == 1

    def edge(self, at: Array) -> Array:
        """The nearest point of its edge."""
        if self.radius:
            return self.corners[0] + direction(at - self.corners[0]) * self.radius
        feet = nearest(self.corners, np.roll(self.corners, -1), at[:, None])
        return feet[np.arange(len(at)), abs(feet - at[:, None]).argmin(1)]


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
        self.paths = np.where(np.eye(len(self.corners)), 0.0, np.inf)
        for a, b in ground["links"]:
            self.paths[a, b] = self.paths[b, a] = abs(self.corners[a] - self.corners[b])
        for via in range(len(self.corners)):
            self.paths = np.minimum(self.paths, self.paths[:, via, None] + self.paths[via])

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
        lengths = out + (self.paths + back).min(1)
        return self.corners[lengths.argmin()] if np.isfinite(lengths.min()) else end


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
        spot, care = (
            sheep + behind * distance,
            max(self.body["speed"] < length / 2, self.body["bulk"]),
        )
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
        target = self.ground.confined(spot)
        normals, gaps = self.ground.sides(target)
        if gaps.min() < 0:
            target += normals[gaps.argmin()] * (gaps.min() - SKIN)
        return self.step((self.ground.first_turn(self.at, target) - self.at) * self.gain)

    def stand_clear(self, sheep: Array) -> complex:
        """Leaves the goal, and every sheep's range of fear."""
        offsets, fear = self.at - sheep, WORLD["fear_radius"] * self.body["fierceness"]
        away = unit((unit(offsets) * np.maximum(1 - abs(offsets) / fear, 0)).sum())
        length, _, forward = self.ground.ways(np.array([self.at]), leaving=True)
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
            room = (gaps - SKIN - noise) * self.gain
            normals, limits = (
                np.append(normals, sides[room < stride]),
                np.append(limits, room[room < stride]),
            )
            step = within(step, normals, limits, stride)
        return self.at + step


class Flock:
    """The sheep as they will be after this tick, if each flees its closest dog. The first `black` must go in."""

    def __init__(
        self, now: Array, earlier: Array, black: Array, dogs: Array, fierceness: Array
    ) -> None:
        self.now, self.earlier, self.black = now, earlier, black
        distances = abs(now[:, None] - dogs) / fierceness
        self.keepers, pushes = distances.argmin(1), np.append(WORLD["pushes"], 0)
        part = distances.min(1) / WORLD["fear_radius"] * (len(pushes) - 1) + 1e-6
        push = pushes[np.minimum(part, len(pushes) - 1).astype(int)]
        pushed = PASTURE.confined(now + unit(now - dogs[self.keepers]) * push)
        self.at = np.where((part < len(pushes) - 1) & PASTURE.is_clear(now, pushed), pushed, now)

    def are_strays(self, at: Array) -> Array:
        return np.where(self.black, ~GOALS[0].contains(at), GOALS[1].contains(at))

    def survey(self) -> None:
        self.strays = self.are_strays(self.at)
        centre = self.at[self.black].mean() if self.black.any() else complex(*WORLD["centre"])
        ways = PASTURE.ways(np.append(self.at, centre), leaving=False)
        self.centre, self.centre_way, self.centre_forward = centre, ways[0][-1], ways[2][-1]
        self.way, self.straight, self.forward = (each[:-1] for each in ways)
        if not self.black.all():
            out = ~self.black
            self.way[out], self.straight[out], self.forward[out] = PASTURE.ways(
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


def squash(offset: Array, scale: float) -> Array:
    return 2 * offset / (scale + abs(offset))


def closeness(distance: Array, scale: float) -> Array:
    return 2 * scale / (scale + distance)


def many(amount: Array, scale: float) -> Array:
    return 2 * amount / (scale + amount)


def columns(*features: Array) -> Array:
    """A point gives two."""
    parts = [(it.real, it.imag) if np.iscomplexobj(it) else (it,) for it in features]
    return np.array([it for part in parts for it in part], float).T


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
        GOALS[1].contains(at),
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


def run(role: str, numbers: Array) -> Array:
    """One part of the network. All but the last layers are followed by a ReLU."""
    for matrix in LAYERS[role]:
        numbers = numbers @ matrix[:-1] + matrix[-1]
        numbers = numbers if role in ("query", "action") else np.maximum(numbers, 0)
    return numbers


class Dog:
    """What one dog remembers between its decisions, which come every `repeat` ticks."""

    MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645

    def __init__(self, number: int, body: dict[str, Any], seed: int) -> None:
        self.body, self.ground = body, MAPS[int(body["map"])]
        self.state = ((seed << 32 | number + 1) * self.MULTIPLIER) % 2**128 | 1
        self.ticks_left, self.picked, self.least_work, self.stalled = 0, -1, np.inf, 0
        # A spot as an offset from the picked sheep, or a raw step. With neither, it stands clear.
        self.offset: complex | None = None
        self.step: complex | None = None
        self.waits = False

    def contact(self, mate: Dog) -> float:
        """The distance at which they touch. One that flies touches none that walks."""
        meets = self.body["flies"] == mate.body["flies"]
        return float(self.body["radius"] + mate.body["radius"]) if meets else 0.0

    def choose(self, logits: Array) -> int:
        if self.stalled <= PATIENCE:
            return int(logits.argmax())
        # The generator is PCG's XSL RR.
        self.state = self.state * self.MULTIPLIER % 2**128
        word, turns = (self.state >> 64 ^ self.state) % 2**64, self.state >> 122
        draw = ((word >> turns | word << 64 - turns) % 2**32 >> 8) / 2**24
        chances = np.exp(logits - logits.max()).cumsum()
        return int((chances > draw * chances[-1]).argmax())

    def decide(self, flock: Flock, numbers: Array, dogs: Array, rank: int) -> None:
        """The network picks a sheep, an angle, and a distance or a speed."""
        self.ticks_left, self.offset, self.step, self.waits = WORLD["repeat"], None, None, False
        work, here = flock.strays.sum() + flock.total / WORLD["unit"], dogs[rank]
        if work == 0:
            self.least_work, self.stalled = np.inf, 0
            return
        if work < self.least_work - 0.5:
            self.least_work, self.stalled = work, 0
        self.stalled += 1
        offered = flock.candidates(here, rank, numbers == self.picked)
        at, forward = flock.at[offered], flock.forward[offered]
        # A frame is mirrored so that the dog is on its left.
        side = np.where(cross(forward, here - at) < -1e-6 * WORLD["unit"], -1, 1)
        of_dog, of_sheep = observe(
            flock, offered, side, numbers == self.picked, dogs, rank, self.body
        )
        encoded = run("sheep", of_sheep)
        context = run("context", np.concatenate([of_dog, encoded.mean(0), encoded[0]]))
        slot = self.choose(encoded @ run("query", context))
        logits = run("action", run("head", np.concatenate([of_sheep[slot], context])))
        angles, self.picked = WORLD["angles"], numbers[offered[slot]]
        turn = np.exp(-1j * side[slot] * np.radians(angles[self.choose(logits[: len(angles)])]))
        last = self.choose(logits[len(angles) :])
        if WORLD["speeds"]:
            self.step = (
                direction(at[slot] - here) * turn * WORLD["speeds"][last] * self.body["speed"]
            )
            return
        distance = self.body["distances"][last]
        self.offset = (
            -forward[slot] * turn * (distance or 0) * WORLD["unit"] * self.body["fierceness"]
        )
        self.waits = distance is None

    def move(self, pilot: Pilot, flock: Flock, numbers: Array, is_done: bool) -> complex:
        self.ticks_left -= 1
        if self.step is not None and not is_done:
            return pilot.step(self.step)
        if self.offset is None or is_done:
            return pilot.stand_clear(flock.now)
        if self.waits or self.picked not in numbers:
            return pilot.at
        sheep = flock.at[numbers == self.picked][0]
        return pilot.run_to_spot(sheep, sheep + self.offset)


def wheel_speeds(
    step: complex, heading: float, body: dict[str, float], last: float
) -> tuple[float, float]:
    """The axle's advance and the turn that come closest to `step` in one tick, after an advance of `last`."""
    own, most = step * np.exp(-1j * heading), 1 - 1e-6
    effort = abs(own.real) / body["speed"] + abs(own.imag) / body["lookahead"] / body["turn"]
    own /= max(effort / most, 1)
    ahead = last + cut(own.real - last, most * body["acceleration"]).real
    return ahead, cut(
        own.imag / body["lookahead"], body["turn"] * max(most - abs(ahead) / body["speed"], 0)
    ).real


def checked(name: str, rows: Any, width: int) -> Array:
    """Rows that are not finite become NaN."""
    given = np.array(rows, float)
    if given.size and (given.ndim != 2 or given.shape[1] != width):
        raise ValueError(f"{name} must have the shape (n, {width}), not {given.shape}")
    given = given.reshape(-1, width)
    given[~np.isfinite(given).all(1)] = np.nan
    at = points(given[:, :2])
    far = abs(FIELD.confined(at) - at) > WORLD["tolerance"]
    if far.any():
        raise ValueError(
            f"row {far.argmax()} of the {name} is far outside the field; check the origin and the unit"
        )
    return given


class Team:
    """The dogs of one game. With `black`, only the first so many sheep must go in, and the others stay out."""

    def __init__(self, black: int | None = None, seed: int = 0) -> None:
        self.black, self.seed = black, seed
        self.reset()

    def reset(self) -> None:
        """Forgets the game, for another to begin."""
        self.dogs: list[Dog] = []
        self.places = self.advances = self.sheep = self.ages = np.zeros(0)

    def act(self, dog_positions: Any, sheep_positions: Any) -> Array:
        """Each dog's next position. A row of NaN is an animal that the tracker has lost.

        A shorter list of sheep is matched to those that the dogs know by position.
        """
        dogs = FIELD.confined(points(checked("dog positions", dog_positions, 2)))
        seen = PASTURE.confined(points(checked("sheep positions", sheep_positions, 2)))
        self._enrol(len(dogs))
        earlier = self._track(seen)
        working, numbers = np.flatnonzero(np.isfinite(dogs)), np.flatnonzero(self.ages <= MEMORY)
        self.places[working], moves = dogs[working], np.full(len(dogs), complex(np.nan, np.nan))
        if len(working):
            black = numbers < (len(self.sheep) if self.black is None else self.black)
            fierceness = np.array([self.dogs[it].body["fierceness"] for it in working])
            flock = Flock(self.sheep[numbers], earlier[numbers], black, dogs[working], fierceness)
            is_done = len(numbers) == len(self.sheep) and not flock.are_strays(flock.now).any()
            if any(self.dogs[it].ticks_left == 0 for it in working):
                flock.survey()
            mates, steps = len(dogs) - 1, flock.now - flock.earlier
            steps = np.append(
                np.zeros(mates), unit(steps) * np.minimum(abs(steps), WORLD["sheep_speed"])
            )
            shares = np.where(np.arange(len(steps)) < mates, 0.5, 1)
        for rank, number in enumerate(working):
            dog, at = self.dogs[number], np.delete(np.append(self.places, flock.now), number)
            if dog.ticks_left == 0:
                dog.decide(flock, numbers, dogs[working], rank)
            contacts = [dog.contact(mate) for mate in self.dogs if mate is not dog]
            contacts += [dog.body["contact"]] * len(numbers)
            pilot = Pilot(
                dog.ground, dog.body, dogs[number], Others(at, np.array(contacts), steps, shares)
            )
            moves[number] = dog.move(pilot, flock, numbers, is_done)
        return np.stack([moves.real, moves.imag], 1)

    def drive(self, poses: Any, sheep_positions: Any) -> Array:
        """Each robot's forward speed and rate of turn. One whose pose is lost or not finite is told to stop."""
        given = checked("poses", poses, 3)
        self._enrol(len(given))
        if not (WORLD["tick_seconds"] and all(dog.body["lookahead"] for dog in self.dogs)):
            raise ValueError("`drive` needs a world with `tick_seconds` and `dogs.turn`; use `act`")
        ahead = np.exp(1j * np.nan_to_num(given[:, 2])) * [
            dog.body["lookahead"] for dog in self.dogs
        ]
        at = points(given[:, :2]) + ahead
        steps = points(self.act(np.stack([at.real, at.imag], 1), sheep_positions)) - at
        speeds = np.zeros((len(given), 2))
        for it in np.flatnonzero(np.isfinite(steps)):
            speeds[it] = wheel_speeds(
                steps[it], given[it, 2], self.dogs[it].body, self.advances[it]
            )
        self.advances = speeds[:, 0]
        return speeds / WORLD["tick_seconds"]

    def _enrol(self, count: int) -> None:
        if count == 0 or len(self.dogs) not in (0, count):
            raise ValueError(
                f"{count} dogs were given for a game of {len(self.dogs) or 'at least 1'}"
            )
        if not self.dogs:
            standard, *kinds = WORLD["bodies"]
            dealt = [kind for kind in kinds for _ in range(kind["most"])] + [standard] * count
            self.dogs = [Dog(number, dealt[number], self.seed) for number in range(count)]
            self.places, self.advances = np.full(count, complex(np.nan)), np.zeros(count)

    def _track(self, seen: Array) -> Array:
        """Takes in the sheep's positions, and gives those of a tick ago."""
        if len(seen) > len(self.sheep):
            self.sheep, self.ages = np.zeros(len(seen), complex), np.full(len(seen), np.inf)
        if len(seen) < len(self.sheep):
            given, seen = seen[np.isfinite(seen)], np.full(len(self.sheep), complex(np.nan))
            distances = np.where(self.ages <= MEMORY, abs(given[:, None] - self.sheep), 1e300)
            for row in distances.min(1).argsort(kind="stable"):
                seen[np.where(np.isnan(seen), distances[row], np.inf).argmin()] = given[row]
        is_seen, before = np.isfinite(seen), self.sheep
        self.sheep = np.where(is_seen, seen, before)
        earlier = np.where(self.ages == 0, before, self.sheep)
        self.ages = np.where(is_seen, 0, self.ages + 1)
        return earlier


# Lengths are the world's own, and times are in ticks.
WORLD: dict[str, Any] = json.loads("""@WORLD@""")
# For each part of the network, each layer's outputs, and its weights and biases as 32-bit floats.
WEIGHTS: dict[str, Any] = json.loads("""@WEIGHTS@""")

LAYERS = {
    role: [
        np.frombuffer(base64.b64decode(text), "<f4").reshape(-1, size).astype(float)
        for size, text in layers
    ]
    for role, layers in WEIGHTS.items()
}
SKIN = 1e-3 * WORLD["ground_unit"]
# Where a sheep needs no more herding, and the goal itself.
GOALS = [Shape(shape) for shape in WORLD["goals"]]
MAPS = [Map(ground) for ground in WORLD["maps"]]
PASTURE = MAPS[WORLD["sheep_map"]]
FIELD = Map({"walls": WORLD["walls"], "edges": [], "corners": [], "rests": [], "links": []})
