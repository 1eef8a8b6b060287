"""`lmnncert report`."""

import json

import pytest

import lmnncert
from lmnncert.cli import main
from support.reports import Report, result_of


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def store(case, name="in.npz"):
    result = result_of(case)
    lmnncert.save(getattr(result, "run", result), name)


@pytest.mark.parametrize(
    ("case", "status"),
    [
        ("clipping", 0),
        ("refuted", 1),
        ("swamped", 3),
        ("optimum", 0),
        ("wide_bracket", 3),
        ("audit", 0),
        ("indefinite", 1),
    ],
)
def test_the_page_is_written_whatever_the_verdict_and_the_status_is_the_verdicts(
    tmp_path, capsys, case, status
):
    store(case)
    assert main(["report", "in.npz", "-o", "out.html"]) == status
    first = "The model's objective is" if case == "audit" else result_of(case).verdict
    assert capsys.readouterr().out.startswith(first)
    report = Report(tmp_path / "out.html")
    assert json.loads(report.text["result"])["verdict"] == result_of(case).verdict
    assert report.text["title"] == "in.npz"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], {"comparator": "optimum", "replay": "fast"}),
        (["--comparator", "best", "--replay", "mpmath"], {"comparator": "best", "replay": "mpmath"}),
    ],
)
def test_the_checkers_flags_apply(tmp_path, capsys, flags, expected):
    store("mpmath")
    assert main(["report", "in.npz", "-o", "out.html", "--json", *flags]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert expected.items() <= printed.items()
    assert json.loads(Report(tmp_path / "out.html").text["result"]) == printed


def test_a_data_file_is_sent_to_solve_first(tmp_path, capsys):
    (tmp_path / "data.csv").write_text("x,label\n1,a\n")
    assert main(["report", "data.csv", "-o", "out.html"]) == 2
    assert "lmnncert solve" in capsys.readouterr().err


def test_a_file_name_stays_text_and_its_folder_stays_private(tmp_path):
    name = "<b onclick=x>&\u202e.npz"
    store("one_step", name)
    assert main(["report", str(tmp_path / name), "-o", "out.html"]) == 0
    report = Report(tmp_path / "out.html")
    assert report.text["title"] == "<b onclick=x>&\\u202e.npz"
    assert tmp_path.name not in report.source


@pytest.mark.parametrize(
    ("case", "arguments", "cause"),
    [
        ("one_step", ["in.npz"], "--output"),
        ("one_step", ["in.npz", "-o", "in.npz"], "also the input"),
        ("one_step", ["in.npz", "-o", "missing/out.html"], "cannot write"),
        ("one_step", ["absent.npz", "-o", "out.html"], "absent.npz"),
        ("optimum", ["in.npz", "-o", "out.html", "--tolerance", "1"], "--tolerance does not apply"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, capsys, case, arguments, cause):
    store(case)
    before = (tmp_path / "in.npz").read_bytes()
    assert main(["report", *arguments]) == 2
    assert cause in capsys.readouterr().err
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]
