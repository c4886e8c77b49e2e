"""A plan's layouts as scenes."""

from collections.abc import Mapping, Sequence

from spanperch.views.drawing.scene import Scene
from spanperch_core.bridge import Bridge
from spanperch_core.location import Layout


def plan_scene(
    bridge: Bridge | None,
    layouts: Sequence[Layout],
    index: int,
    names: Mapping[int, str] | None = None,
) -> Scene:
    """The drones where pass `index` needs them, and where they come from.

    `names` has the drones that play the plan's parts, if any has been swapped.
    """
    now, before = layouts[index], layouts[index - 1] if index else {}
    name = {drone: (names or {}).get(drone, str(drone)) for drone in sorted(now)}
    return Scene(
        bridge,
        points={place for each in layouts for place in each.values()},
        measured={place for each in layouts[:index] for place in each.values()},
        sensors={name[drone]: now[drone] for drone in name},
        came_from={name[d]: before[d] for d in now if before.get(d, now[d]) != now[d]},
        holding={name[drone] for drone in now if before.get(drone) == now[drone]},
    )
