"""Which analysis this is, so that a stored finding can be told from today's."""

import hashlib
from functools import cache
from pathlib import Path

import spanperch_core
import spanperch_models
import spanperch_sim


@cache
def analysis_version() -> str:
    """A digest of its code and bundled weights, which unlike a number cannot be left unchanged."""
    digest = hashlib.sha256()
    for package in (spanperch_core, spanperch_sim, spanperch_models):
        for path in sorted(Path(package.__path__[0]).rglob("*")):
            if path.suffix in (".py", ".safetensors"):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
