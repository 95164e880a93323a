"""The manual's Python snippets and its ONNX example run."""

import re
import runpy
from pathlib import Path

import pytest
import sheepdog

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def snippets(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "page", [it for it in PAGES if snippets(it, "python")], ids=lambda it: it.name
)
def test_a_pages_snippets_run_in_order(page, tmp_path, monkeypatch):
    train, compare = sheepdog.train, sheepdog.compare
    brief = {"seconds": None, "steps": 2000, "run": {"evaluation_trials": 1}}
    monkeypatch.setattr(sheepdog, "train", lambda *args, **keys: train(*args, **keys | brief))
    monkeypatch.setattr(
        sheepdog, "compare", lambda *args, **keys: compare(*args, **keys | {"trials": 2})
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    exec("\n".join(snippets(page, "python")), {})  # noqa: S102


def test_the_onnx_example_brings_in_its_flock(tmp_path, monkeypatch, capsys):
    pytest.importorskip("onnxruntime")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["play_onnx.py", "dog.onnx"])
    sheepdog.load("champion").export("dog.onnx", "onnx")
    runpy.run_path(str(ROOT / "python/examples/play_onnx.py"))
    assert "moved 50 sheep" in capsys.readouterr().out


def test_rust_snippets_are_all_on_the_page_that_is_a_doctest():
    assert [page.name for page in PAGES if snippets(page, "rust")] == ["library.md"]
