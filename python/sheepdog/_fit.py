"""Fitting a world's sheep to tracks of real ones."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._world import WorldLike, world_of


@dataclass(frozen=True)
class Fit:
    """It prints as the command's verdict and tables. `differences` is empty if its sheep are like the real ones.

    `world` has each range narrowed that the tracks fix, and goes wherever a world does.
    """

    world: _native.World = field(repr=False)
    differences: list[str]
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
    dog: str | int | Iterable[str | int] = (),
    skip: str | int | Iterable[str | int] = (),
    columns: Mapping[str, str] | None = None,
    time_format: str | None = None,
    drives: Iterable[tuple[object, object]] = (),
    force: bool = False,
) -> Fit:
    """Fits each range among the sheep's keys of `world` to a file or a folder of tracks, as `sheepdog fit` does."""
    times = [(str(start), str(end)) for start, end in drives]
    unsaid = _names(dog), _names(skip), list((columns or {}).items()), time_format, times
    fitted, text, figures = _native.fit(tracks, world_of(world), out, report, force, unsaid)
    found: dict[str, Any] = json.loads(figures)
    numbers = {each["key"]: each for each in found["numbers"]}
    return Fit(
        fitted,
        found["differences"],
        {key: each["value"] for key, each in numbers.items()},
        {key: tuple(each["range"]) for key, each in numbers.items()},
        [key for key, each in numbers.items() if not each["is_fixed"]],
        dict(
            zip(
                ["fitted", "own velocity", "flock's velocity", "standing still"],
                found["errors"],
                strict=True,
            )
        ),
        dict(zip(["real", "rollouts", "whole trials"], found["looks"], strict=True)),
        text,
    )


def _names(given: str | int | Iterable[str | int]) -> list[str]:
    return (
        [str(it) for it in given]
        if isinstance(given, Iterable) and not isinstance(given, str)
        else [str(given)]
    )
