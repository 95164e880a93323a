"""Runs the manual's shell commands with the `sheepdog` on the path, each page in a folder of its own.

Training is cut short. Installs, MPI and the GPU are left to other parts of `release-check`.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ELSEWHERE = re.compile(r"^(#|pip |cargo |sudo |mpirun |srun )|--device wgpu")
BRIEF = "--steps 2e5"
# What the pages take their reader to have.
GIVEN = f"""
for run in dog-1 a0 a1 a2; do sheepdog train {BRIEF} --no-comparison --out runs/$run; done
sheepdog export champion --format java --out sheepdog/rex
sheepdog export champion --format java --out handed-in/bob
cp examples/dog.py ann.py
echo 'ppo.clip = 0.1' > my.toml
echo 'base = "flock"' > mine.toml
"""


def blocks(text: str, language: str) -> list[str]:
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def commands(text: str) -> Iterator[str]:
    for line in "".join(blocks(text, "sh")).replace("\\\n", "").splitlines():
        if not ELSEWHERE.search(line):
            line = re.sub(r"--steps \S+", BRIEF, line.partition(" #")[0].strip())
            line = re.sub(r"--seconds \S+", "--seconds 2", line)
            endless = re.match("sheepdog train(?!.*--(steps|seconds|resume))", line)
            yield f"{line} {BRIEF}" if endless else line


def works(command: str, folder: Path) -> bool:
    done = subprocess.run(
        ["bash", "-ec", command], cwd=folder, input="", capture_output=True, text=True, check=False
    )
    if done.returncode:
        print(done.stderr[-2000:])
    return done.returncode == 0


def main(work: Path) -> bool:
    shutil.copytree(ROOT / "examples", work / "given/examples")
    passed = works(GIVEN, work / "given")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text("utf-8")
        folder = shutil.copytree(work / "given", work / page.stem)
        named = r"(?:Save this as `([\w.]+)`.*\n\n```toml\n|```toml\n# ([\w.]+):)([^`]*)"
        for before, within, contents in re.findall(named, text):
            (folder / (before or within)).write_text(
                contents.partition("\n")[2] if within else contents
            )
        for command in commands(text):
            print(f"{page.name}: {command}", flush=True)
            passed &= works(command, folder)
    return passed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        sys.exit(not main(Path(work)))
