"""A deck and its finding."""

from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from spanperch.kinds.deck.wording import deck_evidence, limit_map
from spanperch.views.drawing.canvas import Canvas, Figure
from spanperch.views.drawing.scene import Scene
from spanperch.views.kinds.deck.limit_map import draw_limit_map
from spanperch.views.kinds.deck.plan_view import PlanView, draw_deck
from spanperch.views.kinds.deck.sections import draw_cross_section, draw_side
from spanperch.views.kinds.deck.shape_view import draw_shape, shapes_figure
from spanperch.views.kinds.drawing import Drawing
from spanperch_core.deck import Deck
from spanperch_core.finding import Finding
from spanperch_core.location import Location
from spanperch_core.vehicle import Vehicle
from spanperch_models.modal.results import ModalAnalysis, Mode, Point

_MOST_SHAPES = 10


class DeckDrawing(Drawing):
    bridge: Deck

    height: ClassVar[int] = 230
    view: ClassVar[str] = "Plan, with the left edge at the top"

    def elevation(self, canvas: Canvas, rect: QRectF, scene: Scene) -> None:
        draw_deck(canvas, rect, scene, self.bridge)

    def location_at(self, rect: QRectF, scene: Scene, point: QPointF) -> Location:
        return PlanView.of_scene(self.bridge, rect, scene).location_at(point.x(), point.y())

    def strips(self, finding: Finding) -> list[Figure]:
        strips: list[Figure] = []
        if shown := limit_map(finding):
            loss = "a new loss" if shown[1] else "a further loss" if finding.damage else "a loss"
            title = f"Detection limit for {loss}"
            strips.append(partial(draw_limit_map, deck=self.bridge, limit=shown[0], title=title))
        if finding.cracks:
            strips.append(partial(draw_side, deck=self.bridge, finding=finding))
        return strips

    def details(self) -> Figure:
        return partial(draw_cross_section, deck=self.bridge)

    def caption(self, vehicle: Vehicle) -> str:
        return f"The test truck crosses in {self.bridge.crossing_s(vehicle):.1f} s."

    def fitted_shapes(self, finding: Finding) -> tuple[Figure, int] | None:
        modes = deck_evidence(finding).modes[:_MOST_SHAPES]
        return (shapes_figure(self.bridge, modes), len(modes)) if modes else None

    def predicted_hz(self, analysis: ModalAnalysis) -> dict[Mode, float | None]:
        from spanperch_models.deck.prediction import beside_prediction

        drawn = (mode.predicted_frequency_hz for mode in beside_prediction(self.bridge, analysis))
        return dict(zip(analysis.modes, drawn, strict=False))

    def mode_shape(
        self, canvas: Canvas, rect: QRectF, mode: Mode, points: tuple[Point, ...], swing: float
    ) -> None:
        places = np.array([(p.location.along_m, p.location.across_m) for p in points], float)
        if np.isnan(places).all(axis=0).any():
            super().mode_shape(canvas, rect, mode, points, swing)
        else:
            draw_shape(canvas, rect, self.bridge, places, mode.shape, swing)
