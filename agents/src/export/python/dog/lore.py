"""What these sheep have been seen to do: a running ridge regression of how they differ from the briefing."""

from __future__ import annotations

import numpy as np

from .data import WORLD
from .head import Array
from .plane import dot, unit

# The distances in units at which a dog's push is learned.
KNOTS = np.array([0.3, 0.8, 1.4, 2.2, 4.0, 8.0])


def at_most(steps: Array, longest: float) -> Array:
    return np.where(abs(steps) > longest, unit(steps) * longest, steps)


class Lore:
    """Steps are in those of a driven sheep."""

    def __init__(self) -> None:
        self.weights, self.moments, self.errors = np.zeros(8), np.zeros(8), np.zeros(2)
        self.products = np.zeros((8, 8))

    def causes(self, away: Array, distances: Array, social: list[Array]) -> tuple[Array, Array]:
        """The briefing's step of each sheep, and the terms that the weights multiply."""
        pushes = np.append(WORLD["pushes"], 0) / WORLD["sheep_speed"]
        part = distances / WORLD["fear_radius"] * (len(pushes) - 1) + 1e-6
        knots = [
            np.interp(distances / WORLD["ground_unit"], KNOTS, it) * away for it in np.eye(5, 6)
        ]
        return pushes[np.minimum(part, len(pushes) - 1).astype(int)] * away, np.array(
            knots + social
        ).T

    def steps(self, briefed: Array, terms: Array) -> Array:
        return at_most(briefed + terms @ self.weights, 4)

    def notice(self, briefed: Array, terms: Array, steps: Array) -> None:
        steps = at_most(steps, 4)
        self.errors += [(abs(steps - self.steps(briefed, terms)) ** 2).sum(), len(steps)]
        self.moments += dot(terms, (steps - briefed)[:, None]).sum(0)
        self.products += (terms.conj().T @ terms).real

    def conclude(self, noise: float) -> None:
        """One sweep of Gauss and Seidel. Earlier steps then count for a little less."""
        ridge = 2 + 8 * (WORLD["restlessness"] ** 2 + noise**2) / WORLD["sheep_speed"] ** 2
        for it, row in enumerate(self.products):
            self.weights[it] = 0
            self.weights[it] = (self.moments[it] - row @ self.weights) / (row[it] + ridge)
        for sums in (self.products, self.moments, self.errors):
            sums *= 0.997
