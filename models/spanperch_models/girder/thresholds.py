"""Every threshold between the beam's fit and its verdict."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GirderThresholds:
    """docs/girder-method.md says how they combine, and docs/girder-accuracy.md what they give."""

    # The posterior probability at which a crack is reported, and at which it forbids an all-clear.
    damaged: float = 0.9
    suspected: float = 0.5
    # A baseline cancels most of what the model gets wrong, so the first crack needs less.
    damaged_with_baseline: float = 2 / 3
    # Below this probability, a reported crack is called faint.
    beyond_doubt: float = 0.99
    # Above this probability a loss is given as a zone with a length, and not as a crack.
    zone: float = 0.85
    # A loss this near a support (in spans), and perhaps this small, may be a bearing that gives.
    near_support: float = 0.06
    faint_pct: float = 25.0

    # The detection limit, in standard deviations: 4.5 to be sure, and 2 to be so 9 times in 10.
    detectable_sds: float = 6.5
    least_limit_pct: float = 5.0
    # With a median limit above this, there is no all-clear.
    useless_limit_pct: float = 80.0

    # A fit needs this many modes, and an all-clear one more: two have missed a crack of 59%.
    least_modes: int = 2
    # With fewer modes, a faulty perch cannot be told from a deck that is outside the model.
    ample_modes: int = 4
    # How many outlying perches or modes may be set aside.
    most_set_aside: int = 3
    # A frequency less sure than this share may be one of the road's peaks, and not the mode's.
    faint_mode_sd: float = 0.003
    # A perch is an outlier beyond so many standard deviations, and so many times the median perch.
    perch_sds: float = 10.0
    perch_over_median: float = 4.0
    # It is one too if it fits only when moved so far, and so many times as far as is usual.
    perch_offset_m: float = 0.25
    offset_over_usual: float = 8.0

    # No verdict beyond this reduced chi-square, or these standard deviations of one frequency's
    # residual, or of one parameter from its prior.
    reduced_chi_square: float = 2.5
    frequency_sds: float = 4.5
    prior_sds: float = 3.5


THRESHOLDS = GirderThresholds()
