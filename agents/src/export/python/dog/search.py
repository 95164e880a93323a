"""Where the sheep that a dog has not found may be, and where it should look next."""

from __future__ import annotations

from typing import Any

import numpy as np

from .head import Array
from .plane import cross, dot


class SearchMap:
    """The expected number of unseen sheep in each cell of a grid."""

    def __init__(
        self, area: dict[str, Any], dog: int, dogs: int, sheep: int, has_white: bool
    ) -> None:
        self.sight, self.speed, self.cell = area["sight"], area["speed"], area["cell"]
        # A cell is closed, open or in the goal, and 3 more if sheep may start there.
        cells = np.array(list(area["cells"]), int).reshape(-1, area["columns"])
        rows, columns = np.indices(cells.shape) + 0.5
        self.centres = complex(*area["corner"]) + (columns + 1j * rows) * self.cell
        self.weights = np.array([0, 1, 0.05 * has_white], "f4")[cells % 3]
        is_start = (cells >= 3) & (self.weights > 0)
        self.density = (is_start * sheep / max(is_start.sum(), 1)).astype("f4")
        self.interval = int(np.clip(self.cell / 2 / self.speed, 1, 1e3))
        self.diffusion = min(area["restlessness"] ** 2 * self.interval * 4 / self.cell**2, 0.2)
        self.place: complex | None = None
        self.worth, self.deadline = 0.0, 0
        # Each dog favours its own sector around the goal, which has an equal share of the start.
        offsets, axis = self.centres - complex(*area["origin"]), complex(*area["axis"])
        x, y = dot(offsets, axis), cross(axis, offsets)
        sines = y / np.maximum(abs(x) + abs(y), 1e-300)
        bearings = np.where(x < 0, np.copysign(2, sines) - sines, sines)
        edges, turns = (
            np.append(np.sort(bearings[is_start]), np.inf),
            np.arange(dogs) * 0.618033988749895 % 1,
        )
        sector = (turns < turns[dog]).sum()
        low, high = edges[np.array([sector, sector + 1]) * is_start.sum() // dogs]
        self.weights[((bearings < low) & (sector > 0)) | (bearings > high)] *= np.float32(0.3)

    def suspect(self, at: complex, uncertainty: float) -> None:
        """Adds a sheep that is no longer where it was."""
        near = abs(self.centres - at) <= 1.2 * self.sight + self.cell
        chance = 0.05 + uncertainty / (uncertainty + 0.2 * self.sight)
        self.density[near] += np.float32(chance / max(near.sum(), 1))

    def update(self, here: complex, tick: int, is_wanted: bool) -> None:
        searched, distances = (
            max(self.sight - self.cell / 2, self.sight / 2),
            abs(self.centres - here),
        )
        is_done = self.place is not None and (
            tick >= self.deadline or abs(self.place - here) <= searched
        )
        if tick % (8 * self.interval) == 0:
            wide, own = np.pad(self.density, 1, "edge"), self.density
            flow = sum(
                it - own
                for it in (wide[1:-1, :-2], wide[1:-1, 2:], wide[:-2, 1:-1], wide[2:, 1:-1])
            )
            self.density = (own + np.float32(self.diffusion) * flow + np.float32(1e-7)) * (
                self.weights > 0
            )
        is_due = tick % self.interval == 0
        if is_due or is_done:
            self.density[distances <= searched] = 0
        if not is_wanted:
            self.place = None
        elif is_done or (is_due and self.place is None):
            worths, may_hold = self.sums_around(), self.density * self.weights > 0
            rates = worths / (distances + 1.5 * self.sight) * may_hold * (distances > searched)
            best = rates.argmax()
            self.place = self.centres.flat[best] if rates.max() > 0 else None
            self.worth = worths.flat[best]
            self.deadline = tick + int(2 * (distances.flat[best] + self.sight) / self.speed)

    def sums_around(self) -> Array:
        """By cell: the weighted density in a square that a dog there would see."""
        table = np.pad(
            (self.density * self.weights).astype(float).cumsum(1).cumsum(0), (1, 0), "constant"
        )
        reach, (rows, columns) = int(0.75 * self.sight / self.cell), self.density.shape
        top, bottom = ((np.arange(rows)[:, None] + it).clip(0, rows) for it in (-reach, reach + 1))
        left, right = ((np.arange(columns) + it).clip(0, columns) for it in (-reach, reach + 1))
        outer, inner = (
            table[bottom, right] + table[top, left],
            table[bottom, left] + table[top, right],
        )
        return (outer - inner).astype("f4")
