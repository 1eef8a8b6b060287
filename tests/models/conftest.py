import json
import shlex

import numpy as np
import pandas as pd
import pytest

from lmnncert.cli import main


@pytest.fixture
def table():
    """Rows with an id, a text column and gaps. Their numbers have enough digits to rule out ties."""
    rng, y = np.random.default_rng(0), np.arange(130) % 3
    frame = pd.DataFrame(
        {
            "id": [f"r{i:03}" for i in range(130)],
            "size": (y + rng.normal(size=130)).round(5),
            "colour": np.array(["red", "green", "blue"])[(y + (rng.random(130) < 0.4)) % 3],
            "mass": (100 * rng.normal(size=130) - 70 * y).round(3),
            "depth": rng.normal(size=130).round(5),
            "kind": np.array(["oak", "elm", "ash"])[y],
        }
    )
    frame.loc[::9, "mass"] = np.nan
    return frame


@pytest.fixture
def run(table, tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder with train.csv and new.csv, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    table[:90].to_csv("train.csv", index=False)
    table[90:].to_csv("new.csv", index=False)

    def run(line, status=0):
        found = main(shlex.split(line))
        out, err = capsys.readouterr()
        assert found == status, err
        return json.loads(out) if "--json" in line else " ".join((out + err).split())

    return run


@pytest.fixture
def fit(run):
    """Fits model.npz to train.csv."""
    line = "fit train.csv -o model.npz --drop id --one-hot --missing median"
    return lambda flags="", status=0: run(f"{line} {flags}", status)
