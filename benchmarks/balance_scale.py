"""The figures of docs/benchmarks.md on why the published gain on balance scale is not reproduced.

python benchmarks/balance_scale.py [--splits N]
"""

from collections import defaultdict
from collections.abc import Iterator

import click
import numpy as np
from paper import mean_error
from protocol import Array, Split, random_splits
from public_data import load
from threadpoolctl import threadpool_limits

import lmnncert

PASSES = 3
#: The sum of the left side's weight and distance, less that of the right side's.
LEFT_LESS_RIGHT = np.array([[1.0, 1.0, -1.0, -1.0]])


def factor(M: Array) -> Array:
    values, vectors = np.linalg.eigh(M)
    L: Array = (vectors * np.sqrt(values.clip(0))).T
    return L


def proved(X: Array, y: Array) -> Array:
    proof = lmnncert.optimum(X, y)
    if proof.verdict != "certified":
        raise click.ClickException(f"a bracket is too wide to count: {proof}")
    return proof.components


def metrics(split: Split) -> Iterator[tuple[str, Array]]:
    X, y = split.X, split.y
    yield "Euclidean", np.eye(4)
    L = proved(X, y)
    yield "The proved optimum", L
    run = lmnncert.solve(X, y, M0=np.eye(4), steps=100)
    for step in (1, 10, 100):
        yield f"Stopped early: step {step} of the descent from I", factor(run.M[step])
    order = np.lexsort(X.T[::-1])
    yield "The optimum, with ties among targets settled in sorted order", proved(X[order], y[order])
    for done in range(2, PASSES + 1):
        L = proved(X @ L.T, y) @ L
        yield f"Pass {done}: the optimum for targets chosen by the last pass's metric", L
    yield "Not learned: the one direction (1, 1, −1, −1)", LEFT_LESS_RIGHT


@click.command(help="Test errors of variants of LMNN on balance scale, as Markdown.")
@click.option("--splits", "count", type=click.IntRange(min=1), default=20, show_default=True)
def main(count: int) -> None:
    errors = defaultdict(list)
    with threadpool_limits(1):
        for split in random_splits(*load("balance_scale"), count):
            for name, L in metrics(split):
                errors[name].append(split.mapped(L).error())
    click.echo("| Metric | Test error, % |\n|---|--:|")
    for name, found in errors.items():
        click.echo(f"| {name} | {mean_error(found, len(split.y_test))} |")


if __name__ == "__main__":
    main()
