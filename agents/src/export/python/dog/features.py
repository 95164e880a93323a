"""The observation `v5`: numbers for a dog, and for each of its candidates in that one's own axes."""

from __future__ import annotations

from typing import Any

import numpy as np

from .candidates import GROUP, REASONS, Candidates
from .data import PASTURE, WORLD
from .head import Array
from .lore import KNOTS, at_most
from .network import closeness, columns, many, squash
from .plane import unit
from .tracker import Tracker


def describe_dog(tracker: Tracker, offered: Candidates, number: int) -> Array:
    survey, dog, body, lore = offered.survey, offered.dog, tracker.bodies[number], tracker.lore
    length, ticks, places = WORLD["unit"], WORLD["repeat"], survey.places
    team, at_work, strays = len(survey.dogs), len(survey.working), len(survey.strays)
    call, home = survey.calls.get(dog), len(survey.home)
    away = np.ones(5, complex)
    briefed, terms = lore.causes(away, KNOTS[:5] * WORLD["ground_unit"], [0 * away] * 3)
    return columns(
        2 * (number + 0.5) / team - 1,
        np.log(team) / 3,
        1 - at_work / team,
        many((places.squared_paths([dog], survey.working) < 4**2).sum() - 1, 1),
        call is None,
        0 if call is None else many(survey.paths[survey.working == dog, call][0], 30),
        tracker.black is not None,
        WORLD["centre_is_enough"],
        many(WORLD["hold"] / ticks, 20),
        places.is_inside[dog],
        many(places.way[dog], 30),
        np.log1p(strays) / 3,
        np.log1p(strays / at_work) / 2,
        np.log1p(survey.tree.links.sum() / at_work / 10) / 2,
        np.log1p(survey.ways.sum() / at_work / 10) / 3,
        many(survey.ways.max(initial=0), 30),
        closeness(places.way[survey.centre], 8),
        home / max(tracker.is_black.sum(), 1),
        np.log1p(body["speed"] * ticks / length),
        np.log1p(WORLD["sheep_speed"] * ticks / length),
        np.log1p(WORLD["restlessness"] * ticks**0.5 / length),
        min(body["contact"] / length, 2),
        many(body["lag"] / ticks, 2),
        3 * np.log(body["fierceness"]),
        closeness(body["sight"] / length, 15),
        many(body["noise"] / length, 0.4),
        survey.missing / len(tracker.sheep),
        many(survey.missing, 2),
        many(np.sqrt(tracker.variances[survey.home]).sum() / length / max(home, 1), 2),
        *(briefed + terms @ lore.weights).real / 2,
        lore.weights[5],
        squash(lore.weights[6], 0.5),
        lore.weights[7],
        many(np.sqrt(lore.errors[0] / (lore.errors[1] + 1)), 1),
        many(lore.products[:4, :4].trace(), 20) / 2,
        squash((offered.at[0] - places.at[dog]) / length, 2),
        offered.forward[0],
    )


def describe_candidates(tracker: Tracker, offered: Candidates, body: dict[str, Any]) -> Array:
    survey, places, rows, at = offered.survey, offered.survey.places, offered.rows, offered.at
    way, turns = places.way[rows], at + places.forward[rows] * places.straight[rows]
    normals, gaps = PASTURE.sides(at)
    barrier = offered.turn(normals[np.arange(len(at)), gaps.argmin(1)])
    own, own_path = (
        offered.locate(places.at[offered.dog]),
        places.squared_paths([offered.dog], rows)[0],
    )
    mates = Around(offered, survey.working[survey.working != offered.dog])
    strays, others = Around(offered, survey.strays), Around(offered, survey.bystanders)
    group, further = strays.within(GROUP), survey.ways[:, None] - way
    near, keep_out = strays.offsets * group, 0 * at
    for area in PASTURE.keep_out:
        offsets = area.edge(at) - at
        outside = 2 * (1 - abs(offsets) / (6 * WORLD["unit"])).clip(0, 1)
        keep_out += unit(offsets) * np.where(area.contains(at), -3, outside)
    return columns(
        np.ones(len(rows)),
        *(np.array(list(offered.reasons.values())) >> np.arange(REASONS)[:, None] & 1),
        *describe_own(tracker, offered, body),
        many(way, 30),
        closeness(way, 2.5),
        closeness(np.maximum(survey.ways.max(initial=0) - way, 0), 6),
        squash(offered.locate(turns), 2),
        barrier * 2 * (1 - gaps.min(1) / (6 * WORLD["unit"])).clip(0, 1) ** 2,
        offered.turn(at_most(keep_out, 3)),
        squash(own, 2),
        squash(own, 15),
        closeness(np.sqrt(own_path), 5),
        ~PASTURE.is_clear(places.at[offered.dog], at),
        mates.beacon(True, 4),
        many((mates.squares < 0.998 * own_path).sum(0), 1.5),
        many(mates.behind(), 1.5),
        *strays.gathering(1.5),
        *strays.gathering(GROUP),
        *strays.gathering(12),
        *(it.max(0, initial=0) / 2 for it in (-near.real, near.real, -near.imag, near.imag)),
        strays.beacon(~group & (further < 0), 10),
        strays.beacon(~group & (further > 0), 10),
        many(strays.behind(), 3),
        *describe_tree(offered, turns),
        others.beacon(~others.within(1e-3), 3),
        *others.gathering(GROUP),
        squash(offered.locate(places.at[survey.centre]), 3),
        offered.turn(places.forward[survey.centre]),
    )


def describe_own(tracker: Tracker, offered: Candidates, body: dict[str, Any]) -> list[Array]:
    is_place, speed = offered.rows > offered.survey.centre, WORLD["sheep_speed"]
    sheep, worth = offered.rows * ~is_place, tracker.search.worth if tracker.search else 0
    of_sheep = [
        ~tracker.is_black[sheep],
        offered.survey.in_goal[sheep],
        squash(offered.turn((tracker.sheep - tracker.earlier)[sheep]), speed + body["noise"]),
        squash(offered.turn(offered.at - tracker.sheep[sheep]), speed),
        many(np.maximum(tracker.ages[sheep], 0) / WORLD["repeat"], 10),
        many(np.sqrt(tracker.variances[sheep]) / WORLD["unit"], 1),
    ]
    of_place = [2, many(np.sqrt(max(worth, 0)), 0.5)]
    return [it * is_place for it in of_place] + [it * ~is_place for it in of_sheep]


def describe_tree(offered: Candidates, turns: Array) -> list[Array]:
    """The way along the tree to the goal, and what hangs behind each stray."""
    survey, tree = offered.survey, offered.survey.tree
    exits, sizes = np.array([offered.at, offered.at]), np.zeros((3, len(turns)))
    for slot in np.flatnonzero(np.isin(offered.rows, survey.strays)):
        stray = int(survey.strays.searchsorted(offered.rows[slot]))
        bases = [tree.last_within(stray, radius) for radius in (GROUP, 12)]
        parents = tree.parents[bases]
        exits[:, slot] = np.where(
            parents < 0, turns[slot], survey.places.at[survey.strays[parents]]
        )
        sizes[:, slot] = tree.depths[stray], tree.depths[bases[0]], tree.loads[bases[0]]
    return [*squash(offered.locate(exits), 6), *map(many, sizes, (4, 10, 40))]


class Around:
    """Some animals as each candidate sees them, with a row for each animal."""

    def __init__(self, offered: Candidates, animals: Array) -> None:
        places = offered.survey.places
        self.squares = places.squared_paths(animals, offered.rows)
        self.offsets = offered.locate(places.at[animals, None])

    def within(self, radius: float) -> Array:
        return self.squares < radius**2

    def behind(self) -> Array:
        return (-0.6 * self.offsets.real > abs(self.offsets.imag) + 1e-3).sum(0)

    def gathering(self, radius: float) -> tuple[Array, Array]:
        counts, sums = self.within(radius).sum(0), (self.offsets * self.within(radius)).sum(0)
        return many(counts, 3 + radius), squash(sums / np.maximum(counts, 1), radius / 3)

    def beacon(self, is_eligible: Array, scale: float) -> Array:
        """The direction of the nearest, fading with distance, so that far away is like not being there."""
        none = np.zeros((1, self.squares.shape[1]))
        nearest = np.vstack([none + 1e30, np.where(is_eligible, self.squares, np.inf)]).argmin(0)
        offsets = np.vstack([none, self.offsets])[nearest, np.arange(len(nearest))]
        return offsets * 3 * scale / (scale**2 + abs(offsets) ** 2)
