"""CPU time and peak memory, of a call or of a whole process."""

import ctypes
import os
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

from speed.results import Cost

_SPANPERCH = "from spanperch.cli.main import main; sys.exit(main())"
_REPORT_AT_EXIT = "import atexit, sys; from speed.timing import report; atexit.register(report)\n"


def timed(work):
    """CPU seconds, and the answer."""
    started = time.process_time()
    answer = work()
    return time.process_time() - started, answer


def race(*sides, rounds=3):
    """The sides take turns. Each gets its least time, which leaves out warming up, and answer."""
    turns = [[timed(work) for work in sides] for _ in range(rounds)]
    return [min(runs, key=lambda run: run[0]) for runs in zip(*turns, strict=True)]


def cost(work, cpu_s):
    """With the peak of what Python and NumPy allocate, in a run of its own: tracing is slow."""
    tracemalloc.start()
    work()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Cost(cpu_s, peak_bytes)


def resident_growth(work):
    """The bytes that the work adds at its peak. Coarser than tracing, but it sees torch's."""
    ctypes.CDLL(None).malloc_trim(0)  # or the work would reuse freed pages unseen
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = _peak_bytes()
    work()
    return _peak_bytes() - before


def _peak_bytes():
    """Not ru_maxrss, which in a child starts from its parent's size."""
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def report():
    """A process's last words, for `finish`."""
    print("\n", time.process_time(), _peak_bytes(), file=sys.stderr, flush=True)


def start(*words, code=_SPANPERCH):
    """`spanperch WORDS`, or other code, as a process for `finish`."""
    command = [sys.executable, "-c", _REPORT_AT_EXIT + code, *map(str, words)]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=environment, **pipes)


def finish(process):
    """Its cost, start-up included, and what it printed."""
    with process:
        said, printed = process.stderr.read(), process.stdout.read()
    assert process.returncode == 0, said
    return Cost(*map(float, said.split()[-2:])), printed


def command(*words):
    return finish(start(*words))


def start_up_s(modules):
    """What a peer's own script would spend before its work."""
    code = f"import {modules}, os; report(); os._exit(0)"  # OpenSees speaks as it exits
    return finish(start(code=code))[0].cpu_s
