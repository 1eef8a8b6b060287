"""Records and checks the steps of pyDML's LMNN on iris, which has a bug in version 0.1.0.

With solver="SDP" it lists the impostors of each row by the farthest target, in distances that are not
squared. It then counts each for every target of that row, because the test of the triple's own hinge is
commented out in `_compute_N_triplets`. The fault is in the direction only: pyDML takes back any step that
does not lower its objective. In 20 trial steps it reaches F = 457.6, and 275.5 once mended, against an
optimum near 227. Neither run clips, so neither tests the projection. Other versions, and its "SGD" solver,
were not examined.

Run these lines in a copy of this folder. They import pyDML's Cython files as plain Python. The first run
prints "refuted", and the second, with that one test restored, "certified".

    pip install cython setuptools wheel six scikit-learn
    pip download --no-deps --no-build-isolation pyDML==0.1.0
    tar xzf pyDML-0.1.0.tar.gz
    mkdir dml
    for name in lmnn dml_utils dml_algorithm; do cp pyDML-0.1.0/dml/$name.py* dml/$name.py; done
    python record.py
    sed -i.bak '540s/# //; 541s/^/    /' dml/lmnn.py
    python record.py
"""

from importlib.resources import files

import numpy as np
from dml import lmnn

import lmnncert

iris = lmnncert.read_data(files("lmnncert") / "datasets" / "iris.csv")
model = lmnn.LMNN(solver="SDP", max_iter=20)
project, trials = lmnn.SDProject, []


def watched(Y):
    """Notes each trial step: the matrix that it starts from, its size, and its result."""
    trials.append((model.M_, model.eta_, project(Y)))
    return trials[-1][-1]


lmnn.SDProject = watched
model.fit(iris.X, iris.y)

recorder = lmnncert.Recorder(iris.X, iris.y, neighbours=model.target_neighbors_, mu=model.mu_, M0=np.eye(4))
kept = [start for start, _, _ in trials] + [model.M_]
for _, eta, M in trials:
    if any(M is other for other in kept):  # pyDML takes back a step that does not lower its objective
        recorder.step(eta, M)
print(lmnncert.summary(recorder.verify()))
