"""Progress in a terminal."""

import sys
import time
from collections.abc import Callable

_QUIET_S, _EVERY_S = 1.0, 0.5


def show_progress(words: str) -> Callable[[float], None]:
    """Quick work shows none."""
    due_at = time.monotonic() + _QUIET_S

    def show(share: float) -> None:
        nonlocal due_at
        if time.monotonic() > due_at:
            is_terminal = sys.stderr.isatty()
            due_at = time.monotonic() + _EVERY_S * (1 if is_terminal else 10)
            print(f"{words}: {share:.0%}", end="\r" if is_terminal else "\n", file=sys.stderr)

    return show
