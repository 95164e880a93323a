"""Times RLtools' PPO, on an environment that does no work, beside sheepdog's without its environment.

Both get one thread, and the same multiply-adds in a forward pass and batch sizes. RLtools compiles
itself when it starts, and keeps its buffers on the stack.

    sudo apt install g++ libopenblas-dev; pip install rltools
    ulimit -s unlimited; python scripts/compare_rltools.py target/release/sheepdog
"""

import json
import os
import subprocess
import sys
import time
from ctypes.util import find_library
from pathlib import Path
from statistics import median
from typing import Any

FEATURES, ACTIONS = 64, 2
TURNS = 3
LEAST_RATIO = 0.5
TIMED_STEPS = 300_000


def multiply_adds(width: int) -> int:
    """Of an actor and a critic with two hidden layers each."""
    return 2 * (FEATURES + width) * width + width * (ACTIONS + 1)


def bench(binary: str) -> Any:
    command = [binary, "bench", "training", "--json", "--threads", "1", "--seconds", "1.5"]
    return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["training"]


def rltools_trainer(ours: dict[str, Any], width: int) -> Any:
    # Both are read when the library loads.
    os.environ.update(OPENBLAS_NUM_THREADS="1", RL_TOOLS_DISABLE_MKL="1")
    from rltools import PPO

    folder = str(Path(__file__).resolve().with_name("rltools-environment"))
    module = PPO(
        {"path": folder, "observation_dim": FEATURES, "action_dim": ACTIONS},
        ACTOR_HIDDEN_DIM=width,
        CRITIC_HIDDEN_DIM=width,
        # It cannot have more environments than a minibatch has rows.
        N_ENVIRONMENTS=ours["minibatch"],
        ON_POLICY_RUNNER_STEPS_PER_ENV=ours["rows"] * ours["rollout_ticks"] // ours["minibatch"],
        BATCH_SIZE=ours["minibatch"],
        N_EPOCHS=1,
        TOTAL_STEP_LIMIT=10**8,
        enable_evaluation=False,
    )
    return module.State(0)


def steps_per_second(trainer: Any, rollout: int) -> float:
    trainer.step()
    rollouts, started = TIMED_STEPS // rollout, time.perf_counter()
    for _ in range(rollouts):
        trainer.step()
    return rollouts * rollout / (time.perf_counter() - started)


def main(binary: str) -> None:
    if not find_library("openblas"):
        sys.exit("Install OpenBLAS. Without it RLtools is ten times slower, and no rival.")
    ours = bench(binary)
    # Its kernels are fastest at multiples of 16, so it may get a little more or less work than ours.
    width = min(range(16, 1024, 16), key=lambda it: abs(multiply_adds(it) - ours["multiply_adds"]))
    print(f"Multiply-adds: {ours['multiply_adds']:.0f} and {multiply_adds(width)}")
    trainer, ratios = rltools_trainer(ours, width), []
    for turn in range(TURNS):
        ours = bench(binary) if turn else ours
        own = ours["steps"] / (1 - ours["environment_share"])
        theirs = steps_per_second(trainer, ours["rows"] * ours["rollout_ticks"])
        ratios.append(own * ours["multiply_adds"] / (theirs * multiply_adds(width)))
        print(f"sheepdog {own:.0f} steps/s, RLtools {theirs:.0f}")
    print(f"Median ratio, at equal multiply-adds: {median(ratios):.2f}")
    sys.exit(median(ratios) < LEAST_RATIO)


if __name__ == "__main__":
    main(sys.argv[1])
