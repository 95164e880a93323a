"""Checks that a TensorBoard left open on a run follows it through --resume and --force.

python scripts/check_open_tensorboard.py SHEEPDOG
"""

import csv
import json
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

CONFIG = Path(__file__).parent.parent / "tests/data/tiny.toml"
PATIENCE_SECONDS = 60


def shown_steps(port: int) -> list[int]:
    url = f"http://127.0.0.1:{port}/data/plugin/scalars/scalars?run=run&tag=train/value_loss"
    try:
        with build_opener(ProxyHandler({})).open(url) as reply:
            return [step for _, step, _ in json.load(reply)]
    except OSError:
        return []


def follow(sheepdog: str, run: Path, port: int) -> None:
    for options in ["--steps 3000", "--steps 6000 --resume", "--steps 2000 --force"]:
        train = [sheepdog, "train", "--config", str(CONFIG), "--out", str(run), "--no-comparison"]
        subprocess.run(train + options.split(), check=True, capture_output=True)
        with (run / "metrics.csv").open(newline="") as file:
            logged = [int(row["time/total_timesteps"]) for row in csv.DictReader(file)]
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (shown := shown_steps(port)) != logged:
            if time.monotonic() > deadline:
                sys.exit(f"After {options}, TensorBoard shows {shown}, and the CSV {logged}")
            time.sleep(0.5)
        print(f"After {options}, TensorBoard shows all {len(logged)} steps.")


def main(sheepdog: str) -> None:
    for load_fast in ["true", "false"]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        with tempfile.TemporaryDirectory() as logs:
            options = f"--host 127.0.0.1 --port {port} --reload_interval 1 --load_fast {load_fast}"
            command = ["tensorboard", "--logdir", logs, *options.split()]
            with subprocess.Popen(command, stderr=subprocess.DEVNULL) as tensorboard:
                try:
                    follow(sheepdog, Path(logs) / "run", port)
                finally:
                    tensorboard.terminate()


if __name__ == "__main__":
    main(sys.argv[1])
