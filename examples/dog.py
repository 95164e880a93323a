"""A whole outside dog. Try it with: sheepdog eval "exec:python3 examples/dog.py" """

import json
import sys

GATE = 50 + 50j  # Points are complex numbers: x + yj.

start = json.loads(input())
print(json.dumps({"protocol": 1}), flush=True)
to_move = start["black"] if start["task"] == "advanced" else start["sheep"]

for line in sys.stdin:
    view = json.loads(line)
    here = complex(*view["dogs"][start["id"] - 1])
    sheep = [complex(*at) for at in view["sheep"]]
    strays = [at for number, at in enumerate(sheep) if (at.real > 50) == (number < to_move)]
    mine = strays[start["id"] - 1 :: start["dogs"]] or strays or sheep
    target = min(mine, key=lambda at: abs(at - here))
    side = 1 if target.real > 50 else -1
    away = target - (GATE - 0.3 * side)
    spot = target + 0.5 * away / (abs(away) or 1)  # Just behind the sheep.
    x = 50 + side * min(max((spot.real - 50) * side, 0.001), 50)
    spot = complex(x, min(max(spot.imag, 0), 100))
    if (here.real - 50) * side < 0:  # The fence is in the way.
        spot = GATE
    step = spot - here
    there = spot if abs(step) < 1.99 else here + 1.99 * step / abs(step)
    print(json.dumps({"tick": view["tick"], "move": [there.real, there.imag]}), flush=True)
