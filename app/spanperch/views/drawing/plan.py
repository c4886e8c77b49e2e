"""A plan's configurations as scenes."""

from collections.abc import Mapping, Sequence

from spanperch.views.drawing.scene import Scene
from spanperch_core.bridge import Bridge


def plan_scene(
    bridge: Bridge | None,
    configurations: Sequence[Mapping[int, float | str]],
    index: int,
    names: Mapping[int, str] | None = None,
) -> Scene:
    """The drones where pass `index` needs them, and where they come from.

    `names` has the drones that play the plan's parts, if any has been swapped.
    """
    now, before = configurations[index], configurations[index - 1] if index else {}
    name = {drone: (names or {}).get(drone, str(drone)) for drone in sorted(now)}
    return Scene(
        bridge,
        points={place for each in configurations for place in each.values()},
        measured={place for each in configurations[:index] for place in each.values()},
        sensors={name[drone]: now[drone] for drone in name},
        came_from={name[d]: before[d] for d in now if before.get(d, now[d]) != now[d]},
        holding={name[drone] for drone in now if before.get(drone) == now[drone]},
    )
