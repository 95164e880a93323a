"""Tracks that `sheepdog fit` and `sheepdog watch` read."""

from __future__ import annotations

import os
import time
from typing import Any

import numpy as np


class Log:
    """Adds one trial to a CSV. Each frame is written at once, so a crash loses none."""

    HEADER = "trial,seconds,role,id,x,y\n"

    def __init__(self, path: Any) -> None:
        self.path, self.start = os.path.abspath(path), float("nan")
        self.trial = time.strftime("%Y-%m-%d-%H%M%S") + f"-{os.urandom(2).hex()}"
        with open(self.path, "a+", encoding="utf-8", errors="replace") as file:
            file.seek(0)
            first = file.readline(100)
            if first not in ("", self.HEADER):
                raise ValueError(
                    f"{path} is not a team's log, and would be spoilt; name another file"
                )
            file.write("" if first else self.HEADER)

    def add(self, seconds: float, dogs: Any, sheep: Any) -> None:
        """Positions are complex numbers, and NaN for an animal that is out of sight."""
        self.start = seconds if np.isnan(self.start) else self.start
        lines = [
            f"{self.trial},{seconds - self.start:.4f},{role},{number},{at.real:.9g},{at.imag:.9g}\n"
            for role, animals in (("dog", dogs), ("sheep", sheep))
            for number, at in enumerate(animals, 1)
            if np.isfinite(at)
        ]
        with open(self.path, "a", encoding="utf-8") as file:
            file.writelines(lines)
