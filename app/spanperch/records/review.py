"""Everything people and analyses have said about one recording, in a file beside it."""

from dataclasses import dataclass, replace
from datetime import datetime

from spanperch.records.assessment import Assessment
from spanperch.records.document import Document
from spanperch.records.register import Register
from spanperch.records.stored_finding import StoredFinding
from spanperch_core.bridge import Bridge, require_perch
from spanperch_core.errors import InputError
from spanperch_core.location import Location, Place
from spanperch_core.recording import Channel, Pass, Recording


@dataclass(frozen=True)
class Relocation:
    """Where a sensor really was in one pass."""

    pass_name: str
    sensor: str
    place: Place


@dataclass(frozen=True)
class Corrections:
    """`bridge` replaces the description that the recording was made with."""

    excluded_passes: tuple[str, ...] = ()
    relocations: tuple[Relocation, ...] = ()
    bridge: Bridge | None = None

    def excluding(self, pass_name: str, excluded: bool = True) -> Corrections:
        names = set(self.excluded_passes) - {pass_name} | ({pass_name} if excluded else set())
        return replace(self, excluded_passes=tuple(sorted(names)))

    def relocating(
        self, recording: Recording, pass_name: str, sensor: str, location: Location
    ) -> Corrections:
        """A drone that held its perch is corrected in each of the passes that it held through."""
        passes = recording.passes
        places = [next((c.location for c in p.channels if c.name == sensor), None) for p in passes]
        first = last = _index_of(recording, pass_name)
        if (recorded := places[first]) is None:
            raise InputError(f"{recording.label}: pass {pass_name} has no sensor {sensor}")
        require_perch(self.bridge or recording.bridge, location)
        while recorded and first > 0 and places[first - 1] == recorded:
            first -= 1
        while recorded and last + 1 < len(passes) and places[last + 1] == recorded:
            last += 1
        held = [one.name for one in passes[first : last + 1]]
        kept = [r for r in self.relocations if r.sensor != sensor or r.pass_name not in held]
        moved = [Relocation(name, sensor, location.place) for name in held if location != recorded]
        return replace(self, relocations=(*kept, *moved))

    def describing(self, recording: Recording, bridge: Bridge) -> Corrections:
        """Perches that were on a member move with it."""
        before, moved = self.bridge or recording.bridge, []
        for one in recording.passes:
            for channel in one.channels:
                location = self.location(one, channel)
                location = before.carried(location, bridge) if before else location
                if location != channel.location:
                    moved.append(Relocation(one.name, channel.name, location.place))
        corrected = None if bridge == recording.bridge else bridge
        return replace(self, relocations=tuple(moved), bridge=corrected)

    def location(self, one_pass: Pass, channel: Channel) -> Location:
        key = (one_pass.name, channel.name)
        moved = (Location.of(r.place) for r in self.relocations if (r.pass_name, r.sensor) == key)
        return next(moved, channel.location)

    def applied_to(self, recording: Recording) -> Recording:
        """A corrected view that shares the samples. The file is untouched."""
        for name in self.excluded_passes:
            _index_of(recording, name)
        passes = tuple(
            replace(one, channels=tuple(c.moved_to(self.location(one, c)) for c in one.channels))
            for one in recording.passes
            if one.name not in self.excluded_passes
        )
        if not passes:
            raise InputError(f"{recording.label}: every pass is excluded; include at least one")
        if self.bridge:
            return replace(recording, passes=passes, bridge=self.bridge, lacks=())
        return replace(recording, passes=passes)


@dataclass(frozen=True)
class Countersignature:
    reviewer: str
    signed_at: datetime


@dataclass(frozen=True)
class SignOff:
    """Only the reviewer's signature is ever added to it."""

    signed_at: datetime
    assessment: Assessment
    register: Register | None = None
    countersignature: Countersignature | None = None


@dataclass(frozen=True)
class Revision:
    """One analysis, and exactly what went into it. `baseline_note` says why none was used."""

    number: int
    analysed_at: datetime
    finding: StoredFinding
    corrections: Corrections
    recording_sha256: str
    software: str
    baseline_sha256: str | None = None
    baseline_path: str | None = None  # from the recording's folder
    baseline_note: str = ""
    sign_off: SignOff | None = None
    baseline_corrections: Corrections = Corrections()
    refused_baseline_sha256: str | None = None


class Review(Document):
    """`corrections` and `assessment` are the working copies; a signed revision has its own.

    `pass_digests` are those of the recording that it belongs to.
    """

    FORMAT, VERSION = "spanperch-review", 4

    pass_digests: tuple[str, ...] = ()
    corrections: Corrections = Corrections()
    assessment: Assessment = Assessment()
    revisions: tuple[Revision, ...] = ()

    @property
    def photo_files(self) -> set[str]:
        signed = (each.sign_off.assessment for each in self.revisions if each.sign_off)
        return {photo.file for each in (self.assessment, *signed) for photo in each.photos}


def _index_of(recording: Recording, pass_name: str) -> int:
    names = [one.name for one in recording.passes]
    if pass_name not in names:
        raise InputError(
            f"{recording.label}: has no pass {pass_name}; its passes run from "
            f"{names[0]} to {names[-1]}"
        )
    return names.index(pass_name)
