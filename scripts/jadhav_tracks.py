"""Turns the drives of Jadhav et al. (Communications Biology 7, 1543, 2024) into tracks for `sheepdog fit`.

    pip install scipy
    python scripts/jadhav_tracks.py THEIR-FOLDER/main_text/drives_data.mat drives.csv

The file is in tee-lab/collective-responses-of-flocking-sheep-to-herding-dog, under the GPL, and so is not shipped here.
"""

import argparse
import csv
import importlib

TICK, EVERY = 0.1, 5
TAGS = [("sheep", number) for number in range(1, 15)] + [("dog", 1), ("shepherd", 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mat")
    parser.add_argument("out")
    given = parser.parse_args()
    data = importlib.import_module("scipy.io").loadmat(given.mat)
    with open(given.out, "x", newline="") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(["trial", "seconds", "role", "id", "x", "y"])
        for index, walk in enumerate(data["events"].ravel(), 1):
            starts, ends = (data[f"ev_{it}_{walk}"].ravel().astype(int) for it in ("st", "et"))
            # A walk's drives are stored end to end, each with its last moment.
            ends = (ends - starts + 1).cumsum()
            for drive, (start, end) in enumerate(zip([0, *ends], ends, strict=False), 1):
                moments = data[f"pos_ev_{index}"][:, :, start:end:EVERY].transpose(2, 0, 1)
                for number, positions in enumerate(moments):
                    moment = [f"walk-{walk}/{drive}", f"{number * EVERY * TICK:.1f}"]
                    for tag, (x, y) in zip(TAGS, positions, strict=True):
                        out.writerow([*moment, *tag, f"{x:.2f}", f"{y:.2f}"])


if __name__ == "__main__":
    main()
