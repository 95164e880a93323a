"""Points and shapes."""

from __future__ import annotations

from typing import Any

import numpy as np

from .head import Array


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
    part = ((at - start) * np.conj(along)).real / (abs(along) ** 2 + 1e-300)
    return start + along * np.minimum(np.maximum(part, 0), 1)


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
