"""Reading a large CSV file beside pandas, and `transform` and a small `certify` beside a release.

python benchmarks/tables.py [--rows N]
"""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd
from peer import ONE_THREAD
from versions import CURRENT, IMPORT_FOLDERS, Version, unpack_baseline

RELEASE = "03c5bfd"
FEATURES, REPEATS = 40, 7
#: Times one call in a fresh process, after a small one that loads the libraries.
READ = """
import time, {0}
{0}.{1}("train.csv")
start = time.process_time()
{0}.{1}("rows.csv")
print(time.process_time() - start)
"""


def python(version: Version, folder: Path, *arguments: str) -> str:
    path = os.pathsep.join(str(version.source / part) for part in IMPORT_FOLDERS)
    environment = os.environ | ONE_THREAD | {"PYTHONPATH": path}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=True
    ).stdout


def reading(version: Version, folder: Path, module: str, function: str) -> float:
    return float(python(version, folder, "-c", READ.format(module, function)))


def command(version: Version, folder: Path, line: str) -> float:
    """The CPU time of a whole command."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    python(version, folder, "-m", "lmnncert", *line.split())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(job: str, ours: Callable[[], float], name: str, theirs: Callable[[], float]) -> None:
    """The least time of each. The two take turns, so that a busy machine slows both."""
    new, old = map(min, zip(*((ours(), theirs()) for _ in range(REPEATS)), strict=True))
    click.echo(f"| {job} | {new:.2f} s | {name} | {old:.2f} s | {new / old:.2f} |")


@click.command()
@click.option("--rows", default=200_000, show_default=True)
def main(rows: int) -> None:
    random = np.random.default_rng(0)
    y = random.integers(0, 3, rows)
    table = pd.DataFrame(random.normal(size=(rows, FEATURES)) + y[:, None]).add_prefix("x").assign(label=y)
    click.echo("| Job | Time | Beside | Its time | Ratio |\n|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        release = unpack_baseline(folder / "release", RELEASE)
        table[:300].to_csv(folder / "train.csv", index=False)
        command(release, folder, "fit train.csv -o model.npz --early-stopping")
        for digits, rounded in (("4 decimals", table.round(4)), ("17 digits", table)):
            rounded.to_csv(folder / "rows.csv", index=False)
            ours = partial(reading, CURRENT, folder, "lmnncert", "read_data")
            compare(
                f"`read_data`, {digits}",
                ours,
                "pandas",
                partial(reading, CURRENT, folder, "pandas", "read_csv"),
            )
            new, old = (
                partial(command, v, folder, "transform model.npz rows.csv -o out.csv")
                for v in (CURRENT, release)
            )
            compare(f"`transform` to CSV, {digits}", new, RELEASE, old)
        (folder / "iris.csv").write_bytes((CURRENT.source / "lmnncert/datasets/iris.csv").read_bytes())
        new, old = (partial(command, v, folder, "certify iris.csv") for v in (CURRENT, release))
        compare("`certify iris.csv`", new, RELEASE, old)


if __name__ == "__main__":
    main()
