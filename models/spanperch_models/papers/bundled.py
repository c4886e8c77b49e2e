"""The bundled networks and the whole finding, on the cases that test the paper's networks."""

from dataclasses import dataclass

from spanperch_core.crack import Crack
from spanperch_core.finding import Finding, Verdict
from spanperch_core.girder_evidence import GirderEvidence, NetworkEstimate
from spanperch_models.papers import cases
from spanperch_sim.conditions import IDEAL


@dataclass(frozen=True)
class Answer:
    """`found` is the finding's worst crack, if it has one."""

    truth: Crack
    verdict: Verdict
    found: NetworkEstimate | None
    wavenet: NetworkEstimate | None


@dataclass(frozen=True)
class BundledResult:
    """The test cases, and then the field case."""

    spacing_m: float
    model_versions: dict[str, str]
    clean: tuple[Answer, ...]
    noisy: tuple[Answer, ...]


def examine_bundled(spacing_m: float) -> BundledResult:
    from spanperch_models.analysis import analyze

    truths = (*cases.TEST, cases.FIELD_CASE)
    clean, noisy = (
        [analyze(cases.simulate_case(truth, spacing_m, conditions)) for truth in truths]
        for conditions in (IDEAL, cases.NOISY)
    )
    return BundledResult(
        spacing_m,
        {name: value for each in clean for name, value in each.model_versions.items()},
        tuple(map(_answer, truths, clean, strict=True)),
        tuple(map(_answer, truths, noisy, strict=True)),
    )


def _answer(truth: Crack, finding: Finding) -> Answer:
    found = (NetworkEstimate(each.location_m, each.severity_pct) for each in finding.damage)
    assert isinstance(finding.evidence, GirderEvidence)
    return Answer(truth, finding.verdict, next(found, None), finding.evidence.wavenet)
