"""Which verdicts do other people's solvers get? Runs the tests' textbook loop on each CSV file in FOLDER.

    python benchmarks/foreign_runs.py honest FOLDER [--dtype float32] [--keep RUNS]
    python benchmarks/foreign_runs.py faults FOLDER
    python benchmarks/foreign_runs.py again RUNS
    python benchmarks/foreign_runs.py causes FOLDER [--tiny 1000]
    python benchmarks/foreign_runs.py innocent FOLDER

`honest` crosses formulas, mu, starts and step rules, and tries each remedy on a run that is not certified.
It fails if no remedy works. With `--keep` it stores the runs and their verdicts, and `again`, under another
version of lmnncert, fails if one of them has lost its certificate or is newly refuted.

`faults` crosses every planted fault with three scalings, two precisions and two starts. Each fault strikes
in every step, and then only in the last. It fails if a plainly wrong run is certified.

`causes` grades the diagnosis of each planted fault and each optimiser, in the same settings and on tiny
random problems. It fails if a cause is wrong.

`innocent` moves the rows far from the origin, or scales them badly, and runs the honest loops in both
precisions. It follows the advice of each refutation, and fails if a bug is blamed or the advice is refuted.

The figures in docs/benchmarks.md come from these arguments:

    faults FOLDER --steps 4 --only iris wine
    causes FOLDER --only balance_scale iris wine --rows 150 --steps 4 --most 100 --tiny 400
    honest FOLDER --dtype float32 --most 16 --only iris wine zoo ionosphere balance_scale breast_cancer
    innocent FOLDER --only balance_scale --rows 75 --steps 3 --most 200 --seed 1
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from threadpoolctl import threadpool_limits

import lmnncert

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.honest import sample, trials


def tables(options):
    paths = [p for p in sorted(options.folder.glob("*.csv")) if not options.only or p.stem in options.only]
    if not paths:
        sys.exit(f"no such CSV file in {options.folder}")
    for path in paths:
        data = lmnncert.read_data(path)
        yield path.stem, data.X[: options.rows], data.y[: options.rows]


def cause(result):
    finding = getattr(result, "finding", None)  # older versions have none
    return f"{result.verdict} ({finding.cause.name.lower()})" if finding else str(result.verdict)


def report(name, counts):
    print(f"{name}: " + ", ".join(f"{count} {what}" for what, count in sorted(counts.items())), flush=True)


def honest(options):
    failures = 0
    for name, X, y in tables(options):
        counts = Counter()
        for number, trial in enumerate(sample(trials(X, y, options.dtype), options.most)):
            result = lmnncert.verify(trial.run(options.steps))
            counts[cause(result)] += 1
            if options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                lmnncert.save(result.run, options.keep / f"{name}-{number}.{result.verdict}.npz")
            if not result.certified:
                remedies = trial.remedies().items()
                working = [how for how, other in remedies if lmnncert.verify(other.run(options.steps))]
                print(f"  {trial}: {cause(result)}; certified after: {', '.join(working) or 'NOTHING'}")
                failures += not working
        report(name, counts)
    return failures


def again(options):
    counts, failures = Counter(), 0
    for path in sorted(options.folder.glob("*.*.npz")):
        before, result = path.suffixes[-2][1:], lmnncert.verify(path)
        counts[f"{before} -> {result.verdict}"] += 1
        if result.verdict != before and not result.certified:
            print(f"  {path.name}: {result.reason or result.first_failure.message}")
            failures += 1
    if not counts:
        sys.exit(f"no kept runs in {options.folder}")
    report(options.folder.name, counts)
    return failures


def faults(options):
    from support.sweep import PLAINLY_WRONG, STEPS, settings, verdict, worst_miss

    failures, T = 0, options.steps
    for name, X, y in tables(options):
        counts = Counter()
        cases = [(s, fault, at) for s in settings(X, y, T) for fault in STEPS for at in (range(T), [T - 1])]
        for setting, fault, strikes in sample(cases, options.most):
            run = setting.run(fault, T, strikes)
            miss = worst_miss(run, setting.loop)
            found = verdict(run) if miss > PLAINLY_WRONG else "not plainly wrong"
            counts[found] += 1
            if found == "certified":
                print(f"  CERTIFIED: {fault} in steps {list(strikes)}, {setting}, misses by {miss:.0%}")
                failures += 1
        report(name, counts)
    return failures


def causes(options):
    from support import blame

    groups = {name: (blame.on_data(X, y, options.steps), options.most) for name, X, y in tables(options)}
    if options.tiny:
        groups["tiny problems"] = blame.on_tiny_problems(options.tiny // 10 + 1, options.seed), options.tiny
    failures = 0
    for name, (runs, most) in groups.items():
        counts = Counter()
        for fault, setting, make in sample(list(runs), most, options.seed):
            try:
                diagnosis = lmnncert.verify(make()).diagnosis
            except (lmnncert.InputError, ZeroDivisionError):  # the faulty solver could not go on
                continue
            grade = blame.grade(fault, diagnosis) if diagnosis else "not refuted"
            counts[grade] += 1
            if grade == "wrong":
                print(f"  WRONG: {fault}, {setting}: {diagnosis}", flush=True)
        report(name, counts)
        failures += counts["wrong"]
    return failures


def innocent(options):
    from support import blame

    failures = 0
    for name, X, y in tables(options):
        counts = Counter()
        for offset, trial in sample(list(blame.honest_trials(X, y)), options.most, options.seed):
            diagnosis, outcome = blame.followed(trial, options.steps)
            counts[outcome] += 1
            if outcome in blame.UNFAIR:
                print(f"  {outcome.upper()}: {offset}, {trial}: {diagnosis}", flush=True)
                failures += 1
        report(name, counts)
    return failures


def main():
    parts = {part.__name__: part for part in (honest, faults, again, causes, innocent)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--rows", type=int, default=3000, help="use the first so many rows of a file")
    parser.add_argument("--most", type=int, help="take a seeded sample of so many runs for each file")
    parser.add_argument("--seed", type=int, default=0, help="of the samples of `causes` and `innocent`")
    parser.add_argument("--tiny", type=int, metavar="N", help="add so many runs on problems of 2 to 8 rows")
    parser.add_argument("--dtype", choices=("float64", "float32"), default="float64")
    parser.add_argument("--keep", type=Path, metavar="RUNS")
    options = parser.parse_args()
    threadpool_limits(1)
    return 1 if parts[options.part](options) else 0


if __name__ == "__main__":
    sys.exit(main())
