"""One visit against one baseline."""

from spanperch_models.modal.compare import Tracker, judge
from spanperch_models.season import Season

UNNOTED = Season()


def compare_recordings(recording, baseline):
    return judge(recording, baseline)[0]


def compare_modes(visit, baseline, season=UNNOTED, scatter=1.0):
    return Tracker(baseline, baseline, season.baseline_c, scatter).judged(visit, season.visit_c)
