"""Weak piers, planted for the demo."""

from spanperch.kinds.frame.simulation import FrameSimulation
from spanperch.kinds.simulation import Simulation
from spanperch.views.kinds.planting import Planting
from spanperch.views.widgets import captioned, choice, row
from spanperch_core.piers import PIER_STATES

_PLANTED = (2, 0, 1, 0)
_RECORD_S = 20.0


class FramePlanting(Planting):
    title = "A frame, with weak piers"

    def __init__(self) -> None:
        super().__init__()
        self.piers = [choice({s.capitalize(): s for s in PIER_STATES}) for _ in _PLANTED]
        for box, index in zip(self.piers, _PLANTED, strict=True):
            box.setCurrentIndex(index)
            box.currentIndexChanged.connect(self.edited)
        self.setLayout(row(*((captioned(f"Pier {k}", b), 1) for k, b in enumerate(self.piers, 1))))

    def simulation(self, conditions: str) -> Simulation:
        states = tuple(box.currentData() for box in self.piers)
        return FrameSimulation(states, 2 * len(states), _RECORD_S, conditions=conditions)
