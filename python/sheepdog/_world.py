"""Worlds and settings, from Python's values."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral, Real
from typing import Any

from . import _native

WorldLike = str | os.PathLike[str] | Mapping[str, Any] | _native.World
Sizes = tuple[int, int, int | None]

PRESETS = tuple(_native.World.presets())


def world_of(world: WorldLike) -> _native.World:
    """A preset, a file, or the keys of a file."""
    if isinstance(world, _native.World):
        return world
    if isinstance(world, Mapping):
        return _native.World("\n".join(assignments(world)))
    return _native.World.named(os.fspath(world))


def assignments(keys: Mapping[str, Any]) -> Iterator[str]:
    """TOML's `key = value` for each. A key may be dotted, and may add to a dict beside it."""
    paths = dict[tuple[str, ...], Any]()
    for path, value in _flattened(keys):
        if path in paths:
            raise ValueError(f"{'.'.join(path)} is given twice")
        paths[path] = value
    for path, value in paths.items():
        if outer := next((path[:end] for end in range(len(path)) if path[:end] in paths), None):
            raise ValueError(f"{'.'.join(path)} is part of {'.'.join(outer)}; give it there")
        yield f"{'.'.join(map(json.dumps, path))} = {_toml(value, '.'.join(path))}"


def _flattened(keys: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in keys.items():
        path = tuple(str(key).split("."))
        if isinstance(value, Mapping) and value:
            yield from ((path + inner, each) for inner, each in _flattened(value))
        else:
            yield path, value


def _toml(value: Any, key: str) -> str:
    if isinstance(value, str | os.PathLike):
        return json.dumps(os.fspath(value), ensure_ascii=False)
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, Real):
        return repr(int(value) if isinstance(value, Integral) else float(value))
    if isinstance(value, Mapping):
        return "{ " + ", ".join(assignments(value)) + " }"
    if isinstance(value, Iterable):
        return "[" + ", ".join(_toml(item, key) for item in value) + "]"
    raise TypeError(f"{key} must be a number, a text, a list or a dict, not {value!r}")


def whole(name: str, number: float, bits: int = 32) -> int:
    """So that `5.0` and `1e3` count, and a mistake names its argument."""
    if not isinstance(number, Real) or not 0 <= number < 2**bits or number != int(number):
        raise ValueError(f"{name} must be a whole number from 0 to 2**{bits} - 1, not {number!r}")
    return int(number)


def scale_of(unit: float | None, action_repeat: int | None) -> tuple[float, int]:
    """As in a config, where 0 means the world's own."""
    return float(unit or 0), whole("action_repeat", action_repeat or 0)


def sizes_of(dogs: int | None, sheep: int | None, black: int | None) -> Sizes | None:
    if dogs is None and sheep is None and black is None:
        return None
    if dogs is None or sheep is None:
        raise ValueError("give both dogs and sheep, or neither")
    return whole("dogs", dogs), whole("sheep", sheep), black and whole("black", black)
