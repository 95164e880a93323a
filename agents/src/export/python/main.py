# Written by `sheepdog export`.
"""Plays one game in the Robotarium, with more robots as the sheep. Upload it with dog.py.

The upload form asks for the robots, which are @ROBOTS@, the duration, which is at most @SECONDS@ s, and the main
file, which is this one. The tracks are saved as tracks.csv, which `sheepdog watch --tracks` shows.
"""

from __future__ import annotations

import argparse
import json
from typing import Any

import dog
import numpy as np
from matplotlib import patches
from rps.robotarium import Robotarium

# The sheep's rule, and layouts as rows of each axle's (x, y, heading), the dogs first.
GAME: dict[str, Any] = json.loads("""@GAME@""")
DOGS, SHEEP, TICK = GAME["dogs"], GAME["sheep"], dog.WORLD["tick_seconds"]
# A sheep is a robot too, and drives as well as the Robotarium allows.
BODY = dict(
    dog.WORLD["bodies"][0],
    speed=0.2 * TICK,
    turn=0.2 / 0.055 * TICK,
    lookahead=0.025,
    acceleration=1e9,
)


def drifts(dogs: dog.Array, fierceness: dog.Array, sheep: dog.Array, steps: dog.Array) -> dog.Array:
    """The sheep's steps before noise, as a sum of forces that fade with distance."""
    total = GAME["inertia"] * steps
    for force in GAME["forces"]:
        source, scale = force["from"], fierceness if force["from"] == "dogs" else 1.0
        places = (
            dogs if source == "dogs" else sheep if isinstance(source, str) else dog.points(source)
        )
        offsets = sheep[:, None] - places
        if source == "barriers":
            normals, gaps = dog.SOLID.sides(sheep)
            offsets = -(normals * gaps)[np.arange(len(sheep)), gaps.argmin(1)][:, None]
        counts = (abs(offsets) > 0) & (abs(offsets) / scale < force["within"])
        if source == "headings":
            counts &= steps != 0
        distances = np.where(counts, abs(offsets) / scale, force["within"])
        counts &= distances.argsort(1).argsort(1) < force["nearest"]
        fading = (
            np.exp(-distances / force["decay"])
            * (1 - distances / force["within"]) ** force["taper"]
        )
        vectors = {"steps": steps - steps[:, None], "headings": dog.unit(steps)}.get(
            str(source), dog.unit(offsets)
        )
        pull = (counts * vectors * fading * distances ** -force["power"]).sum(1)
        combined = {
            "sum": pull,
            "mean": pull / np.maximum(counts.sum(1), 1),
            "unit": dog.unit(pull),
        }
        total = total + force["strength"] * combined[force["combine"]]
    return total


def draw(axes: Any) -> None:
    goal, ground = dog.GOALS[1], dog.MAPS[0]
    corners = np.stack([goal.corners.real, goal.corners.imag], 1)
    patch = patches.Circle(corners[0], goal.radius) if goal.radius else patches.Polygon(corners)
    patch.set(color="green", alpha=0.25, zorder=0)
    axes.add_patch(patch)
    for start, end, radius in zip(ground.starts, ground.ends, ground.radii):
        axes.plot([start.real, end.real], [start.imag, end.imag], color="brown", zorder=0)
        axes.add_patch(
            patches.Circle(
                (start.real, start.imag), radius - BODY["radius"], color="brown", zorder=0
            )
        )


def play(
    seed: int | None = None, fast: bool = False, log: str | None = None
) -> tuple[int | None, Any]:
    """Gives the tick from which the goal held, if it did."""
    random = np.random.default_rng(seed)
    layout = np.array(
        GAME["layouts"][
            random.integers(len(GAME["layouts"])) if seed is None else seed % len(GAME["layouts"])
        ]
    )
    options = {"show_figure": not fast, "sim_in_real_time": not fast}
    arena = Robotarium(number_of_robots=DOGS + SHEEP, initial_conditions=layout.T, **options)
    if not fast:
        draw(arena._axes_handle)
    team, since, steps = dog.Team(log=log), None, np.zeros(SHEEP, complex)
    for tick in range(GAME["max_ticks"] + 1):
        poses = arena.get_poses().T
        at = dog.points(poses[:, :2]) + BODY["lookahead"] * np.exp(1j * poses[:, 2])
        sheep, speeds = at[DOGS:], np.zeros((len(at), 2))
        inside = dog.GOALS[1].contains(
            sheep.mean(keepdims=True) if dog.WORLD["centre_is_enough"] else sheep
        )
        since = (
            (tick if since is None else since) if inside.mean() >= GAME["share"] - 1e-9 else None
        )
        is_won = since is not None and tick - since + 1 >= GAME["hold"]
        if not is_won and tick < GAME["max_ticks"]:
            speeds[:DOGS] = team.drive(poses[:DOGS], np.stack([sheep.real, sheep.imag], 1))
            bodies = team.bodies
            wanted = drifts(at[:DOGS], np.array([it["fierceness"] for it in bodies]), sheep, steps)
            wanted += dog.points(random.normal(0, GAME["noise"], (SHEEP, 2)))
            contacts = np.array(
                [it["radius"] for it in bodies] + [dog.WORLD["sheep_radius"]] * SHEEP
            )
            for own, row in enumerate(range(DOGS, DOGS + SHEEP)):
                others = dog.Others(np.delete(at, row), np.delete(contacts, row) + contacts[row])
                pilot = dog.Pilot(dog.SOLID, BODY, at[row], others)
                steps[own] = (
                    pilot.step(dog.cut(wanted[own], GAME["max_speed"]), slides=False) - at[row]
                )
                speeds[row] = np.array(dog.wheel_speeds(steps[own], poses[row, 2], BODY, 0)) / TICK
        arena.set_velocities(np.arange(len(at)), speeds.T)
        arena.step()
        if is_won:
            return since, arena
    return None, arena


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, help="fixes the layout and the sheep's noise")
    parser.add_argument("--fast", action="store_true", help="draw nothing, and wait for no clock")
    arguments = parser.parse_known_args()[0]
    settled, robotarium = play(arguments.seed, arguments.fast, "tracks.csv")
    print("The flock was not held." if settled is None else f"Held from {settled * TICK:.1f} s.")
    robotarium.debug()
