"""A game as a picture."""

import numpy as np
from numpy.typing import NDArray

from ._native import Game

SIDE = 500
GRASS, PEN, FENCE = (93, 145, 78), (76, 124, 72), (226, 196, 140)
BUILDING, FIRE = (127, 134, 124), (232, 68, 42)
WHITE, BLACK, DOG = (250, 248, 240), (22, 26, 24), (255, 122, 26)


def render(game: Game) -> NDArray[np.uint8]:
    bounds, rails = game._ground()
    everything = np.concatenate([bounds, game.dogs, game.sheep])
    corner, size = everything.min(axis=0), np.ptp(everything, axis=0)
    scale = SIDE / size.max()
    y, x = (np.mgrid[:SIDE, :SIDE] + 0.5) / scale + corner[::-1, None, None]
    regions = game._regions(np.stack([x.ravel(), y.ravel()], axis=1)).reshape(SIDE, SIDE)
    picture = np.array([BLACK, FIRE, FENCE, BUILDING, PEN, GRASS], np.uint8)[regions]
    black = game.black or 0
    for positions, colour, radius in [
        *((np.linspace(rail[0], rail[1], SIDE * 2), FENCE, 1) for rail in rails),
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
