"""What can mislead a deck's diagnosis. Each gives a site's visit and its baseline."""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh

from spanperch_core.example_decks import evenly
from spanperch_core.location import Location
from spanperch_sim.deck import SoftBearing
from spoilers import SPOILERS, with_channel, with_every_channel, with_pass


def with_perches(recording, move):
    for index in range(len(recording.passes)):
        recording = with_every_channel(recording, lambda c: c.moved_to(move(c.location)), index)
    return recording


def misdescribed(change):
    """Both visits are, and a perch is recorded on the girder that it was counted as."""

    def visits(site, zones):
        deck = site.deck
        wrong = replace(deck, **change(deck))

        def counted(at):
            return replace(at, across_m=wrong.lines_m[deck.line_of(at.across_m) - 1])

        recordings = site.visit(zones=zones)[0], site.visit()[0]
        return [replace(with_perches(each, counted), bridge=wrong) for each in recordings]

    return visits


def with_spans(recording, factor):
    """As if they had been measured between the wrong lines. The perches are where they were."""
    deck = recording.bridge
    names = ("spans_m", "diaphragm_positions_m")
    lengths = {name: tuple(factor * each for each in getattr(deck, name)) for name in names}
    return replace(recording, bridge=replace(deck, **lengths))


def respaced(deck, count, factor):
    spacing_m = factor * (deck.lines_m[1] - deck.lines_m[0])
    width_m = round((count - 1) * spacing_m + 2 * deck.lines_m[0], 2)
    return {"width_m": width_m, "girder_offsets_m": evenly(count, spacing_m, width_m)}


def changed(change):
    return lambda site, zones: (site.visit(zones=zones, **change(site))[0], site.visit()[0])


def spoilt(spoil, rate_hz=500.0):
    def visits(site, zones):
        return spoil(site.visit(rate_hz, zones=zones)[0], site.rng), site.visit()[0]

    return visits


def parked_truck(site, zones):
    """Its mass, added in modal coordinates."""
    baseline, solver, deck = site.visit()[0], site.solver, site.deck
    along_m = deck.spans_m[0] * site.rng.uniform(0.3, 0.7)
    wheels = [Location(along_m + x, deck.lanes_m[0] + y) for x in (-2, 1.5) for y in (-0.9, 0.9)]

    def loaded(structure):
        modes = solver(structure)
        shapes = modes.at(wheels)
        mass = np.eye(shapes.shape[1]) + 20000 / len(wheels) * shapes.T @ shapes
        squares, mixes = eigh(np.diag(modes.frequencies_hz**2), mass)
        return replace(modes, frequencies_hz=np.sqrt(squares), shapes=modes.shapes @ mixes)

    site.solver = loaded
    return site.visit(zones=zones)[0], baseline


def on_the_wrong_girder(recording, rng):
    deck = recording.bridge

    def next_girder(channel):
        line = deck.line_of(channel.offset_m)
        return replace(channel, offset_m=deck.lines_m[line - 2 if line > 1 else 1])

    return with_channel(recording, next_girder)


def swapped(recording, rng):
    def swap(one):
        a, b, *rest = one.channels
        return replace(one, channels=(a.moved_to(b.location), b.moved_to(a.location), *rest))

    return with_pass(recording, swap)


def from_the_other_side(recording, rng):
    lines_m, deck = recording.bridge.lines_m, recording.bridge
    return with_perches(
        recording, lambda at: replace(at, across_m=lines_m[-deck.line_of(at.across_m)])
    )


def from_the_wrong_end(recording, rng):
    length_m = recording.bridge.length_m
    return with_perches(recording, lambda at: replace(at, along_m=round(length_m - at.along_m, 2)))


MISHAPS = {
    "one girder too many": misdescribed(lambda d: respaced(d, len(d.lines_m) + 1, 1)),
    "spacing 20% too wide": misdescribed(lambda d: respaced(d, len(d.lines_m), 1.2)),
    "skew 30° out": misdescribed(lambda d: {"skew_deg": d.skew_deg - 30}),
    "girders numbered from the other side": spoilt(from_the_other_side),
    "a perch on the wrong girder": spoilt(on_the_wrong_girder),
    "new surfacing": changed(lambda s: {"surfacing_factor": s.structure.surfacing_factor + 1}),
    "a parked truck": parked_truck,
    "replaced barriers": changed(
        lambda s: {"deck": replace(s.deck, barrier_kg_m=750.0), "barrier_rigidity_n_m2": 9e8}
    ),
    "girders no longer act with the slab": changed(
        lambda s: {"deck": replace(s.deck, girder_centroid_m=0.0)}
    ),
    "a support gives": changed(
        lambda s: {
            "soft_bearings": tuple(SoftBearing(2, k + 1, 15) for k in range(len(s.deck.lines_m)))
        }
    ),
}
SPOILT_DATA = {name: spoilt(spoil, 5000.0) for name, (spoil, _) in SPOILERS.items()} | {
    "swapped drones": spoilt(swapped),
    "positions from the wrong end": spoilt(from_the_wrong_end),
}
