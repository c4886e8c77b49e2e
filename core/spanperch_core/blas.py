"""Our matrices are small, so more BLAS threads only wait on each other."""

import importlib
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


def one_blas_thread() -> AbstractContextManager[object]:
    limit: AbstractContextManager[object] = _libraries().limit(limits=1)
    return limit


@cache
def _libraries() -> Any:
    """Finding them searches every library that is loaded, and SciPy brings its own."""
    importlib.import_module("scipy.linalg")
    return ThreadpoolController().select(user_api="blas")
