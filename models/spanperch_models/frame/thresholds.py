"""Every threshold between the frame's fit and its verdict."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FrameThresholds:
    """docs/piers.md says how they combine, and what they give."""

    # Damaged: the Bayes factor for any damage, with some pier at most this likely to be intact.
    damage_odds: float = 10.0
    damaged_pier: float = 0.5
    # Intact: the probability that every pier is, with a misdescribed pier at most this likely.
    all_intact: float = 0.95
    misdescribed: float = 0.5

    # The ground shook a pass if its tops show this share of the predicted motion, this surely.
    following_share: float = 0.5
    following_sds: float = 5.0
    # A sensor is faulty if its gain is off by both of these.
    gain_error: float = 0.25
    gain_sds: float = 5.0
    # The log likelihood by which a top must fit another pier better, to be called misplaced.
    misplaced: float = 4.0
    # Two tops within this log likelihood of each other's place are fitted again, swapped. There is
    # no verdict if that wins by these odds.
    alike: float = 50.0
    swap_odds: float = 10.0

    # No verdict where the response departs from the model by both of these.
    misfit: float = 0.08
    misfit_sds: float = 4.5
    # Nor beyond this chi-square of the prior for each unknown; records tell of under half of them.
    prior_chi_square: float = 0.65
    # With no verdict, the records count for this many times less in each pier's probabilities.
    vetoed_dispersion: float = 100.0


THRESHOLDS = FrameThresholds()
