"""The window: a bar of steps over the page for the current one."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton, QStackedWidget

from spanperch.records.folder import DESCRIPTION_FILE, BridgeFolder, is_bridge_folder
from spanperch.records.preferences import prefer, preferences, remember
from spanperch.units import UNITS
from spanperch.views.background import BusyBar, wait_for_preload
from spanperch.views.pages.page import Page, Workspace
from spanperch.views.quantities import apply_units, choose_units, current_units, measures
from spanperch.views.shortcuts import HOLD_KEY, show_shortcuts
from spanperch.views.specialist import for_specialists, specialist_button
from spanperch.views.theme import THEMES, apply_theme, current_theme
from spanperch.views.widgets import button, column, confirm, label, panel, row, set_tone
from spanperch.wording import SIMULATED, capitalised
from spanperch_core.errors import InputError, in_window

if TYPE_CHECKING:
    from spanperch.importers.inventory import Listed
    from spanperch.records.case import Case

# Each step's module in `pages`, and its class. Importing them late keeps the start quick.
_PAGES = {
    "Start": ("start", "StartPage"),
    "Bridge": ("bridge", "BridgePage"),
    "Plan": ("plan", "PlanPage"),
    "Acquire": ("acquire", "AcquirePage"),
    "Result": ("result", "ResultPage"),
    "Replay": ("replay", "ReplayPage"),
    "Modes": ("modes", "ModesPage"),
    "Folder": ("folder_table", "FolderPage"),
    "Train": ("train", "TrainPage"),
    "Demo": ("demo", "DemoPage"),
    "Load test": ("load_test", "LoadTestPage"),
}


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        apply_theme(THEMES[preferences().theme])
        apply_units(UNITS[preferences().units])
        self.workspace = Workspace()
        self.pages: dict[str, Any] = {}
        self.step = "Start"
        self.busy = BusyBar()
        self.busy.setContentsMargins(12, 10, 12, 0)
        self._stack = QStackedWidget()
        self.steps = {
            name: self._step_button(number % 10, name)
            for number, name in enumerate(_PAGES, 1)
            if name != "Load test"
        }
        self.simulated_badge = label(SIMULATED, "badge")
        self.simulated_badge.setFixedHeight(28)
        set_tone(self.simulated_badge, "warning")
        self.hold_button = button(f"Hold all ({HOLD_KEY})", self.hold_all, "danger")
        settings = button("Settings")
        settings.setMenu(self._settings_menu())
        self.specialist_button = specialist_button()
        for_specialists(self.steps["Train"])
        tools = row(self.simulated_badge, self.hold_button, self.specialist_button, settings)
        bar = panel(row(*self.steps.values(), None, tools, spacing=0), "bar")
        bar.setContentsMargins(8, 0, 12, 0)
        self.setCentralWidget(panel(column(bar, self.busy, (self._stack, 1), spacing=0)))
        for keys, action in (
            ("Ctrl+N", self.new_inspection),
            ("Ctrl+O", lambda: self.page("Start").ask_for_recording()),
            ("Ctrl+Shift+O", lambda: self.page("Start").ask_for_folder()),
            ("Ctrl+D", lambda: self.show_page("Demo")),
            ("Ctrl+T", self._next_theme),
            ("Ctrl+Q", self.close),
            ("F1", lambda: show_shortcuts(self)),
        ):
            QShortcut(QKeySequence(keys), self).activated.connect(action)
        measures.changed.connect(self._units_changed)
        # Stated, so that a long message squeezes its page and never pushes the window off screen.
        self.setMinimumSize(1040, 560)
        self.resize(1366, 720)
        self.show_page("Start")

    def page(self, name: str) -> Any:
        if name not in self.pages:
            module, class_name = _PAGES[name]
            if name not in ("Start", "Bridge"):
                wait_for_preload()
            made = getattr(importlib.import_module(f"{__package__}.pages.{module}"), class_name)
            page = self.pages[name] = made(self.workspace)
            page.go.connect(self.show_page)
            page.open_path.connect(self.open_path)
            page.open_case.connect(self.open_case)
            page.changed.connect(self._update_bar)
            if name == "Start":
                page.new_inspection.connect(self.new_inspection)
                page.from_inventory.connect(self.new_inspection)
            if name == "Acquire":
                page.hold_pressed.connect(self.hold_all)
            if name == "Replay":
                page.analyse.connect(lambda: self.show_page("Result").analyse())
            self._stack.addWidget(page)
        return self.pages[name]

    def show_page(self, name: str) -> Any:
        """The result of a load test has a page of its own."""
        case = self.workspace.case
        is_load_test = name == "Result" and case and case.recording.is_load_test
        page: Page = self.page("Load test" if is_load_test else name)
        self.step = name
        self.busy.say()
        page.refresh()
        self._stack.setCurrentWidget(page)
        self._update_bar()
        return page

    def new_inspection(self, listed: Listed | None = None) -> None:
        if self._is_free():
            self.workspace.folder = self.workspace.case = self.workspace.listed = None
            page = self.show_page("Bridge")
            if listed:
                page.start_from(listed)

    def open_path(self, path: Path) -> None:
        """A recording, a bridge folder, or a folder of either."""
        path = (path.parent if path.name == DESCRIPTION_FILE else path).absolute()
        if not path.is_dir():
            return self.busy.start(
                f"Opening {path.name}", lambda _: _open_case(path), self.open_case
            )
        if not self._is_free():
            return None
        try:
            folder = BridgeFolder.open(path) if is_bridge_folder(path) else None
        except InputError as error:
            return self.busy.say(in_window(error), "danger")
        self.workspace.folder, self.workspace.listed, self.workspace.case = folder, path, None
        remember(path)
        if folder and _was_interrupted(folder):
            self.show_page("Acquire")
        else:
            self.show_page(
                "Plan" if folder and not (folder.visits() or folder.load_tests()) else "Folder"
            )

    def open_case(self, case: Case) -> None:
        workspace = self.workspace
        workspace.case = case
        in_table = workspace.listed is not None and case.path.absolute().is_relative_to(
            workspace.listed
        )
        if not workspace.visit_under_way:
            workspace.folder = case.folder
            if not in_table:
                workspace.listed = case.folder.path if case.folder else None
        if case.folder or not in_table:
            remember(case.folder.path if case.folder else case.path)
        has_verdict = case.latest or (case.bridge and case.is_quick_to_analyse)
        self.show_page("Result" if has_verdict else "Replay")

    def hold_all(self) -> None:
        if "Acquire" in self.pages:
            self.pages["Acquire"].hold_all()
            self.show_page("Acquire")

    def closeEvent(self, event: QCloseEvent) -> None:
        detail = "Everything recorded so far is kept. Open this bridge again to resume the visit."
        if self.workspace.visit_under_way and not confirm(
            self, "Close during a visit?", detail, "Close"
        ):
            return event.ignore()
        self.finish()

    def finish(self) -> None:
        """Save what is unsaved, and stop all work."""
        for page in self.pages.values():
            page.finish()
        for bar in self.findChildren(BusyBar):
            bar.cancel()

    def _is_free(self) -> bool:
        if self.workspace.visit_under_way:
            self.busy.say("A visit is under way. Finish it on the Acquire page first.", "warning")
        return not self.workspace.visit_under_way

    def _step_button(self, number: int, name: str) -> QPushButton:
        step = button(name, lambda: self.show_page(name), "step")
        step.setCheckable(True)
        step.setToolTip(f"Shortcut: Ctrl+{number}")
        QShortcut(QKeySequence(f"Ctrl+{number}"), self).activated.connect(step.click)
        return step

    def _update_bar(self) -> None:
        workspace, acquire = self.workspace, self.pages.get("Acquire")
        needs = {
            **dict.fromkeys(("Plan", "Train"), workspace.folder),
            "Acquire": workspace.folder or (acquire and acquire.connected),
            **dict.fromkeys(("Result", "Replay", "Modes"), workspace.case),
            "Bridge": workspace.folder or self.step == "Bridge",
            "Folder": workspace.listed,
        }
        for name, step in self.steps.items():
            step.setEnabled(bool(needs.get(name, True)))
            step.setChecked(name == self.step)
        of_bridge = workspace.folder and workspace.folder.path == workspace.listed
        self.steps["Folder"].setText("Visits" if of_bridge else "Folder")
        self.simulated_badge.setVisible(
            self.steps[self.step].isEnabled() and self._current.simulated
        )
        self.hold_button.setVisible(bool(acquire and acquire.connected))
        self.steps["Acquire"].setText(
            "Acquire ⚠" if acquire and acquire.needs_attention else "Acquire"
        )
        title = (
            workspace.folder.bridge.identity
            if workspace.folder
            else workspace.case and workspace.case.path.name
        )
        self.setWindowTitle(f"{title} – Spanperch" if title else "Spanperch")

    def _units_changed(self) -> None:
        self._current.refresh()

    @property
    def _current(self) -> Page:
        return cast(Page, self._stack.currentWidget())

    def _next_theme(self) -> None:
        names = list(THEMES)
        _choose_theme(names[(names.index(current_theme().name) + 1) % len(names)])

    def _settings_menu(self) -> QMenu:
        menu = QMenu(self)
        groups = (
            (THEMES, "{} theme", _choose_theme),
            (UNITS, "{} units", choose_units),
            (("A4", "Letter"), "{} paper", lambda name: prefer(paper=name)),
        )
        options: dict[str, QAction] = {}
        for names, pattern, choose in groups:
            group = QActionGroup(menu)
            for name in names:
                text = pattern.format(capitalised(name))
                action = options[name] = group.addAction(menu.addAction(text))
                action.setCheckable(True)
                action.triggered.connect(lambda _=False, c=choose, n=name: c(n))
            menu.addSeparator()
        menu.addAction("Keyboard shortcuts", lambda: show_shortcuts(self))

        def tick_current() -> None:
            for name in (current_theme().name, current_units().name, preferences().paper):
                options[name].setChecked(True)

        menu.aboutToShow.connect(tick_current)
        return menu


def _choose_theme(name: str) -> None:
    apply_theme(THEMES[name])
    prefer(theme=name)


def _was_interrupted(folder: BridgeFolder) -> bool:
    """A visit that was stopped and then analysed was stopped on purpose."""
    wait_for_preload()
    from spanperch.fieldwork.acquisition import interrupted_visit
    from spanperch.records.paths import review_path

    try:
        stopped = interrupted_visit(folder)
    except InputError:
        return False  # the table of visits gives the cause
    return stopped is not None and not review_path(stopped.path).exists()


def _open_case(path: Path) -> Case:
    from spanperch.records.case import Case

    return Case(path)
