"""Jobs in other processes, here or on a cluster, so that a crash costs one job and no more."""

import importlib.util
import multiprocessing
import os
import signal
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any, Self

from spanperch_core.errors import InputError

ATTEMPTS = 3
_AHEAD = 16  # jobs a lane may finish while an earlier, slower one holds up the results


class WorkerLostError(Exception):
    """The process that held a job died."""


class Workers(ABC):
    """Each lane is a thread here that feeds one worker. Leaving the `with` block stops them all.

    Workers only compute. Results count when a lane receives them, so none can count twice.
    """

    share_our_disk: bool

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self._threads = ThreadPoolExecutor(lanes)
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._stop()

    def in_order[Item, Result](
        self, errand: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Run an errand for each item, here on a lane, from which it can `call` its worker."""
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self._threads.submit(errand, item))
            if len(pending) >= _AHEAD * self.lanes:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def call[Result](self, job: Callable[..., Result], *arguments: object) -> Result:
        """A job whose worker dies is given to another, so it must be safe to repeat."""
        for _ in range(ATTEMPTS):
            if self._closed.is_set():
                raise CancelledError
            with suppress(WorkerLostError):
                return self._attempt(job, arguments)
        raise WorkerLostError(f"its worker crashed or ran out of memory {ATTEMPTS} times")

    @abstractmethod
    def _attempt[Result](
        self, job: Callable[..., Result], arguments: tuple[object, ...]
    ) -> Result: ...

    @abstractmethod
    def _stop(self) -> None:
        """End every job, and wait for the lanes."""


class LocalWorkers(Workers):
    """A pool of one process for each lane: a shared pool fails all its jobs when one crashes."""

    share_our_disk = True

    def __init__(self, lanes: int) -> None:
        super().__init__(lanes)
        self._pools: dict[int, ProcessPoolExecutor] = {}
        self._lifeline, self._our_end = multiprocessing.Pipe(duplex=False)

    def _attempt[Result](self, job: Callable[..., Result], arguments: tuple[object, ...]) -> Result:
        lane = threading.get_ident()
        if lane not in self._pools:
            spawn = multiprocessing.get_context("spawn")
            self._pools[lane] = ProcessPoolExecutor(1, spawn, _begin, (self._lifeline,))
        try:
            return self._pools[lane].submit(job, *arguments).result()
        except BrokenProcessPool as error:
            self._pools.pop(lane).shutdown()
            raise WorkerLostError from error

    def _stop(self) -> None:
        self._our_end.close()
        self._threads.shutdown()
        for pool in self._pools.values():
            pool.shutdown()
        self._lifeline.close()


def open_workers(
    address: str | None, lanes: int | None, default: int, gpus: bool = False
) -> Workers:
    """Without `lanes`: all of a cluster, or here `default` if there are cores enough."""
    if address is None:
        return LocalWorkers(lanes or local_lanes(default))
    require_ray()
    from spanperch_models.cluster import RayWorkers

    return RayWorkers(address, lanes, gpus)


def local_lanes(wanted: int) -> int:
    return max(1, min(wanted, os.cpu_count() or 1))


def require_ray() -> None:
    if importlib.util.find_spec("ray") is None:
        raise InputError(
            "this needs Ray, which is an optional extra; "
            'in Spanperch\'s folder, install it with: pip install ".[ray]"'
        )


def _begin(lifeline: Any) -> None:
    """The lifeline closes when the parent finishes, and also when it is killed."""

    def leave_with_parent() -> None:
        wait([lifeline])
        os._exit(1)

    os.environ["OMP_NUM_THREADS"] = "1"  # as on a cluster
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
