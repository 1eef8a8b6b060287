"""The bounds that Coq proves are the ones that the filter computes, bit for bit. This needs no Coq."""

import inspect
import math
import re
from fractions import Fraction

import numpy as np
import pytest

from formal.proofs import FOLDER, gate
from lmnn_verify.filter import ball, bounds, objective
from lmnn_verify.input import limits

CLAIMS = (FOLDER / gate.FILTER.stated).read_text("utf-8")
MODULE = CLAIMS.split("Module bounds.")[1].split("End bounds.")[0]
DEFINITIONS = re.findall(r"^Definition (\w+)([\w ]*):=\s*(.*?)\.$", MODULE, re.MULTILINE | re.DOTALL)


def in_python(formula):
    """A formula in Coq's notation, as an expression in Fractions."""
    formula = re.sub(r"/ 2 \^ (\d+)", r"Fraction(1, 2**\1)", " ".join(formula.split()))
    return re.sub(r"(\w+) (\w+)", r"\1(\2)", formula).replace("^", "**")


def coq_functions():
    # The square root is only taken under `fl`, and math.sqrt rounds it correctly.
    known = {"Fraction": Fraction, "fl": lambda x: Fraction(float(x)), "sqrt": math.sqrt}
    known |= {"Rabs": abs, "INR": int}
    for name, arguments, formula in DEFINITIONS:
        head = f"lambda {', '.join(arguments.split())}: " if arguments.strip() else ""
        known[name] = eval(head + in_python(formula), known)
    return known


COQ = coq_functions()
#: From the subnormals to near the largest that the filter allows.
NUMBERS = [0.0, *np.ldexp(np.random.default_rng(0).uniform(1, 2, 300), np.arange(-1074, 426, 5)).tolist()]
COUNTS = [1, 3, 1035, 4096]


def test_coq_has_every_function_of_the_filter():
    functions = {name for name, _ in inspect.getmembers(bounds, inspect.isfunction)}
    assert {name for name, _, _ in DEFINITIONS} == functions | {"U", "DEEPEST"}


def test_the_constants_agree():
    assert [COQ[name] for name in ("U", "DEEPEST", "underflow")] == [
        bounds.U,
        bounds.DEEPEST,
        bounds.underflow(),
    ]
    assert f"Definition FEATURES := {limits.FEATURES}." in CLAIMS
    assert f"Rabs (mid m r c) <= 2 ^ {math.log2(ball.LARGE):.0f}" in CLAIMS
    assert f"Rabs w <= 2 ^ {math.log2(2 * objective.EXTENT):.0f}" in CLAIMS


@pytest.mark.parametrize(
    "name", ["own_rounding", "outward", "addition", "uncertain_matrix", "single_precision"]
)
def test_a_bound_from_one_number(name):
    assert getattr(bounds, name)(np.array(NUMBERS)).tolist() == [COQ[name](Fraction(x)) for x in NUMBERS]


@pytest.mark.parametrize("k", COUNTS)
@pytest.mark.parametrize("name", ["summation", "product", "distance"])
def test_a_bound_from_a_number_and_a_count(name, k):
    computed = getattr(bounds, name)(np.array(NUMBERS), k)
    assert computed.tolist() == [COQ[name](Fraction(x), k) for x in NUMBERS]


@pytest.mark.parametrize("depth", COUNTS)
def test_the_bounds_on_a_scatter(depth):
    diagonal = np.array(NUMBERS[::15])
    exact = [Fraction(x) for x in diagonal]
    assert bounds.scatter(diagonal, depth).tolist() == [
        [COQ["scatter"](r, s, depth) for s in exact] for r in exact
    ]
    total = Fraction(diagonal.sum())
    assert bounds.scatter_trace(diagonal, depth).item() == COQ["scatter_trace"](total, depth, len(diagonal))
