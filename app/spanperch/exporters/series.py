"""A channel as the one or three columns that every export writes."""

from dataclasses import dataclass

import numpy as np

from spanperch_core.arrays import Floats
from spanperch_core.recording import Channel
from spanperch_core.vertical import measured_acceleration


@dataclass(frozen=True)
class Series:
    """With `vertical`, the one direction that the analysis measures, less its resting level."""

    channel: Channel
    vertical: bool

    @property
    def names(self) -> list[str]:
        if self.vertical or self.channel.samples.ndim == 1:
            return [self.channel.name]
        return [f"{self.channel.name} {axis}" for axis in "xyz"]

    def times_s(self, first: int = 0, stop: int | None = None) -> Floats:
        numbers = first + np.arange(len(self.channel.samples[first:stop]))
        return self.channel.start_s + numbers / self.channel.rate_hz

    def values_m_s2(self, first: int = 0, stop: int | None = None) -> Floats:
        """[sample, name], NaN in gaps."""
        channel = self.channel
        if self.vertical:
            return measured_acceleration(channel, first, stop)[:, None]
        values = channel.samples[first:stop].astype(np.float64) * channel.scale_m_s2
        values[channel.is_filler(first, stop)] = np.nan
        return values.reshape(len(values), len(self.names))


def spreadsheet_text(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
