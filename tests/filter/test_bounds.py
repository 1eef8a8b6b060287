"""The filter is sound with its error bounds, and unsound as soon as any one of them is zero."""

import inspect

import numpy as np
import pytest

from lmnn_verify.filter import bounds
from support import soundness

TRIALS = {
    soundness.arithmetic: 150,
    soundness.gradients: 30,
    soundness.uncertain_hinges: 10,
    soundness.scan: 10,
}
NEEDED_BY = {
    "own_rounding": soundness.arithmetic,
    "underflow": soundness.arithmetic,
    "outward": soundness.arithmetic,
    "addition": soundness.arithmetic,
    "summation": soundness.arithmetic,
    "product": soundness.arithmetic,
    "distance": soundness.gradients,
    "scatter": soundness.gradients,
    "scatter_trace": soundness.gradients,
    "uncertain_matrix": soundness.uncertain_hinges,
    "single_precision": soundness.scan,
}


@pytest.mark.parametrize("part", TRIALS, ids=lambda part: part.__name__)
def test_sound(part):
    soundness.check(part, TRIALS[part])


@pytest.mark.parametrize("name", [name for name, _ in inspect.getmembers(bounds, inspect.isfunction)])
def test_unsound_without(name, monkeypatch):
    bound = getattr(bounds, name)
    inflates = name in ("own_rounding", "outward")  # these add to a bound that they are given
    monkeypatch.setattr(bounds, name, np.copy if inflates else lambda *given: bound(*given) * 0)
    with pytest.raises(AssertionError):
        soundness.check(NEEDED_BY[name], TRIALS[NEEDED_BY[name]])
