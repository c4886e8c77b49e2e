import os
import time

import pytest

from spanperch.jobs.workers import LocalWorkers, WorkerLostError


def test_results_keep_their_order_and_a_crash_costs_only_its_own_job():
    def task(number):
        if number == 0:
            with pytest.raises(WorkerLostError, match="3 times"):
                workers.call(os._exit, 1)
        return workers.call(abs, -number), workers.call(os.getpid)

    with LocalWorkers(2) as workers:
        numbers, processes = zip(*workers.in_order(task, range(100)), strict=True)
    assert numbers == tuple(range(100))
    assert len(set(processes) - {os.getpid()}) == 2


def test_leaving_early_ends_the_jobs_at_once():
    began = time.monotonic()
    with LocalWorkers(2) as workers:
        next(workers.in_order(lambda seconds: workers.call(time.sleep, seconds), (0, 600, 600)))
    assert time.monotonic() - began < 300
