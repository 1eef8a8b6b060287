"""Lines up the columns of someone's matrix with the data's features, where both have names."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..data.model import listed, quote
from ..warning import warn


def in_order(form: str, given: Any, own: Sequence[str], names: Sequence[str]) -> Any:
    """The metric or the components, whose columns are called `own`, with columns in the order of `names`.

    Unless the two are the same distinct names, only their positions can match them.
    """
    if list(own) == list(names) or len(own) != len(names):
        return given
    if sorted(own) != sorted(set(names)):
        if moved := [name for at, name in enumerate(own) if name in names and names[at] != name]:
            warn(
                "the model's columns are matched to the data's by position, since their names differ. "
                f"But the data has {listed(map(quote, moved))} in another place"
            )
        return given
    matrix, order = np.asarray(given), [list(own).index(name) for name in names]
    if form == "components" and matrix.shape[1:] == (len(order),):
        return matrix[:, order]
    if form == "metric" and matrix.shape == (len(order), len(order)):
        return matrix[np.ix_(order, order)]
    return given  # its shape is refused later
