import json
import subprocess
import sys
import time

import pytest

DASK = "import runpy, sys; {before}; runpy.run_module('distributed.cli.{program}', run_name='__main__')"
WITHOUT_LMNNCERT = "sys.modules.update(lmnncert=None, lmnn_verify=None, lmnn_solver=None)"
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Scheduler:
    """A real Dask scheduler on loopback that cannot import lmnncert. Its workers are not restarted."""

    def __init__(self):
        self.processes = []

    def start(self, file):
        self._run("dask_scheduler", False, "--port", "0", "--scheduler-file", str(file))
        while not file.exists() or not file.read_text().rstrip().endswith("}"):
            assert self.processes[0].poll() is None
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, installed=True):
        """The process id of a new worker, once it has joined."""
        from distributed import Client

        self._run("dask_worker", installed, self.address, "--nthreads", "1", "--no-nanny")
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(len(self.processes) - 1, timeout=300)
        return self.processes[-1].pid

    def _run(self, program, installed, *arguments):
        code = DASK.format(program=program, before="pass" if installed else WITHOUT_LMNNCERT)
        line = [sys.executable, "-c", code, *arguments, *LOOPBACK]
        self.processes.append(subprocess.Popen(line, stderr=subprocess.DEVNULL))


@pytest.fixture
def scheduler(tmp_path):
    pytest.importorskip("distributed")
    scheduler = Scheduler()
    try:
        scheduler.start(tmp_path / "scheduler.json")
        yield scheduler
    finally:
        for process in scheduler.processes:
            process.kill()
            process.wait()
