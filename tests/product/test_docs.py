"""Runs the commands and code in the README and docs, each page in a folder with the sample data and examples.

A block after `<!-- not run -->` is left out. One after `<!-- exits N -->` must end with that status, and one
after `<!-- raises NAME -->` with that exception. A `text` block that comes straight after is its output,
in which `...` stands for anything.
"""

import contextlib
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lmnncert.data import BUNDLED, bundled

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
BLOCK = re.compile(
    r"^(?:<!-- (not run|exits \d+|raises \w+) -->\n)?```(sh|python)\n(.*?)^```$(?:\n\n```text\n(.*?)^```$)?",
    re.MULTILINE | re.DOTALL,
)


def blocks(page):
    return [block for block in BLOCK.findall(page.read_text("utf-8")) if block[0] != "not run"]


def name(page):
    return page.relative_to(ROOT).as_posix()


def links(page):
    """Each link within the project, as the file that it leads to and the anchor there."""
    text = FENCE.sub("", page.read_text("utf-8"))
    found = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text)
    return [((page.parent / path if path else page).resolve(), anchor) for path, anchor in found]


def comparable(text):
    """Without line breaks, and without figures at the level of rounding, which differ between machines."""
    return re.sub(r"\b\d(\.\d+)?e-1\d\b", "TINY", " ".join(text.split()))


def shows(shown, output):
    pieces = [re.escape(piece.strip()) for piece in comparable(shown).split("...")]
    return re.search(".*".join(pieces), comparable(output)) is not None


def run_python(code, mark, namespace):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        if not mark:
            exec(code, namespace)
            return output.getvalue()
        with pytest.raises(Exception) as raised:
            exec(code, namespace)
    assert mark == f"raises {raised.type.__name__}", raised.value
    return output.getvalue() + str(raised.value)


def run_shell(code, mark):
    done = subprocess.run(["bash", "-e", "-c", code], capture_output=True, text=True)
    assert done.returncode == int(mark.removeprefix("exits ") or 0), code + done.stderr
    return done.stderr + done.stdout


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    for data in BUNDLED:
        shutil.copy(bundled(data), tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    yield
    # A page may plant a bug in an example, which the next page must not inherit.
    for module in [module for module in sys.modules if module.partition(".")[0] == "examples"]:
        del sys.modules[module]


@pytest.mark.quick_slice(page=[ROOT / "README.md"])
@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name)
def test_the_blocks_run_and_print_what_is_shown(page):
    namespace = {"__name__": "page"}
    for mark, language, code, shown in blocks(page):
        output = run_python(code, mark, namespace) if language == "python" else run_shell(code, mark)
        assert shows(shown, output), f"{code}\nprints\n{output}"


def test_output_that_differs_is_noticed():
    output = "certified: off by\n3.1e-14, with a gap of 0.311."
    assert shows("certified: off by 4.1e-12, ... 0.311.", output)
    assert not shows("certified: ... 0.312.", output)
    assert not shows("off by 3.1e-4", output)
    assert not shows("gap ... certified", output)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", line.lower()).replace(" ", "-") for line in headings]


def test_the_readme_lists_every_page():
    linked = {target for target, _ in links(ROOT / "README.md")}
    assert [name(page) for page in PAGES[1:] if page.resolve() not in linked] == []
