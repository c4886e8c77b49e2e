"""Fit the networks to a bridge folder's bridge, vehicle and plan, in a few minutes.

With a baseline, the simulated bridge is first calibrated to it. The model is kept in the folder
beside any earlier ones, and is used only if it beats the bundled one on held-out cases. Ctrl+C
cancels, and changes nothing.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from spanperch.cli import options

if TYPE_CHECKING:
    from spanperch.records.folder import BridgeFolder
    from spanperch.report.model_card import Listed

_LINES = 20  # of progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--show", action="store_true", help="only print its models' cards")
    parser.add_argument("--steps", type=int, metavar="N", help="more take longer, and gain more")
    parser.add_argument("--cases", type=int, metavar="N", help="held out, to measure both models")
    options.add_seed(parser)
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.records.folder import BridgeFolder
    from spanperch.report.model_card import CAVEAT, Listed, listed_models

    folder = BridgeFolder.open(arguments.folder)
    listed = (
        listed_models(folder) if arguments.show else [Listed.of(_train(folder, arguments), folder)]
    )
    for each in listed:
        print(_as_json(each) if arguments.json else _as_text(each))
    if not arguments.json:
        print(CAVEAT if listed else "No model has been trained. The bundled one is used.")


def _train(folder: BridgeFolder, arguments: argparse.Namespace) -> Path:
    from spanperch.jobs.training import progress_words, train_model, unlike_last_visit

    if unlike_last_visit(folder):
        print(
            "Warning: the latest visit had another plan, vehicle or description, so this model "
            "will not serve it. `spanperch prepare --repeat` restores its plan and vehicle.",
            file=sys.stderr,
        )
    words, told = progress_words(), set()

    def tell(stage: str, share: float) -> None:
        if (line := (stage, int(share * _LINES))) not in told:
            told.add(line)
            print(words(stage, share), file=sys.stderr, flush=True)

    return train_model(folder, arguments.steps, arguments.cases, arguments.seed, tell).path


def _as_json(listed: Listed) -> str:
    stored = listed.model.stored.model_dump(mode="json") if listed.model else {}
    standing = {"used": not listed.objection, "objection": listed.objection}
    return json.dumps({"file": str(listed.path), **standing, **stored})


def _as_text(listed: Listed) -> str:
    from spanperch.report.model_card import about_model, accuracy_table, calibration_table
    from spanperch.units import SI

    lines = [str(listed.path), listed.standing]
    if model := listed.model:
        lines += about_model(model, SI)
        for table in (calibration_table(model.card), accuracy_table(model.card)):
            rows = [table.headings, *table.rows] if table.rows else []
            widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
            lines += [
                "  ".join(map(str.ljust, cells, widths, strict=True)).rstrip() for cells in rows
            ]
    return "\n  ".join(lines)
