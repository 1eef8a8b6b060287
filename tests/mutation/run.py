"""Mutation testing of lmnn_verify, on a copy of the checkout. It fails on a survivor that is not listed."""

import argparse
import hashlib
import json
import os
import shutil
import signal
import sys
import tomllib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from multiprocessing import get_context
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
COPIED = ("lmnncert", "solver", "verify", "proofs/lmnn_proofs", "tests")
RESULTS = Path("results.jsonl")


def apart(function, *arguments):
    """Calls a function in a fork, so that what it imports does not stay."""
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def enter_copy(folder):
    for name in COPIED:
        shutil.copytree(ROOT / name, folder / "new" / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / "new" / name).rename(folder / name)
    shutil.copy(ROOT / "pyproject.toml", folder)
    os.chdir(folder)
    sys.path[:0] = [str(folder / name) for name in (".", "solver", "verify", "proofs")]
    sys.pycache_prefix, sys.dont_write_bytecode = None, False
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


def generate(files):
    found = []
    for file in files:
        source = Path("verify/lmnn_verify", file).read_text("utf-8")
        key = hashlib.sha256((file + source).encode() + (HERE / "mutants.py").read_bytes()).hexdigest()
        if not (kept := Path("generated", f"{key}.json")).exists():
            from mutants import mutants

            kept.parent.mkdir(exist_ok=True)
            kept.write_text(json.dumps(list(mutants(file, source))))
        found += json.loads(kept.read_text())
    return found


def record(mutant, status, test):
    if status == 2 or (mutant["operator"] == "control" and (status or not test)):
        raise RuntimeError(f"the trial itself is broken: {mutant['name']} ended with {status} in {test}")
    outcome = {0: "survived", 1: "failed", -signal.SIGPROF: "timeout"}.get(status, "crashed")
    result = {key: mutant[key] for key in ("name", "context")} | {"outcome": outcome, "test": test}
    with RESULTS.open("a") as file:
        print(json.dumps(result), file=file)


def results():
    lines = RESULTS.read_text().splitlines() if RESULTS.exists() else []
    return {result["name"]: result for result in map(json.loads, lines)}


def reviewed():
    """The kind of each survivor that has been read."""
    kinds = {}
    for line in (HERE / "survivors.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            kinds[line] = kind
    return kinds


def try_group(mutants, tests, options):
    import trial

    known, kinds, due = results(), reviewed(), []
    for mutant in mutants:
        old = known.get(mutant["name"], {})
        killed = old.get("outcome", "survived") != "survived"
        settled = killed or (options.unread and mutant["name"] in kinds)
        if options.fresh or not settled or old.get("context") != mutant["context"]:
            due.append(mutant | {"killer": old["test"] if killed else None})
    print(f"{len(due)} of {len(mutants)} mutants to try", flush=True)
    inside, outside = ([m for m in due if (m["function"] is None) == top] for top in (False, True))
    for kind in (inside, outside):  # a mutant that changes nothing must survive
        same = {"name": "control", "operator": "control", "span": (0, 0), "text": ""}
        kind[:0] = [mutant | same for mutant in kind[:1]]
    if due:
        seconds = apart(trial.swapped, inside, tests, options.jobs, record)
        trial.imported(outside, tests, seconds, options.jobs, record)
        shutil.rmtree("tmp", ignore_errors=True)


def report(groups):
    known, kinds, total, unread = results(), reviewed(), Counter(), []
    for group, mutants in groups.items():
        counts = Counter()
        for mutant in mutants:
            outcome = known[mutant["name"]]["outcome"]
            counts[outcome] += 1
            total["extra" if mutant["operator"].startswith("extra") else "mutmut", outcome == "survived"] += 1
            if outcome == "survived":
                total[kinds.get(mutant["name"])] += 1
                unread += [] if mutant["name"] in kinds else [f"line {mutant['line']} of {mutant['name']}"]
        print(
            f"{group}: {len(mutants)} mutants,", ", ".join(f"{n} {end}" for end, n in sorted(counts.items()))
        )
    for label, origins in (("mutmut's", ["mutmut"]), ("extra", ["extra"]), ("all", ["mutmut", "extra"])):
        killed, left = (sum(total[origin, survived] for origin in origins) for survived in (False, True))
        print(f"{label} operators: {killed} of {killed + left} killed, {killed / max(killed + left, 1):.1%}")
    print("survivors:", ", ".join(f"{total[kind]} {kind}" for kind in dict.fromkeys(kinds.values())))
    print(f"{len(unread)} survivors are not in tests/mutation/survivors.txt", *unread, sep="\n")
    return bool(unread)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=["*"], help="files of lmnn_verify, or patterns")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--folder", type=Path, default=ROOT / "mutants", help="for the copy and the results")
    parser.add_argument("--fresh", action="store_true", help="try again the mutants that were killed")
    parser.add_argument("--unread", action="store_true", help="do not try again the listed survivors")
    options = parser.parse_args()
    folder = options.folder.resolve()
    if folder.exists() and any(folder.iterdir()) and not (folder / "new").exists():
        parser.error(f"{folder} holds other files, and parts of it would be overwritten")
    enter_copy(folder)
    package = Path("verify/lmnn_verify")
    left = sorted(str(path.relative_to(package)) for path in package.rglob("*.py"))
    left = [file for file in left if any(fnmatch(file, pattern) for pattern in options.files)]
    if not left:
        parser.error("no file of lmnn_verify matches")
    groups = {}
    for name, group in tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["tool"]["mutation"].items():
        files = [file for file in left if any(fnmatch(file, pattern) for pattern in group["files"])]
        left = [file for file in left if file not in files]
        if files:
            groups[name] = apart(generate, files)
            print(name, end=": ", flush=True)
            tests = [f"tests/{test}" for test in group["tests"]]
            try_group(groups[name], [*tests, "-k", group.get("select", "")], options)
    return report(groups)


if __name__ == "__main__":
    sys.exit(main())
