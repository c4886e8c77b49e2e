"""Which real drone plays each part in a plan, and whether it is where the plan wants it."""

from dataclasses import dataclass
from typing import Literal

from spanperch.station.orders import Ticket
from spanperch.station.placement import POSITION_SD_M, Placement
from spanperch.station.station import Station
from spanperch.station.status import LOST_AFTER_S
from spanperch.station.stream import Stream
from spanperch_core.errors import InputError
from spanperch_core.location import Layout, Location
from spanperch_firmware_bridge.wire import Flag

_SAME_PERCH_M = 0.05
_AS_PLANNED_M = 0.001  # offsets travel in millimetres


@dataclass(frozen=True)
class Step:
    """The next thing to do for one drone. `drone` is its number in the plan, and `sensor` its name.

    "connect" and "check": switch it on and make its parameters safe, or `swap` in another.
    "release" and "perch": ask the operator, then call the visit's method of that name.
    "wait": an order is under way. `to` None is the ground.
    """

    drone: int
    sensor: str
    action: Literal["connect", "check", "release", "perch", "wait"]
    to: Location | None
    place: str = "the ground"  # `to`, in the crew's words
    is_gripping: bool = False

    @property
    def instruction(self) -> str:
        name, place = f"drone {self.sensor}", self.place
        facing = ", nose towards the far abutment" if self.to and self.to.name else ""
        if self.action == "perch" and self.is_gripping:
            return f"If {name} is at {place}{facing}, confirm the perch. If not, release it."
        return {
            "connect": f"Switch on {name} and check its link, or swap in another drone.",
            "check": f"Keep {name} on the ground until its parameters pass, or swap in another.",
            "release": f"Arm {name} and release it, to fly to {place}.",
            "perch": f"Bring {name} to {place}{facing}, and confirm the perch.",
            "wait": f"Wait for {name}.",
        }[self.action]


@dataclass(frozen=True)
class _Perch:
    stream: Stream
    perched_at_ns: int
    planned: Location
    placement: Placement


class DroneAssignment:
    """The caller holds the station's lock."""

    def __init__(self, station: Station) -> None:
        self.refusal: str | None = None
        self._station = station
        self._swapped: dict[int, str] = {}
        self._perches: dict[int, _Perch] = {}
        self._orders: dict[int, tuple[Ticket, tuple[Location, Placement] | None]] = {}
        self._flying: int | None = None
        self._spent: set[tuple[Stream, int]] = set()  # perches, by when they began

    def sensor(self, drone: int) -> str:
        return self._swapped.get(drone, str(drone))

    def swap(self, drone: int, sensor: str, drones: set[int]) -> None:
        if sensor in {self.sensor(other) for other in drones - {drone}}:
            raise InputError(f"drone {sensor} already has a part in this plan")
        if self._station.stream(sensor) is None:
            raise InputError(f"drone {sensor} has not been heard")
        self._swapped[drone] = sensor
        self._perches.pop(drone, None)
        self._orders.pop(drone, None)
        if self._flying == drone:
            self._flying = None

    def release(self, drone: int, will_perch: bool, confirmed: bool) -> None:
        self._require_turn(drone)
        self._orders[drone] = (self._station.release(self.sensor(drone), confirmed=confirmed), None)
        self._flying, self.refusal = drone if will_perch else None, None

    def perch(self, drone: int, planned: Location, placement: Placement, confirmed: bool) -> None:
        self._require_turn(drone)
        ticket = self._station.perch(
            self.sensor(drone), placement.location.place, confirmed=confirmed
        )
        self._orders[drone] = (ticket, (planned, placement))
        self.refusal = None

    def follow_orders(self) -> None:
        for drone, (ticket, perch) in list(self._orders.items()):
            if ticket.done.is_set():
                del self._orders[drone]
                self.refusal = ticket.refusal
                if perch and not ticket.refusal:
                    stream = ticket.stream
                    stream.place(perch[1])
                    self._perches[drone] = _Perch(stream, stream.status.perched_at_ns, *perch)
                if ticket.stream.has(Flag.PERCHED) and self._flying == drone:
                    self._flying = None

    def steps(self, configuration: Layout, drones: set[int]) -> tuple[Step, ...]:
        """In the order to do them: a drone under way, those going home, then the plan's order."""
        if self._flying not in configuration:
            self._flying = None
        order = [*sorted(drones - configuration.keys()), *configuration]
        steps = [step for d in order if (step := self._step(d, configuration.get(d)))]
        return tuple(sorted(steps, key=lambda s: s.action != "wait" and s.drone != self._flying))

    def rest_those_with_under(self, left_s: float) -> None:
        """Each is then asked to let go, and to perch again."""
        for drone in self._station.drones():
            if (
                (stream := self._station.stream(drone.sensor))
                and drone.perch_left_s is not None
                and drone.perch_left_s < left_s
            ):
                self._spent.add((stream, stream.status.perched_at_ns))

    def placements(self, configuration: Layout) -> dict[Stream, Placement]:
        perches = (self._perch_at(drone, place) for drone, place in configuration.items())
        return {perch.stream: perch.placement for perch in perches if perch}

    def whereabouts(self) -> dict[str, Location]:
        """Where each is perched now, spares too: as confirmed, or else by its own word."""
        places = {
            stream.sensor: stream.placement.location if stream.placement else stream.perch
            for stream in self._station.roster.current()
        }
        return {sensor: location for sensor, location in places.items() if location}

    def _require_turn(self, drone: int) -> None:
        for other in [*self._orders, self._flying]:
            if other is not None and other != drone:
                raise InputError(
                    f"one drone moves at a time: drone {self.sensor(other)} is under way"
                )

    def _perch_at(self, drone: int, place: Location) -> _Perch | None:
        stream = self._station.stream(self.sensor(drone))
        if self._is_spent(stream):
            return None
        if perch := self._confirmed_perch(drone):
            return perch if perch.planned == place else None
        if stream and stream.perch.distance_m(place) < _AS_PLANNED_M:
            placement = Placement(place, None, POSITION_SD_M["drone"], "drone")
            return _Perch(stream, stream.status.perched_at_ns, place, placement)
        return None

    def _is_spent(self, stream: Stream | None) -> bool:
        return stream is not None and (stream, stream.status.perched_at_ns) in self._spent

    def _confirmed_perch(self, drone: int) -> _Perch | None:
        perch = self._perches.get(drone)
        if not perch or perch.stream is not self._station.stream(self.sensor(drone)):
            return None
        return perch if perch.perched_at_ns == perch.stream.status.perched_at_ns else None

    def _step(self, drone: int, place: Location | None) -> Step | None:
        sensor = self.sensor(drone)
        stream = self._station.stream(sensor)
        if drone in self._orders:
            return Step(drone, sensor, "wait", place)
        if stream is None or stream.silent_s > LOST_AFTER_S:
            return None if place is None else Step(drone, sensor, "connect", place)
        gripping = stream.has(Flag.PERCHED) and stream.has(Flag.HAS_AUTOPILOT)
        if place is None:
            return Step(drone, sensor, "release", None) if gripping else None
        if self._perch_at(drone, place):
            return None
        if stream.awaits_parameters and not gripping:
            return Step(drone, sensor, "check", place)
        # After a restart, a drone may already be on its perch, and only needs it confirmed.
        apart_m = stream.perch.distance_m(place)
        elsewhere = self._confirmed_perch(drone) or (stream.perch and apart_m > _SAME_PERCH_M)
        must_move = gripping and (elsewhere or self._is_spent(stream))
        return Step(drone, sensor, "release" if must_move else "perch", place, is_gripping=gripping)
