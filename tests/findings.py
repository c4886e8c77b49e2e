"""Findings written out in full, for tests of what is done with one."""

import numpy as np

from spanperch_core.change import ModalChange, ModeChange
from spanperch_core.finding import Damage, Finding, PassFault
from spanperch_core.frame import Frame
from spanperch_core.frame_evidence import CnnEstimate, FrameEvidence, PierFinding
from spanperch_core.girder_evidence import AlongSpan, FittedMode, GirderEvidence, NetworkEstimate
from spanperch_models.version import analysis_version

_VERSIONS = {"analysis": analysis_version(), "wavenet": "abc123"}
AWKWARD_NAME = "=SUM(A1) <b>Мост</b> & Γέφυρα"
FRAME = Frame((45, 80, 80, 80, 45), (20, 30, 30, 20), 2549, 10, 25, 34e9, 9, 12, 32e9, "Viaduct")
_ALONG_M = np.linspace(0, 10, 101)


def _curve(values, positions_m=_ALONG_M):
    return AlongSpan(tuple(positions_m.tolist()), tuple(values.tolist()))


_SHAPE = _curve(np.sin(np.pi * _ALONG_M / 10))
_LIMIT = _curve(6 + (_ALONG_M - 5) ** 2)
DAMAGED = Finding(
    "visit.h5",
    "damaged",
    damage=(Damage(3.1, ((3.0, 3.2), (6.8, 7.0)), 34.2, (32.5, 36.0), 6.9, "grown", 20.0),),
    frequencies_hz=(13.8,),
    evidence=GirderEvidence(
        NetworkEstimate(3.05, 35.0),
        _curve(0.4 * np.exp(-30 * (_ALONG_M - 3.1) ** 2)),
        _LIMIT,
        modes=(FittedMode(1, 13.8, 0.02, 0.02, 13.81, _SHAPE, _SHAPE),),
    ),
    not_examined=("bearings",),
    baseline="earlier.h5",
    change=ModalChange((ModeChange(14.0, 13.8, -1.43, 0.1, True, 0.99),), summary="One moved."),
    model_versions=_VERSIONS,
)
INTACT = Finding(
    "visit.h5",
    "intact",
    evidence=GirderEvidence(detection_limit_pct=_LIMIT),
    model_versions=_VERSIONS,
)
INCONCLUSIVE = Finding(
    "visit.h5",
    "inconclusive",
    ("Repeat pass 002.",),
    evidence=GirderEvidence(detection_limit_pct=_LIMIT),
    pass_faults=(PassFault("002", "1", "loose", "Drone 1 rattled."),),
    model_versions=_VERSIONS,
)
PIERS = Finding(
    "frame.h5",
    "damaged",
    evidence=FrameEvidence(
        piers=tuple(
            PierFinding(state, 0.97, tuple(0.97 if k == index else 0.01 for k in range(4)))
            for index, state in enumerate(("intact", "minor", "moderate", "severe"))
        ),
        cnn=CnnEstimate(("intact", "minor", "minor", "severe")),
    ),
    model_versions=_VERSIONS,
)
