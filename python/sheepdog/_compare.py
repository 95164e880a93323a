"""Playing dogs on the same layouts: as figures, and as a replay."""

import html
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from tqdm.auto import tqdm

from . import _native
from ._dog import Dog, Policy, load, place_of
from ._world import WorldLike, sizes_of, whole

Player = str | os.PathLike[str] | Dog | Policy | Callable[..., ArrayLike]
Players = Player | Iterable[Player] | Mapping[str, Player | Sequence[Player]]


def _rendered(write: Callable[[Path], None], ending: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"copy.{ending}")
        write(file)
        return file.read_bytes()


class _Files:
    """What results or a replay can be saved as, by ending. It is rendered whole to cross to another process."""

    def __init__(self, inputs: list[Path], **writers: Callable[[Path], None]) -> None:
        self.inputs, self._writers, self._copies = inputs, writers, dict[str, bytes]()

    def __getstate__(self) -> dict[str, Any]:
        copies = {ending: self.render(ending) for ending in self._writers}
        return {"inputs": self.inputs, "_writers": {}, "_copies": self._copies | copies}

    def render(self, ending: str) -> bytes:
        return self._copies.get(ending) or _rendered(self._writers[ending], ending)

    def save(self, file: str | os.PathLike[str], kind: str, ending: str, force: bool) -> None:
        _native.write_output(file, kind, self.inputs, force, self.render(ending))


class Results:
    """`records` has one dict for each dog and trial, and `summary` the figures of `eval --json`.

    `figures` has each plot's SVG by its file name.
    """

    def __init__(self, compared: _native.Compared, inputs: list[Path]) -> None:
        tables = {"tex": compared.write_table, "md": compared.write_table}
        self._files = _Files(inputs, csv=compared.write_csv, html=compared.write_report, **tables)
        self._table = compared.table()
        outcomes, summary = json.loads(compared.json())
        self.records: list[dict[str, Any]] = [
            {"player": outcome["player"], "configuration": configuration} | outcome
            for configuration, outcome in outcomes
        ]
        self.summary: dict[str, Any] = summary
        self.figures: dict[str, str] = dict(compared.figures())

    def __repr__(self) -> str:
        return self._table

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def save_csv(self, file: str | os.PathLike[str], *, force: bool = False) -> None:
        self._files.save(file, "results", "csv", force)

    def save_table(self, file: str | os.PathLike[str], *, force: bool = False) -> None:
        """The main table, as `.tex` or `.md`."""
        self._files.save(
            file, "table", "tex" if Path(file).suffix.lower() == ".tex" else "md", force
        )

    def save_figures(self, folder: str | os.PathLike[str], *, force: bool = False) -> None:
        _native.write_figures(folder, list(self.figures.items()), self._files.inputs, force)

    def save_report(self, file: str | os.PathLike[str], *, force: bool = False) -> None:
        """A web page with the tables, plots and replays. The replays' games are played again."""
        self._files.save(file, "report", "html", force)


class Replay:
    """Games side by side. It plays in a notebook."""

    def __init__(self, replay: _native.Replay, inputs: list[Path]) -> None:
        self._files = _Files(inputs, html=replay.write, gif=replay.write)
        self.records: list[dict[str, Any]] = json.loads(replay.outcomes())

    def __repr__(self) -> str:
        return "\n".join(
            f"{game['player']} {'finished in' if game['finished'] else 'had not finished after'} "
            f"{game['ticks']} ticks."
            for game in self.records
        )

    def _repr_html_(self) -> str:
        page = html.escape(self._files.render("html").decode("utf-8"))
        style = "width: 100%; height: 680px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'

    def save(self, file: str | os.PathLike[str], *, force: bool = False) -> None:
        """As `.html` or `.gif`."""
        is_gif = Path(file).suffix.lower() == ".gif"
        self._files.save(file, "replay", "gif" if is_gif else "html", force)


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
    """What `sheepdog eval` does. A single dog or group gets the baselines beside it.

    A dict names its dogs. A list in it is a group: several runs of one method.
    """
    named, where = _gathered(players, world)
    given = players if isinstance(players, Mapping) else dict(named)
    groups = [
        (str(name), list(_runs(name, each)))
        for name, each in given.items()
        if isinstance(each, list | tuple)
    ]
    games = _suite(where, sizes_of(dogs, sheep, black), suite, "quick", trials, seed, max_ticks)
    loaded = {dog.name: dog for _, dog in named if isinstance(dog, Dog)}
    alone = {_native.Dog.network_alone(name): dog for name, dog in loaded.items()}
    more = {
        name: Dog(name, files=dog._dog.files()) for name, dog in alone.items() if name not in loaded
    }
    if baselines or (baselines is None and len(given) == 1):
        more |= {name: load(name) for name in where.baselines}
    named += [(name, dog) for name, dog in more.items() if name not in dict(named)]
    team = [dog._player(name, where) for name, dog in named]
    with tqdm(
        total=len(team) * len(games), unit="trial", leave=False, delay=1, disable=not progress
    ) as bar:
        return Results(games.compare(team, groups, bar.update), _inputs(games, team))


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
    force: bool = False,
) -> Replay:
    """What `sheepdog watch` does. `seen_by` is the id, from 1, of a dog whose view to show."""
    named, where = _gathered(players, world)
    if seen_by == 0:
        raise ValueError("seen_by is a dog's id, which counts from 1")
    trials = None if layouts else whole("trial", trial) + 1
    games = _suite(where, sizes_of(dogs, sheep, black), layouts, None, trials, seed, max_ticks)
    team = [dog._player(name, where) for name, dog in named]
    replay = Replay(
        games.watch(team, whole("trial", trial), seen_by and whole("seen_by", seen_by) - 1),
        _inputs(games, team),
    )
    if out is not None:
        replay.save(out, force=force)
    return replay


def _inputs(games: _native.Suite, team: list[_native.Dog]) -> list[Path]:
    return games.inputs + [file for dog in team for file in dog.inputs()]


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
        named = [
            (run, _loaded(dog))
            for name, each in players.items()
            for run, dog in _runs(name, each).items()
        ]
    else:
        is_one = isinstance(players, str | os.PathLike) or not isinstance(players, Iterable)
        listed: Any = [players] if is_one else players
        named = [(dog.name, dog) for dog in map(_loaded, listed)]
    names = [name for name, _ in named]
    if twice := next((name for at, name in enumerate(names) if name in names[:at]), None):
        raise ValueError(
            f"two dogs are named {twice!r}; give each its own name, as the keys of a dict"
        )
    return named, place_of((dog for _, dog in named), world)


def _runs(name: Any, players: Any) -> dict[str, Player]:
    """A group's runs are named like `ours/1`."""
    if isinstance(players, list | tuple):
        return {f"{name}/{number}": each for number, each in enumerate(players, 1)}
    return {str(name): players}


def _loaded(player: Player) -> Dog | Policy:
    if isinstance(player, Dog | Policy):
        return player
    return load(player) if isinstance(player, str | os.PathLike) else Policy(player)
