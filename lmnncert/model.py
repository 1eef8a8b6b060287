"""A learned metric together with the preparation of its columns, ready for new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lmnn_verify.input.arrays import Floats
from lmnn_verify.input.errors import InputError

from .data import Preparation, read_rows, warn_of
from .text import count


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `lmnncert fit` saves. It carries no proof: `lmnncert audit --model` makes one afresh."""

    components: Floats  #: L, with one column for each of `features`
    preparation: Preparation
    k: int
    mu: float

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the prepared columns, such as "size", "colour=red" or "PC1"."""
        return self.preparation.features

    @property
    def restriction(self) -> str | None:
        """How its features are less than the training table, as an audit of it must say."""
        steps = self.preparation
        if steps.projection and len(steps.projection.directions) < steps.projection.directions.shape[1]:
            return "principal_components"
        unused = set(range(len(steps.header))) - {*steps.inputs, steps.label_at}
        return "chosen_columns" if unused else None

    def transform(self, rows: Any, **keywords: Any) -> Floats:
        """The coordinates of `rows`, in which Euclidean distance is the learned metric.

        A path or a DataFrame is matched by column name, and needs no label. An array has the training
        table's feature columns, in their order and not yet prepared. The keywords are those of `read_data`,
        but for `one_hot`.
        """
        read = read_rows(rows, self.preparation, **keywords)
        warn_of(read.notes)
        return self.mapped(read.X)

    def mapped(self, X: Floats) -> Floats:
        """X Lᵀ for prepared rows. Not by BLAS, which rounds a row differently by its position."""
        with np.errstate(all="ignore"):
            Z: Floats = np.einsum("ij,kj->ik", np.ascontiguousarray(X), np.ascontiguousarray(self.components))
        if not (finite := np.isfinite(Z).all(axis=1)).all():
            raise InputError(
                f"data row {int(finite.argmin()) + 1:,} is so far from the training rows that float64 cannot "
                "hold its coordinates: check its units"
            )
        return Z

    def __repr__(self) -> str:
        columns, dimensions = len(self.preparation.inputs), len(self.components)
        return f"<lmnncert model: {count(columns, 'column')} to {count(dimensions, 'dimension')}>"
