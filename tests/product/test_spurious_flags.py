"""On Apple's M4 a correct matrix product sets floating-point flags. No user may be warned of them."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from lmnncert.estimator import LMNN

TOUR = """
from support import flagging

flagging.install()

import numpy as np

import lmnncert
from lmnncert import cli
from lmnncert.estimator import LMNN
from lmnncert.lessons import LESSONS
from support import cases

rng = np.random.default_rng(0)
problem = cases.blobs(rng, 30)
X, y, M = problem.X, problem.y, cases.psd_matrix(rng, 3, 2)
np.savez("data.npz", X=X, y=y)
np.save("M.npy", M)

run = lmnncert.solve(X, y, steps=4, M0=M)
wrong = cases.changed(run, eta=run.eta * 2)
kinked = lmnncert.solve(np.round(X * 2) / 10, y, steps=2, M0=np.eye(3) * 100)
bracket = lmnncert.optimum(np.c_[X, X[:, 0] * 2], y)
bracket.M
results = [
    lmnncert.certify(X, y, steps=4),
    lmnncert.verify(run, replay="mpmath", comparator=M),
    lmnncert.verify(wrong),
    lmnncert.verify(cases.changed(kinked, eta=kinked.eta * 1.01)),
    bracket,
    lmnncert.optimum(X, y, mu=1),
    *(lmnncert.audit(X, y, metric=metric, gap=0.1) for metric in (M, M - np.eye(3))),
    lmnncert.audit(X, y, components=M, gap=0.1),
]
for result in results:
    lmnncert.summary(result)
    lmnncert.write_report(result, "report.html")
for rule in ("sqrt", "constant"):
    lmnncert.solve(X, y, steps=2, rule=rule)
lmnncert.solve(X, y, steps=2, rule="theorem", radius=1)
model = LMNN(gap=0.1).fit(X, y)
model.transform(X), model.get_mahalanobis_matrix()

for command in [
    "solve data.npz --pca 2 --steps 3 -o run.npz",
    "verify run.npz --comparator auto",
    "certify data.npz --standardize --steps 3",
    "optimum data.npz -o optimum.npz",
    "audit data.npz --metric M.npy -o audit.npz",
    "verify audit.npz",
    "report optimum.npz -o report.html",
    *(f"lesson {name}" for name in LESSONS),
]:
    assert cli.main(command.split()) == 0, command
print(len(flagging.reached))
"""


def run(script, folder):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout, sorted({line for line in done.stderr.splitlines() if "would warn" in line})


@pytest.mark.slow
def test_no_function_and_no_command_warns(tmp_path):
    output, complaints = run(TOUR, tmp_path)
    assert not complaints, "\n".join(complaints)
    assert int(output.split()[-1]) >= 30  # files whose products ran


@pytest.mark.slow
def test_a_product_outside_errstate_is_noticed(tmp_path):
    start = TOUR[: TOUR.index("import lmnncert")]
    inner = "from lmnn_verify.filter.ball import Ball; Ball(np.eye(2)).inner(Ball(np.eye(2)))"
    assert "ball.py" in run(start + inner, tmp_path)[1][0]


def test_a_real_overflow_still_warns():
    model = LMNN(n_neighbors=1).fit(np.array([[0], [1], [3], [5]]) / 1000, [0, 0, 1, 1])
    with pytest.warns(RuntimeWarning, match="overflows float64"):
        assert model.transform([[1e308]]).item() in (np.inf, -np.inf)
