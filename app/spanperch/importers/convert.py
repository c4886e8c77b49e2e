"""Import files into one recording, with a pass for each set of channels that share a clock."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from spanperch.importers.dates import first_date
from spanperch.importers.limits import MAX_PASSES
from spanperch.importers.mapping import Mapping
from spanperch.importers.options import CHANNELS
from spanperch.importers.placing import placed_channels
from spanperch.importers.selection import (
    RESTS_TOO_HIGH,
    Selection,
    left_out,
    listed,
    require_ready,
    select,
)
from spanperch.importers.source import Source, blaming
from spanperch.importers.spool import SpoolError
from spanperch.importers.table_passes import TableImport
from spanperch.importers.units import canonical, quantity_of_unit
from spanperch.records.opening import prepare_to_write
from spanperch_core.errors import InputError, phrase, require_between
from spanperch_core.files import creating
from spanperch_core.hdf5_reader import MAX_CHANNELS
from spanperch_core.hdf5_writer import write_hdf5
from spanperch_core.recording import Attributes, Channel, Pass, Recording, pass_name
from spanperch_core.structure import Excitation

# Times from 2001 to 2096 as seconds since 1970 are dates. No logger counts that long from power-up.
_UNIX_TIMES_S = (1e9, 4e9)
_READING_SHARE = 0.8
_MOST_CROSSING_SAMPLES = 10_000_000  # a minute of 32 sensors at 5 kHz


@dataclass(frozen=True)
class VisitFacts:
    """What the user adds to the files. `like` lends its bridge and vehicle.

    With no `excitation`, that of each pass on a girder is told from its samples.
    """

    temperature_c: float | None = None
    recorded_at: datetime | None = None
    like: Recording | None = None
    excitation: Excitation | None = None

    def __post_init__(self) -> None:
        if self.temperature_c is not None:
            require_between("the temperature", self.temperature_c, -90, 90, "°C")


def import_sources(
    jobs: Sequence[tuple[Source, Mapping]],
    output: Path,
    force: bool = False,
    visit: VisitFacts | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> list[str]:
    """Write the recording and return notes for the user. `progress` may raise to cancel."""
    prepare_to_write(output, force)
    visit = visit or VisitFacts()
    work = _planned(jobs, output)
    placed = placed_channels(work, visit.like.bridge if visit.like else None)
    clocks: dict[tuple[Source, str], list[int]] = {}
    notes: list[str] = []
    passes: list[Pass] = []
    dates = [visit.recorded_at]
    with_samples: set[Source] = set()
    with (
        creating(output, force) as target,
        tempfile.TemporaryDirectory(prefix=".import-", dir=output.parent) as folder,
    ):
        for number, (source, mapping, selection) in enumerate(work):

            def report(share: float, number: int = number) -> None:
                progress(0.95 * (number + share) / len(work))

            try:
                with blaming(source.path):
                    found, remarks = _import_table(selection, mapping, Path(folder), report)
            except SpoolError as error:
                raise InputError(f"{output}: cannot be written: {error}") from error
            notes += [phrase(t"{source.path}: {remark}") for remark in remarks]
            dates.append(selection.table.recorded_at)
            for one in found:
                with_samples.add(source)
                channels = tuple(
                    placed[number][channel.name].of(channel) for channel in one.channels
                )
                alike = clocks.setdefault((source, selection.table.clock), [])
                if (k := next((k for k in alike if _joins(passes[k], channels)), None)) is not None:
                    passes[k] = replace(passes[k], channels=passes[k].channels + channels)
                    continue
                alike += [len(passes)] * bool(selection.table.clock)
                attributes: Attributes = {
                    "source": f"{source.path.name} {selection.table.name}".strip()
                }
                passes.append(Pass(pass_name(len(passes)), channels, attributes=attributes))
            if len(passes) > MAX_PASSES or sum(len(p.channels) for p in passes) > MAX_CHANNELS:
                raise InputError(
                    f"{source.path}: brings the recording over the limit of "
                    f"{MAX_PASSES:,} passes or {MAX_CHANNELS:,} channels"
                )
        for source, _ in jobs:
            if source not in with_samples:
                raise InputError(f"{source.path}: every channel is dead, constant or over 500 g")
        for k, one in enumerate(passes):
            if _UNIX_TIMES_S[0] < (start_s := one.channels[0].start_s) < _UNIX_TIMES_S[1]:
                dates.append(datetime.fromtimestamp(round(start_s), UTC))
                since = (replace(c, start_s=c.start_s - start_s) for c in one.channels)
                passes[k] = replace(one, channels=tuple(since))
        recording = Recording(
            tuple(passes),
            bridge=visit.like.bridge if visit.like else None,
            vehicle=visit.like.vehicle if visit.like else None,
            simulated=any(source.simulated for source, _ in jobs),
            recorded_at=first_date(dates),
            attributes={}
            if visit.temperature_c is None
            else {"temperature_c": visit.temperature_c},
        )
        recording = _with_excitation(recording, visit.excitation)
        if not visit.excitation and (ambient := [p.name for p in recording.passes if p.is_ambient]):
            notes.append(
                f"no single crossing shows in pass {listed(ambient)}, so it is marked as ambient; "
                "if the test vehicle did cross, give --excitation vehicle"
            )
        write_hdf5(recording, target)
    progress(1.0)
    return list(dict.fromkeys(notes))


def _joins(one_pass: Pass, channels: tuple[Channel, ...]) -> bool:
    """Other sensors, on the same clock, at the same time."""
    ours, theirs = channels[0], one_pass.channels[0]
    overlaps = -ours.duration_s < ours.start_s - theirs.start_s < theirs.duration_s
    return overlaps and ours.name not in [channel.name for channel in one_pass.channels]


def _with_excitation(recording: Recording, stated: Excitation | None) -> Recording:
    """A girder's test vehicle comes with its description, whether or not it was used."""
    if not (stated or recording.expected_crossing):
        return recording
    passes = (replace(one, excitation=stated or _seen(recording, one)) for one in recording.passes)
    return replace(recording, passes=tuple(passes))


def _seen(recording: Recording, one_pass: Pass) -> Excitation:
    from spanperch_models.signals.passage import lone_crossing

    if sum(len(channel.samples) for channel in one_pass.channels) > _MOST_CROSSING_SAMPLES:
        return "ambient"
    loaded = [replace(channel, samples=channel.samples[:]) for channel in one_pass.channels]
    return "vehicle" if lone_crossing(recording, one_pass, loaded) else "ambient"


def _planned(
    jobs: Sequence[tuple[Source, Mapping]], output: Path
) -> list[tuple[Source, Mapping, Selection]]:
    """Every question is asked before any file is read through."""
    work = []
    for source, mapping in jobs:
        with blaming(source.path):
            if output.exists() and output.samefile(source.path):
                raise InputError("is also the output; choose another name for the recording")
            selections = select(source, mapping)
            require_ready(selections, mapping)
        work += [(source, mapping, selection) for selection in selections]
    return work


def _import_table(
    selection: Selection, mapping: Mapping, scratch: Path, progress: Callable[[float], None]
) -> tuple[list[Pass], list[str]]:
    notes = [*selection.table.notes, *(f"left out {cause}" for cause in left_out(selection))]
    if not selection.channels:
        return [], notes
    taken = [role.column for role in selection.roles if role.channel]
    own_units = {canonical(c.unit) for c in taken if quantity_of_unit(c.unit) == "acceleration"}
    if mapping.unit and own_units - {mapping.unit}:
        notes.append(f"its own unit ({listed(sorted(own_units))}) was used, not {mapping.unit}")
    if (
        mapping.columns is None
        and not own_units
        and any(r.remark.startswith(RESTS_TOO_HIGH) for r in selection.roles)
    ):
        notes.append(
            phrase(
                t"this table mixes quantities; check that {listed([c.name for c in taken])} "
                t"are all accelerometers, and choose with {CHANNELS}"
            )
        )
    table_import = TableImport(selection, mapping, scratch)
    table_import.read(lambda share: progress(_READING_SHARE * share))
    stretches = table_import.stretches(
        lambda share: progress(_READING_SHARE + (1 - _READING_SHARE) * share)
    )
    passes = [Pass("", channels) for channels in stretches]
    return passes, notes + table_import.notes
