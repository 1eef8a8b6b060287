import ast
import subprocess
import sys
from pathlib import Path

import lmnn_solver
import lmnn_verify


def imports(package, pattern="**/*.py"):
    for file in Path(package.__file__).parent.glob(pattern):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                whole = node.module == "lmnn_verify"
                yield from (f"lmnn_verify.{alias.name}" if whole else node.module for alias in node.names)


def test_the_checker_imports_only_numpy_and_mpmath():
    assert {name.split(".")[0] for name in imports(lmnn_verify)} - sys.stdlib_module_names == {
        "numpy",
        "mpmath",
    }


def test_the_descent_borrows_no_numerical_code():
    borrowed = {name for name in imports(lmnn_solver, "*.py") if name.startswith("lmnn_verify")}
    assert borrowed == {"lmnn_verify.errors", "lmnn_verify.limits", "lmnn_verify.problem"}


def test_the_mpmath_replay_never_loads_the_filter():
    code = """
import sys, lmnncert
run = lmnncert.Run([[0], [1], [3]], [0, 0, 1], [(0, 1)], 0.25, [0.125], [[[0]], [[0.15625]]])
assert lmnncert.verify(run, replay="mpmath").certified
print([name for name in sys.modules if name.startswith(("lmnn_verify.fast", "lmnn_solver"))])
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
