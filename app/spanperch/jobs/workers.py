"""Jobs in other processes, here or on a cluster, so that a crash costs one job and no more."""

import multiprocessing
import os
import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any, Self

from spanperch_core.errors import InputError

ATTEMPTS = 3
_AHEAD = 16  # jobs a slot may finish while an earlier, slower one holds up the results


class WorkerLostError(Exception):
    """The process that held a job died."""


class OutOfTimeError(InputError):
    def __init__(self, limit_s: float | None) -> None:
        super().__init__(f"it took over {limit_s:g} s, and was stopped; see --time-limit")


class Workers(ABC):
    """Each slot is a thread here that feeds one worker. Leaving the `with` block stops them all.

    Workers only compute. Results count when a slot receives them, so none can count twice.
    """

    share_our_disk: bool
    limit_s: float | None = None  # for one job

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._threads = ThreadPoolExecutor(slots)
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._stop()

    def in_order[Item, Result](
        self, task: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Run a task for each item, here on a slot, from which it can `call` its worker."""
        return self._threads.map(task, items, buffersize=_AHEAD * self.slots)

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
        """End every job, and wait for the slots."""


class LocalWorkers(Workers):
    """A pool of one process for each slot: a shared pool fails all its jobs when one crashes."""

    share_our_disk = True

    def __init__(self, slots: int) -> None:
        super().__init__(slots)
        self._pools: dict[int, ProcessPoolExecutor] = {}
        self._lifeline, self._our_end = multiprocessing.Pipe(duplex=False)

    def _attempt[Result](self, job: Callable[..., Result], arguments: tuple[object, ...]) -> Result:
        slot = threading.get_ident()
        if slot not in self._pools:
            spawn = multiprocessing.get_context("spawn")
            self._pools[slot] = ProcessPoolExecutor(1, spawn, _begin, (self._lifeline,))
        try:
            return self._pools[slot].submit(job, *arguments).result(self.limit_s)
        except TimeoutError as error:
            self._pools.pop(slot).kill_workers()
            raise OutOfTimeError(self.limit_s) from error
        except BrokenProcessPool as error:
            self._pools.pop(slot).shutdown()
            raise WorkerLostError from error

    def _stop(self) -> None:
        self._our_end.close()
        self._threads.shutdown()
        for pool in self._pools.values():
            pool.shutdown()
        self._lifeline.close()


def _begin(lifeline: Any) -> None:
    """The lifeline closes when the parent finishes, and also when it is killed."""

    def leave_with_parent() -> None:
        wait([lifeline])
        os._exit(1)

    os.environ["OMP_NUM_THREADS"] = "1"  # as on a cluster
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()
