"""The open recording's modes, for any bridge."""

from spanperch.views.modal.modes_view import ModesView
from spanperch.views.pages.page import CasePage, Workspace


class ModesPage(CasePage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._shown: object = None
        self.view = ModesView()
        self.lay_out(self.view)

    def refresh(self) -> None:
        recording, corrections = self.case.recording, self.case.review.corrections
        if (recording, corrections) != self._shown:
            self._shown = (recording, corrections)
            self.view.set_recording(corrections.applied_to(recording))
