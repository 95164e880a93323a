"""Where each animal is now, what is lost, and where to search."""

from __future__ import annotations

from typing import Any

import numpy as np

from .data import SOLID, WORLD
from .goal import holds
from .head import Array
from .lore import Lore
from .matcher import LOST_AFTER
from .plane import unit
from .search import SearchMap


class Tracker:
    """One dog's picture of a game, or that of all dogs if they see the same. A missing sheep's age is -1."""

    def __init__(self, owner: int, bodies: list[Any], black: int | None, sheep: int) -> None:
        self.owner, self.bodies, self.body, self.black = owner, bodies, bodies[owner], black
        self.tick, self.lore = -1, Lore()
        self.dogs = np.full(len(bodies), complex(np.nan))
        self.is_seen = self.is_working = self.is_feared = np.zeros(len(bodies), bool)
        self.sheep, self.earlier, self.next, self.residuals = (
            np.zeros(0, complex) for _ in range(4)
        )
        self.ages, self.variances = np.zeros(0, int), np.zeros(0)
        self.centre = self.mean_step = 0j
        self.take_goal(sheep)

    def take_goal(self, sheep: int) -> None:
        self.held, self.pasture, area = 0, self.body["pasture"], self.body["search"]
        dogs, has_white = len(self.bodies), self.black is not None
        self.search = SearchMap(area, self.owner, dogs, sheep, has_white) if area else None

    @property
    def is_black(self) -> Array:
        return np.arange(len(self.sheep)) < (np.inf if self.black is None else self.black)

    def see(self, dogs: Array, seen: Array, is_stopped: Array) -> None:
        self.tick += 1
        more = np.zeros(len(seen) - len(self.sheep), int)
        self.sheep, self.earlier = np.append(self.sheep, more), np.append(self.earlier, more)
        self.residuals, self.variances = (
            np.append(self.residuals, more),
            np.append(self.variances, more),
        )
        self.ages, self.next = np.append(self.ages, more - 1), np.append(self.next, more)
        # The game goes on, so something that the dog believes is wrong.
        is_in_doubt, learns = self.held > WORLD["hold"], self.tick % WORLD["repeat"] == 0
        if learns:
            stride = -(-len(seen) // 8)
            is_due = np.arange(len(seen)) % stride == self.tick // WORLD["repeat"] % stride
            due = np.flatnonzero(is_due & np.isfinite(seen) & (self.ages == 0))
            self.lore.notice(*self.causes(due)[1], (seen - self.sheep)[due] / WORLD["sheep_speed"])
        self.see_sheep(seen, is_in_doubt)
        if learns:
            self.lore.conclude(self.body["noise"])
        self.is_seen = np.isfinite(dogs)
        self.dogs = np.where(self.is_seen, dogs, self.dogs)
        self.is_feared = self.is_seen & [self.tick < it["battery"] for it in self.bodies]
        self.is_working = self.is_feared & ~is_stopped
        if is_in_doubt and self.search and self.ages.max() > 0:
            self.lose(np.flatnonzero(self.ages == self.ages.max())[-1])
        self.sum_up()

    def see_sheep(self, seen: Array, is_in_doubt: bool) -> None:
        before, was_in_sight, is_seen = self.sheep.copy(), self.ages == 0, np.isfinite(seen)
        drift = max(WORLD["restlessness"], 0.03 * WORLD["sheep_speed"]) ** 2
        if self.body["is_short_sighted"]:
            here = np.nan_to_num(self.dogs[self.owner], nan=1e12)
            is_lost = (abs(before - here) < 0.6 * self.body["sight"]) & (
                self.ages >= self.body["blink"]
            )
            if self.body["occluded"]:
                is_lost &= (abs(before - here) < 2 * WORLD["ground_unit"]) | SOLID.is_clear(
                    before, here
                )
        else:
            is_lost = self.ages >= LOST_AFTER
        for it in np.flatnonzero(is_lost & ~is_seen & (self.ages >= 0)).tolist():
            self.lose(it)
        self.variances += drift
        if self.body["noise"]:
            self.correct(np.flatnonzero(is_seen), seen[is_seen], is_in_doubt)
        else:
            self.sheep[is_seen], self.variances[is_seen] = seen[is_seen], 0
        self.ages = np.where(is_seen, 0, self.ages + (self.ages >= 0))
        self.earlier = np.where(was_in_sight, before, self.sheep)

    def correct(self, sheep: Array, seen: Array, is_in_doubt: bool) -> None:
        """A Kalman filter. A sheep is put across a barrier only once its average sighting is there."""
        noise, is_driven = self.body["noise"], self.causes(sheep)[0] < 3 * WORLD["ground_unit"]
        variances = (
            self.variances[sheep]
            + is_driven * (self.ages[sheep] == 0) * (0.2 * WORLD["sheep_speed"]) ** 2
        )
        predicted, residuals = self.next[sheep], self.residuals[sheep]
        errors, gains = seen - predicted, variances / (variances + noise**2)
        is_new = (self.ages[sheep] < 0) | (abs(errors) ** 2 > 16 * (variances + noise**2))
        averages = predicted + residuals + (errors - residuals) * 0.1
        wanted = SOLID.confined(predicted + errors * gains)
        believed = np.where(SOLID.is_clear(predicted, wanted), wanted, predicted)
        is_across = abs(averages - believed) > 0.6 * noise * (not is_in_doubt)
        is_across &= ~SOLID.is_clear(believed, averages)
        believed = np.where(
            is_new | is_across, SOLID.in_reach(np.where(is_new, seen, averages)), believed
        )
        self.sheep[sheep], self.residuals[sheep] = (
            believed,
            np.where(is_new, 0, averages - believed),
        )
        self.variances[sheep] = np.where(is_new, noise**2, variances * (1 - gains))

    def lose(self, sheep: int) -> None:
        if self.search:
            self.search.suspect(self.sheep[sheep], np.sqrt(self.variances[sheep]))
        self.ages[sheep] = -1

    def sum_up(self) -> None:
        in_sight, count = self.ages == 0, max((self.ages == 0).sum(), 1)
        self.centre = self.sheep[in_sight].sum() / count
        self.mean_step = (self.sheep - self.earlier)[in_sight].sum() / count
        steps = self.lore.steps(*self.causes(np.arange(len(in_sight)))[1]) * WORLD["sheep_speed"]
        # Where each will be after this tick. One that is out of sight stays.
        self.next = np.where(in_sight, SOLID.bounce(self.sheep, steps * in_sight), self.sheep)
        knows_all, is_sure = (self.ages >= 0).all(), in_sight.all() and not self.body["noise"]
        is_won = knows_all and not is_sure and holds(self.pasture.goals[1], self.sheep, self.black)
        self.held = self.held + 1 if is_won else 0
        if self.search and self.is_seen[self.owner]:
            self.search.update(self.dogs[self.owner], self.tick, not knows_all)

    def causes(self, sheep: Array) -> tuple[Array, tuple[Array, Array]]:
        """How far each is from its closest dog, as a standard one would be, and what the lore needs."""
        at, speed = self.sheep[sheep], WORLD["sheep_speed"]
        offsets = at[:, None] - np.append(self.dogs[self.is_feared], 1e100)
        fierceness = np.array([it["fierceness"] for it in self.bodies])[self.is_feared]
        distances = abs(offsets) / np.append(fierceness, 1)
        away = unit(offsets[np.arange(len(at)), distances.argmin(1)])
        social = [
            (at - self.earlier[sheep]) / speed,
            unit(self.centre - at),
            0 * at + self.mean_step / speed,
        ]
        return distances.min(1), self.lore.causes(away, distances.min(1), social)
