"""Python loads this into every process that has its folder on PYTHONPATH: the tests' workers."""

import os
import signal
import sys
from pathlib import Path

_FATAL_TO_NODE = os.environ.get("NODE_DIES_OPENING")  # a file name's end


def _mishap(event, arguments):
    if event != "open":
        return
    path, mode = str(arguments[0]), arguments[1]
    if path.endswith("fatal.h5.review.json") and mode == "r":
        os._exit(70)  # as a fault in a C library would, with no exception
    if _FATAL_TO_NODE and path.endswith(_FATAL_TO_NODE):
        Path(os.environ["RAY_TMPDIR"], "died").touch()
        os.kill(os.getppid(), signal.SIGKILL)  # a Ray worker's parent is its node
        os.kill(os.getpid(), signal.SIGKILL)


sys.addaudithook(_mishap)
