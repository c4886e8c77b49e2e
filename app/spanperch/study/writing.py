"""The files that are made from a study's results, and made again whenever it runs."""

import json
import math
from dataclasses import asdict
from typing import Any

from spanperch.study.figures import figures
from spanperch.study.folder import StudyFolder
from spanperch.study.results import Results
from spanperch.study.tables import tables
from spanperch_core.files import replacing


def write_results(folder: StudyFolder) -> None:
    page = tables(folder)
    for title, figure in figures(folder):
        name = f"study-{title.replace(' ', '-')}.png"
        with replacing(folder.path / name) as scratch:
            figure.savefig(scratch, dpi=80)
        page += f"\n## {title.capitalize()}\n\n![{title.capitalize()}]({name})\n"
    with replacing(folder.path / "study-results.md") as scratch:
        scratch.write_text(page, encoding="utf-8", newline="\n")


def as_json(folder: StudyFolder) -> str:
    """The scores of each finished cell. One that has no value is left out."""
    rows = []
    for result in Results(folder).all:
        row: dict[str, Any] = asdict(result) | asdict(result.scores)
        del row["estimates"]
        if result.target != "location":
            del row["within_pct"]
        rows.append({k: v for k, v in row.items() if not isinstance(v, float) or math.isfinite(v)})
    return json.dumps({"results": rows})
