"""The benchmark of held-out error."""

import sys
from pathlib import Path

import numpy as np
from click.testing import CliRunner
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))

import held_out
import public_data


def test_every_row_is_tested_once_as_in_cross_validation():
    X, y = public_data.load("wine")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    wrong = (cross_val_predict(KNeighborsClassifier(3), X, y, cv=folds) != y).sum()
    row = held_out.row("wine", None, {"Euclidean": held_out.euclidean})
    assert row == ["wine", "178", f"{wrong / 178:.1%} ({wrong})"]


def test_the_embeddings_keep_their_own_split_or_are_skipped(tmp_path):
    def table():
        done = CliRunner().invoke(held_out.main, ["embeddings", "--data", str(tmp_path)])
        assert done.exit_code == 0, done.output
        return done.output.splitlines()

    assert table()[-1].startswith("Skipped the embeddings")
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = 10 * y[:, None] + rng.normal(size=(60, 2))
    np.savez(tmp_path / "embeddings_train.npz", X=X[:40], y=y[:40])
    np.savez(tmp_path / "embeddings_test.npz", X=X[40:], y=np.r_[1 - y[40:43], y[43:]])
    header, _, row = table()
    assert header == "| set | rows tested | Euclidean | early stopping | optimum |"
    assert row == "| embeddings | 20 | 15.0% (3) | 15.0% (3) | 15.0% (3) |"
