"""Answers positions with an exported dog's moves, as big-endian doubles. It has only NumPy."""

import importlib
import sys

import numpy as np

sys.path.insert(0, ".")
team = importlib.import_module("dog").Team(black=int(sys.argv[3]) or None)
dogs, sheep = int(sys.argv[1]), int(sys.argv[2])
while question := sys.stdin.buffer.read(16 * (dogs + sheep)):
    positions = np.frombuffer(question, ">f8").reshape(-1, 2)
    sys.stdout.buffer.write(team.act(positions[:dogs], positions[dogs:]).astype(">f8").tobytes())
    sys.stdout.buffer.flush()
