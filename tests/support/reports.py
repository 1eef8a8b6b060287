"""Results to report on, and ways to read a report without a browser."""

import base64
import json
from functools import cache
from html.parser import HTMLParser

import numpy as np
from lmnn_verify.replay import replay

import lmnncert

from .faults import planted
from .textbook import Loop, by_gram, dataset

HOSTILE = [
    "</script><script>window.hacked = 1</script>",
    '"><img src=x onerror="hacked=1">',
    "<!--<script>",
    "{{ 7 * 7 }} &amp; \u202e\x1b[31m",
    "W" * 500,
]


def _scaled(scale):
    X, y = dataset("tie_free")
    return lmnncert.certify(X * scale, y, steps=4, comparator="best")


def _hostile():
    X, _ = dataset("tie_free")
    return lmnncert.certify(X, np.resize(HOSTILE, len(X)), steps=3, comparator="best")


def _overflowing():
    """A faulty solver whose iterates leave the range in which floats can be squared."""
    run = Loop.on("tie_free").run(3)
    M = np.array(run.M) * np.array([1, 1, 1e200, -1e307])[:, None, None]
    return lmnncert.verify(lmnncert.Run(run.X, run.y, run.targets, run.mu, run.eta, M))


CASES = {
    "certified": lambda: lmnncert.certify(*dataset("iris"), steps=30, comparator="optimum"),
    "clipping": lambda: lmnncert.verify(Loop.on("tie_free", mu=0.125).run(12, size=0.9)),
    "refuted": lambda: lmnncert.verify(planted("no_projection", "tie_free", 4, after=3)[0]),
    "kinks": lambda: lmnncert.verify(Loop.on("iris", distances=by_gram).run(3)),
    "float32": lambda: lmnncert.verify(Loop.on("tie_free", "float32").run(3), comparator=np.eye(4)),
    "mpmath": lambda: lmnncert.verify(Loop.on("tie_free").run(3), replay="mpmath"),
    "undecided": lambda: replay(Loop.on("tie_free").run(3), mapper=lambda check, tasks: []),
    "one_step": lambda: lmnncert.certify([[0], [1], [3]], ["A", "A", "B"], steps=1),
    "one_row": lambda: lmnncert.certify([[1.5, 2]], [7], steps=2),
    "one_class": lambda: lmnncert.certify(dataset("tie_free")[0], np.zeros(45), steps=3),
    "no_targets": lambda: lmnncert.certify(dataset("tie_free")[0], np.arange(45), steps=3),
    "equal_rows": lambda: lmnncert.certify(np.ones((6, 2)), [0, 0, 0, 1, 1, 1], steps=3),
    "mu_one": lambda: lmnncert.certify(*dataset("tie_free"), mu=1, steps=3, comparator="best"),
    "tiny": lambda: _scaled(1e-60),
    "huge": lambda: _scaled(1e60),
    "overflowing": _overflowing,
    "hostile": _hostile,
    "optimum": lambda: lmnncert.optimum(*dataset("tie_free")),
    "wide_bracket": lambda: lmnncert.optimum(*dataset("tie_free"), gap=0),
    "audit": lambda: lmnncert.audit(*dataset("tie_free"), components=np.eye(2, 4)),
    "indefinite": lambda: lmnncert.audit(*dataset("tie_free"), metric=np.diag([1, -0.25, 2, 1])),
}


@cache
def result_of(case):
    return CASES[case]()


class Report(HTMLParser):
    """A report's tags, the text inside each element that has an id, and the data for its figures."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self._open = [], {}, []
        self.source = path.read_text("utf-8")
        self.feed(self.source)
        self.data = json.loads(self.text["data"])

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        if tag not in ("meta", "link", "input", "wbr"):
            self._open.append((tag, dict(attrs).get("id")))

    def handle_endtag(self, tag):
        assert self._open.pop()[0] == tag

    def handle_data(self, data):
        for _, name in self._open:
            self.text[name] = self.text.get(name, "") + data * (name is not None)

    def column(self, name):
        return unpack(self.data["run"]["columns"][name])


def unpack(text, dtype="<f8"):
    return np.frombuffer(base64.b64decode(text), dtype)
