"""Where the station keeps its pairing key."""

import os
from pathlib import Path

from platformdirs import user_config_path

from spanperch_core.errors import InputError
from spanperch_firmware_bridge.signing import read_key


def key_path() -> Path:
    named = os.environ.get("SPANPERCH_KEY_FILE")
    return Path(named) if named else user_config_path("spanperch") / "pairing.key"


def station_key() -> bytes | None:
    """None until `spanperch pair` has been run."""
    return read_key(key_path()) if key_path().exists() else None


def required_key() -> bytes:
    if key := station_key():
        return key
    raise InputError(
        f"{key_path()}: there is no pairing key yet, and only simulated drones on loopback run "
        "unsigned; make one with `spanperch pair`"
    )
