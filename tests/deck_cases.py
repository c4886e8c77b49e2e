"""Random decks of the families that owners have, and simulated visits to them."""

import zlib
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from spanperch_core.deck import Deck
from spanperch_core.example_decks import DECKS, evenly
from spanperch_core.plan import Airframe
from spanperch_core.sections import DUMP_TRUCK, SECTIONS, box, plate_girder, tee
from spanperch_models.deck.prediction import plan_visit
from spanperch_models.modal.results import mac
from spanperch_sim.deck import SoftBearing, Zone, draw_as_built, in_another_season
from spanperch_sim.deck_inspection import DeckConditions, audible_modes, simulate_deck_visit

FAMILIES = tuple(DECKS)


def draw_family(family, rng):
    count, spacing_m = int(rng.integers(4, 7)), round(rng.uniform(2.1, 2.8), 1)
    spans_m, section, diaphragms = [rng.uniform(7, 12)], None, 0
    if family == "prestressed":
        spans_m, diaphragms = [rng.uniform(18, 30)], 2
        section = SECTIONS["AASHTO III" if spans_m[0] < 23 else "AASHTO IV"]
    elif family == "steel":
        spans_m, diaphragms = rng.uniform(18, 29) * np.ones(rng.integers(2, 4)), 3
        spans_m[[0, -1]] *= 0.8 if len(spans_m) == 3 else 1
        section = plate_girder(max(spans_m) / 24, 0.013, 0.38, 0.028)
    elif family == "tee":
        spans_m, diaphragms = [rng.uniform(11, 16)], 1
        section = tee(spans_m[0] / 15, 0.4)
    elif family == "boxes":
        spans_m, count, spacing_m = [rng.uniform(12, 22)], int(rng.integers(7, 10)), 1.22
        section = box(spans_m[0] / 22, spacing_m, 0.13)
    spans_m = tuple(round(float(each), 1) for each in spans_m)
    width_m = round((count - 1) * spacing_m + min(2, spacing_m), 2)
    fields = vars(DECKS[family]) | {
        "spans_m": spans_m,
        "skew_deg": float(rng.choice([0, 15, 30, 45])),
    }
    if section is None:
        return Deck(
            **fields
            | {"width_m": round(rng.uniform(8, 12), 1), "slab_depth_m": round(spans_m[0] / 18, 2)}
        )
    ends = np.cumsum([0, *spans_m])
    places = np.interp(
        np.arange(diaphragms * len(spans_m) + 1) / max(diaphragms, 1), range(len(ends)), ends
    )
    return Deck(
        **fields
        | section.deck_fields
        | {
            "width_m": width_m,
            "girder_offsets_m": evenly(count, spacing_m, width_m),
            "diaphragm_positions_m": tuple(places.round(2).tolist()) if diaphragms else (),
        }
    )


class DeckSite:
    """One random deck, which can be visited in any season and state."""

    def __init__(self, family, truck, *seed, drones=6, solver=audible_modes, planned=True):
        self.rng = np.random.default_rng(
            [zlib.crc32(repr(s).encode()) for s in (family, truck, *seed)]
        )
        self.deck = draw_family(family, self.rng)
        self.structure, self.solver = draw_as_built(self.deck, self.rng), solver
        self.vehicle = DUMP_TRUCK if truck else None
        airframe = Airframe(max_perch_s=float(self.rng.choice([300, 7200])))
        self.plan = planned and plan_visit(self.deck, None, drones, self.vehicle, airframe=airframe)

    def draw_zone(self, least_pct, most_pct):
        deck, rng = self.deck, self.rng
        span = rng.integers(len(deck.spans_m))
        along_m = deck.supports_m[span] + deck.spans_m[span] * rng.uniform(0.2, 0.8)
        line, length_m = 1 + int(rng.integers(len(deck.lines_m))), min(2, deck.spans_m[span] / 6)
        return Zone(line, float(along_m), length_m, float(rng.uniform(least_pct, most_pct)))

    def draw_bearing(self):
        counts = len(self.deck.supports_m), len(self.deck.lines_m)
        return SoftBearing(*(1 + int(self.rng.integers(count)) for count in counts))

    def visit(self, rate_hz=500.0, conditions=None, **changes):
        """The recording, and the modes that the deck really had."""
        modes = self.solver(replace(in_another_season(self.structure, self.rng), **changes))
        conditions = conditions or DeckConditions()
        return simulate_deck_visit(
            self.deck, modes, self.plan, self.vehicle, conditions, self.rng, rate_hz
        ), modes


def loss_at(finding, deck, zone):
    """The loss that is on the zone's girder or strip, within a tenth of the span."""
    reach_m = deck.spans_m[deck.span_of(zone.location_m) - 1] / 10
    on_line = (x for x in finding.cracks if (x.girder or deck.line_of(x.offset_m)) == zone.line)
    return next((x for x in on_line if abs(x.location_m - zone.location_m) < reach_m), None)


def modes_found(analysis, truth, count=6):
    """How many of the lowest are within 1% with MAC 0.9, and whether one among them is invented."""
    shapes = truth.at(point.location for point in analysis.points).T
    found = [(mode.frequency_hz, np.nan_to_num(mode.shape)) for mode in analysis.modes]
    return scored_modes(found, truth.frequencies_hz, shapes, count)


def scored_modes(found, frequencies_hz, shapes, count=6):
    """A mode is invented if it cannot be paired with a true one within 3% and with MAC 0.5."""
    if not found:
        return 0, False
    macs = np.array([[mac(shape, true) for true in shapes] for _, shape in found])
    found_hz = np.array([hertz for hertz, _ in found])
    apart = np.abs(found_hz[:, None] / frequencies_hz - 1)
    alike = (macs >= 0.5) & (apart <= 0.03)
    rows, columns = linear_sum_assignment(alike * (1 + macs), maximize=True)
    unpaired = np.delete(found_hz, rows[alike[rows, columns]])
    hits = ((macs >= 0.9) & (apart <= 0.01))[:, :count].any(axis=0).sum()
    return int(hits), bool((unpaired < 1.01 * frequencies_hz[count - 1]).any())
