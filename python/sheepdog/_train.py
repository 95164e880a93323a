"""Training a dog with the Rust trainer."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from tqdm.auto import tqdm

from . import _native
from ._dog import Dog, load, require_learning
from ._world import WorldLike, assignments, sizes_of, whole, world_of


@dataclass(frozen=True)
class Progress:
    """`ratio` is the dog's ticks over those of `baseline`, as evaluated at `ratio_steps`.

    `planned_steps` is 0 until known.
    """

    steps: int
    planned_steps: int
    seconds: float
    ratio: float | None
    baseline: str
    ratio_steps: int | None = None


@dataclass(frozen=True)
class Run(os.PathLike[str]):
    """A run's folder, which stands for the best dog that it ended with wherever a dog is named."""

    folder: Path
    steps: int
    seconds: float
    ratio: float | None
    complete: bool
    dog: Dog = field(repr=False, compare=False)

    def __fspath__(self) -> str:
        return str(self.folder)


def train(
    out: str | os.PathLike[str],
    *,
    world: WorldLike | None = None,
    dogs: int | None = None,
    sheep: int | None = None,
    black: int | None = None,
    seconds: float | None = None,
    config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    init: str | os.PathLike[str] | Dog | None = None,
    resume: bool = False,
    force: bool = False,
    threads: int | None = None,
    progress: bool = True,
    callback: Callable[[Progress], bool | None] | None = None,
    **settings: Any,
) -> Run:
    """What `sheepdog train` does. `settings` are keys of the config, like `steps=2e6` or `ppo={"clip": 0.1}`.

    The run is saved and stopped if `callback` returns False or raises, and by Ctrl-C.
    """
    require_learning()
    budget = {} if seconds is None else {"seconds": seconds, "steps": 0}
    keys = config if isinstance(config, Mapping) else {}
    options = SimpleNamespace(
        out=out,
        config=None if isinstance(config, Mapping) else config,
        text="\n".join(assignments(keys)),
        world=None if world is None else world_of(world),
        only=sizes_of(dogs, sheep, black),
        assignments=[*assignments(budget), *assignments(settings)],
        init=(init if isinstance(init, Dog) else load(init))._dog if init else None,
        resume=resume,
        force=force,
        threads=threads and whole("threads", threads, 12),
    )
    with tqdm(unit=" dog-steps", unit_scale=True, delay=0.5, disable=not progress) as bar:

        def report(*figures: Any) -> bool:
            now = Progress(*figures)
            if now.planned_steps and now.planned_steps != bar.total:
                # A notebook's bar takes its length only from `reset`.
                bar.reset(total=now.planned_steps)
            if now.ratio is not None:
                then = "earlier" if now.ratio_steps is None else f"at {now.ratio_steps / 1e6:.1f}M"
                skill = f"{now.ratio:.2f} of {now.baseline}'s ticks {then}"
                bar.set_postfix_str(skill, refresh=False)
            bar.update(min(now.steps, now.planned_steps or now.steps) - bar.n)
            answer = None if callback is None else callback(now)
            return answer is None or bool(answer)

        figures = _native.train(options, report)
    return Run(Path(out), *figures, load(_native.Dog.path_to(str(Path(out)))))
