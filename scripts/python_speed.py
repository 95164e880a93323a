"""Times the Python vector environment, without copies, against the bare Rust step inside it."""

import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import sheepdog

FIELDS, DOGS, SHEEP = 1024, 3, 50
STEPS, TURNS = 20, 15


def seconds(step: Callable[[], object]) -> float:
    started = time.perf_counter()
    for _ in range(STEPS):
        step()
    return time.perf_counter() - started


wrapped, bare = (sheepdog.SheepdogVectorEnv(FIELDS * DOGS, DOGS, SHEEP, copy=False) for _ in "ab")
wrapped.reset(seed=0)
bare.reset(seed=0)
actions = np.zeros((FIELDS * DOGS, 3), np.int64)
floats = actions.astype(np.float32)
shares = [
    seconds(lambda: bare._core.fields.step(floats, False)) / seconds(lambda: wrapped.step(actions))
    for _ in range(TURNS)
]
print(f"Python keeps {statistics.median(shares):.0%} of Rust's speed.")
sys.exit(statistics.median(shares) < 0.86)
