"""No call replaces a file that it did not write, or one of its inputs."""

from pathlib import Path

import numpy as np
import pytest
import sheepdog

GAME = {"dogs": 1, "sheep": 2, "max_ticks": 40}


def results():
    return sheepdog.compare(["fetch"], trials=1, max_ticks=40)


def fit(**options):
    return sheepdog.fit(DATA / "tracks.csv", str(DATA / "fit-start.toml"), **options)


def export(dog, format):
    return lambda out, **force: sheepdog.load(dog).export(out, format=format, **force)


def evaluate(out, **force):
    sheepdog.evaluate(
        lambda rows: np.zeros((len(rows), 3), int), csv=out, trials=1, max_ticks=2, **force
    )


DATA = Path(__file__).resolve().parents[2] / "tests" / "data" / "release-3"
CALLS = [
    ("out.csv", "", lambda out, **force: results().save_csv(out, **force)),
    ("out.tex", "", lambda out, **force: results().save_table(out, **force)),
    ("out.html", "", lambda out, **force: results().save_report(out, **force)),
    ("out", "*.svg", lambda out, **force: results().save_figures(out, **force)),
    ("out.html", "", lambda out, **force: sheepdog.watch("fetch", out=out, **GAME, **force)),
    ("out.gif", "", lambda out, **force: sheepdog.watch("fetch", **GAME).save(out, **force)),
    ("out.csv", "", evaluate),
    ("out.toml", "", lambda out, **force: fit(out=out, **force)),
    ("out.html", "", lambda out, **force: fit(report=out, **force)),
    ("out.onnx", "", export("champion", "onnx")),
    ("out.safetensors", "", export("champion", "safetensors")),
    ("out", "Player.java", export("champion", "java")),
    ("out.py", "", export("champion-robotarium", "python")),
    ("out", "main.py", export("champion-robotarium", "robotarium")),
]


@pytest.mark.parametrize(("name", "inner", "call"), CALLS)
def test_an_output_replaces_only_its_own_unless_it_is_forced(tmp_path, name, inner, call):
    out = tmp_path / name
    call(out)
    call(out)
    file = next(out.glob(inner)) if inner else out
    edited = file.read_bytes() + b"my own words"
    file.write_bytes(edited)
    with pytest.raises((ValueError, OSError), match="would be lost"):
        call(out)
    assert file.read_bytes() == edited
    call(out, force=True)
    assert file.read_bytes() != edited


def test_not_even_force_replaces_an_input(tmp_path):
    base, start = tmp_path / "base.toml", tmp_path / "start.toml"
    base.write_bytes((DATA / "fit-start.toml").read_bytes())
    start.write_text("base = 'base.toml'")
    with pytest.raises(ValueError, match="is read by this command"):
        sheepdog.fit(DATA / "tracks.csv", str(start), out=base, force=True)
