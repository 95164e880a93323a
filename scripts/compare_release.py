"""Compares this build with the second release (338901f): how soon it learns, and how fast it trains.

    python scripts/compare_release.py RELEASE_BINARY target/release/sheepdog

It needs Linux and a quiet machine with two cores, and fails if a figure is clearly worse than the manual's.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median

PRESETS = ["trials", "flock", "strombom", "lama", "farm", "evacuation"]
EXAMPLES = ["corner-pen", "two-fences", "pond", "warehouse", "hillside", "rams", "table-top"]
FOLDER = Path(__file__).resolve().parents[1] / "examples" / "worlds"
WORLDS = PRESETS + [str(FOLDER / f"{name}.toml") for name in [*EXAMPLES, "lama-sight-10"]]
TIMED_WORLDS = ["trials", "strombom", "lama", "farm"]
SEEDS = range(3)
TRAIN = ["train", "--no-comparison", "--force"]


def run(*command: str) -> str:
    return subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True)


def skill(release: str, ours: str, world: str) -> tuple[float, float]:
    """Our 4 seconds' ticks over the release's 10 seconds', and our longest wait."""
    ratios, waits, finished = [], [], []
    for seed in SEEDS:
        given = ["--world", world, "--seed", str(seed), "--threads", "2"]
        run(release, *TRAIN, *given, "--seconds", "10", "--out", "old")
        started = time.perf_counter()
        run(ours, *TRAIN, *given, "--seconds", "4", "--out", "new")
        waits.append(time.perf_counter() - started)
        games = ["--no-baselines", "--world", world, "--trials", "4", "--seed", "101", "--json"]
        played = json.loads(run(ours, "eval", "new", "old", *games))
        sizes = [size["methods"] for size in played["configurations"]]
        ratios.append(geometric_mean(a["ticks"]["value"] / b["ticks"]["value"] for a, b in sizes))
        finished.append([round(dog["finish_rate"], 2) for dog in played["overall"]])
    shown = [round(ratio, 2) for ratio in ratios]
    print(f"{Path(world).stem}: {shown}; finished, ours and theirs: {finished}", flush=True)
    return median(ratios), max(waits)


def speed(release: str, ours: str, world: str) -> float:
    """Both share one core at once, so that a change in the machine's speed hits them alike."""
    Path("run.toml").write_text(run(release, "train", "--world", world, "--print-config"))
    short = ["--config", "run.toml", "--steps", "2e5", "--set", "run.evaluation_trials=1"]
    turns = []
    for _ in SEEDS:
        children = [
            subprocess.Popen(
                ["taskset", "-c", "0", binary, *TRAIN, *short, "--threads", "1", "--out", out],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            for binary, out in [(release, "old"), (ours, "new")]
        ]
        (old_status, old), (new_status, new) = (os.wait4(it.pid, 0)[1:] for it in children)
        if old_status or new_status:
            raise RuntimeError(f"a run in {world} failed")
        times = [it.ru_utime + it.ru_stime for it in (old, new)]
        turns.append((times[0] / times[1], new.ru_maxrss / old.ru_maxrss))
    ratio, memory = (median(column) for column in zip(*turns, strict=True))
    print(f"{world}: {ratio:.2f} times the speed, {memory:.2f} times the memory", flush=True)
    return float(ratio)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", nargs=2, type=os.path.abspath)
    release, ours = parser.parse_args().binaries
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        faster = geometric_mean(speed(release, ours, world) for world in TIMED_WORLDS)
        ratios, waits = zip(*(skill(release, ours, world) for world in WORLDS), strict=True)
    ticks = geometric_mean(ratios)
    print(f"Speed {faster:.2f}, ticks {ticks:.3f}, and at most {max(waits):.2f} s for 4.")
    return int(faster < 1.05 or ticks > 1.03 or max(waits) > 4.8)


if __name__ == "__main__":
    sys.exit(main())
