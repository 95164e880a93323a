"""What an action means on each tick until the next."""

from __future__ import annotations

from typing import Any

from .data import WORLD
from .pilot import Pilot
from .plane import direction


class Plan:
    """With no sheep picked and no step, a dog stands clear."""

    def __init__(self, waits: bool = False) -> None:
        self.picked = -1
        # A spot as an offset from the picked sheep, or a raw step.
        self.offset: complex | None = None
        self.step: complex | None = None
        self.waits, self.searches = waits, False

    def clear(self) -> None:
        self.offset, self.step, self.waits, self.searches = None, None, False, False

    def take(
        self, body: dict[str, Any], ahead: complex, forward: complex, turn: complex, last: int
    ) -> None:
        """For a sheep that is `ahead` of the dog and has to go `forward`."""
        if WORLD["speeds"]:
            self.step = direction(ahead) * turn * WORLD["speeds"][last] * body["speed"]
        elif body["distances"][last] is None:
            self.waits = True
        else:
            self.offset = (
                -forward * turn * body["distances"][last] * WORLD["unit"] * body["fierceness"]
            )

    def move(self, pilot: Pilot, picked: complex | None, sheep: Any) -> complex:
        """`picked` is where the picked sheep will be, unless it is missing."""
        if self.step is not None:
            return pilot.step(self.step)
        if self.offset is None and not self.waits:
            return pilot.stand_clear(sheep)
        if self.offset is None or picked is None:
            return pilot.at
        return pilot.run_to_spot(picked, picked + self.offset)
