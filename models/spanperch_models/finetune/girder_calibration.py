"""The beams that one girder may be: from its baseline, or else from its drawings.

Cracks are unknowns of the same fit, so the supports are not bent to explain one. The unevenness of
the span is never calibrated, since a faint crack would pass for it.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.crack import Crack, severity_pct_of
from spanperch_core.girder import Girder
from spanperch_core.recording import Recording
from spanperch_models.finetune.card import Estimate
from spanperch_models.finetune.progress import NO_BASELINE, unusable_baseline
from spanperch_models.girder import beam
from spanperch_models.girder.diagnosis import objection_to, survey_visit
from spanperch_models.girder.examples import Beams, any_beams, draw_unevenness
from spanperch_models.girder.fit import visit_beams
from spanperch_models.girder.hypothesis import BeamKind
from spanperch_models.girder.networks import bundled_networks
from spanperch_models.girder.posterior import CrackPosterior
from spanperch_models.girder.residual_checks import fit_and_check
from spanperch_models.girder.search import MAX_CRACKS, SearchResult
from spanperch_models.girder.survey import Survey
from spanperch_sim.conditions import ASBUILT
from spanperch_sim.girder import GirderStructure
from spanperch_sim.inspection import draw_damping

_DRAWS = 300
_WORST_PCT = 95.0
# From the baseline to a later visit, as standard deviations of logarithms.
_MODULUS_DRIFT_SD = 0.05
_SUPPORT_DRIFT_SDS, _SUPPORT_DRIFT_SHARES = (0.02, 0.25), (0.7, 0.3)
_DAMPING_DRIFT_SD = 0.15
_REPAIRED_SHARE, _GROWN_SHARE = 0.2, 0.2


@dataclass(frozen=True, eq=False)
class GirderCalibration:
    """With no `beams`, only the drawings are known."""

    girder: Girder
    notes: tuple[str, ...]
    beams: Beams | None = None
    modulus_factor: float = 1.0
    survey: Survey | None = None
    estimates: tuple[Estimate, ...] = ()

    @classmethod
    def to(cls, baseline: Recording | None, girder: Girder, rng: np.random.Generator) -> Self:
        if baseline is None:
            return cls(girder, (NO_BASELINE,))
        survey, _ = survey_visit(baseline, girder)
        objection = objection_to(survey) if survey else "No pass can be used."
        if objection or not survey:
            return cls(girder, (unusable_baseline(objection or ""),))
        checked = fit_and_check([survey], bundled_networks()[0].estimate(survey))
        if checked.doubts:
            return cls(girder, (unusable_baseline(checked.doubts[0]),))
        moduli, beams = _posterior_beams(checked.result, rng)
        estimates = _estimates(girder, moduli, beams.properties, survey)
        notes = _crack_notes(
            CrackPosterior(checked.result.hypotheses, girder.span_m, girder.depth_m)
        )
        return cls(girder, notes, beams, float(np.median(moduli)), survey, estimates)

    def later_beams(self, girder: Girder, count: int, rng: np.random.Generator) -> Beams:
        """As a later visit may find them, before any new crack."""
        if self.beams is None:
            return any_beams(girder, count, rng, BeamKind.AS_BUILT.value)
        chosen = rng.integers(len(self.beams.properties), size=count)
        sds = rng.choice(_SUPPORT_DRIFT_SDS, (count, 1), p=_SUPPORT_DRIFT_SHARES)
        drift = rng.normal(0, sds * [0.2, 0.2, 1, 1, 1, 1])
        # A stiffer beam finds the same bearings softer, and the same restraint weaker.
        drift += rng.normal(0, _MODULUS_DRIFT_SD, (count, 1)) * [0, 0, 1, 1, -1, -1]
        old_pct, fate = self.beams.severities_pct[chosen], rng.random((count, 1))
        growth = (old_pct > 0) * (fate > 1 - _GROWN_SHARE) * rng.random((count, 1))
        return Beams(
            self.beams.properties[chosen] * np.exp(drift),
            self.beams.places[chosen],
            (old_pct + growth * (_WORST_PCT - old_pct)) * (fate > _REPAIRED_SHARE),
        )

    def later_structure(self, rng: np.random.Generator) -> tuple[GirderStructure, Floats]:
        """One such beam for the finite-element simulator, with its damping ratios."""
        girder, beams = self.girder, self.later_beams(self.girder, 1, rng)
        modulus = self.modulus_factor * np.exp(rng.normal(0, _MODULUS_DRIFT_SD))
        properties, rigidity_n_m2 = beams.properties[0], girder.rigidity_n_m2 * modulus
        with np.errstate(divide="ignore"):
            bearings_n_m = rigidity_n_m2 / girder.span_m**3 / properties[beam.BEARINGS]
        restraints = properties[beam.RESTRAINTS] * rigidity_n_m2 / girder.span_m
        cracks = zip(beams.places[0] * girder.span_m, beams.severities_pct[0], strict=True)
        structure = GirderStructure(
            girder,
            tuple(Crack(location_m, pct) for location_m, pct in cracks if pct),
            modulus,
            properties[beam.SHEAR] * girder.span_m**2 / girder.shear_length_m2,
            properties[beam.ROTARY] * girder.span_m**2 * girder.area_m2 / girder.inertia_m4,
            (bearings_n_m[0], bearings_n_m[1]),
            (restraints[0], restraints[1]),
        )
        damping = draw_damping(ASBUILT, rng)
        if self.survey:
            damping[:] = np.median(self.survey.damping_ratios)
            damping[self.survey.orders - 1] = self.survey.damping_ratios
            damping = np.maximum(damping, 0.003) * rng.lognormal(0, _DAMPING_DRIFT_SD, len(damping))
        unevenness = tuple(draw_unevenness(beams.properties, rng)[0])
        return replace(structure, unevenness=unevenness), damping


def _posterior_beams(result: SearchResult, rng: np.random.Generator) -> tuple[Floats, Beams]:
    """Modulus factors and beams from every hypothesis about the baseline, each by its weight."""
    girder = result.problem.girder
    weights = CrackPosterior(result.hypotheses, girder.span_m, girder.depth_m).weights
    parts = []
    for fitted, count in zip(result.hypotheses, rng.multinomial(_DRAWS, weights), strict=True):
        if count:
            values = result.problem.draws(fitted, count, rng)
            # A zone is drawn as the crack that is as flexible.
            log_scales, properties, places, compliances, _ = visit_beams(fitted.kind, values, 0)
            padding = ((0, 0), (0, MAX_CRACKS - places.shape[1]))
            severities_pct = np.minimum(severity_pct_of(compliances), _WORST_PCT)
            cracks = np.pad(places, padding), np.pad(severities_pct, padding)
            parts.append((np.exp(2 * log_scales[:, 0]), properties, *cracks))
    moduli, *columns = map(np.concatenate, zip(*parts, strict=True))
    return moduli, Beams(*columns)


def _estimates(
    girder: Girder, moduli: Floats, properties: Floats, survey: Survey
) -> tuple[Estimate, ...]:
    # A bearing's give is stated, and not its stiffness, which is infinite where it is rigid.
    gives_m_n = properties[:, beam.BEARINGS] * girder.span_m**3 / girder.rigidity_n_m2
    gives_m_n /= moduli[:, None]
    shears = properties[:, beam.SHEAR] * girder.span_m**2 / girder.shear_length_m2
    return (
        Estimate.of("Modulus", "of the drawings'", moduli),
        Estimate.of("Shear flexibility", "of a solid section's", shears),
        Estimate.of("Give of a bearing", "mm/MN", 1e9 * gives_m_n.mean(axis=1)),
        Estimate.of("End restraint", "EI/L", properties[:, beam.RESTRAINTS].mean(axis=1)),
        Estimate.of("Damping, over the modes", "%", 100 * survey.damping_ratios),
    )


def _crack_notes(posterior: CrackPosterior) -> tuple[str, ...]:
    count = int((posterior.at_least[1:] > 0.5).sum())
    return tuple(
        f"The baseline seems to hold a crack of about {crack.severity_pct:.0f}% at "
        f"{crack.location_m:.2f} m. It is kept as damage, and not as part of the sound beam."
        for crack in (posterior.damage(count, has_baseline=False) if count else ())
    )
