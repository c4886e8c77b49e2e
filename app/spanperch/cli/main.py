"""Find the subcommands, run one, and turn bad input into a message and exit status 2."""

import argparse
import atexit
import errno
import gc
import importlib
import io
import os
import pkgutil
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import current_thread, main_thread

from spanperch.cli import commands
from spanperch_core.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130
OUTPUT_CLOSED = 141
_OWN_EVENT_LOOP = ("window", "demo")
_OBJECTS_A_COLLECTION = 50_000
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows gets a legacy code page, which lacks most names and some units.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # Collecting while the libraries load, and again on leaving, takes a fifth of a short command.
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)
    words = list(sys.argv[1:] if argv is None else argv)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    modules = {name.rstrip("_").replace("_", "-"): name for name in names}
    if not words or (words[0] not in modules and _looks_like_file(words[0])):
        words.insert(0, "window")
    if words[0] in modules:
        modules = {words[0]: modules[words[0]]}
    arguments = _parser(modules).parse_args(words)
    try:
        with _ending_tidily(words[0] not in _OWN_EVENT_LOOP):
            status = int(arguments.run(arguments) or 0)
        sys.stdout.flush()
        return status
    except InputError as error:
        print(f"spanperch: {error}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:  # as under `| head`
        _drop_output()
        return OUTPUT_CLOSED
    except OSError as error:
        if error.filename is None and error.errno not in _NO_ROOM:
            raise
        print(f"spanperch: {error.filename or 'the output'}: {error.strerror}", file=sys.stderr)
        if error.filename is None:
            _drop_output()
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


@contextmanager
def _ending_tidily(wanted: bool) -> Iterator[None]:
    """Being terminated then unwinds the stack, which removes scratch files."""
    names = ("SIGTERM", "SIGHUP") if wanted and current_thread() is main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    handled = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


def _drop_output() -> None:
    """Python would otherwise try to write it again on leaving, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _looks_like_file(word: str) -> bool:
    is_word = word.replace("-", "").isalpha()
    return not word.startswith("-") and (os.path.lexists(word) or not is_word)


def _parser(modules: dict[str, str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="spanperch",
        description="Inspect bridges with perching drones. `spanperch [FILE]` opens the window.",
    )
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, module_name in modules.items():
        module = importlib.import_module(f"{commands.__name__}.{module_name}")
        text = module.__doc__ or ""
        subparser = subparsers.add_parser(name, help=text.partition("\n")[0], description=text)
        module.add_arguments(subparser)
        subparser.set_defaults(run=module.run)
    return parser
