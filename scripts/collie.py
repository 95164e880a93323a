"""Measures collie, untuned and tuned, on worlds that had no part in its training.

    pip install tomli-w
    python scripts/collie.py [--dog DOG] [--seed N] PART...

The parts are `family`, `examples`, `presets`, `tuning`, which needs a quiet machine, and `left_out`,
which trains short runs with and without one sheep model. Each prints its figures, and fails if their
geometric mean or the worst is over the bounds that follow its name, as in `family=0.95,1.5`.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import tomli_w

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
TUNED = ["corner-pen", "pond", "table-top", "rams", "warehouse", "bodies/barn", "bodies/green"]
TUNED += ["held-out/dock", "held-out/hall", "held-out/lane"]
MODELS = ["trials", "strombom", "brownian", "wanderers", "huddling", "forces"]
RIVALS = ["swarm", "tree", "snowball", "fetch", "patrol"]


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
    played = sizes(seed, dog, *RIVALS, "--family", "broad", "--worlds", 60, "--trials", 8)
    each = [ratio([it], 0, slice(1, None)) for it in played]
    print(f"{finished(played)}; {sum(it > 1.1 for it in each)} worlds are over 1.1")
    yield from each


def examples(dog: str, seed: int) -> Iterator[float]:
    for world in sorted([*EXAMPLES.glob("worlds/**/*.toml"), *EXAMPLES.glob("room/*.toml")]):
        played = sizes(seed, dog, *RIVALS, "--world", world, "--trials", 6)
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


def without(models: list[str], path: Path) -> Path:
    """Writes `broad` without those sheep, and without the options that only they lead to."""
    family = tomllib.loads((EXAMPLES.parent / "env/src/family/broad.toml").read_text())
    known: set[str] = set()
    for choice in family["choice"]:
        options = [it for it in choice["option"] if it.get("name") not in models]
        choice["option"] = [it for it in options if "after" not in it or known & {*it["after"]}]
        for option in choice["option"]:
            for key in option.keys() & {"after", "unless"}:
                option[key] = [it for it in option[key] if it in known]
        known |= {it.get("name", "") for it in choice["option"]}
    path.write_text(tomli_w.dumps({"choice": [it for it in family["choice"] if it["option"]]}))
    return path


def left_out(_: str, seed: int) -> Iterator[float]:
    """Among Strömbom's sheep: short runs that never met them, over those that did."""
    with tempfile.TemporaryDirectory() as folder:
        runs: list[Path] = []
        for family in (without(["strombom"], Path(folder, "others.toml")), "broad"):
            for number in range(3):
                runs.append(Path(folder, str(len(runs))))
                plan = ["--steps", 1.5e6, "--seed", number, "--set", "run.evaluation_trials=1"]
                sheepdog("train", "--family", family, *plan, "--out", runs[-1], "--no-comparison")
        only = without([it for it in MODELS if it != "strombom"], Path(folder, "only.toml"))
        files = [it / "latest.safetensors" for it in runs]
        played = sizes(seed, *files, "swarm", "tree", "--family", only, "--trials", 3)
    each = [ratio(played, it, slice(6, None)) for it in range(6)]
    print(f"over the better baseline, without them and with: {[round(it, 3) for it in each]}")
    yield geometric_mean(each[:3]) / geometric_mean(each[3:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+")
    parser.add_argument("--dog", default="collie")
    parser.add_argument("--seed", type=int, default=101)
    given, failed = parser.parse_args(), False
    parts = {it.__name__: it for it in (family, examples, presets, tuning, left_out)}
    for name, _, bounds in (it.partition("=") for it in given.parts):
        found = list(parts[name](given.dog, given.seed))
        mean = geometric_mean(found)
        print(f"{name}: {mean:.3f} in geometric mean, from {min(found):.2f} to {max(found):.2f}")
        failed |= any(
            it > float(most or "inf") for it, most in zip([mean, max(found)], bounds.split(","))
        )
    return failed


if __name__ == "__main__":
    sys.exit(main())
