from functools import cache

import pytest

import lmnncert
from support.reports import HOSTILE, result_of


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    """Gives the path of the report on a named case."""
    folder = tmp_path_factory.mktemp("reports")

    @cache
    def write(case):
        title = "".join(HOSTILE) if case == "hostile" else f"{case}.npz"
        lmnncert.write_report(result_of(case), folder / f"{case}.html", title=title)
        return folder / f"{case}.html"

    return write
