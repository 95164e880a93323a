"""Answers lines of JSON with an exported dog's moves or speeds. It has only NumPy."""

import importlib
import json
import sys

import numpy as np

sys.path.insert(0, ".")
team = importlib.import_module("dog").Team(**json.loads(sys.argv[1]))
for line in sys.stdin:
    method, dogs, sheep, stopped, avoid = json.loads(line)
    dogs = [it or [np.nan] * (3 if method == "drive" else 2) for it in dogs]
    rows = getattr(team, method)(dogs, [it or [np.nan] * 2 for it in sheep], stopped, avoid=avoid)
    print(json.dumps([None if np.isnan(it).any() else list(it) for it in rows]), flush=True)
