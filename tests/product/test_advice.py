"""Advice names the flag on the command line and the keyword in Python, and it works when followed."""

import ast
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lmnn_solver.optimum
import lmnncert
from lmnncert.cli import cli, main
from lmnncert.data import bundled

FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
PACKAGES = [Path(lmnncert.__file__).parent, Path(lmnn_solver.__file__).parent]


def strings_outside_the_commands():
    for file in (file for folder in PACKAGES for file in folder.rglob("*.py")):
        if file.parent.name != "cli" and file.name != "advice.py":
            nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            for node in nodes:
                if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                    yield node.value


def test_no_sentence_names_a_flag_alone_and_every_option_exists():
    named = [text for text in strings_outside_the_commands() if FLAG.search(text)]
    options = {text for text in named if FLAG.fullmatch(text)}
    assert [text for text in named if text not in options and "in Python" not in text] == []
    commands = [cli.get_command(None, name) for name in cli.list_commands(None)]
    flags = {flag for command in commands for p in command.params for flag in p.opts + p.secondary_opts}
    assert "--pca" in options and options - flags == set()


@pytest.mark.parametrize(
    ("content", "flag", "keyword"),
    [
        ("label,p,q\n1,0,0\n2,5,0\n", "--label q", "label='q'"),
        ("label,p,it's\n1,0,0\n2,5,0\n", """--label 'it'"'"'s'""", '''label="it's"'''),
        ("0,1,2\n7,8,9\n", "--no-header", "header=False"),
        ("x;c\n1,250;a\n", "--decimal ','", "decimal=','"),
    ],
)
def test_the_reader_speaks_to_each_in_their_own_terms(content, flag, keyword, tmp_path, capsys):
    path = tmp_path / "data.csv"
    path.write_text(content)
    assert main(["optimum", str(path)]) == 2
    assert flag in capsys.readouterr().err
    with pytest.raises(lmnncert.InputError, match=re.escape(keyword)) as caught:
        lmnncert.optimum(path)
    assert "read_data" in caught.value.__notes__[0]
    name, value = keyword.split("=")
    assert lmnncert.read_data(path, **{name: ast.literal_eval(value)}).X.size


def test_a_users_text_that_looks_like_a_flag_stays_as_it_is(tmp_path):
    (tmp_path / "data.csv").write_text("x,c\n1,a\n2,a\n--pca,b\n")
    with pytest.raises(lmnncert.InputError, match=r"'--pca' is text.*`drop`"):
        lmnncert.read_data(tmp_path / "data.csv")


def test_a_warning_names_a_remedy_that_its_caller_has(tmp_path):
    frame = pd.DataFrame({"id": [7, 3, 9, 4], "x": [0.5, 1, 3, 5], "label": list("AABB")})
    frame.to_csv(tmp_path / "data.csv", index=False)
    with pytest.warns(UserWarning, match=r"index=False keeps it.*read_data"):
        lmnncert.solve(tmp_path / "data.csv", steps=1)
    with pytest.warns(UserWarning, match=r"index=False keeps it.*read_data"):
        lmnncert.solve(frame, "label", steps=1)


def test_summaries_and_pages_follow_their_caller(tmp_path, capsys):
    run = lmnncert.solve([[0], [1], [3], [5]], list("AABB"), steps=2, path=tmp_path / "run.npz")
    main(["verify", str(tmp_path / "run.npz")])
    assert "add --comparator optimum" in capsys.readouterr().out
    result = lmnncert.verify(run)
    assert "add comparator='optimum'" in lmnncert.summary(result)
    lmnncert.write_report(result, tmp_path / "page.html")
    assert "<code>comparator=&#39;optimum&#39;</code>" in (tmp_path / "page.html").read_text("utf-8")
    for metric in (-np.eye(1), np.eye(1)):
        assert not FLAG.search(lmnncert.summary(lmnncert.audit(run, metric=metric, time_limit=0)))


def suggested_gap(bracket):
    return float(re.search(r"gap=(\S+)\.$", bracket.notes[-1])[1])


def test_a_gap_beyond_floats_is_explained_with_one_that_works():
    bracket = lmnncert.optimum(bundled("iris"), gap=1e-30)
    assert bracket.verdict == "undecided" and "floating-point digits" in bracket.notes[0]
    assert suggested_gap(bracket) <= 1e-7
    assert lmnncert.optimum(bundled("iris"), gap=suggested_gap(bracket)).verdict == "certified"


@pytest.mark.parametrize(("mu", "why"), [(0.5, "more time would not help"), (0.9999, "a smaller `mu`")])
def test_a_search_that_stalls_says_so_and_why(mu, why, monkeypatch):
    find = lmnn_solver.optimum.find

    def stalling(*arguments, **options):
        found = find(*arguments, **options)
        return replace(found, components=1.0003 * found.components, stalled=True)

    monkeypatch.setattr(lmnn_solver.optimum, "find", stalling)
    bracket = lmnncert.optimum(bundled("iris"), mu=mu, gap=1e-9)
    assert "no longer gained" in bracket.notes[0] and why in bracket.notes[0]
    assert lmnncert.optimum(bundled("iris"), mu=mu, gap=suggested_gap(bracket)).verdict == "certified"
