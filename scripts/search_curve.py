"""Plots the champion's ticks against the time for a tick, as its search gets wider.

pip install matplotlib
python scripts/search_curve.py target/release/sheepdog docs/search.svg
"""

import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from matplotlib import pyplot

Point = tuple[float, float]

# Dogs, sheep, and black sheep in the advanced task.
CONFIGURATIONS = [(1, 5, None), (4, 50, None), (11, 50, 5), (20, 200, None)]
WIDTHS = [4, 8, 32, 128]
LAYOUTS = 6
SEED = 101

FENCE, GATE = 50.0, (49.0, 51.0)
DOG_SPEED, RUN_RADIUS = 2.0, 2.0
# Both with the most that crowding can add.
RUN_SPEED, WALK_SPEED = 1.05, 0.15


def to_gate(at: Point) -> float:
    return math.dist(at, (FENCE, min(max(at[1], GATE[0]), GATE[1])))


def least_ticks(dogs: list[Point], sheep: Point) -> float:
    """No team brings `sheep` home sooner: it walks at best until a dog is near, and then runs."""
    closing = DOG_SPEED + WALK_SPEED
    meeting = (min(map(to_gate, dogs)) + to_gate(sheep) - RUN_RADIUS) / closing
    if sheep[0] - FENCE <= RUN_RADIUS + WALK_SPEED * meeting:
        # It could be scared through the fence.
        meeting = (min(math.dist(dog, sheep) for dog in dogs) - RUN_RADIUS) / closing
    running = meeting + (to_gate(sheep) - WALK_SPEED * meeting) / RUN_SPEED
    return min(running, to_gate(sheep) / WALK_SPEED)


def lower_bound(layout: dict[str, Any]) -> float:
    dogs = [(0.0, 100 * dog / (layout["dogs"] + 1)) for dog in range(1, layout["dogs"] + 1)]
    return max(least_ticks(dogs, sheep) for sheep in layout["sheep"][: layout.get("black")])


def layouts(dogs: int, sheep: int, black: int | None) -> list[dict[str, Any]]:
    draw = random.Random(SEED).uniform
    task = {"task": "basic"} if black is None else {"task": "advanced", "black": black}
    flocks = [[(draw(50.01, 100), draw(0, 100)) for _ in range(sheep)] for _ in range(LAYOUTS)]
    return [
        {"name": f"games/{number}", "dogs": dogs, "sheep": flock, **task}
        for number, flock in enumerate(flocks)
    ]


def measure(binary: str, games: list[dict[str, Any]]) -> list[tuple[float, float]]:
    """The milliseconds a tick and the mean ticks of the network alone, and of each width."""
    dogs = ["champion", *(f"search:{width}:champion" for width in WIDTHS)]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "layouts.jsonl")
        file.write_text("\n".join(map(json.dumps, games)))
        command = [binary, "eval", *dogs, "--layouts", str(file), "--threads", "1", "--json"]
        cells = json.loads(subprocess.check_output(command))["configurations"][0]["methods"]
    return [(cell["ms_per_tick"], cell["ticks"]["value"]) for cell in cells]


def main(binary: str, picture: str) -> None:
    pyplot.rcParams["svg.fonttype"] = "none"
    figure, plots = pyplot.subplots(2, 2, figsize=(8, 5.5), layout="constrained")
    for plot, (dogs, sheep, black) in zip(plots.flat, CONFIGURATIONS, strict=True):
        games = layouts(dogs, sheep, black)
        points, bound = measure(binary, games), mean(map(lower_bound, games))
        title = f"{dogs} dog(s), {sheep} sheep" + (f", {black} black" if black else "")
        print(
            title,
            *(f"{ticks:.0f} at {ms:.2f} ms" for ms, ticks in points),
            f"{bound:.0f}",
            sep=" | ",
        )
        plot.semilogx(*zip(*points, strict=True), "o-")
        for label, point in zip(["alone", *WIDTHS], points, strict=True):
            plot.annotate(str(label), point, xytext=(0, 6), textcoords="offset points", ha="center")
        plot.axhline(bound, color="grey", linestyle="--", label="lower bound")
        plot.margins(x=0.12, y=0.15)
        plot.set(title=title, xlabel="ms a tick", ylabel="mean ticks")
    plots.flat[0].legend(loc="center left")
    figure.savefig(picture, metadata={"Date": None})


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
