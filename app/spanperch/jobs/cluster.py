"""The only module that uses Ray: jobs on a cluster, and Ray Tune's search.

Ray sends code and results as pickles, so a cluster must be trusted (docs/scale.md).
"""

import logging
import math
import os
import secrets
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, redirect_stdout
from importlib.metadata import version
from typing import Any
from unittest.mock import patch

from spanperch.jobs.workers import ATTEMPTS, OutOfTimeError, WorkerLostError, Workers
from spanperch_core.errors import InputError

MAX_SLOTS = 256  # each is a thread here, and holds one job's files
_CONNECT_S = 10.0
_RETRY_AFTER_S = 2.0  # so that a job's attempts are not all spent on one dead node's workers
_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
type Settings = dict[str, Any]
type Metrics = dict[str, Any]


class RayWorkers(Workers):
    """While they are open, `sys.stdout` is standard error: Ray prints its news there."""

    share_our_disk = False

    def __init__(self, address: str, slots: int | None, gpus: bool) -> None:
        with ExitStack() as stack:
            stack.enter_context(_session(address))
            needs, room = _needs_and_room(gpus)
            self._session = stack.pop_all()
        import ray

        self._address = address
        self._remote: Any = ray.remote(_on_worker).options(
            num_cpus=1, num_gpus=needs.get("GPU", 0), max_retries=0
        )
        super().__init__(slots or min(room, MAX_SLOTS))

    def _attempt[Result](self, job: Callable[..., Result], arguments: tuple[object, ...]) -> Result:
        import ray
        from ray import exceptions

        lost = (
            exceptions.WorkerCrashedError,
            exceptions.NodeDiedError,
            exceptions.OutOfMemoryError,
            exceptions.ObjectLostError,
        )
        handle = self._remote.remote(version("spanperch"), job, arguments)
        give_up_at = time.monotonic() + (self.limit_s or math.inf)
        try:
            while not ray.wait([handle], timeout=1)[0]:
                if time.monotonic() > give_up_at:
                    ray.cancel(handle, force=True)
                    raise OutOfTimeError(self.limit_s)
                if self._closed.is_set():
                    raise CancelledError
            result: Result = ray.get(handle)
        except lost as error:
            self._closed.wait(_RETRY_AFTER_S)
            raise WorkerLostError from error
        except exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", None), InputError):
                raise cause from None
            raise InputError(
                f"the cluster at {self._address} failed; check that each node has Spanperch "
                f"{version('spanperch')}. Ray says: {str(error).strip().splitlines()[-1]}"
            ) from error
        return result

    def _stop(self) -> None:
        self._threads.shutdown()
        self._session.close()


def search(
    measure: Callable[[Settings], Metrics],
    choices: Mapping[str, Sequence[object]],
    first: Settings,
    trials: int,
    seed: int,
    address: str | None,
    slots: int | None,
    report: Callable[[Settings, Metrics], None],
) -> list[tuple[Settings, Metrics]]:
    """Try `first`, then random choices. A trial that failed or was interrupted lacks its metrics.

    No scheduler stops one early: which ones it stopped would depend on the workers' timing.
    """
    os.environ["TUNE_DISABLE_AUTO_CALLBACK_LOGGERS"] = "1"
    ours = version("spanperch")
    with _session(address, slots), tempfile.TemporaryDirectory() as scratch:
        from ray import tune
        from ray.tune.search.basic_variant import BasicVariantGenerator

        def trial(settings: Settings) -> None:
            tune.report(_on_worker(ours, measure, (settings,)))

        class Reporter(tune.Callback):
            def on_trial_complete(self, iteration: int, trials: Any, trial: Any, **_: Any) -> None:
                report(trial.config, trial.last_result)

        needs, room = _needs_and_room(gpus=True)
        tuner = tune.Tuner(
            tune.with_resources(trial, needs),
            param_space={name: tune.choice(list(values)) for name, values in choices.items()},
            tune_config=tune.TuneConfig(
                num_samples=trials,
                search_alg=BasicVariantGenerator([first], slots or room, random_state=seed),
                reuse_actors=True,
            ),
            run_config=tune.RunConfig(
                storage_path=scratch,
                verbose=0,
                callbacks=[Reporter()],
                failure_config=tune.FailureConfig(max_failures=ATTEMPTS - 1),
            ),
        )
        results = tuner.fit()
        tried = (results[index] for index in range(len(results)))
        return [(each.config, each.metrics or {}) for each in tried if each.config]


@contextmanager
def on_loopback() -> Iterator[None]:
    """A Ray started within this listens on loopback only, behind a token, and calls nobody.

    Enter it before Ray is imported, which reads these settings once.
    """
    os.environ.update(
        RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_AUTH_MODE="token"
    )
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    # Even with the dashboard and usage reports off, this server asks three clouds' metadata
    # addresses where it is. Ray has no setting that leaves it out.
    with patch("ray._private.node.Node.start_api_server"):
        yield


@contextmanager
def _session(address: str | None, cores: int | None = None) -> Iterator[None]:
    with redirect_stdout(sys.stderr):
        if address:
            _join(address)
        else:
            with on_loopback():
                import ray

                ray.init("local", num_cpus=cores, include_dashboard=False, **_QUIET)
        try:
            yield
        finally:
            sys.modules["ray"].shutdown()


def _join(address: str) -> None:
    host, _, port = address.rpartition(":")
    if not (host and "/" not in host and port.isdecimal() and int(port) < 1 << 16):
        raise InputError(f"{address}: a cluster's address is its head node's HOST:PORT")
    try:  # Ray itself would keep trying for minutes
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_S).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"{address}: no Ray cluster answers there: {error}") from error
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    try:
        ray.init(address, **_QUIET)
    except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
        raise InputError(
            f"{address}: cannot use the cluster; this computer must first join it with "
            f"`ray start --address={address}`. Ray says: {error}"
        ) from error


def _needs_and_room(gpus: bool) -> tuple[dict[str, float], int]:
    """What one job reserves, and how many fit."""
    import ray

    total = ray.cluster_resources()
    needs = {"CPU": 1.0, "GPU": 1.0} if gpus and total.get("GPU") else {"CPU": 1.0}
    room = int(min(total.get(name, 0) for name in needs))
    if not room:
        raise InputError("the cluster has no CPUs; start a worker node first")
    return needs, room


def _on_worker[Result](
    release: str, job: Callable[..., Result], arguments: tuple[object, ...]
) -> Result:
    if (theirs := version("spanperch")) != release:
        raise InputError(
            f"the node {socket.gethostname()} has Spanperch {theirs}, and this computer has "
            f"{release}; install the same on every node"
        )
    return job(*arguments)
