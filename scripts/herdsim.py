"""Writes the six scattered flocks of lykimq/HerdSim that no team of up to 24 of its dogs brings in.

    python scripts/herdsim.py FOLDER
    sheepdog eval --world FOLDER/200.toml --layouts FOLDER/200.jsonl

The sizes are those of its docs/experiments/task_design.md at 995a99df. Our simulator differs from
theirs in two ways: our grazing sheep keep apart, and our dogs need not stop near sheep.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

# By sheep: the radius of a settled flock, the distance to the goal, the ticks allowed, and our dogs.
CASES = {200: (10.47, 139.8, 420, 4), 400: (11.4, 206.8, 621, 8)}
WORLD = """base = "strombom"
max_ticks = {ticks}
goal = {{ region = {{ circle = [{distance}, 0, {goal}] }}, rule = "all" }}
sheep = {{ fear_radius = 65, start = {{ circle = [0, 0, {reach}] }} }}
dogs.start = {{ circle = [-{reach}, 0, 30] }}
study = {{ quick = ["basic-d{dogs}-s{sheep}"], paper = [], watch = "basic-d{dogs}-s{sheep}", baseline = "swarm" }}
"""


def gaussian(count: int, deviation: float, random: np.random.Generator) -> Any:
    """Complex numbers, within three deviations."""
    drawn = random.normal(0, deviation, (2 * count + 20, 2)) @ [1, 1j]
    return drawn[abs(drawn) <= 3 * deviation][:count]


def flock(layout: str, count: int, radius: float, random: np.random.Generator) -> tuple[Any, float]:
    """The sheep, and the farthest from the middle that one can be."""
    spread, turns = 2 * count ** (2 / 3), np.exp(2j * np.pi * random.random(count))
    if layout == "wide":
        return gaussian(count, spread / 2, random), 1.5 * spread
    if layout == "split":
        centres, deviation = turns[0] * np.exp(2j * np.pi * np.arange(count) / 3), radius / 12**0.5
        return spread * centres + gaussian(count, deviation, random), spread + 3 * deviation
    ring = (turns * spread * random.uniform(1.1, 1.6, count))[: count // 5]
    return np.append(gaussian(count - len(ring), radius / 2, random), ring), 1.6 * spread


def rows(points: Any) -> list[list[float]]:
    return [[round(it.real, 3), round(it.imag, 3)] for it in points]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="one that does not exist yet")
    parser.add_argument("--flocks", type=int, default=100, help="for each case")
    parser.add_argument("--seed", type=int, default=101)
    given = parser.parse_args()
    if given.folder.exists():
        parser.error(f"{given.folder} exists already; name a new folder")
    given.folder.mkdir(parents=True)
    random = np.random.default_rng(given.seed)
    for count, (radius, distance, ticks, dogs) in CASES.items():
        sizes = {
            "goal": round(1.9 * radius, 2),
            "reach": round(3.2 * count ** (2 / 3)),
            "sheep": count,
        }
        (given.folder / f"{count}.toml").write_text(
            WORLD.format(ticks=ticks, distance=distance, dogs=dogs, **sizes)
        )
        # They start evenly on a half circle behind the flock.
        behind, lines = -np.exp(1j * np.pi * ((np.arange(dogs) + 0.5) / dogs - 0.5)), []
        for layout in ("wide", "split", "outliers"):
            for number in range(given.flocks):
                sheep, reach = flock(layout, count, radius, random)
                line = {"name": f"{layout}-{count}/{number:02}", "task": "basic"}
                lines.append(
                    json.dumps(line | {"dogs": rows(behind * (reach + 30)), "sheep": rows(sheep)})
                    + "\n"
                )
        (given.folder / f"{count}.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
