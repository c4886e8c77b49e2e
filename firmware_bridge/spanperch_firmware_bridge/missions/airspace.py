"""The shortest level path that keeps clear of the deck, its road and the keep-out zones."""

from functools import cached_property

import numpy as np

from spanperch_core.arrays import Flags, Floats
from spanperch_firmware_bridge.missions.site import MARGIN_M, Site

_TURN_DIRECTIONS = np.exp(2j * np.pi * np.arange(8) / 8)
_TURN_RADIUS_M = 1.1 * MARGIN_M  # the octagon of turning points must enclose the margin's circle


class Airspace:
    """Points are a site's local metres. The deck's line has no end: no path crosses a road."""

    def __init__(self, site: Site) -> None:
        self._nearest_m = site.deck_width_m / 2 + MARGIN_M
        self._zones = [np.array([site.local_m(c) for c in zone]) for zone in site.keep_out]
        self._corners = np.concatenate([np.empty((0, 2)), *self._zones])
        self._next = np.concatenate([np.empty((0, 2)), *(np.roll(z, -1, 0) for z in self._zones)])

    def is_free(self, point: Floats) -> bool:
        inside = any(_encloses(zone, point) for zone in self._zones)
        return (
            point[1] >= self._nearest_m and not inside and bool(self._clear(point, point[None])[0])
        )

    def path(self, start: Floats, end: Floats) -> list[Floats] | None:
        """The turning points between two free points. None if there is no way."""
        from scipy.sparse.csgraph import dijkstra

        if self._clear(start, end[None])[0]:
            return []
        turns, between_m = self._turns
        lengths_m = np.zeros((len(turns) + 2,) * 2)
        lengths_m[2:, 2:] = between_m
        lengths_m[0, 2:], lengths_m[1, 2:] = (self._legs_m(p, turns) for p in (start, end))
        _, came_from = dijkstra(lengths_m, directed=False, indices=1, return_predecessors=True)
        points = []
        node = came_from[0]
        while node > 1:
            points.append(turns[node - 2])
            node = came_from[node]
        return points if node == 1 else None

    @cached_property
    def _turns(self) -> tuple[Floats, Floats]:
        around = _TURN_RADIUS_M * np.stack([_TURN_DIRECTIONS.real, _TURN_DIRECTIONS.imag], axis=1)
        candidates = (self._corners[:, None] + around).reshape(-1, 2)
        turns = candidates[[self.is_free(point) for point in candidates]]
        between_m = np.array([self._legs_m(point, turns) for point in turns])
        return turns, between_m.reshape(len(turns), len(turns))

    def _legs_m(self, start: Floats, ends: Floats) -> Floats:
        """Zero where the leg is blocked."""
        legs_m: Floats = np.linalg.norm(ends - start, axis=1) * self._clear(start, ends)
        return legs_m

    def _clear(self, start: Floats, ends: Floats) -> Flags:
        a, b, c, d = start[None, None], ends[:, None], self._corners[None], self._next[None]
        crosses = (_side(a, b, c) * _side(a, b, d) < 0) & (_side(c, d, a) * _side(c, d, b) < 0)
        # Segments that do not cross are closest at an end. Each d is another edge's c.
        gaps_m = np.minimum(_gap_m(a, c, d), _gap_m(b, c, d))
        gaps_m = np.minimum(gaps_m, _gap_m(c, a, b))
        clear: Flags = np.asarray((~crosses & (gaps_m >= MARGIN_M)).all(axis=1))
        return clear


def _side(a: Floats, b: Floats, point: Floats) -> Floats:
    along, towards = b - a, point - a
    return along[..., 0] * towards[..., 1] - along[..., 1] * towards[..., 0]


def _gap_m(point: Floats, a: Floats, b: Floats) -> Floats:
    share = np.vecdot(point - a, b - a) / np.maximum(np.vecdot(b - a, b - a), 1e-12)
    gap_m: Floats = np.linalg.norm(a + np.clip(share, 0, 1)[..., None] * (b - a) - point, axis=-1)
    return gap_m


def _encloses(zone: Floats, point: Floats) -> bool:
    """By the winding number."""
    spokes = (zone - point) @ np.array([1, 1j])
    return bool(abs(np.angle(np.roll(spokes, -1) * spokes.conj()).sum()) > np.pi)
