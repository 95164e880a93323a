# Written by `sheepdog export`.
"""A learned herding dog, with its weights and its ground. It needs only NumPy.

    team = Team()
    moves = team.act(dogs, sheep)      # rows of (x, y), to each dog's next position
    speeds = team.drive(poses, sheep)  # rows of the axle's (x, y, heading), to (m/s, rad/s)
    speeds = team.drive(poses, sheep, time=now, avoid=[[2.0, 0.9, 0.25]])  # late frames, and people
    team.set_goal({"circle": [3, 2, 0.6]})
    team.status                        # what each robot is doing, and how these sheep differ

Call one of them once a tick, which is every WORLD["tick_seconds"] seconds. Positions have the axes and
the lengths of the world's file, which are metres for robots. A heading is in radians, from x towards y.
Dogs share nothing, so each robot can run its own copy and read its own row.

In here, a point is the complex number x + iy. `WORLD` and `LAYERS` are at the end.
"""

from __future__ import annotations

import base64  # noqa: F401
import copy  # noqa: F401
import json  # noqa: F401
import os  # noqa: F401
import time  # noqa: F401
from typing import Any, NamedTuple  # noqa: F401

import numpy as np  # noqa: F401

Array = Any
