"""From a wanted step to the speeds of a differential drive."""

from __future__ import annotations

import numpy as np

from .data import WORLD
from .plane import cut


def wheel_speeds(
    step: complex, heading: float, body: dict[str, float], last: float
) -> tuple[float, float]:
    """The axle's advance and the turn that come closest to `step` in one tick, after an advance of `last`."""
    own, most = step * np.exp(-1j * heading), 1 - 1e-6
    effort = abs(own.real) / body["speed"] + abs(own.imag) / body["lookahead"] / body["turn"]
    own /= max(effort / most, 1)
    ahead = last + cut(own.real - last, most * body["acceleration"]).real
    return ahead, cut(
        own.imag / body["lookahead"], body["turn"] * max(most - abs(ahead) / body["speed"], 0)
    ).real


class Wheels:
    """One robot's. If it does not move as it is told, it rests for 5 s, and then ever longer."""

    def __init__(self, body: dict[str, float]) -> None:
        self.body, self.advance, self.resting, self.rests = body, 0.0, 0.0, 0
        # Where it was last seen to have moved to, and the sum of the steps that it has been told since.
        self.anchor = self.told = 0j

    def stop(self) -> tuple[float, float]:
        self.advance = 0.0
        return 0.0, 0.0

    def drive(self, at: complex, heading: float, step: complex) -> tuple[float, float]:
        body, tick = self.body, WORLD["tick_seconds"]
        limit = body["speed"] * (0.5 / tick + 2 * body["lag"] + 1)
        if abs(at - self.anchor) > 0.1 * limit:
            self.anchor, self.told, self.resting, self.rests = at, 0j, 0.0, 0
        elif abs(self.told) > limit:
            self.told, self.resting, self.rests = 0j, 5 / tick * 4.0**self.rests, self.rests + 1
        if self.resting > 0:
            self.resting -= 1
            return self.stop()
        self.advance, turn = wheel_speeds(step, heading, body, self.advance)
        self.told += np.exp(1j * heading) * complex(self.advance, turn * body["lookahead"])
        return self.advance, turn
