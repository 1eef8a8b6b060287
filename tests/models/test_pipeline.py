"""From a table with text and gaps to a metric in use, beside the same steps in scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import lmnncert
from lmnncert.estimator import LMNN
from lmnncert.testing import assert_near_optimal


@pytest.mark.parametrize(
    ("flags", "steps"),
    [("", []), ("--standardize", [StandardScaler()]), ("--standardize --pca 4", [StandardScaler(), PCA(4)])],
)
def test_fit_transform_and_the_gate_match_a_pipeline(run, fit, flags, steps):
    train, new = pd.read_csv("train.csv"), pd.read_csv("new.csv")
    columns = make_column_transformer(
        (SimpleImputer(strategy="median"), ["size", "mass", "depth"]), (OneHotEncoder(), ["colour"])
    )
    pipeline = make_pipeline(columns, *steps, LMNN(2, mu=0.4, gap=1e-8)).fit(train, train.kind)
    fitted = fit(f"{flags} -k 2 --mu 0.4 --gap 1e-8 --test new.csv --json")
    objective = pytest.approx(float(pipeline[-1].certificate_.upper), rel=1e-7)
    assert fitted["verdict"] == "certified" and float(fitted["values"]["F_star"][1]) == objective

    # L is settled only up to a rotation, so it is the distances that must agree.
    new[["mass", "colour", "id", "depth", "size"]].to_csv("unlabelled.csv", index=False)
    run("transform model.npz unlabelled.csv -o out.csv")
    out = pd.read_csv("out.csv", index_col="id")
    assert list(out.index) == list(new.id)
    ours = cdist(out, lmnncert.load_model("model.npz").transform("train.csv"))
    np.testing.assert_allclose(ours, cdist(pipeline.transform(new), pipeline.transform(train)), atol=2e-3)

    def error(steps):
        vote = KNeighborsClassifier(2).fit(steps.transform(train), train.kind)
        return pytest.approx(1 - vote.score(steps.transform(new), new.kind))

    before_pca = pipeline[: 2 if steps else 1]
    measured = {"rows": 40, "k": 2, "error": error(pipeline), "euclidean_error": error(before_pca)}
    assert fitted["test"] == measured

    gate = run("audit train.csv --model model.npz --max-excess 1e-6 --json")
    assert list(map(float, gate["values"]["F_model"])) == [objective] * 2
    assert_near_optimal(pipeline[:-1].transform(train), train.kind, estimator=pipeline[-1], max_excess=1e-6)


def test_the_gate_stops_a_poorer_model_and_one_that_was_edited(run, fit):
    fitted = fit("--standardize --dimensions 1 --json")
    excess = float(fitted["values"]["relative_gap"][1])
    run(f"audit train.csv --model model.npz --max-excess {0.99 * excess}", 1)
    run(f"audit train.csv --model model.npz --max-excess {1.01 * excess}", 0)

    fit("--standardize")
    arrays = dict(np.load("model.npz"))
    np.savez("model.npz", **arrays | {"L": 3 * arrays["L"], "verdict": "certified"})
    run("audit train.csv --model model.npz --max-excess 0.01", 1)
