"""What dogs that see the same would all work out: the sheep's ways, their tree, and whose they are."""

from __future__ import annotations

import numpy as np

from .data import WORLD
from .goal import spare_sheep
from .ground import Map
from .head import Array
from .plane import cross, dot
from .tracker import Tracker

# What a unit of running costs a dog, against a unit that its sheep is farther out.
DETOUR = 0.8


class Places:
    """Some points with their ways over the goal's edge. A site is a position in units."""

    def __init__(self, pasture: Map, at: Array, is_inside: Array) -> None:
        self.at, self.is_inside = at, is_inside
        self.length, self.straight, self.forward = pasture.ways(at, leaving=False)
        if is_inside.any():
            out = pasture.ways(at[is_inside], leaving=True)
            self.length[is_inside], self.straight[is_inside], self.forward[is_inside] = out
        self.sites = ((at - pasture.centre) / WORLD["unit"]).astype("c8")
        self.way = (self.length / WORLD["unit"]).astype("f4")

    def squared_paths(self, rows: Array, columns: Array) -> Array:
        """A cheap stand-in for the path from each of the `rows` to each of the `columns`."""
        offsets = self.sites[rows, None] - self.sites[columns]
        straight, own, other = dot(offsets, offsets), self.way[rows, None], self.way[columns]
        over = np.maximum((own + other) ** 2, straight - np.float32(0.05))
        along = np.maximum(straight, (own - other) ** 2 - np.float32(0.05))
        return np.where(self.is_inside[rows, None] != self.is_inside[columns], over, along)


class Tree:
    """The minimum spanning tree of some `sites` and the goal, which is the parent -1."""

    def __init__(self, sites: Array, ways: Array, squared_paths: Array) -> None:
        count, best, order = len(sites), ways**2, []
        self.sites, self.parents, self.links = sites, np.full(count, -1), np.zeros(count)
        for _ in range(count):
            it = best.argmin()
            self.links[it], best[it] = np.sqrt(best[it]), np.inf
            is_shorter = (squared_paths[it] < best) & (best < np.inf)
            self.parents[is_shorter], best[is_shorter] = it, squared_paths[it, is_shorter]
            order.append(it)
        # What hangs from each: the length of all links, and the longest way out with its tip.
        self.loads, self.depths, self.tips = np.zeros(count), np.zeros(count), np.arange(count)
        for it in order[::-1]:
            parent, link = self.parents[it], self.links[it]
            if parent >= 0:
                self.loads[parent] += link + self.loads[it]
                if link + self.depths[it] > self.depths[parent]:
                    self.tips[parent], self.depths[parent] = self.tips[it], link + self.depths[it]

    def last_within(self, centre: int, radius: float) -> int:
        """The last stray on the way from `centre` to the goal before that leaves `radius`."""
        last = centre
        while self.parents[last] >= 0:
            if abs(self.sites[self.parents[last]] - self.sites[centre]) >= radius:
                break
            last = self.parents[last]
        return last


class Survey:
    """Of where the sheep will be after this tick. Animals are named by their rows in `places`.

    Those are the sheep, then the dogs, the flock's centre and the place to search.
    """

    def __init__(self, tracker: Tracker) -> None:
        count, is_known, is_black = len(tracker.sheep), tracker.ages >= 0, tracker.is_black
        at, goal, goals = tracker.next, tracker.pasture.centre, tracker.pasture.goals
        to_move = is_known & is_black
        centre = at[to_move].mean() if to_move.any() else goal
        self.place = tracker.search.place if tracker.search else None
        dogs = np.where(tracker.is_seen, tracker.dogs, goal)
        everything = np.concatenate(
            [at, dogs, [centre, goal if self.place is None else self.place]]
        )
        self.dogs, self.centre = count + np.arange(len(dogs)), count + len(dogs)
        self.in_goal, is_inside = goals[1].contains(everything), goals[0].contains(everything)
        is_inside[:count] = np.where(is_black, is_inside[:count], self.in_goal[:count])
        is_inside[self.centre] = False
        self.places = places = Places(tracker.pasture, everything, is_inside)
        places.way[:count][is_black & is_inside[:count]] = 0

        self.missing, is_stray = (~is_known).sum(), is_known & (is_black != is_inside[:count])
        # The goal can do without those with the longest ways.
        late = np.flatnonzero(is_stray & is_black)
        spare = max(spare_sheep(is_black.sum()) - self.missing, 0)
        is_stray[late[(-places.length[late]).argsort(kind="stable")[:spare]]] = False
        self.strays, self.bystanders = (
            np.flatnonzero(is_stray),
            np.flatnonzero(is_known & ~is_stray),
        )
        self.home = np.flatnonzero(to_move & self.in_goal[:count])
        self.ways, self.sites = places.way[self.strays], places.sites[self.strays]
        self.tree = Tree(self.sites, self.ways, places.squared_paths(self.strays, self.strays))
        self.working = self.dogs[tracker.is_working]
        self.paths = np.sqrt(places.squared_paths(self.working, self.strays))
        self.calls = self.call()

    def handy(self, dog: int) -> int | None:
        """The stray most worth running to, of those to which `dog` is the closest."""
        own = np.flatnonzero(self.working[self.paths.argmin(0)] == dog)
        worths = self.ways[own] - DETOUR * self.paths.min(0)[own]
        return own[worths.argmax()] if len(own) else None

    def call(self) -> dict[int, int]:
        """Strays, farthest out first, each call the nearest free dog.

        At first that answers for all strays on its way. Dogs left over then go to any lone ones.
        """
        calls: dict[int, int] = {}
        is_free, lane = np.ones(len(self.working), bool), 1.5 + 60 / max(len(self.working), 1)
        for whole_way in (True, False):
            waits = (abs(self.sites[:, None] - self.sites[list(calls.values())]) >= 1.5).all(1)
            while waits.any() and is_free.any():
                stray = int(np.where(waits, self.ways, -1).argmax())
                dog = np.where(is_free, self.paths[:, stray], np.inf).argmin()
                calls[self.working[dog]], is_free[dog], waits[stray] = stray, False, False
                offsets = self.sites - self.sites[stray]
                forward = self.places.forward[self.strays[stray]]
                ahead = dot(offsets, forward)
                beyond = ahead - ahead.clip(0, self.ways[stray] * whole_way)
                waits &= np.hypot(beyond, cross(forward, offsets)) >= (lane if whole_way else 1.5)
        return calls
