import json
import zlib
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from benchmarks.girder_accuracy import ROWS, Site
from opensees_decks import grillage, single_girder, two_spans
from spanperch.kinds.girder.wording import clear_of_cracks
from spanperch.kinds.wording import wording_of
from spanperch_core.crack import Crack
from spanperch_core.errors import InputError
from spanperch_core.girder import PAPER_GIRDER, Girder
from spanperch_core.leapfrog import plan_leapfrog
from spanperch_core.vehicle import Vehicle
from spanperch_models.analysis import analyze, check_pass
from spanperch_models.girder.forecast import forecast_limits
from spanperch_sim.conditions import ASBUILT, FIELD, IDEAL
from spanperch_sim.inspection import draw_damping, simulate_inspection, simulate_visit
from spanperch_sim.population import TWO_AXLES
from spoilers import SPOILERS, from_the_wrong_end, with_every_channel

CRACK = Crack(3.3, 45)


def assert_finds(finding, *cracks, metres=0.3, points=4):
    assert finding.verdict == "damaged", finding.reasons
    assert len(finding.damage) == len(cracks)
    for found, crack in zip(finding.damage, cracks, strict=True):
        assert found.location_m == pytest.approx(crack.location_m, abs=metres)
        assert found.severity_pct == pytest.approx(crack.severity_pct, abs=points)


@pytest.fixture(scope="module")
def cracked():
    return simulate_inspection(cracks=[CRACK], seed=1)


def test_clean_data_gives_the_crack_almost_exactly():
    finding = analyze(simulate_inspection(cracks=[Crack(7.3, 12)], conditions=IDEAL))
    assert_finds(finding, Crack(7.3, 12), metres=0.03, points=0.3)


def test_a_finding_carries_its_evidence(cracked):
    finding = analyze(cracked)
    assert_finds(finding, CRACK)
    (crack,) = finding.damage
    assert any(low <= 3.3 <= high for low, high in crack.location_90_m)
    assert crack.severity_90_pct[0] <= 45 <= crack.severity_90_pct[1]
    assert sum(finding.evidence.crack_probability.values) == pytest.approx(1, abs=0.1)
    assert not finding.pass_faults
    for mode in finding.evidence.modes[:4]:
        assert mode.fitted_frequency_hz == pytest.approx(mode.frequency_hz, rel=0.005)
        measured, fitted = mode.measured_shape, mode.fitted_shape
        expected = np.interp(measured.positions_m, fitted.positions_m, fitted.values)
        assert measured.values == pytest.approx(expected, abs=0.2)
    assert json.loads(json.dumps(finding.to_json(), allow_nan=False))["verdict"] == "damaged"


@pytest.mark.parametrize(("conditions", "most_pct"), [(FIELD, 12), (ASBUILT, 60)])
def test_an_intact_bridge_gets_a_limit_that_rises_towards_the_supports(conditions, most_pct):
    finding = analyze(simulate_inspection(conditions=conditions, seed=2))
    limits = finding.evidence.detection_limit_pct.values
    assert (finding.verdict, finding.damage) == ("intact", ())
    assert limits[len(limits) // 2] <= most_pct < min(limits[0], limits[-1])
    assert finding.not_examined


@pytest.mark.parametrize("crack", [Crack(4.6, 90), Crack(4.0, 95)])
def test_a_severe_crack_does_not_put_the_modes_out_of_order(crack):
    assert_finds(analyze(simulate_inspection(cracks=[crack], seed=2)), crack)


def test_two_cracks_come_worst_first():
    cracks = Crack(6.6, 60), Crack(2.2, 40)
    assert_finds(analyze(simulate_inspection(cracks=cracks, seed=4, direction=-1)), *cracks)


def test_a_crack_that_its_mirror_could_be_says_so():
    plan = [{1: 1.5}, {1: 3.5}, {1: 6.0}, {1: 8.5}]  # lone sensors give frequencies, but no shapes
    (crack,) = analyze(simulate_inspection(PAPER_GIRDER, [Crack(3.5, 30)], plan, seed=5)).damage
    assert sorted([crack.location_m, crack.mirror_m]) == pytest.approx([3.5, 6.5], abs=0.3)
    assert len(crack.location_90_m) == 2


@pytest.mark.parametrize(
    ("girder", "spacing", "drones"),
    [(Girder.rectangular(6, 0.6, 0.5), 0.3, 2), (Girder(24, 1.6, 0.62, 0.21, 36e9, 2500), 3, 7)],
)
def test_other_bridges_and_plans(girder, spacing, drones):
    crack = Crack(0.7 * girder.span_m, 60)
    plan = plan_leapfrog(girder.span_m, spacing, drones).configurations
    finding = analyze(simulate_inspection(girder, [crack], plan, seed=6))
    assert_finds(finding, crack, metres=0.03 * girder.span_m, points=5)
    assert not finding.pass_faults


def test_two_modes_are_enough_for_a_severe_crack():
    girder, plan = Girder.rectangular(38, 1.1, 3.3), plan_leapfrog(38, 7.6).configurations
    finding = analyze(simulate_inspection(girder, [Crack(16, 75)], plan, seed=1))
    assert len(finding.frequencies_hz) == 2
    assert_finds(finding, Crack(16, 75), metres=1.9, points=8)


def test_two_modes_are_too_few_to_call_a_span_intact():
    girder, plan = Girder.rectangular(40, 1.2, 3.6), plan_leapfrog(40, 8).configurations
    finding = analyze(simulate_inspection(girder, (), plan, Vehicle((3000,)), seed=1))
    assert len(finding.frequencies_hz) == 2
    assert finding.verdict == "inconclusive"
    assert "could have missed even a severe one" in finding.reasons[0]


def test_sensors_with_their_own_starts_rates_and_loose_clocks(cracked):
    def stagger(channel):
        skip = 37 * int(channel.name)
        late_s = 0.003 * int(channel.name)
        start_s = channel.start_s + skip / 5000 + late_s
        rate_hz = 5000.01 if channel.name == "2" else 5000.0
        return replace(
            channel,
            samples=channel.samples[skip:],
            start_s=start_s,
            rate_hz=rate_hz,
            clock_sd_s=0.005,
        )

    for index in range(4):
        cracked = with_every_channel(cracked, stagger, index)
    finding = analyze(cracked)
    assert_finds(finding, CRACK)
    assert not finding.pass_faults


@pytest.mark.parametrize("name", SPOILERS)
def test_spoilt_data_is_named_and_never_misleads(cracked, name):
    spoil, kinds = SPOILERS[name]
    finding = analyze(spoil(cracked, np.random.default_rng(1)))
    assert any(f.kind in kinds and f.pass_name == "002" for f in finding.pass_faults)
    assert any(reason.startswith("Repeat pass 002") for reason in finding.reasons)
    if spoil is from_the_wrong_end:
        assert (finding.verdict, finding.damage) == ("inconclusive", ())
    else:
        assert_finds(finding, CRACK)


def test_a_faint_loss_beside_a_support_is_not_called_a_crack():
    faint, severe = (
        analyze(simulate_inspection(cracks=[Crack(0.4, pct)], conditions=IDEAL)) for pct in (15, 80)
    )
    assert (faint.verdict, faint.damage) == ("inconclusive", ())
    assert "beside a support" in faint.reasons[0]
    assert_finds(severe, Crack(0.4, 80))


def test_one_pass_can_be_checked_at_once(cracked):
    humming = SPOILERS["rotor"][0](cracked, np.random.default_rng(0))
    assert check_pass(cracked.passes[1], PAPER_GIRDER, Vehicle()) == ()
    (fault,) = check_pass(humming.passes[1], PAPER_GIRDER, Vehicle())
    assert (fault.sensor, fault.kind) == ("1", "rotor")


@pytest.mark.parametrize("count", [1, 40, 700, 3000, 7000, 9000])
def test_passes_cut_short_are_inconclusive(cracked, count):
    for index in range(4):
        cracked = with_every_channel(
            cracked, lambda c: replace(c, samples=c.samples[:count]), index
        )
    finding = analyze(cracked)
    assert finding.verdict == "inconclusive"
    assert finding.pass_faults


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda c: replace(c, gaps=np.arange(500, 11_000, 700)[:, None] + [0, 40]), "gap"),
        (lambda c: replace(c, start_s=100.0 * int(c.name)), "clock"),
    ],
)
def test_a_crossing_hidden_by_another_fault_is_not_blamed_on_the_driver(cracked, change, kind):
    spoilt = with_every_channel(cracked, change).passes[1]
    assert {fault.kind for fault in check_pass(spoilt, PAPER_GIRDER, Vehicle())} == {kind}


def test_a_long_wait_before_the_vehicle_changes_nothing():
    finding = analyze(
        simulate_inspection(cracks=[CRACK], conditions=replace(FIELD, lead_in_s=(8, 12)))
    )
    assert_finds(finding, CRACK)
    assert not finding.pass_faults


def test_modes_from_opensees_give_the_crack():
    assert_finds(analyze(single_girder([CRACK], np.random.default_rng(0))), CRACK)


@pytest.mark.parametrize(("deck", "seed"), [(two_spans, 0), (grillage, 0), (grillage, 18)])
def test_an_intact_deck_outside_the_model_is_inconclusive(deck, seed):
    assert analyze(deck((), np.random.default_rng(seed))).verdict == "inconclusive"


def test_few_modes_and_an_odd_perch_are_inconclusive():
    # Weak ties hide this grillage's extra modes. Without the perch, 74% came out as 57 to 67%.
    rng = np.random.default_rng([zlib.crc32(repr(word).encode()) for word in ("grillage", 1, 22)])
    FIELD.draw_structure(PAPER_GIRDER, rng), draw_damping(FIELD, rng), rng.random(3)
    finding = analyze(grillage([Crack(1.895, 73.6)], rng))
    assert len(finding.frequencies_hz) == 3
    assert finding.verdict == "inconclusive"
    assert "No simply supported beam" in finding.reasons[0]


@pytest.mark.parametrize(
    ("bridge", "words"),
    [
        (None, "lacks a full description"),
        (replace(PAPER_GIRDER, girder_count=4, continuous=True), "has 4 girders and is continuous"),
    ],
)
def test_without_one_described_beam_only_modes_are_given(cracked, bridge, words):
    finding = analyze(replace(cracked, bridge=bridge))
    assert finding.verdict == "inconclusive"
    assert words in finding.reasons[0]
    assert finding.frequencies_hz[0] == pytest.approx(analyze(cracked).frequencies_hz[0], rel=0.02)


def two_visits(before, after, **changes):
    rng = np.random.default_rng(8)
    built, damping = ASBUILT.draw_structure(PAPER_GIRDER, rng), draw_damping(ASBUILT, rng)
    states = replace(built, cracks=after, **changes), replace(built, cracks=before)
    return [simulate_visit(state, damping, None, TWO_AXLES, ASBUILT, rng) for state in states]


@pytest.mark.parametrize(("before_pct", "history"), [(0, "new"), (50, "grown"), (70, "unchanged")])
def test_a_baseline_dates_the_crack(before_pct, history):
    finding = analyze(*two_visits((Crack(3.3, before_pct),), (Crack(3.3, 70),)))
    assert_finds(finding, Crack(3.3, 70))
    assert finding.damage[0].since_baseline == history
    assert finding.damage[0].baseline_severity_pct == pytest.approx(before_pct, abs=8)


def test_a_faint_crack_says_how_likely_it_is():
    finding = analyze(*two_visits((), (Crack(3.3, 7),)))
    (crack,) = finding.damage
    assert 2 / 3 < crack.probability < 0.99
    odds = f"{crack.probability:.0%} likely"
    assert wording_of(finding).headline() == "Damage likely: 1 crack"
    assert odds in wording_of(finding).short()
    for lines in (finding.reasons, wording_of(finding).explanation(PAPER_GIRDER)):
        assert " ".join(lines).count(odds) == 1


def test_a_new_crack_is_told_from_an_old_one():
    old, new = Crack(6.5, 70), Crack(2.5, 35)
    finding = analyze(*two_visits((old,), (old, new)))
    assert_finds(finding, old, new, points=6)
    assert [crack.since_baseline for crack in finding.damage] == ["unchanged", "new"]


@pytest.mark.parametrize("change", [{"modulus_factor": 1.2}, {"surfacing": 0.1}])
def test_season_and_surfacing_are_not_damage(change):
    finding = analyze(*two_visits((), (), **change))
    assert finding.damage == ()
    assert np.median(finding.evidence.new_damage_limit_pct.values) < np.median(
        finding.evidence.detection_limit_pct.values
    )


def test_a_baseline_must_be_earlier_and_of_the_same_bridge(cracked):
    named = replace(PAPER_GIRDER, identity="B-1")
    visit = replace(cracked, bridge=named, recorded_at=datetime(2026, 6, 1, tzinfo=UTC))
    for change, cause in (
        ({"recorded_at": datetime(2026, 7, 1, tzinfo=UTC)}, "later"),
        ({"bridge": replace(named, identity="B-2")}, "another bridge"),
        ({"bridge": replace(PAPER_GIRDER, span_m=11)}, "span_m"),
        ({"bridge": replace(PAPER_GIRDER, modulus_pa=35e9)}, "modulus_pa"),
    ):
        with pytest.raises(InputError, match=cause):
            analyze(visit, replace(visit, **change))
    assert analyze(visit, cracked).verdict == "damaged"


def test_a_forecast_brackets_what_a_visit_gives_and_improves_with_a_baseline():
    plan = plan_leapfrog(10, 1)
    drawn, built = forecast_limits(PAPER_GIRDER, plan, TWO_AXLES)
    visit = simulate_inspection(PAPER_GIRDER, (), plan.configurations, TWO_AXLES, seed=5)
    limits = (drawn.first_visit, built.new_damage, built.first_visit)
    best, later, first = (np.median(limit.values) for limit in limits)
    assert best <= later < first < 70
    assert best / 2 < np.median(analyze(visit).evidence.detection_limit_pct.values) < first


def test_no_limit_is_shown_where_a_crack_was_found():
    finding = analyze(simulate_inspection(PAPER_GIRDER, [Crack(5.0, 15)], seed=1))
    left, right = clear_of_cracks(finding.evidence.detection_limit_pct, finding)
    assert left.positions_m[-1] < 4.2 and right.positions_m[0] > 5.8


def test_clear_cracks_in_the_reference_recordings(cli, shared):
    folder = shared / "inspections"
    truths = json.loads((folder / "truth.json").read_text())
    status, out, _ = cli("analyze", *sorted(folder.glob("field-0*.h5")), "--json")
    assert status == 0
    for finding in map(json.loads, out.splitlines()):
        cracks = truths[finding["file"]]["cracks"]
        assert finding["verdict"] == ("damaged" if cracks else "intact")
        for found, crack in zip(finding["damage"], cracks, strict=True):
            assert found["location_m"] == pytest.approx(crack["location_m"], abs=0.5)
            assert found["severity_pct"] == pytest.approx(crack["severity_pct"], abs=5)


@pytest.mark.parametrize("zone", [Crack(3.5, 45, 3.0), Crack(7.0, 50, 1.8), Crack(2.8, 40, 4.0)])
def test_an_evenly_softened_length_is_one_loss(zone):
    finding = analyze(simulate_inspection(cracks=[zone], conditions=ASBUILT, seed=4))
    (loss,) = finding.cracks
    assert loss.location_m == pytest.approx(zone.location_m, abs=0.4)
    assert loss.length_m == pytest.approx(zone.length_m, rel=0.3)
    # A longer and milder zone softens the beam as much, so it is scored over the true length.
    compliance = loss.length_m / zone.length_m * loss.severity_pct / (100 - loss.severity_pct)
    assert 100 * compliance / (1 + compliance) == pytest.approx(zone.severity_pct, abs=6)


@pytest.mark.parametrize(
    ("case", "with_baseline"),
    [(82, True), (124, False)],
    ids=["a peak of the road's passes for mode 2", "a severe crack hides mode 6"],
)
def test_one_wrong_mode_is_set_aside_and_no_perch_is_blamed(case, with_baseline):
    row = "`asbuilt`, baseline"
    site = Site(ROWS[row], row, 8, case)
    cracks = site.draw_cracks()
    finding = analyze(site.visit(cracks), site.baseline if with_baseline else None)
    assert_finds(finding, *cracks)
    assert not finding.pass_faults
