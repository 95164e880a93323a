"""From what is seen to each dog's move."""

from __future__ import annotations

from typing import Any

import numpy as np

from .candidates import Candidates
from .data import WORLD
from .features import describe_candidates, describe_dog
from .head import Array
from .network import Policy
from .pilot import Percept, pilot_of
from .plan import Plan
from .survey import Survey
from .tracker import Tracker


class Dogs:
    """They share one tracker, unless they may have to search."""

    def __init__(self, bodies: list[Any], black: int | None, seed: int) -> None:
        self.bodies, self.black = bodies, black
        self.policies = [Policy(number, seed) for number in range(len(bodies))]
        self.plans = [Plan(waits=True) for _ in bodies]
        self.trackers: list[Tracker] = []

    def take_goal(self) -> None:
        """Starts on the goal that the bodies' maps now have."""
        for tracker in self.trackers:
            tracker.take_goal(len(tracker.sheep))
        for policy in self.policies:
            policy.look(0, 0)

    def moves(self, percept: Percept) -> Array:
        dogs, seen, is_stopped = percept[:3]
        if not self.trackers:
            owners = range(len(dogs) if any(it["search"] for it in WORLD["bodies"]) else 1)
            self.trackers = [Tracker(it, self.bodies, self.black, len(seen)) for it in owners]
        moves = dogs.copy()
        for tracker in self.trackers:
            tracker.see(dogs, seen, is_stopped)
            working = np.flatnonzero(tracker.is_working)
            own = working[working == tracker.owner] if len(self.trackers) > 1 else working
            survey = Survey(tracker) if len(own) and tracker.tick % WORLD["repeat"] == 0 else None
            for number in own.tolist():
                if survey:
                    self.decide(number, tracker, survey)
                moves[number] = self.move(number, tracker, percept)
        return moves

    def decide(self, number: int, tracker: Tracker, survey: Survey) -> None:
        plan, policy, body = self.plans[number], self.policies[number], self.bodies[number]
        plan.clear()
        policy.look(survey.tree.links.sum() + len(survey.strays), survey.missing)
        offered = Candidates(survey, survey.dogs[number], plan.picked, self.black)
        if not len(offered.rows):
            return
        of_dog = describe_dog(tracker, offered, number)
        slot, turn, last = policy.decide(of_dog, describe_candidates(tracker, offered, body))
        if not WORLD["picks"]:
            plan.step = turn * WORLD["unit"] / WORLD["repeat"]
            return
        plan.picked = -1 if offered.rows[slot] > survey.centre else offered.rows[slot]
        turn = turn.conjugate() if offered.side[slot] > 0 else turn
        plan.take(body, offered.at[slot] - tracker.dogs[number], offered.forward[slot], turn, last)
        plan.searches = plan.picked < 0 and plan.step is None

    def move(self, number: int, tracker: Tracker, percept: Percept) -> complex:
        plan, is_known, mates = self.plans[number], tracker.ages >= 0, tracker.dogs
        # A mate that a tracker has lost is told to stop, and so is still where it was.
        if self.bodies[number]["is_short_sighted"]:
            mates = np.where(tracker.is_seen, mates, np.nan)
        sheep, earlier = tracker.sheep[is_known], tracker.earlier[is_known]
        pilot = pilot_of(number, self.bodies, mates, sheep, sheep - earlier, percept)
        if plan.searches:
            place = tracker.search.place if tracker.search else None
            return pilot.run_towards(pilot.at if place is None else place)
        follows = plan.offset is not None and is_known[plan.picked]
        return plan.move(pilot, tracker.next[plan.picked] if follows else None, sheep)

    def doing(self, number: int) -> str | None:
        plan = self.plans[number]
        if plan.searches or plan.waits:
            return "searching" if plan.searches else "waiting"
        return "standing clear" if plan.step is None and plan.offset is None else "herding"
