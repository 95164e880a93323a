"""The parts of an exported dog, which are joined without their imports. Each has a twin in the crate `runtime`."""

from .data import GOALS, MAPS, PASTURE, SOLID, WORLD
from .head import Array
from .log import Log
from .pilot import Others, Pilot
from .plane import cut, points, unit
from .team import Team
from .wheels import wheel_speeds

__all__ = [
    "GOALS",
    "MAPS",
    "PASTURE",
    "SOLID",
    "WORLD",
    "Array",
    "Log",
    "Others",
    "Pilot",
    "Team",
    "cut",
    "points",
    "unit",
    "wheel_speeds",
]
