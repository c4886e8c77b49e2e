"""A recording opened for review: analysing it, correcting it, and signing off a finding."""

import contextlib
import os
import shutil
import threading
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spanperch.records.assessment import Assessment, Photo
from spanperch.records.baselines import (
    Baseline,
    BaselineChoice,
    BaselineRule,
    analyze_against,
    kept_baseline,
)
from spanperch.records.document import make_folder
from spanperch.records.folder import BridgeFolder
from spanperch.records.opening import open_recording
from spanperch.records.paths import recording_path, review_path
from spanperch.records.register import Register
from spanperch.records.review import Corrections, Countersignature, Revision, SignOff
from spanperch.records.review_files import load_review, photo_folder, save_review
from spanperch.records.stored_modes import paths_since
from spanperch.records.trained import model_for
from spanperch.wording import bridge_name
from spanperch_core.bridge import Bridge
from spanperch_core.errors import InputError
from spanperch_core.files import replacing, sha256_of
from spanperch_core.finding import Finding
from spanperch_models.version import analysis_version

MAX_PHOTO_BYTES = 40 << 20
_QUICK_SAMPLES = 40_000_000
_PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png")
_writing = threading.Lock()


class Case:
    """Opening one writes nothing. An analysis is a draft until something is saved with it.

    Many cases can share one `rule`, so that their folder is searched for baselines once.
    """

    def __init__(
        self, path: Path, baseline: BaselineChoice = None, rule: BaselineRule | None = None
    ) -> None:
        self.path = path = recording_path(path)
        self.recording = open_recording(path)
        self.review = load_review(self.recording)
        self.folder = BridgeFolder.around(path)
        self.chosen_baseline = baseline
        self._rule = rule
        self._draft: Revision | None = None

    @property
    def name(self) -> str:
        """The bridge's, from the recording or else from its folder."""
        named = self.recording.bridge and self.recording.bridge.identity
        return (
            self.folder.bridge.identity
            if self.folder and not named
            else bridge_name(self.recording)
        )

    @property
    def bridge(self) -> Bridge | None:
        """As its description now stands."""
        return self.review.corrections.bridge or self.recording.bridge

    @property
    def revisions(self) -> tuple[Revision, ...]:
        return (*self.review.revisions, *([self._draft] if self._draft else []))

    @property
    def latest(self) -> Revision | None:
        return self.revisions[-1] if self.revisions else None

    def baseline(self, choice: BaselineChoice = None) -> Baseline | None:
        choice = self.chosen_baseline if choice is None else choice
        return (self._rule or BaselineRule()).choose(self.path, choice)

    @property
    def is_quick_to_analyse(self) -> bool:
        """Small enough to analyse unasked, without crowding a laptop's memory."""
        channels = (channel for one in self.recording.passes for channel in one.channels)
        return sum(len(channel.samples) for channel in channels) <= _QUICK_SAMPLES

    def revision(self, number: int) -> Revision:
        for revision in self.revisions:
            if revision.number == number:
                return revision
        raise InputError(f"{self.path}: has no revision {number}; it has {len(self.revisions)}")

    def is_latest(self, revision: Revision) -> bool:
        return revision.number == len(self.revisions)

    def assessment_of(self, revision: Revision | None) -> Assessment:
        return (
            revision.sign_off.assessment
            if revision and revision.sign_off
            else self.review.assessment
        )

    def register_of(self, revision: Revision) -> Register:
        signed = revision.sign_off and revision.sign_off.register
        return signed or (
            self.folder.open(self.folder.path).register if self.folder else Register()
        )

    def analyse(
        self, progress: Callable[[float], None] = lambda _: None, choice: BaselineChoice = None
    ) -> Revision:
        """Changes nothing, so it may run on any thread. Give the result to `add`."""
        corrections, baseline = self.review.corrections, self.baseline(choice)
        progress(0.0)
        recording = corrections.applied_to(self.recording)
        finding = analyze_against(recording, baseline, None, kept_baseline, progress)
        progress(1.0)
        return self.revision_against(finding, corrections, baseline)

    def revision_against(
        self, finding: Finding, corrections: Corrections, baseline: Baseline | None
    ) -> Revision:
        revision = self.revision_of(finding, corrections)
        if baseline is None:
            return revision
        path = baseline.path
        with contextlib.suppress(ValueError):  # on another drive, it is not remembered
            route = Path(os.path.relpath(path, self.path.parent)).as_posix()
            revision = replace(revision, baseline_path=None if baseline.problem else route)
        if note := finding.baseline_note:
            refused = _sha256_if_any(path)
            return replace(revision, baseline_note=note, refused_baseline_sha256=refused)
        return replace(
            revision, baseline_sha256=sha256_of(path), baseline_corrections=_corrections_of(path)
        )

    def revision_of(self, finding: Finding, corrections: Corrections) -> Revision:
        # Names only: a bridge folder travels, and its reports go to other people.
        baseline = finding.baseline and Path(finding.baseline).name
        finding = replace(finding, file=self.path.name, baseline=baseline)
        return Revision(0, _now(), finding, corrections, sha256_of(self.path), version("spanperch"))

    def add(self, revision: Revision) -> Revision:
        """Keep an analysis as the draft. An earlier draft that was never saved is dropped."""
        self._draft = replace(revision, number=len(self.review.revisions) + 1)
        return self._draft

    def current(self, progress: Callable[[float], None] = lambda _: None) -> Revision:
        """The latest revision if it still stands, and otherwise a fresh draft."""
        latest = self.latest
        if latest is None or self.why_outdated(latest):
            return self.add(self.analyse(progress))
        return latest

    def why_outdated(self, revision: Revision) -> str:
        """What analysing again would do differently; empty if nothing. Reads the files whole."""
        if revision.recording_sha256 != sha256_of(self.path):
            return "The recording has changed since this analysis."
        if revision.sign_off:  # it stands until another is asked for
            is_asked = self.chosen_baseline is not None
            return _baseline_change(revision, self.baseline()) if is_asked else ""
        made_by = revision.software, revision.finding.model_versions.get("analysis")
        if made_by != (version("spanperch"), analysis_version()):
            return "This analysis was made by another release."
        if revision.corrections != self.review.corrections:
            return "The corrections have changed since this analysis."
        if why := _baseline_change(revision, baseline := self.baseline()):
            return why
        if baseline and revision.finding.baseline:
            since = tuple(path.name for path in paths_since(baseline.path, self.path))
            if since != revision.finding.visits_since:
                return "The visits since the baseline have changed since this analysis."
        if self.folder:
            trained, _ = model_for(revision.corrections.applied_to(self.recording))
            if (trained and trained.name) != revision.finding.trained_model:
                return "The bridge's trained model has changed since this analysis."
        return ""

    def save(self, **changes: Any) -> None:
        """Write the draft and any changes onto the review as it now is on disk."""
        with _writing:
            stored = load_review(self.recording)
            revisions = stored.revisions
            if self._draft:
                revisions += (replace(self._draft, number=len(revisions) + 1),)
            review = stored.model_copy(update={"revisions": revisions, **changes})
            save_review(review, self.recording)
            self.review, self._draft = review, None

    def correct(self, corrections: Corrections) -> None:
        corrections.applied_to(self.recording)
        self.save(corrections=corrections)

    def assess(self, **changes: Any) -> None:
        self.save(assessment=replace(load_review(self.recording).assessment, **changes))

    def add_photo(self, source: Path, caption: str = "") -> None:
        """Copies are named after their content, so that none is ever replaced by another."""
        if source.suffix.lower() not in _PHOTO_SUFFIXES or not source.is_file():
            raise InputError(f"{source}: is not a JPEG or PNG file")
        if source.stat().st_size > MAX_PHOTO_BYTES:
            raise InputError(f"{source}: is larger than {MAX_PHOTO_BYTES >> 20} MiB")
        photo = Photo(sha256_of(source)[:16] + source.suffix.lower(), caption or source.stem)
        with replacing(make_folder(photo_folder(self.path)) / photo.file) as scratch:
            shutil.copyfile(source, scratch)
        others = (each for each in self.review.assessment.photos if each.file != photo.file)
        self.assess(photos=(*others, photo))

    def sign_off(self, seen: Revision) -> Revision:
        """Freeze the latest revision with the inspector's assessment as it stands."""
        if not self.review.assessment.inspector.strip():
            raise InputError("enter the inspector's name before signing off")
        if why := self.why_outdated(seen):
            raise InputError(f"{why} Analyse again before signing off.")
        self.save()
        *earlier, latest = self.review.revisions
        if latest.sign_off:
            raise InputError(f"revision {latest.number} is already signed off; analyse again first")
        if (latest.number, latest.analysed_at) != (seen.number, seen.analysed_at):
            raise InputError(f"revision {latest.number} is newer; read it before signing off")
        sign_off = SignOff(_now(), self.review.assessment, self.register_of(latest))
        self.save(revisions=(*earlier, signed := replace(latest, sign_off=sign_off)))
        return signed

    def countersign(self, number: int, reviewer: str) -> Revision:
        """A second person's check of a revision that its inspector has signed."""
        self.save()
        revision, name = self.revision(number), " ".join(reviewer.split())
        if not (sign_off := revision.sign_off):
            raise InputError(f"the inspector must sign revision {number} off first")
        if sign_off.countersignature:
            raise InputError(f"{sign_off.countersignature.reviewer} has already reviewed it")
        if name.casefold() in ("", " ".join(sign_off.assessment.inspector.split()).casefold()):
            raise InputError("enter the name of a reviewer, who is not the inspector")
        sign_off = replace(sign_off, countersignature=Countersignature(name, _now()))
        signed = replace(revision, sign_off=sign_off)
        self.save(revisions=tuple(signed if r is revision else r for r in self.review.revisions))
        return signed


def _baseline_change(revision: Revision, baseline: Baseline | None) -> str:
    changed = "The baseline has changed since this analysis."
    if baseline is None:
        return changed if revision.baseline_sha256 or revision.baseline_note else ""
    sha256 = sha256_of(baseline.path) if baseline.asked_for else _sha256_if_any(baseline.path)
    if sha256 is None:
        # Analysing again without a baseline that is now lost would lose information.
        return "" if revision.baseline_sha256 or revision.baseline_note else changed
    if sha256 == revision.refused_baseline_sha256 and not baseline.asked_for:
        return ""
    if revision.baseline_sha256 is None:
        return f"This analysis was made without the baseline, {baseline.path.name}."
    if sha256 != revision.baseline_sha256:
        return changed
    if _corrections_of(baseline.path) != revision.baseline_corrections:
        return "The baseline's corrections have changed since this analysis."
    return ""


def _sha256_if_any(path: Path) -> str | None:
    with contextlib.suppress(InputError):
        return sha256_of(path)
    return None


def _corrections_of(path: Path) -> Corrections:
    has_review = review_path(path).exists()
    return load_review(open_recording(path)).corrections if has_review else Corrections()


def _now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)
