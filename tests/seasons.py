"""Tables of frequencies through the years, for made-up bridges that bracket Z24's behaviour."""

from datetime import UTC, datetime, timedelta

import numpy as np

from spanperch_models.modal.compare import ModalRecord
from spanperch_models.modal.history import listed_modes


class SeasonalBridge:
    """Its scatter is 0.5 to 1.1%, of which the modes share from none to most."""

    def __init__(self, *seed):
        self.rng = rng = np.random.default_rng(seed)
        self.frequencies_hz = rng.uniform(2, 8) * np.cumprod([1, *rng.uniform(1.05, 2, 3)])
        self.slopes = rng.uniform(-0.18, -0.03) * rng.uniform(0.7, 1.3, 4)
        self.frosts = rng.uniform(0.1, 1.2) * rng.uniform(0.8, 1.2, 4)
        self.scatter, self.shared = rng.uniform(0.5, 1.1), rng.uniform(0, 0.8)
        self.mean_c, self.day = rng.uniform(6, 16), 0

    def visit(self, falls_pct=0.0, temperature_c=None):
        rng = self.rng
        self.day += int(rng.integers(1, 365))
        if temperature_c is None:
            temperature_c = self.mean_c + 10 * np.sin(self.day / 58.1) + 3 * rng.normal()
        frost = max(2 - temperature_c, 0)
        shifts = self.slopes * (temperature_c - 15) + self.frosts * frost
        errors = self.shared**0.5 * rng.normal() + (1 - self.shared) ** 0.5 * rng.normal(size=4)
        shifts += self.scatter * errors + frost * (0.3 * rng.normal() + 0.1 * rng.normal(size=4))
        hz = self.frequencies_hz * (1 + shifts / 100) * (1 - np.asarray(falls_pct) / 100)
        when = datetime(2000, 1, 1, tzinfo=UTC) + timedelta(days=self.day)
        modes = listed_modes({f"f{k + 1}": each for k, each in enumerate(hz)})
        return ModalRecord(f"{when:%Y-%m-%d}", when, temperature_c, modes)

    def damaged_visit(self):
        return self.visit(self.rng.uniform(3, 10) * np.eye(4)[self.rng.integers(4)])
