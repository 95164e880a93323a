"""A game as a picture."""

import json

import numpy as np
from numpy.typing import NDArray

from ._native import Game

SIDE = 500
GRASS, PEN, FENCE = (93, 145, 78), (76, 124, 72), (226, 196, 140)
BUILDING, FIRE = (127, 134, 124), (232, 68, 42)
WHITE, BLACK, DOG = (250, 248, 240), (22, 26, 24), (255, 122, 26)


def render(game: Game) -> NDArray[np.uint8]:
    ground = json.loads(game._ground())
    everything = np.concatenate([ground["bounds"], game.dogs, game.sheep])
    corner, size = everything.min(axis=0), np.ptp(everything, axis=0)
    scale = SIDE / size.max()
    y, x = (np.mgrid[:SIDE, :SIDE] + 0.5) / scale + corner[::-1, None, None]
    picture = np.full((SIDE, SIDE, 3), GRASS, np.uint8)
    field = ground["field"]
    for shapes, colour in [
        ([ground["goal"]], PEN),
        (field["buildings"], BUILDING),
        (field["obstacles"], FENCE),
        (field["fires"], FIRE),
    ]:
        for shape in shapes:
            if "circle" in shape:
                across, down, radius = shape["circle"]
                picture[np.hypot(x - across, y - down) <= radius] = colour
            else:
                left, top, right, bottom = shape["rectangle"]
                picture[(x >= left) & (x <= right) & (y >= top) & (y <= bottom)] = colour
    if field["size"] != "open":
        picture[(x > size[0]) | (y > size[1])] = BLACK

    black = game.black or 0
    for positions, colour, radius in [
        *((np.linspace(rail[0], rail[1], SIDE * 2), FENCE, 1) for rail in ground["rails"]),
        (game.sheep[black:], WHITE, 3),
        (game.sheep[:black], BLACK, 3),
        (game.dogs, DOG, 4),
    ]:
        square = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1).T
        disc = square[(square**2).sum(axis=1) <= radius**2]
        centres = ((positions - corner) * scale).astype(int)
        dots = (centres[:, None] + disc).clip(0, SIDE - 1)
        picture[dots[..., 1], dots[..., 0]] = colour
    return picture
