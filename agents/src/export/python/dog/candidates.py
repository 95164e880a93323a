"""The few sheep that a dog chooses among, however large the flock."""

from __future__ import annotations

import numpy as np

from .data import PASTURE, WORLD
from .head import Array
from .plane import cross, direction, dot, unit
from .survey import DETOUR, Survey

# Strays within this many units of one another count as a group.
GROUP = 3.0
REASONS = 14


class Candidates:
    """One dog's, as `rows` of the survey's places, each with the bits that say why it is offered."""

    def __init__(self, survey: Survey, dog: int, picked: int, black: int | None) -> None:
        self.survey, self.dog = survey, dog
        self.reasons: dict[int, int] = {}
        if len(survey.strays):
            self.choose(picked, black)
        else:
            self.offer_place()
        self.rows = np.array(list(self.reasons), int)
        self.at = survey.places.at[self.rows]
        self.forward = np.array([self.heading(row) for row in self.rows], complex)
        self.side = self.side_of(self.at, self.forward)

    def choose(self, picked: int, black: int | None) -> None:
        survey, places, strays = self.survey, self.survey.places, self.survey.strays
        paths = np.sqrt(places.squared_paths([self.dog], strays)[0])
        nearest = int(paths.argmin())
        previous = next(iter(np.flatnonzero(strays == picked).tolist()), None)
        self.offer_strays(0, nearest, previous, survey.calls.get(self.dog), survey.handy(self.dog))
        self.offer_place()
        around = places.squared_paths(strays[[nearest]], strays)[0]
        forward = self.heading(strays[nearest])
        offsets = (survey.sites - survey.sites[nearest]) * np.conj(forward)
        aside = offsets.imag * self.side_of(places.at[strays[nearest]], forward)

        def rim(radius: float) -> list[int]:
            is_near = around < radius**2
            return [
                int(np.where(is_near, it, np.inf).argmin()) for it in (offsets.real, aside, -aside)
            ]

        beyond = np.where(around < GROUP**2, np.inf, around)
        self.offer_strays(
            4,
            *rim(GROUP),
            int((DETOUR * paths - survey.ways).argmin()),
            survey.tree.tips[survey.tree.last_within(nearest, GROUP)],
            int(beyond.argmin()) if beyond.min() < np.inf else None,
        )
        # The nearest white sheep that may slip into the goal.
        ways = places.way[survey.bystanders]
        ring = survey.bystanders[(ways > 0) & (ways < 10)]
        if black is not None and len(ring):
            squares = places.squared_paths([self.dog], ring)[0]
            if ring[squares.argmin()] >= black and squares.min() < 10**2:
                self.offer(ring[squares.argmin()], 1 << 10)
        self.offer_strays(11, *rim(10))

    def offer(self, row: int, reasons: int) -> None:
        if row in self.reasons or len(self.reasons) < 12:
            self.reasons[row] = self.reasons.get(row, 0) | reasons

    def offer_strays(self, first_bit: int, *strays: int | None) -> None:
        for bit, stray in enumerate(strays, first_bit):
            if stray is not None:
                self.offer(self.survey.strays[stray], 1 << bit)

    def offer_place(self) -> None:
        if self.survey.place is not None:
            self.offer(self.survey.centre + 1, 0)

    def heading(self, row: int) -> Array:
        """Forward leans from the goal towards the next group along the tree."""
        survey, tree, at = self.survey, self.survey.tree, self.survey.places.at
        forward = survey.places.forward[row]
        if row not in survey.strays:
            return forward if row > survey.centre else -forward
        base = tree.last_within(int(survey.strays.searchsorted(row)), GROUP)
        after = at[survey.strays[tree.parents[base]]]
        if tree.parents[base] < 0 or not PASTURE.is_clear(at[row], after):
            return forward
        load, gap = len(survey.strays) / len(survey.working), tree.links[base] ** 4
        lean = 5 * load / (load + 10) * gap / (gap + 2.5**4)
        return direction(forward + unit(after - at[row]) * lean)

    def side_of(self, at: Array, forward: Array) -> Array:
        """A candidate's axes are mirrored so that the dog is on its left."""
        offset = self.survey.places.at[self.dog] - at
        return np.where(cross(forward, offset) < -1e-6 * WORLD["unit"], -1, 1)

    def turn(self, steps: Array) -> Array:
        """Directions of the field, each in the axes of its candidate, which is the last index."""
        return dot(self.forward, steps) + 1j * self.side * cross(self.forward, steps)

    def locate(self, at: Array) -> Array:
        return self.turn(at - self.at) / WORLD["unit"]
