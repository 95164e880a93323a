"""Fitting a world's sheep to tracks of real ones."""

import json
import os
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._world import WorldLike, world_of


@dataclass(frozen=True)
class Fit:
    """It prints as the command's table. `world` has each range narrowed, and goes wherever a world does."""

    world: _native.World = field(repr=False)
    values: dict[str, float]
    ranges: dict[str, tuple[float, float]]
    unfixed: list[str]
    errors: dict[str, float]
    flocks: dict[str, dict[str, float]]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def fit(
    tracks: str | os.PathLike[str],
    world: WorldLike,
    out: str | os.PathLike[str] | None = None,
    report: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
) -> Fit:
    """Fits each range among the sheep's keys of `world` to a CSV of tracks, as `sheepdog fit` does."""
    fitted, text, figures = _native.fit(tracks, world_of(world), out, report, force)
    found: dict[str, Any] = json.loads(figures)
    numbers = {each["key"]: each for each in found["numbers"]}
    return Fit(
        fitted,
        {key: each["value"] for key, each in numbers.items()},
        {key: tuple(each["range"]) for key, each in numbers.items()},
        [key for key, each in numbers.items() if not each["is_fixed"]],
        dict(zip(["fitted", "own velocity", "flock's velocity"], found["errors"], strict=True)),
        dict(zip(["real", "rollouts", "whole trials"], found["looks"], strict=True)),
        text,
    )
