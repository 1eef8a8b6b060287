"""Signs that a metric will serve new rows badly, however close it is to the optimum. None is proved."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmnn_solver.advice import option
from lmnn_verify.input.arrays import Floats

from ..data.model import listed, quote
from ..text import count, plain

Columns = NDArray[np.intp]

FEW = 10  #: fewer features, or fewer classes, than this say nothing
ROWS_PER_FEATURE = 3

#: A column is nearly dead if its spread is this share of the usual one. No choice of units explains the
#: first. The second is enough among many columns of one scale, as in an embedding, which has no units.
DEAD, DEAD_AMONG_EQUALS = 1e-18, 1e-6
MANY_COLUMNS = 32
LEANS = 1e-3  #: the share of the mapped rows' spread from which a dead column matters

#: Standardised columns are nearly collinear if a unit mixture of them has a spread between these two.
EXACT, NEARLY = 1e-13, 1e-3
MAGNIFIED = 100  #: the optimum of ordinary data magnifies no standardised column more than a few times

BLURRED = 1e-3  #: the rounding error in a mapped row, where the margin is 1, that is worth a warning
FAR = 1e6  #: spreads from 0

MOST_NAMED = 30


def of_data(X: Floats, y: NDArray[Any], early_stopping: bool) -> list[str]:
    """The warnings that can be given before training."""
    found = [None if early_stopping else _too_wide(X), _measurement(np.asarray(y))]
    return [text for text in found if text]


def of_model(
    X: Floats,
    L: Floats,
    names: Sequence[str] | None,
    drop: Sequence[str] | None = None,
    *,
    centred: bool = False,
) -> list[str]:
    """The warnings about the map L of the training rows X. Without `names`, columns are counted from 0.

    `drop` has, for each column, what --drop would take to leave it out. `centred` says that rows lose their
    mean before L is applied.
    """
    words = _Words(names, drop)
    with np.errstate(all="ignore"):
        varying = np.flatnonzero(np.ptp(X, axis=0) > 0)
        Z, spreads = _standardised(X[:, varying])
        gains = L[:, varying] * spreads
        gains /= np.linalg.norm(Z @ gains.T) / np.sqrt(len(X))
        if not gains.size or not np.isfinite(gains).all():  # as when every row is sent to one point
            return []
        dead = _dead(X[:, varying], spreads)
        found = []
        if np.linalg.norm(gains[:, dead]) > LEANS:
            found.append(words.dead(varying[dead], spreads[dead].min(), min(len(X), int((~dead).sum()))))
        far = _far(X[:, varying], L[:, varying], spreads) & ~dead
        if far.any() and not centred:
            found.append(words.far(varying[far]))
        involved, spare = _collinear(Z[:, ~dead], gains[:, ~dead])
    if len(spare):
        alive = varying[~dead]
        found.append(words.collinear(alive[involved], alive[spare], len(alive)))
    return found


def _too_wide(X: Floats) -> str | None:
    d = int((X.min(axis=0) < X.max(axis=0)).sum())
    if d < FEW or len(X) >= ROWS_PER_FEATURE * d:
        return None
    return (
        f"{d:,} features are many for {count(len(X), 'row')}. The optimum then fits noise, and often "
        f"classifies new rows worse than Euclidean distance does. Use {option('--early-stopping')}."
    )


def _measurement(y: NDArray[Any]) -> str | None:
    """A measurement leaves rare values in its tails, with gaps between them. Codes for classes seldom do."""
    if y.dtype.kind not in "iuf":
        return None
    values, sizes = np.unique(y, return_counts=True)
    alone = int((sizes == 1).sum())
    if len(values) < FEW or alone < max(FEW / 2, len(values) / 20):
        return None
    codes = values[0] in (0, 1) and (np.diff(values) == 1).all()
    if codes and 2 * alone <= len(y):
        return None
    return (
        f"The labels look like a measurement: {len(values):,} different numbers in {len(y):,} rows, and "
        f"{alone:,} of them occur once. LMNN takes each number as a class, and knows nothing of their order. "
        "If they are a measurement, group them into a few ranges first."
    )


def _standardised(X: Floats) -> tuple[Floats, Floats]:
    """Columns of mean 0 and variance 1, and the spreads that they had, whose squares may underflow."""
    ranges = np.ptp(X, axis=0)
    Z = (X - X[0]) / ranges
    Z -= Z.mean(axis=0)
    spreads = Z.std(axis=0)
    return Z / spreads, spreads * ranges


def _dead(X: Floats, spreads: Floats) -> NDArray[np.bool_]:
    """The columns that are tiny beside the others, or constant but for their last bits."""
    shares = spreads / np.sort(spreads)[len(spreads) // 2]
    equals = len(shares) >= MANY_COLUMNS and np.mean((shares > 0.25) & (shares < 4)) >= 0.8
    last_bits = spreads < 16 * np.spacing(np.abs(X).max(axis=0))
    dead: NDArray[np.bool_] = (shares < (DEAD_AMONG_EQUALS if equals else DEAD)) | last_bits
    return dead


def _far(X: Floats, L: Floats, spreads: Floats) -> NDArray[np.bool_]:
    """The columns whose distance from 0 costs a mapped row its digits."""
    sizes = np.abs(X).max(axis=0)
    rounding = np.finfo(float).eps * sizes * np.linalg.norm(L, axis=0)
    far: NDArray[np.bool_] = (rounding > BLURRED) & (sizes > FAR * spreads)
    return far


def _collinear(Z: Floats, gains: Floats) -> tuple[Columns, Columns]:
    """The nearly collinear columns, and some without which the rest are not, if the model leans on them."""
    none = np.empty(0, dtype=np.intp)
    if np.linalg.norm(gains) <= MAGNIFIED:
        return none, none
    spreads, mixtures = _mixtures(Z)
    near = (spreads > EXACT) & (spreads < NEARLY)
    if np.linalg.norm(gains @ mixtures[near].T) <= MAGNIFIED:
        return none, none
    # With one relation gone the model would turn to the next, so all are named. Exact ones are harmless.
    involved = np.flatnonzero(np.abs(mixtures[near]).max(axis=0) > NEARLY)
    spreads, mixtures = _mixtures(Z[:, involved])
    relations = mixtures[spreads < 2 * NEARLY]
    if not len(relations):
        return none, none
    from scipy.linalg import qr

    pivots = qr(relations, mode="r", pivoting=True)[1]
    return involved, involved[np.sort(pivots[: len(relations)])]


def _mixtures(Z: Floats) -> tuple[Floats, Floats]:
    """The spread along each principal direction, and the directions as rows."""
    _, singular, directions = np.linalg.svd(np.linalg.qr(Z, mode="r"))
    return np.pad(singular, (0, Z.shape[1] - len(singular))) / np.sqrt(len(Z)), directions


@dataclass(frozen=True)
class _Words:
    names: Sequence[str] | None
    drop: Sequence[str] | None

    def dead(self, dead: Columns, least: float, rest: int) -> str:
        spread = "is nearly dead: its spread is" if len(dead) == 1 else "are nearly dead: the least spread is"
        advice = self._leave_out(dead)
        if self.drop is None:
            components = count(rest, "principal component")
            advice += f", or keep {components} of the unscaled columns with {option('--pca')}"
        return (
            f"The model leans on {self._named(dead)}, which {spread} {least:.0e}. Such a column is "
            f"magnified, so new rows that are rounded can land far from their place. {advice}."
        )

    def far(self, far: Columns) -> str:
        return (
            f"The values of {self._named(far)} are so far from 0, beside their spread, that rounding blurs "
            f"the new coordinates. Subtract their mean first, or use {option('--standardize')}."
        )

    def collinear(self, involved: Columns, spare: Columns, d: int) -> str:
        advice = self._leave_out(spare)
        if len(spare) > MOST_NAMED:
            advice = f"Keep at most {count(d - len(spare), 'principal component')} with {option('--pca')}"
        return (
            f"The model leans on the last digits of {self._named(involved)}, which are nearly collinear. "
            "What little tells them apart is magnified, so new rows with fewer digits can land far from "
            f"their place. If that little is more than rounding, give it a column of its own. {advice}."
        )

    def _named(self, columns: Columns, most: int = MOST_NAMED) -> str:
        noun = "column" if len(columns) == 1 else "columns"
        if self.names is None:
            return f"{noun} {listed(columns, most)} (counted from 0)"
        return f"{noun} {listed((quote(self.names[c]) for c in columns), most)}"

    def _leave_out(self, columns: Columns) -> str:
        """Every one is named, since the model would lean on any that was left."""
        if self.drop is None:
            return f"Fit again without {self._named(columns, len(columns))}"
        flags = dict.fromkeys(plain(option("--drop", self.drop[c])) for c in columns)
        return f"Fit again with {' '.join(flags)}"
