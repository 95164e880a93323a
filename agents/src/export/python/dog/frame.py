"""What a real tracker gives: positions that may be anywhere, at times that may be late or uneven."""

from __future__ import annotations

from typing import Any

import numpy as np

from .data import WORLD
from .head import Array
from .plane import points


def checked(name: str, rows: Any, width: int) -> Array:
    """Rows that are not finite become NaN."""
    given = np.array(rows, float)
    if given.size and (given.ndim != 2 or given.shape[1] != width):
        raise ValueError(f"{name} must have the shape (n, {width}), not {given.shape}")
    given = given.reshape(-1, width)
    given[~np.isfinite(given).all(1)] = np.nan
    return given


def admitted(name: str, rows: Array, is_first: bool) -> Array:
    """Drops the rows that are far outside the field, and moves the others within its walls."""
    inside = rows.clip(*WORLD["limits"])
    is_far = np.hypot(*np.nan_to_num(inside - rows).clip(-1e100, 1e100).T) > WORLD["tolerance"]
    if is_first and is_far.any():
        raise ValueError(
            f"row {is_far.argmax()} of the {name} is far outside the field; check the origin and the unit"
        )
    return np.where(is_far, np.nan, points(inside))


def between(earlier: Array, now: Array, part: float) -> Array:
    """`now`, with each animal that both have a `part` of the way there."""
    earlier = np.append(earlier, now[len(earlier) :])
    return np.where(np.isfinite(earlier) & (part < 1), earlier + (now - earlier) * part, now)


class Clock:
    def __init__(self) -> None:
        self.last, self.ticks = np.nan, -1

    def advance(self, now: float | None) -> int:
        """The ticks that are due, which are none for a frame that is early or old, and at most 10."""
        tick, due = WORLD["tick_seconds"], 1
        if now is None or not np.isfinite(now) or not tick:
            self.last += tick
        elif np.isnan(self.last):
            self.last = now
        else:
            late = np.floor((now - self.last) / tick + 0.5)
            self.last = self.last + max(late, 0) * tick if abs(late) < 10 else now
            # A clock that leaps back has been set anew.
            due = 1 if late <= -10 else int(np.clip(late, 0, 10))
        self.ticks += due
        return due
