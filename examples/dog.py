"""A whole outside dog. Try it with: sheepdog eval "exec:python3 examples/dog.py"

It knows of walls and of gates, and not of obstacles. Points are complex numbers: x + yj.
"""

import json
import sys
from typing import Any

# Protocol 1 describes no world, since it is always this one.
TRIALS = {
    "field": {"size": [100, 100], "fences": [{"from": [50, 0], "to": [50, 100], "gate": 2}]},
    "goal": {"region": {"rectangle": [0, 0, 50, 100]}},
    "sheep": {"run_radius": 2},
    "dogs": {"speed": 2, "kinds": []},
}

start = json.loads(input())
print(json.dumps({"protocol": start["protocol"]}), flush=True)
world: Any = start.get("world", TRIALS)
to_move = start["black"] if start["task"] == "advanced" else start["sheep"]
speed = 0.99 * min(kind["speed"] for kind in [world["dogs"], *world["dogs"]["kinds"]])
reach = (world["sheep"].get("run_radius") or world["sheep"].get("fear_radius", speed)) / 4
fences = [(complex(*it["from"]), complex(*it["to"]), it["gate"]) for it in world["field"]["fences"]]
region = world["goal"]["region"]
x0, y0, x1, y1 = region.get("rectangle") or region["circle"][:2] * 2
goal = complex(x0 + x1, y0 + y1) / 2


def is_in(at: complex) -> bool:
    if "circle" in region:
        return bool(abs(at - goal) <= region["circle"][2])
    return bool(x0 <= at.real <= x1 and y0 <= at.imag <= y1)


def waypoint(at: complex, to: complex) -> complex:
    """`to`, or the gate of a fence that is in the way."""
    for a, b, gate in fences:
        near, far = (at - a) / (b - a), (to - a) / (b - a)  # The fence now runs from 0 to 1.
        if gate and near.imag * far.imag < 0:
            along = (near + (far - near) * near.imag / (near.imag - far.imag)).real
            if gate / abs(b - a) / 2 < abs(along - 0.5) <= 0.5:
                return (a + b) / 2 + (b - a) * 1e-9j * far.imag
    return to


def confined(at: complex) -> complex:
    if world["field"]["size"] == "open":
        return at
    width, height = world["field"]["size"]
    return complex(min(max(at.real, 0), width), min(max(at.imag, 0), height))


for line in sys.stdin:
    view = json.loads(line)
    here = complex(*view["dogs"][start["id"] - 1])
    seen = [(complex(*at), number < to_move) for number, at in enumerate(view["sheep"]) if at]
    strays = [at for at, is_black in seen if is_in(at) != is_black]
    spot = here
    if mine := strays[start["id"] - 1 :: start["dogs"]] or strays:
        target = min(mine, key=lambda at: abs(at - here))
        out = 2 * target - goal + 1e-9  # A white sheep leaves by a gate, or else straight out.
        gates = [(a + b) / 2 for a, b, gate in fences if gate]
        away = target - (waypoint(target, goal) if not is_in(target) else (gates or [out])[0])
        spot = confined(target + reach * away / (abs(away) or 1))  # Just behind the sheep.
        spot = waypoint(here, spot if waypoint(target, spot) == spot else target)
    step = spot - here
    there = spot if abs(step) < speed else here + speed * step / abs(step)
    print(json.dumps({"tick": view["tick"], "move": [there.real, there.imag]}), flush=True)
