"""For `make screenshot`: the top of the report on iris, as Chromium shows it."""

import sys
import tempfile
from pathlib import Path

from lmnncert.cli import main
from support.browsers import Chromium

IRIS = Path(__file__).parents[2] / "lmnncert" / "datasets" / "iris.csv"
WIDTH = 1152

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        run, page = Path(folder, "run.npz"), Path(folder, "report.html")
        if main(["solve", str(IRIS), "-o", str(run)]) or main(["report", str(run), "-o", str(page)]):
            sys.exit("the run was not certified")
        tab = Chromium(folder, scale=1.5)
        try:
            height = round(tab.open(page, WIDTH).box("#progress .pair")["bottom"]) + 12
            Path(sys.argv[1]).write_bytes(tab.open(page, WIDTH, height=height).screenshot())
        finally:
            tab.close()
