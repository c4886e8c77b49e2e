"""Import other people's files as a recording.

Reads delimited text, spreadsheets, LabVIEW text, TDMS, UFF 58, MATLAB, HDF5, NumPy, and the
accelerometers in PX4 ULog, ArduPilot BIN and tlog files, packed or not. Each set of channels that
share a clock becomes one pass.
"""

import argparse
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from spanperch.cli.options import add_like, add_output, like_from
from spanperch.importers.dates import typed_date
from spanperch.progress import show_progress
from spanperch_core.bridge import require_perch
from spanperch_core.errors import InputError
from spanperch_core.files import require_writable
from spanperch_core.location import Location, Place

if TYPE_CHECKING:
    from spanperch.importers.mapping import Mapping
    from spanperch.importers.source import Source
    from spanperch_core.recording import Recording

_PASSES_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", type=Path, nargs="+", metavar="SOURCE")
    add_output(parser, required=False)
    add("--preview", action="store_true", help="show what would be imported, and write nothing")
    add("--unit", help="of columns that state none: g, mg, ug, m/s2, cm/s2, mm/s2, in/s2, ft/s2")
    add("--scale", type=float, metavar="M_S2", help="m/s² in one volt or count")
    add("--rate", type=float, metavar="HZ", help="the sampling rate; any time column is ignored")
    add("--time-column", metavar="NAME")
    add("--time-unit", help="of a time column that states none: s, ms, us, ns, min, h or d")
    add("--channels", metavar="NAME,...", help="import only these columns")
    add(
        "--position",
        type=_place,
        action="append",
        metavar="CHANNEL=METRES",
        help="from the first abutment; on a deck, METRES:OFFSET; or a point, such as pier1-top",
    )
    add("--missing-as-gaps", action="store_true", help="mark NaN and text cells as gaps")
    add("--mapping", type=Path, metavar="FILE", help="start from a saved mapping")
    add("--save-mapping", type=Path, metavar="FILE", help="save these choices for the next file")
    add("--temperature", type=float, metavar="CELSIUS", help="the temperature during the visit")
    add("--date", type=_date, help="when it was recorded, such as 2024-05-31T14:00")
    add(
        "--excitation",
        choices=("vehicle", "ambient"),
        help="one test vehicle's crossing, or traffic and wind; by default, told from the samples",
    )
    add_like(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.importers.convert import VisitFacts, import_sources
    from spanperch.importers.formats import open_source
    from spanperch.importers.mapping import save_mapping
    from spanperch.records.opening import open_recording

    mapping = _mapping(arguments)
    if arguments.preview:
        for path in arguments.sources:
            _print_preview(open_source(path), mapping)
        return
    if arguments.output is None:
        raise InputError("give -o FILE for the recording, or --preview")
    for path in filter(None, [arguments.output, arguments.save_mapping]):
        require_writable(path, arguments.force)
    if arguments.save_mapping and arguments.save_mapping.resolve() in [
        path.resolve() for path in (arguments.output, *arguments.sources)
    ]:
        raise InputError(f"{arguments.save_mapping}: the mapping needs a file of its own")
    visit = VisitFacts(
        arguments.temperature, arguments.date, like_from(arguments), arguments.excitation
    )
    for _, place in arguments.position or ():
        if isinstance(place, str):
            require_perch(visit.like.bridge if visit.like else None, Location(name=place))
    jobs = [(open_source(path), mapping) for path in arguments.sources]
    notes = import_sources(
        jobs, arguments.output, arguments.force, visit, show_progress("Importing")
    )
    for note in notes:
        print(note, file=sys.stderr)
    if arguments.save_mapping:
        save_mapping(mapping, arguments.save_mapping, arguments.force)
    print(_summary(open_recording(arguments.output)), file=sys.stderr)
    print(f"Wrote {arguments.output}")


def _summary(recording: Recording) -> str:
    """For the user to check against the logger's settings."""
    lines = [
        f"Pass {one.name}: {len(one.channels)} channel(s) at {one.channels[0].rate_hz:.6g} Hz, "
        f"{one.channels[0].duration_s:.1f} s"
        for one in recording.passes[:_PASSES_LISTED]
    ]
    if len(recording.passes) > _PASSES_LISTED:
        lines.append(f"and {len(recording.passes) - _PASSES_LISTED} more passes")
    if recording.bridge is None:
        lines.append("To locate damage, give --like a bridge folder, and each sensor's --position.")
    return "\n".join(lines)


def _mapping(arguments: argparse.Namespace) -> Mapping:
    from spanperch.importers.mapping import load_mapping, make_mapping

    saved = load_mapping(arguments.mapping).model_dump() if arguments.mapping else {}
    if arguments.unit or arguments.scale is not None:
        saved |= {"unit": None, "scale_m_s2": None}
    if arguments.unit and arguments.scale is not None:
        raise InputError("give either --unit or --scale, not both")
    chosen = arguments.channels and [name.strip() for name in arguments.channels.split(",")]
    given = {
        "unit": arguments.unit,
        "scale_m_s2": arguments.scale,
        "rate_hz": arguments.rate,
        "time_column": arguments.time_column,
        "time_unit": arguments.time_unit,
        "columns": chosen and {name: (saved.get("columns") or {}).get(name, {}) for name in chosen},
        "places": saved.get("places", {}) | dict(arguments.position or ()),
        "missing_as_gaps": arguments.missing_as_gaps or None,
    }
    return make_mapping(**saved | {k: v for k, v in given.items() if v is not None})


def _print_preview(source: Source, mapping: Mapping) -> None:
    from spanperch.importers.selection import select

    for selection in select(source, mapping):
        print(f"{source.path} ({source.format_name}) {selection.table.name}".rstrip())
        for role, values in zip(selection.roles, selection.table.head[:3].T, strict=True):
            fate = f"-> {role.channel}" if role.channel else role.remark
            first = " ".join(f"{value:11.6g}" for value in values)
            print(f"  {role.column.name:24} {role.column.unit:6} {first}  {fate}")
        if selection.channels:
            print(f"  {selection.question or selection.summary}")


def _place(text: str) -> tuple[str, Place]:
    name, _, place = text.rpartition("=")
    if name and place:
        return name, Location.parse(place).place
    raise argparse.ArgumentTypeError(
        f"{text!r} is not channel=metres, such as deck=4.5, or with an offset, deck=4.5:2"
    )


def _date(text: str) -> datetime:
    try:
        return typed_date(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
