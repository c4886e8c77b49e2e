"""The finding on the bridge diagram, its evidence, and the way to a signed report."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from spanperch.display.tla_map import TlaMap, tla_map
from spanperch.kinds.planner import planner_of
from spanperch.kinds.wording import wording_of
from spanperch.records.baselines import BaselineChoice
from spanperch.records.case import Case
from spanperch.records.preferences import preferences
from spanperch.records.review import Corrections, Revision
from spanperch.records.visits import correct_descriptions, is_misdescribed
from spanperch.report.report import Report
from spanperch.views.background import Progress
from spanperch.views.diagram import finding_diagram, recorded_scene
from spanperch.views.figure_view import FigureView
from spanperch.views.file_dialogs import RECORDINGS, ask_to_open, ask_to_save
from spanperch.views.pages.assessment import AssessmentCard
from spanperch.views.pages.evidence import Evidence
from spanperch.views.pages.page import CasePage, Workspace
from spanperch.views.pages.verdict_card import VerdictCard
from spanperch.views.quantities import current_units
from spanperch.views.reports import SUFFIXES, write_report
from spanperch.views.viewer import open_in_viewer
from spanperch.views.widgets import (
    Question,
    button,
    card,
    choice,
    column,
    confirm,
    label,
    panel,
    row,
)
from spanperch.wording import visit_date
from spanperch_core.errors import InputError, in_window
from spanperch_models.vibration import Vibration, vibration_of

type _Signals = tuple[TlaMap | None, list[Vibration]]
# A revision, what its samples show, why it is out of date, and whether it has just been made.
type _Loaded = tuple[Revision, _Signals, str, bool]


def _signals_of(case: Case, corrections: Corrections) -> _Signals:
    analysed = corrections.applied_to(case.recording)
    return tla_map(analysed), vibration_of(analysed)


class ResultPage(CasePage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._shown_case: Case | None = None
        self._signals: _Signals = None, []
        self._last_report: Path | None = None
        self.revision: Revision | None = None
        self.title, self._subtitle = label(role="title"), label(role="small", wrap=True)
        self.revisions = choice({})
        self.revisions.setAccessibleName("Revision")
        self.revisions.setSizeAdjustPolicy(self.revisions.SizeAdjustPolicy.AdjustToContents)
        self.revisions.activated.connect(lambda index: self._load(self.case.revisions[index]))
        self.diagram = FigureView("The bridge and its finding", 150)
        self.evidence, self.verdict, self.assessment = Evidence(), VerdictCard(), AssessmentCard()
        self.reveal_button = button("Reveal the truth", self._draw, "primary")
        self.reveal_button.setCheckable(True)
        self.closer_button = button("Plan closer passes", self._plan_closer)
        self.compare_button = button("Compare with…", self._choose_baseline)
        self.alone_button = button("Without the baseline", lambda: self.analyse(False))
        self.describe_button = button("Use the corrected description", self._correct_description)
        self.analyse_button = button("Analyse again", self.analyse, shortcut="F5")
        self.sign_button = button("Sign off…", self.sign_off)
        self.report_button = button("Save the report…", role="primary")
        self.report_button.setMenu(menu := QMenu(self))
        self.save_actions = {
            suffix: menu.addAction(f"As {suffix[1:].upper()}…", partial(self.save_report, suffix))
            for suffix in SUFFIXES
        }
        self.save_actions[".pdf"].setShortcut("Ctrl+P")
        self.addAction(self.save_actions[".pdf"])
        self._open_button = button("Open it", self._open_report)
        self.busy.stopped.connect(self._draw)
        self._views = column((card(self.diagram, margin=6), 3), (self.evidence, 2))
        side = panel(
            column(
                (self.verdict, 1),
                self.assessment,
                row((self.sign_button, 1), (self.report_button, 1)),
                spacing=10,
            )
        )
        side.setFixedWidth(420)
        self.lay_out(
            row(
                (column(self.title, self._subtitle, spacing=0), 1),
                self.reveal_button,
                self.closer_button,
                self.compare_button,
                self.alone_button,
                self.describe_button,
                self.analyse_button,
                self.revisions,
            ),
            row((self.busy, 1), self._open_button),
            (
                row(
                    (self._views, 1),
                    side,
                    spacing=12,
                ),
                1,
            ),
        )

    def refresh(self) -> None:
        case = self.case
        if case is not self._shown_case:
            self._shown_case, self.revision = case, None
            self.busy.cancel()
            self.busy.say()
            self.reveal_button.setChecked(False)
        if not self.busy.busy and (case.latest or case.is_quick_to_analyse):
            self._load(self.revision or case.latest)
        self._draw()

    def finish(self) -> None:
        self.assessment.save()

    def analyse(self, baseline: BaselineChoice = None) -> None:
        self.assessment.save()
        self._load(None, baseline)

    def sign_off(self) -> None:
        case, revision = self.case, self.revision
        if revision and revision.sign_off:
            return self._countersign(revision)
        if revision is None or not self.assessment.save(even_if_untouched=True):
            return
        if not (name := case.review.assessment.inspector.strip()):
            self.assessment.inspector.setFocus()
            return self.busy.say("Enter your name as “Inspector”, then sign off.", "warning")
        detail = (
            f"{wording_of(revision.finding).headline()}.\nThis finding and your assessment will be "
            "kept exactly as they are. Analysing again adds a new revision."
        )
        if confirm(self, f"Sign off revision {revision.number} as {name}?", detail, "Sign off"):
            self._start(
                "Signing off", lambda _: (case.sign_off(revision), self._signals, "", False)
            )

    def _countersign(self, revision: Revision) -> None:
        case, question = self.case, f"Sign revision {revision.number} as its reviewer?"
        self.review = Question(
            self, question, "You must not be its inspector.", "Sign", "Your name"
        )
        name = self.review.answer.text
        self.review.accepted.connect(lambda: self._start("Signing", partial(signed, name())))

        def signed(reviewer: str, _: Progress) -> _Loaded:
            return case.countersign(revision.number, reviewer), self._signals, "", False

        self.review.open()

    def save_report(self, suffix: str) -> None:
        if self.revision is None:
            return
        is_whole = self.assessment.save(even_if_untouched=True)
        report = Report(self.case, self.revision, current_units(), preferences().paper)
        folder = self.case.folder.reports if self.case.folder else self.case.path.parent
        suggested = report.fresh_path(folder, suffix)
        if not (target := ask_to_save(self, "Save the report", suggested, SUFFIXES)):
            return

        def saved(_: None) -> None:
            self._last_report = target.path
            if is_whole:
                self.busy.say(f"Saved {target.path}", "good")
            else:
                self.busy.say(f"Saved {target.path} without your unsaved assessment.", "warning")
            self._open_button.show()

        self.busy.start("Writing the report", lambda _: write_report(report, *target), saved)

    def _load(self, revision: Revision | None, baseline: BaselineChoice = None) -> None:
        """Show a revision, or a new analysis for None."""
        case = self.case
        may_renew = self.revision is None and case.is_quick_to_analyse

        def work(progress: Progress) -> _Loaded:
            outdated = case.why_outdated(revision) if revision and case.is_latest(revision) else ""
            # Never open on a stale verdict.
            if revision and not (outdated and may_renew and not revision.sign_off):
                return revision, _signals_of(case, revision.corrections), outdated, False
            with ThreadPoolExecutor(1, "spanperch-signals") as beside:
                signals = beside.submit(_signals_of, case, case.review.corrections)
                return case.analyse(progress, baseline), signals.result(), "", True

        self._start("Checking the recording" if revision else "Analysing", work, baseline)

    def _start(
        self, text: str, work: Callable[[Progress], _Loaded], baseline: BaselineChoice = None
    ) -> None:
        case = self.case

        def done(loaded: _Loaded) -> None:
            if baseline is not None:
                case.chosen_baseline = baseline  # it has proved usable
            self._loaded(case, *loaded)

        self.busy.start(text, work, done)
        self._draw()

    def _loaded(
        self, case: Case, revision: Revision, signals: _Signals, outdated: str, is_new: bool
    ) -> None:
        if case is not self._shown_case:
            return
        first = self.revision is None
        self.revision, self._signals = case.add(revision) if is_new else revision, signals
        if outdated:
            self.busy.say(f"{outdated} Press “Analyse again”.", "warning")
        elif revision.baseline_note:
            self.busy.say(revision.baseline_note, "warning")
        try:
            if is_new and (case.folder or case.review.revisions):
                case.save()
        except InputError as error:
            self.busy.say(f"This analysis is shown but not saved: {error}", "warning")
        self._draw()
        if first:
            self.evidence.show_tab("Data quality" if revision.finding.pass_faults else None)

    def _draw(self) -> None:
        if (case := self._shown_case) is None:
            return
        revision, recording = self.revision, case.recording
        self.title.setText(case.name)
        facts = [
            case.path.name,
            *([f"recorded {visit_date(recording)}"] * bool(recording.recorded_at)),
        ]
        if revision and revision.finding.baseline:
            facts.append(f"baseline {revision.finding.baseline}")
        self._subtitle.setText(" · ".join(facts))
        planted = (
            self.workspace.planted
            if self.workspace.planted and self.workspace.planted.path == case.path
            else None
        )
        self.reveal_button.setVisible(bool(planted and revision))
        revealed = planted.simulation if planted and self.reveal_button.isChecked() else None
        self.reveal_button.setText("Hide the truth" if revealed else "Reveal the truth")
        scene = recorded_scene(
            revision.corrections.applied_to(recording) if revision else recording
        )
        if revision:
            scene = replace(scene, finding=revision.finding)
            self.verdict.show_finding(revision.finding, scene.bridge, revealed)
            self.evidence.show_revision(case, revision, self._signals[0])
            self.evidence.show_vibration(self._signals[1])
        elif self.busy.busy:
            self.verdict.show_waiting("Analysing…", "The verdict will appear here.")
        else:
            self.verdict.show_waiting("Not analysed yet", "Press “Analyse” to get a verdict.")
        self.diagram.show_figure(finding_diagram(replace(scene, planted=revealed)))
        self._views.setStretch(0, 0 if scene.bridge is None else 4 if scene.bridge.has_width else 3)
        self.assessment.show_case(case, revision)
        self._enable(case, revision)

    def _enable(self, case: Case, revision: Revision | None) -> None:
        self.revisions.clear()
        for each in case.revisions:
            self.revisions.addItem(
                f"Revision {each.number}, {'signed' if each.sign_off else 'draft'}"
            )
        self.revisions.setCurrentIndex(revision.number - 1 if revision else -1)
        for part in (self.revisions, self.evidence):
            part.setVisible(revision is not None)
        self._open_button.hide()
        ready = revision is not None and not self.busy.busy
        signed = revision and revision.sign_off
        self.analyse_button.setText("Analyse again" if revision else "Analyse")
        self.analyse_button.setEnabled(not self.busy.busy)
        second = signed and signed.countersignature
        words = "Sign as its reviewer…" if signed else "Sign off…"
        self.sign_button.setText(f"Reviewed {second.signed_at:%Y-%m-%d}" if second else words)
        self.sign_button.setEnabled(
            bool(ready and revision and not second and (signed or case.is_latest(revision)))
        )
        self.report_button.setEnabled(ready)
        self.save_actions[".pdf"].setEnabled(ready)  # its shortcut would cancel the work under way
        self.describe_button.setVisible(self._is_misdescribed(case))
        self.alone_button.setVisible(bool(revision and revision.baseline_note))
        self.closer_button.setVisible(bool(case.folder and revision and revision.finding.cracks))

    def _is_misdescribed(self, case: Case) -> bool:
        folder = self.workspace.folder
        is_open = folder and case.folder and folder.path == case.folder.path
        return is_misdescribed(case.bridge, folder if is_open else case.folder)

    def _correct_description(self) -> None:
        if not self.case.folder:
            return
        try:
            correct_descriptions(self.case.folder.open(self.case.folder.path))
            self.case.save()
        except InputError as error:
            return self.busy.say(in_window(error), "danger")
        self.analyse()

    def _choose_baseline(self) -> None:
        title = "Compare with an earlier recording of this bridge"
        if path := ask_to_open(self, title, RECORDINGS, self.case.path.parent):
            self.analyse(path)

    def _plan_closer(self) -> None:
        if not (self.case.folder and self.revision):
            return
        try:
            if self.workspace.visit_under_way:
                raise InputError("a visit is under way; finish it before planning another")
            folder = self.case.folder.open(self.case.folder.path)
            choice = planner_of(folder).closer(self.revision.finding)
            self.workspace.folder = folder.planned_as(choice, folder.vehicle)
        except InputError as error:
            return self.busy.say(in_window(error), "danger")
        self.go.emit("Plan")

    def _open_report(self) -> None:
        if self._last_report:
            open_in_viewer(self._last_report)
