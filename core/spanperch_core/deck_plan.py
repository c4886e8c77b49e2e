"""The leapfrog on a deck: roving drones cover each line at a spacing, while references hold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import batched

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.deck import Deck
from spanperch_core.errors import InputError, require_between
from spanperch_core.finding import Interval
from spanperch_core.leapfrog import MAX_POINTS, pass_duration_s
from spanperch_core.location import Layout, Location
from spanperch_core.plan import AIRFRAME, Airframe, Plan, schedule, spares_warning
from spanperch_core.vehicle import Vehicle

TRAFFIC_RECORD_S = 120.0
DRONES = (3, 32)
_STATIONS_A_SPAN = 5  # by default, on the longest
_CLEAR_OF_SUPPORTS = 0.1  # of a span: nearer, a reference would barely move


def usual_spacing_m(deck: Deck) -> float:
    return round(max(deck.spans_m) / (_STATIONS_A_SPAN + 1), 2)


def deck_points(deck: Deck, spacing_m: float, closer_m: Interval | None = None) -> list[Location]:
    """Across the deck at each station. A span's stations lie evenly about its middle, and there
    is another between each two within `closer_m`."""
    require_between("the spacing", spacing_m, 0.2, max(deck.spans_m) / 2, "m")
    stations: list[float] = []
    for start_m, span_m in zip(deck.supports_m, deck.spans_m, strict=False):
        count = max(round(span_m / spacing_m) - 1, 1)
        stations += (start_m + span_m / 2 + spacing_m * (k - (count - 1) / 2) for k in range(count))
    if closer_m:
        halves = {round(x + side * spacing_m / 2, 2) for x in stations for side in (-1, 1)}
        clear = (
            x for x in halves if min(abs(x - each) for each in deck.supports_m) > spacing_m / 4
        )
        stations = sorted({*stations, *(x for x in clear if closer_m[0] <= x <= closer_m[1])})
    if len(stations) * len(deck.lines_m) > MAX_POINTS:
        raise InputError(f"a spacing of {spacing_m:g} m gives more than {MAX_POINTS} points")
    return [Location(round(x, 2), y) for x in stations for y in deck.lines_m]


def choose_references(
    deck: Deck, points: Sequence[Location], shapes: Floats, count: int
) -> list[Location]:
    """Perches that leave no predicted mode near a node, and tell neighbouring modes apart.

    `shapes` is [point, mode], lowest first. Each choice most raises the sum of the logs of every
    mode's power there, and of every adjacent pair's Gram determinant (a D-optimal design).
    """
    shapes = shapes / np.abs(shapes).max(axis=0)

    def merit(chosen: list[int]) -> float:
        gram = shapes[chosen].T @ shapes[chosen]
        power = gram.diagonal() + 0.01
        return float(
            np.log(power).sum() + np.log(power[1:] * power[:-1] - gram.diagonal(1) ** 2).sum()
        )

    def is_clear(along_m: float) -> bool:
        span_m = deck.spans_m[deck.span_of(along_m) - 1]
        return min(abs(along_m - each) for each in deck.supports_m) >= _CLEAR_OF_SUPPORTS * span_m

    allowed = [index for index, at in enumerate(points) if is_clear(at.along_m or 0)]
    chosen: list[int] = []
    # After the first round, each is chosen again in the light of the others.
    for _ in range(3 * count):
        others = chosen[len(chosen) == count :]
        rivals = (index for index in allowed if index not in others)
        chosen = [*others, max(rivals, key=lambda index: merit([*others, index]))]
    return [points[index] for index in sorted(chosen)]


def plan_deck(
    deck: Deck,
    predicted: Callable[[Sequence[Location]], Floats],
    spacing_m: float | None = None,
    drones: int = 6,
    vehicle: Vehicle | None = None,
    record_s: float = TRAFFIC_RECORD_S,
    airframe: Airframe = AIRFRAME,
    closer_m: Interval | None = None,
) -> Plan:
    """With no `vehicle`, passes are timed under traffic. `predicted` gives the modes' shapes."""
    require_between("the number of drones on a deck", drones, *DRONES)
    require_between("the length of a pass", record_s, 10, 3600, "s")
    spacing_m = usual_spacing_m(deck) if spacing_m is None else spacing_m
    points = deck_points(deck, spacing_m, closer_m)
    shapes, lanes_m = predicted(points), deck.lanes_m if vehicle else ()
    pass_s = pass_duration_s(deck.length_m, vehicle) if vehicle else record_s
    wanted = min(drones, len(points))
    most = min(wanted, int(airframe.max_perch_s / airframe.hop_s))
    for used in range(most, 1, -1):
        references = choose_references(
            deck, points, shapes, 1 if used < 4 else 2 if used < 10 else 3
        )
        roving = [point for point in points if point not in references]
        groups = list(batched(roving, used - len(references), strict=False))
        held = int(airframe.max_perch_s / (pass_s * max(len(lanes_m), 1)))
        for passes_held in range(min(held, len(groups)), 0, -1):
            layouts = _layouts(groups, references, used, passes_held)
            passes = [layout for layout in layouts for _ in lanes_m or [None]]
            plan = schedule(deck.length_m, passes, pass_s, airframe)
            if plan.longest_perch_s <= airframe.max_perch_s:
                return replace(
                    plan,
                    spacing_m=spacing_m,
                    record_s=None if vehicle else record_s,
                    lanes_m=lanes_m * len(groups),
                    warnings=spares_warning(used, wanted, drones, airframe),
                )
    raise InputError(
        f"no drone can stay for a pass within its perch limit of {airframe.max_perch_s:g} s; "
        "shorten the passes, or raise the limit"
    )


def _layouts(
    groups: Sequence[Sequence[Location]], references: Sequence[Location], drones: int, held: int
) -> Iterator[Layout]:
    """Every `held` layouts, other drones take the reference perches. They are the last to move."""
    queue = list(range(1, drones + 1))
    for index, group in enumerate(groups):
        if index and index % held == 0:
            queue = queue[-len(references) :] + queue[: -len(references)]
        roving = dict(zip(queue, group, strict=False))
        yield roving | dict(zip(queue[-len(references) :], references, strict=True))
