"""A plan's configurations as scenes."""

from spanperch.views.drawing.scene import Scene
from spanperch_core.bridge import Bridge
from spanperch_core.plan import Plan


def plan_scene(bridge: Bridge, plan: Plan, index: int) -> Scene:
    """The drones where pass `index` needs them, and how they got there."""
    now, before = plan.configurations[index], plan.configurations[index - 1] if index else {}
    return Scene(
        bridge,
        points={place for each in plan.configurations for place in each.values()},
        measured={place for each in plan.configurations[:index] for place in each.values()},
        sensors={str(drone): now[drone] for drone in sorted(now)},
        came_from={str(d): before.get(d) for d in now if before.get(d) != now[d]},
        holding={str(drone) for drone in now if before.get(drone) == now[drone]},
    )
