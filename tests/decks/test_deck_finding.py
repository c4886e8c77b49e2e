import json
from dataclasses import replace

import numpy as np
import pytest

from deck_cases import DeckSite, loss_at
from deck_mishaps import MISHAPS, from_the_other_side, with_spans
from opensees_shell_deck import shell_modes
from spanperch.kinds.deck.simulation import equivalent_pct
from spanperch.kinds.wording import wording_of
from spanperch_core.example_decks import DECKS
from spanperch_models.analysis import analyze, check_pass
from spanperch_models.deck import search
from spanperch_models.deck.forecast import forecast_limit
from spanperch_models.deck.posterior import LossPosterior
from spanperch_models.deck.rivals import Loss
from spanperch_sim.deck import SoftBearing, Zone
from spoilers import moved, with_channel, with_every_channel


def test_a_zone_is_placed_on_its_girder_and_sized(planted, visit, baseline):
    finding, (zone,) = analyze(visit, baseline), planted.zones
    (loss,) = finding.damage
    assert (finding.verdict, loss.girder, loss.since_baseline) == ("damaged", 4, "new")
    assert loss.offset_m == planted.bridge.girder_offsets_m[3]
    assert any(low <= 5 <= high for low, high in loss.location_90_m)
    assert equivalent_pct(loss.severity_pct, loss, planted.bridge, zone) == pytest.approx(60, abs=7)
    assert json.loads(json.dumps(finding.to_json(), allow_nan=False))["bearings"] == []
    assert wording_of(finding).explanation(planted.bridge)[0].startswith("Girder 4, ")


def test_a_zone_keeps_its_severity_when_a_bearing_is_the_likeliest_single_place(
    planted, visit, baseline, monkeypatch
):
    damage = LossPosterior.damage

    def beside_a_bearing(self, *arguments):
        bearing = int((self.rivals.places.column("sort") == "bearing").argmax())
        vars(self.rivals)["likeliest_loss"] = Loss(bearing, 1.0)
        return damage(self, *arguments)

    monkeypatch.setattr(LossPosterior, "damage", beside_a_bearing)
    (loss,), (zone,) = analyze(visit, baseline).damage, planted.zones
    assert equivalent_pct(loss.severity_pct, loss, planted.bridge, zone) == pytest.approx(
        60, abs=10
    )


def test_two_zones_that_together_look_like_a_season_are_both_found():
    site, zones = DeckSite("tee", 0, 2, 2), (Zone(4, 4.3, 2, 52), Zone(1, 9.7, 2, 45))
    baseline = site.visit()[0]
    finding = analyze(site.visit(zones=zones)[0], baseline)
    assert set(finding.damage) == {loss_at(finding, site.deck, zone) for zone in zones}


def test_a_search_that_is_cut_short_gives_no_all_clear(visit, baseline, monkeypatch):
    monkeypatch.setattr(search, "_favours_a_loss", lambda rivals: False)
    assert analyze(visit, baseline).verdict == "inconclusive"


def test_a_sound_deck_in_another_season_is_intact_with_a_limit_like_the_forecast(planted, baseline):
    finding = analyze(replace(planted, zones=()).recording(2), baseline)
    assert (finding.verdict, finding.damage) == ("intact", ())
    limit, first = finding.evidence.new_damage_limit_pct, finding.evidence.detection_limit_pct
    assert limit.offsets_m == planted.bridge.girder_offsets_m
    assert np.median(limit.values) < np.median(first.values)
    forecast = forecast_limit(planted.bridge, planted.plan, with_baseline=True)
    assert np.median(forecast.values) == pytest.approx(np.median(limit.values), abs=12)


def test_a_soft_bearing_alone_is_damage(planted, baseline):
    soft = replace(planted, zones=(), soft_bearings=(SoftBearing(2, 3),))
    finding = analyze(soft.recording(2), baseline)
    (bearing,) = finding.evidence.bearings
    assert (finding.verdict, finding.damage, bearing.support, bearing.girder) == (
        "damaged",
        (),
        2,
        3,
    )
    assert 2 < bearing.stiffness_pct < 12


def test_a_slab_from_another_theory_has_its_strip_found_on_a_first_visit():
    site = DeckSite("slab", True, "test", solver=lambda structure: shell_modes(structure, 14))
    zone = Zone(1, 0.45 * site.deck.length_m, 1.5, 65)
    finding = analyze(site.visit(zones=(zone,))[0])
    loss = loss_at(finding, site.deck, zone)
    assert finding.damage == (loss,) and (loss.girder, loss.since_baseline) == (None, None)
    assert loss.width_m == pytest.approx(site.deck.width_m / 4, rel=0.4)


@pytest.mark.parametrize(
    ("mishap", "words"),
    [("a parked truck", "was parked"), ("a support gives", "Support 2 seems to give")],
)
def test_what_is_not_damage_to_a_member_is_named_and_gives_no_verdict(mishap, words):
    finding = analyze(*MISHAPS[mishap](DeckSite("tee", True, "test"), ()))
    assert finding.verdict == "inconclusive" and words in finding.reasons[0]


def test_new_surfacing_is_not_called_damage():
    site = DeckSite("tee", True, "test")
    finding = analyze(site.visit(surfacing_factor=3.0)[0], site.visit()[0])
    assert finding.overall_change.shift_pct < -5
    assert finding.verdict == "inconclusive" and "surfacing" in finding.reasons[0]


def test_girders_counted_from_the_other_side_name_no_girder(planted):
    skewed = replace(planted, bridge=replace(DECKS["tee"], skew_deg=30.0))
    finding = analyze(from_the_other_side(skewed.recording(2), None), skewed.baseline(2))
    assert finding.verdict == "inconclusive" and "other side" in finding.reasons[0]


def test_a_wrong_span_is_named_and_not_called_damage():
    site = DeckSite("slab", True, "span", 1, 2)
    finding = analyze(with_spans(site.visit()[0], 0.95))
    assert (site.deck.spans_m, finding.verdict) == ((7.7,), "inconclusive")
    assert "fit a deck of about 7.8 m" in finding.reasons[0]


def test_too_few_perches_or_one_off_the_deck_give_the_cause(visit):
    assert "perches have a position" in analyze(replace(visit, passes=visit.passes[:2])).reasons[0]
    astray = with_channel(visit, lambda channel: replace(channel, offset_m=30.0))
    assert "30 m across is off the deck" in analyze(astray).reasons[0]


def test_progress_rises_and_can_cancel(visit, baseline):
    shares = []

    def progress(share):
        shares.append(share)
        if share > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        analyze(replace(visit), baseline, progress=progress)
    assert len(shares) > 5 and shares == sorted(shares)


def test_a_pass_is_checked_on_the_spot(visit):
    def kinds(recording):
        return [
            fault.kind for fault in check_pass(recording.passes[1], visit.bridge, visit.vehicle)
        ]

    def still(channel):
        return moved(channel, lambda motion: np.random.default_rng(0).normal(0, 0.01, motion.shape))

    assert not any(check_pass(one, visit.bridge, visit.vehicle) for one in visit.passes)
    assert kinds(with_every_channel(visit, still)) == ["no crossing"]
    assert kinds(with_channel(visit, lambda c: replace(c, scale_m_s2=c.scale_m_s2 / 9.8))) == [
        "unit"
    ]


def test_damage_beside_a_baseline_too_poor_to_fit_is_never_unchanged(visit, baseline):
    finding = analyze(visit, replace(baseline, passes=baseline.passes[:1]))
    assert "judged alone" in " ".join(finding.reasons)
    assert finding.verdict == "damaged" and finding.status != "unchanged"
