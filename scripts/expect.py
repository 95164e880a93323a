"""Prints the comparison of `sheepdog eval --json`, and fails unless its first dog is within bounds.

sheepdog eval DOG --json | python scripts/expect.py MOST_RATIO [LEAST_FINISHED] [FIGURE]
"""

import argparse
import json
import sys


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratio", type=float)
    parser.add_argument("finished", type=float, nargs="?", default=1.0)
    parser.add_argument("figure", nargs="?", default="ratio_to_rival")
    wanted, results = parser.parse_args(), json.load(sys.stdin)
    for dog in results["overall"]:
        print(f"{results['world']}, {dog['name']}: {dog['finish_rate']:.0%}, {dog[wanted.figure]}")
    first = results["overall"][0]
    ratio = (first[wanted.figure] or {"value": float("inf")})["value"]
    if ratio <= wanted.ratio and first["finish_rate"] >= wanted.finished:
        return 0
    print(f"FAILED: wanted at most {wanted.ratio}, and {wanted.finished:.0%} finished")
    return 1


if __name__ == "__main__":
    sys.exit(main())
