"""The network, and how a dog draws its actions."""

from __future__ import annotations

import numpy as np

from .data import LAYERS, WORLD
from .head import Array

# After this many decisions without progress, a dog draws its actions at random, so that it cannot loop.
PATIENCE = 60


def squash(offset: Array, scale: float) -> Array:
    return 2 * offset / (scale + abs(offset))


def closeness(distance: Array, scale: float) -> Array:
    return 2 * scale / (scale + distance)


def many(amount: Array, scale: float) -> Array:
    return 2 * amount / (scale + amount)


def columns(*features: Array) -> Array:
    """A point gives two."""
    parts = [(it.real, it.imag) if np.iscomplexobj(it) else (it,) for it in features]
    return np.array([it for part in parts for it in part], float).T


def run(role: str, numbers: Array) -> Array:
    """One part of the network. All but the last layers are followed by a ReLU."""
    for matrix in LAYERS[role]:
        numbers = numbers @ matrix[:-1] + matrix[-1]
        numbers = numbers if role in ("query", "action") else np.maximum(numbers, 0)
    return numbers


class Policy:
    """One dog's choices."""

    MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645

    def __init__(self, number: int, seed: int) -> None:
        self.state = ((seed << 32 | number + 1) * self.MULTIPLIER) % 2**128 | 1
        self.least_work, self.least_missing, self.stalled = np.inf, 0, 0

    def look(self, work: float, missing: int) -> None:
        """Finding sheep is progress too, and sheep that leave the goal again are a new task."""
        if work == 0 and missing == 0:
            self.least_work, self.least_missing, self.stalled = np.inf, 0, 0
            return
        if missing < self.least_missing or self.least_work == np.inf:
            self.least_work, self.least_missing, self.stalled = work, missing, 0
        elif work < self.least_work - 0.5:
            self.least_work, self.stalled = work, 0
        self.stalled += 1

    def draw(self) -> float:
        """From 0 to 1, by PCG's XSL RR."""
        self.state = self.state * self.MULTIPLIER % 2**128
        word, turns = (self.state >> 64 ^ self.state) % 2**64, self.state >> 122
        return float(((word >> turns | word << 64 - turns) % 2**32 >> 8) / 2**24)

    def choose(self, logits: Array) -> int:
        if self.stalled <= PATIENCE:
            return int(logits.argmax())
        chances = np.exp(logits - logits.max()).cumsum()
        return int((chances > self.draw() * chances[-1]).argmax())

    def decide(self, of_dog: Array, of_sheep: Array) -> tuple[int, complex, int]:
        """A candidate, a turn, and the index of a distance or a speed. A raw move takes the turn's place."""
        encoded = run("sheep", of_sheep)
        context = run("context", np.concatenate([of_dog, encoded.mean(0), encoded[0]]))
        slot = self.choose(encoded @ run("query", context)) if "query" in LAYERS else 0
        outputs, angles = (
            run("action", run("head", np.append(of_sheep[slot], context))),
            WORLD["angles"],
        )
        if "query" in LAYERS:
            turn = np.exp(1j * np.radians(angles[self.choose(outputs[: len(angles)])]))
            return slot, turn, self.choose(outputs[len(angles) :])
        noise = 0j
        if self.stalled > PATIENCE:
            noise = np.exp(2j * np.pi * self.draw()) * np.sqrt(-2 * np.log(1 - self.draw()))
        return (
            0,
            complex(*outputs[::2] + [noise.real, noise.imag] * np.exp(outputs[1::2].clip(-4, 1))),
            0,
        )
