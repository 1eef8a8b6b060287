"""Mutation testing of lmnn_verify, on a copy of the checkout. It fails if a part scores below its floor.

It needs Linux. A second run tries only the survivors and the mutants of changed functions, so use --fresh
for a score, or after weakening a test. Each file meets only the tests that [tool.mutation] in
pyproject.toml names for it. No survivor is left out of a score as equivalent. A sample of 60 gives a score
to within about 9 points, so sampled parts have lower floors.

When a mutant survives, ask whether some input could now get a false verdict or enclosure, and if so, add a
test with that input. Harmless survivors change a guess that is checked anyway, speed, wording or plumbing,
are equivalent, make a rule stricter or use up spare room in a bound, or change the probe's numbers.

No real run shows that a lemma's check was lost, or comes near the filter's error bounds, so the tests plant
such errors. One change at a time says nothing of two faults that hide each other, or of a missing check.
"""

import argparse
import hashlib
import json
import os
import shutil
import signal
import sys
import tomllib
import zlib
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


def try_part(mutants, tests, options):
    import trial

    known, due = results(), []
    for mutant in mutants:
        old = known.get(mutant["name"], {})
        killed = old.get("outcome", "survived") != "survived"
        if options.fresh or not killed or old.get("context") != mutant["context"]:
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


def sampled(mutants, one_in):
    """By name, so that a mutant stays in the sample while the code around it changes."""
    return [mutant for mutant in mutants if zlib.crc32(mutant["name"].encode()) % one_in == 0]


def report(parts, floors):
    """Prints the survivors and the scores. Returns the parts that are below their floor."""
    known, rows, low = results(), [], []
    for part, mutants in parts.items():
        outcomes = Counter(known[mutant["name"]]["outcome"] for mutant in mutants)
        for mutant in mutants:
            if known[mutant["name"]]["outcome"] == "survived":
                print(f"survived: line {mutant['line']} of {mutant['name']}")
        killed = len(mutants) - outcomes["survived"]
        rows.append(
            f"{part}: {killed} of {len(mutants)} killed ({outcomes['timeout']} by the time limit), "
            f"{killed / len(mutants):.1%} against a floor of {floors[part]}%"
        )
        if 100 * killed < floors[part] * len(mutants):
            low.append(part)
    print(*rows, sep="\n")
    return low


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", default=["*"], help="files of lmnn_verify, or patterns")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--folder", type=Path, default=ROOT / "mutants", help="for the copy and the results")
    parser.add_argument("--fresh", action="store_true", help="try again the mutants that were killed")
    parser.add_argument("--sample", type=int, default=1, metavar="N", help="try about one mutant in N")
    options = parser.parse_args()
    if not (options.sample > 0 and options.jobs > 0):
        parser.error("--sample and --jobs must be positive")
    folder = options.folder.resolve()
    if folder.exists() and any(folder.iterdir()) and not (folder / "new").exists():
        parser.error(f"{folder} holds other files, and parts of it would be overwritten")
    enter_copy(folder)
    package = Path("verify/lmnn_verify")
    left = sorted(str(path.relative_to(package)) for path in package.rglob("*.py"))
    left = [file for file in left if any(fnmatch(file, pattern) for pattern in options.files)]
    if not left:
        parser.error("no file of lmnn_verify matches")
    table, parts = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["tool"]["mutation"], {}
    for name, part in table.items():
        files = [file for file in left if any(fnmatch(file, pattern) for pattern in part["files"])]
        left = [file for file in left if file not in files]
        if mutants := sampled(apart(generate, files), options.sample):
            parts[name] = mutants
            print(name, end=": ", flush=True)
            tests = [f"tests/{test}" for test in part["tests"]]
            try_part(mutants, [*tests, "-k", part.get("select", "")], options)
    low = report(parts, {name: part["floor"] for name, part in table.items()})
    whole = options.files == ["*"] and options.sample == 1
    return f"below the floor: {', '.join(low)}" if low and whole else 0


if __name__ == "__main__":
    sys.exit(main())
