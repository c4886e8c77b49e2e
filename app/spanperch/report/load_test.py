"""A load test in words and tables, the same in the terminal, the window and the report."""

from collections.abc import Callable, Iterator
from typing import Any

from spanperch.units import Units
from spanperch.wording import TextTable, capitalised, counted, place_text
from spanperch_core.bridge import Bridge
from spanperch_core.deck import Deck
from spanperch_core.load_test import Estimate, Lane, LoadTest
from spanperch_core.recording import Recording

CAUTION = (
    "Each ± holds 90%. A girder that lifts reads 0. This is no load rating: the rating codes "
    "adjust by measured strain, and these are deflections. Shares assume that all girders are "
    "equally stiff."
)
COLUMNS = (
    *("file", "simulated", "truck_kg", "quantity", "lane_offset_m", "girder", "position_m"),
    *("offset_m", "speed_m_s", "value", "low_90", "high_90", "calculated", "change"),
    *("change_low_90", "change_high_90", "note"),
)
TRACE_COLUMNS = ("pass", "position_m", "offset_m", "time_s", "deflection_mm", "static_mm")
_RATIOS = {
    "deflection_ratio": "Deflection, measured over calculated",
    "stiffness_ratio": "Stiffness, measured over calculated",
    "frequency_ratio": "First frequency, measured over calculated",
    "frequency_hz": "First frequency, Hz",
}


def headline(test: LoadTest, units: Units) -> str:
    peaks = [each.value for lane in test.lanes for each in lane.deflections_mm]
    if not peaks:
        return "No deflection can be given"
    largest = units.deflection.text(max(peaks) / 1e3)
    return f"Largest static deflection {largest}, under {units.mass.text(test.truck_kg)}"


def lane_name(offset_m: float | None, units: Units) -> str:
    return "The span" if offset_m is None else f"Lane at {units.length.text(offset_m)}"


def remarks(test: LoadTest, bridge: Bridge | None, units: Units) -> list[str]:
    """What the warnings do not say."""
    lines = [f"{lane_name(x.offset_m, units)}: {x.refusal}" for x in test.lanes if x.refusal]
    if aside := sum(bool(run.set_aside) for run in test.runs):
        lines.append(f"{counted(aside, 'run').capitalize()} of {len(test.runs)} set aside.")
    if test.distribution and isinstance(bridge, Deck):
        lines.append(_lanes_driven(test, bridge, units))
    return [*lines, *test.notes, *([f"Changes are since {test.previous}."] * bool(test.previous))]


def truck_facts(recording: Recording, units: Units) -> list[tuple[str, str]]:
    if not (truck := recording.vehicle):
        return []
    axles = zip(truck.axle_masses_kg, truck.axle_offsets_m, strict=True)
    each = (f"{units.mass.text(kg)} at {units.length.text(m)}" for kg, m in axles)
    return [("Axles, from the front", "; ".join(each)), ("Track", units.length.text(truck.track_m))]


def tables(test: LoadTest, bridge: Bridge | None, units: Units) -> dict[str, TextTable]:
    """By their titles. A column that is empty throughout is left out."""
    every = {
        "Static deflections": _deflections(test, bridge, units),
        "Load distribution": _distribution(test, bridge),
        "Against the drawings": [
            {"Figure": words, "Value": _cell(x), "Change": _change(x)}
            for name, words in _RATIOS.items()
            if (x := getattr(test, name))
        ],
        "Dynamic allowance": [
            {
                "Speed": units.speed.text(each.speed_m_s),
                "Runs": str(each.runs),
                "Mean": _cell(each.mean),
                "Greatest": _cell(each.greatest),
                "Change of the mean": _change(each.mean),
            }
            for each in test.allowances
        ],
        "Runs": [
            {
                "Pass": run.pass_name,
                "Lane": "" if run.lane_offset_m is None else units.length.text(run.lane_offset_m),
                "Speed": units.speed.text(run.speed_m_s) if run.speed_m_s else "",
                "Dynamic allowance": _cell(run.dynamic_allowance),
                "Set aside": capitalised(run.set_aside),
            }
            for run in test.runs
        ],
    }
    return {title: _table(list(rows)) for title, rows in every.items() if rows}


def csv_rows(test: LoadTest) -> Iterator[dict[str, Any]]:
    """One for each figure. Deflections are in millimetres."""

    def row(quantity: str, x: Estimate | None, **others: Any) -> dict[str, Any]:
        values = {"file": test.file, "simulated": test.simulated, "truck_kg": test.truck_kg}
        for each, names in ((x, COLUMNS[9:12]), (x and x.change, COLUMNS[13:16])):
            if each:
                values |= zip(
                    names, (round(v, 4) for v in (each.value, each.low, each.high)), strict=True
                )
        return values | {"quantity": quantity} | others

    for lane in test.lanes:
        here = {"lane_offset_m": lane.offset_m}
        if lane.refusal:
            yield row("deflection_mm", None, note=lane.refusal, **here)
        for at, x, drawn in zip(
            lane.perches, lane.deflections_mm, lane.calculated_mm, strict=False
        ):
            place = {"position_m": at.along_m, "offset_m": at.across_m}
            yield row("deflection_mm", x, calculated=round(drawn, 4), **here, **place)
        for girder, x in enumerate(lane.shares, 1):
            yield row("share", x, girder=girder, **here)
    for each in test.distribution:
        for name in ("one_lane", "two_lanes"):
            code = getattr(each, f"aashto_{name}")
            if x := getattr(each, name):
                yield row(
                    f"distribution_{name}",
                    x,
                    girder=each.girder,
                    calculated=code and round(code, 4),
                )
    for by_speed in test.allowances:
        for name in ("mean", "greatest"):
            yield row(
                f"dynamic_allowance_{name}", getattr(by_speed, name), speed_m_s=by_speed.speed_m_s
            )
    yield from (row(name, x) for name in _RATIOS if (x := getattr(test, name)))
    yield from (row("warning", None, note=words) for words in test.warnings)


def trace_rows(test: LoadTest) -> Iterator[dict[str, Any]]:
    for run in test.runs:
        if traces := run.traces:
            for at, *lines in zip(
                traces.perches, traces.measured_mm, traces.static_mm, strict=True
            ):
                for values in zip(
                    *(each.round(4).tolist() for each in (traces.times_s, *lines)), strict=True
                ):
                    cells = run.pass_name, at.along_m, at.across_m, *values
                    yield dict(zip(TRACE_COLUMNS, cells, strict=True))


def _deflections(test: LoadTest, bridge: Bridge | None, units: Units) -> list[dict[str, str]]:
    unit = units.deflection

    def scaled(value_mm: float) -> float:
        return unit.of(value_mm / 1e3)

    return [
        {
            "Lane": "" if lane.offset_m is None else units.length.text(lane.offset_m),
            "Perch": place_text(at, units, bridge),
            f"Measured, {unit.symbol}": _cell(x, scaled, unit.decimals),
            "Calculated": f"{scaled(drawn):z.{unit.decimals}f}",
            "Share": _cell(share),
            "Change": _change(x, scaled, unit.decimals),
        }
        for lane in test.lanes
        for at, x, drawn, share in zip(
            lane.perches, lane.deflections_mm, lane.calculated_mm, _shares(lane), strict=False
        )
    ]


def _shares(lane: Lane) -> list[Estimate | None]:
    """For each perch, where each has a girder to itself."""
    order = sorted(range(len(lane.perches)), key=lambda k: lane.perches[k].across_m or 0)
    by_perch = dict(zip(order, lane.shares, strict=True)) if len(order) == len(lane.shares) else {}
    return [by_perch.get(k) for k in range(len(order))]


def _lanes_driven(test: LoadTest, deck: Deck, units: Units) -> str:
    """AASHTO's formulas put the truck in its worst place, which a test may never have done."""
    lanes_m = sorted(lane.offset_m or 0 for lane in test.lanes if lane.shares)
    return (
        f"The distribution is for the truck at {' and '.join(map(units.length.text, lanes_m))} "
        f"from the left edge only. In another lane it may load a {deck.line_word} more."
    )


def _distribution(test: LoadTest, bridge: Bridge | None) -> list[dict[str, str]]:
    member = capitalised(bridge.line_word) if isinstance(bridge, Deck) else "Girder"
    return [
        {
            member: f"{each.girder}{' ▲' * (each.girder in test.odd_girders)}",
            "One lane": _cell(each.one_lane),
            "AASHTO, one": f"{each.aashto_one_lane:.2f}" if each.aashto_one_lane else "",
            "Two lanes": _cell(each.two_lanes),
            "AASHTO, two": f"{each.aashto_two_lanes:.2f}" if each.aashto_two_lanes else "",
            "Change, one": _change(each.one_lane),
        }
        for each in test.distribution
    ]


def _cell(
    x: Estimate | None, scaled: Callable[[float], float] = float, decimals: int = 2, sign: str = ""
) -> str:
    if x is None:
        return ""
    reach = max(scaled(x.high - x.low) / 2, 10**-decimals)
    return f"{scaled(x.value):{sign}z.{decimals}f} ± {reach:.{decimals}f}"


def _change(x: Estimate, scaled: Callable[[float], float] = float, decimals: int = 2) -> str:
    return _cell(x.change, scaled, decimals, "+")


def _table(rows: list[dict[str, str]]) -> TextTable:
    headings = tuple(name for name in rows[0] if any(row[name] for row in rows))
    return TextTable(headings, [tuple(row[name] or "–" for name in headings) for row in rows])
