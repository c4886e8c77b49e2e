"""A frame's piers: their states, and the pier paper's cases."""

from collections.abc import Sequence
from typing import get_args

from spanperch_core.arrays import Floats
from spanperch_core.errors import InputError
from spanperch_core.frame import Frame
from spanperch_core.frame_evidence import PierState

PIER_STATES: tuple[PierState, ...] = get_args(PierState.__value__)
STATE_LOSSES = (0.0, 0.2, 0.5, 0.8)  # of the modulus, in the damaged share of the height
DAMAGED_SHARE = 0.1
FRAME_RATE_HZ = 100.0
MAX_PIERS = 7  # that can be graded: each one more makes four times as many combinations

# Its table 3, from scenario 1 to 6, as indices into PIER_STATES.
SCENARIOS = ((0, 0, 0, 0), (1, 0, 1, 0), (2, 0, 1, 1), (3, 1, 1, 2), (3, 1, 2, 2), (3, 2, 2, 3))


def state_names(indices: Sequence[int]) -> tuple[PierState, ...]:
    return tuple(PIER_STATES[index] for index in indices)


def state_losses(frame: Frame, states: Sequence[PierState]) -> tuple[float, ...]:
    """No states at all means an intact frame."""
    count = len(frame.pier_heights_m)
    if states and len(states) != count:
        raise InputError(f"the frame has {count} piers, but {len(states)} states were given")
    return tuple(STATE_LOSSES[PIER_STATES.index(state)] for state in states) or (0.0,) * count


def likeliest_scenario(joint: Floats) -> int | None:
    """From 1 to 6, given a score with an axis of states for each pier. None unless four piers."""
    if joint.ndim != len(SCENARIOS[0]):
        return None
    return 1 + max(range(len(SCENARIOS)), key=lambda index: joint[SCENARIOS[index]])
