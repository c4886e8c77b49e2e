"""Whether an earlier recording may serve as a visit's baseline."""

import math
from dataclasses import asdict

import numpy as np

from spanperch_core.bridge import NAMES, Bridge
from spanperch_core.errors import InputError
from spanperch_core.recording import Recording


def require_like_origin(recording: Recording, baseline: Recording) -> None:
    if _is_rehearsal(recording, baseline):
        raise InputError(
            f"{baseline.label}: is simulated, and cannot be the baseline of measured data"
        )


def require_fit_baseline(recording: Recording, baseline: Recording) -> None:
    require_like_origin(recording, baseline)
    if cause := _objection(recording, baseline):
        raise InputError(f"{baseline.label}: cannot be the baseline of {recording.label}: {cause}")


def could_precede(recording: Recording, baseline: Recording) -> bool:
    """Whether it may be a real earlier visit, however its bridge is described."""
    return not (_is_later(recording, baseline) or _is_rehearsal(recording, baseline))


def _is_rehearsal(recording: Recording, baseline: Recording) -> bool:
    return baseline.simulated and not recording.simulated


def _is_later(recording: Recording, baseline: Recording) -> bool:
    now, then = recording.recorded_at, baseline.recorded_at
    return bool(now and then and then.timestamp() > now.timestamp())


def _objection(recording: Recording, baseline: Recording) -> str | None:
    now, then = recording.recorded_at, baseline.recorded_at
    if now and then and _is_later(recording, baseline):
        then, now = then.astimezone(), now.astimezone()
        return f"it is later ({then:%Y-%m-%d %H:%M} against {now:%Y-%m-%d %H:%M})"
    ours, theirs = recording.bridge, baseline.bridge
    if ours is None and theirs is None:
        return None
    if ours is None or theirs is None:
        return "only one of the two describes its bridge"
    return bridge_difference(ours, theirs)


def bridge_difference(ours: Bridge, theirs: Bridge) -> str | None:
    """What shows that a thing made for `theirs` is not of our bridge, if anything does."""
    if ours.kind != theirs.kind:
        return f"it is of a {theirs.noun}, not a {ours.noun}"
    for (name, value), other in zip(asdict(ours).items(), asdict(theirs).values(), strict=True):
        if name in ours.not_structural:
            continue
        if name in NAMES:
            same = not (value and other) or value.casefold().split() == other.casefold().split()
        elif isinstance(value, str):
            same = value == other
        elif name.endswith(("modulus_pa", "density_kg_m3")) and ours.identity and theirs.identity:
            same = True  # materials are estimates, and may be revised between visits
        else:
            pairs = zip(np.ravel(value), np.ravel(other), strict=False)
            same = np.size(value) == np.size(other) and all(
                math.isclose(a, b, rel_tol=1e-3) for a, b in pairs
            )
        if not same:
            return f"it is of another bridge: its {name} is {other!r}, not {value!r}"
    return None
