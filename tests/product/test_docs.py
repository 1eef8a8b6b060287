"""Runs the commands and code in the README and docs, each page in a folder with the bundled data sets.

A block after `<!-- not run -->` is left out, and one after `<!-- exits N -->` must end with that status.
"""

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
BLOCK = re.compile(r"^(?:<!-- (not run|exits \d+) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page):
    found = BLOCK.findall(page.read_text("utf-8"))
    return [block for block in found if block[0] != "not run" and block[1] in ("sh", "python")]


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name)
def test_the_blocks_run(page, tmp_path, monkeypatch):
    for data in BUNDLED:
        shutil.copy(bundled(data), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    namespace = {"__name__": "page"}
    for mark, language, code in blocks(page):
        if language == "python":
            exec(compile(code, name(page), "exec"), namespace)
        else:
            done = subprocess.run(["bash", "-e", "-c", code], capture_output=True, text=True)
            assert done.returncode == int(mark.removeprefix("exits ") or 0), code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", line.lower()).replace(" ", "-") for line in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"({name(page)})" not in readme] == []
