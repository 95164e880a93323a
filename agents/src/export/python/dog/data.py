"""The briefing and the weights."""

from __future__ import annotations

import base64
import json
from typing import Any

import numpy as np

from .ground import Map
from .head import Array
from .plane import Shape

# Lengths are the world's own, and times are in ticks.
WORLD: dict[str, Any] = json.loads("""@WORLD@""")
# For each part of the network, each layer's outputs, and its weights and biases as 32-bit floats.
WEIGHTS: dict[str, Any] = json.loads("""@WEIGHTS@""")

LAYERS: dict[str, list[Array]] = {
    role: [
        np.frombuffer(base64.b64decode(text), "<f4").reshape(-1, size).astype(float)
        for size, text in layers
    ]
    for role, layers in WEIGHTS.items()
}
SKIN: float = 1e-3 * WORLD["ground_unit"]
# Where a sheep needs no more herding, and the goal itself.
GOALS: list[Shape] = [Shape(shape) for shape in WORLD["goals"]]
MAPS: list[Map] = [Map(ground) for ground in WORLD["maps"]]
PASTURE: Map = MAPS[WORLD["sheep_map"]]
# What really stops a sheep. Its ways also lead round keep-out areas.
SOLID: Map = Map(WORLD["solid"]) if WORLD["solid"] else PASTURE
