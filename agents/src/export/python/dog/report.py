"""What a team says of itself."""

from __future__ import annotations

from typing import Any

import numpy as np

from .data import WORLD
from .pilot import Percept
from .plane import dot, unit

# By what a robot is doing: the word for it, and why.
WORDS = {
    "herding": ("herding", "a sheep is not where it belongs"),
    "waiting": ("waiting", "its network chose to"),
    "searching": ("searching", "a sheep is missing"),
    "standing clear": ("standing clear", "no sheep needs herding"),
    "giving way": ("giving way", "it is close to something to avoid"),
    "returning": ("returning", "it is outside the field or in an obstacle"),
    "lost": ("stopped", "its own position is missing or far outside the field"),
    "blind": ("stopped", "no sheep has been seen for a while"),
    "stuck": ("stopped", "it does not move as it is told"),
    "broken down": ("stopped", "it is said to have broken down"),
}
REACHES = 2 ** (np.arange(17) / 4 - 2)


class Gauge:
    """Fits the sheep's steps to the briefing's table of pushes, stretched to each of several reaches."""

    def __init__(self) -> None:
        self.moments, self.squares = np.zeros(len(REACHES)), np.zeros(len(REACHES))
        # Sheep that coast end up faster than one push makes them.
        self.pushes = np.append(WORLD["pushes"], 0)
        self.pushes /= np.clip(self.pushes.max(), 1e-300, WORLD["sheep_speed"])

    def notice(self, bodies: list[Any], before: Percept, now: Percept) -> None:
        self.moments, self.squares = 0.9995 * self.moments, 0.9995 * self.squares
        steps, is_seen = now.sheep[: len(before.sheep)] - before.sheep, np.isfinite(before.dogs)
        # The error in the middle of a step has nothing in common with that in its length.
        middles, steps = (before.sheep + steps / 2)[np.isfinite(steps)], steps[np.isfinite(steps)]
        if not is_seen.any():
            return
        offsets = ((middles[:, None] - before.dogs) / [it["fierceness"] for it in bodies])[
            :, is_seen
        ]
        away, last = offsets[np.arange(len(steps)), abs(offsets).argmin(1)], len(self.pushes) - 1
        parts = abs(away) / REACHES[:, None] / WORLD["fear_radius"] * last + 1e-6
        pushes = self.pushes[np.minimum(parts, last).astype(int)]
        self.moments += pushes @ dot(steps, unit(away)) / WORLD["sheep_speed"]
        self.squares += (pushes**2).sum(1)

    def difference(self) -> dict[str, Any]:
        blur = (WORLD["restlessness"] ** 2 + WORLD["bodies"][0]["noise"] ** 2) / WORLD[
            "sheep_speed"
        ] ** 2
        if self.squares[len(REACHES) // 2] < 10 * (1 + blur):
            return {
                "reach": None,
                "speed": None,
                "note": "too little has been seen of the sheep's flight",
            }
        speeds = (self.moments / np.maximum(self.squares, 1e-9)).clip(0.1, 4)
        errors, told = speeds * (speeds * self.squares - 2 * self.moments), len(REACHES) // 2
        best = errors.argmin()
        gain = 1 - (2 * self.moments[told] + errors[best]) / self.squares[told]
        reach, speed = float(REACHES[best]), float(speeds[best])
        note = f"the sheep flee from {reach:.1f} times as far as the briefing says, and {speed:.1f} times as fast"
        if gain < 0.06 or all(1 / 1.35 <= it < 1.35 for it in (reach, speed)):
            note = "the sheep flee about as the briefing says"
        return {"reach": reach, "speed": speed, "note": note}
