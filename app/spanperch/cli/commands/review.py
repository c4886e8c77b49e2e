"""Correct a recording, add the inspector's assessment, sign off, and list the revisions.

Everything is kept in FILE.review.json; the recording is never changed. A correction analyses
again, which adds a revision. A signed revision never changes.
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spanperch.cli.options import add_baseline, add_like, like_from
from spanperch.importers.dates import typed_date
from spanperch.kinds.wording import wording_of
from spanperch.records.assessment import ELEMENT_EXAMPLE, RATINGS, URGENCIES, Element
from spanperch_core.errors import InputError
from spanperch_core.location import Location

if TYPE_CHECKING:
    from spanperch.records.case import Case
    from spanperch.records.review import Corrections


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "--exclude", action="append", default=[], metavar="PASS", help="such as 002"
    )
    parser.add_argument("--include", action="append", default=[], metavar="PASS", help="again")
    parser.add_argument(
        "--position",
        action="append",
        default=[],
        nargs=3,
        metavar=("PASS", "SENSOR", "PLACE"),
        help="where a sensor really was: metres, metres:offset on a deck, or such as pier1-top",
    )
    add_like(parser, "correct its description to that of this bridge folder or recording")
    add_baseline(parser)
    parser.add_argument("--analyze", action="store_true", help="add a revision")
    parser.add_argument("--inspector", metavar="NAME")
    parser.add_argument("--notes", metavar="TEXT")
    parser.add_argument("--condition-state", type=int, choices=range(1, 5))
    parser.add_argument("--rating", type=int, choices=range(10))
    for name in RATINGS:
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, choices=range(10))
    parser.add_argument("--action", metavar="TEXT", help="what the owner should do")
    parser.add_argument("--urgency", choices=URGENCIES, help="how soon")
    parser.add_argument("--next-visit", metavar="DATE", help="such as 2028-05-31")
    parser.add_argument(
        "--element",
        action="append",
        metavar="TEXT",
        help=f'such as "{ELEMENT_EXAMPLE}"; they replace the list',
    )
    parser.add_argument("--photo", type=Path, action="append", default=[], metavar="FILE")
    parser.add_argument("--sign", action="store_true", help="sign off the latest revision")
    parser.add_argument("--countersign", metavar="NAME", help="as its reviewer, once it is signed")


def run(arguments: argparse.Namespace) -> None:
    from spanperch.records.case import Case
    from spanperch.units import SI

    case = Case(arguments.file, arguments.baseline)
    corrections, assessment = _corrections(case, arguments), _assessment(arguments)
    is_test, asked = (
        case.recording.is_load_test,
        arguments.analyze or arguments.baseline is not None,
    )
    signs = arguments.sign or arguments.countersign is not None
    if is_test and (asked or signs or assessment or arguments.photo):
        raise InputError(
            f"{case.path}: is a load test, which takes corrections only. Its own report is signed "
            "on paper, and a visit analysed after it includes it"
        )
    if arguments.photo:
        from spanperch.views.photos import read_photo

        for photo in arguments.photo:
            read_photo(photo, 64)
    changed = corrections != case.review.corrections
    if changed:
        case.correct(corrections)
    if is_test:
        return print("`spanperch load-test` gives its figures, with any corrections.")
    if changed or asked or (arguments.sign and not case.latest):
        case.add(case.analyse())
        case.save()
    if assessment:
        case.assess(**assessment)
    for photo in arguments.photo:
        case.add_photo(photo)
    if arguments.sign and case.latest:
        case.sign_off(case.latest)
    if arguments.countersign is not None:
        case.countersign(len(case.revisions), arguments.countersign)
    for revision in case.revisions:
        signed, finding = revision.sign_off, revision.finding
        status = f"signed by {signed.assessment.inspector}" if signed else "draft"
        if signed and signed.countersignature:
            status += f", reviewed by {signed.countersignature.reviewer}"
        status += f", against {finding.baseline}" if finding.baseline else ""
        words = f"{wording_of(finding).headline()}. {wording_of(finding, SI).short()}"
        print(f"Revision {revision.number} ({status}): {words}".rstrip())
        if not signed and case.is_latest(revision) and (why := case.why_outdated(revision)):
            print(f"{why} Add --analyze.")
    if not case.revisions:
        print("No revision yet; add one with --analyze.")


def _assessment(arguments: argparse.Namespace) -> dict[str, Any]:
    names = ("inspector", "notes", "condition_state", "rating", "action", "urgency", *RATINGS)
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if arguments.next_visit:
        given["next_visit"] = typed_date(arguments.next_visit).date()
    if arguments.element:
        given["elements"] = tuple(map(Element.typed, arguments.element))
    return given


def _corrections(case: Case, arguments: argparse.Namespace) -> Corrections:
    corrections = case.review.corrections
    if arguments.like:
        if (bridge := like_from(arguments).bridge) is None:
            raise InputError(f"{arguments.like}: describes no bridge")
        corrections = corrections.describing(case.recording, bridge)
    for name in arguments.exclude:
        corrections = corrections.excluding(name)
    for name in arguments.include:
        if name not in corrections.excluded_passes:
            raise InputError(f"{case.path}: pass {name} is not excluded")
        corrections = corrections.excluding(name, False)
    for name, sensor, text in arguments.position:
        corrections = corrections.relocating(case.recording, name, sensor, Location.parse(text))
    return corrections
