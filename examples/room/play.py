"""Drives three Burgers in MuJoCo, with shuffled detections, ghosts, 2 cm of noise and a person.

    pip install mujoco
    sheepdog export --world examples/room/room.toml --format python --out dog.py
    python examples/room/play.py dog.py

The dog may also be the folder of a ROS 2 export, or a name that the package `sheepdog` loads. With
--lidar, each robot runs its own copy on what it sees; export that dog for lidar.toml.
"""

from __future__ import annotations

import argparse
import runpy
import sys
from pathlib import Path
from typing import Any

import numpy as np
from simulator import DOGS, HOLD, PERSON, SHEEP, TICK, Room


def team_of(dog: str, robot: int | None) -> Any:
    if Path(dog).suffix == ".py":
        return runpy.run_path(dog)["Team"](sheep=SHEEP)
    if (Path(dog) / "package.xml").exists():
        from bridge import Bridge

        return Bridge(Path(dog).resolve(), DOGS, SHEEP, robot)
    import sheepdog

    world = Path(__file__).with_name("room.toml" if robot is None else "lidar.toml")
    return sheepdog.load(dog).team(world, sheep=SHEEP)


def play(room: Room, teams: dict[int | None, Any], ticks: int) -> None:
    """`teams` has each robot's, or one for all under None."""
    while room.held < HOLD and room.ticks < ticks:
        speeds = np.zeros((DOGS, 2))
        for robot, team in teams.items():
            poses, sheep, people = room.frame(robot)
            own = slice(None) if robot is None else slice(robot, robot + 1)
            avoid = [[x, y, PERSON] for x, y in people]
            speeds[own] = team.drive(poses, sheep, time=room.ticks * TICK, avoid=avoid)[own]
        room.step(speeds)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("dog")
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0, help="that of the first game")
    parser.add_argument("--lidar", action="store_true")
    given = parser.parse_args()
    robots: list[int | None] = [*range(DOGS)] if given.lidar else [None]
    seconds, bumps = [], 0
    for seed in range(given.seed, given.seed + given.games):
        room, teams = Room(seed), {it: team_of(given.dog, it) for it in robots}
        try:
            play(room, teams, 4000)
        finally:
            for team in teams.values():
                getattr(team, "close", lambda: None)()
        seconds += [(room.ticks - HOLD) * TICK] * (room.held >= HOLD)
        bumps += room.bumps
    print(
        f"{len(seconds)} of {given.games} flocks held, after {np.mean(seconds or [0]):.1f} s on average; {bumps} bumps."
    )
    sys.exit(bumps > 0 or len(seconds) < (0.9 if given.lidar else 0.95) * given.games)


if __name__ == "__main__":
    main()
