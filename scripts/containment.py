"""Plays our dogs beside the herders of stefanocovone/shepherding, in that project's own environment.

pip install torch pygame gymnasium sdeint ./python
python scripts/containment.py THEIR-FOLDER [GAMES]

It fails unless each of our learned dogs holds 98% of the flocks, in at most its MOST_RATIO of their best herder's ticks.
The champion must also be sooner than swarm.
"""

import importlib
import sys
from collections.abc import Callable
from statistics import geometric_mean, mean
from typing import Any

import numpy as np
import sheepdog

HOLD, LIMIT, TICK, SHEEP = 200, 2000, 0.05, 7
# Their upper level picks a target this often.
DECISION = 20
MOST_RATIO = {"champion-containment": 0.52, "collie": 0.505}
Herder = Callable[[Any, int], Any]


def theirs(dogs: int, picker: str) -> Herder:
    """Their trained driver, with targets picked by their trained `network` or by their `rule`."""
    torch = importlib.import_module("torch")
    name = "ActorCriticDiscrete" if dogs == 1 else "ActorCriticMultiDiscrete"
    upper, lower = (
        importlib.import_module(f"shepherding.utils.{it}").ActorCritic()
        for it in (name, "ActorCritic")
    )
    rules = importlib.import_module("shepherding.utils.control_rules")
    targets = np.zeros(dogs, int)

    def velocities(env: Any, tick: int) -> Any:
        herders, sheep = env.herder_pos / env.region_length, env.target_pos / env.region_length
        seen = np.concatenate([herders, sheep])
        with torch.no_grad():
            if tick % DECISION == 0 and picker == "rule":
                targets[:] = rules.select_targets(env, seen)
            elif tick % DECISION == 0:
                row = torch.tensor(seen.reshape(1, -1), dtype=torch.float32)
                targets[:] = upper.get_action(row).numpy().ravel()
            pairs = np.hstack([sheep[targets] - herders, sheep[targets]])
            return lower.get_action_mean(torch.tensor(pairs, dtype=torch.float32)).numpy()

    return velocities


def their_controller(env: Any, _tick: int) -> Any:
    rules = importlib.import_module("shepherding.utils.control_rules")
    return rules.herder_actions(env, np.concatenate([env.herder_pos, env.target_pos]))


def ours(name: str) -> Herder:
    team = sheepdog.load(name).team("containment")

    def velocities(env: Any, tick: int) -> Any:
        if tick == 0:
            team.reset()
        return (team.act(env.herder_pos, env.target_pos) - env.herder_pos) / TICK

    return velocities


def settling(herder: Herder, dogs: int, seed: int) -> int:
    """The tick from which all sheep stayed in for the hold, or the limit."""
    sizes = {
        "num_herders": dogs,
        "num_targets": SHEEP,
        "num_targets_min": SHEEP,
        "num_targets_max": SHEEP,
    }
    rules = {
        "noise_strength": 0.1,
        "k_T": 3,
        "rho_g": 5,
        "region_length": 50,
        "dt": TICK,
        "xi": 2000,
    }
    env = importlib.import_module("shepherding.envs.shepherding").ShepherdingEnv(
        parameters=sizes | rules
    )
    env.reset(seed=seed)
    held = 0
    for tick in range(LIMIT):
        info = env.step(herder(env, tick))[-1]
        held = held + 1 if info["fraction_captured_targets"] == 1 else 0
        if held == HOLD:
            return tick + 2 - HOLD
    return LIMIT


def main(folder: str, games: int) -> None:
    sys.path.insert(0, folder)
    ratios: dict[str, list[float]] = {name: [] for name in MOST_RATIO}
    is_good = True
    for dogs in (1, 2):
        rivals = {f"their {it} and driver": theirs(dogs, it) for it in ("rule", "network")}
        rivals["their controller"] = their_controller
        herders = rivals | {name: ours(name) for name in (*MOST_RATIO, "swarm")}
        ticks = {
            name: [settling(it, dogs, seed) for seed in range(games)]
            for name, it in herders.items()
        }
        held = {name: sum(it < LIMIT for it in each) for name, each in ticks.items()}
        for name, each in ticks.items():
            print(
                f"{dogs} on {SHEEP}, {name}: held {held[name]} of {games}, from a mean tick of {mean(each):.0f}"
            )
        for name in MOST_RATIO:
            ratios[name].append(mean(ticks[name]) / min(mean(ticks[it]) for it in rivals))
            is_good &= held[name] >= 0.98 * games
        is_good &= mean(ticks["champion-containment"]) < mean(ticks["swarm"])
    for name, most in MOST_RATIO.items():
        print(f"{name} takes {geometric_mean(ratios[name]):.3f} of their best herder's ticks.")
        is_good &= geometric_mean(ratios[name]) <= most
    print(f"A game that is not held counts as {LIMIT}.")
    sys.exit(not is_good)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 100)
