"""What each imported channel is finally called, and where on the bridge it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from spanperch.importers.mapping import Mapping
from spanperch.importers.selection import Selection, listed, safe_name
from spanperch.importers.source import Source, blaming
from spanperch_core.bridge import Bridge
from spanperch_core.errors import InputError
from spanperch_core.location import Location
from spanperch_core.recording import Channel

_AXIS = re.compile(r"(a|acc\w*|.*\W)?[\s_]*[xyz]", re.IGNORECASE)


@dataclass(frozen=True)
class Placed:
    name: str
    location: Location

    def of(self, channel: Channel) -> Channel:
        return replace(channel, name=self.name).moved_to(self.location)


def placed_channels(
    work: Sequence[tuple[Source, Mapping, Selection]], bridge: Bridge | None
) -> list[dict[str, Placed]]:
    """For each table, by its channels' names so far. A place is given for any of its names."""
    sources = {source for source, *_ in work}
    owners = [_owner(source, sources) for source, *_ in work]
    users: dict[str, set[str]] = {}
    for owner, (*_, selection) in zip(owners, work, strict=True):
        for name in selection.channels:
            users.setdefault(name, set()).add(owner)
    placed, known = [], set[str]()
    for owner, (source, mapping, selection) in zip(owners, work, strict=True):
        channels, found = selection.channels, {}
        for name, indices in channels.items():
            column = selection.roles[indices[0]].column
            # Nodes head their files alike. Runs of one set of sensors do too, but name them.
            is_node = len(channels) == 1 or _AXIS.fullmatch(name)
            is_placed = {name, column.name} & mapping.places.keys() or column.place is not None
            own = name
            if is_node and len(users[name]) > 1 and not is_placed:
                own = safe_name(owner if len(channels) == 1 else f"{owner} {name}")
            aliases = (own, name, column.name, source.path.stem)
            known |= {*aliases, *(role.column.name for role in selection.roles)}
            given = [mapping.places[alias] for alias in aliases if alias in mapping.places]
            found[name] = Placed(own, location := Location.of([*given, column.place][0]))
            if bridge and location:
                with blaming(source.path):
                    bridge.require_perch(location)
        placed.append(found)
    for source, mapping, _ in work:
        for name in mapping.places.keys() - known:
            names = list(dict.fromkeys(each.name for found in placed for each in found.values()))
            raise InputError(
                f"{source.path}: a position is given for {name!r}, but the channels are "
                f"{listed(names)}"
            )
    return placed


def _owner(source: Source, sources: set[Source]) -> str:
    """Its file's name, with its folder's if another file has the same."""
    is_twin = sum(other.path.stem == source.path.stem for other in sources) > 1
    return f"{source.path.absolute().parent.name} " * is_twin + source.path.stem
