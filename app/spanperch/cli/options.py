"""Options that several commands share."""

import argparse
from pathlib import Path

from spanperch_core.crack import Crack
from spanperch_core.errors import InputError
from spanperch_core.recording import Recording


def add_output(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument("-o", "--output", type=Path, required=required, metavar="FILE")
    parser.add_argument("--force", action="store_true", help="overwrite an existing file")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def add_baseline(parser: argparse.ArgumentParser, by_name: bool = True) -> None:
    """`baseline` is then a `BaselineChoice`."""
    either = parser.add_mutually_exclusive_group()
    if by_name:
        words = "an earlier visit; by default, the one that its folder gives"
        either.add_argument("--baseline", type=Path, metavar="FILE", help=words)
    either.add_argument(
        "--no-baseline",
        dest="baseline",
        action="store_const",
        const=False,
        help="do not use the baseline that its folder gives",
    )


def add_like(
    parser: argparse.ArgumentParser,
    words: str = "take the bridge and vehicle from this bridge folder or recording",
) -> None:
    parser.add_argument("--like", type=Path, metavar="PATH", help=words)


def like_from(arguments: argparse.Namespace) -> Recording:
    """A recording with no passes, and with whatever bridge and vehicle --like gives."""
    from spanperch.records.opening import corrected_recording

    if arguments.like is None:
        return Recording(())
    if arguments.like.is_dir():
        from spanperch.records.folder import BridgeFolder

        folder = BridgeFolder.open(arguments.like)
        return Recording((), folder.bridge, folder.vehicle)
    earlier = corrected_recording(arguments.like, every_pass=True)
    return Recording((), earlier.bridge, earlier.vehicle)


def add_cracks(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--crack",
        type=_crack,
        action="append",
        metavar="METRES:PERCENT",
        help="plant a crack, such as 5:15, or a zone 3 m long as 5:40:3; repeat for more",
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        type=lambda text: text if text == "bundled" else Path(text),
        metavar="CARD",
        help="a trained model's card, or `bundled`; by default, a visit uses its bridge's own",
    )


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=_seed, default=0, help="the same seed gives the same samples"
    )


def _crack(text: str) -> Crack:
    try:
        location_m, severity_pct, *length_m = text.replace("%", "").split(":", 2)
        return Crack(float(location_m), float(severity_pct), *map(float, length_m))
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not metres:percent, such as 5:15") from error


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"the seed must be a whole number from 0, not {text!r}")
    return int(text)
