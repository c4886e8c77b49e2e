"""A two-node Ray cluster on loopback, and what the tests of workers share.

Run as a script, it is that cluster until its standard input closes.
"""

import os
import select
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from spanperch.jobs.cluster import on_loopback
from spanperch.jobs.workers import Workers

MISHAPS = str(Path(__file__).parent / "scale" / "mishaps")
TINY = [
    f"--set={each}"
    for each in ("channels=4", "stacks=1", "layers=2", "samples=64", "batch=32", "epochs=12")
]


class OwnThread(Workers):
    """Saves a test the seconds that a new process takes to load torch."""

    def __init__(self, share_our_disk=True):
        super().__init__(1)
        self.share_our_disk = share_our_disk

    def _attempt(self, job, arguments):
        return job(*arguments)

    def _stop(self):
        self._threads.shutdown()


def spanperch(*words, **options):
    command = [sys.executable, "-m", "spanperch", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=400, **options)


class Cluster:
    """Its nodes work in another folder, so they cannot open a client's relative paths."""

    def __init__(self, process, environment):
        self._process, self._environment = process, environment
        self.address = process.stdout.readline().strip()
        assert self.address.startswith("127.0.0.1:")

    def run_and_lose_a_node(self, file_ending, *words, cwd=None):
        """A second node joins, and is killed with SIGKILL when a job there opens such a file."""
        print(file_ending, file=self._process.stdin, flush=True)
        assert self._process.stdout.readline().strip() == "joined"
        result = spanperch(*words, "--cluster", self.address, cwd=cwd, env=self._environment)
        died = Path(self._environment["RAY_TMPDIR"], "died")
        assert died.exists(), result.stderr
        died.unlink()
        return result


@contextmanager
def no_web_requests():
    """Gives an environment whose web requests all end at a socket of ours, which must get none."""
    with socket.create_server(("127.0.0.1", 0)) as trap:
        proxy = f"http://127.0.0.1:{trap.getsockname()[1]}"
        with tempfile.TemporaryDirectory(prefix="ray") as scratch:  # short, for its Unix sockets
            proxies = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1"}
            yield os.environ | proxies | {"RAY_TMPDIR": scratch}
        assert not select.select([trap], [], [], 0)[0]


@contextmanager
def loopback_cluster():
    with no_web_requests() as environment:
        environment |= {
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": os.urandom(16).hex(),
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        with subprocess.Popen(
            [sys.executable, __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=environment["RAY_TMPDIR"],
            env=environment | {"PYTHONPATH": MISHAPS},
        ) as process:
            yield Cluster(process, environment)


def _serve():
    with on_loopback():
        from ray import cluster_utils

        cluster = cluster_utils.Cluster()
        config = {"health_check_period_ms": 1000, "health_check_initial_delay_ms": 0}
        lean = {"include_dashboard": False, "include_log_monitor": False, "no_monitor": True}
        cluster.add_node(**lean, _system_config=config)
        print(cluster.address, flush=True)
        for line in sys.stdin:
            os.environ["NODE_DIES_OPENING"] = line.strip()
            cluster.add_node()
            del os.environ["NODE_DIES_OPENING"]
            print("joined", flush=True)
        cluster.shutdown()


if __name__ == "__main__":
    _serve()
