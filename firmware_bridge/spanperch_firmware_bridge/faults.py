"""A bad radio, for simulated drones."""

import random
import time

from spanperch_core.errors import require_between


class LinkFaults:
    """Shares of frames to lose, repeat and hold back, and outages on request."""

    def __init__(
        self, loss: float = 0.0, duplicates: float = 0.0, reordering: float = 0.0, seed: int = 0
    ) -> None:
        require_between("the loss", loss, 0, 0.9)
        require_between("the share of duplicates", duplicates, 0, 1)
        require_between("the share of reordered frames", reordering, 0, 1)
        self._loss = loss
        self._duplicates = duplicates
        self._reordering = reordering
        self._random = random.Random(seed)
        self._silent_until = 0.0

    def cut(self, seconds: float) -> None:
        self._silent_until = time.monotonic() + seconds

    def apply[Item](self, frames: list[Item]) -> list[Item]:
        if time.monotonic() < self._silent_until:
            return []
        prompt: list[Item] = []
        late: list[Item] = []
        for frame in frames:
            if self._random.random() >= self._loss:
                (late if self._random.random() < self._reordering else prompt).append(frame)
                if self._random.random() < self._duplicates:
                    late.append(frame)
        return prompt + late[::-1]
