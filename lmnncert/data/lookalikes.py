"""How much the outer features look like row numbers or labels, which new rows may have in their place."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmnn_verify.input.arrays import Floats

from .cells import number
from .labels import FEW_ROWS
from .preparation import Lookalikes


def find_lookalikes(
    X: Floats, classes: NDArray[Any], worded: tuple[bool, bool] = (False, False)
) -> Lookalikes:
    """`worded` says whether the first and the last input hold categories, which may look like anything."""
    values = []
    for name in classes.tolist():
        with suppress(ValueError):
            values.append(number(str(name), "."))
    return Lookalikes(
        1.0 if worded[0] else _share(X[1:, 0] == X[:-1, 0] + 1),
        1.0 if worded[0] else _share(np.isin(X[:, 0], values)),
        1.0 if worded[1] else _share(np.isin(X[:, -1], values)),
    )


def _share(hits: NDArray[np.bool_]) -> float:
    """Laplace's estimate. But a table is judged by its first rows, and must pass for itself if sorted."""
    return 1.0 if hits[:FEW_ROWS].all() else (int(hits.sum()) + 1) / (len(hits) + 2)


def is_chance(share: float, rows: int) -> bool:
    """Whether it is believable that so many rows all do what this share of the training rows did."""
    return rows < 3 or share**rows > 1e-3
