"""What one pass's analysis saw: singular values, and a stabilisation diagram to pick from."""

from dataclasses import dataclass, replace

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.recording import Pass, Recording
from spanperch_models.modal.channels import distinct_points
from spanperch_models.modal.fdd import singular_values, spaced_frequencies_hz
from spanperch_models.modal.identify import all_segments
from spanperch_models.modal.joining import Detection, merge
from spanperch_models.modal.results import Mode, Point
from spanperch_models.modal.segments import MAX_FREQUENCY_HZ, SpectralSegment
from spanperch_models.modal.ssi import Subspace


@dataclass(frozen=True, eq=False)
class DiagramPole:
    frequency_hz: float
    damping_ratio: float
    order: int
    stable: bool
    segment: SpectralSegment
    subspace: Subspace
    index: int

    def as_mode(self, points: tuple[Point, ...]) -> Mode:
        """Its shape covers this pass's points only."""
        place = distinct_points([points, self.segment.points])[1]
        places = tuple(place[point] for point in self.segment.points)
        return merge(
            [Detection(self.subspace.pole(self.index), 0, self.segment.pass_name, places)], points
        )


@dataclass(frozen=True, eq=False)
class PassPicture:
    """`singular_values` is [value, frequency], in (m/s²)²/Hz."""

    frequencies_hz: Floats
    singular_values: Floats
    poles: tuple[DiagramPole, ...]


def picture_of(recording: Recording, one_pass: Pass) -> PassPicture:
    """Where a pass has several segments, each frequency is shown from one of them."""
    segments = list(all_segments(replace(recording, passes=(one_pass,)), MAX_FREQUENCY_HZ, []))
    frequencies, values, poles = [], [], []
    above_hz = np.inf
    for segment in reversed(segments):
        low_hz, high_hz = segment.range_hz[0], min(segment.range_hz[1], above_hz)
        at_hz = spaced_frequencies_hz(low_hz, high_hz, segment.duration_s)
        if len(at_hz) < 2:
            continue
        above_hz = low_hz
        frequencies.append(at_hz)
        values.append(singular_values(segment.spectrum, segment.duration_s, at_hz))
        for band in segment.bands():
            subspace = Subspace(band)
            diagram = subspace.diagram
            stable = {int(index) for _, members in subspace.clusters() for index in members}
            poles += [
                DiagramPole(
                    float(frequency_hz),
                    float(diagram.damping_ratios[index]),
                    int(diagram.orders[index]),
                    index in stable,
                    segment,
                    subspace,
                    index,
                )
                for index, frequency_hz in enumerate(diagram.frequencies_hz)
                if band.kept_hz[0] <= frequency_hz <= min(band.kept_hz[1], high_hz)
            ]
    if not values:
        return PassPicture(np.empty(0), np.empty((0, 0)), ())
    return PassPicture(np.concatenate(frequencies[::-1]), np.hstack(values[::-1]), tuple(poles))
