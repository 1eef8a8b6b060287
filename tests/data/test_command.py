"""The reader as the command line uses it."""

import io
import json
import os
import re
import subprocess
import sys

import pytest

import lmnncert
from lmnncert.cli import main
from lmnncert.data import bundled
from support.tables import assert_holds, cells, text, typed, xlsx

QUICK = ("--steps", 1, "--comparator", "best")
ROWS = cells("iris", words=True)


def test_the_description_goes_to_standard_error(command):
    status, output, said = command("certify", bundled("wine"), *QUICK, "--json")
    assert status == 0 and json.loads(output)["verdict"] == "certified"
    assert "wine.csv" in said and "178" in said


def test_every_flag_reaches_the_reader(file, command, tmp_path):
    rows = [["r", row[-1], *row[:-1], "junk"] for row in ROWS[1:]]
    odd = ("1:2:3\n" + text(rows, ":").replace(".", ",")).encode("mac_roman")
    told = (
        "--skip-rows 1 --separator : --decimal , --encoding mac_roman --no-header --index --label 2 --drop 7"
    )
    for content, flags in ((odd, told), (xlsx(a=typed(cells("wine")), b=typed(ROWS)), "--sheet b")):
        assert command("solve", file(content), *flags.split(), "--steps", 1, "-o", tmp_path / "r.npz")[0] == 0
        assert_holds(lmnncert.load(tmp_path / "r.npz"), ROWS)


def test_bad_data_exits_2(file, command):
    status, output, said = command("certify", file("x,z,c\n1,2,a\n3,,b\n"), *QUICK)
    assert (status, output) == (2, "") and "row 3, column 2" in said


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "latin-1"])
def test_mathematics_stays_readable_in_a_narrow_encoding(monkeypatch, encoding):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    assert main(["lesson", "1"]) == 0
    print("vᵀMv ≤ η₁₂ 水")
    sys.stdout.seek(0)
    *lesson, last = sys.stdout.read().splitlines()
    assert not re.search(r"\\[ux][0-9a-f]{2}", "".join(lesson)) and last.endswith(r" eta_12 \u6c34")
    assert last.startswith("v^TMv")


@pytest.mark.skipif(not os.path.exists("/dev/stdin"), reason="needs /dev/stdin")
def test_a_pipe_and_a_terminal_that_knows_only_ascii():
    done = subprocess.run(
        [sys.executable, "-m", "lmnncert", "certify", "/dev/stdin", *map(str, QUICK)],
        input=text(ROWS).encode(),
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        timeout=300,
    )
    assert done.returncode == 0 and b"150 rows, 4 features" in done.stderr
