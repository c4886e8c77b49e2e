"""Recording in, finding out."""

from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits

from spanperch_core.bridge import Bridge, Frame, Girder, Vehicle
from spanperch_core.errors import InputError
from spanperch_core.finding import Finding, PassFault
from spanperch_core.recording import Pass, Recording
from spanperch_models.baseline import require_fit_baseline
from spanperch_models.channel_checks import disqualifying_fault, fault
from spanperch_models.girder.pass_checks import examine_pass
from spanperch_models.overall_change import judged_for_season
from spanperch_models.season import Season
from spanperch_models.version import analysis_version

MAX_PASS_SAMPLES = 60_000_000  # 32 sensors for five minutes are 48 million
MAX_CHANNELS = 3000


def analyze(
    recording: Recording, baseline: Recording | None = None, trained: tuple[Any, str] | None = None
) -> Finding:
    """Raises InputError only for an unfit baseline or a recording past the limits of size.

    `trained` is a network for this very bridge and its version, in place of the bundled one.
    """
    for each in filter(None, (recording, baseline)):
        require_modest(each)
    blank = Finding(
        recording.path.name if recording.path else "",
        "inconclusive",
        simulated=recording.simulated,
        model_versions={"analysis": analysis_version()},
    )
    # The matrices are small: more BLAS threads only wait on each other.
    with threadpool_limits(1, "blas"):
        if baseline:
            from spanperch_models.modal.compare import compare_recordings

            require_fit_baseline(recording, baseline)
            blank = replace(
                blank,
                baseline=baseline.path.name if baseline.path else "",
                change=compare_recordings(recording, baseline),
                simulated=recording.simulated or baseline.simulated,
            )
        if objection := _why_only_modes(recording):
            return _modes_only(blank, recording, objection)
        if isinstance(bridge := recording.bridge, Frame):
            from spanperch_models.frame.diagnosis import diagnose_frame

            finding = diagnose_frame(blank, bridge, recording, baseline, trained)
        else:
            from spanperch_models.girder.diagnosis import diagnose_girder

            assert isinstance(bridge, Girder)
            finding = diagnose_girder(blank, bridge, recording, baseline, trained)
    if baseline is None:
        return finding
    return judged_for_season(finding, bridge, Season.between(baseline, recording))


def check_pass(
    one_pass: Pass, bridge: Bridge | None, vehicle: Vehicle | None
) -> tuple[PassFault, ...]:
    """What is wrong with one pass, as far as it shows without the others."""
    if isinstance(bridge, Girder) and not bridge.outside_beam_model:
        return tuple(examine_pass(one_pass, bridge, vehicle)[1])
    if isinstance(bridge, Frame):
        from spanperch_models.frame.stretches import stretches_of

        return tuple(stretches_of(one_pass, bridge)[1])
    found = ((channel, disqualifying_fault(channel)) for channel in one_pass.channels)
    return tuple(fault(one_pass.name, channel.name, *why) for channel, why in found if why)


def require_modest(recording: Recording) -> None:
    if sum(len(one_pass.channels) for one_pass in recording.passes) > MAX_CHANNELS:
        raise InputError(f"{recording.label}: more than {MAX_CHANNELS:,} channels to analyse")
    for one_pass in recording.passes:
        if sum(len(channel.samples) for channel in one_pass.channels) > MAX_PASS_SAMPLES:
            raise InputError(
                f"{recording.label}: pass {one_pass.name} has more than {MAX_PASS_SAMPLES:,} "
                "samples to analyse"
            )


def _why_only_modes(recording: Recording) -> str | None:
    bridge = recording.bridge
    lacks = []
    if bridge is None:
        missing = f" ({', '.join(recording.lacks)})" if recording.lacks else ""
        lacks.append(f"a full description of the bridge{missing}")
    channels = [channel for one_pass in recording.passes for channel in one_pass.channels]
    if all(channel.position_m is None and channel.point is None for channel in channels):
        lacks.append("the sensors' positions")
    if lacks:
        return (
            f"The recording lacks {' and '.join(lacks)}, so damage cannot be located. "
            "An import takes the bridge from --like, and each sensor's place from --position."
        )
    if not isinstance(bridge, Girder):
        return None
    if features := bridge.outside_beam_model:
        return (
            f"This deck {' and '.join(features)}, so it is not one simple beam, and damage cannot "
            "be located on it. Its modes can be tracked from visit to visit."
        )
    if recording.is_ambient:
        return (
            "No test vehicle crossed, so damage cannot be located, but modes can be tracked. "
            "If one did, check the bridge's description, or import with --excitation vehicle."
        )
    return None


def _modes_only(blank: Finding, recording: Recording, objection: str) -> Finding:
    from spanperch_models.modal.identify import identify_modes

    modes = identify_modes(recording).modes
    frequencies_hz = tuple(round(mode.frequency_hz, 4) for mode in modes)
    return replace(blank, reasons=(objection,), frequencies_hz=frequencies_hz)
