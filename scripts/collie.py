"""Measures collie, untuned and tuned, on worlds that had no part in its training.

    python scripts/collie.py [--dog DOG] [--seed N] PART...

The parts are `family`, `examples`, `presets` and `tuning`, which needs a quiet machine. Each prints
its figures, and fails if their geometric mean is over the bound that follows its name, as in
`family=0.95`.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

EXAMPLES = Path(__file__).parent.parent / "examples"
PRESETS = [
    "trials",
    "flock",
    "strombom",
    "lama",
    "farm",
    "containment",
    "robotarium",
    "kubo",
    "pasture",
]
TUNED = ["corner-pen", "pond", "table-top", "held-out/dock"]
RIVALS = ["swarm", "tree", "snowball", "fetch"]


def sheepdog(*arguments: object) -> str:
    command = ["sheepdog", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def sizes(seed: int, *arguments: object) -> list[list[Any]]:
    """For each size, what each dog did there."""
    played = json.loads(sheepdog("eval", *arguments, "--seed", seed, "--json"))
    return [it["methods"] for it in played["configurations"]]


def ratio(played: list[list[Any]], own: int, others: slice) -> float:
    ticks = [[it["ticks"]["value"] for it in size] for size in played]
    return geometric_mean(it[own] / min(it[others]) for it in ticks)


def finished(played: list[list[Any]]) -> str:
    own = sum(size[0]["finish_rate"] for size in played) / len(played)
    best = sum(max(it["finish_rate"] for it in size[1:]) for size in played) / len(played)
    return f"finished {own:.1%}, the best rival {best:.1%}"


def family(dog: str, seed: int) -> Iterator[float]:
    played = sizes(seed, dog, *RIVALS, "--family", "broad", "--worlds", 60, "--trials", 4)
    each = [ratio([it], 0, slice(1, None)) for it in played]
    print(f"{finished(played)}; {sum(it > 1.1 for it in each)} worlds are over 1.1")
    yield from each


def examples(dog: str, seed: int) -> Iterator[float]:
    for world in sorted([*EXAMPLES.glob("worlds/**/*.toml"), *EXAMPLES.glob("room/*.toml")]):
        trials = 1 if world.stem in ("kubo-2022", "lama-sight-10") else 6
        played = sizes(seed, dog, *RIVALS, "patrol", "--world", world, "--trials", trials)
        yield (found := ratio(played, 0, slice(1, None)))
        print(f"{world.stem}: {found:.2f}, {finished(played)}")


def presets(dog: str, seed: int) -> Iterator[float]:
    for world in PRESETS:
        champion = "champion" if world == "trials" else f"champion-{world}"
        played = sizes(seed, dog, champion, "--baselines", "--world", world, "--trials", 10)
        yield (found := ratio(played, 0, slice(2, None)))
        behind = ratio(played, 0, slice(1, 2))
        print(f"{world}: {found:.2f}, and {behind:.2f} of the champion's, {finished(played)}")


def tuning(dog: str, seed: int) -> Iterator[float]:
    for name in TUNED:
        world = ["--world", EXAMPLES / f"worlds/{name}.toml"]
        plans = [["--init", dog, "--seconds", 10, "--seed", it] for it in range(3)]
        with tempfile.TemporaryDirectory() as folder:
            runs = [Path(folder, str(it)) for it in range(4)]
            for run, plan in zip(runs, [["--seconds", 60], *plans]):
                sheepdog("train", *world, *plan, "--out", run, "--no-comparison")
            files = [it / "best.safetensors" for it in runs]
            played = sizes(seed, dog, *files, *world, "--no-baselines", "--trials", 20)
        minute, *tuned = (ratio(played, it, slice(1)) for it in range(1, 5))
        print(
            f"{name}, over the untuned dog: {[round(it, 3) for it in tuned]}; a minute anew {minute:.3f}"
        )
        yield geometric_mean(tuned) / minute


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+")
    parser.add_argument("--dog", default="collie")
    parser.add_argument("--seed", type=int, default=101)
    given, failed = parser.parse_args(), False
    parts = {it.__name__: it for it in (family, examples, presets, tuning)}
    for name, _, bound in (it.partition("=") for it in given.parts):
        found = list(parts[name](given.dog, given.seed))
        mean = geometric_mean(found)
        print(f"{name}: {mean:.3f} in geometric mean, from {min(found):.2f} to {max(found):.2f}")
        failed |= mean > float(bound or "inf")
    return failed


if __name__ == "__main__":
    sys.exit(main())
