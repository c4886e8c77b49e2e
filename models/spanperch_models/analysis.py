"""Recording in, finding out."""

from collections.abc import Sequence
from dataclasses import replace

from spanperch_core.blas import one_blas_thread
from spanperch_core.bridge import Bridge
from spanperch_core.errors import InputError
from spanperch_core.finding import Finding, PassFault
from spanperch_core.recording import Pass, Recording
from spanperch_core.vehicle import Vehicle
from spanperch_models.baseline import require_fit_baseline
from spanperch_models.method import Progress, Trained, method_for
from spanperch_models.modal.compare import ModalRecord, judge, modes_of, modes_only
from spanperch_models.overall_change import judged_for_season
from spanperch_models.signals.channel_checks import channel_faults
from spanperch_models.version import analysis_version

MAX_PASS_SAMPLES = 60_000_000  # 32 sensors for five minutes are 48 million
MAX_CHANNELS = 3000
_COMPARING_SHARE = 0.5  # of the time


def analyze(
    recording: Recording,
    baseline: Recording | None = None,
    trained: Trained = None,
    progress: Progress = lambda share: None,
    since: Sequence[ModalRecord] = (),
) -> Finding:
    """`since` are the visits between the baseline and this one, oldest first.

    Raises InputError only for an unfit baseline or a recording past the limits of size.
    """
    for each in filter(None, (recording, baseline)):
        require_modest(each)
    blank = Finding(
        recording.path.name if recording.path else "",
        "inconclusive",
        simulated=recording.simulated,
        model_versions={"analysis": analysis_version()},
    )
    done = _COMPARING_SHARE * bool(baseline)
    with one_blas_thread():
        if baseline:
            require_fit_baseline(recording, baseline)
            modes_of(recording, lambda share: progress(done * share / 2))
            modes_of(baseline, lambda share: progress(done * (1 + share) / 2))
            change, season = judge(recording, baseline, since)
            blank = replace(
                blank,
                baseline=baseline.path.name if baseline.path else "",
                change=change,
                baseline_temperature_c=baseline.temperature_c,
                visits_since=tuple(visit.name for visit in since),
                simulated=recording.simulated or baseline.simulated,
            )
        bridge = recording.bridge
        if bridge is None or not _has_locations(recording):
            return modes_only(blank, recording, _what_it_lacks(recording))
        method = method_for(bridge)
        if objection := method.objection(recording):
            return modes_only(blank, recording, objection)
        finding = method.diagnose(
            blank, recording, baseline, trained, lambda s: progress(done + (1 - done) * s)
        )
    if baseline is None:
        return finding
    return _reconciled(judged_for_season(finding, bridge, season))


def get_ready(bridge: Bridge, baseline: Recording | None) -> None:
    """Before a visit, so that the finding after it has only its own passes to work on."""
    analysis_version()
    with one_blas_thread():
        if baseline:
            require_modest(baseline)
            modes_of(baseline)
        method_for(bridge).get_ready(baseline)


def check_pass(
    one_pass: Pass, bridge: Bridge | None, vehicle: Vehicle | None
) -> tuple[PassFault, ...]:
    """What is wrong with one pass, as far as it shows without the others."""
    if bridge is None:
        return tuple(channel_faults(one_pass))
    return tuple(method_for(bridge).check_pass(one_pass, vehicle))


def require_modest(recording: Recording) -> None:
    if sum(len(one_pass.channels) for one_pass in recording.passes) > MAX_CHANNELS:
        raise InputError(f"{recording.label}: more than {MAX_CHANNELS:,} channels to analyse")
    for one_pass in recording.passes:
        if sum(len(channel.samples) for channel in one_pass.channels) > MAX_PASS_SAMPLES:
            raise InputError(
                f"{recording.label}: pass {one_pass.name} has more than {MAX_PASS_SAMPLES:,} "
                "samples to analyse"
            )


def _reconciled(finding: Finding) -> Finding:
    """The fit knows the structure, so where it and the bare frequencies disagree, it stands."""
    if not (change := finding.change) or change.status == finding.status:
        return finding
    if finding.status == "changed":
        summary = "The frequencies alone would have passed for a season."
        return replace(finding, change=replace(change, summary=summary) if change.modes else change)
    if finding.status == "baseline":
        summary = "The frequencies show no change, but the damage may still be new."
        return replace(finding, change=replace(change, summary=summary))
    modes = tuple(replace(mode, flagged=False, expected_pct=None) for mode in change.modes)
    summary = "The fit finds no damage behind the shifts in its modes."
    return replace(
        finding, change=replace(change, modes=modes, summary=summary, notes=(), lost_hz=())
    )


def _has_locations(recording: Recording) -> bool:
    return any(channel.location for one in recording.passes for channel in one.channels)


def _what_it_lacks(recording: Recording) -> str:
    missing = f" ({', '.join(recording.lacks)})" if recording.lacks else ""
    lacks = [] if recording.bridge else [f"a full description of the bridge{missing}"]
    lacks += [] if _has_locations(recording) else ["the sensors' positions"]
    return (
        f"The recording lacks {' and '.join(lacks)}, so damage cannot be located. "
        "An import takes the bridge from --like, and each sensor's place from --position."
    )
