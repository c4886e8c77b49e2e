"""Missions as a folder of QGroundControl and waypoint files."""

from contextlib import ExitStack
from pathlib import Path

from spanperch_core.errors import InputError
from spanperch_core.files import creating, require_writable
from spanperch_firmware_bridge.missions.files import plan_text, waypoints_text
from spanperch_firmware_bridge.missions.mission import Mission


def export_missions(missions: list[Mission], folder: Path, firmware: str, force: bool) -> None:
    texts = {}
    for mission in missions:
        stem = f"move-{mission.number:03d}-drone-{mission.move.drone}"
        texts[folder / f"{stem}.plan"] = plan_text(mission, firmware)
        texts[folder / f"{stem}.waypoints"] = waypoints_text(mission)
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: the folder cannot be made: {error.strerror}") from error
    if stale := sorted(set(folder.glob("move-*-drone-*")) - texts.keys()):
        raise InputError(f"{stale[0]}: belongs to another plan; choose an empty folder")
    for path in texts:
        require_writable(path, force)
    with ExitStack() as together:  # half of one plan beside half of another must not be flown
        for path, text in texts.items():
            together.enter_context(creating(path, force)).write_text(text, encoding="ascii")
