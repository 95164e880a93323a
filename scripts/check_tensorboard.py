"""Checks that the real TensorBoard reads from a run folder what its metrics.csv holds."""

import csv
import math
import sys
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


def main(run: Path) -> None:
    events = EventAccumulator(str(run), size_guidance={"scalars": 0}).Reload()
    with (run / "metrics.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for tag in rows[0]:
        logged = [row for row in rows if row[tag]]
        scalars = events.Scalars(tag)
        for row, scalar in zip(logged, scalars, strict=True):
            same_step = scalar.step == int(row["time/total_timesteps"])
            same_value = math.isclose(scalar.value, float(row[tag]), rel_tol=1e-6)
            if not (same_step and same_value):
                sys.exit(f"{tag}: TensorBoard has {scalar}, and the CSV {row[tag]}")
    print(f"TensorBoard read {len(rows[0])} tags over {len(rows)} steps.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
