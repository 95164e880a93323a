"""The room of room.toml in MuJoCo: three TurtleBot3 Burgers, five slower robots as sheep, and a person."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np

Array = Any

SIZE, CRATE = 5 + 4j, (2.2 + 2.6j, 2.8 + 3j)
GOAL, GOAL_RADIUS, HOLD = 1.3 + 1.5j, 0.7, 100
DOGS, SHEEP, TICK, PERSON = 3, 5, 0.1, 0.25
# The Burger's wheels and body, and what its firmware lets through (ROBOTIS's OpenCR source).
WHEEL, AXLE, BODY, LOOKAHEAD = 0.033, 0.16, 0.105, 0.05
LIMITS, DEADBAND = np.array([0.211, 2.635]), 0.01
STEPS = 25
# A sheep's centre keeps this far from walls.
CLEARANCE = 0.505


def burger(number: int, at: complex) -> str:
    wheels = "".join(
        f"""<body pos="0 {side * AXLE / 2} 0"><joint name="wheel{number}{side}" axis="0 1 0" armature="2e-4"/>
        <geom type="sphere" size="{WHEEL}" mass="0.03" friction="1.5" contype="2" conaffinity="0"/></body>"""
        for side in (1, -1)
    )
    return f"""<body name="dog{number}" pos="{at.real} {at.imag} {WHEEL}"><freejoint/>{wheels}
        <geom name="dog{number}" type="cylinder" size="{BODY} 0.05" pos="0 0 0.05" mass="0.5" rgba="1 .5 .1 1"/>
        <geom type="sphere" size="0.01" pos="-0.08 0 {0.01 - WHEEL}" mass="0.3" condim="1" priority="1" contype="2" conaffinity="0"/></body>"""


def block(low: complex, high: complex) -> str:
    middle, half = (low + high) / 2, (high - low) / 2
    return f'<geom type="box" pos="{middle.real} {middle.imag} 0.2" size="{half.real} {half.imag} 0.2"/>'


def describe(dogs: Array, sheep: Array) -> str:
    walls = [
        (-0.1, SIZE.imag * 1j),
        (SIZE.real, SIZE + 0.1),
        (-0.1j, SIZE.real),
        (SIZE.imag * 1j, SIZE + 0.1j),
    ]
    flock = "".join(
        f"""<body name="sheep{it}" pos="{at.real} {at.imag} 0.08"><joint name="x{it}" type="slide" axis="1 0 0"/>
        <joint name="y{it}" type="slide" axis="0 1 0"/><geom name="sheep{it}" type="cylinder" size="{BODY} 0.05" mass="1"/></body>"""
        for it, at in enumerate(sheep)
    )
    servos = [
        f'<velocity joint="wheel{it}{side}" kv="0.05" forcerange="-0.15 0.15"/>'
        for it in range(DOGS)
        for side in (1, -1)
    ]
    servos += [
        f'<velocity joint="{axis}{it}" kv="40" forcerange="-3 3"/>'
        for it in range(SHEEP)
        for axis in "xy"
    ]
    return f"""<mujoco><option timestep="{TICK / STEPS}" integrator="implicitfast"/><worldbody>
        <light pos="2.5 2 5"/><geom type="plane" size="9 9 1" contype="0" conaffinity="2"/>
        {"".join(block(*it) for it in [*walls, CRATE])}{"".join(map(burger, range(DOGS), dogs))}{flock}
        <body mocap="true"><geom name="person" type="cylinder" size="{PERSON} 0.8" pos="0 0 0.82" rgba=".2 .3 .8 1"/></body>
        </worldbody><actuator>{"".join(servos)}</actuator></mujoco>"""


def from_crate(at: Array) -> Array:
    low, high = CRATE
    return at - (np.clip(at.real, low.real, high.real) + 1j * np.clip(at.imag, low.imag, high.imag))


def is_clear(start: complex, end: complex, margin: float = 0) -> bool:
    return bool(abs(from_crate(np.linspace(start, end, 50))).min() > margin)


def cut(steps: Array, longest: float) -> Array:
    return steps * longest / np.maximum(abs(steps), longest)


class Room:
    """Points are complex numbers. `bumps` counts the ticks on which a Burger drove into a wall, a robot or a person who stood."""

    def __init__(self, seed: int) -> None:
        self.random, sheep = np.random.default_rng(seed), list[complex]()
        while len(sheep) < SHEEP:
            at = complex(self.random.uniform(2, 4.45), self.random.uniform(0.55, 3.45))
            sheep += [at] * bool(
                abs(from_crate(at)) > CLEARANCE and all(abs(at - it) > 0.3 for it in sheep)
            )
        self.model = mujoco.MjModel.from_xml_string(describe(0.3 + 1j * np.arange(1, 4), sheep))
        self.data = mujoco.MjData(self.model)
        self.person = self.target = 1.5 + 3.3j
        self.pause, self.ticks, self.held, self.bumps = 0, 0, 0, 0
        self.pending = np.zeros((DOGS, 2))
        self.data.mocap_pos[0, :2] = self.person.real, self.person.imag
        mujoco.mj_forward(self.model, self.data)

    def poses(self) -> Array:
        bodies = [self.data.body(f"dog{it}") for it in range(DOGS)]
        return np.array([[*it.xpos[:2], np.arctan2(it.xmat[3], it.xmat[0])] for it in bodies])

    def sheep(self) -> Array:
        return np.array([complex(*self.data.body(f"sheep{it}").xpos[:2]) for it in range(SHEEP)])

    def frame(self, robot: int | None) -> tuple[Array, Array, Array]:
        """Poses, detections and people, as a tracker overhead gives them, or as one `robot` sees them."""
        poses, sheep = self.poses(), self.sheep()
        ghosts = [complex(*self.random.uniform(0, [SIZE.real, SIZE.imag]))] * (
            self.random.random() < 0.05
        )
        seen, people = np.append(sheep, ghosts), np.array([self.person])
        if robot is not None:
            here = complex(*poses[robot, :2])

            def sees(places: Array) -> Array:
                return np.array(
                    [abs(at - here) < 1.5 and is_clear(here, at) for at in places], bool
                )

            poses[~sees(poses[:, 0] + 1j * poses[:, 1])] = np.nan
            seen, people = (
                seen[sees(seen) & (self.random.random(len(seen)) > 0.1)],
                people[sees(people)],
            )
        poses[:, :2] += self.random.normal(0, 0.02, (DOGS, 2))
        rows = [np.stack([it.real, it.imag], 1) for it in (self.random.permutation(seen), people)]
        return poses, *(it + self.random.normal(0, 0.02, it.shape) for it in rows)

    def step(self, speeds: Array) -> None:
        """Plays one tick. Commands take effect a tick late."""
        command, self.pending = self.pending.clip(-LIMITS, LIMITS), np.array(speeds)
        forward, turn = (command * (abs(command) >= DEADBAND)).T
        poses, sheep = self.poses(), self.sheep()
        axles = poses[:, 0] + 1j * poses[:, 1]
        steps = self.flee(sheep, axles + LOOKAHEAD * np.exp(1j * poses[:, 2])) / TICK
        wheels = np.stack([forward - turn * AXLE / 2, forward + turn * AXLE / 2], 1) / WHEEL
        self.data.ctrl[:] = [*wheels.ravel(), *np.stack([steps.real, steps.imag], 1).ravel()]
        is_standing = self.walk(axles)
        mujoco.mj_step(self.model, self.data, STEPS)
        for pair in self.data.contact.geom:
            names = {self.model.geom(it).name.rstrip("0123456789") for it in pair}
            self.bumps += names in ({"dog"}, {"dog", ""}) or (
                names == {"dog", "person"} and is_standing
            )
        self.ticks += 1
        self.held = self.held + 1 if (abs(self.sheep() - GOAL) < GOAL_RADIUS).all() else 0

    def flee(self, sheep: Array, dogs: Array) -> Array:
        away = sheep[:, None] - dogs
        steps = (away / abs(away) * 0.03 * (0.7 - abs(away)).clip(0)).sum(1)
        to = sheep + cut(steps + self.random.normal(0, 0.003, (SHEEP, 2)) @ [1, 1j], 0.011)
        to = to.real.clip(CLEARANCE, SIZE.real - CLEARANCE) + 1j * to.imag.clip(
            CLEARANCE, SIZE.imag - CLEARANCE
        )
        gaps = from_crate(to)
        return cut(to + gaps * (CLEARANCE / abs(gaps) - 1).clip(0) - sheep, 0.011)

    def walk(self, dogs: Array) -> bool:
        """The person walks between random places and pauses, and into nobody. Says whether they stand."""
        to = self.person + cut(self.target - self.person, 0.05)
        others = np.append(dogs, self.sheep())
        is_free = ((abs(others - to) > 0.5) | (abs(others - to) > abs(others - self.person))).all()
        if self.pause == 0 and is_free and abs(to - self.person) > 1e-6:
            self.person = to
            self.data.mocap_pos[0, :2] = to.real, to.imag
            return False
        if self.pause == 0:
            self.target, self.pause = (
                complex(*self.random.uniform(0.4, [4.6, 3.6])),
                int(self.random.integers(1, 100)),
            )
            self.target = self.target if is_clear(self.person, self.target, 0.35) else self.person
        self.pause -= 1
        return True
