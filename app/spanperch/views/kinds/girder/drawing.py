"""A beam and its finding."""

from PySide6.QtCore import QRectF

from spanperch.kinds.girder.wording import clear_of_cracks
from spanperch.views.drawing.canvas import Canvas, Figure
from spanperch.views.drawing.charts import draw_along_span, mode_shapes
from spanperch.views.drawing.line_shape import draw_line_shape
from spanperch.views.drawing.scene import Scene
from spanperch.views.kinds.drawing import Drawing
from spanperch.views.kinds.girder.elevation import draw_girder
from spanperch.views.kinds.girder.section import section_and_plan
from spanperch_core.finding import Finding
from spanperch_core.girder import Girder
from spanperch_core.girder_evidence import AlongSpan, GirderEvidence
from spanperch_core.vehicle import Vehicle
from spanperch_models.modal.results import Mode, Point


class GirderDrawing(Drawing):
    bridge: Girder

    def elevation(self, canvas: Canvas, rect: QRectF, scene: Scene) -> None:
        draw_girder(canvas, rect, scene, self.bridge)

    def strips(self, finding: Finding) -> list[Figure]:
        # Without a verdict, the curves would claim more than the analysis does.
        if finding.verdict == "inconclusive" or not isinstance(finding.evidence, GirderEvidence):
            return []
        evidence, span_m = finding.evidence, self.bridge.span_m
        strips: list[Figure] = []
        if limit := evidence.detection_limit_pct:
            loss = "further loss" if finding.damage else "stiffness loss"
            title = f"Detection limit: the smallest {loss} found 9 times in 10"
            if new := _where_lower(evidence.new_damage_limit_pct, limit):
                title += " (dashed: if new)"
            solid, dashed = (
                clear_of_cracks(each, finding) if each else [] for each in (limit, new)
            )
            strips.append(
                lambda c, rect: draw_along_span(
                    c, rect, span_m, title, solid, 1, c.theme.accent, dashed
                )
            )
        if chance := evidence.crack_probability:
            words = "Probability of a crack in each short stretch"
            strips.append(
                lambda c, rect: draw_along_span(
                    c, rect, span_m, words, [chance], 100, c.theme.danger
                )
            )
        return strips

    def details(self) -> Figure:
        return section_and_plan(self.bridge)

    def caption(self, vehicle: Vehicle) -> str:
        return (
            f"As a simple beam it would ring at {self.bridge.first_frequency_hz:.1f} Hz. "
            f"The vehicle crosses in {vehicle.crossing_s(self.bridge.span_m):.1f} s."
        )

    def fitted_shapes(self, finding: Finding) -> tuple[Figure, int] | None:
        modes = finding.evidence.modes if isinstance(finding.evidence, GirderEvidence) else ()
        return (mode_shapes(modes, self.bridge.span_m), len(modes)) if modes else None

    def mode_shape(
        self, canvas: Canvas, rect: QRectF, mode: Mode, points: tuple[Point, ...], swing: float
    ) -> None:
        draw_line_shape(canvas, rect, mode, points, self.bridge.span_m, swing)


def _where_lower(new: AlongSpan | None, limit: AlongSpan) -> AlongSpan | None:
    """New damage is also found wherever any damage would be. None if the baseline adds nothing."""
    if new is None or new.positions_m != limit.positions_m:
        return new
    values = tuple(map(min, new.values, limit.values, strict=True))
    return None if values == limit.values else AlongSpan(new.positions_m, values)
