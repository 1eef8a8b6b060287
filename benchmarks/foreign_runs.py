"""Are plain numpy runs certified? Runs the tests' textbook loop on each CSV file in a folder.

    python benchmarks/foreign_runs.py FOLDER [--steps 20] [--only iris wine]

Each set is solved in float64 and float32, in each style below. The exit status is 1 if a run is not
certified, or if the two replays disagree.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import lmnncert

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.textbook import Loop, by_gram, float_targets

#: The textbook loop holds a table of all triples, and the mpmath replay is slow on many rows.
MOST_ROWS = 3000
MPMATH_ROWS = 200
STYLES = {
    "differences": {},
    "Gram": {"distances": by_gram, "laplacian": True},
    "Gram, h >= 0": {"distances": by_gram, "laplacian": True, "weight": lambda h: h >= 0},
}


def trial(loop, M0, steps):
    """A line of the table, and whether all went well."""
    start = time.process_time()
    run = loop.run(steps, M0=M0)
    solved = time.process_time()
    result = lmnncert.verify(run)
    checked = time.process_time()
    verdicts = [result.verdict] + [
        lmnncert.verify(run, replay="mpmath").verdict for _ in range(len(run.X) <= MPMATH_ROWS)
    ]
    line = (
        f"{'/'.join(verdicts):<20}{result.kinks:>7}{result.trace['residual'].max():>10.1e}"
        f"{solved - start:>8.2f}{checked - solved:>8.2f}"
    )
    return line, set(verdicts) == {"certified"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    options = parser.parse_args()
    paths = [p for p in sorted(options.folder.glob("*.csv")) if not options.only or p.stem in options.only]
    if not paths:
        parser.error(f"no such CSV file in {options.folder}")
    threadpool_limits(1)
    print(
        f"{'data':<15}{'type':<9}{'style':<14}{'M_0':<8}{'fast/mpmath':<20}  kinks  residual  loop s check s"
    )
    good = []
    for path in paths:
        data = lmnncert.read_data(path)
        n, d = data.X.shape
        if n > MOST_ROWS:
            print(f"{path.stem:<15}skipped: {n:,} rows")
            continue
        targets = float_targets(data.X, data.y)
        # Raw features put few triples near the margin at the identity; the scaled start puts many there.
        starts = {"I": np.eye(d), "scaled": np.eye(d) * (10 / data.X.var(axis=0).sum())}
        for dtype in ("float64", "float32"):
            for style, settings in STYLES.items():
                for name, M0 in starts.items():
                    if name == "I" or style == "Gram":
                        loop = Loop(data.X.astype(dtype), data.y, targets, **settings)
                        line, ok = trial(loop, M0, options.steps)
                        good.append(ok)
                        print(f"{path.stem:<15}{dtype:<9}{style:<14}{name:<8}{line}", flush=True)
    print(f"{sum(good)} of {len(good)} runs certified.")
    return 0 if all(good) else 1


if __name__ == "__main__":
    sys.exit(main())
