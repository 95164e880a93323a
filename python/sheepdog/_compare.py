"""Playing dogs on the same layouts: as figures, and as a replay."""

import html
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from tqdm.auto import tqdm

from . import _native
from ._dog import Dog, Policy, load
from ._world import WorldLike, sizes_of, whole, world_of

Player = str | os.PathLike[str] | Dog | Policy | Callable[..., ArrayLike]
Players = Player | Iterable[Player] | Mapping[str, Player]


class Results:
    """`records` has one dict for each dog and trial, and `summary` the figures of `eval --json`."""

    def __init__(self, compared: _native.Compared) -> None:
        self._compared = compared
        outcomes, summary = json.loads(compared.json())
        self.records: list[dict[str, Any]] = [
            {"player": outcome["player"], "configuration": configuration} | outcome
            for configuration, outcome in outcomes
        ]
        self.summary: dict[str, Any] = summary

    def __repr__(self) -> str:
        return self._compared.table()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def save_csv(self, file: str | os.PathLike[str]) -> None:
        self._compared.write_csv(file)

    def save_report(self, file: str | os.PathLike[str]) -> None:
        """A web page with the tables, plots and replays. The replays' games are played again."""
        self._compared.write_report(file)


class Replay:
    """Games side by side. It plays in a notebook."""

    def __init__(self, replay: _native.Replay) -> None:
        self._replay = replay
        self.records: list[dict[str, Any]] = json.loads(replay.outcomes())

    def __repr__(self) -> str:
        return "\n".join(
            f"{game['player']} {'finished in' if game['finished'] else 'had not finished after'} "
            f"{game['ticks']} ticks."
            for game in self.records
        )

    def _repr_html_(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "replay.html")
            self.save(file)
            page = html.escape(file.read_text("utf-8"))
        style = "width: 100%; height: 680px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'

    def save(self, file: str | os.PathLike[str]) -> None:
        """As `.html` or `.gif`."""
        self._replay.write(file)


def compare(
    players: Players,
    *,
    world: WorldLike | None = None,
    dogs: int | None = None,
    sheep: int | None = None,
    black: int | None = None,
    suite: str | os.PathLike[str] | None = None,
    trials: int | None = None,
    seed: int = 0,
    max_ticks: int | None = None,
    baselines: bool | None = None,
    progress: bool = True,
) -> Results:
    """What `sheepdog eval` does. A dict names its dogs; a single dog gets the baselines beside it."""
    named, where = _gathered(players, world)
    games = _suite(where, sizes_of(dogs, sheep, black), suite, "quick", trials, seed, max_ticks)
    sources = [dog.name for _, dog in named if isinstance(dog, Dog)]
    more = [alone for alone in map(_native.Dog.network_alone, sources) if alone not in sources]
    if baselines or (baselines is None and len(named) == 1):
        more += where.baselines
    names = {name for name, _ in named}
    named += [(name, load(name)) for name in dict.fromkeys(more) if name not in names]
    team = [dog._player(name, where) for name, dog in named]
    with tqdm(
        total=len(team) * len(games), unit="trial", leave=False, delay=1, disable=not progress
    ) as bar:
        return Results(games.compare(team, bar.update))


def watch(
    players: Players,
    *,
    world: WorldLike | None = None,
    dogs: int | None = None,
    sheep: int | None = None,
    black: int | None = None,
    layouts: str | os.PathLike[str] | None = None,
    trial: int = 0,
    seed: int = 0,
    max_ticks: int | None = None,
    seen_by: int | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Replay:
    """What `sheepdog watch` does. `seen_by` is the id, from 1, of a dog whose view to show."""
    named, where = _gathered(players, world)
    if seen_by == 0:
        raise ValueError("seen_by is a dog's id, which counts from 1")
    trials = None if layouts else whole("trial", trial) + 1
    games = _suite(where, sizes_of(dogs, sheep, black), layouts, None, trials, seed, max_ticks)
    team = [dog._player(name, where) for name, dog in named]
    replay = Replay(
        games.watch(team, whole("trial", trial), seen_by and whole("seen_by", seen_by) - 1)
    )
    if out is not None:
        replay.save(out)
    return replay


def _suite(
    world: _native.World,
    sizes: tuple[int, int, int | None] | None,
    source: str | os.PathLike[str] | None,
    default: str | None,
    trials: int | None,
    seed: int,
    max_ticks: int | None,
) -> _native.Suite:
    if sizes and source:
        raise ValueError("give dogs and sheep, or a suite or layouts, but not both")
    counts = (
        trials and whole("trials", trials),
        whole("seed", seed, 64),
        max_ticks and whole("max_ticks", max_ticks),
    )
    return _native.Suite(world, sizes or source or default, *counts)


def _gathered(
    players: Players, world: WorldLike | None
) -> tuple[list[tuple[str, Dog | Policy]], _native.World]:
    """The dogs with their names, and the world given or else the one that they trained in."""
    if isinstance(players, Mapping):
        named = [(str(name), _loaded(each)) for name, each in players.items()]
    else:
        is_one = isinstance(players, str | os.PathLike) or not isinstance(players, Iterable)
        listed: Any = [players] if is_one else players
        named = [(dog.name, dog) for dog in map(_loaded, listed)]
    sources = [dog.name for _, dog in named if isinstance(dog, Dog)]
    return named, _native.Dog.world_of(sources) if world is None else world_of(world)


def _loaded(player: Player) -> Dog | Policy:
    if isinstance(player, Dog | Policy):
        return player
    return load(player) if isinstance(player, str | os.PathLike) else Policy(player)
