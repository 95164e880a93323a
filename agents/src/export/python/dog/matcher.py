"""Which detection is which sheep."""

from __future__ import annotations

import numpy as np

from .data import WORLD
from .head import Array

# A sheep that has not been seen for this many ticks is missing.
LOST_AFTER = 50
# A new animal is believed once it has been seen in this many frames in a row.
PROBATION = 5
MOST_SHEEP = 10_000


def pairs(
    rows: Array, centres: Array, gates: Array, may_pair: Array = True
) -> list[tuple[int, int]]:
    """Pairs of a row and a gate that holds it, the closest first, with each in one pair at most."""
    distances = np.nan_to_num(abs(rows[:, None] - centres), nan=np.inf)
    near, taken, found = np.argwhere((distances <= gates) & may_pair), set(), {}
    for row, gate in near[distances[near[:, 0], near[:, 1]].argsort(kind="stable")].tolist():
        if row not in found and gate not in taken:
            found[row] = gate
            taken.add(gate)
    return list(found.items())


class Matcher:
    """Gives each sheep a number that it keeps. One that has never been seen is at NaN."""

    def __init__(self, sheep: int | None, black: int | None, noise: float) -> None:
        self.is_counted, self.black = sheep is not None, black
        self.sheep = np.full(sheep or black or 1, complex(np.nan))
        self.ages = np.zeros(len(self.sheep))
        self.newcomers, self.frames = np.zeros(0, complex), np.zeros(0)
        # The longest that a sheep usually goes in a tick, and the most that noise usually adds.
        self.stride, self.blur = 2 * WORLD["sheep_speed"] + 7 * WORLD["restlessness"], 7 * noise

    def gate(self, ages: Array) -> Array:
        return (
            2 * self.stride * np.sqrt(np.minimum(ages, LOST_AFTER) + 1)
            + self.blur
            + WORLD["ground_unit"] / 2
        )

    def number(self, rows: Array) -> Array:
        """By number, where each sheep is seen. The list grows when a new sheep is believed."""
        is_first = not np.isfinite(self.sheep).any()
        if is_first and not self.is_counted:
            self.grow(min(len(rows), MOST_SHEEP))
        is_whole = len(rows) == len(self.sheep)
        strides = np.where(self.ages == 0, self.stride + self.blur, self.gate(self.ages))
        if is_whole and (np.nan_to_num(abs(rows - self.sheep)) <= strides).all():
            numbered, self.newcomers, self.frames = rows, rows[:0], np.zeros(0)
        else:
            numbered = self.by_position(rows, is_whole, is_first)
        self.grow(len(numbered))
        is_seen = np.isfinite(numbered)
        self.sheep, self.ages = (
            np.where(is_seen, numbered, self.sheep),
            np.where(is_seen, 0, self.ages + 1),
        )
        return numbered

    def grow(self, count: int) -> None:
        more = np.zeros(max(count - len(self.sheep), 0))
        self.sheep, self.ages = np.append(self.sheep, more + np.nan), np.append(self.ages, more)

    def by_position(self, rows: Array, is_whole: bool, is_first: bool) -> Array:
        count, left, frames = len(self.sheep), rows.copy(), np.ones(len(rows))
        # Only in a whole list does a row's place tell its colour.
        black = self.black if is_whole and self.black else 0
        is_alike = (np.arange(len(rows)) < black)[:, None] == (np.arange(count) < black)
        numbered = np.full(count, complex(np.nan))
        # One that has been away for long must prove itself again, or any false detection would pass for it.
        gates = np.where(is_whole | (self.ages < PROBATION), self.gate(self.ages), -1)
        for row, number in pairs(rows, self.sheep, gates, is_alike):
            numbered[number], left[row] = rows[row], np.nan
        for row, newcomer in pairs(left, self.newcomers, self.gate(0)):
            frames[row] += self.frames[newcomer]
        # A list with a row for each sheep has no room for a false one.
        is_believed = np.isfinite(left) & ((frames >= PROBATION) | is_whole | is_first)
        for row in np.flatnonzero(is_believed).tolist():
            free = np.flatnonzero(np.isnan(numbered[:count]) & is_alike[row])
            if len(free):
                number = free[
                    np.nan_to_num(
                        abs(self.sheep[free] - rows[row]), nan=self.gate(LOST_AFTER)
                    ).argmin()
                ]
                numbered[number], left[row] = rows[row], np.nan
            elif not self.is_counted and len(numbered) < MOST_SHEEP:
                numbered, left[row] = np.append(numbered, rows[row]), np.nan
        self.newcomers, self.frames = left[np.isfinite(left)], frames[np.isfinite(left)]
        return numbered
