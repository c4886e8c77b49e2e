"""From the evidence at every place, to one loss with its intervals, and to detection limits."""

from functools import cached_property

import numpy as np
from scipy.special import ndtr, softmax

from spanperch_core.arrays import Flags, Floats
from spanperch_core.change import CrackHistory
from spanperch_core.crack import compliance_of, severity_pct_of
from spanperch_core.deck_evidence import BearingLoss, OverDeck
from spanperch_core.finding import Damage, Interval
from spanperch_models.credible_set import highest_density_runs
from spanperch_models.deck.causes import DAMAGE, Place
from spanperch_models.deck.ritz import CELLS_A_SPAN, SLAB_STRIPS
from spanperch_models.deck.rivals import Rivals, compliance
from spanperch_models.deck.thresholds import THRESHOLDS

LIMIT_LENGTH_M = 2.0
_NEAR = 0.12  # of a span: places this near are one finding
_LOCATION_ERROR = 0.014  # of a span: the cells' size, and the model's error
_LIMIT_PLACES_A_SPAN = 12


class LossPosterior:
    """Of one more loss, given all else that was found. `anywhere` is the probability of any."""

    def __init__(self, rivals: Rivals) -> None:
        self.rivals, self.deck, self._column = rivals, rivals.fit.model.deck, rivals.places.column
        log_odds, self._sizes, self._variances = rivals.posterior
        self._weights = softmax(log_odds)
        self._chances = self._weights.sum(axis=1)
        none = np.logaddexp(0, rivals.allowance_log_odds.max())
        self.anywhere = float(softmax([rivals.loss_log_odds, none])[0])
        self.place = rivals.places.places[self._centre()]
        self._span_m = self.deck.spans_m[self.deck.span_of(self.place.along_m) - 1]
        self._near = self._near_to(self.place)

    @property
    def is_damage(self) -> bool:
        return self.place.sort in DAMAGE

    @cached_property
    def probability(self) -> float:
        """That there is damage, or else that there is this other cause."""
        sorts = DAMAGE if self.is_damage else (self.place.sort,)
        return self.anywhere * float(self._chances[np.isin(self._column("sort"), sorts)].sum())

    def runner_up(self) -> tuple[Place, float]:
        """The likeliest place that is not this one, and its probability."""
        place = self.rivals.places.places[int((self._chances * ~self._near).argmax())]
        return place, float(self._chances[self._near_to(place) & ~self._near].sum())

    def is_near(self, place: Place) -> bool:
        return bool((self._near & self._near_to(place)).any())

    @property
    def size(self) -> float:
        """Its compliance, or a parked vehicle's tonnes."""
        effect = np.average(self._sizes[self._near], weights=self._weights[self._near])
        return float(compliance(np.asarray(effect), self._redundancy))

    @cached_property
    def _redundancy(self) -> float:
        return self.rivals.fit.redundancy((self._chances * self._near) @ self.rivals.places.patches)

    def bearing(self, history: CrackHistory | None) -> BearingLoss:
        place, fit = self.place, self.rivals.fit
        support = self.deck.supports_m.index(place.along_m)
        left = fit.model.bearing_left(fit.state.of_visit(0)[0], support, self.size)
        return BearingLoss(
            support + 1,
            round(place.across_m, 2),
            round(100 * left, 1),
            round(self.probability, 3),
            (place.line or 0) + 1 if self.deck.girder_offsets_m else None,
            history,
        )

    def damage(self, history: CrackHistory | None, earlier: Damage | None = None) -> Damage:
        """Size times area is what is measured well, so the severity goes with the length."""
        chances = self._chances * self._near
        along_m, across_m = (
            float(np.average(self._column(name), weights=chances))
            for name in ("along_m", "across_m")
        )
        length_m, width_m = (
            float(np.exp(np.average(np.log(self._column(name) + 1e-9), weights=chances)))
            for name in ("length_m", "width_m")
        )
        areas = self._column("length_m") / length_m
        if is_slab := self.place.line is None:
            areas = areas * self._column("width_m") / width_m
        weights = self._weights[self._near].ravel()
        logs = np.log(np.maximum(self._sizes * areas[:, None], 1e-6)[self._near]).ravel()
        spreads = (self._variances / self._sizes**2)[self._near].ravel()
        sds = np.sqrt(np.minimum(spreads, 1) + THRESHOLDS.size_error**2)
        effects = np.exp(_quantiles(logs, sds, weights, (0.05, 0.5, 0.95)))
        # The redundancy is that of the zone in the model, which may be of another size. Near a
        # support the model may hold a bearing instead, which has no area.
        modelled = areas[self.rivals.likeliest_loss.place] or 1.0
        sizes = modelled * compliance(effects / modelled, self._redundancy)
        before = 0.0
        if earlier:
            before = compliance_of(earlier.severity_pct)
            before *= (earlier.length_m or length_m) / length_m
        low, severity, high = severity_pct_of(sizes + before).round(1).tolist()
        return Damage(
            round(along_m, 2),
            self._intervals(),
            severity,
            (low, high),
            since_baseline=history,
            baseline_severity_pct=round(severity_pct_of(before), 1) if earlier else None,
            probability=round(self.probability, 3),
            length_m=round(length_m, 2),
            offset_m=round(across_m, 2),
            width_m=round(width_m, 2) if is_slab else None,
            girder=None if self.place.line is None else self.place.line + 1,
            span=self.deck.span_of(along_m) if len(self.deck.spans_m) > 1 else None,
        )

    def _centre(self) -> int:
        """Of the leading places, the one with the most probability about it."""
        leaders = np.argsort(self._chances)[-12:]
        places = self.rivals.places.places
        masses = [self._chances[self._near_to(places[index])].sum() for index in leaders]
        return int(leaders[np.argmax(np.round(masses, 2) + self._chances[leaders] / 100)])

    def _near_to(self, place: Place) -> Flags:
        reach_m = _NEAR * self.deck.spans_m[self.deck.span_of(place.along_m) - 1]
        across_m = 0.01 if place.line is not None else 1.6 * self.deck.width_m / SLAB_STRIPS
        return np.asarray(
            (self._column("sort") == place.sort)
            & (np.abs(self._column("along_m") - place.along_m) <= reach_m)
            & (np.abs(self._column("across_m") - place.across_m) <= across_m)
        )

    def _intervals(self) -> tuple[Interval, ...]:
        """The shortest stretches that hold 90% of the probability of the zone's middle."""
        grid = np.linspace(0, self.deck.length_m, 200 * len(self.deck.spans_m) + 1)
        likely = (self._column("sort") == "zone") & (self._chances > 1e-5 * self._chances.max())
        apart = (grid[:, None] - self._column("along_m")[likely]) / self._span_m / _LOCATION_ERROR
        density = np.exp(-(apart**2) / 2) @ self._chances[likely]
        ends = highest_density_runs(density)
        return tuple((round(float(grid[a]), 2), round(float(grid[b - 1]), 2)) for a, b in ends)


def detection_limit(rivals: Rivals, is_old: bool) -> OverDeck:
    """The loss over `LIMIT_LENGTH_M` of one girder, or of a quarter of a slab, that would show."""
    deck, column = rivals.fit.model.deck, rivals.places.column
    steps = (np.arange(_LIMIT_PLACES_A_SPAN * len(deck.spans_m)) + 0.5) / _LIMIT_PLACES_A_SPAN
    positions_m = np.interp(steps, range(len(deck.supports_m)), deck.supports_m)
    is_short = column("length_m") < 2.5 * max(deck.spans_m) / CELLS_A_SPAN
    usable = (column("sort") == "zone") & (column("is_old") == is_old) & is_short
    usable &= column("width_m") < deck.width_m / 3
    sizes = THRESHOLDS.detectable_sds * column("length_m") / np.sqrt(rivals.information)
    rows, redundancy = [], rivals.fit.model.usual_redundancy
    for line_m in deck.lines_m:
        on_line = np.flatnonzero(usable & (np.abs(column("across_m") - line_m) < 0.02))
        on_line = on_line[np.argsort(column("along_m")[on_line])]
        along = np.interp(positions_m, column("along_m")[on_line], sizes[on_line]) / LIMIT_LENGTH_M
        rows.append(
            tuple(
                np.maximum(
                    severity_pct_of(compliance(along, redundancy)), THRESHOLDS.least_limit_pct
                )
                .round()
                .tolist()
            )
        )
    return OverDeck(tuple(positions_m.round(2).tolist()), deck.lines_m, tuple(rows))


def _quantiles(means: Floats, sds: Floats, weights: Floats, shares: tuple[float, ...]) -> Floats:
    """Of a sum of normal curves."""
    kept = weights > 1e-5 * weights.max()
    means, sds, weights = means[kept], sds[kept], weights[kept]
    grid = np.linspace((means - 3 * sds).min(), (means + 3 * sds).max(), 300)
    below = ndtr((grid[:, None] - means) / sds) @ weights / weights.sum()
    return np.asarray(np.interp(shares, below, grid))
