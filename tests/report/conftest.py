from functools import cache

import pytest

import lmnncert
from support.browsers import Chromium, Firefox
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


@pytest.fixture(scope="package")
def browsers(tmp_path_factory):
    """Each browser starts once, when it is first needed. A test that needs one is slow."""
    started = {}

    def get(kind):
        if kind not in started:
            started[kind] = kind(tmp_path_factory.mktemp("browser"))
        return started[kind]

    yield get
    for browser in started.values():
        browser.close()


def _watched(tab):
    tab.complaints()
    yield tab
    assert tab.complaints() == []


@pytest.fixture(params=[Chromium, Firefox], ids=["chromium", "firefox"])
def tab(request, browsers):
    """In each browser in turn. The test fails if a page logs an error or makes a request."""
    yield from _watched(browsers(request.param))


@pytest.fixture
def firefox(browsers):
    yield from _watched(browsers(Firefox))


@pytest.fixture
def chromium(browsers):
    """For what cannot depend on the browser."""
    yield from _watched(browsers(Chromium))
