"""The command line, run as a user would."""

import subprocess
import sys

COMMAND = [sys.executable, "-m", "lmnncert"]


def lmnncert(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([*COMMAND, *map(str, arguments)], text=True, timeout=600, **options)
