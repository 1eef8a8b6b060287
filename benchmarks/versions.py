"""The two versions of lmnncert that are compared, and a job under either in a process of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from peer import ONE_THREAD, last_words

BASELINE = "a8cf07d"
CHECKOUT = Path(__file__).resolve().parent.parent
IMPORT_FOLDERS = (".", "solver", "verify", "proofs")


@dataclass(frozen=True)
class Reading:
    cpu: float  #: seconds
    wall: float  #: seconds
    peak: float  #: MB
    verdict: str | None = None
    value: list[str] | None = None  #: decimals that enclose F_best for a check, and inf F for an optimum
    width: str | None = None  #: of an optimum's bracket, rounded up
    search: float | None = None  #: the seconds of `wall` before an optimum's proof begins
    digest: str | None = None  #: of the run that a solve made

    def overlaps(self, other: "Reading") -> bool:
        assert self.value and other.value
        low, high = map(Fraction, self.value)
        other_low, other_high = map(Fraction, other.value)
        return low <= other_high and other_low <= high


@dataclass(frozen=True)
class Version:
    name: str
    source: Path

    def run(self, job: str, **keywords: Any) -> Reading:
        """A function of job.py, with one BLAS thread."""
        command = [sys.executable, str(Path(__file__).with_name("job.py")), job, json.dumps(keywords)]
        path = os.pathsep.join(str(self.source / folder) for folder in IMPORT_FOLDERS)
        environment = os.environ | ONE_THREAD | {"PYTHONPATH": path}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise ChildProcessError(f"{job} failed under {self.name}: {last_words(done)}")
        figures = json.loads(done.stdout)
        for package in figures.pop("packages"):
            if not any(Path(package).parent.parent == self.source / folder for folder in IMPORT_FOLDERS):
                raise ChildProcessError(f"{job} should have run under {self.name}, but imported {package}")
        return Reading(**figures)


CURRENT = Version("this checkout", CHECKOUT)


def unpack_baseline(folder: Path, commit: str = BASELINE) -> Version:
    """The baseline's source, taken from git's history into a new folder."""
    remedy = "it needs git and a clone with its history. --no-baseline does without it"
    try:
        archive = subprocess.run(["git", "archive", commit], cwd=CHECKOUT, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        raise ChildProcessError(f"cannot read commit {commit}: {remedy}") from None
    folder.mkdir()
    subprocess.run(["tar", "-x", "-f", "-"], cwd=folder, input=archive.stdout, check=True)
    return Version(commit, folder)
