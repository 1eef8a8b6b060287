"""Every format gives the float64 nearest to the decimal that is written."""

import math
from decimal import Decimal, localcontext
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmnncert import read_data
from support.tables import arff, libsvm, text, xlsx

WRITERS = {
    "csv": text,
    "decimal commas": lambda rows: text(rows, ";").replace(".", ","),
    "arff": arff,
    "libsvm": libsvm,
    "text in a workbook": lambda rows: xlsx(data=rows),
}


def read(file, write, spellings):
    rows = [["x", "c"], ["0.5", "1"], *([cell, "1"] for cell in spellings)]
    return read_data(file(write(rows))).X[1:, 0].tolist()


@pytest.mark.parametrize("form", WRITERS)
@settings(max_examples=25)
@given(st.floats(-1e300, 1e300))
def test_decimals_around_the_midpoint_of_two_floats(file, form, low):
    high = math.nextafter(low, math.inf)
    with localcontext(prec=2000):
        middle = (Decimal(low) + Decimal(high)) / 2
        hair = (Decimal(high) - Decimal(low)) / 10**30
        spellings = [f"{value:e}" for value in (middle - hair, middle, middle + hair)]
    even = low if Fraction(low) / (Fraction(high) - Fraction(low)) % 2 == 0 else high
    assert read(file, WRITERS[form], spellings) == [low, even, high]


@pytest.mark.parametrize("form", WRITERS)
def test_the_ends_of_the_range(file, form):
    spellings = [
        "2.2250738585072011e-308",
        "4.9e-324",
        "1e-400",
        "1.7976931348623157e308",
        "9007199254740993",
    ]
    expected = [2.0**-1022 - 2.0**-1074, 2.0**-1074, 0, (2 - 2.0**-52) * 2.0**1023, 2**53]
    assert read(file, WRITERS[form], spellings) == expected
