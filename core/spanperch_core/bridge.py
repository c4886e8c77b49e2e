"""The kinds of bridge. Each has modules named after it (docs/architecture.md)."""

import re
from importlib import import_module
from typing import cast, get_args

from spanperch_core.deck import Deck
from spanperch_core.errors import InputError, require_between
from spanperch_core.frame import Frame
from spanperch_core.girder import Girder
from spanperch_core.location import Location
from spanperch_core.points import Points

type Bridge = Girder | Frame | Deck | Points

NAMES = ("identity", "first_abutment", "second_abutment")  # fields of every kind
KINDS: dict[str, type[Bridge]] = {each.kind: each for each in get_args(Bridge.__value__)}
MODELLED_KINDS = tuple(kind for kind, each in KINDS.items() if each.is_modelled)


def implementation[Part](interface: type[Part], kind: str) -> type[Part]:
    """The one lookup. For `x.method.Method` and "frame", it is `x.frame.method.FrameMethod`."""
    package, _, module = interface.__module__.rpartition(".")
    found = import_module(f"{package}.{kind}.{module}")
    return cast(type[Part], getattr(found, kind.capitalize() + interface.__name__))


def require_perch(bridge: Bridge | None, location: Location) -> None:
    """Refuse a location that is not on the bridge, or could be on none."""
    if bridge:
        bridge.require_perch(location)
    elif location.along_m is not None:
        require_between("the position", location.along_m, -1e5, 1e5, "m")
    elif not re.fullmatch(r"pier[1-9]\d?-(top|base)", str(location)):
        raise InputError(f"{str(location)!r} is not a distance, or a frame's pier top or base")
