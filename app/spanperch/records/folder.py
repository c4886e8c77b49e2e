"""A bridge as one portable folder: its description, visits, baseline, models and reports."""

import re
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import StringConstraints, model_validator

from spanperch.records.document import Document, make_folder
from spanperch.records.paths import has_journal, recordings_in
from spanperch.records.register import Register
from spanperch_core.bridge import KINDS, Bridge
from spanperch_core.deck import Deck
from spanperch_core.errors import InputError
from spanperch_core.files import fresh_path
from spanperch_core.frame import Frame
from spanperch_core.girder import Girder
from spanperch_core.load_test_plan import Runs
from spanperch_core.plan import MAX_PERCH_S, Airframe
from spanperch_core.points import Points
from spanperch_core.vehicle import Vehicle

DESCRIPTION_FILE = "bridge.json"
VISITS, LOAD_TESTS = "visits", "load-tests"
# A name with no folder in it, so that a copied bridge can refer to nothing outside itself.
FileName = Annotated[str, StringConstraints(pattern=r"^[^./\\:][^/\\:]*$")]


@dataclass(frozen=True)
class PlanChoice:
    """Only `between_m` is covered, if given, and the spacing is halved within `closer_m`.

    `repeats` names the visit whose perches are used again, in place of the other choices.
    """

    spacing_m: float | None = None
    drones: int = 3
    between_m: tuple[float, float] | None = None
    keep_apart: bool = True
    repeats: FileName | None = None
    closer_m: tuple[float, float] | None = None
    record_s: float | None = None  # of each pass on a frame, or under traffic
    test_truck: bool = False  # on a deck, in place of ordinary traffic
    max_perch_s: float = MAX_PERCH_S
    load_test: Runs | None = None  # in place of a visit, until it has been recorded

    @property
    def airframe(self) -> Airframe:
        return Airframe(max_perch_s=self.max_perch_s)


class Description(Document):
    FORMAT, VERSION = "spanperch-bridge", 3

    girder: Girder | None = None
    frame: Frame | None = None
    deck: Deck | None = None
    points: Points | None = None
    vehicle: Vehicle = Vehicle()
    plan: PlanChoice = PlanChoice()
    baseline: FileName | None = None
    particulars: Register = Register()
    repairs: tuple[FileName, ...] = ()  # the first visit after each

    @model_validator(mode="after")
    def _has_one_bridge(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise ValueError(f"describe either a {' or a '.join(KINDS)}")
        return self


@dataclass(frozen=True)
class BridgeFolder:
    """As it was when opened. A change gives a new one."""

    path: Path
    description: Description = field(repr=False)

    @classmethod
    def open(cls, path: Path) -> Self:
        if not is_bridge_folder(path):
            raise InputError(f"{path}: is not a bridge folder; it has no {DESCRIPTION_FILE}")
        return cls(path, Description.load(path / DESCRIPTION_FILE))

    @classmethod
    def create(cls, path: Path, bridge: Bridge, vehicle: Vehicle) -> Self:
        if not bridge.identity.strip():
            raise InputError("give the bridge a name or number")
        if (path / DESCRIPTION_FILE).exists():
            raise InputError(f"{path}: already holds a bridge; open it, or choose another folder")
        for part in (VISITS, "reports"):
            make_folder(path / part)
        plan = PlanChoice(drones=bridge.usual_drones)
        Description(**_by_kind(bridge), vehicle=vehicle, plan=plan).save(path / DESCRIPTION_FILE)
        return cls.open(path)

    @classmethod
    def around(cls, recording: Path) -> Self | None:
        """The folder that this recording is a visit or a load test of, if any."""
        visits = recording.absolute().parent
        inside = visits.name in (VISITS, LOAD_TESTS) and is_bridge_folder(visits.parent)
        return cls.open(visits.parent) if inside else None

    @property
    def bridge(self) -> Bridge:
        described: list[Bridge | None] = [getattr(self.description, kind) for kind in KINDS]
        return next(filter(None, described))

    @property
    def vehicle(self) -> Vehicle:
        return self.description.vehicle

    @property
    def register(self) -> Register:
        return self.description.particulars

    @property
    def baseline(self) -> Path | None:
        return self.visit(self.description.baseline) if self.description.baseline else None

    @property
    def reports(self) -> Path:
        return self.path / "reports"

    @property
    def models(self) -> Path:
        return self.path / "models"

    def visit(self, name: str) -> Path:
        return self.path / VISITS / name

    def visits(self, unfinished_too: bool = False) -> list[Path]:
        """Oldest first: visits are named after their day."""
        return _in_order(self.path / VISITS, unfinished_too)

    def load_tests(self, unfinished_too: bool = False) -> list[Path]:
        return _in_order(self.path / LOAD_TESTS, unfinished_too)

    def unfinished_visit(self) -> Path | None:
        """The recording of a visit or a load test that was interrupted, and can be resumed."""
        recordings = (*self.visits(True), *self.load_tests(True))
        return max(filter(has_journal, recordings), key=lambda path: path.name, default=None)

    def new_visit_path(self, day: date | None = None, load_test: bool = False) -> Path:
        folder = make_folder(self.path / (LOAD_TESTS if load_test else VISITS))
        return fresh_path(folder, (day or date.today()).isoformat(), ".h5")

    def described_as(self, bridge: Bridge, vehicle: Vehicle) -> Self:
        """Visits keep the description that they were made with, until they are corrected."""
        if not bridge.identity.strip():
            raise InputError("give the bridge a name or number")
        plan = self.description.plan
        if bridge.kind != self.bridge.kind:  # another kind's spacing and perches mean nothing
            plan = PlanChoice(drones=bridge.usual_drones, max_perch_s=plan.max_perch_s)
        return self._changed(**_by_kind(bridge), vehicle=vehicle, plan=plan)

    def registered_as(self, register: Register) -> Self:
        return self._changed(particulars=register)

    def planned_as(self, plan: PlanChoice, vehicle: Vehicle) -> Self:
        return self._changed(plan=plan, vehicle=vehicle)

    def with_baseline(self, visit: Path) -> Self:
        if self.visit(visit.name) not in self.visits():
            raise InputError(f"{visit.name}: is not one of the visits in {self.path}")
        return self._changed(baseline=visit.name)

    def repaired_before(self, visit: Path) -> Self:
        """That visit becomes the baseline, and stays a reference of the history for good."""
        repairs = self.with_baseline(visit).description.repairs
        return self._changed(repairs=tuple(sorted({*repairs, visit.name})))

    def _changed(self, **changes: Any) -> Self:
        self.open(self.path).description.model_copy(update=changes).save(
            self.path / DESCRIPTION_FILE
        )
        return self.open(self.path)


def is_bridge_folder(path: Path) -> bool:
    return (path / DESCRIPTION_FILE).is_file()


def file_stem(name: str) -> str:
    """A name in any script, without what a file system would refuse or misread."""
    stem = re.sub(r"""[\s\x00-\x1f<>:"'/\\|?*.,;=&]+""", "-", name)[:50].strip("-") or "bridge"
    is_windows_device = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)[0-9¹²³]", stem)
    return f"{stem}-bridge" if is_windows_device else stem


def _by_kind(bridge: Bridge) -> dict[str, Any]:
    return dict.fromkeys(KINDS) | {bridge.kind: bridge}


def _in_order(folder: Path, unfinished_too: bool) -> list[Path]:
    paths = (path for path in recordings_in(folder) if unfinished_too or path.exists())
    return sorted(paths, key=lambda path: re.sub(r"\d+", _padded, path.stem))


def _padded(digits: re.Match[str]) -> str:
    return digits.group().zfill(9)
