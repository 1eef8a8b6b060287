"""Runs tests against mutants, each in a forked process that ends at the first failure.

The tests are collected and run once, and each fork then swaps the code of one function. A mutant that takes
effect on import gets a fork that imports everything afresh. Time limits count only CPU time.
"""

import ast
import gc
import os
import resource
import signal
import sys
import time
import types
from collections import Counter, defaultdict
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol
from hypothesis import Phase, settings

PACKAGE = Path("verify/lmnn_verify").resolve()
EXAMPLES = 12  # of each Hypothesis test
LIMITS = {resource.RLIMIT_AS: 4 << 30, resource.RLIMIT_FSIZE: 1 << 28, resource.RLIMIT_CORE: 0}


def compiled(mutant):
    path, (a, b) = PACKAGE / mutant["file"], mutant["span"]
    source = path.read_text("utf-8")
    return compile(source[:a] + mutant["text"] + source[b:], str(path), "exec")


def forks(jobs, work, done, processes):
    """Calls `work(job, say)` in forks, and `done(job, how it ended, the last thing it said)` here."""
    running = {}

    def reap():
        pid, status = os.wait()
        job, pipe = running.pop(pid)
        with open(pipe) as said:
            last = ["", *said.read().splitlines()][-1]
        done(job, os.waitstatus_to_exitcode(status), last)

    for job in jobs:
        reading, writing = os.pipe()
        if not (pid := os.fork()):
            try:
                for stream in (1, 2):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
                for kind, most in LIMITS.items():
                    resource.setrlimit(kind, (most, most))
                work(job, lambda text, pipe=writing: os.write(pipe, f"{text}\n".encode()))
                os._exit(0)
            finally:
                os._exit(2)
        os.close(writing)
        running[pid] = job, reading
        while len(running) >= processes:
            reap()
    while running:
        reap()


class Session:
    """A pytest plugin that hands the collected tests to `loop`."""

    def __init__(self, loop):
        self.loop, self.in_fork = loop, False

    def start(self, tests):
        options = ["-qq", "--assert=plain", "--capture=sys", "--basetemp", f"tmp/{os.getpid()}"]
        unused = ("cacheprovider", "logging", "faulthandler", "unraisableexception", "threadexception")
        os.makedirs("tmp", exist_ok=True)
        return pytest.main([*options, *(f"-pno:{name}" for name in unused), *tests], plugins=[self])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session):
        if session.testsfailed:
            return None
        for item in session.items:
            test = getattr(item.obj, "__func__", item.obj)
            if given := getattr(test, "_hypothesis_internal_use_settings", None):
                quick = {"phases": [Phase.explicit, Phase.generate], "report_multiple_bugs": False}
                test._hypothesis_internal_use_settings = settings(given, max_examples=EXAMPLES, **quick)
        self.loop(self, session.items)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call):
        if self.in_fork and call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            os._exit(1)  # a report would take longer than the test

    def run(self, items, seconds, say):
        self.in_fork = True
        for number, item in enumerate(items):
            say(item.nodeid)
            signal.setitimer(signal.ITIMER_PROF, 1 + 10 * seconds[item.nodeid])
            runtestprotocol(item, log=False, nextitem=items[number + 1] if number + 1 < len(items) else None)


def _baseline(item):
    """The CPU time of a test that must pass, and the lines of the package that it runs."""
    lines, prefix = set(), str(PACKAGE)

    def line(frame, *_):
        lines.add((frame.f_code.co_filename, frame.f_lineno))
        return line

    _clear_caches()
    start = time.process_time()
    sys.settrace(lambda frame, *_: line if frame.f_code.co_filename.startswith(prefix) else None)
    reports = runtestprotocol(item, log=False)
    sys.settrace(None)
    for report in reports:
        if report.failed:
            pytest.exit(f"{item.nodeid} fails with no mutant:\n{report.longreprtext}", 1)
    return time.process_time() - start, lines


def _clear_caches():
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("lmnn_verify") else ():
            if hasattr(value, "cache_clear"):
                value.cache_clear()


def _statements(file):
    """For each line, the lines of the innermost statement that holds it."""
    nodes = [
        node for node in ast.walk(ast.parse((PACKAGE / file).read_bytes())) if isinstance(node, ast.stmt)
    ]
    return {
        line: lines for node in nodes for lines in [range(node.lineno, node.end_lineno + 1)] for line in lines
    }


def _codes(code):
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield inner
            yield from _codes(inner)


def swapped(mutants, tests, processes, done):
    """Tries mutants inside functions. Returns the time of each test."""
    seconds, covering = {}, defaultdict(set)

    def loop(session, items):
        for item in items:
            seconds[item.nodeid], lines = _baseline(item)
            for path, line in lines:
                covering[path, line].add(item)
        functions = {
            (f.__code__.co_filename, f.__code__.co_qualname): f
            for f in gc.get_objects()
            if type(f) is types.FunctionType and f.__code__.co_filename.startswith(str(PACKAGE))
        }
        statements = {file: _statements(file) for file in {mutant["file"] for mutant in mutants}}
        kills = Counter()
        _clear_caches()
        gc.freeze()

        def work(mutant, say):
            path, name = str(PACKAGE / mutant["file"]), mutant["function"]
            lines = statements[mutant["file"]][mutant["line"]]
            chosen = set().union(*(covering[path, line] for line in lines))
            if mutant["operator"] == "control":
                chosen = items

            def promise(item):
                test = item.nodeid
                hits = 0.1 + 4 * kills[test, path, mutant["line"]] + kills[test, path, name] ** 0.5
                return (
                    test != mutant.get("killer"),
                    (seconds[test] + 0.002) / (hits + kills[test] ** 0.5 / 10),
                    test,
                )

            if chosen:
                code = next(code for code in _codes(compiled(mutant)) if code.co_qualname == name)
                target = functions[path, name]
                if code.co_freevars != target.__code__.co_freevars:  # `super()` was dropped
                    code = code.replace(co_freevars=target.__code__.co_freevars)
                target.__code__ = code
                session.run(sorted(chosen, key=promise), seconds, say)

        def learn(mutant, status, test):
            path = str(PACKAGE / mutant["file"])
            if status:
                kills.update([test, (test, path, mutant["line"]), (test, path, mutant["function"])])
            done(mutant, status, test)

        forks(mutants, work, learn, processes)

    if Session(loop).start(tests):
        sys.exit(1)
    return seconds


def imported(mutants, tests, seconds, processes, done):
    """Tries mutants that take effect on import. This process must not have imported the package."""
    kills = Counter()

    def work(mutant, say):
        path, code, get_code = str(PACKAGE / mutant["file"]), compiled(mutant), SourceFileLoader.get_code
        SourceFileLoader.get_code = lambda self, name: code if self.path == path else get_code(self, name)
        say("import")
        signal.setitimer(signal.ITIMER_PROF, 20)
        try:
            __import__("lmnn_verify." + mutant["file"].removesuffix(".py").replace("/", "."))
        except Exception:
            os._exit(1)

        def promise(item):
            hits = 0.1 + kills[item.nodeid, mutant["file"]] + 100 * (item.nodeid == mutant.get("killer"))
            return (seconds[item.nodeid] + 0.002) / hits

        if Session(lambda session, items: session.run(sorted(items, key=promise), seconds, say)).start(tests):
            os._exit(1)

    def learn(mutant, status, test):
        kills[test, mutant["file"]] += status != 0
        done(mutant, status, test)

    gc.freeze()
    forks(mutants, work, learn, processes)
