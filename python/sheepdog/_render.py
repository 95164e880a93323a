"""A game as a picture."""

import numpy as np
from numpy.typing import NDArray

from ._native import FENCE_X, FIELD_SIZE, GATE, Game

PIXELS_PER_METRE = 5
GRASS, PEN, FENCE = (93, 145, 78), (76, 124, 72), (226, 196, 140)
WHITE, BLACK, DOG = (250, 248, 240), (22, 26, 24), (255, 122, 26)


def render(game: Game) -> NDArray[np.uint8]:
    side, fence, low, high = (
        int(metres * PIXELS_PER_METRE) for metres in (FIELD_SIZE, FENCE_X, *GATE)
    )
    picture = np.full((side, side, 3), GRASS, np.uint8)
    picture[:, :fence] = PEN
    picture[:low, fence - 1 : fence + 1] = picture[high:, fence - 1 : fence + 1] = FENCE
    black = game.black or 0
    for positions, colour, radius in [
        (game.sheep[black:], WHITE, 3),
        (game.sheep[:black], BLACK, 3),
        (game.dogs, DOG, 4),
    ]:
        square = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1).T
        disc = square[(square**2).sum(axis=1) <= radius**2]
        centres = (positions * PIXELS_PER_METRE).astype(int)
        dots = (centres[:, None] + disc).clip(0, side - 1)
        picture[dots[..., 1], dots[..., 0]] = colour
    return picture
