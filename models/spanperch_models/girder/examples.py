"""Training examples, made on the fly.

Simulating a whole inspection takes a thousand times as long as solving a beam. So a pool of
simulated inspections supplies realistic layouts and measurement errors, and each example puts a
fresh random beam, with fresh noise, under one of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.crack import Crack, compliance_of, decay_length
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.vehicle import Vehicle
from spanperch_models.girder import beam, priors
from spanperch_models.girder.pass_checks import examine_visit
from spanperch_models.girder.signature import PLAIN, MeasurementModel
from spanperch_models.girder.survey import survey_modes
from spanperch_sim.conditions import ASBUILT, FIELD, IDEAL
from spanperch_sim.inspection import simulate_inspection
from spanperch_sim.population import TWO_AXLES, draw_configurations, draw_girder

_BEAMS_A_VISIT = 8
_AS_BUILT_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class PooledVisit:
    girder: Girder
    measurement: MeasurementModel


@dataclass(frozen=True, eq=False)
class Beams:
    """Before any new crack: their `properties`, and the cracks they already have, [beam, crack]."""

    properties: Floats
    places: Floats
    severities_pct: Floats


type DrawBeams = Callable[[Girder, int, np.random.Generator], Beams]


def simulate_pooled_visit(seed: int) -> PooledVisit | None:
    """None if no pass of it could be used."""
    rng = np.random.default_rng([seed, 1])
    girder = draw_girder(rng) if rng.random() < 0.6 else PAPER_GIRDER
    configurations = draw_configurations(girder.span_m, rng, 6) if rng.random() < 0.7 else None
    conditions = (FIELD, ASBUILT, IDEAL)[rng.choice(3, p=(0.7, 0.25, 0.05))]
    vehicle = TWO_AXLES if rng.random() < 0.3 else Vehicle((rng.uniform(3e3, 1e4),))
    crack = Crack(rng.uniform(0.05, 0.95) * girder.span_m, rng.uniform(0, 40))
    recording = simulate_inspection(
        girder, [crack], configurations, vehicle, conditions, int(rng.integers(1 << 62))
    )
    passages, _ = examine_visit(recording.passes, girder, vehicle)
    if not passages:
        return None
    return PooledVisit(girder, MeasurementModel.of(survey_modes(passages, girder, vehicle))[0])


def any_beams(
    girder: Girder, count: int, rng: np.random.Generator, as_built_share: float = _AS_BUILT_SHARE
) -> Beams:
    """Whatever these drawings might describe. One call gives all plain or all as-built beams."""
    properties = np.zeros((count, beam.PROPERTY_COUNT))
    if rng.random() < as_built_share:
        logs = rng.normal(priors.property_means(girder), 0.8 * priors.PROPERTY_SD, properties.shape)
        properties = np.exp(logs @ priors.TO_PROPERTIES.T)
    return Beams(properties, *np.zeros((2, count, 0)))


def draw_unevenness(properties: Floats, rng: np.random.Generator) -> Floats:
    """[beam, wave]. A plain beam has none."""
    waves = rng.normal(0, priors.UNEVENNESS_SD, (len(properties), len(priors.UNEVENNESS_SD)))
    unevenness: Floats = waves * (rng.random(len(waves)) * properties.any(axis=1))[:, None]
    return unevenness


def draw_batch(
    pool: Sequence[PooledVisit], draw_beams: DrawBeams, size: int, seed: int, step: int
) -> tuple[Floats, Floats, Floats]:
    """Sequences, and the place and severity of each one's worst crack, both from 0 to 1."""
    rng = np.random.default_rng([seed, 2, step])
    visits = [pool[int(k)] for k in rng.integers(len(pool), size=max(size // _BEAMS_A_VISIT, 1))]
    examples = (_cracked(v, draw_beams(v.girder, _BEAMS_A_VISIT, rng), rng) for v in visits)
    sequences, places, severities = zip(*examples, strict=True)
    return np.concatenate(sequences), np.concatenate(places), np.concatenate(severities)


def _cracked(
    visit: PooledVisit, beams: Beams, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    girder, measurement, properties = visit.girder, visit.measurement, beams.properties
    count = len(properties)
    places = np.hstack([rng.uniform(0.04, 0.96, (count, 2)), beams.places])
    first_pct = rng.uniform(3, 93, count) * (rng.random(count) > 0.07)
    # Faint cracks are the hard ones, so they come more often.
    first_pct *= np.where(rng.random(count) < 0.25, 0.35, 1)
    second_pct = first_pct * rng.uniform(0, 0.9, count) * (rng.random(count) < 0.1)
    severities_pct = np.column_stack([first_pct, second_pct, beams.severities_pct])
    spread = beam.crack_softness(places, decay_length(girder.depth_m / girder.span_m))
    softness = np.vecmat(compliance_of(severities_pct), spread)
    softness += draw_unevenness(properties, rng) @ beam.wave_softness(len(priors.UNEVENNESS_SD))
    features = beam.beam_modes(properties, softness).features
    noise = rng.uniform(0.6, 1.3, (count, 1))
    errors = np.nan_to_num(measurement.frequency_sds, posinf=0) * rng.standard_t(
        6, (count, beam.MAX_ORDER)
    )
    misfits = (features - PLAIN).reshape(count, -1) @ measurement.matrix.T
    misfits += noise * rng.normal(size=misfits.shape)
    sequences = measurement.sequences(features[:, 0] + noise * errors, misfits)
    worst = np.arange(count), severities_pct.argmax(axis=1)
    return sequences, places[worst], severities_pct[worst] / 100
