"""Which workers a command gets: processes here, or a Ray cluster."""

import importlib
import os

from spanperch.jobs.workers import LocalWorkers, Workers
from spanperch_core.errors import InputError


def open_workers(
    address: str | None, slots: int | None, default: int, gpus: bool = False
) -> Workers:
    """Without `slots`: all of a cluster, or here `default` if there are cores enough."""
    if address is None:
        return LocalWorkers(slots or local_slots(default))
    require_ray()
    from spanperch.jobs.cluster import RayWorkers

    return RayWorkers(address, slots, gpus)


def local_slots(wanted: int) -> int:
    return max(1, min(wanted, os.cpu_count() or 1))


def require_ray() -> None:
    if importlib.util.find_spec("ray") is None:
        raise InputError(
            "this needs Ray, which is an optional extra; "
            'in Spanperch\'s folder, install it with: pip install ".[ray]"'
        )
