import numpy as np
import torch

from spanperch.display.replay import ReplayFeed
from spanperch.display.traces import LiveTraces
from spanperch.station.feed import Chunk
from spanperch.views.piers import EncodedImagesView
from spanperch_models.frame.encoders import gasf
from spanperch_sim.frame_inspection import simulate_frame_inspection


class Live:
    simulated = True

    def __init__(self):
        self.waiting = []

    def sensors(self):
        return ("<b>7</b>",)

    def read(self):
        chunks, self.waiting = self.waiting, []
        return chunks


def shown(qtbot, traces):
    view = EncodedImagesView(traces)
    qtbot.addWidget(view)
    view.resize(1000, 260)
    view.show()
    return view


def test_a_replay_shows_the_images_of_the_chosen_channel(qtbot):
    recording = simulate_frame_inspection(record_s=10)
    feed = ReplayFeed(recording)
    feed.seek(10)
    traces = LiveTraces(feed)
    traces.pull()
    view = shown(qtbot, lambda: traces)
    assert view.sensor.count() == 8
    view.sensor.setCurrentIndex(5)
    qtbot.waitUntil(lambda: "pier 2 base" in view.note.text(), timeout=60_000)
    expected = gasf(torch.from_numpy(recording.passes[0].channels[5].samples), 200).numpy()
    assert list(view.images) == ["GASF", "GADF", "MTF", "Recurrence", "Fused"]
    np.testing.assert_allclose(view.images["GASF"], (expected + 1) / 2, atol=2e-3)


def test_live_images_follow_the_stream_through_gaps_and_go_with_it(qtbot):
    feed = Live()
    watched = [LiveTraces(feed)]
    view = shown(qtbot, lambda: watched[0])
    tone = np.sin(2 * np.pi * 3 * np.arange(5000) / 5000)
    tone[100:300] = np.nan
    for second in (0, 1):
        feed.waiting = [Chunk("<b>7</b>", second, 5000.0, tone, restart=not second)]
        watched[0].pull()
        size = 100 * (second + 1)
        qtbot.waitUntil(lambda size=size: len(view.images.get("MTF", ())) == size, timeout=60_000)
    assert all(np.isfinite(image).all() for image in view.images.values())
    watched[0] = None
    qtbot.waitUntil(lambda: not view.images and not view.sensor.count(), timeout=60_000)
