"""A finding in a review: the same flat JSON that the commands print."""

from dataclasses import fields
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer, TypeAdapter

from spanperch_core.finding import EVIDENCE, Finding

_EVIDENCE_KEYS = {field.name for each in EVIDENCE.values() for field in fields(each)}


def _with_evidence(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    values = {key: value for key, value in stored.items() if value is not None}
    values.pop("status", None)  # it follows from the rest
    shown = {key: values.pop(key) for key in _EVIDENCE_KEYS & values.keys()}
    # Version 1 names no method: a frame's finding is the one with no list of damage.
    unnamed = "frame" if "damage" not in values else "girder" if any(shown.values()) else None
    if (method := values.pop("method", unnamed)) is None:
        return values
    if method not in EVIDENCE:
        raise ValueError(f"{method!r} is not a method of this release")
    return values | {"evidence": TypeAdapter(EVIDENCE[method]).validate_python(shown)}


StoredFinding = Annotated[
    Finding, BeforeValidator(_with_evidence), PlainSerializer(Finding.to_json)
]
