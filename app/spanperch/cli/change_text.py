"""A change of modes on standard output."""

from dataclasses import asdict
from typing import Any

from spanperch_core.change import ModalChange
from spanperch_models.modal.compare import ModalRecord
from spanperch_models.modal.history import JudgedVisit


def visit_json(visit: JudgedVisit) -> dict[str, Any]:
    record = visit.record
    described = {
        "file": record.name,
        "baseline": visit.reference.name,
        "recorded_at": record.recorded_at and record.recorded_at.isoformat(),
        "temperature_c": record.temperature_c,
        "status": visit.status,
        "flagged": visit.status == "changed",
    }
    return described | asdict(visit.change)


def title(record: ModalRecord) -> str:
    parts = [
        record.recorded_at and f"{record.recorded_at.astimezone():%Y-%m-%d}",
        record.temperature_c is not None and f"{record.temperature_c:.3g} °C",
    ]
    return ", ".join([record.name, *(part for part in parts if part)])


def print_modes(change: ModalChange) -> None:
    if change.modes:
        print("  Baseline (Hz)  Now (Hz)       Shift (%)    MAC")
    for mode in change.modes:
        remarks = ["changed"] * mode.flagged + ["uncertain pairing"] * mode.ambiguous
        if mode.curvature and mode.curvature.peak_m is not None:
            remarks.append(f"bends more at {mode.curvature.peak_m:g} m")
        print(
            f"  {mode.baseline_hz:13.3f} {mode.frequency_hz:9.3f}  {mode.shift_pct:+7.2f} ± "
            f"{mode.shift_sd_pct:4.2f}  {'    -' if mode.mac is None else f'{mode.mac:.3f}'}  "
            f"{', '.join(remarks)}".rstrip()
        )
    for words, frequencies_hz in (
        ("Only in the baseline", change.only_in_baseline_hz),
        ("Only in this visit", change.only_in_visit_hz),
    ):
        if frequencies_hz:
            print(f"  {words}: {', '.join(f'{hz:.4g}' for hz in frequencies_hz)} Hz")
    for note in change.notes:
        print(f"  {note}")
