"""List a National Bridge Inventory file's structures, and which of them can be diagnosed.

`spanperch bridge FOLDER --inventory FILE --structure NUMBER` then starts one's folder.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from spanperch.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--filter", default="", metavar="WORDS", help='such as "diagnose steel"')
    options.add_output(parser, required=False)
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from spanperch.importers.inventory import read_inventory
    from spanperch.report.office import matches, write_list

    every = (listed.values() for listed in read_inventory(arguments.file))
    rows = [row for row in every if matches(row.values(), arguments.filter)]
    if arguments.output:
        write_list(rows, arguments.output, arguments.force)
    for row in () if arguments.output else rows:
        words = (row[name] for name in ("name", "type", "can", "because"))
        print(json.dumps(row, default=str) if arguments.json else "\t".join(words).rstrip())
    counts = Counter(row["can"] for row in rows)
    print(
        f"Of {len(rows):,} structures, {counts['diagnose']:,} can be diagnosed, and "
        f"{counts['track']:,} only tracked.",
        file=sys.stderr,
    )
