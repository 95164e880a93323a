"""What a game asks for, and goals that are set in mid-game."""

from __future__ import annotations

from typing import Any

import numpy as np

from .data import PASTURE, SKIN, WORLD
from .head import Array
from .plane import Shape, cross, dot, points, unit


def spare_sheep(to_move: int) -> int:
    """How many of the sheep to move may stay outside the goal."""
    needed = max(int(np.ceil(WORLD["share"] * to_move - 1e-9)), 1)
    return 0 if WORLD["centre_is_enough"] else max(to_move - needed, 0)


def holds(goal: Shape, sheep: Array, black: int | None) -> bool:
    """Whether the game's aim is met with the sheep at these places."""
    to_move, white = np.split(sheep, [len(sheep) if black is None else black])
    counted = to_move.mean(keepdims=True) if WORLD["centre_is_enough"] and len(to_move) else to_move
    return bool(
        (~goal.contains(counted)).sum() <= spare_sheep(len(to_move))
        and not goal.contains(white).any()
    )


def shape_of(corners: Array, radius: float = 0) -> Shape:
    return Shape({"corners": np.stack([corners.real, corners.imag], 1), "radius": radius})


def region_of(goal: Any) -> tuple[str, Shape]:
    """The kind of a shape that is written as in a world file, and that shape with its corners anticlockwise."""
    try:
        [(kind, given)] = goal.items()
        numbers = np.array(given, float)
    except (AttributeError, TypeError, ValueError):
        kind, numbers = "", np.zeros(0)
    if np.isfinite(numbers).all():
        if kind == "circle" and numbers.shape == (3,) and numbers[2] > 0:
            return kind, shape_of(points(numbers[:2]), numbers[2])
        if kind == "rectangle" and numbers.shape == (4,) and (numbers[:2] < numbers[2:]).all():
            return kind, shape_of(PASTURE.confined(points(numbers[[0, 1, 2, 1, 2, 3, 0, 3]])))
        if kind == "polygon" and numbers.shape[1:] == (2,):
            corners = points(numbers)[points(numbers) != np.roll(points(numbers), 1)]
            area = cross(corners, np.roll(corners, -1)).sum()
            if area:
                return kind, shape_of(corners[:: 1 if area > 0 else -1])
    raise ValueError(
        'the goal must be like {"circle": [x, y, radius]}, {"rectangle": [x0, y0, x1, y1]} or {"polygon": [[x, y], ...]}'
    )


def goals_of(goal: Any) -> tuple[list[Shape], complex]:
    """Where a sheep needs no more herding and the goal itself, and its middle."""
    kind, region = region_of(goal)
    corners, reach = region.corners, region.radius * (1 + 1j)
    low = PASTURE.confined(corners.real.min() + 1j * corners.imag.min() - reach)
    size = PASTURE.confined(corners.real.max() + 1j * corners.imag.max() + reach) - low
    parts = (np.arange(16) + 0.5) / 16
    probes = (low + parts * size.real + 1j * parts[:, None] * size.imag).ravel()
    probes = probes[region.contains(probes)]
    probes = probes[PASTURE.is_free(probes)]
    if not (len(probes) and size.real and size.imag):
        raise ValueError(
            "the goal has no room for a sheep: it is outside the field, or in an obstacle or a keep-out area"
        )
    margin = min(WORLD["margin"], size.real / 4, size.imag / 4)
    if kind == "circle":
        return [shape_of(corners, region.radius - margin), region], PASTURE.confined(corners[0])
    # Only open sides have a margin, and a rectangle runs on through any wall that it lies along.
    sides = np.roll(corners, -1) - corners
    out, along = -1j * unit(sides), corners + sides * parts[:, None]
    inner, outer = (PASTURE.is_free((along + out * it).ravel()) for it in (-SKIN, SKIN))
    is_open, beyond = (inner & outer).reshape(along.shape).any(0), along[8] + out * SKIN
    far = (
        4
        * abs(np.diff(points(WORLD["bounds"]))[0])
        * (PASTURE.confined(beyond) != beyond)
        * (kind == "rectangle")
    )

    def moved(by: Array) -> Shape:
        a, b, then, by = np.roll(out, 1), out, by, np.roll(by, 1)
        sharp = 1j * (a * then - b * by) / np.where(cross(a, b) == 0, 1, cross(a, b))
        blunt = (a + b) * (by + then) / 2 / np.maximum(1 + dot(a, b), 0.1)
        return shape_of(corners + np.where(abs(cross(a, b)) > 0.3, sharp, blunt))

    middle = low + size / 2 if kind == "rectangle" else probes[abs(probes - probes.mean()).argmin()]
    return [moved(far - margin * is_open), moved(far)], middle


def with_goal(area: dict[str, Any], goal: Shape) -> dict[str, Any]:
    """The ground to search with another goal, when sheep may be anywhere."""
    cells = np.array(list(area["cells"]), int) % 3
    rows, columns = np.divmod(np.arange(len(cells)), area["columns"])
    is_in = goal.contains(
        complex(*area["corner"]) + (columns + 0.5 + 1j * (rows + 0.5)) * area["cell"]
    )
    return dict(area, cells=np.where(cells == 0, 0, 4 + is_in))
