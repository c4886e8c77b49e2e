"""Every threshold between the deck's fit and its verdict, and the errors that the fit allows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DeckThresholds:
    """docs/deck-method.md says how they combine, and docs/deck-accuracy.md what they give."""

    # The model's error, as shares of an eigenvalue: common to two visits, and of one mode alone.
    shared_error: float = 0.015
    own_error: float = 0.0005
    # A loss is never quite as modelled. These shares are error: of its effect on each mode, of
    # that effect in any other direction, and of its size.
    damage_error: float = 0.15
    stray_damage_error: float = 0.03
    size_error: float = 0.12
    # Each perch's gain and position, and a factor on the variances that the modes come with.
    gain_sd: float = 0.009
    position_sd_m: float = 0.05
    variance_factor: float = 1.25
    frequency_factor: float = 1.1
    shape_error: float = 0.003  # of a shape's root mean square, at each perch

    # The posterior probability at which a loss is reported, and at which it forbids an all-clear.
    damaged: float = 0.95
    suspected: float = 0.7
    # A baseline cancels most of what the model gets wrong, so a lone new loss needs less.
    damaged_if_new: float = 0.87
    # Sound bearings differ too, so one with more than this left is not reported.
    soft_bearing_pct: float = 30.0
    # Above this probability, another girder is named too.
    rival_line: float = 0.15
    # The detection limit, in standard deviations: 4.5 to be sure, and 1.3 to be so 9 times in 10.
    detectable_sds: float = 5.8
    least_limit_pct: float = 5.0
    # With a median limit above this, there is no all-clear.
    useless_limit_pct: float = 70.0

    least_modes: int = 4
    least_perches: int = 9
    most_losses: int = 4
    # No verdict beyond this reduced chi-square, these standard deviations of one unknown from its
    # prior, or this share of the modes or perches set aside.
    reduced_chi_square: float = 1.8
    prior_sds: float = 5.0
    most_modes_aside: float = 0.4
    most_perches_aside: float = 0.26
    # Another reading of the modes replaces the first at these log odds.
    decisive_log_odds: float = 8.0
    wrong_skew_deg: float = 25.0
    wrong_spans: tuple[float, ...] = (0.02, 0.04, 0.06, 0.08, 0.1)  # as shares, either way


THRESHOLDS = DeckThresholds()
