"""A frame of live traces, beside pyqtgraph with its own peak down-sampling.

In every frame, both sides take a sixtieth of a second of new samples and paint plots of one size.
Ours also filters each sensor's TLA, though only its accelerations are shown.
"""

import numpy as np
import pyqtgraph as pg

from spanperch.station.feed import Chunk
from spanperch.views.application import application
from spanperch.views.live_plots import LivePlots
from speed.results import Growth, Race
from speed.timing import cost, race

TITLE = "A frame of live traces, beside pyqtgraph"
TARGET = 4
FRAMES_A_SECOND = 60
FRAMES, ROUNDS = 8, 3
SPIKE = 25.0


class Signals:
    """A feed of tones in noise. Each trace has a spike of one sample, which must be drawn."""

    simulated = True

    def __init__(self, samples, rate_hz, first_stop):
        self.samples, self.rate_hz = samples, rate_hz
        self.start, self.stop = 0, first_stop

    def sensors(self):
        return tuple(str(number + 1) for number in range(len(self.samples)))

    def read(self):
        start, stop = self.start, self.stop
        self.start, self.stop = stop, stop + round(self.rate_hz / FRAMES_A_SECOND)
        return [
            Chunk(sensor, start / self.rate_hz, self.rate_hz, row[start:stop], start == 0)
            for sensor, row in zip(self.sensors(), self.samples, strict=True)
        ]


class Screen:
    def show(self, widget, plot):
        self.paints = 0
        paint = plot.paintEvent

        def counted(event):
            self.paints += 1
            paint(event)

        plot.paintEvent = counted
        widget.show()

    def frames(self):
        for _ in range(FRAMES):
            before = self.paints
            self.update()
            while self.paints == before:
                application().processEvents()


class Ours(Screen):
    def __init__(self, feed, window_s):
        self.widget = LivePlots()
        for part in self.widget._hidden_by_images:
            part.hide()
        self.widget.resize(1200, 600)
        self.show(self.widget, self.widget.acceleration)
        self.widget._timer.stop()
        self.widget.watch(feed, window_s)

    def update(self):
        self.widget._pull_due_s = 0  # the window itself takes new samples only in every sixth frame
        self.widget.tick()

    def spikes_drawn(self):
        heights = np.concatenate([curve.yData for curve in self.widget.acceleration.curves])
        return int((heights - np.round(heights) > 0.3).sum())


class Theirs(Screen):
    def __init__(self, feed, window_s, size):
        self.feed = feed
        self.widget = pg.PlotWidget(enableMenu=False)
        self.widget.resize(size)
        count = len(feed.samples)
        self.times_s = np.arange(-round(window_s * feed.rate_hz), 0) / feed.rate_hz
        self.widget.setRange(xRange=(-window_s, 0), yRange=(-SPIKE, 2 * count * SPIKE), padding=0)
        self.curves = [
            self.widget.plot(pen=pg.mkPen(lane, width=1), skipFiniteCheck=True)
            for lane in range(count)
        ]
        for lane, curve in enumerate(self.curves):
            curve.setDownsampling(auto=True, method="peak")
            curve.setDynamicRangeLimit(None)
            curve.setY(2 * lane * SPIKE)
        self.show(self.widget, self.widget)

    def update(self):
        self.feed.read()
        for curve, row in zip(self.curves, self.feed.samples, strict=True):
            # The peer is spared a ring buffer: it reads straight from the whole signal.
            curve.setData(self.times_s, row[self.feed.start - len(self.times_s) : self.feed.start])

    def spikes_drawn(self):
        return sum(int((curve.curve.yData == SPIKE).sum()) for curve in self.curves)


def beside(name, count, window_s, rate_hz, rng):
    shown = round(window_s * rate_hz)
    times_s = np.arange(shown + round(2 * rate_hz)) / rate_hz
    samples = np.sin(2 * np.pi * rng.uniform(2, 60, (count, 1)) * times_s)
    samples += rng.normal(0, 0.3, samples.shape)
    samples[np.arange(count), rng.integers(shown // 2, shown * 9 // 10, count)] = SPIKE
    ours = Ours(Signals(samples, rate_hz, shown), window_s)
    application().processEvents()
    theirs = Theirs(Signals(samples, rate_hz, shown), window_s, ours.widget.acceleration.size())
    (ours_s, _), (theirs_s, _) = race(ours.frames, theirs.frames, rounds=ROUNDS)
    agree = ours.spikes_drawn() == theirs.spikes_drawn() == count
    words = f"{name}{count} traces of {window_s:g} s at {rate_hz:,.0f} Hz"
    answers = f"Both draw all {count} one-sample spikes"
    result = Race(words, "Window", ours_s / FRAMES, theirs_s / FRAMES, TARGET, answers, agree)

    def refill():
        ours.widget.watch(Signals(samples, rate_hz, shown), window_s)
        ours.frames()

    used = cost(refill, result.ours_s)
    for side in (ours, theirs):
        side.widget.close()
    return result, used


def measure(seed):
    application()
    usual, large = (beside("", 9, s, 5000.0, np.random.default_rng(0)) for s in (10, 100))
    rng = np.random.default_rng(seed)
    shape = int(rng.integers(6, 17)), int(rng.integers(8, 21)), rng.choice([4000.0, 5000.0, 8000.0])
    yield from (usual[0], large[0], beside("Fresh: ", *shape, rng)[0])
    yield Growth("A frame of live traces", 10, usual[1], large[1])
