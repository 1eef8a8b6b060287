"""Held-out 3-NN error of Euclidean distance, early stopping and the proved optimum, as a Markdown table.

python benchmarks/held_out.py [--data FOLDER] [--peer PYTHON] [SET ...]
"""

import warnings
from collections.abc import Callable
from typing import Any

import click
import numpy as np
import peer
from numpy.typing import NDArray
from protocol import Split
from public_data import NAMES, Unpublished, load
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from lmnncert import InputError
from lmnncert.estimator import LMNN

Array = NDArray[Any]
Learner = Callable[[Array, Array], Array]

SMALL = ("iris", "wine", "zoo", "balance_scale", "ionosphere", "breast_cancer")
SETS = (*SMALL, "digits", "segment", "letter", "mnist5k_pca50", "embeddings")
WIDE = 200  #: with more features than this, the optimum is proved only to 1%


def splits(name: str, folder: str | None) -> list[Split]:
    """Five stratified folds, or the first of them past 1,000 rows. The embeddings have their own split."""
    if name == "embeddings":
        return [Split(*load("embeddings_train", folder), *load("embeddings_test", folder))]
    X, y = load(name, folder)
    folds = StratifiedKFold(5, shuffle=True, random_state=0).split(X, y)
    every = [Split(X[train], y[train], X[test], y[test]) for train, test in folds]
    return every if len(X) <= 1000 else every[:1]


def euclidean(X: Array, y: Array) -> Array:
    return np.eye(X.shape[1])


def early_stopping(X: Array, y: Array) -> Array:
    return _certified(LMNN(early_stopping=True, random_state=0).fit(X, y))


def optimum(X: Array, y: Array) -> Array:
    return _certified(LMNN(gap=0.01 if X.shape[1] > WIDE else 1e-6).fit(X, y))


def _certified(model: LMNN) -> Array:
    if model.certificate_.verdict != "certified":
        raise click.ClickException(f"a fit that is {model.certificate_.verdict} does not count: {model}")
    return model.components_


def mistakes(split: Split, learn: Learner) -> int:
    mapped = split.mapped(learn(split.X, split.y))
    guesses = KNeighborsClassifier(3).fit(mapped.X, mapped.y).predict(mapped.X_test)
    return int((guesses != split.y_test).sum())


def row(name: str, folder: str | None, learners: dict[str, Learner]) -> list[str]:
    parts = splits(name, folder)
    tested = sum(len(split.y_test) for split in parts)
    wrong = [sum(mistakes(split, learn) for split in parts) for learn in learners.values()]
    return [name, f"{tested:,}", *(f"{count / tested:.1%} ({count})" for count in wrong)]


@click.command(help="Print each metric's held-out error, with the number of rows that it gets wrong.")
@click.argument("sets", nargs=-1, type=click.Choice([*NAMES, "embeddings"]), metavar="[SET]...")
@click.option("--data", type=click.Path(exists=True, file_okay=False), help="A folder of NAME.csv files.")
@click.option(
    "--peer", "python", metavar="PYTHON", help="A Python that has metric-learn, for one more column."
)
def main(sets: tuple[str, ...], data: str | None, python: str | None) -> None:
    learners: dict[str, Learner] = {
        "Euclidean": euclidean,
        "early stopping": early_stopping,
        "optimum": optimum,
    }
    if python:
        learners["metric-learn"] = lambda X, y: peer.fit(python, X, y).components
    click.echo(f"| set | rows tested | {' | '.join(learners)} |\n|{'---|' * (2 + len(learners))}")
    # The folds warn of zoo's class of four, and the estimator of the very harm that is measured here.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for name in sets or SETS:
            try:
                click.echo(f"| {' | '.join(row(name, data, learners))} |")
            except Unpublished as error:
                click.echo(f"Skipped the {name}: {error}.", err=True)
            except (InputError, OSError) as error:
                raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
